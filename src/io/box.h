/* Cuts an array into boxes that follow one another in row-major order. */
#ifndef SNUG_IO_BOX_H
#define SNUG_IO_BOX_H

#include "core/base.h"

typedef struct {
    int64_t start[SNUG_MAX_RANK], shape[SNUG_MAX_RANK];
    int64_t first, count; /* its elements, numbered in row-major order */
} snug_box;

/* The largest box of at most `most` elements that starts at the tensor's element `first`. */
snug_box snug_box_at(const snug_tensor *tensor, int64_t first, int64_t most);
/* What lies in the box, with its mapping. Only `start` and `shape` are used. */
snug_status snug_box_view(const snug_tensor *tensor, const snug_box *box, snug_tensor **view);

#endif
