/* Matrix products in 8 bits, for NEON with dot products. */
#include "cpu/loops/includes.h"

#ifdef __aarch64__
#include "cpu/arm/target.h"

SNUG_TARGET_BEGIN(SNUG_NEON_DOT)

#include "cpu/arm/neon.h"

#include "cpu/arm/bands.h"
#include "cpu/arm/dot.h"

enum { PANEL_BANDS = 3 };

static inline words small_step(words sums, words codes, words multiples) {
    return add_signed_multiples(sums, codes, multiples);
}

static inline words small_total(words sums) { return sums; }

static inline words byte_step(words sums, words codes, words multiples) {
    return small_step(sums, codes ^ BYTE_SIGNS, multiples);
}

#include "cpu/loops/fast_products.h"

SNUG_TARGET_END

void snug_fill_neon_dot_fast_matmul(snug_kernels *kernels) { kernels->fast = fast_kernels; }
#endif
