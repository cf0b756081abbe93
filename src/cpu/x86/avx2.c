/* Kernels for AVX2 with FMA and F16C. */
#include "cpu/loops/includes.h"

#ifdef __x86_64__
#include "cpu/x86/target.h"

SNUG_TARGET_BEGIN("avx2,fma,f16c")

enum { LANES = 8 };
#include "cpu/loops/vectors.h"
#include "cpu/x86/codes.h"

static inline floats multiply_add(floats a, floats b, floats c) { return _mm256_fmadd_ps(a, b, c); }

static inline uint64_t lanes_not_above(floats a, floats b) {
    return (uint64_t)_mm256_movemask_ps(_mm256_cmp_ps(a, b, _CMP_NGT_UQ));
}

static inline words multiply_shorts(__m256i a, __m256i b) { return (words)_mm256_madd_epi16(a, b); }

static inline words widen_shorts(words shorts) {
    return multiply_shorts((__m256i)shorts, _mm256_set1_epi16(1));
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

/* Packing works within each half of a register, and the permutations undo that. */
SNUG_SPECIALISE void store_four(int bits, uint8_t *bytes, const words *codes) {
    const __m256i first = _mm256_packus_epi32((__m256i)codes[0], (__m256i)codes[1]);
    const __m256i second = _mm256_packus_epi32((__m256i)codes[2], (__m256i)codes[3]);
    if (bits == 16) {
        store_words(bytes, (words)_mm256_permute4x64_epi64(first, 0xD8));
        store_words(bytes + sizeof(words), (words)_mm256_permute4x64_epi64(second, 0xD8));
        return;
    }
    const words order = lane_numbers() % 2 * 4 + lane_numbers() / 2;
    __m256i packed =
        _mm256_permutevar8x32_epi32(_mm256_packus_epi16(first, second), (__m256i)order);
    if (bits == 1)
        packed = (__m256i)repeat_word(_mm256_movemask_epi8(_mm256_slli_epi16(packed, 7)));
#pragma GCC unroll 2
    for (int width = bits; bits > 1 && width < 8; width *= 2) { /* joins neighbours */
        packed = _mm256_maddubs_epi16(packed, _mm256_set1_epi16((int16_t)(1 | 1 << (8 + width))));
        packed = _mm256_permute4x64_epi64(_mm256_packus_epi16(packed, packed), 0xD8);
    }
    memcpy(bytes, &packed, sizeof packed * bits / 8);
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

#include "cpu/loops/all.h"
#include "cpu/loops/vector_codecs.h"

/* ---- Floats ---- */

static inline words float_min_step(words sums, words row, words query) {
    return (words)((floats)sums + _mm256_min_ps((floats)row, (floats)query));
}

SNUG_PRODUCT(float_dot, 6, 2, NULL, NULL, .packing = SNUG_FLOATS, .step = float_dot_step);
SNUG_PRODUCT(float_min, 6, 2, NULL, NULL, .packing = SNUG_FLOATS, .step = float_min_step);

/* ---- Bytes. The byte multiply saturates, so full bytes are multiplied as 16-bit pairs. ---- */

static void spread_unsigned(const uint8_t *bytes, int64_t count, uint8_t *spread) {
    for (int64_t i = 0; i < count; i += 16)
        *(__m256i *)(spread + 2 * i) = _mm256_cvtepu8_epi16(*(const __m128i *)(bytes + i));
}

static void spread_signed(const uint8_t *bytes, int64_t count, uint8_t *spread) {
    for (int64_t i = 0; i < count; i += 16)
        *(__m256i *)(spread + 2 * i) = _mm256_cvtepi8_epi16(*(const __m128i *)(bytes + i));
}

static inline words short_dot_step(words sums, words row, words query) {
    return sums + multiply_shorts((__m256i)row, (__m256i)query);
}

static inline words byte_dot_step(words sums, words row, words query) {
    const __m256i even = _mm256_srai_epi16(_mm256_slli_epi16((__m256i)query, 8), 8);
    const __m256i odd = _mm256_srai_epi16((__m256i)query, 8);
    return sums + multiply_shorts(even_bytes(row), even) + multiply_shorts(odd_bytes(row), odd);
}

/* Sums in 16 bits: at most 2 * 15 * 128 a step. */
static inline words nibble_dot_step(words sums, words row, words query) {
    return (words)_mm256_add_epi16((__m256i)sums,
                                   _mm256_maddubs_epi16((__m256i)row, (__m256i)query));
}

/* Sums in 16 bits: at most 2 * 255 a step. */
static inline words byte_min_step(words sums, words row, words query) {
    const words least = (words)_mm256_min_epu8((__m256i)row, (__m256i)query);
    return (words)_mm256_add_epi16((__m256i)sums, add_byte_pairs(least));
}

SNUG_PRODUCT(byte_dot, 6, 2, spread_unsigned, spread_signed, .packing = SNUG_BYTES,
             .step = short_dot_step, .unspread_step = byte_dot_step);
SNUG_PRODUCT(nibble_dot, 6, 2, NULL, NULL, .packing = SNUG_BYTES, .step = nibble_dot_step,
             .widen = widen_shorts, .period = 8);
SNUG_PRODUCT(byte_min, 5, 2, NULL, NULL, .packing = SNUG_BYTES, .step = byte_min_step,
             .widen = widen_shorts, .period = 64);

/* ---- Bits. With four to a byte, one shuffle counts them. ---- */

static void spread_nibbles(const uint8_t *bytes, int64_t count, uint8_t *spread) {
    unpack_bytes(4, bytes, 2 * count, spread);
}

static inline __m256i count_in_nibbles(words nibbles) {
    const __m128i counts = _mm_setr_epi8(0, 1, 1, 2, 1, 2, 2, 3, 1, 2, 2, 3, 2, 3, 3, 4);
    return _mm256_shuffle_epi8(_mm256_set_m128i(counts, counts), (__m256i)nibbles);
}

/* Sums in 8 bits: at most 4 a step. */
static inline words nibble_xor_step(words sums, words row, words query) {
    return (words)_mm256_add_epi8((__m256i)sums, count_in_nibbles(row ^ query));
}

static inline words bit_xor_step(words sums, words row, words query) {
    const words differing = row ^ query;
    return add_bytes(sums, (words)_mm256_add_epi8(count_in_nibbles(differing & 0x0F0F0F0F),
                                                  count_in_nibbles(differing >> 4 & 0x0F0F0F0F)));
}

SNUG_PRODUCT(bit_xor, 5, 2, spread_nibbles, spread_nibbles, .packing = SNUG_BITS,
             .step = nibble_xor_step, .unspread_step = bit_xor_step, .widen = widen_bytes,
             .period = 63);

SNUG_TARGET_END

#include <cpuid.h>

bool snug_fill_avx2(snug_kernels *kernels) {
    unsigned eax, ebx, ecx, edx; /* not every compiler's __builtin_cpu_supports knows F16C */
    const bool has_f16c = __get_cpuid(1, &eax, &ebx, &ecx, &edx) && ecx & bit_F16C;
    if (!has_f16c || !__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("fma"))
        return false;
    fill_loops(kernels);
    fill_vector_codecs(kernels);
    kernels->copy_past_cache = copy_past_cache;
    kernels->fence_stores = fence_stores;
    kernels->products[SNUG_FLOAT_DOT] = float_dot;
    kernels->products[SNUG_FLOAT_MIN] = float_min;
    kernels->products[SNUG_BYTE_DOT] = byte_dot;
    kernels->products[SNUG_NIBBLE_DOT] = nibble_dot;
    kernels->products[SNUG_BYTE_MIN] = byte_min;
    kernels->products[SNUG_BIT_XOR] = bit_xor;
    return true;
}
#endif
