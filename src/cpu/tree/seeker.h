/* One query's search of a tree.
 *
 * Exact keys are dear, and their rows are far away in memory. So the walk narrows its reach by the
 * computed measures alone, and notes the rows that are within it. Only those that are still within
 * it later get their keys. */
#ifndef SNUG_CPU_TREE_SEEKER_H
#define SNUG_CPU_TREE_SEEKER_H

#include "cpu/search/collector.h"
#include "cpu/tree/shortlist.h"
#include "cpu/tree/tree.h"

enum { SNUG_MAX_ESTIMATES = 127, SNUG_MAX_NOTED = 2 * SNUG_LEAF_ROWS };

struct snug_seeker {
    const snug_search *search; /* with a tree. Its queries are not read */
    const snug_kernels *kernels;
    snug_row_reader reader;
    /* Results go to the collector, as those of this query, or else to the list. */
    snug_collector *collector;
    int64_t query_number;
    snug_shortlist list;

    /* The rest is the walk's. */
    snug_status status;
    const double *query;
    snug_probe probe;
    float reach;     /* no result has a computed measure above it */
    int32_t end_row; /* nor a number as high as this */
    int estimate_count, noted_count;
    int64_t leaves_met;
    _Alignas(
        SNUG_LINE_BYTES) float estimates[SNUG_MAX_ESTIMATES + 1]; /* the least measures, in order */
    float noted_measures[SNUG_MAX_NOTED];                         /* at their lowest */
    uint32_t noted_rows[SNUG_MAX_NOTED];
};

void snug_seeker_init(snug_seeker *seeker, const snug_search *search);

/* A list then has its rows in order, and `met` counts all those within the search's radius. It
 * must have a place unless there is one. Only a collector can fail. */
snug_status snug_seek(snug_seeker *seeker, const double *query);

/* For a search with a tree: the k nearest, and snug_collect's work for any other goal. */
snug_status snug_seek_nearest(const snug_search *search, const snug_run *run, snug_neighbours all);
snug_status snug_seek_into(const snug_search *search, snug_collector *collector,
                           const snug_run *run);

#endif
