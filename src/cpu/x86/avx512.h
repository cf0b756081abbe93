/* What the loops are built from, for AVX-512. Include it inside SNUG_TARGET_BEGIN. */

enum { LANES = 16 };
#include "cpu/loops/vectors.h"
#include "cpu/x86/codes.h"

static inline floats multiply_add(floats a, floats b, floats c) { return _mm512_fmadd_ps(a, b, c); }

static inline doubles load_widened(const float *values) {
    return _mm512_cvtps_pd(_mm256_loadu_ps(values));
}

static inline floats float_roots(floats values) { return _mm512_sqrt_ps(values); }

/* For a loop that has nothing to do meanwhile: the divider takes 20 cycles. Refining an estimate
 * takes five, and is correctly rounded too (Markstein) where no step underflows. */
static inline floats quick_float_roots(floats values) {
    const __m512i above_tiny = (__m512i)((unsigned_words)values - 0x10000000u);
    if (_mm512_cmpge_epu32_mask(above_tiny, _mm512_set1_epi32(0x6F000000)))
        return float_roots(values);
    const floats inverse = _mm512_rsqrt14_ps(values), rough = values * inverse,
                 half = inverse * 0.5f;
    const floats error = multiply_add(-rough, half, repeat_float(0.5f));
    const floats root = multiply_add(rough, error, rough);
    return multiply_add(multiply_add(-root, root, values), multiply_add(half, error, half), root);
}

static inline doubles double_roots(doubles values) { return _mm512_sqrt_pd(values); }

static inline uint64_t lanes_not_above(floats a, floats b) {
    return _mm512_cmp_ps_mask(a, b, _CMP_NGT_UQ);
}

static inline words add_bytes(words sums, words bytes) {
    return sums + (words)_mm512_sad_epu8((__m512i)bytes, _mm512_setzero_si512());
}

static inline words add_squares(words sums, words bytes) {
    const __m512i even = (__m512i)(bytes & 0x00FF00FF), odd = _mm512_srli_epi16((__m512i)bytes, 8);
    return sums + (words)_mm512_madd_epi16(even, even) + (words)_mm512_madd_epi16(odd, odd);
}

static inline words least_words(words a, words b) {
    return (words)_mm512_min_epi32((__m512i)a, (__m512i)b);
}

static inline words greatest_words(words a, words b) {
    return (words)_mm512_max_epi32((__m512i)a, (__m512i)b);
}

static inline words greatest_of_pairs(words a, words b) {
    const words even = 2 * lane_numbers();
    return greatest_words(
        (words)_mm512_permutex2var_epi32((__m512i)a, (__m512i)even, (__m512i)b),
        (words)_mm512_permutex2var_epi32((__m512i)a, (__m512i)(even + 1), (__m512i)b));
}

static inline bool any_lane(words lanes) {
    return _mm512_test_epi32_mask((__m512i)lanes, (__m512i)lanes) != 0;
}

SNUG_SPECIALISE words load_codes(int bits, const uint8_t *bytes) {
    if (bits == 16) return (words)_mm512_cvtepu16_epi32(_mm256_loadu_si256((const void *)bytes));
    if (bits == 8) return (words)_mm512_cvtepu8_epi32(_mm_loadu_si128((const void *)bytes));
    if (bits < 4) return load_narrow_codes(bits, bytes);
    const __m512i pairs = _mm512_cvtepu8_epi64(_mm_loadu_si64(bytes));
    return (words)(pairs | _mm512_slli_epi64(pairs, 28)) & 15;
}

static inline void store_bytes(uint8_t *bytes, words codes) {
    _mm_storeu_si128((void *)bytes, _mm512_cvtepi32_epi8((__m512i)codes));
}

/* Packing works within each quarter of a register, and the permutations undo that. */
SNUG_SPECIALISE void store_four(int bits, uint8_t *bytes, const words *codes) {
    const __m512i first = _mm512_packus_epi32((__m512i)codes[0], (__m512i)codes[1]);
    const __m512i second = _mm512_packus_epi32((__m512i)codes[2], (__m512i)codes[3]);
    if (bits == 16) {
        const __m512i order = _mm512_setr_epi64(0, 2, 4, 6, 1, 3, 5, 7);
        store_words(bytes, (words)_mm512_permutexvar_epi64(order, first));
        store_words(bytes + sizeof(words), (words)_mm512_permutexvar_epi64(order, second));
        return;
    }
    const words order = lane_numbers() % 4 * 4 + lane_numbers() / 4;
    __m512i packed = _mm512_permutexvar_epi32((__m512i)order, _mm512_packus_epi16(first, second));
    if (bits == 1) packed = _mm512_set1_epi64((int64_t)_mm512_test_epi8_mask(packed, packed));
#pragma GCC unroll 2
    for (int width = bits > 1 ? bits : 8; width < 8; width *= 2) { /* joins neighbours */
        packed = _mm512_maddubs_epi16(packed, _mm512_set1_epi16((int16_t)(1 | 1 << (8 + width))));
        packed = _mm512_zextsi256_si512(_mm512_cvtepi16_epi8(packed));
    }
    memcpy(bytes, &packed, sizeof packed * bits / 8);
}

static inline floats load_halves(const uint8_t *bytes) {
    return _mm512_cvtph_ps(_mm256_loadu_si256((const void *)bytes));
}

static inline words round_to_halves(floats values) {
    return (words)_mm512_cvtepu16_epi32(
        _mm512_maskz_cvtps_ph(0xFFFF, values, _MM_FROUND_TO_NEAREST_INT));
}

static inline floats look_up(const float *table, words codes) {
    return _mm512_permutexvar_ps((__m512i)codes, load_floats(table));
}
