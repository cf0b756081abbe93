/* results.h as kernels, for tests/python/test_geometry.py. It is CUDA and OpenCL C. */
#ifdef __CUDACC__
#define KERNEL extern "C" __global__
#define ROW (blockIdx.x * blockDim.x + threadIdx.x)
#else
#define KERNEL __kernel
#define ROW get_global_id(0)
#endif

#include "results.h"

#define DEFINE_KERNEL(letter, entry)                                                               \
    KERNEL void all_##letter(SNUG_GLOBAL const entry *in, SNUG_GLOBAL entry *out) {                \
        results_##letter(in + ROW * ARGUMENTS, out + ROW * SLOTS * SLOT);                          \
    }
WIDTHS(DEFINE_KERNEL)
