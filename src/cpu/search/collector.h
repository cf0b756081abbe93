/* Collectors turn the pairs that a scan offers into the results of each goal. */
#ifndef SNUG_CPU_SEARCH_COLLECTOR_H
#define SNUG_CPU_SEARCH_COLLECTOR_H

#include "core/search.h"

/* Receives pairs, from any thread and in any order. Every pair whose key is at most its query's
 * limit is offered, unless k nearer ones are. A limit starts as the search's farthest key, and an
 * offer may lower it. */
typedef struct snug_collector {
    snug_status (*offer)(struct snug_collector *collector, int64_t query, int64_t row, double key,
                         double *limit);
    /* Undoes a query's offers, while no thread makes any. A search of every pair needs none. */
    void (*forget)(struct snug_collector *collector, int64_t query);
} snug_collector;

/* Scans all the pairs, and takes the progress from 0 to `share`. */
snug_status snug_collect(const snug_search *search, snug_collector *collector, const snug_run *run,
                         double share);

snug_status snug_collect_nearest(const snug_search *search, const snug_run *run, snug_found *found);
snug_status snug_collect_within(const snug_search *search, const snug_run *run,
                                snug_found *results);
snug_status snug_collect_all(const snug_search *search, const snug_run *run, snug_found *found);

#endif
