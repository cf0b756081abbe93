/* The distance to the nearest point of a box, which is from `low` to `high` in each coordinate.
 * Bounds may be infinite. An empty box is infinitely far. A part of snug/pose.h. */
#ifndef SNUG_POSE_BOXES_H
#define SNUG_POSE_BOXES_H

#include "snug/pose/distances.h"

/* NaN stays NaN. */
SNUG_FOLDED double snug_pose_clamp(double x, double low, double high) {
    return x < low ? low : x > high ? high : x;
}

/* Summed in the order of an index's sqeuclidean, so never above that of any point inside. */
SNUG_INLINE double snug_box_squared_distance(const double *point, const double *low,
                                             const double *high, int64_t count) {
    double sums[16] = {0};
    for (int64_t i = 0; i < count; i++) {
        if (!(low[i] <= high[i])) return SNUG_POSE_INFINITY;
        const double excess = point[i] - snug_pose_clamp(point[i], low[i], high[i]);
        sums[i % 16] += snug_pose_times(excess, excess);
    }
    for (int gap = 8; gap > 0; gap /= 2)
        for (int i = 0; i < gap; i++) sums[i] += sums[i + gap];
    return sums[0];
}

SNUG_INLINE double snug_box_distance(const double *point, const double *low, const double *high,
                                     int64_t count) {
    return sqrt(snug_box_squared_distance(point, low, high, count));
}

/* A quaternion whose squares add up to within this of 1 may be a rounded unit one. */
#define SNUG_POSE_SHELL 4e-15

/* Where the sphere of radius^2 `squares` comes nearest to sign * q, on one face of the box. Each
 * digit of `face`, in base 3, leaves a coordinate free or holds it at its low or its high bound. */
SNUG_INLINE void snug_pose_nearest_on_face(const double *q, double sign, double squares, int face,
                                           const double *low, const double *high, double *point) {
    double direction[4] = {0, 0, 0, 0}, any_direction[4] = {0, 0, 0, 0};
    for (int i = 0; i < 4; i++, face /= 3) {
        point[i] = face % 3 == 0 ? 0 : face % 3 == 1 ? low[i] : high[i];
        if (face % 3 == 0) direction[i] = q[i], any_direction[i] = 1;
    }
    if (!snug_so3_normalize(direction, direction)) snug_so3_normalize(any_direction, direction);
    const double rest = sqrt(snug_math_greater_f64(squares - snug_pose_norm_squared(point), 0));
    for (int i = 0; i < 4; i++)
        point[i] = snug_pose_clamp(fma(sign * rest, direction[i], point[i]), low[i], high[i]);
}

/* The least angle from the unit quaternion q to a unit quaternion inside a box of xyzw, or infinity
 * if there is none. Rounding errs low: by about 1e-14, or 3e-7 where a face grazes the sphere. */
SNUG_INLINE double snug_so3_box_distance(const double *q, const double *low, const double *high) {
    for (int i = 0; i < 4; i++) {
        if (!snug_pose_is_finite(q[i])) return SNUG_POSE_NAN;
        if (!(low[i] <= high[i])) return SNUG_POSE_INFINITY;
    }
    double least = SNUG_POSE_INFINITY, point[4];
    for (int side = 0; side < 4; side++) { /* q and -q, on the inside and outside of the shell */
        const double sign = side & 1 ? -1 : 1;
        const double squares = side & 2 ? 1 - SNUG_POSE_SHELL : 1 + SNUG_POSE_SHELL;
        for (int face = 0; face < 81; face++) {
            snug_pose_nearest_on_face(q, sign, squares, face, low, high, point);
            if (fabs(snug_pose_norm_squared(point) - 1) <= 2 * SNUG_POSE_SHELL)
                least = snug_math_lesser_f64(least, snug_so3_distance(q, point));
        }
    }
    return snug_math_greater_f64(least - 4 * SNUG_POSE_SHELL, 0);
}

#endif
