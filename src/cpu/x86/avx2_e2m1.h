/* Encodes e2m1 for AVX2, where the shared encoder is slower than memory. This one narrows to bytes
 * early, and clips and signs 32 codes at once. */

/* The code of each magnitude, before clipping. Codes rise by 2 for each unit up to 2, by 1 up to 4
 * and then by a half, so a code is the least of three lines, each rounded once. */
static inline words unclipped_e2m1(floats values) {
    const floats magnitudes = (floats)magnitudes_of(values), zero = repeat_float(ROUNDER);
    const floats steep = multiply_add(magnitudes, repeat_float(2), zero);
    const floats middle = magnitudes + (zero + 2);
    const floats gentle = multiply_add(magnitudes, repeat_float(0.5f), zero + 4);
    return least_words(least_words((words)steep, (words)middle), (words)gentle) - (words)zero;
}

/* With saturation, and in the order that store_packed takes. */
static inline __m256i narrow_to_bytes(const words *four) {
    return _mm256_packs_epi16(_mm256_packs_epi32((__m256i)four[0], (__m256i)four[1]),
                              _mm256_packs_epi32((__m256i)four[2], (__m256i)four[3]));
}

static void encode_e2m1_in_bytes(const snug_type_info *type, const float *values, int64_t count,
                                 uint8_t *codes, snug_tally *tally) {
    enum { STEP = 4 * LANES };
    const __m256i top = _mm256_set1_epi8(7);
    __m256i largest = {0}, clipped = {0}; /* a byte counts far enough for a tile */
    int64_t done = 0;
    for (; done + STEP <= count; done += STEP) {
        prefetch_block_ahead(values + done);
        words bits[4], unclipped[4];
#pragma GCC unroll 4
        for (int64_t i = 0; i < 4; i++) {
            bits[i] = load_words(values + done + i * LANES);
            unclipped[i] = unclipped_e2m1((floats)bits[i]);
        }
        const __m256i bytes = narrow_to_bytes(unclipped);
        const words signs = (words)narrow_to_bytes(bits) >> 4 & 0x08080808;
        largest = _mm256_max_epi8(largest, bytes);
        clipped = _mm256_sub_epi8(clipped, _mm256_cmpgt_epi8(bytes, top));
        store_packed(4, codes + done / 2, _mm256_min_epi8(bytes, top) | (__m256i)signs);
    }
    if (any_lane((words)_mm256_cmpeq_epi8(largest, _mm256_set1_epi8(INT8_MAX)))) /* maybe NaN */
        done = 0;
    else
        tally->clipped += total_words(add_bytes((words){0}, (words)clipped));
    if (done < count)
        encode_vector_E2M1(type, values + done, count - done, codes + done / 2, tally);
}
