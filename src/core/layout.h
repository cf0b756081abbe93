/* Arithmetic on shapes and strides. */
#ifndef SNUG_CORE_LAYOUT_H
#define SNUG_CORE_LAYOUT_H

#include "core/base.h"

/* The row-major order of a layout's codes, in as few axes as give it: at least one, and none of
 * size 1 unless it is the only one. */
typedef struct {
    int rank;
    int64_t shape[SNUG_MAX_RANK];
    int64_t strides_bits[SNUG_MAX_RANK];
} snug_walk;

/* Checks the rank and the sizes, and gives their product. */
snug_status snug_shape_check(int rank, const int64_t *shape, int64_t *count);

bool snug_same_shape(const snug_layout *a, const snug_layout *b);

snug_status snug_check_axis(const snug_layout *layout, int axis);

/* Sets the rank and the shape of `both`, which may be either layout, as NumPy broadcasts them. */
snug_status snug_shapes_broadcast(const snug_layout *a, const snug_layout *b, snug_layout *both);

/* Checks everything about a layout, and that it lies inside a buffer. The functions below take
 * only layouts that have passed. */
snug_status snug_layout_check(const snug_layout *layout, int64_t buffer_bytes, int64_t *count);

/* The axis that holds blocks, or -1. */
int snug_block_axis(const snug_layout *layout);

/* How many strides an axis is long: its size, or on the block axis its number of blocks. */
int64_t snug_codes_along(const snug_layout *layout, int axis);

/* The bits from *first up to *end hold every element of a layout that has any. */
void snug_layout_extent(const snug_layout *layout, int64_t *first, int64_t *end);

/* The axes from the longest stride to the shortest, but with a block axis last. */
void snug_layout_memory_order(const snug_layout *layout, int *order);

/* False if each axis steps past all the axes with shorter strides. */
bool snug_layout_may_overlap(const snug_layout *layout);

/* Whether two layouts of one buffer, neither empty, may have elements in the same bit or byte: the
 * unit is 1 or 8. False if they lie apart, or take turns as the fields of records do. */
bool snug_layouts_may_meet(const snug_layout *a, const snug_layout *b, int unit_bits);

snug_walk snug_layout_walk(const snug_layout *layout);

#endif
