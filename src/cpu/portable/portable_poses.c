/* Pose search, for any processor. */
#include "cpu/loops/includes.h"

#include "core/search.h"

#include "cpu/loops/poses.h"

void snug_fill_portable_poses(snug_kernels *kernels) { fill_poses(&kernels->poses); }
