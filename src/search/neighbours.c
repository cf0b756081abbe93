#include "search/neighbours.h"

#include "search/index.h"

static bool is_nearer(double key, int64_t row, double other_key, int64_t other_row) {
    return key < other_key || (key == other_key && (uint64_t)row < (uint64_t)other_row);
}

/* Puts an entry at `place` or, while it is nearer than a child, below it. */
static void sift_down(snug_neighbours heap, int64_t place, int64_t row, double key) {
    for (int64_t child = 2 * place + 1; child < heap.count; child = 2 * place + 1) {
        child += child + 1 < heap.count && is_nearer(heap.keys[child], heap.rows[child],
                                                     heap.keys[child + 1], heap.rows[child + 1]);
        if (!is_nearer(key, row, heap.keys[child], heap.rows[child])) break;
        heap.keys[place] = heap.keys[child];
        heap.rows[place] = heap.rows[child];
        place = child;
    }
    heap.keys[place] = key;
    heap.rows[place] = row;
}

void snug_neighbours_offer(snug_neighbours heap, int64_t row, double key) {
    if (is_nearer(key, row, heap.keys[0], heap.rows[0])) sift_down(heap, 0, row, key);
}

void snug_neighbours_finish(snug_neighbours list, snug_metric metric) {
    for (int64_t place = list.count / 2 - 1; place >= 0; place--)
        sift_down(list, place, list.rows[place], list.keys[place]);
    while (list.count > 0) {
        const int64_t last = --list.count, farthest_row = list.rows[0];
        const double farthest_key = list.keys[0];
        sift_down(list, 0, list.rows[last], list.keys[last]);
        list.rows[last] = farthest_row;
        list.keys[last] = farthest_row < 0 ? farthest_key : snug_flip_key(metric, farthest_key);
    }
}

void snug_query_locks_init(snug_query_locks *locks) {
    for (size_t i = 0; i < SNUG_COUNT_OF(locks->lock); i++)
        locks->lock[i] = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
}

void snug_query_locks_free(snug_query_locks *locks) {
    for (size_t i = 0; i < SNUG_COUNT_OF(locks->lock); i++) pthread_mutex_destroy(&locks->lock[i]);
}
