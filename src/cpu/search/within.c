/* Every row within a radius. */
#include "core/error.h"
#include "core/memory.h"
#include "cpu/search/collector.h"
#include "cpu/search/neighbours.h"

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

static void forget(snug_collector *collector, int64_t query) {
    ((within_collector *)collector)->by_query[query].count = 0;
}

static snug_neighbours list_of(void *context, int64_t query) {
    const snug_found *results = context;
    const int64_t *start = (int64_t *)snug_tensor_data(results->starts) + query;
    return (snug_neighbours){(int64_t *)snug_tensor_data(results->indices) + start[0],
                             (double *)snug_tensor_data(results->distances) + start[0],
                             start[1] - start[0]};
}

/* Frees each list once it is copied, so that the matches are not all held twice. */
static snug_status join_lists(const snug_search *search, matches *by_query, snug_found *results) {
    SNUG_TRY(
        snug_tensor_new(NULL, SNUG_I64, 1, (int64_t[]){search->query_count + 1}, &results->starts));
    int64_t *starts = snug_tensor_data(results->starts);
    for (int64_t query = 0; query < search->query_count; query++)
        starts[query + 1] = starts[query] + by_query[query].count;
    SNUG_TRY(snug_tensor_new(NULL, SNUG_I64, 1, &starts[search->query_count], &results->indices));
    SNUG_TRY(snug_tensor_new(NULL, SNUG_F64, 1, &starts[search->query_count], &results->distances));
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

snug_status snug_collect_within(const snug_search *search, const snug_run *run,
                                snug_found *results) {
    within_collector within = {.collector = {offer, forget},
                               .by_query = snug_alloc(search->query_count, sizeof(matches))};
    if (!within.by_query) return SNUG_ERROR_MEMORY;
    snug_query_locks_init(&within.locks);
    snug_status status = snug_collect(search, &within.collector, run, SNUG_SCAN_SHARE);
    snug_query_locks_free(&within.locks);
    if (status == SNUG_OK) status = join_lists(search, within.by_query, results);
    for (int64_t query = 0; query < search->query_count; query++)
        snug_free(within.by_query[query].at);
    snug_free(within.by_query);
    SNUG_TRY(status);
    return snug_neighbours_finish(search, run, results->indices->count, list_of, results);
}
