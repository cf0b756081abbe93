/* Kernels for AVX-512, and for VNNI and VPOPCNTDQ where the processor has those too. */
#include "cpu/loops/includes.h"

#ifdef __x86_64__
#include "cpu/x86/target.h"

SNUG_TARGET_BEGIN("avx512f,avx512bw,avx512dq,avx512vl,fma")

enum { LANES = 16 };
#include "cpu/loops/vectors.h"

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

#include "cpu/loops/all.h"

static void decode_f16_avx512(const snug_type_info *type, const uint8_t *codes, int64_t count,
                              float *values) {
    int64_t i = 0;
    for (; i + LANES <= count; i += LANES)
        _mm512_storeu_ps(values + i,
                         _mm512_cvtph_ps(_mm256_loadu_si256((const void *)(codes + 2 * i))));
    decode_f16(type, codes + 2 * i, count - i, values + i);
}

static inline words float_dot_step(words sums, words row, words query) {
    return (words)multiply_add((floats)row, (floats)query, (floats)sums);
}

static inline words float_min_step(words sums, words row, words query) {
    return (words)((floats)sums + _mm512_min_ps((floats)row, (floats)query));
}

SNUG_PRODUCT(float_dot, 8, 3, NULL, NULL, .packing = SNUG_FLOATS, .step = float_dot_step);
SNUG_PRODUCT(float_min, 8, 3, NULL, NULL, .packing = SNUG_FLOATS, .step = float_min_step);

SNUG_TARGET_END
SNUG_TARGET_BEGIN("avx512f,avx512bw,avx512dq,avx512vl,fma,avx512vnni")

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
SNUG_TARGET_BEGIN("avx512f,avx512bw,avx512dq,avx512vl,fma,avx512vpopcntdq")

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
    kernels->codecs[SNUG_CODEC_F16].decode_f32 = decode_f16_avx512;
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
