/* The exact element-wise operations. Plain C, compiled once for each instruction set. */

SNUG_SPECIALISE void prefetch_operands(const void *a, const void *b, const void *c, int64_t first,
                                       int64_t size) {
    const uintptr_t operands[] = {(uintptr_t)a, (uintptr_t)b, (uintptr_t)c};
#pragma GCC unroll 6
    for (int64_t line = 0; line < 3 * size / 4;
         line++) /* NOLINTNEXTLINE(performance-no-int-to-ptr) */
        __builtin_prefetch((const void *)(operands[line % 3] + first * size + SNUG_NEAR_AHEAD +
                                          line / 3 * SNUG_LINE_BYTES));
}

SNUG_SPECIALISE void map_f32(float (*operate)(float, float, float), bool streams, const float *a,
                             const float *b, const float *c, int64_t count,
                             float *restrict results) {
#pragma GCC unroll 4
    for (int64_t first = 0; first < count; first += SNUG_GROUP) {
        if (streams) prefetch_operands(a, b, c, first, sizeof *a);
        for (int64_t i = first; i < first + SNUG_GROUP; i++) results[i] = operate(a[i], b[i], c[i]);
    }
}

SNUG_SPECIALISE void map_f64(double (*operate)(double, double, double), bool streams,
                             const double *a, const double *b, const double *c, int64_t count,
                             double *restrict results) {
#pragma GCC unroll 4
    for (int64_t first = 0; first < count; first += SNUG_GROUP) {
        if (streams) prefetch_operands(a, b, c, first, sizeof *a);
        for (int64_t i = first; i < first + SNUG_GROUP; i++) results[i] = operate(a[i], b[i], c[i]);
    }
}

/* NOLINTBEGIN(bugprone-macro-parentheses): `real` is a type */
#define DEFINE_LOOP(name, suffix, real, streams, value)                                            \
    static inline real operate_##name##_##suffix(real a, real b, real c) {                         \
        (void)b, (void)c;                                                                          \
        return value;                                                                              \
    }                                                                                              \
    static void name##_##suffix(const real *a, const real *b, const real *c, int64_t count,        \
                                real *restrict results) {                                          \
        map_##suffix(operate_##name##_##suffix, streams, a, b ? b : a, c ? c : a, count, results); \
    }
/* NOLINTEND(bugprone-macro-parentheses) */
#define DEFINE_KERNEL(OP, suffix, real, value) DEFINE_LOOP(OP, suffix, real, false, value)
#define DEFINE_KERNELS(OP, value)                                                                  \
    DEFINE_KERNEL(OP, f32, float, value) DEFINE_KERNEL(OP, f64, double, value)
SNUG_FLOAT_OPERATORS(DEFINE_KERNELS)
DEFINE_KERNEL(IS_MISSING, f32, float, snug_f32_is_na(a) ? 1 : 0)
DEFINE_KERNEL(IS_MISSING, f64, double, snug_f64_is_na(a) ? 1 : 0)

/* X(inner, outer, value) */
#define CHAINS_AFTER(X, INNER, value)                                                              \
    X(INNER, ADD, (value) + c)                                                                     \
    X(INNER, SUBTRACT, (value)-c) X(INNER, SUBTRACT_FROM, c - (value)) X(INNER, MULTIPLY, (value)*c)
#define CHAINS(X)                                                                                  \
    CHAINS_AFTER(X, ADD, a + b)                                                                    \
    CHAINS_AFTER(X, SUBTRACT, a - b) CHAINS_AFTER(X, MULTIPLY, (a) * (b))
#define DEFINE_CHAIN(INNER, OUTER, value)                                                          \
    DEFINE_KERNELS(INNER##_THEN_##OUTER, value)                                                    \
    DEFINE_LOOP(STREAM_##INNER##_THEN_##OUTER, f32, float, true, value)                            \
    DEFINE_LOOP(STREAM_##INNER##_THEN_##OUTER, f64, double, true, value)
CHAINS(DEFINE_CHAIN)

/* A compiler will not vectorise sqrt, which may set errno. */
static void SQRT_f32(const float *a, const float *b, const float *c, int64_t count,
                     float *results) {
    (void)b, (void)c;
    for (int64_t i = 0; i < count; i += LANES)
        store_words(results + i, (words)quick_float_roots(load_floats(a + i)));
}

static void SQRT_f64(const double *a, const double *b, const double *c, int64_t count,
                     double *results) {
    (void)b, (void)c;
    for (int64_t i = 0; i < count; i += LANES / 2)
        store_words(results + i, (words)double_roots((doubles)load_words(a + i)));
}

static void to_integers(snug_type type, const void *values, int64_t count,
                        int64_t *restrict integers) {
    if (type == SNUG_F32)
        for (int64_t i = 0; i < count; i++) integers[i] = (int32_t)((const float *)values)[i];
    else
        for (int64_t i = 0; i < count; i++) integers[i] = (int64_t)((const double *)values)[i];
}

static void fill_operators(snug_expression_kernels *kernels) {
#define LIST_KERNELS(OP, value)                                                                    \
    kernels->f32[SNUG_##OP] = OP##_f32, kernels->f64[SNUG_##OP] = OP##_f64;
    SNUG_FLOAT_OPERATORS(LIST_KERNELS)
    LIST_KERNELS(IS_MISSING, )
    LIST_KERNELS(SQRT, )
#define LIST_CHAIN(INNER, OUTER, value)                                                            \
    kernels->chains[SNUG_##INNER][SNUG_##OUTER] =                                                  \
        (snug_chain){INNER##_THEN_##OUTER##_f32, INNER##_THEN_##OUTER##_f64};                      \
    kernels->streaming_chains[SNUG_##INNER][SNUG_##OUTER] =                                        \
        (snug_chain){STREAM_##INNER##_THEN_##OUTER##_f32, STREAM_##INNER##_THEN_##OUTER##_f64};
    CHAINS(LIST_CHAIN)
    kernels->to_integers = to_integers;
}
