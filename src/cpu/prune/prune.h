/* A search that meets only the rows that the sketches cannot rule out. */
#ifndef SNUG_CPU_PRUNE_PRUNE_H
#define SNUG_CPU_PRUNE_PRUNE_H

#include "cpu/search/collector.h"

/* Finishes the queries that pruning serves well. The others, of which the collector then knows
 * nothing, are listed in `left`, which has room for all. */
snug_status snug_prune(const snug_search *search, snug_collector *collector, const snug_run *run,
                       int64_t *left, int64_t *left_count);

#endif
