/* More than 2^32 elements, rows and bytes. Values repeat with a period that does not divide 2^32,
 * so a position that wraps reads another value. A few are planted, and larger than the rest. */
#include "unit/support.h"

#include <stdio.h>
#include <string.h>

#define WRAP (INT64_C(1) << 32)
#define COUNT (WRAP + 4096)
#define PEAK (WRAP + 1001)
enum { PERIOD = 11, WIDTH = 64 };

static const struct {
    int64_t position;
    uint8_t value;
} planted[] = {{5, 14}, {6, 13}, {7, 13}, {PEAK, 15}, {COUNT - 1, 14}};

/* The codes, of 4 or 8 bits, are written here byte by byte. */
static snug_tensor *new_values(snug_type type) {
    const int bits = snug_type_describe(type)->bits;
    const int64_t size = COUNT * bits / 8;
    snug_tensor *tensor;
    assert_ok(snug_tensor_new(NULL, type, 1, (int64_t[]){COUNT}, &tensor));
    uint8_t *bytes = snug_tensor_data(tensor);
    for (int i = 0; i < PERIOD; i++)
        bytes[i] = (uint8_t)(bits == 8 ? i : 2 * i % PERIOD | (2 * i + 1) % PERIOD << 4);
    for (int64_t done = PERIOD; done < size; done *= 2)
        memcpy(bytes + done, bytes, snug_min(done, size - done));
    for (size_t i = 0; i < SNUG_COUNT_OF(planted); i++) {
        const int64_t bit = planted[i].position * bits;
        bytes[bit / 8] &= (uint8_t) ~(15 << bit % 8);
        bytes[bit / 8] |= (uint8_t)(planted[i].value << bit % 8);
    }
    return tensor;
}

static uint8_t value_at(int64_t position) {
    for (size_t i = 0; i < SNUG_COUNT_OF(planted); i++)
        if (planted[i].position == position) return planted[i].value;
    return (uint8_t)(position % PERIOD);
}

/* Checks every element of an i8 vector, and releases it. */
static void assert_holds_the_values(snug_tensor *tensor) {
    enum { STRETCH = 256 * PERIOD };
    uint8_t usual[STRETCH];
    for (int i = 0; i < STRETCH; i++) usual[i] = (uint8_t)(i % PERIOD);
    assert_int_equal(snug_tensor_count(tensor), COUNT);
    const uint8_t *bytes = snug_tensor_data(tensor);
    assert_non_null(bytes);
    for (int64_t first = 0; first < COUNT; first += STRETCH) {
        const int64_t length = snug_min(STRETCH, COUNT - first);
        if (memcmp(bytes + first, usual, length) == 0) continue;
        for (int64_t i = first; i < first + length; i++) assert_int_equal(bytes[i], value_at(i));
    }
    for (size_t i = 0; i < SNUG_COUNT_OF(planted); i++)
        assert_int_equal(bytes[planted[i].position], planted[i].value);
    snug_tensor_release(tensor);
}

/* Checks a result's bytes, and releases it. */
static void assert_result(snug_tensor *result, const void *expected, size_t bytes) {
    assert_int_equal(snug_tensor_bytes(result), bytes);
    assert_memory_equal(snug_tensor_data(result), expected, bytes);
    snug_tensor_release(result);
}

/* ---- Tests of a u4 vector ---- */

static int make_nibbles(void **state) {
    *state = new_values(SNUG_U4);
    return 0;
}

static int release_nibbles(void **state) {
    snug_tensor_release(*state);
    return 0;
}

static void every_element_is_converted(void **state) {
    snug_tensor *bytes;
    assert_ok(snug_convert(*state, SNUG_I8, NULL, &bytes));
    assert_holds_the_values(bytes);
}

static void narrowing_counts_what_it_clips(void **state) {
    int64_t above_one = COUNT / PERIOD * (PERIOD - 2) + snug_max(COUNT % PERIOD - 2, 0);
    for (size_t i = 0; i < SNUG_COUNT_OF(planted); i++)
        above_one += planted[i].position % PERIOD < 2;
    snug_report report;
    snug_tensor *narrow;
    assert_ok(snug_convert(*state, SNUG_U1, &(snug_convert_options){.report = &report}, &narrow));
    assert_int_equal(report.clipped, above_one);
    const uint8_t *bits = snug_tensor_data(narrow);
    for (int64_t i = WRAP - 4096; i < COUNT; i++)
        assert_int_equal(bits[i / 8] >> i % 8 & 1, value_at(i) > 0);
    snug_tensor_release(narrow);
}

static void views_and_gathers_reach_the_end(void **state) {
    const int64_t positions[] = {PEAK, PEAK - WRAP};
    const uint8_t both = (uint8_t)(value_at(positions[0]) | value_at(positions[1]) << 4);
    snug_tensor *indices, *view, *chosen;
    assert_ok(snug_tensor_wrap_const(positions, SNUG_I64, 1, (int64_t[]){2}, &indices));
    assert_ok(snug_gather(*state, 0, indices, NULL, &chosen));
    assert_result(chosen, &both, 1);
    assert_ok(snug_slice(*state, 0, PEAK, 2, -WRAP, &view));
    assert_ok(snug_convert(view, SNUG_U4, NULL, &chosen));
    assert_result(chosen, &both, 1);
    snug_tensor_release(view);
    snug_tensor_release(indices);
}

static void assert_evaluates_to(const char *text, const snug_tensor *x, int64_t expected) {
    snug_expr *expr;
    snug_tensor *result;
    assert_ok(snug_expr_parse(text, 1, &(snug_binding){"x", x}, &expr));
    assert_ok(snug_evaluate(expr, NULL, &result));
    assert_result(result, &expected, sizeof expected);
    snug_expr_release(expr);
}

static void every_element_is_summed(void **state) {
    const int64_t rest = COUNT % PERIOD;
    int64_t sum = COUNT / PERIOD * (PERIOD * (PERIOD - 1) / 2) + rest * (rest - 1) / 2;
    for (size_t i = 0; i < SNUG_COUNT_OF(planted); i++)
        sum += planted[i].value - planted[i].position % PERIOD;
    assert_evaluates_to("sum(x)", *state, sum);
    assert_evaluates_to("argmax(x)", *state, PEAK);
}

static void assert_nearest(const snug_tensor *values, int64_t width, const uint8_t *query,
                           int64_t k, const int64_t *rows, const double *distances) {
    snug_tensor *matrix, *queries, *found_rows, *found_distances;
    snug_index *index;
    assert_ok(snug_reshape(values, 2, (int64_t[]){-1, width}, &matrix));
    assert_ok(snug_index_new(matrix, NULL, &index));
    assert_ok(snug_tensor_wrap_const(query, SNUG_U8, 2, (int64_t[]){1, width}, &queries));
    assert_ok(snug_index_nearest(index, queries, k, NULL, &found_rows, &found_distances));
    assert_result(found_rows, rows, k * sizeof *rows);
    assert_result(found_distances, distances, k * sizeof *distances);
    snug_index_release(index);
    snug_tensor_release(queries);
    snug_tensor_release(matrix);
}

/* Only one row has a 15. */
static void the_nearest_row_starts_past_2_to_the_32(void **state) {
    uint8_t query[WIDTH];
    for (int i = 0; i < WIDTH; i++) query[i] = value_at(PEAK / WIDTH * WIDTH + i);
    query[PEAK % WIDTH] += 2;
    assert_nearest(*state, WIDTH, query, 1, (int64_t[]){PEAK / WIDTH}, (double[]){2});
}

static void the_nearest_row_is_numbered_past_2_to_the_32(void **state) {
    assert_nearest(*state, 1, (uint8_t[]){15}, 3, (int64_t[]){PEAK, 5, COUNT - 1},
                   (double[]){0, 1, 1});
}

/* ---- Files ---- */

/* A small tensor follows the large one, so it starts past 2^32 bytes. */
static void files_of_more_than_4_gib_come_back(void **state) {
    (void)state;
    static const char *const names[] = {"huge.npy", "huge.npz", "huge.safetensors", "huge.gguf"};
    static const int8_t tail[] = {1, 2, 3};
    snug_tensor *large = new_values(SNUG_I8), *small, *loaded;
    assert_ok(snug_tensor_wrap_const(tail, SNUG_I8, 1, (int64_t[]){sizeof tail}, &small));
    const snug_member members[] = {{.name = "large", .tensor = large},
                                   {.name = "small", .tensor = small}};
    for (size_t i = 0; i < SNUG_COUNT_OF(names); i++) {
        const test_path path = temporary_path(names[i]);
        const bool holds_several = i > 0;
        assert_ok(snug_save_all(path.text, holds_several ? 2 : 1, members, NULL));
        assert_ok(snug_load(path.text, holds_several ? "large" : NULL, &loaded));
        assert_holds_the_values(loaded);
        if (holds_several) {
            assert_ok(snug_load(path.text, "small", &loaded));
            assert_result(loaded, tail, sizeof tail);
        }
        remove(path.text);
    }
    snug_tensor_release(small);
    snug_tensor_release(large);
}

int main(void) {
    const struct CMUnitTest in_memory[] = {
        cmocka_unit_test(every_element_is_converted),
        cmocka_unit_test(narrowing_counts_what_it_clips),
        cmocka_unit_test(views_and_gathers_reach_the_end),
        cmocka_unit_test(every_element_is_summed),
        cmocka_unit_test(the_nearest_row_starts_past_2_to_the_32),
        cmocka_unit_test(the_nearest_row_is_numbered_past_2_to_the_32),
    };
    const struct CMUnitTest in_files[] = {cmocka_unit_test(files_of_more_than_4_gib_come_back)};
    const int failures = cmocka_run_group_tests(in_memory, make_nibbles, release_nibbles);
    return failures + cmocka_run_group_tests(in_files, NULL, NULL);
}
