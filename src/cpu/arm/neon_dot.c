/* The kernels that NEON's dot products make faster. */
#include "cpu/loops/includes.h"

#ifdef __aarch64__
#include "cpu/arm/target.h"

SNUG_TARGET_BEGIN(SNUG_NEON_DOT)

#include "cpu/arm/neon.h"

#include "cpu/arm/dot.h"

#include "cpu/loops/moments.h"

#include "cpu/loops/products.h"

/* Both operands must be signed, or both unsigned. In a tile, a row is one word in every lane. */

static inline words byte_tile_step(words sums, words row, words query) {
    return add_unsigned_multiples(sums, query ^ BYTE_SIGNS, row);
}

static inline words byte_stream_step(words sums, words row, words query) {
    return add_unsigned_products(sums, query ^ BYTE_SIGNS, row);
}

static inline words nibble_tile_step(words sums, words row, words query) {
    return add_signed_multiples(sums, query, row);
}

SNUG_DEFINE_PRODUCT(byte_dot, 8, 3, NULL, NULL, .packing = SNUG_BYTES, .step = byte_tile_step,
                    .stream_step = byte_stream_step, .raises_queries = true);
SNUG_DEFINE_PRODUCT(nibble_dot, 8, 3, NULL, NULL, .packing = SNUG_BYTES, .step = nibble_tile_step,
                    .stream_step = add_signed_products);

SNUG_TARGET_END

#if defined(__linux__)
#include <sys/auxv.h>

static bool has_dot_products(void) {
    enum { DOT_PRODUCTS = 1 << 20 }; /* HWCAP_ASIMDDP, which older C libraries lack */
    return getauxval(AT_HWCAP) & DOT_PRODUCTS;
}
#elif defined(__APPLE__)
#include <sys/sysctl.h>

static bool has_dot_products(void) {
    int has = 0;
    size_t bytes = sizeof has;
    return sysctlbyname("hw.optional.arm.FEAT_DotProd", &has, &bytes, NULL, 0) == 0 && has;
}
#else
static bool has_dot_products(void) { return false; }
#endif

bool snug_fill_neon_dot(snug_kernels *kernels) {
    if (!has_dot_products()) return false;
    fill_moments(kernels);
    kernels->products[SNUG_BYTE_DOT] = byte_dot;
    kernels->products[SNUG_NIBBLE_DOT] = nibble_dot;
    snug_fill_neon_dot_fast_matmul(kernels);
    return true;
}
#endif
