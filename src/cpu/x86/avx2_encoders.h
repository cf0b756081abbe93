/* Encoders for AVX2, where the shared ones are slower than memory. Those for 4-bit floats narrow to
 * bytes early, and finish 32 codes at once. */

enum { FOUR_VECTORS = 4 * LANES };

/* With saturation, and in the order that store_packed takes. */
static inline __m256i narrow_to_bytes(const words *four) {
    return _mm256_packs_epi16(_mm256_packs_epi32((__m256i)four[0], (__m256i)four[1]),
                              _mm256_packs_epi32((__m256i)four[2], (__m256i)four[3]));
}

/* Bit 3 of a byte for each negative float. */
static inline __m256i nibble_signs(const words *four) {
    return (__m256i)((words)narrow_to_bytes(four) >> 4 & 0x08080808);
}

/* ---- e2m1 ---- */

/* The code of each magnitude, before clipping. Codes rise by 2 for each unit up to 2, by 1 up to 4
 * and then by a half, so a code is the least of three lines, each rounded once. */
static inline words unclipped_e2m1(floats values) {
    const floats magnitudes = (floats)magnitudes_of(values), zero = repeat_float(ROUNDER);
    const floats steep = multiply_add(magnitudes, repeat_float(2), zero);
    const floats middle = magnitudes + (zero + 2);
    const floats gentle = multiply_add(magnitudes, repeat_float(0.5f), zero + 4);
    return least_words(least_words((words)steep, (words)middle), (words)gentle) - (words)zero;
}

static void encode_e2m1_in_bytes(const snug_type_info *type, const float *values, int64_t count,
                                 uint8_t *codes, snug_tally *tally) {
    const __m256i top = _mm256_set1_epi8(7);
    __m256i largest = {0}, clipped = {0}; /* a byte counts far enough for a tile */
    int64_t done = 0;
    for (; done + FOUR_VECTORS <= count; done += FOUR_VECTORS) {
        prefetch_block_ahead(values + done);
        words bits[4], unclipped[4];
#pragma GCC unroll 4
        for (int64_t i = 0; i < 4; i++) {
            bits[i] = load_words(values + done + i * LANES);
            unclipped[i] = unclipped_e2m1((floats)bits[i]);
        }
        const __m256i bytes = narrow_to_bytes(unclipped);
        largest = _mm256_max_epi8(largest, bytes);
        clipped = _mm256_sub_epi8(clipped, _mm256_cmpgt_epi8(bytes, top));
        store_packed(4, codes + done / 2, _mm256_min_epi8(bytes, top) | nibble_signs(bits));
    }
    if (any_lane((words)_mm256_cmpeq_epi8(largest, _mm256_set1_epi8(INT8_MAX)))) /* maybe NaN */
        done = 0;
    else
        tally->clipped += total_words(add_bytes((words){0}, (words)clipped));
    if (done < count)
        encode_vector_E2M1(type, values + done, count - done, codes + done / 2, tally);
}

/* ---- mxfp4 ---- */

/* Counts quarters of an octave, from 1 just above 0.25. Every tie between two codes ends one. */
static inline words quarter_octaves(floats values) {
    return (magnitudes_of(values) - (words)repeat_float(0.21875f) - 1) >> 21;
}

SNUG_SPECIALISE void pack_mxfp4_in_bytes(const float *block, float inverse, uint8_t *qs) {
    words bits[4], quarters[4];
#pragma GCC unroll 4
    for (int64_t i = 0; i < 4; i++) {
        bits[i] = load_words(block + i * LANES);
        quarters[i] = quarter_octaves((floats)bits[i] * inverse);
    }
    const __m128i from_third = _mm_setr_epi8(1, 1, 1, 1, 2, 2, 2, 3, 3, 4, 4, 5, 5, 6, 6, 7);
    const __m256i counts = narrow_to_bytes(quarters);
    const __m256i places =
        _mm256_min_epu8(_mm256_subs_epu8(counts, _mm256_set1_epi8(3)), _mm256_set1_epi8(15));
    const __m256i sizes = _mm256_shuffle_epi8(_mm256_set_m128i(from_third, from_third), places);
    const __m256i is_above_zero = _mm256_cmpgt_epi8(counts, _mm256_setzero_si256());
    const __m256i codes = in_element_order((sizes | nibble_signs(bits)) & is_above_zero);
    const __m128i high = _mm_slli_epi16(_mm256_extracti128_si256(codes, 1), 4);
    _mm_storeu_si128((void *)qs, _mm256_castsi256_si128(codes) | high);
}

static void encode_mxfp4_in_bytes(const snug_type_info *type, const float *values, int64_t count,
                                  uint8_t *codes, snug_tally *tally) {
    (void)type;
    encode_mxfp4_blocks(pack_mxfp4_in_bytes, values, count, codes, tally);
}

/* ---- f16 ---- */

/* Leaves a tile in which anything overflows, or is NaN, to the shared encoder. */
static void encode_ordinary_f16(const snug_type_info *type, const float *values, int64_t count,
                                uint8_t *codes, snug_tally *tally) {
    words largest = {0};
    int64_t done = 0;
    for (; done + FOUR_VECTORS <= count; done += FOUR_VECTORS) {
        prefetch_block_ahead(values + done);
#pragma GCC unroll 4
        for (int64_t i = 0; i < FOUR_VECTORS; i += LANES) {
            const floats lanes = load_floats(values + done + i);
            largest = greatest_words(largest, magnitudes_of(lanes));
            _mm_storeu_si128((void *)(codes + 2 * (done + i)),
                             _mm256_cvtps_ph(lanes, _MM_FROUND_TO_NEAREST_INT));
        }
    }
    if (any_lane(largest >= (words)repeat_float(65520))) done = 0;
    if (done < count) encode_vector_F16(type, values + done, count - done, codes + 2 * done, tally);
}
