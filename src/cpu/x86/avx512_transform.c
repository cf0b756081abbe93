/* Batched geometry, for AVX-512. */
#include "cpu/loops/transform_includes.h"

#ifdef __x86_64__
#include "cpu/x86/target.h"

SNUG_TARGET_BEGIN(SNUG_AVX512)

#include "cpu/x86/avx512.h"

static inline words load_pieces(const uint8_t *first, int64_t stride) {
    __m512i pieces = _mm512_broadcast_i32x4(_mm_loadu_si128((const void *)first));
#pragma GCC unroll 3
    for (int i = 1; i < 4; i++)
        pieces = _mm512_mask_broadcast_i32x4(pieces, (__mmask16)(15 << 4 * i),
                                             _mm_loadu_si128((const void *)(first + i * stride)));
    return (words)pieces;
}

SNUG_SPECIALISE void store_piece(uint8_t *place, int bytes, __m128i piece) {
    if (bytes & (bytes - 1))
        _mm_mask_storeu_epi8(place, (__mmask16)((1 << bytes) - 1), piece);
    else
        memcpy(place, &piece, bytes);
}

SNUG_SPECIALISE void store_pieces(uint8_t *first, int64_t stride, int bytes, words pieces) {
    store_piece(first, bytes, _mm512_castsi512_si128((__m512i)pieces));
    store_piece(first + stride, bytes, _mm512_extracti32x4_epi32((__m512i)pieces, 1));
    store_piece(first + 2 * stride, bytes, _mm512_extracti32x4_epi32((__m512i)pieces, 2));
    store_piece(first + 3 * stride, bytes, _mm512_extracti32x4_epi32((__m512i)pieces, 3));
}

static inline words interleave_low(words a, words b) {
    return (words)_mm512_unpacklo_epi32((__m512i)a, (__m512i)b);
}

static inline words interleave_high(words a, words b) {
    return (words)_mm512_unpackhi_epi32((__m512i)a, (__m512i)b);
}

static inline floats widen_halves(words codes) {
    return _mm512_cvtph_ps(_mm512_cvtepi32_epi16((__m512i)codes));
}

static inline floats fused(floats a, floats b, floats c) { return multiply_add(a, b, c); }

#include "cpu/loops/transform.h"

SNUG_TARGET_END

void snug_fill_avx512_transform(snug_kernels *kernels) { fill_transform(&kernels->transform); }
#endif
