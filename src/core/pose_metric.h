/* The key of each pose metric, which is its distance. Every device compiles this file. */
#ifndef SNUG_CORE_POSE_METRIC_H
#define SNUG_CORE_POSE_METRIC_H

#include "core/distance.h"
#include "snug/pose.h"

typedef struct {
    int metric; /* a Dubins metric is the one for the direction that this search asks */
    int64_t dimensions;
    double weight, turn_radius;
    const double *weights, *periods; /* of a torus; NULL is 1 and 2 pi */
} snug_pose_metric;

SNUG_FOLDED bool snug_metric_is_pose(int metric) { return metric >= SNUG_SO3; }

SNUG_FOLDED bool snug_metric_is_torus(int metric) {
    return metric == SNUG_TORUS || metric == SNUG_TORUS_L1;
}

SNUG_FOLDED bool snug_metric_is_car(int metric) {
    return metric == SNUG_DUBINS_FROM || metric == SNUG_DUBINS_TO || metric == SNUG_REEDS_SHEPP;
}

/* Both poses are finite, and their quaternions have been normalised. */
SNUG_FOLDED double snug_pose_key(const snug_pose_metric *m, const double *query,
                                 const double *row) {
    switch (m->metric) {
    case SNUG_SO3: return snug_so3_distance(query, row);
    case SNUG_SE3: return snug_se3_distance(query, row, m->weight);
    case SNUG_SE2: return snug_se2_distance(query, row, m->weight);
    case SNUG_SO3_PSEUDO: return snug_so3_pseudo_distance(query, row);
    case SNUG_SE3_PSEUDO: return snug_se3_pseudo_distance(query, row, m->weight);
    case SNUG_SE2_PSEUDO: return snug_se2_pseudo_distance(query, row, m->weight);
    case SNUG_DUBINS_FROM: return snug_dubins_distance(query, row, m->turn_radius);
    case SNUG_DUBINS_TO: return snug_dubins_distance(row, query, m->turn_radius);
    case SNUG_REEDS_SHEPP: return snug_reeds_shepp_distance(query, row, m->turn_radius);
    case SNUG_TORUS: return snug_torus_distance(query, row, m->dimensions, m->weights, m->periods);
    default: return snug_torus_l1_distance(query, row, m->dimensions, m->weights, m->periods);
    }
}

/* ---- Ruling rows out with no trigonometry. Each test is true only if the row's key is above
 * `limit`. ---- */

/* For so3 and se3. An angle is at least twice its chord, less what rounding to f32 can take off. */
SNUG_FOLDED bool snug_rotation_is_beyond(const snug_pose_metric *m, const double *query,
                                         const double *row, double limit) {
    const double tiny = 1e-300; /* below which squares lose their precision */
    if (m->metric == SNUG_SO3)
        return 7.9999 * snug_so3_pseudo_distance(query, row) > limit * limit + tiny;
    const double squares = snug_pose_squares(query, -1, row, 3), reach = limit * (1 + 1e-9);
    if (squares > reach * reach + tiny) return true;
    const double spare = reach - sqrt(squares);
    return 7.9999 * snug_so3_pseudo_distance(query + 3, row + 3) * m->weight * m->weight >
           spare * spare + tiny;
}

typedef struct {
    double x, y, heading;
    double ahead_x, ahead_y; /* the unit vector on which a short Dubins path's row must lie */
} snug_car_query;

SNUG_FOLDED snug_car_query snug_car_query_of(int metric, const double *query) {
    const double heading = snug_pose_wrap_any(query[2]), sign = metric == SNUG_DUBINS_TO ? -1 : 1;
    const snug_car_query car = {query[0], query[1], heading,
                                sign * snug_math_cos_ordinary_f64(heading),
                                sign * snug_math_sin_ordinary_f64(heading)};
    return car;
}

/* In radii, a car that has driven t has turned through
 * at most t. So it is at most t away and t^2 / 2 to the side; and, if it only drives forward and t
 * is at most pi, at least sin t ahead. The slack covers rounding, and how far a Dubins path may
 * miss. */
SNUG_FOLDED bool snug_car_is_beyond(const snug_pose_metric *m, const snug_car_query *car,
                                    const double *row, double limit) {
    const double slack = 1e-7, per_radius = 1 / m->turn_radius;
    const double t = limit * per_radius * (1 + slack) + slack;
    const double x = (row[0] - car->x) * per_radius, y = (row[1] - car->y) * per_radius;
    if (x * x + y * y > t * t) return true;
    if (fabs(y * car->ahead_x - x * car->ahead_y) > t * t / 2 + slack) return true;
    if (m->metric != SNUG_REEDS_SHEPP && t < 3 && x * car->ahead_x + y * car->ahead_y < -slack)
        return true;
    return fabs(snug_pose_wrap(snug_pose_wrap_any(row[2]) - car->heading)) > t;
}

#endif
