/* Matrix products in 8 bits, for NEON alone. */
#include "cpu/loops/includes.h"

#ifdef __aarch64__
#include "cpu/arm/target.h"

#include "cpu/arm/neon.h"

#include "cpu/arm/bands.h"
#include "cpu/arm/bytes.h"

enum { PANEL_BANDS = 2 };

static inline words small_step(words sums, words codes, words multiples) {
    return add_short_products(sums, codes, multiples);
}

static inline words small_total(words sums) { return widen_shorts(sums); }

/* No multiple is -128, so two products fit 16 bits. */
static inline words byte_step(words sums, words codes, words multiples) {
    const words pairs = add_short_products((words){0}, codes ^ BYTE_SIGNS, multiples);
    return vpadalq_s16(sums, (int16x8_t)pairs);
}

#include "cpu/loops/fast_products.h"

void snug_fill_neon_fast_matmul(snug_kernels *kernels) { kernels->fast = fast_kernels; }
#endif
