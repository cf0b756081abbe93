/* Arithmetic and reductions, for NEON. */
#include "cpu/loops/includes.h"

#include <tgmath.h>

#ifdef __aarch64__
#include "cpu/arm/target.h"

#include "cpu/arm/neon.h"

#include "cpu/loops/folds.h"
#include "cpu/loops/operators.h"

void snug_fill_neon_operations(snug_kernels *kernels) {
    fill_operators(&kernels->expression);
    fill_folds(&kernels->expression);
}
#endif
