/* The function table that each kind of device fills. Callers have checked every argument. */
#ifndef SNUG_CORE_BACKEND_H
#define SNUG_CORE_BACKEND_H

#include "core/tensor.h"

/* ---- Conversion ---- */

/* Stores `count` values, in row-major order. The target does not alias what is read and, if the
 * count is large, its axes run from the longest stride to the shortest. A target of blocks has
 * them along its last axis, and the transfer covers whole ones. */
typedef struct {
    const snug_tensor *source, *target;
    int64_t source_first, target_first, count;
    const snug_tensor *cuts; /* if set, it has the source's shape, and source > cut is stored */
    bool truncate, no_saturation;
    snug_rounding e8m0_rounding;
    bool dry_run;         /* tally, but store nothing */
    bool tally_is_unread; /* so a GPU need not wait for it */
} snug_transfer;

typedef struct {
    int64_t clipped;
    int64_t refused; /* NaNs that the target cannot hold, or blocks that it cannot scale */
    int64_t overflowed, divided_by_zero, negative_powers; /* integer operations with no result */
} snug_tally;

static inline void snug_tally_add(snug_tally *total, const snug_tally *part) {
    total->clipped += part->clipped;
    total->refused += part->refused;
    total->overflowed += part->overflowed;
    total->divided_by_zero += part->divided_by_zero;
    total->negative_powers += part->negative_powers;
}

/* Whether a transfer moves codes as they are. */
static inline bool snug_transfer_keeps_codes(const snug_transfer *transfer) {
    const snug_tensor *source = transfer->source, *target = transfer->target;
    return source->type == target->type && !source->mapped && !target->mapped && !transfer->cuts &&
           source->block_spacing == 1;
}

/* ---- The table ---- */

typedef struct snug_evaluation snug_evaluation;         /* core/program.h */
typedef struct snug_folding snug_folding;               /* core/program.h */
typedef struct snug_selection snug_selection;           /* core/selection.h */
typedef struct snug_multiplication snug_multiplication; /* core/multiplication.h */
typedef struct snug_transformation snug_transformation; /* core/transformation.h */
typedef struct snug_search snug_search;                 /* core/search.h */
typedef struct snug_found snug_found;                   /* core/search.h */

typedef struct snug_backend {
    snug_status (*transfer)(const snug_transfer *transfer, const snug_run *run, snug_tally *tally);
    /* Widens lows[g] and highs[g] to the finite values of `source` in each group g of `grouped`,
     * a mapped tensor of the same shape whose phases are 0 and steps 1. */
    snug_status (*find_ranges)(const snug_tensor *source, const snug_tensor *grouped,
                               const snug_run *run, double *lows, double *highs);
    snug_status (*evaluate)(const snug_evaluation *evaluation, const snug_run *run,
                            snug_tally *tally);
    snug_status (*fold)(const snug_folding *folding, const snug_run *run, snug_tally *tally);
    snug_status (*select)(const snug_selection *selection, const snug_run *run, snug_tally *tally);
    /* A new i64 vector, on the mask's device, of the row-major positions where it is not 0. */
    snug_status (*which)(const snug_tensor *mask, const snug_run *run, snug_tensor **positions);
    snug_status (*multiply)(const snug_multiplication *multiplication, const snug_run *run,
                            snug_tally *tally);
    snug_status (*transform)(const snug_transformation *job, const snug_run *run,
                             snug_tally *tally);
    snug_status (*search)(const snug_search *search, const snug_run *run, snug_found *found);
} snug_backend;

#endif
