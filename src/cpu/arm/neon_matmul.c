/* Matrix products, for NEON. */
#include "cpu/loops/includes.h"

#ifdef __aarch64__
#include "cpu/arm/target.h"

#include "cpu/arm/neon.h"

#include "cpu/arm/bytes.h"

enum { F64_TILE_ROWS = 8, F64_TILE_VECTORS = 3 };

static inline words multiply_add_f64(words a, words b, words c) {
    return (words)vfmaq_f64((doubles)c, (doubles)a, (doubles)b);
}

static inline words load_i32_as_f64(const uint8_t *bytes) {
    return (words)vcvtq_f64_s64(vmovl_s32((int32x2_t)vld1_u8(bytes)));
}

SNUG_SPECIALISE void zip(bool wide, words a, words b, words *zipped) {
    zipped[0] = wide ? (words)vzip1q_s64((int64x2_t)a, (int64x2_t)b) : interleave_low(a, b);
    zipped[1] = wide ? (words)vzip2q_s64((int64x2_t)a, (int64x2_t)b) : interleave_high(a, b);
}

#include "cpu/loops/tiles.h"

#include "cpu/loops/panels.h"

#include "cpu/loops/lines.h"

#include "cpu/loops/coded_lines.h"

void snug_fill_neon_matmul(snug_kernels *kernels) {
    fill_panels(&kernels->matmul);
    fill_lines(&kernels->matmul);
    fill_coded_lines(&kernels->matmul);
}
#endif
