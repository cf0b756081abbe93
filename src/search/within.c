/* Every row within a radius. */
#include "core/error.h"
#include "core/memory.h"
#include "search/index.h"
#include "search/neighbours.h"

#include <math.h>

typedef struct {
    int64_t row;
    double key;
} match;

typedef struct {
    match *at;
    int64_t count, capacity;
} matches;

typedef struct {
    snug_collector collector;
    snug_query_locks locks;
    matches *by_query;
} within_collector;

static snug_status offer(snug_collector *collector, int64_t query, int64_t row, double key,
                         double *limit) {
    (void)limit;
    within_collector *within = (within_collector *)collector;
    matches *list = &within->by_query[query];
    pthread_mutex_t *lock = snug_query_lock(&within->locks, query);
    pthread_mutex_lock(lock);
    match *grown = snug_grow(list->at, &list->capacity, list->count + 1, sizeof(match));
    if (grown) {
        list->at = grown;
        list->at[list->count++] = (match){row, key};
    }
    pthread_mutex_unlock(lock);
    return grown ? SNUG_OK : SNUG_ERROR_MEMORY;
}

enum { STARTS, INDICES, DISTANCES, RESULTS };

static snug_neighbours list_of(void *context, int64_t query) {
    snug_tensor **results = context;
    const int64_t *start = (int64_t *)snug_tensor_data(results[STARTS]) + query;
    return (snug_neighbours){(int64_t *)snug_tensor_data(results[INDICES]) + start[0],
                             (double *)snug_tensor_data(results[DISTANCES]) + start[0],
                             start[1] - start[0]};
}

/* Frees each list once it is copied, so that the matches are not all held twice. */
static snug_status join_lists(const snug_search *search, matches *by_query, snug_tensor **results) {
    SNUG_TRY(
        snug_tensor_new(NULL, SNUG_I64, 1, (int64_t[]){search->query_count + 1}, &results[STARTS]));
    int64_t *starts = snug_tensor_data(results[STARTS]);
    for (int64_t query = 0; query < search->query_count; query++)
        starts[query + 1] = starts[query] + by_query[query].count;
    SNUG_TRY(snug_tensor_new(NULL, SNUG_I64, 1, &starts[search->query_count], &results[INDICES]));
    SNUG_TRY(snug_tensor_new(NULL, SNUG_F64, 1, &starts[search->query_count], &results[DISTANCES]));
    for (int64_t query = 0; query < search->query_count; query++) {
        matches *found = &by_query[query];
        const snug_neighbours list = list_of(results, query);
        for (int64_t i = 0; i < found->count; i++) {
            list.rows[i] = found->at[i].row;
            list.keys[i] = found->at[i].key;
        }
        snug_free(found->at);
        found->at = NULL;
    }
    return SNUG_OK;
}

static snug_status find_within(snug_request *request, double radius, snug_tensor **results) {
    const snug_search *search = &request->search;
    within_collector within = {.collector = {snug_flip_key(search->metric, radius), false, offer},
                               .by_query = snug_alloc(search->query_count, sizeof(matches))};
    if (!within.by_query) return SNUG_ERROR_MEMORY;
    snug_query_locks_init(&within.locks);
    snug_status status = snug_request_run(request, &within.collector, SNUG_SCAN_SHARE);
    snug_query_locks_free(&within.locks);
    if (status == SNUG_OK) status = join_lists(search, within.by_query, results);
    for (int64_t query = 0; query < search->query_count; query++)
        snug_free(within.by_query[query].at);
    snug_free(within.by_query);
    SNUG_TRY(status);
    return snug_neighbours_finish(request, results[INDICES]->count, list_of, results);
}

snug_status snug_index_within(const snug_index *index, const snug_tensor *queries, double radius,
                              const snug_search_options *options, snug_tensor **starts,
                              snug_tensor **indices, snug_tensor **distances) {
    if (indices) *indices = NULL;
    if (distances) *distances = NULL;
    SNUG_NEED_RESULT(starts);
    SNUG_NEED(indices);
    SNUG_NEED(distances);
    if (isnan(radius)) return SNUG_FAIL(SNUG_ERROR_ARGUMENT, "the radius is NaN");
    snug_request request;
    SNUG_TRY(snug_request_open(&request, index, queries, options));
    snug_tensor *results[RESULTS] = {0};
    const snug_status status = find_within(&request, radius, results);
    snug_request_close(&request);
    snug_hand_over(status, results[STARTS], starts);
    snug_hand_over(status, results[INDICES], indices);
    return snug_hand_over(status, results[DISTANCES], distances);
}
