#include "cpu/tree/chart.h"

#include <math.h>

/* Positions are clamped, so that sums of their squares stay finite. That only shortens measures,
 * and only those above the ceiling, as long as the query is well inside. */
#define FARTHEST_POSITION 0x1p56
#define HIGHEST_CEILING 0x1p53
#define FARTHEST_QUERY 0x1p32f
/* Beyond these, the metrics' own squares overflow or underflow. */
#define HUGE_DISTANCE 0x1p500
#define TINY_DISTANCE 0x1p-500

static double lesser(double a, double b) { return a < b ? a : b; }
static double greater(double a, double b) { return a > b ? a : b; }

bool snug_chart_serves(int metric, int64_t dimensions) {
    const bool is_flat = metric == SNUG_L2 || metric == SNUG_SQEUCLIDEAN || metric == SNUG_L1;
    return (is_flat || snug_metric_is_pose(metric)) && dimensions > 0 &&
           dimensions <= SNUG_MAX_AXES;
}

/* ---- Fitting ---- */

static const struct {
    snug_geometry geometry;
    bool is_squared;
} forms[] = {
    [SNUG_L2] = {SNUG_FLAT_L2, false},
    [SNUG_SQEUCLIDEAN] = {SNUG_FLAT_L2, true},
    [SNUG_L1] = {SNUG_FLAT_L1, false},
    [SNUG_SO3] = {SNUG_ANGLE, false},
    [SNUG_SE3] = {SNUG_SPACE_AND_ANGLE, false},
    [SNUG_SE2] = {SNUG_PLANE_AND_HEADING, false},
    [SNUG_TORUS] = {SNUG_WRAPPED_L2, false},
    [SNUG_TORUS_L1] = {SNUG_WRAPPED_L1, false},
    [SNUG_DUBINS_FROM] = {SNUG_FORWARD_CAR, false},
    [SNUG_DUBINS_TO] = {SNUG_FORWARD_CAR, false},
    [SNUG_REEDS_SHEPP] = {SNUG_REVERSING_CAR, false},
    [SNUG_SO3_PSEUDO] = {SNUG_CHORD, true},
    [SNUG_SE3_PSEUDO] = {SNUG_SPACE_AND_SINE, true},
    [SNUG_SE2_PSEUDO] = {SNUG_WRAPPED_L2, true},
};

static bool is_rotation(const snug_chart *chart, int axis) {
    return chart->quaternion >= 0 && axis >= chart->quaternion;
}

/* With its weight as its stretch. */
static snug_axis axis_of(const snug_pose_metric *metric, int axis, double angle_weight) {
    if (snug_metric_is_torus(metric->metric))
        return (snug_axis){0, metric->weights ? metric->weights[axis] : 1,
                           metric->periods ? metric->periods[axis] : SNUG_POSE_TURN};
    if (snug_metric_is_pose(metric->metric) && metric->dimensions == 3 && axis == 2)
        return (snug_axis){0, angle_weight, SNUG_POSE_TURN};
    return (snug_axis){0, 1, INFINITY};
}

enum { SAMPLE = 31 };

static void insert_in_order(double *values, int count, double value) {
    for (; count > 0 && values[count - 1] > value; count--) values[count] = values[count - 1];
    values[count] = value;
}

/* Centres an axis that does not wrap, and gives its weighted spread. Neither heeds outliers. */
static double fit_axis(snug_axis *axis, double (*sample)[SNUG_MAX_AXES], int rows, int column) {
    double values[SAMPLE];
    int count = 0;
    for (int row = 0; row < rows; row++)
        if (isfinite(sample[row][column])) insert_in_order(values, count++, sample[row][column]);
    if (count == 0) return 0;
    if (axis->period == INFINITY) axis->origin = values[count / 2];
    double spread = 0;
    for (int trimmed = count / 8; trimmed >= 0 && spread == 0; trimmed--)
        spread = greater(fabs(values[count - 1 - trimmed] - axis->origin),
                         fabs(values[trimmed] - axis->origin));
    return lesser(lesser(spread, axis->period), HUGE_DISTANCE) * axis->stretch;
}

/* Sets the origins, and gives the widest spread. */
static double fit_axes(snug_chart *chart, const snug_row_reader *rows, int64_t row_count) {
    double sample[SAMPLE][SNUG_MAX_AXES], spread = 0;
    const int sampled = (int)snug_min(SAMPLE, row_count);
    for (int i = 0; i < sampled; i++)
        snug_read_row(rows, row_count / sampled * i, chart->axes, sample[i]);
    for (int i = 0; i < chart->axes && !is_rotation(chart, i); i++)
        spread = greater(spread, fit_axis(&chart->axis[i], sample, sampled, i));
    return spread;
}

static double choose_scale(const snug_chart *chart, const snug_pose_metric *metric, double spread) {
    if (snug_metric_is_car(metric->metric)) return 1 / metric->turn_radius;
    if (chart->quaternion == 0) return chart->geometry == SNUG_CHORD ? sqrt(2) : 1;
    return spread > 0 ? 1 / lesser(greater(spread, TINY_DISTANCE), HUGE_DISTANCE) : 1;
}

void snug_chart_fit(snug_chart *chart, const snug_pose_metric *metric, const snug_row_reader *rows,
                    int64_t row_count) {
    *chart = (snug_chart){.geometry = forms[metric->metric].geometry,
                          .axes = (int)metric->dimensions,
                          .quaternion = snug_quaternion_place(metric->metric),
                          .is_squared = forms[metric->metric].is_squared,
                          .is_pose = snug_metric_is_pose(metric->metric)};
    const double angle_weight = snug_metric_is_car(metric->metric) ? metric->turn_radius
                                : chart->quaternion == 0           ? 1
                                : chart->is_squared                ? sqrt(metric->weight)
                                                                   : metric->weight;
    for (int i = 0; i < chart->axes; i++) chart->axis[i] = axis_of(metric, i, angle_weight);
    const double spread = fit_axes(chart, rows, row_count);
    chart->scale =
        choose_scale(chart, metric, greater(spread, chart->quaternion > 0 ? angle_weight : 0));
    chart->ceiling = (float)lesser(HIGHEST_CEILING, HUGE_DISTANCE * chart->scale);
    chart->angle_weight = chart->quaternion > 0 ? (float)lesser(angle_weight * chart->scale, 2) : 1;

    double slack = 0x1p-56 + TINY_DISTANCE * chart->scale;
    for (int i = 0; i < chart->axes; i++) {
        snug_axis *axis = &chart->axis[i];
        axis->stretch = is_rotation(chart, i) ? 1 : axis->stretch * chart->scale;
        const double period = axis->period * axis->stretch;
        chart->periods[i] = period < FARTHEST_POSITION ? (float)period : INFINITY;
        chart->influence[i] =
            is_rotation(chart, i) ? chart->angle_weight * (chart->is_squared ? 1 : 2) : 1;
        slack += TINY_DISTANCE * axis->stretch;
    }
    const bool is_useful = slack < 1 && angle_weight < HUGE_DISTANCE;
    chart->least_slack = is_useful ? (float)slack : INFINITY;
}

/* ---- Placing ---- */

/* A metric subtracts before it wraps, and so rounds a little of the whole turns into its answer.
 * The blur is that of the worst axis, with a factor that covers them all. */
static double wrap(const snug_axis *axis, double value, float *blur) {
    const double error = lesser(0x1p-45 * fabs(value) * axis->stretch, FARTHEST_POSITION);
    *blur = error > *blur ? (float)error : *blur;
    const double rest = snug_pose_within_period(value, axis->period);
    return fabs(rest) > axis->period / 2 ? rest - copysign(axis->period, rest) : rest;
}

bool snug_chart_place(const snug_chart *chart, const double *row, float *position, float *blur) {
    bool has_nan = false;
    const int flat_axes = chart->quaternion < 0 ? chart->axes : chart->quaternion;
    for (int i = 0; i < flat_axes; i++) {
        const snug_axis *axis = &chart->axis[i];
        double value = row[i];
        has_nan |= isnan(value);
        /* A pose's difference that overflows can make its distance NaN. */
        if (fabs(value) > HUGE_DISTANCE && chart->is_pose) *blur = INFINITY;
        if (fabs(value) > axis->period / 2) value = wrap(axis, value, blur);
        value = (value - axis->origin) * axis->stretch;
        position[i] = (float)greater(lesser(value, FARTHEST_POSITION), -FARTHEST_POSITION);
    }
    for (int i = flat_axes; i < chart->axes; i++)
        position[i] = (float)(row[i] * copysign(1, row[chart->axes - 1]));
    return !has_nan;
}

void snug_probe_init(snug_probe *probe, const snug_chart *chart, int metric, const double *query,
                     float blur) {
    float query_blur = 0, size = 0;
    snug_chart_place(chart, query, probe->position, &query_blur); /* NaN is placed far away */
    for (int i = 0; i < chart->axes; i++) size += chart->influence[i] * fabsf(probe->position[i]);
    probe->chart = chart;
    probe->slack = size < FARTHEST_QUERY ? 0x1p-20f * size + chart->least_slack : INFINITY;
    probe->slack += blur + query_blur;
    if (!snug_metric_is_car(metric)) return;
    const float sign = metric == SNUG_DUBINS_TO ? -1 : 1;
    probe->ahead_x = sign * cosf(probe->position[2]);
    probe->ahead_y = sign * sinf(probe->position[2]);
    probe->slack += 0x1p-20f; /* a car's path may miss its goal by a little */
}
