/* The functions of snug/math.h, for NEON. */
#include "cpu/loops/trigonometry_includes.h"

#ifdef __aarch64__
#include "cpu/arm/target.h"

#include "cpu/arm/neon.h"

#include "cpu/loops/trigonometry.h"

void snug_fill_neon_trigonometry(snug_kernels *kernels) { fill_trigonometry(kernels); }
#endif
