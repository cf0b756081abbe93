/* The k nearest rows, among all of them or among candidates. The results serve as the heaps. */
#include "core/error.h"
#include "core/memory.h"
#include "ops/convert.h"
#include "search/index.h"
#include "search/neighbours.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

typedef struct {
    snug_collector collector;
    snug_query_locks locks;
    int64_t *rows;
    double *keys;
    int64_t k, fillable; /* places in each query's list: in all, and that a row could take */
} nearest_collector;

static snug_neighbours list_of(void *collector, int64_t query) {
    const nearest_collector *nearest = collector;
    const int64_t first = query * nearest->k;
    return (snug_neighbours){nearest->rows + first, nearest->keys + first, nearest->fillable};
}

static snug_status offer(snug_collector *collector, int64_t query, int64_t row, double key,
                         double *limit) {
    nearest_collector *nearest = (nearest_collector *)collector;
    const snug_neighbours heap = list_of(nearest, query);
    pthread_mutex_t *lock = snug_query_lock(&nearest->locks, query);
    pthread_mutex_lock(lock);
    snug_neighbours_offer(heap, row, key);
    *limit = heap.keys[0];
    pthread_mutex_unlock(lock);
    return SNUG_OK;
}

static snug_status fill_lists(snug_request *request, snug_tensor *indices, snug_tensor *distances) {
    const snug_search *search = &request->search;
    const int64_t k = indices->layout.shape[1];
    const int64_t met = search->candidates ? search->candidate_count : search->row_count;
    nearest_collector nearest = {.collector = {INFINITY, k >= met, offer},
                                 .rows = snug_tensor_data(indices),
                                 .keys = snug_tensor_data(distances),
                                 .k = k,
                                 .fillable = snug_min(k, met)};
    for (int64_t i = 0; i < indices->count; i++) {
        nearest.rows[i] = -1;
        nearest.keys[i] = INFINITY;
    }
    if (nearest.fillable == 0) return SNUG_OK;
    snug_query_locks_init(&nearest.locks);
    const snug_status status = snug_request_run(request, &nearest.collector, SNUG_SCAN_SHARE);
    snug_query_locks_free(&nearest.locks);
    SNUG_TRY(status);
    return snug_neighbours_finish(request, search->query_count * nearest.fillable, list_of,
                                  &nearest);
}

static snug_status find_nearest(snug_request *request, int64_t k, snug_tensor **indices,
                                snug_tensor **distances) {
    if (k < 0) return SNUG_FAIL(SNUG_ERROR_ARGUMENT, "k is %" PRId64 ", and cannot be negative", k);
    const int64_t shape[] = {request->search.query_count, k};
    snug_tensor *rows, *keys = NULL;
    snug_status status = snug_tensor_new(NULL, SNUG_I64, 2, shape, &rows);
    if (status == SNUG_OK) status = snug_tensor_new(NULL, SNUG_F64, 2, shape, &keys);
    if (status == SNUG_OK) status = fill_lists(request, rows, keys);
    snug_hand_over(status, rows, indices);
    return snug_hand_over(status, keys, distances);
}

snug_status snug_index_nearest(const snug_index *index, const snug_tensor *queries, int64_t k,
                               const snug_search_options *options, snug_tensor **indices,
                               snug_tensor **distances) {
    if (distances) *distances = NULL;
    SNUG_NEED_RESULT(indices);
    SNUG_NEED(distances);
    snug_request request;
    SNUG_TRY(snug_request_open(&request, index, queries, options));
    const snug_status status = find_nearest(&request, k, indices, distances);
    snug_request_close(&request);
    return status;
}

/* ---- Reranking ---- */

static int compare_rows(const void *a, const void *b) {
    const int64_t first = *(const int64_t *)a, second = *(const int64_t *)b;
    return (first > second) - (first < second);
}

/* Checks one query's candidates, and replaces repeats with -1. */
static snug_status tidy_candidates(int64_t *rows, int64_t count, int64_t row_count) {
    qsort(rows, count, sizeof *rows, compare_rows);
    for (int64_t i = count - 1; i >= 0; i--) {
        if (rows[i] < -1 || rows[i] >= row_count)
            return SNUG_FAIL(SNUG_ERROR_BOUNDS,
                             "candidate %" PRId64 " is outside the index's %" PRId64 " rows",
                             rows[i], row_count);
        if (i > 0 && rows[i] == rows[i - 1]) rows[i] = -1;
    }
    return SNUG_OK;
}

/* The caller frees *rows, even after a failure. */
static snug_status take_candidates(snug_search *search, const snug_tensor *candidates,
                                   int64_t **rows) {
    const snug_layout *layout = &candidates->layout;
    if (layout->rank != 2 || layout->shape[0] != search->query_count)
        return SNUG_FAIL(SNUG_ERROR_SHAPE,
                         "the candidates have shape %s, but need a row for each of %" PRId64
                         " queries",
                         snug_shape_text(layout->rank, layout->shape).text, search->query_count);
    if (!snug_tensor_is_integer(candidates))
        return SNUG_FAIL(SNUG_ERROR_ARGUMENT, "candidates are integer row numbers, not %s%s",
                         candidates->mapped ? "mapped " : "", candidates->type->info.name);
    *rows = snug_alloc(candidates->count, sizeof **rows);
    if (!*rows) return SNUG_ERROR_MEMORY;
    snug_tally tally; /* a clipped number is out of bounds anyway */
    SNUG_TRY(snug_fetch(candidates, 0, candidates->count, SNUG_I64, *rows, &tally));
    search->candidates = *rows;
    search->candidate_count = layout->shape[1];
    for (int64_t first = 0; first < candidates->count; first += search->candidate_count)
        SNUG_TRY(tidy_candidates(*rows + first, search->candidate_count, search->row_count));
    return SNUG_OK;
}

snug_status snug_index_rerank(const snug_index *index, const snug_tensor *queries,
                              const snug_tensor *candidates, int64_t k,
                              const snug_search_options *options, snug_tensor **indices,
                              snug_tensor **distances) {
    if (distances) *distances = NULL;
    SNUG_NEED_RESULT(indices);
    SNUG_NEED(distances);
    SNUG_NEED(candidates);
    snug_request request;
    SNUG_TRY(snug_request_open(&request, index, queries, options));
    int64_t *rows = NULL;
    snug_status status = take_candidates(&request.search, candidates, &rows);
    if (status == SNUG_OK) status = find_nearest(&request, k, indices, distances);
    snug_free(rows);
    snug_request_close(&request);
    return status;
}
