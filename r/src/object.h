/* R's side of a node: an S4 object whose `address` points to it, and whose `labels` are its names
 * or its dimnames. */
#ifndef SNUG_R_OBJECT_H
#define SNUG_R_OBJECT_H

#include "node.h"

void object_setup(void);

bool is_snug(SEXP value);
bool is_gpurcuda(SEXP value);
/* Kept for the call. Anything but a live snug object is an error. */
node *node_of(SEXP object);
/* A new object. If `like` has one of gpuRcuda's classes, it has that family's class for its type,
 * where there is one. */
SEXP new_object(node *x, SEXP like, SEXP labels);
/* The same, with the other attributes of `from`, such as those that scale() leaves. */
SEXP new_object_with_attributes(node *x, SEXP like, SEXP labels, SEXP from);
/* The names of a vector or the dimnames of a matrix, base or snug. */
SEXP labels_of(SEXP value);

/* An external pointer that owns a reference to its node. */
node *node_at(SEXP address);
/* Points it at another node. Every object with that address changes. */
void point_at(SEXP address, node *x);
SEXP address_of(SEXP object);

#endif
