/* Parts of a matrix, for work that must not store the whole of a pending one. */
#ifndef SNUG_R_SLAB_H
#define SNUG_R_SLAB_H

#include "recipe.h"

/* The axes of a matrix's tensor. */
enum { COLUMN_AXIS = 0, ROW_AXIS = 1 };
/* A cut at a multiple of this passes between the blocks of any type. */
enum { SLAB_STEP = 256 };

typedef struct {
    int axis;
    int64_t first, count;
} slab;

const snug_tensor *tensor_slab(const snug_tensor *tensor, slab part);
/* A node of its own: computing it stores nothing in `matrix`. */
node *node_slab(node *matrix, slab part);
/* As node_packed, but whatever it computes lasts only as long as the call keeps it. */
const snug_tensor *node_packed_briefly(node *matrix);

#endif
