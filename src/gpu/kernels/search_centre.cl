/* The median of three queries, which one outlier cannot move: as doubles if IS_WIDE, else as
 * floats, and with zeros up to DEPTH. Integers that f64 may round stay uncentred, since the margin
 * must cover that. */
#include "gpu/kernels/read.h"

KERNEL(search_centre) {
    const operand queries = QUERIES;
    for (int64_t i = thread_number(); i < DEPTH; i += thread_count()) {
        double median = 0;
        if (i < DIMENSIONS) {
            double low = INFINITY, high = -INFINITY;
#pragma unroll 1
            for (int sample = 0; sample < 3; sample++) {
                const int64_t query = sample * (QUERY_COUNT - 1) / 2;
                const double value = f64_at(&queries, query * DIMENSIONS + i);
                median = fmax(low, fmin(high, value)); /* counts once there are two before it */
                low = fmin(low, value), high = fmax(high, value);
            }
        }
        if (!(fabs(median) < (ARE_INTEGERS ? 0x1p52 : INFINITY))) median = 0;
        if (IS_WIDE)
            CENTRE[i] = median;
        else
            ((SNUG_GLOBAL float *)CENTRE)[i] = (float)median;
    }
}
