/* Kernels for AVX2 with FMA and F16C. */
#include "cpu/loops/includes.h"

#ifdef __x86_64__
#include "cpu/x86/target.h"

SNUG_TARGET_BEGIN(SNUG_AVX2)

#include "cpu/x86/avx2.h"

#include "cpu/loops/all.h"
#include "cpu/loops/vector_codecs.h"

#include "cpu/x86/avx2_encoders.h"

/* ---- Floats ---- */

static inline words float_min_step(words sums, words row, words query) {
    return (words)((floats)sums + _mm256_min_ps((floats)row, (floats)query));
}

SNUG_DEFINE_PRODUCT(float_dot, 6, 2, NULL, NULL, .packing = SNUG_FLOATS, .step = float_dot_step,
                    .in_fours = true);
SNUG_DEFINE_PRODUCT(float_min, 6, 2, NULL, NULL, .packing = SNUG_FLOATS, .step = float_min_step);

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

/* Sums in 16 bits: at most 2 * 255 a step. */
static inline words byte_min_step(words sums, words row, words query) {
    const words least = (words)_mm256_min_epu8((__m256i)row, (__m256i)query);
    return (words)_mm256_add_epi16((__m256i)sums, add_byte_pairs(least));
}

SNUG_DEFINE_PRODUCT(byte_dot, 6, 2, spread_unsigned, spread_signed, .packing = SNUG_BYTES,
                    .step = short_dot_step, .stream_step = byte_dot_step);
/* Sums in 16 bits: at most 2 * 15 * 128 a step. */
SNUG_DEFINE_PRODUCT(nibble_dot, 5, 2, NULL, NULL, .packing = SNUG_BYTES, .step = add_short_products,
                    .widen = widen_shorts, .period = 8, .unrolls = true);
SNUG_DEFINE_PRODUCT(byte_min, 5, 2, NULL, NULL, .packing = SNUG_BYTES, .step = byte_min_step,
                    .widen = widen_shorts, .period = 64);

/* A compiler would take 32 at a time, which suits few sketches. */
static int32_t bytes_dot_shorts_by_16(const uint8_t *bytes, const int16_t *factors, int64_t count) {
    words sums = {0};
    for (int64_t i = 0; i < count; i += 16)
        sums += multiply_shorts(_mm256_cvtepu8_epi16(_mm_loadu_si128((const void *)(bytes + i))),
                                (__m256i)load_words(factors + i));
    return (int32_t)total_words(sums);
}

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

SNUG_DEFINE_PRODUCT(bit_xor, 5, 2, spread_nibbles, spread_nibbles, .packing = SNUG_BITS,
                    .step = nibble_xor_step, .stream_step = bit_xor_step, .widen = widen_bytes,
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
    kernels->codecs[SNUG_CODEC_E2M1].encode_f32 = encode_e2m1_in_bytes;
    kernels->codecs[SNUG_CODEC_MXFP4].encode_f32 = encode_mxfp4_in_bytes;
    kernels->codecs[SNUG_CODEC_F16].encode_f32 = encode_ordinary_f16;
    kernels->bytes_dot_shorts = bytes_dot_shorts_by_16;
    kernels->copy_past_cache = copy_past_cache;
    kernels->fence_stores = fence_stores;
    kernels->products[SNUG_FLOAT_DOT] = float_dot;
    kernels->products[SNUG_FLOAT_MIN] = float_min;
    kernels->products[SNUG_BYTE_DOT] = byte_dot;
    kernels->products[SNUG_NIBBLE_DOT] = nibble_dot;
    kernels->products[SNUG_BYTE_MIN] = byte_min;
    kernels->products[SNUG_BIT_XOR] = bit_xor;
    snug_fill_avx2_operations(kernels);
    snug_fill_avx2_trigonometry(kernels);
    snug_fill_avx2_functions(kernels);
    snug_fill_avx2_matmul(kernels);
    snug_fill_avx2_fast_matmul(kernels);
    snug_fill_avx2_transform(kernels);
    snug_fill_avx2_poses(kernels);
    return true;
}
#endif
