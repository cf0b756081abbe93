/* R's element-wise operators, as recipes of snug's operations. */
#ifndef SNUG_R_OPERATORS_H
#define SNUG_R_OPERATORS_H

#include "node.h"

typedef struct {
    const char *name; /* R's */
    int operands;
    snug_op op;
    /* The operands agree in shape and device, and one at least is not a literal. */
    node *(*make)(snug_op op, node *const *operands);
} r_operator;

/* An error if there is none. */
r_operator find_operator(const char *name, int operands);

/* `yes` where the condition is not 0 or is NA, else `no`. */
node *node_select(node *condition, node *yes, node *no);
/* R's is.na(), as a pending SNUG_IS_NAN of the node itself. */
node *node_is_na(node *x);

#endif
