/* Exact search. Include snug/snug.h for these. */
#ifndef SNUG_API_SEARCH_H
#define SNUG_API_SEARCH_H

typedef enum snug_metric {
    SNUG_L2 = 0,
    SNUG_SQEUCLIDEAN = 1,
    SNUG_L1 = 2,
    SNUG_DOT = 3,    /* the largest is the nearest */
    SNUG_COSINE = 4, /* 1 - similarity */
    SNUG_HAMMING = 5 /* differing bits of integer codes */
} snug_metric;

/* NULL if there is no such metric. */
const char *snug_metric_name(snug_metric metric);
snug_status snug_metric_find(const char *name, snug_metric *metric);

typedef struct snug_index_options {
    snug_metric metric;
    uint64_t reserved[12];
} snug_index_options;

/* An index is a list of tensors, which it retains without copying and which must not change. The
 * first axis counts rows, numbered from 0 across the list; the other axes are flattened. `rows`
 * is the first tensor, or NULL. */
snug_status snug_index_new(const snug_tensor *rows, const snug_index_options *options,
                           snug_index **index);
/* Needs exclusive access to the index. Tensors may differ in type, layout and mapping. */
snug_status snug_index_append(snug_index *index, const snug_tensor *rows);
int64_t snug_index_rows(const snug_index *index);
/* Values in a row; -1 until the first tensor. */
int64_t snug_index_dimensions(const snug_index *index);
void snug_index_release(snug_index *index);

typedef struct snug_search_options {
    snug_run run;
    const snug_tensor *mask; /* one bool or integer per row: 1 allows it, 0 does not */
    uint64_t reserved[8];
} snug_search_options;

/* Queries are rows of any type; a vector as long as a row is one query. Results are i64 `indices`
 * and f64 `distances`, nearest first, ties to the lowest index. A pair whose distance is NaN is
 * never a neighbour. */

/* Results have shape [queries, k], padded with -1 and infinity. */
snug_status snug_index_nearest(const snug_index *index, const snug_tensor *queries, int64_t k,
                               const snug_search_options *options, snug_tensor **indices,
                               snug_tensor **distances);
/* Every row at `radius` or nearer. Query q has entries starts[q] up to starts[q + 1]. */
snug_status snug_index_within(const snug_index *index, const snug_tensor *queries, double radius,
                              const snug_search_options *options, snug_tensor **starts,
                              snug_tensor **indices, snug_tensor **distances);
/* The [queries, rows] matrix, with NaN for rows that the mask does not allow. */
snug_status snug_index_distances(const snug_index *index, const snug_tensor *queries,
                                 const snug_search_options *options, snug_tensor **distances);
/* The k nearest among each query's candidates: a [queries, n] tensor of row numbers, such as the
 * result of a search over a narrower copy. Repeats and -1 are passed over. */
snug_status snug_index_rerank(const snug_index *index, const snug_tensor *queries,
                              const snug_tensor *candidates, int64_t k,
                              const snug_search_options *options, snug_tensor **indices,
                              snug_tensor **distances);

#endif
