/* The shortest path of a car that may reverse. A part of snug/pose.h.
 *
 * The distance between a word's first and last circles fixes its middle segments, and their bearing
 * then fixes its headings. The outer arcs go whichever way round is shorter, so a word needs no
 * conditions on its signs: every one that is tried is a true path. Below, C is an arc, S is a line,
 * and `gear` is 1 if the first middle segment is driven forward and -1 if in reverse. */
#ifndef SNUG_POSE_REEDS_SHEPP_H
#define SNUG_POSE_REEDS_SHEPP_H

#include "snug/pose/path.h"

#define SNUG_POSE_QUARTER (SNUG_POSE_PI / 2)

typedef struct {
    snug_pose_route best;
    snug_pose_circles circles;
    double bearing, goal_heading;
    bool records;
} snug_pose_reversing;

/* Tries a word whose middle segments, `middle` long in all, begin at heading `enter` and end at
 * `leave`. If this is true, the caller appends them and calls snug_pose_end_word. */
SNUG_FOLDED bool snug_pose_begin_word(snug_pose_reversing *search, double enter, double middle,
                                      double leave) {
    const double first = snug_pose_wrap(enter), last = snug_pose_wrap(search->goal_heading - leave);
    if (!snug_pose_improves(&search->best, fabs(first) + middle + fabs(last), search->records))
        return false;
    snug_pose_append(&search->best, search->circles.first, search->circles.first * first);
    return true;
}

SNUG_FOLDED void snug_pose_end_word(snug_pose_reversing *search, double leave) {
    const double turn = search->circles.last;
    snug_pose_append(&search->best, turn, turn * snug_pose_wrap(search->goal_heading - leave));
}

/* The way that a car faces as it drives along a bearing. */
SNUG_FOLDED double snug_pose_facing(double bearing, double gear) {
    return gear > 0 ? bearing : bearing + SNUG_POSE_PI;
}

/* CSC, with a quarter circle `before` the line, `after` it, both or neither. Where the arcs beside
 * the line turn one way, it runs along the bearing and is `apart` long. Otherwise it is `slant` off
 * the bearing and `tangent` long, or negative if there is none. Each quarter shortens it by 2. */
SNUG_FOLDED void snug_pose_try_line(snug_pose_reversing *search, double gear, int before, int after,
                                    double apart, double tangent, double slant) {
    const double first = search->circles.first, last = search->circles.last;
    const double into = before ? -first : first, out_of = after ? -last : last;
    const double line = (into == out_of ? apart : tangent) - (before + after) * 2;
    const double middle = fma((double)(before + after), SNUG_POSE_QUARTER, line);
    if (!(line >= 0) || middle >= search->best.length) return;
    const double lean = into == out_of ? 0 : into * gear;
    const double heading = snug_pose_facing(fma(lean, slant, search->bearing), gear);
    const double enter = fma(before * first * gear, SNUG_POSE_QUARTER, heading);
    const double leave = fma(after * -last * gear, SNUG_POSE_QUARTER, heading);
    if (!snug_pose_begin_word(search, enter, middle, leave)) return;
    if (before) snug_pose_append(&search->best, into, gear * SNUG_POSE_QUARTER);
    snug_pose_append(&search->best, 0, gear * line);
    if (after) snug_pose_append(&search->best, out_of, gear * SNUG_POSE_QUARTER);
    snug_pose_end_word(search, leave);
}

/* CSC, CCSC, CSCC and CCSCC. */
SNUG_FOLDED void snug_pose_try_lines(snug_pose_reversing *search, double apart) {
    const double crossing = search->circles.crossing;
    const double tangent = crossing >= 0 ? sqrt(crossing) : -1;
    const double slant = tangent < 0 ? 0 : snug_math_atan2_f64(2, tangent);
    for (int gear = 1; gear >= -1; gear -= 2) {
        snug_pose_try_line(search, gear, 0, 0, apart, tangent, slant);
        snug_pose_try_line(search, gear, 1, 0, apart, tangent, slant);
        snug_pose_try_line(search, gear, 0, 1, apart, tangent, slant);
        if (search->circles.first != search->circles.last)
            snug_pose_try_line(search, gear, 1, 1, apart, tangent, slant);
    }
}

/* CCC. */
SNUG_FOLDED void snug_pose_try_three_arcs(snug_pose_reversing *search, double apart) {
    const double turn = search->circles.first, half_arc = snug_asin_f64(apart / 4);
    for (int gear = 1; gear >= -1; gear -= 2) {
        const double midway = snug_pose_facing(search->bearing, gear);
        const double leave = fma(-turn * gear, half_arc, midway);
        if (!snug_pose_begin_word(search, fma(turn * gear, half_arc, midway), half_arc + half_arc,
                                  leave))
            continue;
        snug_pose_append(&search->best, -turn, 2 * gear * half_arc);
        snug_pose_end_word(search, leave);
    }
}

/* CCCC, whose middle arcs are equal. Where the circles overlap, the car changes gear between those
 * arcs; elsewhere it drives both one way. */
SNUG_FOLDED void snug_pose_try_four_arcs(snug_pose_reversing *search, double apart) {
    const double turn = search->circles.first, crossing = search->circles.crossing;
    const bool overlap = crossing < 0;
    const double versine = crossing / (overlap ? fma(-4.0, apart, -8.0) : 16);
    const double arc = snug_pose_times(2, snug_asin_f64(sqrt(versine / 2)));
    const double swing =
        overlap ? arc : -snug_math_atan2_f64(sqrt(versine * (2 - versine)), 1 + versine);
    const double square_on = fma(turn, SNUG_POSE_QUARTER, search->bearing);
    for (int gear = 1; gear >= -1; gear -= 2) {
        const double enter = fma(turn * gear, swing, square_on);
        const double leave = overlap ? fma(-turn * gear, swing, square_on) : enter;
        if (!snug_pose_begin_word(search, enter, arc + arc, leave)) continue;
        snug_pose_append(&search->best, -turn, gear * arc);
        snug_pose_append(&search->best, turn, (overlap ? -gear : gear) * arc);
        snug_pose_end_word(search, leave);
    }
}

SNUG_FOLDED snug_pose_route snug_pose_reeds_shepp(const double *from, const double *to,
                                                  double radius, bool records) {
    const snug_pose_goal goal = snug_pose_goal_from(from, to, radius);
    snug_pose_reversing search;
    search.best = snug_pose_no_route(&goal);
    search.goal_heading = goal.heading;
    search.records = records;
    for (int pair = 0; pair < 4; pair++) {
        search.circles = snug_pose_circles_to(&goal, pair);
        search.bearing = snug_math_atan2_f64(search.circles.y, search.circles.x);
        const double apart = sqrt(search.circles.squared);
        snug_pose_try_lines(&search, apart);
        if (search.circles.first == search.circles.last) {
            if (apart <= 4) snug_pose_try_three_arcs(&search, apart);
        } else if (search.circles.crossing <= 16) { /* the middle arcs are at most quarters */
            snug_pose_try_four_arcs(&search, apart);
        }
    }
    return search.best;
}

/* A metric: continuous, and symmetric to within rounding. */
SNUG_INLINE double snug_reeds_shepp_distance(const double *from, const double *to,
                                             double turn_radius) {
    return snug_pose_times(turn_radius, snug_pose_reeds_shepp(from, to, turn_radius, false).length);
}

/* It has three to five segments. */
SNUG_INLINE snug_car_path snug_reeds_shepp_path(const double *from, const double *to,
                                                double turn_radius) {
    const snug_pose_route route = snug_pose_reeds_shepp(from, to, turn_radius, true);
    return snug_pose_path_of(&route, from, turn_radius);
}

#endif
