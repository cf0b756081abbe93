/* Stands in for src/cpu/x86/target.h, so that the AVX-512 kernels compile through SIMDe and run on
 * a processor with AVX2 alone. What SIMDe 0.7 lacks is written out here, lane by lane. */
#ifndef SNUG_CPU_X86_TARGET_H
#define SNUG_CPU_X86_TARGET_H

#include "snug/number.h"

#include <math.h>
#include <string.h>

#define SIMDE_ENABLE_NATIVE_ALIASES
#include <simde/x86/avx512.h>

#define SNUG_TARGET_BEGIN(features)
#define SNUG_TARGET_END
#define __builtin_cpu_supports(feature) true

/* Applies `convert` to the first `count` lanes of `given`, and fills the rest with zeros. */
#define DEFINE_CONVERSION(name, result_type, to, given_type, from, count, convert)                 \
    static inline result_type simulated_##name(given_type given) {                                 \
        from lanes[count];                                                                         \
        to converted[count];                                                                       \
        result_type result = {0};                                                                  \
        memcpy(lanes, &given, sizeof lanes);                                                       \
        for (int i = 0; i < (count); i++) converted[i] = (to)convert(lanes[i]);                    \
        memcpy(&result, converted, sizeof converted);                                              \
        return result;                                                                             \
    }

/* Only as exact as the instruction promises to be, so that what refines it is put to work. */
static inline float rough_inverse_root(float value) {
    return snug_f32_from_bits(snug_f32_bits(1 / sqrtf(value)) & ~0x1FFu);
}

DEFINE_CONVERSION(cvtepi32_epi16, __m256i, int16_t, __m512i, int32_t, 16, )
DEFINE_CONVERSION(cvtepi32_epi8, __m128i, int8_t, __m512i, int32_t, 16, )
DEFINE_CONVERSION(cvtepi32_pd, __m512d, double, __m256i, int32_t, 8, )
DEFINE_CONVERSION(cvtepu16_epi32, __m512i, int32_t, __m256i, uint16_t, 16, )
DEFINE_CONVERSION(cvtepu8_epi32, __m512i, int32_t, __m128i, uint8_t, 16, )
DEFINE_CONVERSION(cvtepu8_epi64, __m512i, int64_t, __m128i, uint8_t, 8, )
DEFINE_CONVERSION(cvtph_ps, __m512, float, __m256i, uint16_t, 16, _cvtsh_ss)
DEFINE_CONVERSION(cvtps_pd, __m512d, double, __m256, float, 8, )
DEFINE_CONVERSION(cvtps_ph, __m256i, uint16_t, __m512, float, 16, snug_f16_from_f32)
DEFINE_CONVERSION(rsqrt14_ps, __m512, float, __m512, float, 16, rough_inverse_root)
DEFINE_CONVERSION(zextsi256_si512, __m512i, int64_t, __m256i, int64_t, 4, )

static inline __m512i simulated_alignr_epi32(__m512i high, __m512i low, int lanes) {
    const __m512i both[] = {low, high};
    memcpy(&low, (const char *)both + 4 * lanes, sizeof low);
    return low;
}

static inline int32_t simulated_reduce_min_epi32(__m512i given) {
    int32_t lanes[16], least = INT32_MAX;
    memcpy(lanes, &given, sizeof lanes);
    for (int i = 0; i < 16; i++) least = lanes[i] < least ? lanes[i] : least;
    return least;
}

static inline void simulated_mask_storeu_epi8(void *place, unsigned mask, __m128i bytes) {
    for (int i = 0; i < 16; i++)
        if (mask >> i & 1) ((char *)place)[i] = ((const char *)&bytes)[i];
}

#undef _mm512_madd_epi16 /* whose alias in SIMDe 0.7.4 takes the wrong arguments */
#define _mm512_madd_epi16 simde_mm512_madd_epi16
#undef _mm512_alignr_epi32
#undef _mm512_maskz_cvtps_ph
#define _mm512_alignr_epi32 simulated_alignr_epi32
#define _mm512_cvtepi32_epi16 simulated_cvtepi32_epi16
#define _mm512_cvtepi32_epi8 simulated_cvtepi32_epi8
#define _mm512_cvtepi32_pd simulated_cvtepi32_pd
#define _mm512_cvtepu16_epi32 simulated_cvtepu16_epi32
#define _mm512_cvtepu8_epi32 simulated_cvtepu8_epi32
#define _mm512_cvtepu8_epi64 simulated_cvtepu8_epi64
#define _mm512_cvtph_ps simulated_cvtph_ps
#define _mm512_cvtps_pd simulated_cvtps_pd
#define _mm512_maskz_cvtps_ph(all_lanes, values, to_nearest) simulated_cvtps_ph(values)
#define _mm512_reduce_min_epi32 simulated_reduce_min_epi32
#define _mm512_rsqrt14_ps simulated_rsqrt14_ps
#define _mm512_zextsi256_si512 simulated_zextsi256_si512
#define _mm_mask_storeu_epi8 simulated_mask_storeu_epi8

#endif
