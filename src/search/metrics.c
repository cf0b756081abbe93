/* The metrics' names, and the checks on their settings. */
#include "search/index.h"

#include "core/error.h"
#include "core/memory.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

static const struct {
    const char *name;
    int dimensions;
} metrics[] = {
    [SNUG_L2] = {"l2", 0},
    [SNUG_SQEUCLIDEAN] = {"sqeuclidean", 0},
    [SNUG_L1] = {"l1", 0},
    [SNUG_DOT] = {"dot", 0},
    [SNUG_COSINE] = {"cosine", 0},
    [SNUG_HAMMING] = {"hamming", 0},
    [SNUG_SO3] = {"so3", 4},
    [SNUG_SE3] = {"se3", 7},
    [SNUG_SE2] = {"se2", 3},
    [SNUG_TORUS] = {"torus", 0},
    [SNUG_TORUS_L1] = {"torus-l1", 0},
    [SNUG_DUBINS_FROM] = {"dubins-from", 3},
    [SNUG_DUBINS_TO] = {"dubins-to", 3},
    [SNUG_REEDS_SHEPP] = {"reeds-shepp", 3},
    [SNUG_SO3_PSEUDO] = {"so3-pseudo", 4},
    [SNUG_SE3_PSEUDO] = {"se3-pseudo", 7},
    [SNUG_SE2_PSEUDO] = {"se2-pseudo", 3},
};

const char *snug_metric_name(snug_metric metric) {
    return (size_t)metric < SNUG_COUNT_OF(metrics) ? metrics[metric].name : NULL;
}

int64_t snug_metric_dimensions(snug_metric metric) {
    return snug_metric_name(metric) ? metrics[metric].dimensions : 0;
}

snug_status snug_metric_find(const char *name, snug_metric *metric) {
    SNUG_NEED(name);
    SNUG_NEED(metric);
    for (size_t i = 0; i < SNUG_COUNT_OF(metrics); i++) {
        if (strcmp(name, metrics[i].name) != 0) continue;
        *metric = (snug_metric)i;
        return SNUG_OK;
    }
    snug_set_error("unknown metric '%.40s': the metrics are", name);
    for (size_t i = 0; i < SNUG_COUNT_OF(metrics); i++)
        snug_set_error("%s%s %s", snug_error(), i ? "," : "", metrics[i].name);
    return SNUG_ERROR_ARGUMENT;
}

/* ---- Settings ---- */

static snug_status take_dimensions(snug_index *index, const snug_index_options *options) {
    const int64_t fixed = metrics[options->metric].dimensions, given = options->dimensions;
    if (given < 0)
        return SNUG_FAIL(SNUG_ERROR_ARGUMENT, "a row cannot have %" PRId64 " dimensions", given);
    if (fixed && given && given != fixed)
        return SNUG_FAIL(SNUG_ERROR_SHAPE,
                         "rows under %s have %" PRId64 " dimensions, not %" PRId64,
                         metrics[options->metric].name, fixed, given);
    index->metric.dimensions = fixed ? fixed : given ? given : -1;
    return SNUG_OK;
}

static bool has_weighted_angle(int metric) {
    return metric == SNUG_SE3 || metric == SNUG_SE2 || metric == SNUG_SE3_PSEUDO ||
           metric == SNUG_SE2_PSEUDO;
}

static snug_status take_scalars(snug_pose_metric *metric, const snug_index_options *options) {
    metric->weight = options->weight != 0 || options->has_weight ? fabs(options->weight) : 1;
    metric->turn_radius = options->turn_radius != 0 ? options->turn_radius : 1;
    if (!(options->weight >= 0 && options->weight < INFINITY))
        return SNUG_FAIL(SNUG_ERROR_ARGUMENT, "the weight is %g, but must be finite and at least 0",
                         options->weight);
    if (!(metric->turn_radius > 0 && metric->turn_radius < INFINITY))
        return SNUG_FAIL(SNUG_ERROR_ARGUMENT,
                         "the turn radius is %g, but must be finite and above 0",
                         metric->turn_radius);
    const char *name = metrics[metric->metric].name;
    if (metric->weight != 1 && !has_weighted_angle(metric->metric))
        return SNUG_FAIL(SNUG_ERROR_ARGUMENT,
                         "a weight is for the angle of se3 or se2, not for %s%s", name,
                         snug_metric_is_torus(metric->metric) ? ", which takes weights" : "");
    if (metric->turn_radius != 1 && !snug_metric_is_car(metric->metric))
        return SNUG_FAIL(SNUG_ERROR_ARGUMENT, "a turn radius is for a car, not for %s", name);
    return SNUG_OK;
}

/* Both lie in one array, which the weights start. */
static snug_status take_joints(snug_pose_metric *metric, const snug_index_options *options) {
    if (!options->weights && !options->periods) return SNUG_OK;
    if (!snug_metric_is_torus(metric->metric))
        return SNUG_FAIL(SNUG_ERROR_ARGUMENT, "weights and periods are for a torus, not for %s",
                         metrics[metric->metric].name);
    if (metric->dimensions < 0)
        return SNUG_FAIL(SNUG_ERROR_ARGUMENT,
                         "weights and periods need the dimensions, or a first tensor");
    double *weights = snug_alloc(metric->dimensions, 2 * sizeof *weights);
    if (!weights) return SNUG_ERROR_MEMORY;
    double *periods = weights + metric->dimensions;
    metric->weights = weights;
    metric->periods = periods;
    for (int64_t i = 0; i < metric->dimensions; i++) {
        weights[i] = options->weights ? options->weights[i] : 1;
        periods[i] = options->periods ? options->periods[i] : SNUG_POSE_TURN;
        if (!(weights[i] >= 0 && weights[i] < INFINITY))
            return SNUG_FAIL(SNUG_ERROR_ARGUMENT,
                             "weight %" PRId64 " is %g, but must be finite and at least 0", i,
                             weights[i]);
        if (!(periods[i] > 0))
            return SNUG_FAIL(SNUG_ERROR_ARGUMENT, "period %" PRId64 " is %g, but must be above 0",
                             i, periods[i]);
    }
    return SNUG_OK;
}

snug_status snug_index_take_metric(snug_index *index, const snug_index_options *options,
                                   const snug_tensor *first) {
    if (!snug_metric_name(options->metric))
        return SNUG_FAIL(SNUG_ERROR_ARGUMENT, "there is no metric with number %d",
                         (int)options->metric);
    index->metric.metric = (int)options->metric;
    SNUG_TRY(take_dimensions(index, options));
    if (first) SNUG_TRY(snug_index_check_rows(index, first, "rows"));
    if (first) index->metric.dimensions = snug_row_length(first);
    SNUG_TRY(take_scalars(&index->metric, options));
    return take_joints(&index->metric, options);
}

snug_status snug_index_directed(const snug_index *index, snug_direction direction,
                                snug_pose_metric *metric) {
    if ((unsigned)direction > SNUG_TO_QUERY)
        return SNUG_FAIL(SNUG_ERROR_ARGUMENT, "there is no direction with number %d",
                         (int)direction);
    *metric = index->metric;
    const bool is_dubins = metric->metric == SNUG_DUBINS_FROM || metric->metric == SNUG_DUBINS_TO;
    if (is_dubins && direction != SNUG_AS_INDEXED)
        metric->metric = direction == SNUG_FROM_QUERY ? SNUG_DUBINS_FROM : SNUG_DUBINS_TO;
    return SNUG_OK;
}
