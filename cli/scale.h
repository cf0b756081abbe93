/* --scale: which values share a scale. A tensor is seen as a matrix: its first axis counts rows
 * and the others are flattened, and a vector is one row. */
#ifndef CLI_SCALE_H
#define CLI_SCALE_H

#include "message.h"

typedef struct scale_block {
    int64_t rows, columns; /* 0: all of them */
} scale_block;

/* `text` is tensor, row, column or RxC. */
outcome parse_scale(const char *text, scale_block *block);

/* Whether `text` is RxC. */
bool scan_block(const char *text, scale_block *block);

/* The block as a group size for each axis. False if its columns cut across the axes after the
 * first, as 32 do in 28x28: the tensor must then be flattened to a matrix. */
bool scale_groups(scale_block block, const snug_layout *layout, int64_t *group);

#endif
