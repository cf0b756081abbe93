/* Every function of snug/pose.h, for tests/python/test_pose.py. It is C, C++, CUDA and OpenCL C.
 * Row i of `out` comes from the numbers at in + i. */
#include "snug/pose.h"

enum { RESULTS = 20, INPUTS = 16 };

/* Products go in and sums take what comes out, to tempt a compiler to contract across a call. */
SNUG_INLINE void fill_row(SNUG_GLOBAL const double *in, SNUG_GLOBAL double *out, int64_t row) {
    double v[INPUTS], low[4], high[4], pose[3], reversed[3];
    for (int i = 0; i < INPUTS; i++) v[i] = in[row + i];
    double *a = v, *b = v + 7;
    const double weight = fabs(v[14]), radius = fabs(v[15]);
    for (int i = 0; i < 4; i++) low[i] = -fabs(b[i]), high[i] = b[i + 1];
    const bool is_rotation = snug_so3_normalize(a + 3, a + 3) && snug_so3_normalize(b + 3, b + 3);
    const snug_car_path forward = snug_dubins_path(a, b, radius);
    const snug_car_path reversing = snug_reeds_shepp_path(a, b, radius);
    snug_car_path_pose(&forward, forward.length * 0.7, pose);
    snug_car_path_pose(&reversing, reversing.length * 0.7, reversed);
    const double results[RESULTS] = {is_rotation ? a[3] : 0,
                                     snug_so3_distance(a + 3, b + 3),
                                     snug_so3_pseudo_distance(a + 3, b + 3),
                                     snug_se3_distance(a, b, weight),
                                     snug_se3_pseudo_distance(a, b, weight),
                                     snug_se2_distance(a, b, weight),
                                     snug_se2_pseudo_distance(a, b, weight),
                                     snug_circle_distance(a[0], b[0], radius),
                                     snug_torus_distance(a, b, 4, high, 0),
                                     snug_torus_l1_distance(a, b, 4, high, 0),
                                     snug_box_distance(a, low, high, 4),
                                     snug_box_squared_distance(a, low, high, 4),
                                     snug_so3_box_distance(a + 3, low, high),
                                     forward.length,
                                     forward.lengths[1],
                                     pose[0],
                                     reversing.length,
                                     reversing.lengths[1],
                                     reversed[1],
                                     reversed[2]};
    for (int i = 0; i < RESULTS; i++) out[row * RESULTS + i] = results[i] + v[0];
}

#if SNUG_TARGET == SNUG_TARGET_OPENCL
__kernel void all_poses(__global const double *in, __global double *out) {
    fill_row(in, out, get_global_id(0));
}
#elif defined(__CUDACC__)
extern "C" __global__ void all_poses(const double *in, double *out) {
    fill_row(in, out, threadIdx.x);
}
#else
#ifdef __cplusplus
extern "C"
#endif
    void
    all_poses(const double *in, double *out, int64_t rows);

void all_poses(const double *in, double *out, int64_t rows) {
    for (int64_t row = 0; row < rows; row++) fill_row(in, out, row);
}
#endif
