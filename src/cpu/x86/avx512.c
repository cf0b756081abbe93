/* Kernels for AVX-512, and for VNNI and VPOPCNTDQ where the processor has those too. */
#include "cpu/loops/includes.h"

#ifdef __x86_64__
#include "cpu/x86/target.h"

SNUG_TARGET_BEGIN("avx512f,avx512bw,avx512dq,avx512vl,fma,f16c")

enum { LANES = 16 };
#include "cpu/loops/vectors.h"
#include "cpu/x86/codes.h"

static inline floats multiply_add(floats a, floats b, floats c) { return _mm512_fmadd_ps(a, b, c); }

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
    for (int width = bits; bits > 1 && width < 8; width *= 2) { /* joins neighbours */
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

#include "cpu/loops/all.h"
#include "cpu/loops/vector_codecs.h"

static inline words float_min_step(words sums, words row, words query) {
    return (words)((floats)sums + _mm512_min_ps((floats)row, (floats)query));
}

SNUG_PRODUCT(float_dot, 8, 3, NULL, NULL, .packing = SNUG_FLOATS, .step = float_dot_step);
SNUG_PRODUCT(float_min, 8, 3, NULL, NULL, .packing = SNUG_FLOATS, .step = float_min_step);

SNUG_TARGET_END
SNUG_TARGET_BEGIN("avx512f,avx512bw,avx512dq,avx512vl,fma,f16c,avx512vnni")

static inline words byte_dot_step(words sums, words row, words query) {
    return (words)_mm512_dpbusd_epi32((__m512i)sums, (__m512i)row, (__m512i)query);
}

static inline words byte_min_step(words sums, words row, words query) {
    const words least = (words)_mm512_min_epu8((__m512i)row, (__m512i)query);
    return byte_dot_step(sums, least, repeat_word(0x01010101));
}

SNUG_PRODUCT(byte_dot, 8, 3, NULL, NULL, .packing = SNUG_BYTES, .step = byte_dot_step);
SNUG_PRODUCT(byte_min, 8, 3, NULL, NULL, .packing = SNUG_BYTES, .step = byte_min_step);

SNUG_TARGET_END
SNUG_TARGET_BEGIN("avx512f,avx512bw,avx512dq,avx512vl,fma,f16c,avx512vpopcntdq")

static inline words bit_xor_step(words sums, words row, words query) {
    return sums + (words)_mm512_popcnt_epi32((__m512i)(row ^ query));
}

SNUG_PRODUCT(bit_xor, 8, 3, NULL, NULL, .packing = SNUG_BITS, .step = bit_xor_step);

SNUG_TARGET_END

bool snug_fill_avx512(snug_kernels *kernels) {
    if (!__builtin_cpu_supports("avx512f") || !__builtin_cpu_supports("avx512bw") ||
        !__builtin_cpu_supports("avx512dq") || !__builtin_cpu_supports("avx512vl"))
        return false;
    fill_loops(kernels);
    fill_vector_codecs(kernels);
    kernels->copy_past_cache = copy_past_cache;
    kernels->fence_stores = fence_stores;
    kernels->products[SNUG_FLOAT_DOT] = float_dot;
    kernels->products[SNUG_FLOAT_MIN] = float_min;
    if (__builtin_cpu_supports("avx512vnni")) {
        kernels->products[SNUG_BYTE_DOT] = kernels->products[SNUG_NIBBLE_DOT] = byte_dot;
        kernels->products[SNUG_BYTE_MIN] = byte_min;
    }
    if (__builtin_cpu_supports("avx512vpopcntdq")) kernels->products[SNUG_BIT_XOR] = bit_xor;
    return true;
}
#endif
