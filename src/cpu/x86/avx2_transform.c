/* Batched geometry, for AVX2. */
#include "cpu/loops/transform_includes.h"

#ifdef __x86_64__
#include "cpu/x86/target.h"

SNUG_TARGET_BEGIN(SNUG_AVX2)

#include "cpu/x86/avx2.h"

static inline words load_pieces(const uint8_t *first, int64_t stride) {
    return (words)_mm256_loadu2_m128i((const void *)(first + stride), (const void *)first);
}

/* AMD's masked stores are slow, so an odd size takes two. */
SNUG_SPECIALISE void store_piece(uint8_t *place, int bytes, __m128i piece) {
    const int whole = bytes & (bytes - 1) ? bytes / 3 * 2 : bytes;
    const int32_t rest = bytes == 12  ? _mm_extract_epi32(piece, 2)
                         : bytes == 6 ? _mm_extract_epi16(piece, 2)
                                      : _mm_extract_epi8(piece, 2);
    memcpy(place, &piece, whole);
    memcpy(place + whole, &rest, bytes - whole);
}

SNUG_SPECIALISE void store_pieces(uint8_t *first, int64_t stride, int bytes, words pieces) {
    store_piece(first, bytes, _mm256_castsi256_si128((__m256i)pieces));
    store_piece(first + stride, bytes, _mm256_extracti128_si256((__m256i)pieces, 1));
}

static inline words interleave_low(words a, words b) {
    return (words)_mm256_unpacklo_epi32((__m256i)a, (__m256i)b);
}

static inline words interleave_high(words a, words b) {
    return (words)_mm256_unpackhi_epi32((__m256i)a, (__m256i)b);
}

static inline floats widen_halves(words codes) {
    const __m256i low = (__m256i)(codes & 0xFFFF);
    return _mm256_cvtph_ps(
        _mm_packus_epi32(_mm256_castsi256_si128(low), _mm256_extracti128_si256(low, 1)));
}

static inline floats fused(floats a, floats b, floats c) { return multiply_add(a, b, c); }

#include "cpu/loops/transform.h"

SNUG_TARGET_END

void snug_fill_avx2_transform(snug_kernels *kernels) { fill_transform(&kernels->transform); }
#endif
