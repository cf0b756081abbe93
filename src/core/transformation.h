/* Checked batched geometry, as a back end receives it. */
#ifndef SNUG_CORE_TRANSFORMATION_H
#define SNUG_CORE_TRANSFORMATION_H

#include "core/backend.h"
#include "core/transform_steps.h"

enum { SNUG_MOST_CHAINS = 2 };

/* Steps that fill one target. Each step's result replaces the first operand. */
typedef struct {
    int steps[SNUG_MOST_STEPS];                      /* up to the first SNUG_NO_STEP */
    const snug_tensor *operands[SNUG_STEP_OPERANDS]; /* up to the first NULL */
    const snug_tensor *target;                       /* has no blocks; may be NULL in a dry run */
} snug_step_chain;

/* All tensors have the same `rank` leading axes, which hold `count` items in row-major order, and
 * then the 0, 1 or 2 axes of an item. An operand shares no byte with a target, unless it lies
 * exactly on that of its own chain. Targets share no bit. A second chain is of normals, under the
 * same matrices as the first, and one that is not counted is zeroed.
 *
 * A matrix with no inverse gives NaN, and makes the tally's divided_by_zero positive. */
struct snug_transformation {
    snug_step_chain chains[SNUG_MOST_CHAINS];
    int chain_count, rank;
    int64_t count;        /* at least 1 */
    snug_type compute;    /* SNUG_F32 or SNUG_F64 */
    bool dry_run;         /* tally, but store nothing */
    bool tally_is_unread; /* so a GPU need not wait for it */
};

typedef struct {
    int rows, columns;
} snug_item_shape;

/* Of a tensor with `rank` leading axes. An absent one has no rows. */
static inline snug_item_shape snug_item_shape_of(const snug_tensor *tensor, int rank) {
    if (!tensor) return (snug_item_shape){0, 0};
    const int64_t *shape = tensor->layout.shape;
    const int last = tensor->layout.rank - 1;
    return (snug_item_shape){last > rank ? (int)shape[rank] : 1,
                             last >= rank ? (int)shape[last] : 1};
}

static inline int snug_step_operands(int step) {
#define SNUG_OPERANDS_OF(name, size, operands) operands,
    static const int counts[] = {0, SNUG_TRANSFORM_STEPS(SNUG_OPERANDS_OF)};
#undef SNUG_OPERANDS_OF
    return counts[step];
}

#endif
