/* The shortest path of a car that drives forward only. A part of snug/pose.h.
 *
 * Its length is not symmetric, nor continuous: a goal just behind or beside the start costs a whole
 * circle. So that rounding never does, a path may miss its goal by about 1e-9 radii or radians. */
#ifndef SNUG_POSE_DUBINS_H
#define SNUG_POSE_DUBINS_H

#include "snug/pose/path.h"

#define SNUG_POSE_SNAP 1e-9

/* The arc that turns through an angle: from 0 up to, but never nearly, a whole circle. */
SNUG_FOLDED double snug_pose_forward_arc(double turn, double angle) {
    const double arc = snug_pose_wrap(turn * angle);
    return snug_math_greater_f64(arc + (arc < -SNUG_POSE_SNAP ? SNUG_POSE_TURN : 0), 0);
}

/* Tries the word whose middle segment begins at heading `enter` and ends at `leave`. */
SNUG_FOLDED void snug_pose_try_forward(snug_pose_route *best, const snug_pose_goal *goal,
                                       const snug_pose_circles *circles, double enter, double turn,
                                       double middle, double leave, bool records) {
    const double first = snug_pose_forward_arc(circles->first, enter);
    const double last = snug_pose_forward_arc(circles->last, goal->heading - leave);
    if (!snug_pose_improves(best, first + middle + last, records)) return;
    snug_pose_append(best, circles->first, first);
    snug_pose_append(best, turn, middle);
    snug_pose_append(best, circles->last, last);
}

/* A short line's direction is lost in rounding, so lines that leave the start or reach the goal
 * with no arc are tried by themselves. */
SNUG_FOLDED void snug_pose_try_one_arc(snug_pose_route *best, const snug_pose_goal *goal,
                                       const snug_pose_circles *circles, double heading,
                                       double sine, double cosine, bool records) {
    const double along = fma(circles->x, cosine, circles->y * sine);
    const double across = fma(circles->y, cosine, -circles->x * sine);
    if (fabs(across - (circles->last - circles->first)) <= SNUG_POSE_SNAP &&
        along >= -SNUG_POSE_SNAP)
        snug_pose_try_forward(best, goal, circles, heading, 0, snug_math_greater_f64(along, 0),
                              heading, records);
}

/* LSL and LRL, or RSR and RLR. The middle one of three arcs is longer than half a circle. */
SNUG_FOLDED void snug_pose_try_like_turns(snug_pose_route *best, const snug_pose_goal *goal,
                                          const snug_pose_circles *circles, bool records) {
    const double apart = sqrt(circles->squared), turn = circles->first;
    const double bearing = snug_math_atan2_f64(circles->y, circles->x);
    snug_pose_try_forward(best, goal, circles, bearing, 0, apart, bearing, records);
    if (apart > 4 || best->length <= SNUG_POSE_PI) return;
    const double half_arc = snug_acos_f64(apart / 4) + SNUG_POSE_PI / 2;
    snug_pose_try_forward(best, goal, circles, fma(turn, half_arc, bearing), -turn,
                          half_arc + half_arc, fma(-turn, half_arc, bearing), records);
}

/* LSR or RSL. */
SNUG_FOLDED void snug_pose_try_unlike_turns(snug_pose_route *best, const snug_pose_goal *goal,
                                            const snug_pose_circles *circles, bool records) {
    if (circles->crossing < -4 * SNUG_POSE_SNAP) return;
    const double line = sqrt(snug_math_greater_f64(circles->crossing, 0));
    if (line >= best->length) return;
    const double step = circles->last - circles->first;
    const double heading = snug_math_atan2_f64(fma(circles->y, line, -circles->x * step),
                                               fma(circles->x, line, circles->y * step));
    snug_pose_try_forward(best, goal, circles, heading, 0, line, heading, records);
}

SNUG_FOLDED snug_pose_route snug_pose_dubins(const double *from, const double *to, double radius,
                                             bool records) {
    const snug_pose_goal goal = snug_pose_goal_from(from, to, radius);
    snug_pose_route best = snug_pose_no_route(&goal);
    for (int pair = 0; pair < 4; pair++) {
        const snug_pose_circles circles = snug_pose_circles_to(&goal, pair);
        snug_pose_try_one_arc(&best, &goal, &circles, 0, 0, 1, records);
        snug_pose_try_one_arc(&best, &goal, &circles, goal.heading, goal.sine, 1 - goal.versine,
                              records);
        if (circles.first == circles.last)
            snug_pose_try_like_turns(&best, &goal, &circles, records);
        else
            snug_pose_try_unlike_turns(&best, &goal, &circles, records);
    }
    return best;
}

SNUG_INLINE double snug_dubins_distance(const double *from, const double *to, double turn_radius) {
    return snug_pose_times(turn_radius, snug_pose_dubins(from, to, turn_radius, false).length);
}

/* It has three segments, and its word is LSL, LSR, RSL, RSR, LRL or RLR. */
SNUG_INLINE snug_car_path snug_dubins_path(const double *from, const double *to,
                                           double turn_radius) {
    const snug_pose_route route = snug_pose_dubins(from, to, turn_radius, true);
    return snug_pose_path_of(&route, from, turn_radius);
}

#endif
