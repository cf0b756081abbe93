/* Pose search, for AVX-512. */
#include "cpu/loops/includes.h"

#include "core/search.h"

#ifdef __x86_64__
#include "cpu/x86/target.h"

SNUG_TARGET_BEGIN(SNUG_AVX512)

#include "cpu/loops/poses.h"

SNUG_TARGET_END

void snug_fill_avx512_poses(snug_kernels *kernels) { fill_poses(&kernels->poses); }
#endif
