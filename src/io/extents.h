/* Where a file's tensors lie, for finding those that overlap. */
#ifndef SNUG_IO_EXTENTS_H
#define SNUG_IO_EXTENTS_H

#include "core/base.h"

#include <stdlib.h>

typedef struct {
    int64_t begin, end;
    int64_t position; /* of the tensor, in its reader's list */
} snug_extent;

static inline int snug_extents_compare(const void *a, const void *b) {
    const snug_extent *first = a, *second = b;
    if (first->begin != second->begin) return first->begin < second->begin ? -1 : 1;
    return (first->end > second->end) - (first->end < second->end);
}

static inline void snug_extents_sort(snug_extent *extents, int64_t count) {
    qsort(extents, (size_t)count, sizeof *extents, snug_extents_compare);
}

#endif
