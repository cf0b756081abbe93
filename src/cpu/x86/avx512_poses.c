/* Pose search, for AVX-512. */
#include "core/base.h"

#ifdef __x86_64__
#include "cpu/x86/target.h"

SNUG_TARGET_BEGIN(SNUG_AVX512)

/* These come after the target, so that the metrics' fused multiply-adds are not calls. */
#include "cpu/loops/includes.h"
#include "cpu/tree/seeker.h"

#include "cpu/x86/avx512.h"

static inline floats lesser_floats(floats a, floats b) { return _mm512_min_ps(a, b); }
static inline floats greater_floats(floats a, floats b) { return _mm512_max_ps(a, b); }
static inline int32_t least_lane(words lanes) { return _mm512_reduce_min_epi32((__m512i)lanes); }

/* To 2^-22 relatively, or 2^-60. It takes a quarter of the divider's time. */
static inline floats near_roots(floats values) {
    const floats inverse = _mm512_rsqrt14_ps(values + 0x1p-120f), rough = values * inverse;
    return rough * multiply_add(rough, inverse * -0.5f, repeat_float(1.5f));
}

static inline words shift_lanes_up(words lanes) {
    return (words)_mm512_alignr_epi32((__m512i)lanes, _mm512_setzero_si512(), LANES - 1);
}

static inline floats load_grid_codes(const uint16_t *codes) {
    return __builtin_convertvector(load_codes(16, (const uint8_t *)codes), floats);
}

#include "cpu/loops/poses.h"

SNUG_TARGET_END

void snug_fill_avx512_poses(snug_kernels *kernels) { fill_poses(&kernels->poses); }
#endif
