/* The parts of .npy that .npz shares. */
#ifndef SNUG_IO_NPY_H
#define SNUG_IO_NPY_H

#include "io/file.h"

/* Enough of the start to learn the header's length. */
enum { SNUG_NPY_PREFIX_BYTES = 12 };

typedef struct {
    snug_listing listing;
    char descr[32]; /* NumPy's name for the type */
} snug_npy_array;

/* Where the data starts. */
snug_status snug_npy_header_bytes(snug_bytes start, int64_t *header_bytes);
/* Parses the header in `start`, of an array that takes `size` bytes in all from `offset` on. */
snug_status snug_npy_parse(snug_bytes start, int64_t offset, int64_t size, snug_npy_array *array);

/* Adds the header to an empty draft, unless .npy cannot hold the tensor. */
snug_status snug_npy_draft_header(const snug_tensor *tensor, snug_draft *header);

#endif
