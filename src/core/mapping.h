/* Which scale belongs to which element, and how that follows a view. */
#ifndef SNUG_CORE_MAPPING_H
#define SNUG_CORE_MAPPING_H

#include "core/tensor.h"

/* Gives a new reference to a tensor that has the values of one of a mapping's. */
typedef snug_status (*snug_copier)(const snug_tensor *original, void *context, snug_tensor **copy);
/* As snug_map, with copies in place of the mapping's table, scale and offset. */
snug_status snug_map_copies(const snug_tensor *codes, snug_mapping mapping, snug_copier copy,
                            void *context, snug_tensor **view);

/* How many groups a complete mapping has along each axis. */
void snug_group_shape(const snug_layout *layout, const snug_mapping *mapping, int64_t *shape);

/* In row-major order: `groups` groups numbered from `first`, with `length` elements in each. */
typedef struct {
    int64_t first, groups, length;
} snug_group_run;

/* The run that starts at a mapped tensor's element `flat` and has from 1 to `limit` elements. */
snug_group_run snug_group_run_at(const snug_tensor *tensor, int64_t flat, int64_t limit);

/* Positions start, start + step, ... along an axis. */
typedef struct {
    int axis;
    int64_t start, count, step;
} snug_cut;

/* Each of these changes the groups of a mapping as the view changes its tensor, and says what to
 * do to the scales. */
snug_cut snug_groups_slice(snug_mapping *mapping, snug_cut cut);
void snug_groups_transpose(snug_mapping *mapping, int rank, const int *order);
void snug_groups_add_leading_axes(snug_mapping *mapping, int added);
/* False if the groups are not boxes in the new shape. */
bool snug_groups_reshape(snug_mapping *mapping, const snug_layout *from, const snug_layout *to);

#endif
