/* What AVX2 and AVX-512 share in moving narrow codes. */

/* Stores the first LANES bytes of `codes`, densely. */
SNUG_SPECIALISE void store_byte_codes(int bits, uint8_t *bytes, __m128i codes) {
    if (bits == 1) codes = _mm_cvtsi32_si128(_mm_movemask_epi8(_mm_slli_epi16(codes, 7)));
    for (int width = bits; bits > 1 && width < 8; width *= 2) { /* joins neighbours */
        codes = _mm_maddubs_epi16(codes, _mm_set1_epi16((int16_t)(1 | 1 << (8 + width))));
        codes = _mm_packus_epi16(codes, codes);
    }
    memcpy(bytes, &codes, (size_t)LANES * bits / 8);
}

/* Up to 32 bits of codes, one to a lane. */
SNUG_SPECIALISE words load_narrow_codes(int bits, const uint8_t *bytes) {
    int32_t packed = 0;
    memcpy(&packed, bytes, (size_t)snug_min(LANES * bits / 8, 4));
    return repeat_word(packed) >> lane_numbers() * bits & ((1 << bits) - 1);
}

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

static void copy_past_cache(uint8_t *target, const uint8_t *source, int64_t bytes) {
    int64_t done = 0;
    for (; done + 16 <= bytes; done += 16)
        _mm_stream_si128((void *)(target + done), _mm_loadu_si128((const void *)(source + done)));
    if (done < bytes) memcpy(target + done, source + done, bytes - done);
}

static void fence_stores(void) { _mm_sfence(); }
