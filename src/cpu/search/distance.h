/* The definition of each metric. Every other path must give these bits. */
#ifndef SNUG_CPU_SEARCH_DISTANCE_H
#define SNUG_CPU_SEARCH_DISTANCE_H

#include "core/backend.h"

#include <math.h>

/* A row, decoded as its metric needs. Room for the elements is the caller's. */
typedef struct {
    const snug_tensor *tensor;
    int64_t row;
    enum { SNUG_AS_REALS, SNUG_AS_INTEGERS, SNUG_AS_CODES } form;
    union {
        double *reals;
        uint64_t *integers; /* extended by their sign */
    };
    double squares; /* under cosine, for reals */
    bool missing;   /* for codes */
} snug_operand;

enum { SNUG_MAX_CACHED_ROWS = 16 };

/* Remembers its latest query and rows, so that a run of pairs decodes each once. */
typedef struct {
    const snug_search *search;
    snug_operand query, rows[SNUG_MAX_CACHED_ROWS];
    int cached_rows;
} snug_scorer;

snug_status snug_scorer_init(snug_scorer *scorer, const snug_search *search);
void snug_scorer_free(snug_scorer *scorer);

/* The key, as a collector takes it, of a query and a row of the whole index. It may be NaN. */
double snug_score(snug_scorer *scorer, int64_t query, const snug_shard *shard, int64_t row);

/* The key, from the metric's sum: of squared or absolute differences, of products, or of differing
 * bits. Only cosine uses the sums of squares. */
static inline double snug_key_from_sum(snug_metric metric, double sum, double query_squares,
                                       double row_squares) {
    if (metric == SNUG_L2) return sqrt(sum);
    if (metric == SNUG_DOT) return -sum;
    if (metric != SNUG_COSINE) return sum;
    const double distance = 1 - sum / sqrt(query_squares * row_squares); /* NaN for a zero row */
    return distance < 0 ? 0 : distance > 2 ? 2 : distance;
}

#endif
