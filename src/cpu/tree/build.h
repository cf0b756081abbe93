/* Building a tree, or a part of one, in bulk. */
#ifndef SNUG_CPU_TREE_BUILD_H
#define SNUG_CPU_TREE_BUILD_H

#include "cpu/tree/tree.h"

/* Each leaves the tree as it was if it fails. */

/* Builds the whole tree anew, on a new chart. */
snug_status snug_tree_rebuild(snug_tree *tree, const snug_tree_rows *rows, bool expects_inserts,
                              const snug_run *run);

/* Builds a child anew with room to grow: as two, if it has enough rows. `height` is the child's,
 * and its parent has a place to spare. */
snug_status snug_tree_split(snug_tree *tree, const snug_tree_rows *rows, snug_node *parent,
                            int child, int height);

/* Adds the leaf's rows to a list that has room for them. */
void snug_tree_list_leaf(snug_tree *tree, const snug_tree_rows *rows, const snug_leaf *leaf,
                         snug_entries *entries);

#endif
