/* What the loops are built from, for AVX2 with FMA and F16C. Include it inside SNUG_TARGET_BEGIN.
 */

enum { LANES = 8 };
#include "cpu/loops/vectors.h"
#include "cpu/x86/codes.h"

static inline floats multiply_add(floats a, floats b, floats c) { return _mm256_fmadd_ps(a, b, c); }

static inline doubles load_widened(const float *values) {
    return _mm256_cvtps_pd(_mm_loadu_ps(values));
}

static inline floats float_roots(floats values) { return _mm256_sqrt_ps(values); }
static inline floats quick_float_roots(floats values) { return float_roots(values); }
static inline doubles double_roots(doubles values) { return _mm256_sqrt_pd(values); }

static inline uint64_t lanes_not_above(floats a, floats b) {
    return (uint64_t)_mm256_movemask_ps(_mm256_cmp_ps(a, b, _CMP_NGT_UQ));
}

static inline words multiply_shorts(__m256i a, __m256i b) { return (words)_mm256_madd_epi16(a, b); }

static inline words widen_shorts(words shorts) {
    return multiply_shorts((__m256i)shorts, _mm256_set1_epi16(1));
}

/* Stops the compiler from regrouping a chain of additions, which would spill its terms. */
static inline words in_order(words sums) {
    __asm__("" : "+x"(sums));
    return sums;
}

/* Unsigned bytes times signed ones, with two 16-bit sums in each lane. */
static inline words add_short_products(words sums, words a, words b) {
    const __m256i pairs = _mm256_maddubs_epi16((__m256i)a, (__m256i)b);
    return in_order((words)_mm256_add_epi16((__m256i)sums, pairs));
}

static inline __m256i add_byte_pairs(words bytes) {
    return _mm256_maddubs_epi16((__m256i)bytes, _mm256_set1_epi8(1));
}

static inline words widen_bytes(words bytes) { return widen_shorts((words)add_byte_pairs(bytes)); }

static inline __m256i even_bytes(words bytes) { return (__m256i)(bytes & 0x00FF00FF); }
static inline __m256i odd_bytes(words bytes) { return _mm256_srli_epi16((__m256i)bytes, 8); }

static inline words add_bytes(words sums, words bytes) {
    return sums + (words)_mm256_sad_epu8((__m256i)bytes, _mm256_setzero_si256());
}

static inline words add_squares(words sums, words bytes) {
    const __m256i even = even_bytes(bytes), odd = odd_bytes(bytes);
    return sums + multiply_shorts(even, even) + multiply_shorts(odd, odd);
}

static inline words least_words(words a, words b) {
    return (words)_mm256_min_epi32((__m256i)a, (__m256i)b);
}

static inline words greatest_words(words a, words b) {
    return (words)_mm256_max_epi32((__m256i)a, (__m256i)b);
}

static inline words greatest_of_pairs(words a, words b) {
    const words by_halves = greatest_words((words)_mm256_shuffle_ps((floats)a, (floats)b, 0x88),
                                           (words)_mm256_shuffle_ps((floats)a, (floats)b, 0xDD));
    return (words)_mm256_permute4x64_epi64((__m256i)by_halves, 0xD8);
}

static inline bool any_lane(words lanes) {
    return !_mm256_testz_si256((__m256i)lanes, (__m256i)lanes);
}

SNUG_SPECIALISE words load_codes(int bits, const uint8_t *bytes) {
    if (bits == 16) return (words)_mm256_cvtepu16_epi32(_mm_loadu_si128((const void *)bytes));
    if (bits == 8) return (words)_mm256_cvtepu8_epi32(_mm_loadu_si64(bytes));
    return load_narrow_codes(bits, bytes);
}

static inline void store_bytes(uint8_t *bytes, words codes) {
    const __m128i shorts = _mm_packus_epi32(_mm256_castsi256_si128((__m256i)codes),
                                            _mm256_extracti128_si256((__m256i)codes, 1));
    _mm_storeu_si64(bytes, _mm_packus_epi16(shorts, shorts));
}

/* Packing four vectors into bytes works within each half of a register. This undoes that. */
static inline __m256i in_element_order(__m256i packed) {
    return _mm256_permutevar8x32_epi32(packed, _mm256_setr_epi32(0, 4, 1, 5, 2, 6, 3, 7));
}

/* Stores the bytes that packing four vectors gave, as codes of up to 8 bits. */
SNUG_SPECIALISE void store_packed(int bits, uint8_t *bytes, __m256i packed) {
    packed = in_element_order(packed);
    if (bits == 1)
        packed = (__m256i)repeat_word(_mm256_movemask_epi8(_mm256_slli_epi16(packed, 7)));
#pragma GCC unroll 2
    for (int width = bits > 1 ? bits : 8; width < 8; width *= 2) { /* joins neighbours */
        packed = _mm256_maddubs_epi16(packed, _mm256_set1_epi16((int16_t)(1 | 1 << (8 + width))));
        packed = _mm256_permute4x64_epi64(_mm256_packus_epi16(packed, packed), 0xD8);
    }
    memcpy(bytes, &packed, sizeof packed * bits / 8);
}

SNUG_SPECIALISE void store_four(int bits, uint8_t *bytes, const words *codes) {
    const __m256i first = _mm256_packus_epi32((__m256i)codes[0], (__m256i)codes[1]);
    const __m256i second = _mm256_packus_epi32((__m256i)codes[2], (__m256i)codes[3]);
    if (bits == 16) {
        store_words(bytes, (words)_mm256_permute4x64_epi64(first, 0xD8));
        store_words(bytes + sizeof(words), (words)_mm256_permute4x64_epi64(second, 0xD8));
    } else {
        store_packed(bits, bytes, _mm256_packus_epi16(first, second));
    }
}

static inline floats load_halves(const uint8_t *bytes) {
    return _mm256_cvtph_ps(_mm_loadu_si128((const void *)bytes));
}

static inline words round_to_halves(floats values) {
    return (words)_mm256_cvtepu16_epi32(_mm256_cvtps_ph(values, _MM_FROUND_TO_NEAREST_INT));
}

static inline floats look_up(const float *table, words codes) {
    return _mm256_blendv_ps(_mm256_permutevar8x32_ps(load_floats(table), (__m256i)codes),
                            _mm256_permutevar8x32_ps(load_floats(table + 8), (__m256i)codes),
                            (floats)shift_left(codes, 28));
}
