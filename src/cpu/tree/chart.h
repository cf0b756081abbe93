/* A chart gives each row a position in f32, where a cheap measure stands in for its metric.
 *
 * Positions are relative to a point among the rows, scaled by their spread and by their weights,
 * wrapped, and with one sign for each quaternion. The true measure between two rows is the chart's
 * scale times their distance, or times its root under a squared metric. The measure that is
 * computed from a probe is within SNUG_MEASURE_ERROR of it relatively, plus the probe's slack.
 * docs/search.md accounts for both. */
#ifndef SNUG_CPU_TREE_CHART_H
#define SNUG_CPU_TREE_CHART_H

#include "cpu/tree/rows.h"

enum { SNUG_MAX_AXES = 32 };
#define SNUG_MEASURE_ERROR 0x1p-17f

/* The formula of the measure. */
typedef enum {
    SNUG_FLAT_L2,
    SNUG_FLAT_L1,
    SNUG_WRAPPED_L2,
    SNUG_WRAPPED_L1,
    SNUG_PLANE_AND_HEADING,
    SNUG_CHORD,
    SNUG_ANGLE,
    SNUG_SPACE_AND_ANGLE,
    SNUG_SPACE_AND_SINE,
    /* For cars the measure is only a lower bound. */
    SNUG_FORWARD_CAR,
    SNUG_REVERSING_CAR
} snug_geometry;

typedef struct {
    double origin, stretch;
    double period; /* before the stretch; infinity if the axis does not wrap */
} snug_axis;

typedef struct {
    snug_geometry geometry;
    int axes, quaternion; /* the first axis of that, or -1 */
    bool is_squared, is_pose;
    double scale;
    float angle_weight; /* of a rotation, in the measure */
    float ceiling;      /* above it, a computed measure may be too low to bound the true one */
    float least_slack;
    float periods[SNUG_MAX_AXES]; /* stretched */
    /* A step along an axis changes the measure by about this, and never by 1.5 times more. */
    float influence[SNUG_MAX_AXES];
    snug_axis axis[SNUG_MAX_AXES];
} snug_chart;

/* A query on a chart. */
struct snug_probe {
    const snug_chart *chart;
    float slack;            /* infinite if the chart can tell nothing about this query */
    float ahead_x, ahead_y; /* for cars: the way that it leaves the query, or backs out of it */
    float position[SNUG_MAX_AXES];
};

bool snug_chart_serves(int metric, int64_t dimensions);

/* Fits a chart to a sample of the rows. A poor fit costs time, but changes no result. */
void snug_chart_fit(snug_chart *chart, const snug_pose_metric *metric, const snug_row_reader *rows,
                    int64_t row_count);

/* False if the row has a NaN, and so no position. *blur rises to what probes must add to their
 * slack for this row, which is 0 unless it has to be wrapped. */
bool snug_chart_place(const snug_chart *chart, const double *row, float *position, float *blur);

void snug_probe_init(snug_probe *probe, const snug_chart *chart, int metric, const double *query,
                     float blur);

/* No row whose key is at most this has a computed measure above the result. */
static inline float snug_probe_reach(const snug_probe *probe, double key) {
    const snug_chart *chart = probe->chart;
    if (key < 0) return -INFINITY;
    const double measure = chart->scale * (chart->is_squared ? sqrt(key) : key);
    if (!(measure < chart->ceiling)) return INFINITY;
    return (float)measure * (1 + 2 * SNUG_MEASURE_ERROR) + probe->slack;
}

#endif
