/* Kernels for AVX-512, and for VNNI and VPOPCNTDQ where the processor has those too.
 * Without them, bytes and bits keep AVX2's kernels. */
#include "cpu/loops/includes.h"

#ifdef __x86_64__
#include "cpu/x86/target.h"

SNUG_TARGET_BEGIN(SNUG_AVX512)

#include "cpu/x86/avx512.h"

#include "cpu/loops/all.h"
#include "cpu/loops/vector_codecs.h"

static inline words float_min_step(words sums, words row, words query) {
    return (words)((floats)sums + _mm512_min_ps((floats)row, (floats)query));
}

SNUG_DEFINE_PRODUCT(float_dot, 8, 3, NULL, NULL, .packing = SNUG_FLOATS, .step = float_dot_step);
SNUG_DEFINE_PRODUCT(float_min, 8, 3, NULL, NULL, .packing = SNUG_FLOATS, .step = float_min_step);

SNUG_TARGET_END
SNUG_TARGET_BEGIN(SNUG_AVX512_VNNI)

static inline words byte_dot_step(words sums, words row, words query) {
    return (words)_mm512_dpbusd_epi32((__m512i)sums, (__m512i)row, (__m512i)query);
}

static inline words byte_min_step(words sums, words row, words query) {
    const words least = (words)_mm512_min_epu8((__m512i)row, (__m512i)query);
    return byte_dot_step(sums, least, repeat_word(0x01010101));
}

SNUG_DEFINE_PRODUCT(byte_dot, 8, 3, NULL, NULL, .packing = SNUG_BYTES, .step = byte_dot_step);
SNUG_DEFINE_PRODUCT(byte_min, 8, 3, NULL, NULL, .packing = SNUG_BYTES, .step = byte_min_step);

SNUG_TARGET_END
SNUG_TARGET_BEGIN(SNUG_AVX512_POPCOUNT)

static inline words bit_xor_step(words sums, words row, words query) {
    return sums + (words)_mm512_popcnt_epi32((__m512i)(row ^ query));
}

SNUG_DEFINE_PRODUCT(bit_xor, 8, 3, NULL, NULL, .packing = SNUG_BITS, .step = bit_xor_step);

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
    snug_fill_avx512_operations(kernels);
    snug_fill_avx512_trigonometry(kernels);
    snug_fill_avx512_functions(kernels);
    snug_fill_avx512_matmul(kernels);
    snug_fill_avx512_transform(kernels);
    snug_fill_avx512_poses(kernels);
    return true;
}

bool snug_fill_avx512_vnni(snug_kernels *kernels) {
    if (!__builtin_cpu_supports("avx512vnni")) return false;
    kernels->products[SNUG_BYTE_DOT] = kernels->products[SNUG_NIBBLE_DOT] = byte_dot;
    kernels->products[SNUG_BYTE_MIN] = byte_min;
    kernels->matmul.shorts.tile = NULL; /* VNNI's 32-bit sums cost no more */
    snug_fill_avx512_fast_matmul(kernels);
    return true;
}

bool snug_fill_avx512_vpopcntdq(snug_kernels *kernels) {
    if (!__builtin_cpu_supports("avx512vpopcntdq")) return false;
    kernels->products[SNUG_BIT_XOR] = bit_xor;
    return true;
}
#endif
