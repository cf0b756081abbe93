/* Every loop that an instruction set gets by compiling plain C for it. */
#include "cpu/loops/integer_codecs.h"
#include "cpu/loops/moments.h"

#include "cpu/loops/block_codecs.h"
#include "cpu/loops/float_codecs.h"
#include "cpu/loops/minifloat_codecs.h"
#include "cpu/loops/products.h"
#include "cpu/loops/scales.h"
#include "cpu/loops/sums.h"

static void fill_loops(snug_kernels *kernels) {
    fill_block_codecs(kernels);
    fill_float_codecs(kernels);
    fill_integer_codecs(kernels);
    fill_minifloat_codecs(kernels);
    fill_moments(kernels);
    fill_scales(kernels);
    fill_sums(kernels);
}
