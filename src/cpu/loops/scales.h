/* Applying, undoing and fitting scales. Plain C, compiled once for each instruction set. Groups of
 * one element have their own loops, which vectorise across groups. */

static void scale_f32(float *restrict values, int64_t groups, int64_t length, const float *scales,
                      const float *offsets) {
    if (length == 1)
        for (int64_t g = 0; g < groups; g++) values[g] = fmaf(values[g], scales[g], offsets[g]);
    else
        for (int64_t g = 0; g < groups; g++, values += length)
            for (int64_t i = 0; i < length; i++) values[i] = fmaf(values[i], scales[g], offsets[g]);
}

SNUG_SPECIALISE void apply_by_group(double (*apply)(double, double, double),
                                    double *restrict values, int64_t groups, int64_t length,
                                    const double *scales, const double *offsets) {
    if (length == 1)
        for (int64_t g = 0; g < groups; g++) values[g] = apply(values[g], scales[g], offsets[g]);
    else
        for (int64_t g = 0; g < groups; g++, values += length)
            for (int64_t i = 0; i < length; i++)
                values[i] = apply(values[i], scales[g], offsets[g]);
}

static inline double scale_one(double value, double scale, double offset) {
    return fma(value, scale, offset);
}

/* Halving keeps a difference from overflowing. Under a scale of 0 the offset is code 0. */
static inline double unscale_one(double value, double scale, double offset) {
    const double half = fabs(value - offset) > DBL_MAX ? 0.5 : 1;
    const double difference = value * half - offset * half;
    return difference / (difference == 0 && scale == 0 ? 1 : scale * half);
}

static void scale_f64(double *values, int64_t groups, int64_t length, const double *scales,
                      const double *offsets) {
    apply_by_group(scale_one, values, groups, length, scales, offsets);
}

static void unscale(double *values, int64_t groups, int64_t length, const double *scales,
                    const double *offsets) {
    apply_by_group(unscale_one, values, groups, length, scales, offsets);
}

static inline void widen_each(const double *restrict values, int64_t count, double *restrict lows,
                              double *restrict highs) {
    for (int64_t i = 0; i < count; i++) {
        const double value = fabs(values[i]) <= DBL_MAX ? values[i] : NAN;
        lows[i] = value < lows[i] ? value : lows[i];
        highs[i] = value > highs[i] ? value : highs[i];
    }
}

static inline void widen_one(const double *values, int64_t count, double *low, double *high) {
    enum { PARTS = 16 };
    double lows[PARTS], highs[PARTS];
    for (int part = 0; part < PARTS; part++) lows[part] = *low, highs[part] = *high;
    int64_t done = 0;
    for (; done + PARTS <= count; done += PARTS) widen_each(values + done, PARTS, lows, highs);
    widen_each(values + done, count - done, lows, highs);
    for (int part = 0; part < PARTS; part++) {
        *low = lows[part] < *low ? lows[part] : *low;
        *high = highs[part] > *high ? highs[part] : *high;
    }
}

static void widen_ranges(const double *values, int64_t groups, int64_t length, double *lows,
                         double *highs) {
    if (length == 1)
        widen_each(values, groups, lows, highs);
    else
        for (int64_t g = 0; g < groups; g++)
            widen_one(values + g * length, length, &lows[g], &highs[g]);
}

static void fill_scales(snug_kernels *kernels) {
    kernels->scale_f32 = scale_f32;
    kernels->scale_f64 = scale_f64;
    kernels->unscale = unscale;
    kernels->widen_ranges = widen_ranges;
}
