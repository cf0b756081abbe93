/* Matrix products in 8 bits, for AVX2. */
#include "cpu/loops/includes.h"

#ifdef __x86_64__
#include "cpu/x86/target.h"

SNUG_TARGET_BEGIN(SNUG_AVX2)

#include "cpu/x86/avx2.h"

enum { PANEL_BANDS = 2 };

/* Row r of a band and row r + 4, so that shuffles can stay within a register's halves. */
SNUG_SPECIALISE words load_two_rows(const uint8_t *first, int64_t step, int64_t r) {
    return (words)_mm256_loadu2_m128i((const void *)(first + (r + 4) * step),
                                      (const void *)(first + r * step));
}

SNUG_SPECIALISE void load_quads(const uint8_t *first, int64_t step, words *quads) {
    floats rows[4];
#pragma GCC unroll 4
    for (int64_t r = 0; r < 4; r++) rows[r] = (floats)load_two_rows(first, step, r);
#pragma GCC unroll 2
    for (int64_t half = 0; half < 2; half++) {
        const floats front = half ? _mm256_shuffle_ps(rows[0], rows[1], 0xEE)
                                  : _mm256_shuffle_ps(rows[0], rows[1], 0x44);
        const floats back = half ? _mm256_shuffle_ps(rows[2], rows[3], 0xEE)
                                 : _mm256_shuffle_ps(rows[2], rows[3], 0x44);
        quads[2 * half] = (words)_mm256_shuffle_ps(front, back, 0x88);
        quads[2 * half + 1] = (words)_mm256_shuffle_ps(front, back, 0xDD);
    }
}

static inline floats widen_halves(words lanes) {
    const __m256i halves = (__m256i)(lanes & 0xFFFF);
    return _mm256_cvtph_ps(
        _mm_packus_epi32(_mm256_castsi256_si128(halves), _mm256_extracti128_si256(halves, 1)));
}

static inline words look_up_bytes(const uint8_t *table, words nibbles) {
    const __m128i entries = _mm_loadu_si128((const void *)table);
    return (words)_mm256_shuffle_epi8(_mm256_broadcastsi128_si256(entries), (__m256i)nibbles);
}

static inline words small_step(words sums, words codes, words multiples) {
    return add_short_products(sums, codes, multiples);
}

static inline words small_total(words sums) { return widen_shorts(sums); }

/* Two products of whole bytes would saturate, so the signs move over to the multiples. */
static inline words byte_step(words sums, words codes, words multiples) {
    const __m256i centred = (__m256i)(codes ^ BYTE_SIGNS);
    const __m256i pairs = _mm256_maddubs_epi16(_mm256_abs_epi8(centred),
                                               _mm256_sign_epi8((__m256i)multiples, centred));
    return in_order(sums + widen_shorts((words)pairs));
}

#include "cpu/loops/fast_products.h"

#include "cpu/x86/avx2_fast_vector.h"

SNUG_TARGET_END

void snug_fill_avx2_fast_matmul(snug_kernels *kernels) {
    kernels->fast = fast_kernels;
    kernels->fast.products[SNUG_CODEC_Q4_0].stream = stream_q4_0_nibbles;
    kernels->fast.products[SNUG_CODEC_MXFP4].stream = stream_mxfp4_nibbles;
}
#endif
