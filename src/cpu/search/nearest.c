/* The k nearest rows, among all of them or among candidates. The results serve as the heaps. */
#include "core/error.h"
#include "cpu/search/collector.h"
#include "cpu/search/neighbours.h"
#include "cpu/tree/seeker.h"

#include <math.h>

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

static void forget(snug_collector *collector, int64_t query) {
    const nearest_collector *nearest = (nearest_collector *)collector;
    for (int64_t i = query * nearest->k; i < (query + 1) * nearest->k; i++) {
        nearest->rows[i] = -1;
        nearest->keys[i] = INFINITY;
    }
}

snug_status snug_collect_nearest(const snug_search *search, const snug_run *run,
                                 snug_found *found) {
    const int64_t shape[] = {search->query_count, search->k};
    SNUG_TRY(snug_tensor_new(NULL, SNUG_I64, 2, shape, &found->indices));
    SNUG_TRY(snug_tensor_new(NULL, SNUG_F64, 2, shape, &found->distances));
    nearest_collector nearest = {.collector = {offer, forget},
                                 .rows = snug_tensor_data(found->indices),
                                 .keys = snug_tensor_data(found->distances),
                                 .k = search->k,
                                 .fillable = snug_min(search->k, snug_search_span(search))};
    for (int64_t query = 0; query < search->query_count && search->k > 0; query++)
        forget(&nearest.collector, query);
    if (nearest.fillable == 0) return SNUG_OK;
    if (search->tree)
        return snug_seek_nearest(
            search, run, (snug_neighbours){nearest.rows, nearest.keys, found->indices->count});
    snug_query_locks_init(&nearest.locks);
    const snug_status status = snug_collect(search, &nearest.collector, run, SNUG_SCAN_SHARE);
    snug_query_locks_free(&nearest.locks);
    SNUG_TRY(status);
    return snug_neighbours_finish(search, run, search->query_count * nearest.fillable, list_of,
                                  &nearest);
}
