/* A device's limits and choices, from its facts and the environment. */
#ifndef SNUG_GPU_SETTINGS_H
#define SNUG_GPU_SETTINGS_H

#include "gpu/runtime.h"

/* An empty variable counts as unset, and one that cannot be read is an error. */
snug_status snug_gpu_apply_settings(snug_gpu *gpu);

#endif
