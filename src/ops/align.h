/* Readies operands for a pass over a target. */
#ifndef SNUG_OPS_ALIGN_H
#define SNUG_OPS_ALIGN_H

#include "core/tensor.h"

/* Releases *tensor and puts *next in its place, if the call that made *next succeeded. */
snug_status snug_replace(snug_tensor **tensor, snug_status status, snug_tensor **next);

/* Replaces an operand that may share bytes with the target by a copy of its codes and mapping. */
snug_status snug_separate(snug_tensor **operand, const snug_tensor *target, const snug_run *run);

/* If so, a pass reads each element before it writes it, on the same thread, and needs no copy. */
bool snug_lies_exactly_on(const snug_tensor *tensor, const snug_tensor *target);

/* Reversals, and then a transposition. */
typedef struct {
    bool reversed[SNUG_MAX_RANK];
    int order[SNUG_MAX_RANK];
} snug_turn;

/* The turn after which a layout's row-major order runs through memory, with its blocks last. */
snug_turn snug_turn_following(const snug_layout *guide);
/* Drops a reversal that another layout of the same shape could not take. */
void snug_turn_spare_blocks(snug_turn *turn, const snug_layout *layout);
/* Replaces the view. */
snug_status snug_turn_view(const snug_turn *turn, snug_tensor **view);

#endif
