/* A search problem, and the check of every kind of query on it. */
#ifndef SNUG_CONFORMANCE_PROBLEM_H
#define SNUG_CONFORMANCE_PROBLEM_H

#include "sample.h"

enum { MOST_SHARDS = 4 };

typedef struct {
    snug_metric metric;
    int64_t dimensions;
    int shard_count;
    sample shards[MOST_SHARDS];
    sample queries;
} problem;

/* Builds an index and, now and then under a random mask or among the first rows only, compares its
 * distance matrix with the oracle. Then compares nearest, within and rerank with what sorting that
 * matrix gives. Each call runs on its own random number of threads, and all must agree bit for bit.
 */
void check_problem(const problem *task);
/* The same for a given index, whose [queries, rows] matrix must have the expected bits. */
void check_searches(const snug_index *index, snug_metric metric, const snug_tensor *queries,
                    snug_direction direction, const double *expected);

/* An index over one tensor, or over none, kept until the trial ends. */
snug_index *new_index(const snug_tensor *rows, snug_metric metric);

static inline bool takes_weight(snug_metric metric) {
    return metric == SNUG_SE3 || metric == SNUG_SE2 || metric >= SNUG_SE3_PSEUDO;
}

static inline bool takes_radius(snug_metric metric) {
    return metric >= SNUG_DUBINS_FROM && metric <= SNUG_REEDS_SHEPP;
}

#endif
