/* Matrix products in 8 bits, for AVX-512 with VNNI. */
#include "cpu/loops/includes.h"

#ifdef __x86_64__
#include "cpu/x86/target.h"

SNUG_TARGET_BEGIN(SNUG_AVX512_VNNI)

#include "cpu/x86/avx512.h"

enum { PANEL_BANDS = 3 };

static inline __m128i load_quarter(const uint8_t *bytes) {
    return _mm_loadu_si128((const void *)bytes);
}

/* Loading puts every fourth row in one register, so the shuffles stay within its quarters. */
SNUG_SPECIALISE void load_quads(const uint8_t *first, int64_t step, words *quads) {
    __m512i rows[4];
#pragma GCC unroll 4
    for (int64_t r = 0; r < 4; r++) {
        const uint8_t *row = first + r * step;
        rows[r] = _mm512_castsi128_si512(load_quarter(row));
        rows[r] = _mm512_inserti32x4(rows[r], load_quarter(row + 4 * step), 1);
        rows[r] = _mm512_inserti32x4(rows[r], load_quarter(row + 8 * step), 2);
        rows[r] = _mm512_inserti32x4(rows[r], load_quarter(row + 12 * step), 3);
    }
    const __m512i low[2] = {_mm512_unpacklo_epi32(rows[0], rows[1]),
                            _mm512_unpacklo_epi32(rows[2], rows[3])};
    const __m512i high[2] = {_mm512_unpackhi_epi32(rows[0], rows[1]),
                             _mm512_unpackhi_epi32(rows[2], rows[3])};
    quads[0] = (words)_mm512_unpacklo_epi64(low[0], low[1]);
    quads[1] = (words)_mm512_unpackhi_epi64(low[0], low[1]);
    quads[2] = (words)_mm512_unpacklo_epi64(high[0], high[1]);
    quads[3] = (words)_mm512_unpackhi_epi64(high[0], high[1]);
}

static inline floats widen_halves(words lanes) {
    return _mm512_cvtph_ps(_mm512_cvtepi32_epi16((__m512i)lanes));
}

static inline words look_up_bytes(const uint8_t *table, words nibbles) {
    return (words)_mm512_shuffle_epi8(_mm512_broadcast_i32x4(load_quarter(table)),
                                      (__m512i)nibbles);
}

static inline words byte_step(words sums, words codes, words multiples) {
    return (words)_mm512_dpbusd_epi32((__m512i)sums, (__m512i)codes, (__m512i)multiples);
}

static inline words small_step(words sums, words codes, words multiples) {
    return byte_step(sums, codes, multiples);
}

static inline words small_total(words sums) { return sums; }

#include "cpu/loops/fast_products.h"

SNUG_TARGET_END

void snug_fill_avx512_fast_matmul(snug_kernels *kernels) { kernels->fast = fast_kernels; }
#endif
