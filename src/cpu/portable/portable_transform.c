/* Batched geometry, for any processor. */
#include "cpu/loops/transform_includes.h"

#include "cpu/portable/portable.h"

#include "cpu/loops/single_pieces.h"

static inline words interleave_low(words a, words b) { return (words){a[0], b[0], a[1], b[1]}; }
static inline words interleave_high(words a, words b) { return (words){a[2], b[2], a[3], b[3]}; }

static inline floats widen_halves(words codes) {
    floats values = {0};
    for (int lane = 0; lane < LANES; lane++) values[lane] = snug_f16_to_f32((uint16_t)codes[lane]);
    return values;
}

static inline floats fused(floats a, floats b, floats c) {
    for (int lane = 0; lane < LANES; lane++) a[lane] = fmaf(a[lane], b[lane], c[lane]);
    return a;
}

#include "cpu/loops/transform.h"

void snug_fill_portable_transform(snug_kernels *kernels) { fill_transform(&kernels->transform); }
