/* To and from R's own vectors and matrices. */
#ifndef SNUG_R_BASE_H
#define SNUG_R_BASE_H

#include "node.h"

/* A logical, integer or double vector or matrix that has no class. */
bool is_plain_numbers(SEXP value);
/* Of a snug object, or of plain numbers. */
shape shape_of(SEXP value);
traits traits_of(SEXP value);

/* Plain numbers where they lie, for this call alone: never put it in a node. */
const snug_tensor *borrow_base(SEXP value);
/* A copy of plain numbers on a device. Doubles are rounded to `compute`, and so are integers unless
 * they are to stay exact. */
node *node_of_base(SEXP value, snug_device *device, snug_type compute, bool keep_integers);

/* A new vector of the node's mode, without attributes. A pending node stays pending. */
SEXP base_of_node(node *x);
/* The values of an expression over tensors on that device, as doubles. */
SEXP doubles_of_expr(const snug_expr *expr, snug_device *device);

#endif
