/* The parts of .npy that .npz shares. */
#ifndef SNUG_IO_NPY_H
#define SNUG_IO_NPY_H

#include "io/file.h"

/* Enough of the start to learn the header's length. */
enum { SNUG_NPY_PREFIX_BYTES = 12 };

/* Where an array is, with its header. */
typedef struct {
    snug_bytes start;     /* at least the header */
    int64_t offset, size; /* in the file's bytes, or in what `deflated` inflates to */
    snug_deflated deflated;
} snug_npy_source;

/* Where the data starts. */
snug_status snug_npy_header_bytes(snug_bytes start, int64_t *header_bytes);
/* Lists an array under `name` or, if it holds records, each field under its dotted path. */
snug_status snug_npy_list(snug_file *file, const char *name, const snug_npy_source *source);

/* Adds the header to an empty draft, unless .npy cannot hold the tensor. */
snug_status snug_npy_draft_header(const snug_tensor *tensor, snug_draft *header);

#endif
