/* search_meet for poses, which are dense rows of f32 or f64. One thread scores one pair, as
 * core/pose_metric.h defines. */
#include "gpu/kernels/operand.h"

#include "core/pose_metric.h"

enum {
    ADJACENT_ROWS = 1, /* so that a warp's loads lie together */
    LONGEST_POSE = 7   /* but for a torus's, which is never held whole */
};

typedef struct {
    snug_pose_metric metric;
    bool is_wide, has_weights, has_periods;
    SNUG_GLOBAL const float *queries, *rows; /* or doubles */
    SNUG_GLOBAL const double *weights, *periods;
    int64_t query;
    double pose[LONGEST_POSE];
    snug_car_query car;
} scorer;

/* A metric that is known from the start keeps the scorer in registers. */
INLINED snug_pose_metric metric_of(const scorer *of) {
    snug_pose_metric known = of->metric;
    known.metric = KNOWN(METRIC, of->metric.metric);
    return known;
}

INLINED double coordinate(const scorer *of, SNUG_GLOBAL const float *poses, int64_t row,
                          int64_t column) {
    const int64_t place = row * of->metric.dimensions + column;
    return of->is_wide ? ((SNUG_GLOBAL const double *)poses)[place] : (double)poses[place];
}

INLINED void read_pose(const scorer *of, SNUG_GLOBAL const float *poses, int64_t row,
                       double *pose) {
    UNROLLED
    for (int i = 0; i < LONGEST_POSE; i++)
        pose[i] = i < of->metric.dimensions ? coordinate(of, poses, row, i) : 0;
}

/* clang-format off */
#define SCORER_OF(query) {                                                                         \
    {METRIC, POSE_LENGTH ? POSE_LENGTH : DIMENSIONS, WEIGHT, TURN_RADIUS},                         \
    IS_WIDE != 0, HAS_WEIGHTS != 0, HAS_PERIODS != 0,                                              \
    QUERIES, ROWS, JOINT_WEIGHTS, JOINT_PERIODS, query}
/* clang-format on */

INLINED void prepare(scorer *of) {
    read_pose(of, of->queries, of->query, of->pose);
    if (snug_metric_is_car(of->metric.metric))
        of->car = snug_car_query_of(of->metric.metric, of->pose);
}

INLINED double score_joints(const scorer *of, bool is_l2, int64_t place) {
    double sum = 0;
    for (int64_t i = 0; i < of->metric.dimensions; i++)
        sum = snug_pose_add_joint(is_l2, sum, coordinate(of, of->queries, of->query, i),
                                  coordinate(of, of->rows, place, i),
                                  of->has_weights ? of->weights[i] : 1,
                                  of->has_periods ? of->periods[i] : SNUG_POSE_TURN);
    return is_l2 ? sqrt(sum) : sum;
}

FOLDABLE double score(const scorer *of, int64_t place) {
    const snug_pose_metric m = metric_of(of);
    if (snug_metric_is_torus(m.metric)) return score_joints(of, m.metric == SNUG_TORUS, place);
    double row[LONGEST_POSE];
    read_pose(of, of->rows, place, row);
    return snug_pose_key(&m, of->pose, row);
}

/* Even where this costs what scoring does, it saves the row a place in the queue. */
FOLDABLE bool is_beyond(const scorer *of, int64_t place, double limit) {
    const snug_pose_metric m = metric_of(of);
    if (limit == INFINITY) return false;
    if (!snug_metric_is_car(m.metric) && m.metric != SNUG_SO3 && m.metric != SNUG_SE3)
        return score(of, place) > limit;
    double row[LONGEST_POSE];
    read_pose(of, of->rows, place, row);
    return snug_metric_is_car(m.metric) ? snug_car_is_beyond(&m, &of->car, row, limit)
                                        : snug_rotation_is_beyond(&m, of->pose, row, limit);
}

#include "gpu/kernels/search_meet.cl"
