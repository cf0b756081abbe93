/* How snug knn measures distance: a metric, and the options that shape those for poses. */
#ifndef CLI_MEASURE_H
#define CLI_MEASURE_H

#include "command.h"

/* Positions in the command's table of options, whose others lie before and after. */
enum { METRIC = 3, WEIGHT, TURN_RADIUS, WEIGHTS, PERIODS, MEASURE_END };

typedef struct number_list {
    double *values; /* NULL if the option is absent */
    int64_t count;
} number_list;

typedef struct measure {
    double weight, turn_radius;
    number_list weights, periods;
} measure;

/* An absent option leaves the result as it is. */
outcome option_metric(const invocation *call, int option, snug_metric *metric);
outcome option_structure(const invocation *call, int option, snug_structure *structure);
/* Each option must apply to the metric of the search, or to that of the reranking. */
outcome read_measure(const invocation *call, snug_metric first, snug_metric second, measure *into);
/* Also after a failure. */
void release_measure(const measure *done);

/* An index with no rows yet. It has the settings of `how`, and the other options as given. */
outcome new_index(const measure *how, snug_index_options options, snug_index **index);
bool compares_poses(snug_metric metric);
/* The tensor of a trajectory or a mesh that the metric compares, or NULL. */
const char *usual_tensor(snug_metric metric);

#endif
