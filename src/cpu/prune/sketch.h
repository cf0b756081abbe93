/* The summary of an index, which bounds its distances from below. Each row has a sketch: a few
 * principal components and the norm of the rest, as bytes. docs/pruning.md proves the bound. */
#ifndef SNUG_CPU_PRUNE_SKETCH_H
#define SNUG_CPU_PRUNE_SKETCH_H

#include "cpu/prune/frame.h"
#include "cpu/prune/rows.h"

#include <stdatomic.h>

struct snug_sketches {
    snug_frame frame;
    snug_sketch_lengths lengths;
    snug_panels directions;  /* a column for each byte of a sketch */
    double projection_error; /* relative to the point's norm */

    int64_t count, capacity;
    snug_sketch_rows rows;

    bool is_forced; /* used whatever it costs */
    /* What pruning has lately saved, less what it has wasted, in thousandths of a query's scan.
     * Searches that run at once change it. */
    _Atomic int64_t credit;
};

/* In all of these, a search gives the rows, and its packing tells what scanning them costs. */

/* The longest sketch that keeps the summary within a quarter of the rows' bytes, or 0. */
int64_t snug_longest_sketch(const snug_search *search);

/* Gives NULL if no sketch fits or, unless it is forced, if a sample shows that none would help. */
snug_status snug_sketches_new(const snug_search *search, bool is_forced, const snug_run *run,
                              snug_sketches **sketches);
void snug_sketches_free(snug_sketches *sketches);
int64_t snug_sketches_bytes(const snug_sketches *sketches);

/* Sketches the rows that the search has beyond those already done. If there is no memory for them,
 * or no room within the quarter, it returns false and the sketches can only be freed. */
bool snug_sketches_extend(snug_sketches *sketches, const snug_search *search);

#endif
