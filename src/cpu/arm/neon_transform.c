/* Batched geometry, for NEON. */
#include "cpu/loops/transform_includes.h"

#ifdef __aarch64__
#include "cpu/arm/target.h"

#include "cpu/arm/neon.h"

#include "cpu/loops/single_pieces.h"

static inline floats fused(floats a, floats b, floats c) { return multiply_add(a, b, c); }

#include "cpu/loops/transform.h"

void snug_fill_neon_transform(snug_kernels *kernels) { fill_transform(&kernels->transform); }
#endif
