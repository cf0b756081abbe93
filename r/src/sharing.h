/* Writing to a buffer while every other object keeps its values.
 *
 * R cannot tell whether an object has an alias, so an assignment always makes a new node. Where it
 * pays, the new node takes over the buffer, and the old one keeps only the codes that were
 * overwritten. If the old one is ever read again, it is restored in a copy. */
#ifndef SNUG_R_SHARING_H
#define SNUG_R_SHARING_H

#include "subscript_place.h"

/* Gives a node that has a successor its own tensor again. Any other stays as it is. */
void node_restore(node *x);
/* What an address's node shows to a reader: itself, restored, or a window's present values. */
node *node_to_read(node *x);
/* A node with the values of the stored `x`, but for the codes at a place. */
node *node_overwrite(node *x, const place *where, const snug_tensor *codes, traits known);
void overwritten_release(struct overwritten *record);

/* The same codes and mapping in a dense buffer of their own. */
snug_tensor *copy_codes(const snug_tensor *tensor);

typedef struct {
    double bytes;
    bool has_window;
} sharers;

/* The stored nodes on a node's buffer, but for itself. The bytes leave out windows. */
sharers sharers_of(const node *x);
/* Gives each of those that is not a window a copy of its own. */
void separate_sharers(const node *x);

#endif
