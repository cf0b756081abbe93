/* Judges from a small sample how long sketches should be, and whether they would help at all. */
#ifndef SNUG_CPU_PRUNE_TRIAL_H
#define SNUG_CPU_PRUNE_TRIAL_H

#include "cpu/prune/frame.h"
#include "cpu/prune/rows.h"

enum { SNUG_TRIAL_ROWS = 4 * SNUG_POINTS_AT_ONCE };

typedef struct {
    snug_sketch_lengths lengths;
    bool helps;
} snug_verdict;

/* Tries the basis's first rows, in steps, on the part of the sample that follows the `fitted` rows
 * that made it. */
snug_status snug_try_sketches(snug_matrix basis, const snug_frame *frame, const snug_search *search,
                              int64_t fitted, snug_verdict *verdict);

#endif
