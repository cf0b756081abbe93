/* The ordered sums of core/distance.h. Plain C, compiled once for each instruction set. */

SNUG_SPECIALISE double ordered_sum(snug_metric metric, const double *a, const double *b,
                                   int64_t count) {
    double sums[SNUG_PARTIAL_SUMS] = {0};
    int64_t done = 0;
    for (; done + SNUG_PARTIAL_SUMS <= count; done += SNUG_PARTIAL_SUMS)
#pragma GCC unroll 8 /* once vectorised, so that the sums stay in registers */
        for (int i = 0; i < SNUG_PARTIAL_SUMS; i++)
            sums[i] += snug_real_term(metric, a[done + i], b[done + i]);
    for (int i = 0; i < count - done; i++)
        sums[i] += snug_real_term(metric, a[done + i], b[done + i]);
    return snug_fold_partial_sums(sums);
}

static double sum_squared_differences(const double *a, const double *b, int64_t count) {
    return ordered_sum(SNUG_SQEUCLIDEAN, a, b, count);
}

static double sum_absolute_differences(const double *a, const double *b, int64_t count) {
    return ordered_sum(SNUG_L1, a, b, count);
}

static double sum_products(const double *a, const double *b, int64_t count) {
    return ordered_sum(SNUG_DOT, a, b, count);
}

static void fill_sums(snug_kernels *kernels) {
    kernels->sum_squared_differences = sum_squared_differences;
    kernels->sum_absolute_differences = sum_absolute_differences;
    kernels->sum_products = sum_products;
}
