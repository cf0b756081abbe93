/* Every AArch64 processor has NEON, so only its dot products need naming. */
#ifndef SNUG_CPU_ARM_TARGET_H
#define SNUG_CPU_ARM_TARGET_H

#include "cpu/loops/target.h"

#include <arm_neon.h>

/* GNU as knows them only as a part of Armv8.2. GCC's "arch" would also drop what the command line
 * gave, and then refuse to inline functions that were compiled with that. */
#if defined(__clang__)
#define SNUG_NEON_DOT "dotprod"
#elif defined(__ARM_FEATURE_DOTPROD)
#define SNUG_NEON_DOT "+dotprod"
#else
#define SNUG_NEON_DOT "arch=armv8.2-a+crypto+dotprod"
#endif

#endif
