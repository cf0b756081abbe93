/* The kernels that run anywhere, and that define what the others must give. */
#include "cpu/loops/includes.h"

enum { LANES = 4 };
#include "cpu/loops/vectors.h"

typedef int16_t shorts __attribute__((vector_size(sizeof(words))));
typedef uint16_t unsigned_shorts __attribute__((vector_size(sizeof(words))));
typedef uint8_t octets __attribute__((vector_size(sizeof(words))));

static inline floats multiply_add(floats a, floats b, floats c) { return a * b + c; }

static inline uint64_t lanes_not_above(floats a, floats b) {
    return total_words(~(a > b) & (words){1, 2, 4, 8});
}

static inline words choose(words where, words yes, words no) {
    return (yes & where) | (no & ~where);
}

static inline words least_words(words a, words b) { return choose(a < b, a, b); }
static inline words greatest_words(words a, words b) { return choose(a > b, a, b); }

static inline words greatest_of_pairs(words a, words b) {
    return greatest_words((words){a[0], a[2], b[0], b[2]}, (words){a[1], a[3], b[1], b[3]});
}

static inline bool any_lane(words lanes) { return lanes[0] | lanes[1] | lanes[2] | lanes[3]; }

static inline words round_to_halves(floats values) {
    words codes = {0};
    for (int lane = 0; lane < LANES; lane++) codes[lane] = snug_f16_from_f32(values[lane]);
    return codes;
}

static inline void store_bytes(uint8_t *bytes, words codes) {
    for (int lane = 0; lane < LANES; lane++) bytes[lane] = (uint8_t)codes[lane];
}

static inline unsigned_shorts even_bytes(words bytes) { return (unsigned_shorts)bytes & 0xFF; }
static inline unsigned_shorts odd_bytes(words bytes) { return (unsigned_shorts)bytes >> 8; }

static inline words add_halves(unsigned_shorts halves) {
    return (words)(((unsigned_words)halves & 0xFFFF) + ((unsigned_words)halves >> 16));
}

static inline words add_signed_halves(shorts halves) {
    return ((words)((unsigned_words)halves << 16) >> 16) + ((words)halves >> 16);
}

static inline words add_bytes(words sums, words bytes) {
    return sums + add_halves(even_bytes(bytes) + odd_bytes(bytes));
}

static inline words add_squares(words sums, words bytes) {
    return sums + add_halves(even_bytes(bytes) * even_bytes(bytes)) +
           add_halves(odd_bytes(bytes) * odd_bytes(bytes));
}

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

SNUG_PRODUCT(float_dot, 4, 3, NULL, NULL, .packing = SNUG_FLOATS, .step = float_dot_step);
SNUG_PRODUCT(float_min, 4, 2, NULL, NULL, .packing = SNUG_FLOATS, .step = float_min_step);
SNUG_PRODUCT(byte_dot, 4, 2, NULL, NULL, .packing = SNUG_BYTES, .step = byte_dot_step);
SNUG_PRODUCT(byte_min, 4, 2, NULL, NULL, .packing = SNUG_BYTES, .step = byte_min_step);
SNUG_PRODUCT(bit_xor, 4, 2, NULL, NULL, .packing = SNUG_BITS, .step = bit_xor_step,
             .widen = widen_bytes, .period = 31);

bool snug_fill_portable(snug_kernels *kernels) {
    fill_loops(kernels);
    kernels->products[SNUG_FLOAT_DOT] = float_dot;
    kernels->products[SNUG_FLOAT_MIN] = float_min;
    kernels->products[SNUG_BYTE_DOT] = byte_dot;
    kernels->products[SNUG_NIBBLE_DOT] = byte_dot;
    kernels->products[SNUG_BYTE_MIN] = byte_min;
    kernels->products[SNUG_BIT_XOR] = bit_xor;
    return true;
}
