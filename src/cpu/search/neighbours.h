/* A list of neighbours, ordered by key and then by row, and locks for filling many at once. */
#ifndef SNUG_CPU_SEARCH_NEIGHBOURS_H
#define SNUG_CPU_SEARCH_NEIGHBOURS_H

#include "core/search.h"

#include <pthread.h>

/* Row -1 is an empty place. It has an infinite key, and comes after every real row. */
typedef struct {
    int64_t *rows;
    double *keys;
    int64_t count;
} snug_neighbours;

/* As a heap, the list has its farthest entry first. This puts a nearer one in its place. */
void snug_neighbours_offer(snug_neighbours heap, int64_t row, double key);

void snug_neighbours_heapify(snug_neighbours list);
/* Nearest first. */
void snug_neighbours_sort(snug_neighbours list);

/* The share of a call's progress that comes before the sorting. */
#define SNUG_SCAN_SHARE 0.9

/* Sorts each query's list, nearest first, and turns the keys of real rows into distances. `total`
 * is how many entries the lists have. */
typedef snug_neighbours (*snug_list_finder)(void *context, int64_t query);
snug_status snug_neighbours_finish(const snug_search *search, const snug_run *run, int64_t total,
                                   snug_list_finder find, void *context);

/* Queries share these in turn. Threads seldom meet, because offers are rare. */
typedef struct {
    pthread_mutex_t lock[64];
} snug_query_locks;

void snug_query_locks_init(snug_query_locks *locks);
void snug_query_locks_free(snug_query_locks *locks);
static inline pthread_mutex_t *snug_query_lock(snug_query_locks *locks, int64_t query) {
    return &locks->lock[(size_t)query % SNUG_COUNT_OF(locks->lock)];
}

#endif
