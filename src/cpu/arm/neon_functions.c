/* The other mathematical functions, for NEON. */
#include "cpu/loops/includes.h"

#include "core/special.h"

#ifdef __aarch64__
#include "cpu/arm/target.h"

#include "cpu/arm/neon.h"

#ifdef SNUG_WITH_SLEEF
#define SLEEF_F32(name) Sleef_##name##f4_u10advsimd
#define SLEEF_F64(name) Sleef_##name##d2_u10advsimd
#endif
#include "cpu/loops/vector_functions.h"

void snug_fill_neon_functions(snug_kernels *kernels) {
    fill_vector_functions(&kernels->expression);
}
#endif
