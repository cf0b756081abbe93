/* A checked search, as a back end receives it. */
#ifndef SNUG_CORE_SEARCH_H
#define SNUG_CORE_SEARCH_H

#include "core/backend.h"
#include "core/bound.h"
#include "core/pose_metric.h"

#include <stdlib.h>

/* The tensor may have more rows than `row_count`, which are not part of the search. */
typedef struct {
    snug_tensor *rows;
    int64_t first_row, row_count;
} snug_shard;

typedef struct snug_tree snug_tree;         /* cpu/tree/tree.h */
typedef struct snug_sketches snug_sketches; /* cpu/prune/sketch.h */

struct snug_search {
    int goal; /* one of the SNUG_FIND_ constants */
    int64_t k;
    double farthest_key; /* that a result may have: infinity, unless there is a radius */
    /* If set, each query's own, in host memory. Rows beyond them need not be found. */
    const double *farthest_keys;
    snug_metric metric;    /* with the search's direction */
    snug_pose_metric pose; /* the same metric; a torus's arrays are in host memory */
    /* None is empty. Poses, and their queries, are dense matrices of one type, f32 or f64, that are
     * finite and have unit quaternions; those queries are on the host. */
    const snug_shard *shards;
    int64_t shard_count, row_count, dimensions;
    const snug_tensor *queries;
    int64_t query_count;

    /* These two are in host memory. */
    const uint8_t *allowed; /* a bit for each row; NULL allows all */
    /* If set, each query meets only its own `candidate_count` rows: they differ, or are -1. */
    const int64_t *candidates;
    int64_t candidate_count;
    /* Comes with candidates, so that a GPU is sent only those. It copies out the given rows of a
     * shard on the host, which keep their values but perhaps not their codes. */
    snug_status (*gather)(const snug_shard *shard, const int64_t *numbers, int64_t count,
                          int threads, snug_tensor **rows);

    snug_packing packing; /* the narrowest that suits every tensor; none for poses */
    bool sums_are_exact;  /* a packed pair's sum gives its distance */
    bool needs_f64;       /* some value does not fit f32 until it has been centred */

    const snug_tree *tree; /* if set, it holds the shards' rows, and the CPU searches it instead */
    snug_sketches *sketches; /* if set, the CPU prunes with them */
};

/* The new tensors that the public calls describe, on the device that searched. The caller releases
 * those that were made, even after a failure. */
struct snug_found {
    snug_tensor *starts, *indices, *distances;
};

static inline bool snug_is_f32_or_f64(snug_type type) {
    return type == SNUG_F32 || type == SNUG_F64;
}

/* Where a row's quaternion starts; -1 if it has none. */
static inline int snug_quaternion_place(int metric) {
    if (metric == SNUG_SO3 || metric == SNUG_SO3_PSEUDO) return 0;
    return metric == SNUG_SE3 || metric == SNUG_SE3_PSEUDO ? 3 : -1;
}

/* The shard that has this row. */
static inline const snug_shard *snug_shard_of(const snug_shard *shards, int64_t count,
                                              int64_t row) {
    int64_t low = 0, high = count;
    while (high - low > 1) {
        const int64_t middle = (low + high) / 2;
        *(shards[middle].first_row <= row ? &low : &high) = middle;
    }
    return &shards[low];
}

/* How many rows each query meets. */
static inline int64_t snug_search_span(const snug_search *search) {
    return search->candidates ? search->candidate_count : search->row_count;
}

/* Whether every pair will be a result, so that screening can rule out none. */
static inline bool snug_search_wants_all(const snug_search *search) {
    return search->goal == SNUG_FIND_ALL ||
           (search->goal == SNUG_FIND_NEAREST && search->k >= snug_search_span(search));
}

static inline bool snug_search_allows(const snug_search *search, int64_t row) {
    return !search->allowed || (search->allowed[row / 8] >> row % 8 & 1);
}

static inline int snug_compare_rows(const void *a, const void *b) {
    const int64_t first = *(const int64_t *)a, second = *(const int64_t *)b;
    return (first > second) - (first < second);
}

static inline void snug_sort_rows(int64_t *rows, int64_t count) {
    qsort(rows, count, sizeof *rows, snug_compare_rows);
}

/* One of the SNUG_AS_ constants, for the queries and these rows. */
static inline int snug_comparison_for(const snug_search *search, const snug_tensor *rows) {
    if (search->metric == SNUG_HAMMING) return SNUG_AS_CODES;
    if (!snug_tensor_is_integer(rows) || !snug_tensor_is_integer(search->queries))
        return SNUG_AS_REALS;
    const int64_t term_bits =
        2 * (snug_max(rows->type->precision, search->queries->type->precision) + 1);
    const bool f64_is_exact = term_bits < 53 && search->dimensions <= (int64_t)1
                                                                          << (53 - term_bits);
    return f64_is_exact ? SNUG_AS_REALS : SNUG_AS_INTEGERS;
}

#endif
