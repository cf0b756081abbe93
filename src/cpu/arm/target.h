/* Every AArch64 processor has NEON, so only its dot products need naming. */
#ifndef SNUG_CPU_ARM_TARGET_H
#define SNUG_CPU_ARM_TARGET_H

#include "cpu/loops/target.h"

#include <arm_neon.h>

/* GNU as knows them only as a part of Armv8.2. But GCC's "arch" drops what the command line gave,
 * and then refuses to inline what was compiled with that, so it is used only where that is older.
 */
#if defined(__clang__)
#define SNUG_NEON_DOT "dotprod"
#elif defined(__ARM_FEATURE_DOTPROD) || defined(__ARM_FEATURE_JCVT) ||                             \
    defined(__ARM_FEATURE_FP16_VECTOR_ARITHMETIC)
#define SNUG_NEON_DOT "+dotprod"
#else
#define SNUG_NEON_DOT "arch=armv8.2-a+crypto+dotprod"
#endif

#endif
