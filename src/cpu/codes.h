/* Moves a tensor's codes, in row-major order, to and from dense little-endian form. This is the
 * only place that knows about strides, bit offsets and byte order. Positions count elements; for a
 * block type they cover whole blocks, which must lie along the last axis. */
#ifndef SNUG_CPU_CODES_H
#define SNUG_CPU_CODES_H

#include "core/tensor.h"

/* Where the codes are, if they already lie densely and start on a byte; else NULL. */
uint8_t *snug_codes_in_place(const snug_tensor *tensor, int64_t first, int64_t count);

/* Copies the codes out, and zeroes the spare bits of the last byte. */
void snug_codes_gather(const snug_tensor *tensor, int64_t first, int64_t count, uint8_t *dense);

/* The codes in place or, failing that, gathered into `scratch`. */
const uint8_t *snug_codes_fetch(const snug_tensor *tensor, int64_t first, int64_t count,
                                uint8_t *scratch);

/* The block that holds an element, along any axis, and the element's place in it. */
const uint8_t *snug_codes_block_of(const snug_tensor *tensor, int64_t position, int *place);

/* Copies the codes in. Other bits of the bytes that they share keep their values. */
void snug_codes_scatter(const snug_tensor *tensor, int64_t first, int64_t count,
                        const uint8_t *dense);

#endif
