/* The loops around the products in a search. The including file has included products.h, and
 * defines:
 *   multiply_add(a, b, c)       a * b + c, fused or not
 *   lanes_not_above(a, b)       a bit for each lane where a > b is false
 *   add_bytes(sums, bytes)      adds every byte to one lane or another
 *   add_squares(sums, bytes)    the same for their squares */

static snug_moments centre_floats(float *values, const float *centre, int64_t count) {
    floats sum = {0}, magnitudes = {0}, squares = {0};
    for (int64_t i = 0; i < count; i += LANES) {
        const floats centred = (floats)load_words(values + i) - (floats)load_words(centre + i);
        *(floats *)(values + i) = centred;
        sum += centred;
        magnitudes += (floats)((words)centred & INT32_MAX);
        squares = multiply_add(centred, centred, squares);
    }
    return (snug_moments){total_floats(sum), total_floats(magnitudes), total_floats(squares)};
}

static snug_moments measure_bytes(const uint8_t *bytes, int64_t count) {
    words sums = {0}, squares = {0};
    for (int64_t i = 0; i < count; i += (int64_t)sizeof(words)) {
        sums = add_bytes(sums, load_words(bytes + i));
        squares = add_squares(squares, load_words(bytes + i));
    }
    const double sum = total_words(sums);
    return (snug_moments){sum, sum, total_words(squares)};
}

static inline floats repeat_float(float value) {
    return (floats)repeat_word((int32_t)snug_f32_bits(value));
}

static bool screen(const snug_product *shape, const int32_t *sums, bool sums_are_floats,
                   const snug_row_terms *rows, const snug_panel_terms *queries,
                   uint64_t *restrict survivors) {
    uint64_t any = 0;
    for (int r = 0; r < shape->rows; r++) {
        const floats bias = repeat_float(rows[r].bias), scale = repeat_float(rows[r].product);
        const floats first = repeat_float(rows[r].first), second = repeat_float(rows[r].second);
        uint64_t passed = 0;
        for (int q = 0; q < shape->queries; q += LANES, sums += LANES) {
            const words raw = load_words(sums);
            const floats sum = sums_are_floats ? (floats)raw : __builtin_convertvector(raw, floats);
            floats bound = multiply_add(first, (floats)load_words(queries->first + q), bias);
            bound = multiply_add(second, (floats)load_words(queries->second + q), bound);
            bound = multiply_add(scale, sum * (floats)load_words(queries->product + q), bound);
            passed |= lanes_not_above(bound, (floats)load_words(queries->limit + q)) << q;
        }
        survivors[r] = passed;
        any |= passed;
    }
    return any != 0;
}

static void fill_screening(snug_kernels *kernels) {
    kernels->centre_floats = centre_floats;
    kernels->measure_bytes = measure_bytes;
    kernels->screen = screen;
}
