/* Hands out any view's codes as dense, row-major, little-endian bytes, a bounded chunk at a time.
 */
#ifndef SNUG_IO_PACKER_H
#define SNUG_IO_PACKER_H

#include "io/bytes.h"
#include "io/conversion.h"

typedef struct {
    const snug_tensor *tensor;
    snug_conversion *conversion; /* if set, it makes the codes, and `tensor` is its placeholder */
    int threads;
    int64_t chunk_elements; /* 0 is the default; else a multiple of 8 and of a block's length */
    int64_t done;           /* elements */
    snug_buffer *chunk;
} snug_packer;

/* How many bytes there will be. Unused bits of the last one are zero. */
int64_t snug_packed_bytes(const snug_tensor *tensor);
/* The next bytes, valid until the next call. There are none at the end. */
snug_status snug_packer_next(snug_packer *packer, snug_bytes *bytes);
void snug_packer_close(snug_packer *packer);

#endif
