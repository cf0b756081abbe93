/* The moments of a row. Besides vectors.h, the including file defines:
 *   multiply_add(a, b, c)       a * b + c, fused or not
 *   add_bytes(sums, bytes)      adds every byte to one lane or another
 *   add_squares(sums, bytes)    the same for their squares */

typedef struct {
    words sum, magnitudes, squares;
} running_moments;

SNUG_SPECIALISE void add_moments(snug_packing packing, running_moments *running, words elements) {
    if (packing == SNUG_FLOATS) {
        const floats values = (floats)elements;
        running->sum = (words)((floats)running->sum + values);
        running->magnitudes = (words)((floats)running->magnitudes + (floats)magnitudes_of(values));
        running->squares = (words)multiply_add(values, values, (floats)running->squares);
    } else if (packing == SNUG_BYTES) {
        running->sum = add_bytes(running->sum, elements);
        running->squares = add_squares(running->squares, elements);
    }
}

SNUG_SPECIALISE snug_moments total_moments(snug_packing packing, running_moments running) {
    if (packing == SNUG_FLOATS)
        return (snug_moments){total_floats((floats)running.sum),
                              total_floats((floats)running.magnitudes),
                              total_floats((floats)running.squares)};
    const double sum = total_words(running.sum);
    return (snug_moments){sum, sum, total_words(running.squares)};
}

static snug_moments centre_floats(float *values, const float *centre, int64_t count) {
    running_moments running = {0};
    for (int64_t i = 0; i < count; i += LANES) {
        const words centred = (words)(load_floats(values + i) - load_floats(centre + i));
        store_words(values + i, centred);
        add_moments(SNUG_FLOATS, &running, centred);
    }
    return total_moments(SNUG_FLOATS, running);
}

static snug_moments measure_bytes(const uint8_t *bytes, int64_t count) {
    running_moments running = {0};
    for (int64_t i = 0; i < count; i += (int64_t)sizeof(words))
        add_moments(SNUG_BYTES, &running, load_words(bytes + i));
    return total_moments(SNUG_BYTES, running);
}

/* A compiler vectorises this, and the mask tells it that there is no remainder. */
static int32_t bytes_dot_shorts(const uint8_t *bytes, const int16_t *factors, int64_t count) {
    int32_t sum = 0;
    for (int64_t i = 0; i < (count & -16); i++) sum += (int16_t)bytes[i] * factors[i];
    return sum;
}

static void fill_moments(snug_kernels *kernels) {
    kernels->bytes_dot_shorts = bytes_dot_shorts;
    kernels->centre_floats = centre_floats;
    kernels->measure_bytes = measure_bytes;
}
