/* Pose search, for NEON. */
#include "cpu/loops/includes.h"

#include "cpu/tree/seeker.h"

#ifdef __aarch64__
#include "cpu/arm/target.h"

#include "cpu/arm/neon.h"

/* Where either is NaN these give `b`, as on other processors. NEON's own minima do not. */
static inline floats lesser_floats(floats a, floats b) { return vbslq_f32(vcltq_f32(a, b), a, b); }
static inline floats greater_floats(floats a, floats b) { return vbslq_f32(vcgtq_f32(a, b), a, b); }
static inline floats near_roots(floats values) { return float_roots(values); }
static inline int32_t least_lane(words lanes) { return vminvq_s32(lanes); }
static inline words shift_lanes_up(words lanes) { return vextq_s32((words){0}, lanes, 3); }

static inline floats load_grid_codes(const uint16_t *codes) {
    return vcvtq_f32_u32(vmovl_u16(vld1_u16(codes)));
}

#include "cpu/loops/poses.h"

void snug_fill_neon_poses(snug_kernels *kernels) { fill_poses(&kernels->poses); }
#endif
