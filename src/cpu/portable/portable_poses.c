/* Pose search, for any processor. */
#include "cpu/loops/includes.h"

#include "cpu/tree/seeker.h"

#include "cpu/portable/portable.h"

static inline floats lesser_floats(floats a, floats b) {
    return (floats)choose(a < b, (words)a, (words)b);
}

static inline floats greater_floats(floats a, floats b) {
    return (floats)choose(a > b, (words)a, (words)b);
}

static inline floats near_roots(floats values) { return float_roots(values); }

static inline int32_t least_lane(words lanes) {
    return (int32_t)snug_min(snug_min(lanes[0], lanes[1]), snug_min(lanes[2], lanes[3]));
}

static inline words shift_lanes_up(words lanes) { return (words){0, lanes[0], lanes[1], lanes[2]}; }

static inline floats load_grid_codes(const uint16_t *codes) {
    return __builtin_convertvector((words){codes[0], codes[1], codes[2], codes[3]}, floats);
}

#include "cpu/loops/poses.h"

void snug_fill_portable_poses(snug_kernels *kernels) { fill_poses(&kernels->poses); }
