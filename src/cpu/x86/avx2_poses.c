/* Pose search, for AVX2. */
#include "cpu/loops/includes.h"

#include "core/search.h"

#ifdef __x86_64__
#include "cpu/x86/target.h"

SNUG_TARGET_BEGIN(SNUG_AVX2)

#include "cpu/loops/poses.h"

SNUG_TARGET_END

void snug_fill_avx2_poses(snug_kernels *kernels) { fill_poses(&kernels->poses); }
#endif
