/* What AVX2 and AVX-512 share in moving codes and values. */

enum { STORES_PAST_CACHE = true };

static inline floats repeat_half(const uint8_t *bytes) {
    uint16_t half;
    memcpy(&half, bytes, sizeof half);
    return repeat_float(_cvtsh_ss(half));
}

static inline void store_past_cache(float *values, floats lanes) {
    __m128 quads[LANES / 4];
    memcpy(quads, &lanes, sizeof quads);
#pragma GCC unroll 4
    for (int64_t i = 0; i < LANES / 4; i++) _mm_stream_ps(values + 4 * i, quads[i]);
}

static inline void copy_past_cache(uint8_t *target, const uint8_t *source, int64_t bytes) {
    int64_t done = 0;
    for (; done + 16 <= bytes; done += 16)
        _mm_stream_si128((void *)(target + done), _mm_loadu_si128((const void *)(source + done)));
    if (done < bytes) memcpy(target + done, source + done, bytes - done);
}

static inline void fence_stores(void) { _mm_sfence(); }
