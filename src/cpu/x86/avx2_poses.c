/* Pose search, for AVX2. */
#include "core/base.h"

#ifdef __x86_64__
#include "cpu/x86/target.h"

SNUG_TARGET_BEGIN(SNUG_AVX2)

/* These come after the target, so that the metrics' fused multiply-adds are not calls. */
#include "cpu/loops/includes.h"
#include "cpu/tree/seeker.h"

#include "cpu/x86/avx2.h"

static inline floats lesser_floats(floats a, floats b) { return _mm256_min_ps(a, b); }
static inline floats greater_floats(floats a, floats b) { return _mm256_max_ps(a, b); }
static inline floats near_roots(floats values) { return float_roots(values); }

static inline int32_t least_lane(words lanes) {
    lanes = least_words(lanes, (words)_mm256_permute4x64_epi64((__m256i)lanes, 0x4E));
    lanes = least_words(lanes, (words)_mm256_shuffle_epi32((__m256i)lanes, 0x4E));
    return least_words(lanes, (words)_mm256_shuffle_epi32((__m256i)lanes, 0xB1))[0];
}

static inline words shift_lanes_up(words lanes) {
    const __m256i turned =
        _mm256_permutevar8x32_epi32((__m256i)lanes, (__m256i)(lane_numbers() - 1));
    return (words)_mm256_blend_epi32(turned, _mm256_setzero_si256(), 1);
}

static inline floats load_grid_codes(const uint16_t *codes) {
    return __builtin_convertvector(load_codes(16, (const uint8_t *)codes), floats);
}

#include "cpu/loops/poses.h"

SNUG_TARGET_END

void snug_fill_avx2_poses(snug_kernels *kernels) { fill_poses(&kernels->poses); }
#endif
