/* Pending nodes: computing them in one fused pass, and rebuilding them over other leaves. */
#ifndef SNUG_R_RECIPE_H
#define SNUG_R_RECIPE_H

#include "node.h"

/* Any node as an expression in its compute type, for one pass that does not store it. A node that
 * is read again is stored first, unless that would expand it. */
snug_expr *node_expr(node *x);
/* The stored tensor, which belongs to the node. A pending node is computed and stays stored. */
const snug_tensor *node_force(node *x);
/* Forces an integer node, and counts the values that overflow R's integers and become NA. */
int64_t node_force_counting(node *x);
/* The values as a tensor to read. A function of one tensor of up to 8 bits becomes a table over the
 * same codes, and the node stays pending. Any other node is forced. */
const snug_tensor *node_packed(node *x);

typedef struct {
    int operations;
    double bytes; /* in the distinct stored nodes that it reads */
} recipe_size;

recipe_size node_recipe_size(node *x);
/* Forces a node whose recipe has grown long, or keeps much more memory alive than it needs. */
void node_limit_recipe(node *x);

/* Gives a stored node's tensor in another arrangement. An axis of size 1 may be one that the node
 * repeats along. */
typedef const snug_tensor *(*leaf_change)(node *leaf, void *context);
/* The same recipe over changed leaves: this is how a subscript computes only what it takes. */
node *node_rearrange(node *x, leaf_change change, void *context);

/* A tensor for results, whose NA has a code if `may_be_na` and the type has no NaN. */
snug_tensor *new_tensor(snug_device *device, snug_type type, shape extent, bool may_be_na);
/* The same codes, of which the highest, or the lowest if they are signed, means NA. */
snug_tensor *with_missing_code(const snug_tensor *codes);

#endif
