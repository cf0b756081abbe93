/* One line of a matrix against a vector, for f32 and f64. It builds on panels.h. */

enum { RUNNING_SUMS = 4 }; /* so that no addition waits for the last */

static inline void ask_for_upcoming(const snug_line *line, int64_t byte) {
    /* NOLINTNEXTLINE(performance-no-int-to-ptr): it may lie past the data */
    __builtin_prefetch((const void *)(line->upcoming + byte));
}

SNUG_SPECIALISE double value_at(bool wide, const uint8_t *values) {
    float narrow = 0;
    double value = 0;
    memcpy(wide ? (void *)&value : (void *)&narrow, values, wide ? 8 : 4);
    return wide ? value : narrow;
}

/* In f64, where four exact f32 sums have an exact total. */
SNUG_SPECIALISE double total_of(bool wide, const words *sums) {
    if (wide) {
        const doubles all =
            ((doubles)sums[0] + (doubles)sums[1]) + ((doubles)sums[2] + (doubles)sums[3]);
        double total = 0;
#pragma GCC unroll 8
        for (int lane = 0; lane < LANES / 2; lane++) total += all[lane];
        return total;
    }
    typedef float quad __attribute__((vector_size(16)));
    const floats all = ((floats)sums[0] + (floats)sums[1]) + ((floats)sums[2] + (floats)sums[3]);
    quad quads[LANES / 4];
    memcpy(quads, &all, sizeof quads);
#pragma GCC unroll 4
    for (int i = 1; i < LANES / 4; i++) quads[0] += quads[i];
    return ((double)quads[0][0] + quads[0][1]) + ((double)quads[0][2] + quads[0][3]);
}

SNUG_SPECIALISE words product_added(bool wide, words sums, words a, words b) {
    return wide ? f64_dot_step(sums, a, b) : float_dot_step(sums, a, b);
}

SNUG_SPECIALISE double dense_dot(bool wide, snug_line line, const uint8_t *vector) {
    const int64_t size = wide ? 8 : 4, bytes = line.count * size, step = sizeof(words);
    words sums[RUNNING_SUMS] = {{0}};
    int64_t at = 0;
    for (; at + RUNNING_SUMS * step <= bytes; at += RUNNING_SUMS * step) {
#pragma GCC unroll 4
        for (int i = 0; i < RUNNING_SUMS; i++) {
            const int64_t byte = at + i * step;
            if (i * step % SNUG_LINE_BYTES == 0) ask_for_upcoming(&line, byte);
            sums[i] = product_added(wide, sums[i], load_words(line.codes + byte),
                                    load_words(vector + byte));
        }
    }
    for (; at + step <= bytes; at += step) {
        ask_for_upcoming(&line, at);
        sums[0] =
            product_added(wide, sums[0], load_words(line.codes + at), load_words(vector + at));
    }
    double total = total_of(wide, sums);
    for (; at < bytes; at += size)
        total += value_at(wide, line.codes + at) * value_at(wide, vector + at);
    return total;
}

/* The last few values take the same steps as the others, so a sum's place does not change it. */
SNUG_SPECIALISE void add_dense_multiple(bool wide, snug_line line, const void *factor,
                                        uint8_t *sums) {
    const int64_t bytes = line.count * (wide ? 8 : 4), step = sizeof(words);
    const words factors = repeat_unit(wide, factor);
    int64_t at = 0;
    for (; at + step <= bytes; at += step) {
        ask_for_upcoming(&line, at);
        store_words(sums + at, product_added(wide, load_words(sums + at), factors,
                                             load_words(line.codes + at)));
    }
    if (at == bytes) return;
    words last_sums = {0}, last_values = {0};
    memcpy(&last_sums, sums + at, bytes - at);
    memcpy(&last_values, line.codes + at, bytes - at);
    last_sums = product_added(wide, last_sums, factors, last_values);
    memcpy(sums + at, &last_sums, bytes - at);
}

static bool dot_f32(const snug_line *line, const void *vector, double *total) {
    *total += dense_dot(false, *line, vector);
    return true;
}

static bool dot_f64(const snug_line *line, const void *vector, double *total) {
    *total += dense_dot(true, *line, vector);
    return true;
}

static void add_multiple_f32(const snug_line *line, const void *factor, void *sums) {
    add_dense_multiple(false, *line, factor, sums);
}

static void add_multiple_f64(const snug_line *line, const void *factor, void *sums) {
    add_dense_multiple(true, *line, factor, sums);
}

static void fill_lines(snug_matmul_kernels *kernels) {
    kernels->lines[SNUG_CODEC_F32] =
        (snug_line_kernels){.dot = dot_f32, .add_multiple = add_multiple_f32};
    kernels->lines[SNUG_CODEC_F64] =
        (snug_line_kernels){.dot = dot_f64, .add_multiple = add_multiple_f64};
}
