/* Runs batched geometry whose items have been checked. */
#ifndef SNUG_OPS_TRANSFORM_RUN_H
#define SNUG_OPS_TRANSFORM_RUN_H

#include "core/transformation.h"

/* A chain as the caller gave it: nothing is broadcast, and matrices may be column-major. */
typedef struct {
    snug_step_chain chain; /* its target is NULL if a new one is wanted */
    int item_ranks[SNUG_STEP_OPERANDS];
    int result_rank; /* of an item */
    snug_item_shape result_shape;
    snug_tensor **result;
    bool inverts;         /* the first step may meet a matrix with no inverse */
    bool gives_unit_size; /* the last step normalises */
} snug_transform_request;

/* Runs requests, which all have targets or all have none, in one pass. */
snug_status snug_transform_run(const snug_transform_request *requests, int count,
                               const snug_transform_options *options);

#endif
