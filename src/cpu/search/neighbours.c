#include "cpu/search/neighbours.h"

#include "core/error.h"
#include "core/stage.h"
#include "cpu/pool.h"

/* Puts an entry at `place` or, while it is nearer than a child, below it. */
static void sift_down(snug_neighbours heap, int64_t place, int64_t row, double key) {
    for (int64_t child = 2 * place + 1; child < heap.count; child = 2 * place + 1) {
        child +=
            child + 1 < heap.count && snug_is_nearer(heap.keys[child], heap.rows[child],
                                                     heap.keys[child + 1], heap.rows[child + 1]);
        if (!snug_is_nearer(key, row, heap.keys[child], heap.rows[child])) break;
        heap.keys[place] = heap.keys[child];
        heap.rows[place] = heap.rows[child];
        place = child;
    }
    heap.keys[place] = key;
    heap.rows[place] = row;
}

void snug_neighbours_offer(snug_neighbours heap, int64_t row, double key) {
    if (snug_is_nearer(key, row, heap.keys[0], heap.rows[0])) sift_down(heap, 0, row, key);
}

void snug_neighbours_heapify(snug_neighbours list) {
    for (int64_t place = list.count / 2 - 1; place >= 0; place--)
        sift_down(list, place, list.rows[place], list.keys[place]);
}

/* ---- Heapsort, which needs no memory and is easily interrupted ---- */

/* Moves the farthest entry to the last place, which leaves the heap. */
static void retire_farthest(snug_neighbours *heap) {
    const int64_t last = --heap->count, farthest_row = heap->rows[0];
    const double farthest_key = heap->keys[0];
    sift_down(*heap, 0, heap->rows[last], heap->keys[last]);
    heap->rows[last] = farthest_row;
    heap->keys[last] = farthest_key;
}

void snug_neighbours_sort(snug_neighbours list) {
    snug_neighbours_heapify(list);
    while (list.count > 0) retire_farthest(&list);
}

enum { TASK_ENTRIES = 1 << 14 };

typedef struct {
    const snug_search *search;
    snug_list_finder find;
    void *context;
    int64_t task_queries;
} sort_job;

static snug_status sort_list(snug_neighbours list, snug_metric metric, const snug_worker *worker) {
    snug_neighbours_heapify(list);
    for (int64_t unreported = 1; list.count > 0; unreported++) {
        retire_farthest(&list);
        const int64_t last = list.count;
        if (list.rows[last] >= 0) list.keys[last] = snug_flip_key(metric, list.keys[last]);
        if (last % TASK_ENTRIES != 0) continue;
        SNUG_TRY(snug_advance(worker, unreported));
        unreported = 0;
    }
    return SNUG_OK;
}

static snug_status sort_task(void *context, int64_t task, const snug_worker *worker) {
    const sort_job *job = context;
    const int64_t end = snug_min((task + 1) * job->task_queries, job->search->query_count);
    for (int64_t query = task * job->task_queries; query < end; query++)
        SNUG_TRY(sort_list(job->find(job->context, query), job->search->metric, worker));
    return SNUG_OK;
}

snug_status snug_neighbours_finish(const snug_search *search, const snug_run *run, int64_t total,
                                   snug_list_finder find, void *context) {
    const int64_t queries = snug_max(search->query_count, 1);
    sort_job job = {search, find, context, snug_divide_up(queries, 1 + total / TASK_ENTRIES)};
    const int64_t tasks = snug_divide_up(queries, job.task_queries);
    const snug_work work = {sort_task, &job, tasks, snug_worker_count(run, tasks), (double)total};
    snug_stage stage;
    return snug_parallel(&work, snug_stage_init(&stage, run, SNUG_SCAN_SHARE, 1));
}

void snug_query_locks_init(snug_query_locks *locks) {
    for (size_t i = 0; i < SNUG_COUNT_OF(locks->lock); i++)
        locks->lock[i] = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
}

void snug_query_locks_free(snug_query_locks *locks) {
    for (size_t i = 0; i < SNUG_COUNT_OF(locks->lock); i++) pthread_mutex_destroy(&locks->lock[i]);
}
