/* The sums that define distances between real rows. Plain C, compiled once for each instruction
 * set. The order of the additions is part of the definition: term j joins partial sum j % 16, and
 * the partial sums are then folded in halves. */

enum { PARTIAL_SUMS = 16 };

SNUG_SPECIALISE double ordered_sum(double (*term)(double, double), const double *a, const double *b,
                                   int64_t count) {
    double sums[PARTIAL_SUMS] = {0};
    int64_t done = 0;
    for (; done + PARTIAL_SUMS <= count; done += PARTIAL_SUMS)
        for (int i = 0; i < PARTIAL_SUMS; i++) sums[i] += term(a[done + i], b[done + i]);
    for (int i = 0; i < count - done; i++) sums[i] += term(a[done + i], b[done + i]);
#pragma GCC unroll 4
    for (int half = PARTIAL_SUMS / 2; half > 0; half /= 2)
        for (int i = 0; i < half; i++) sums[i] += sums[i + half];
    return sums[0];
}

static inline double squared_difference(double a, double b) { return (a - b) * (a - b); }
static inline double absolute_difference(double a, double b) { return fabs(a - b); }
static inline double product(double a, double b) { return a * b; }

static double sum_squared_differences(const double *a, const double *b, int64_t count) {
    return ordered_sum(squared_difference, a, b, count);
}

static double sum_absolute_differences(const double *a, const double *b, int64_t count) {
    return ordered_sum(absolute_difference, a, b, count);
}

static double sum_products(const double *a, const double *b, int64_t count) {
    return ordered_sum(product, a, b, count);
}

static void fill_sums(snug_kernels *kernels) {
    kernels->sum_squared_differences = sum_squared_differences;
    kernels->sum_absolute_differences = sum_absolute_differences;
    kernels->sum_products = sum_products;
}
