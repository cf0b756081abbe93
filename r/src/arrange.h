/* The same values in another shape or place. A pending node stays pending where it can. */
#ifndef SNUG_R_ARRANGE_H
#define SNUG_R_ARRANGE_H

#include "recipe.h"

node *node_transpose(node *matrix);
/* The shape has the node's count. */
node *node_reshape(node *x, shape extent);
/* Repeats the values in R's order until they fill the shape, as rep_len does. */
node *node_recycle(node *x, shape extent);
node *node_move(node *x, snug_device *device);
/* The same values under a mode that holds them. */
node *node_as_mode(node *x, SEXPTYPE mode);

/* The GPU, if one of the two is a GPU. Two different ones are an error. */
snug_device *common_device(snug_device *a, snug_device *b);
/* A view with the axes in the other order. */
snug_tensor *transpose_tensor(const snug_tensor *tensor);
/* A dense copy of the codes in memory of its own, in the same order and under the same mapping. */
snug_tensor *copy_tensor(const snug_tensor *tensor);

#endif
