#include "measure.h"

#include "options.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { ANGLE = 1 << WEIGHT, CAR = 1 << TURN_RADIUS, JOINTS = 1 << WEIGHTS | 1 << PERIODS };

static const struct {
    const char *tensor;
    unsigned options; /* a bit for each that applies */
} metrics[] = {
    [SNUG_L2] = {"position", 0},          [SNUG_SQEUCLIDEAN] = {"position", 0},
    [SNUG_L1] = {"position", 0},          [SNUG_SO3] = {"rotation", 0},
    [SNUG_SE3] = {"pose", ANGLE},         [SNUG_SE2] = {"planar", ANGLE},
    [SNUG_TORUS] = {NULL, JOINTS},        [SNUG_TORUS_L1] = {NULL, JOINTS},
    [SNUG_DUBINS_FROM] = {"planar", CAR}, [SNUG_DUBINS_TO] = {"planar", CAR},
    [SNUG_REEDS_SHEPP] = {"planar", CAR}, [SNUG_SO3_PSEUDO] = {"rotation", 0},
    [SNUG_SE3_PSEUDO] = {"pose", ANGLE},  [SNUG_SE2_PSEUDO] = {"planar", ANGLE},
};

static bool takes(snug_metric metric, int option) { return metrics[metric].options >> option & 1; }

const char *usual_tensor(snug_metric metric) { return metrics[metric].tensor; }

bool compares_poses(snug_metric metric) {
    return snug_metric_dimensions(metric) > 0 || takes(metric, PERIODS);
}

outcome option_metric(const invocation *call, int option, snug_metric *metric) {
    const char *name = option_value(call, option);
    return name && snug_metric_find(name, metric) != SNUG_OK ? MISUSE("%s", snug_error()) : SUCCESS;
}

outcome option_structure(const invocation *call, int option, snug_structure *structure) {
    static const char *const names[] = {"auto", "scan", "tree", "summary"}; /* as numbered */
    const char *name = option_value(call, option);
    if (!name) return SUCCESS;
    for (size_t i = 0; i < sizeof names / sizeof *names; i++) {
        if (strcmp(name, names[i]) != 0) continue;
        *structure = (snug_structure)i;
        return SUCCESS;
    }
    return MISUSE("--structure needs auto, scan, tree or summary, not '%s'", name);
}

static outcome check_applies(const invocation *call, int option, snug_metric first,
                             snug_metric second) {
    static const char *const users[] = {
        [WEIGHT] = "se3, se2, se3-pseudo and se2-pseudo",
        [TURN_RADIUS] = "dubins-from, dubins-to and reeds-shepp",
        [WEIGHTS] = "torus and torus-l1",
        [PERIODS] = "torus and torus-l1",
    };
    if (!option_given(call, option) || takes(first, option) || takes(second, option))
        return SUCCESS;
    return MISUSE("--%s is for the metrics %s, not for %s%s", call->command->options[option].name,
                  users[option], snug_metric_name(first),
                  option == WEIGHT && takes(first, WEIGHTS) ? ", which takes --weights" : "");
}

static outcome option_list(const invocation *call, int option, number_list *list) {
    const char *text = option_value(call, option);
    if (!text) return SUCCESS;
    list->count = 1;
    for (const char *at = text; *at; at++) list->count += *at == ',';
    list->values = calloc(list->count, sizeof *list->values);
    if (!list->values) return FAIL("out of memory");
    const char *at = text;
    for (int64_t i = 0; i < list->count; i++) {
        char *rest;
        list->values[i] = strtod(at, &rest);
        if (rest == at || *rest != (i + 1 < list->count ? ',' : '\0')) {
            return MISUSE("--%s needs numbers between commas, not '%s'",
                          call->command->options[option].name, text);
        }
        at = rest + 1;
    }
    return SUCCESS;
}

outcome read_measure(const invocation *call, snug_metric first, snug_metric second, measure *into) {
    for (int option = WEIGHT; option < MEASURE_END; option++) {
        TRY(check_applies(call, option, first, second));
    }
    *into = (measure){.weight = 1, .turn_radius = 1};
    TRY(option_number(call, WEIGHT, &into->weight));
    TRY(option_number(call, TURN_RADIUS, &into->turn_radius));
    if (into->turn_radius == 0) return MISUSE("--turn-radius must be above 0");
    TRY(option_list(call, WEIGHTS, &into->weights));
    TRY(option_list(call, PERIODS, &into->periods));
    const int64_t weights = into->weights.count, periods = into->periods.count;
    if (!weights || !periods || weights == periods) return SUCCESS;
    return MISUSE("--weights has %" PRId64 " numbers, but --periods has %" PRId64, weights,
                  periods);
}

void release_measure(const measure *done) {
    free(done->weights.values);
    free(done->periods.values);
}

outcome new_index(const measure *how, snug_index_options options, snug_index **index) {
    options.has_weight = takes(options.metric, WEIGHT);
    if (options.has_weight) options.weight = how->weight;
    if (takes(options.metric, TURN_RADIUS)) options.turn_radius = how->turn_radius;
    if (takes(options.metric, PERIODS)) {
        options.weights = how->weights.values;
        options.periods = how->periods.values;
        if (options.weights) options.dimensions = how->weights.count;
        if (options.periods) options.dimensions = how->periods.count;
    }
    const snug_status status = snug_index_new(NULL, &options, index);
    return status == SNUG_ERROR_ARGUMENT ? MISUSE("%s", snug_error()) : check(status, NULL);
}
