/* Distances that have a formula. A part of snug/pose.h. */
#ifndef SNUG_POSE_DISTANCES_H
#define SNUG_POSE_DISTANCES_H

#include "snug/math.h"

#define SNUG_POSE_PI SNUG_MATH_PI_1_F64
#define SNUG_POSE_TURN (2 * SNUG_POSE_PI)
#define SNUG_POSE_INFINITY snug_f64_from_bits(SNUG_UINT64(0x7FF0000000000000))
#define SNUG_POSE_NAN snug_f64_from_bits(SNUG_UINT64(0x7FF8000000000000))

/* A product that no compiler may fuse with a later addition. */
SNUG_FOLDED double snug_pose_times(double a, double b) { return fma(a, b, 0.0); }

SNUG_FOLDED bool snug_pose_is_finite(double x) { return fabs(x) < SNUG_POSE_INFINITY; }

/* The squared length of a + sign * b. */
SNUG_FOLDED double snug_pose_squares(const double *a, double sign, const double *b, int count) {
    double sum = 0;
    for (int i = 0; i < count; i++) {
        const double part = fma(sign, b[i], a[i]);
        sum = fma(part, part, sum);
    }
    return sum;
}

/* ---- Rotations ---- */

SNUG_FOLDED double snug_pose_norm_squared(const double *q) {
    return fma(q[3], q[3], fma(q[2], q[2], fma(q[1], q[1], q[0] * q[0])));
}

/* Scales a quaternion of any size to length 1; `unit` may be `q`. One that has that length already,
 * to within rounding, keeps its bits. False, with nothing written, if it is zero or not finite. */
SNUG_INLINE bool snug_so3_normalize(const double *q, double *unit) {
    double largest = 0, scaled[4];
    for (int i = 0; i < 4; i++) {
        if (!snug_pose_is_finite(q[i])) return false;
        largest = snug_math_greater_f64(largest, fabs(q[i]));
    }
    if (largest == 0) return false;
    const double huge = snug_f64_from_bits((uint64_t)(1023 + 700) << 52); /* 2^700 */
    const double scale = largest > 1e100 ? 1 / huge : largest < 1e-100 ? huge : 1;
    for (int i = 0; i < 4; i++) scaled[i] = q[i] * scale;
    const double squares = snug_pose_norm_squared(scaled);
    const double length = fabs(squares - 1) < 2e-15 ? 1 : sqrt(squares);
    for (int i = 0; i < 4; i++) unit[i] = scaled[i] / length;
    return true;
}

/* The angle, from 0 to pi, of the rotation from one unit quaternion to another. It comes from the
 * chords to b and -b, and so is accurate near 0, where an arc cosine is not. */
SNUG_FOLDED double snug_so3_distance(const double *a, const double *b) {
    const double minus = snug_pose_squares(a, -1, b, 4), plus = snug_pose_squares(a, 1, b, 4);
    const double slope = sqrt(minus < plus ? minus / plus : plus / minus);
    return snug_pose_times(4, snug_math_direction_f64(1, 1, false, slope));
}

/* 1 - |a . b|, which ranks as the angle does. */
SNUG_FOLDED double snug_so3_pseudo_distance(const double *a, const double *b) {
    const double minus = snug_pose_squares(a, -1, b, 4), plus = snug_pose_squares(a, 1, b, 4);
    return snug_pose_times(0.5, snug_math_lesser_f64(minus, plus));
}

/* translation + weight * angle. OMPL and nigh measure half the angle: a weight of 0.5. */
SNUG_FOLDED double snug_se3_distance(const double *a, const double *b, double weight) {
    return fma(weight, snug_so3_distance(a + 3, b + 3), sqrt(snug_pose_squares(a, -1, b, 3)));
}

/* translation^2 + weight * (1 - (a . b)^2), which does not rank as snug_se3_distance does. */
SNUG_FOLDED double snug_se3_pseudo_distance(const double *a, const double *b, double weight) {
    const double chords =
        snug_pose_squares(a + 3, -1, b + 3, 4) * snug_pose_squares(a + 3, 1, b + 3, 4);
    return fma(weight, chords * 0.25, snug_pose_squares(a, -1, b, 3));
}

/* ---- Coordinates that wrap ---- */

/* Takes whole periods from x, exactly, until it is within one of 0. */
SNUG_FOLDED double snug_pose_within_period(double x, double period) {
    while (fabs(x) > fabs(period)) x = fma(-rint(x / period), period, x);
    return x;
}

/* The shorter way round a circle of length `period`, or NaN unless that is positive. A period of
 * infinity does not wrap. */
SNUG_FOLDED double snug_circle_distance(double a, double b, double period) {
    const double gap = fabs(snug_pose_within_period(a - b, period));
    return period > 0 ? snug_math_lesser_f64(period - gap, gap) : SNUG_POSE_NAN;
}

/* translation + weight * angle */
SNUG_FOLDED double snug_se2_distance(const double *a, const double *b, double weight) {
    const double angle = snug_circle_distance(a[2], b[2], SNUG_POSE_TURN);
    return fma(weight, angle, sqrt(snug_pose_squares(a, -1, b, 2)));
}

/* translation^2 + weight * angle^2 */
SNUG_FOLDED double snug_se2_pseudo_distance(const double *a, const double *b, double weight) {
    const double angle = snug_circle_distance(a[2], b[2], SNUG_POSE_TURN);
    return fma(weight, angle * angle, snug_pose_squares(a, -1, b, 2));
}

/* Adds one coordinate to a torus's sum. */
SNUG_FOLDED double snug_pose_add_joint(bool squared, double sum, double a, double b, double weight,
                                       double period) {
    const double gap = snug_circle_distance(a, b, period);
    return squared ? fma(weight * gap, weight * gap, sum) : fma(weight, gap, sum);
}

SNUG_FOLDED double snug_pose_sum_joints(bool squared, const double *a, const double *b,
                                        int64_t count, const double *weights,
                                        const double *periods) {
    double sum = 0;
    for (int64_t i = 0; i < count; i++)
        sum = snug_pose_add_joint(squared, sum, a[i], b[i], weights ? weights[i] : 1,
                                  periods ? periods[i] : SNUG_POSE_TURN);
    return sum;
}

/* The root of the sum of (weight * circle distance)^2. Null weights are 1, and null periods 2 pi.
 */
SNUG_FOLDED double snug_torus_distance(const double *a, const double *b, int64_t count,
                                       const double *weights, const double *periods) {
    return sqrt(snug_pose_sum_joints(true, a, b, count, weights, periods));
}

/* The sum of weight * circle distance. */
SNUG_FOLDED double snug_torus_l1_distance(const double *a, const double *b, int64_t count,
                                          const double *weights, const double *periods) {
    return snug_pose_sum_joints(false, a, b, count, weights, periods);
}

#endif
