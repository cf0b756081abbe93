/* A car's path of arcs and lines, and what the searches for one share. A part of snug/pose.h. */
#ifndef SNUG_POSE_PATH_H
#define SNUG_POSE_PATH_H

#include "snug/pose/distances.h"

/* If a pose is not finite or the radius is not positive, the length is NaN and the count 0. */
typedef struct snug_car_path {
    double start[3], turn_radius;
    double length;
    double lengths[5]; /* of the segments, in the units of x and y; negative in reverse */
    int count;         /* of segments, some of which may have no length */
    char word[6];      /* a string with a letter for each: Left, Straight or Right, as "LSR" */
} snug_car_path;

/* An angle of a few turns at most, brought to between -pi and pi. */
SNUG_FOLDED double snug_pose_wrap(double angle) {
    const double rounded = fma(angle, 1 / SNUG_POSE_TURN, SNUG_MATH_ROUNDER_F64);
    return fma(SNUG_MATH_ROUNDER_F64 - rounded, SNUG_POSE_TURN, angle);
}

SNUG_FOLDED double snug_pose_wrap_any(double angle) {
    return snug_pose_wrap(snug_pose_within_period(angle, SNUG_POSE_TURN));
}

/* Moves a pose along the chord of an arc, or along a line. */
SNUG_INLINE void snug_pose_drive(double *pose, char letter, double length, double radius) {
    const double half_arc = length / radius / 2;
    const double swing = letter == 'L' ? half_arc : letter == 'R' ? -half_arc : 0;
    const double chord = letter == 'S' ? length : 2 * snug_sin_f64(half_arc) * radius;
    pose[0] = fma(chord, snug_cos_f64(pose[2] + swing), pose[0]);
    pose[1] = fma(chord, snug_sin_f64(pose[2] + swing), pose[1]);
    pose[2] = fma(2.0, swing, pose[2]);
}

/* The pose after driving `distance`, which is held between 0 and the path's length. Its heading is
 * between -pi and pi. */
SNUG_INLINE void snug_car_path_pose(const snug_car_path *path, double distance, double *pose) {
    const bool is_known = path->count > 0 && !(distance != distance);
    for (int i = 0; i < 3; i++) pose[i] = is_known ? path->start[i] : SNUG_POSE_NAN;
    pose[2] = snug_pose_wrap_any(pose[2]);
    for (int i = 0; i < path->count && distance > 0; i++) {
        const double step = snug_math_within_f64(distance, path->lengths[i]);
        snug_pose_drive(pose, path->word[i], step, path->turn_radius);
        distance -= fabs(step);
    }
    pose[2] = snug_pose_wrap(pose[2]);
}

/* ---- Searching. Lengths are in radii, the start is at the origin and faces along x, and a turn is
 * 1 to the left, -1 to the right or 0. ---- */

typedef struct {
    double x, y, heading;
    double sine, versine; /* of the heading; 1 - cosine would lose a small one */
} snug_pose_goal;

SNUG_FOLDED snug_pose_goal snug_pose_goal_from(const double *from, const double *to,
                                               double radius) {
    const double unit = radius > 0 && snug_pose_is_finite(radius) ? radius : SNUG_POSE_NAN;
    const double x = (to[0] - from[0]) / unit, y = (to[1] - from[1]) / unit;
    const double facing = snug_pose_within_period(from[2], SNUG_POSE_TURN);
    const double sine = snug_math_sin_ordinary_f64(facing);
    const double cosine = snug_math_cos_ordinary_f64(facing);
    const double heading = snug_pose_wrap(snug_pose_within_period(to[2], SNUG_POSE_TURN) - facing);
    const double half_sine = snug_math_sin_reduced_f64(heading / 2);
    const snug_pose_goal goal = {fma(x, cosine, y * sine), fma(y, cosine, -x * sine), heading,
                                 snug_math_sin_ordinary_f64(heading),
                                 snug_pose_times(2 * half_sine, half_sine)};
    return goal;
}

/* The circles of a path's first and last turns. */
typedef struct {
    double first, last; /* the turns */
    double x, y;        /* from the first centre to the last */
    double squared;     /* that distance^2 */
    double crossing;    /* squared - 4: the length^2 of a tangent that passes between them */
} snug_pose_circles;

/* `pair` counts through left-left, right-right, left-right and right-left. */
SNUG_FOLDED snug_pose_circles snug_pose_circles_to(const snug_pose_goal *goal, int pair) {
    const double first = pair & 1 ? -1 : 1, last = pair & 2 ? -first : first, step = last - first;
    const double x = fma(-last, goal->sine, goal->x), rise = fma(-last, goal->versine, goal->y);
    const double y = rise + step, squared = fma(x, x, y * y);
    const double crossing = pair & 2 ? fma(x, x, rise * (y + step)) : squared - 4;
    const snug_pose_circles circles = {first, last, x, y, squared, crossing};
    return circles;
}

/* The shortest way so far. */
typedef struct {
    double length;
    int count;
    double turns[5], lengths[5];
} snug_pose_route;

SNUG_FOLDED snug_pose_route snug_pose_no_route(const snug_pose_goal *goal) {
    const bool is_finite = snug_pose_is_finite(goal->x + goal->y + goal->heading);
    const snug_pose_route route = {is_finite ? SNUG_POSE_INFINITY : SNUG_POSE_NAN, 0, {0}, {0}};
    return route;
}

SNUG_FOLDED void snug_pose_append(snug_pose_route *route, double turn, double length) {
    route->turns[route->count] = turn;
    route->lengths[route->count++] = length;
}

/* If `length` is the least so far, empties the route for the caller to fill. A caller that wants
 * only the length passes a constant false for `records`, and the filling is compiled away. */
SNUG_FOLDED bool snug_pose_improves(snug_pose_route *best, double length, bool records) {
    const bool is_shorter = length < best->length;
    best->length = is_shorter ? length : best->length;
    if (records && is_shorter) best->count = 0;
    return records && is_shorter;
}

SNUG_INLINE snug_car_path snug_pose_path_of(const snug_pose_route *route, const double *from,
                                            double radius) {
    snug_car_path path = {{from[0], from[1], from[2]}, radius, 0, {0}, route->count, {0}};
    path.length = snug_pose_times(radius, route->length);
    for (int i = 0; i < route->count; i++) {
        path.lengths[i] = snug_pose_times(radius, route->lengths[i]);
        path.word[i] = (char)(route->turns[i] > 0 ? 'L' : route->turns[i] < 0 ? 'R' : 'S');
    }
    return path;
}

#endif
