/* Kernels for NEON, which every AArch64 processor has. A tile's 24 sums leave 8 registers for its
 * operands, and a step that needs more has a smaller tile. */
#include "cpu/loops/includes.h"

#ifdef __aarch64__
#include "cpu/arm/target.h"

#include "cpu/arm/neon.h"

#include "cpu/arm/bytes.h"

#include "cpu/loops/all.h"
#include "cpu/loops/vector_codecs.h"

/* ---- Floats ---- */

static inline words float_min_step(words sums, words row, words query) {
    return (words)((floats)sums + vminq_f32((floats)row, (floats)query));
}

SNUG_DEFINE_PRODUCT(float_dot, 8, 3, NULL, NULL, .packing = SNUG_FLOATS, .step = float_dot_step);
SNUG_DEFINE_PRODUCT(float_min, 6, 3, NULL, NULL, .packing = SNUG_FLOATS, .step = float_min_step);

/* ---- Bytes. NEON multiplies them only if both are signed or both unsigned. ---- */

static inline words byte_dot_step(words sums, words row, words query) {
    return add_unsigned_products(sums, row, query ^ BYTE_SIGNS);
}

/* Sums in 16 bits: at most 2 * 255 a step. */
static inline words byte_min_step(words sums, words row, words query) {
    return (words)vpadalq_u8((uint16x8_t)sums, vminq_u8((uint8x16_t)row, (uint8x16_t)query));
}

SNUG_DEFINE_PRODUCT(byte_dot, 6, 3, NULL, NULL, .packing = SNUG_BYTES, .step = byte_dot_step,
                    .raises_queries = true);
/* Sums in 16 bits: at most 2 * 15 * 128 a step. */
SNUG_DEFINE_PRODUCT(nibble_dot, 6, 3, NULL, NULL, .packing = SNUG_BYTES, .step = add_short_products,
                    .widen = widen_shorts, .period = 8);
SNUG_DEFINE_PRODUCT(byte_min, 6, 3, NULL, NULL, .packing = SNUG_BYTES, .step = byte_min_step,
                    .widen = widen_shorts, .period = 64);

/* ---- Bits ---- */

/* Counts into bytes: at most 8 a step. */
static inline words bit_xor_step(words sums, words row, words query) {
    return (words)((uint8x16_t)sums + vcntq_u8((uint8x16_t)(row ^ query)));
}

static inline words widen_bytes(words bytes) {
    return (words)vpaddlq_u16(vpaddlq_u8((uint8x16_t)bytes));
}

SNUG_DEFINE_PRODUCT(bit_xor, 6, 3, NULL, NULL, .packing = SNUG_BITS, .step = bit_xor_step,
                    .widen = widen_bytes, .period = 31);

bool snug_fill_neon(snug_kernels *kernels) {
    fill_loops(kernels);
    fill_vector_codecs(kernels);
    kernels->products[SNUG_FLOAT_DOT] = float_dot;
    kernels->products[SNUG_FLOAT_MIN] = float_min;
    kernels->products[SNUG_BYTE_DOT] = byte_dot;
    kernels->products[SNUG_NIBBLE_DOT] = nibble_dot;
    kernels->products[SNUG_BYTE_MIN] = byte_min;
    kernels->products[SNUG_BIT_XOR] = bit_xor;
#define FILL_FAMILY(family) snug_fill_neon_##family(kernels);
    SNUG_KERNEL_FAMILIES(FILL_FAMILY)
    return true;
}
#endif
