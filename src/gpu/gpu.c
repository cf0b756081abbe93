#include "gpu/gpu.h"

const snug_backend snug_gpu_backend = {
    .transfer = snug_gpu_transfer,
    .find_ranges = snug_gpu_find_ranges,
    .evaluate = snug_gpu_evaluate,
    .fold = snug_gpu_fold,
    .select = snug_gpu_select,
    .which = snug_gpu_which,
    .multiply = snug_gpu_multiply,
    .transform = snug_gpu_transform,
    .search = snug_gpu_search,
};
