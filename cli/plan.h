/* Which tensors snug convert converts, which it leaves, and why. */
#ifndef CLI_PLAN_H
#define CLI_PLAN_H

#include "command.h"
#include "recipe.h"
#include "weights.h"

typedef enum fate {
    CONVERTED,
    APPLIED, /* a scale that goes into its weight's values, and so is not written */
    PART,    /* of another tensor, and written with that */
    /* The rest are written as they are. */
    NOT_CHOSEN,
    KEPT,
    SAME_TYPE,
    NOT_FLOAT,
    NOT_MATRIX,
    PARTIAL_BLOCKS,
    COMPANION,
    SCALE_KEPT,
    SCALE_UNKNOWN,
    SCALE_AMBIGUOUS,
    FATES
} fate;

typedef struct plan {
    /* The caller sets these. */
    const recipe *how;
    const selection *selected;
    word_list only, keep;
    scale_options scales;
    bool for_gguf;

    int64_t wholes; /* selected tensors that are no part of another */
    kinship *kin;   /* for each entry of the file, selected or not */
    fate *fates;    /* for each selected tensor */
} plan;

/* Fails if a pattern matches nothing, or if a tensor cannot be loaded. */
outcome make_plan(plan *choices);
/* A selected tensor, with its scale as its mapping if that is to be applied. */
outcome load_planned(const plan *choices, int64_t position, snug_tensor **tensor);
/* Says what was done, in a bounded number of lines. */
void list_fates(const plan *choices);
void release_plan(const plan *choices);

#endif
