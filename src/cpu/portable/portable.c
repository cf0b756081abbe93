/* The kernels that run anywhere, and that define what the others must give. */
#include "cpu/loops/includes.h"

#include "cpu/portable/portable.h"

#include "cpu/loops/all.h"

static inline words float_min_step(words sums, words row, words query) {
    return (words)((floats)sums + (floats)choose((floats)row < (floats)query, row, query));
}

static inline words byte_dot_step(words sums, words row, words query) {
    const shorts even = (shorts)((unsigned_shorts)query << 8) >> 8, odd = (shorts)query >> 8;
    return sums + add_signed_halves((shorts)even_bytes(row) * even) +
           add_signed_halves((shorts)odd_bytes(row) * odd);
}

static inline words byte_min_step(words sums, words row, words query) {
    return add_bytes(sums, choose((words)((octets)row < (octets)query), row, query));
}

/* Counts into bytes: at most 8 a step. */
static inline words bit_xor_step(words sums, words row, words query) {
    unsigned_words count = (unsigned_words)(row ^ query);
    count -= count >> 1 & 0x55555555;
    count = (count & 0x33333333) + (count >> 2 & 0x33333333);
    return (words)((unsigned_words)sums + ((count + (count >> 4)) & 0x0F0F0F0F));
}

static inline words widen_bytes(words bytes) { return add_bytes((words){0}, bytes); }

SNUG_DEFINE_PRODUCT(float_dot, 4, 3, NULL, NULL, .packing = SNUG_FLOATS, .step = float_dot_step);
SNUG_DEFINE_PRODUCT(float_min, 4, 2, NULL, NULL, .packing = SNUG_FLOATS, .step = float_min_step);
SNUG_DEFINE_PRODUCT(byte_dot, 4, 2, NULL, NULL, .packing = SNUG_BYTES, .step = byte_dot_step);
SNUG_DEFINE_PRODUCT(byte_min, 4, 2, NULL, NULL, .packing = SNUG_BYTES, .step = byte_min_step);
SNUG_DEFINE_PRODUCT(bit_xor, 4, 2, NULL, NULL, .packing = SNUG_BITS, .step = bit_xor_step,
                    .widen = widen_bytes, .period = 31);

bool snug_fill_portable(snug_kernels *kernels) {
    fill_loops(kernels);
    kernels->products[SNUG_FLOAT_DOT] = float_dot;
    kernels->products[SNUG_FLOAT_MIN] = float_min;
    kernels->products[SNUG_BYTE_DOT] = byte_dot;
    kernels->products[SNUG_NIBBLE_DOT] = byte_dot;
    kernels->products[SNUG_BYTE_MIN] = byte_min;
    kernels->products[SNUG_BIT_XOR] = bit_xor;
    snug_fill_portable_operations(kernels);
    snug_fill_portable_trigonometry(kernels);
    snug_fill_portable_functions(kernels);
    snug_fill_portable_matmul(kernels);
    snug_fill_portable_fast_matmul(kernels);
    snug_fill_portable_transform(kernels);
    snug_fill_portable_poses(kernels);
    return true;
}
