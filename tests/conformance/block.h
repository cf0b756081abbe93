/* The oracle for block types, which works on bytes at their offsets in ggml's layouts. */
#ifndef SNUG_CONFORMANCE_BLOCK_H
#define SNUG_CONFORMANCE_BLOCK_H

#include "number.h"

/* The writable types come first. */
enum { WRITABLE_BLOCK_TYPE_COUNT = 6, BLOCK_TYPE_COUNT = 10 };
/* Goes round, for any n. */
snug_type nth_block_type(int n);
snug_type random_writable_block_type(void);

bool is_block(snug_type type);
bool is_writable(snug_type type);
/* 1 for a type without blocks. */
int block_length(snug_type type);
int block_bytes(snug_type type);

float decode_block(snug_type type, const uint8_t *block, int i);
/* ggml's reference encoder, for 32 finite values. */
void encode_block(snug_type type, const float *values, uint8_t *block);

#endif
