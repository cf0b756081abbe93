/* snug/record.h: cursors, the layouts of the graphics standards, and accesses that fail whole. */
#include "unit/support.h"

#include "snug/record.h"

#define assert_bytes(actual, ...)                                                                  \
    assert_memory_equal(actual, ((uint8_t[]){__VA_ARGS__}), sizeof((uint8_t[]){__VA_ARGS__}))

static uint8_t bytes[128];
static snug_cursor cursor;

static int reset(void **state) {
    (void)state;
    memset(bytes, 0xEE, sizeof bytes);
    cursor = snug_cursor_over(bytes, 100, 16);
    return 0;
}

static snug_field vector(snug_type type, int length, unsigned options) {
    return snug_field_vector(&cursor, 0, type, length, options);
}

static void assert_untouched(void) {
    for (size_t i = 0; i < sizeof bytes; i++) assert_int_equal(bytes[i], 0xEE);
}

static void fields_follow_their_cursor(void **state) {
    (void)state;
    const snug_field first = snug_field_vector(&cursor, 1, SNUG_I16, 2, SNUG_FIELD_BIG_ENDIAN);
    const snug_field second = snug_field_vector(&cursor, 5, SNUG_F16, 2, 0);
    assert_true(snug_cursor_seek(&cursor, 1) && snug_cursor_next(&cursor));
    assert_ptr_equal(snug_field_buffer(second), bytes);
    assert_int_equal(snug_field_offset(second), 5);
    assert_int_equal(snug_field_byte_offset(second), 37);
    assert_int_equal(snug_field_size(second), 4);
    assert_ok(snug_field_set_vec2i(first, snug_vec2i_of(0x1234, -2)));
    assert_ok(snug_field_set_vec2f(second, snug_vec2f_of(1, -2)));
    assert_bytes(bytes + 32, 0xEE, 0x12, 0x34, 0xFF, 0xFE, 0x00, 0x3C, 0x00, 0xC0, 0xEE);
    cursor.offset = 34;
    int64_t value = 0;
    assert_ok(snug_field_get_i64(first, 0, &value));
    assert_int_equal(value, -2);
}

static void an_access_out_of_bounds_fails_whole(void **state) {
    (void)state;
    const snug_field field = snug_field_vector(&cursor, 3, SNUG_F32, 3, 0);
    const int64_t outside[] = {86, 100, -4, INT64_MAX, INT64_MAX - 5, INT64_MIN};
    snug_vec3f v = {1, 2, 3};
    for (size_t i = 0; i < SNUG_COUNT_OF(outside); i++) {
        cursor.offset = outside[i];
        assert_int_equal(snug_field_set_vec3f(field, v), SNUG_ERROR_BOUNDS);
        assert_int_equal(snug_field_set_f64(field, 0, 1), SNUG_ERROR_BOUNDS);
        assert_int_equal(snug_field_get_vec3f(field, &v), SNUG_ERROR_BOUNDS);
    }
    const int64_t absent[] = {7, -1, INT64_MAX, INT64_MIN, (int64_t)1 << 60};
    for (size_t i = 0; i < SNUG_COUNT_OF(absent); i++) {
        assert_false(snug_cursor_seek(&cursor, absent[i]) || snug_cursor_next(&cursor));
        assert_int_equal(snug_field_set_vec3f(field, v), SNUG_ERROR_BOUNDS);
    }
    assert_untouched();
    assert_true(v.x == 1);
    cursor.offset = 85;
    assert_ok(snug_field_set_vec3f(field, v));
    assert_bytes(bytes + 98, 0x40, 0x40, 0xEE);
}

static void a_value_that_does_not_fit_fails_whole(void **state) {
    (void)state;
    const snug_field snorm = vector(SNUG_I8, 2, SNUG_FIELD_NORMALIZED);
    snug_vec2i v = {1, 2};
    const snug_status statuses[] = {
        snug_field_set_vec2i(vector(SNUG_I8, 2, 0), snug_vec2i_of(1, 128)),
        snug_field_set_vec2i(vector(SNUG_I16, 2, 0), snug_vec2i_of(1, -32769)),
        snug_field_set_vec2l(vector(SNUG_I32, 2, 0), snug_vec2l_of(1, (int64_t)1 << 31)),
        snug_field_set_vec2l(vector(SNUG_U64, 2, 0), snug_vec2l_of(1, -1)),
        snug_field_set_vec2d(vector(SNUG_I64, 2, 0), snug_vec2d_of(1, 0x1p63)),
        snug_field_set_vec2i(vector(SNUG_F16, 2, 0), snug_vec2i_of(1, 65520)),
        snug_field_set_vec2f(vector(SNUG_U8, 2, SNUG_FIELD_CLAMPED), snug_vec2f_of(1, NAN)),
        snug_field_set_vec2f(snorm, snug_vec2f_of(1, -1.01f)),
        snug_field_set_vec4i(vector(SNUG_UINT(10), 4, SNUG_FIELD_10_10_10_2), snug_vec4i_all(4)),
        snug_field_get_vec2i(vector(SNUG_I64, 2, 0), &v),
        snug_field_get_vec2i(snorm, &v)};
    for (size_t i = 0; i < SNUG_COUNT_OF(statuses); i++)
        assert_int_equal(statuses[i], SNUG_ERROR_VALUE);
    assert_untouched();
    assert_true(v.x == 1 && v.y == 2);
}

static void clamping_is_asked_for(void **state) {
    (void)state;
    const unsigned clamped = SNUG_FIELD_CLAMPED, normalized = clamped | SNUG_FIELD_NORMALIZED;
    assert_ok(
        snug_field_set_vec3f(vector(SNUG_I8, 3, normalized), snug_vec3f_of(-9, INFINITY, 0.5f)));
    assert_bytes(bytes, 0x81, 0x7F, 0x40);
    assert_ok(snug_field_set_vec2l(vector(SNUG_U8, 2, clamped), snug_vec2l_of(-1, INT64_MAX)));
    assert_bytes(bytes, 0x00, 0xFF);
    assert_ok(snug_field_set_vec2i(vector(SNUG_F16, 2, clamped), snug_vec2i_of(70000, -70000)));
    assert_bytes(bytes, 0xFF, 0x7B, 0xFF, 0xFB);
}

static void the_widest_normalized_integers_reach_their_ends(void **state) {
    (void)state;
    snug_vec2l codes = {0, 0};
    assert_ok(
        snug_field_set_vec2d(vector(SNUG_I64, 2, SNUG_FIELD_NORMALIZED), snug_vec2d_of(1, -1)));
    assert_ok(snug_field_get_vec2l(vector(SNUG_I64, 2, 0), &codes));
    assert_true(codes.x == INT64_MAX && codes.y == -INT64_MAX);
}

static void floats_are_rounded_once(void **state) {
    (void)state;
    const snug_vec4d values = {1 + 0x1p-11, 1 + 0x1p-11 + 0x1p-40, 0x1p-24, 65520};
    assert_ok(snug_field_set_vec4d(vector(SNUG_F16, 4, 0), values));
    assert_bytes(bytes, 0x00, 0x3C, 0x01, 0x3C, 0x01, 0x00, 0x00, 0x7C);
    const int64_t past_a_tie = ((int64_t)1 << 60) + ((int64_t)1 << 36) + 1;
    const snug_type types[] = {SNUG_F32, SNUG_I64};
    for (size_t i = 0; i < SNUG_COUNT_OF(types); i++) {
        snug_vec2f v = {0, 0};
        assert_ok(
            snug_field_set_vec2l(vector(types[i], 2, 0), snug_vec2l_of(past_a_tie, -past_a_tie)));
        assert_ok(snug_field_get_vec2f(vector(types[i], 2, 0), &v));
        assert_true(v.x == 0x1p60f + 0x1p37f && v.y == -v.x);
    }
}

static void packed_words_are_vulkans(void **state) {
    (void)state;
    const unsigned word = SNUG_FIELD_10_10_10_2;
    assert_ok(snug_field_set_vec4i(vector(SNUG_UINT(10), 4, word), snug_vec4i_of(1023, 0, 1, 2)));
    assert_bytes(bytes, 0xFF, 0x03, 0x10, 0x80, 0xEE);
    assert_ok(snug_field_set_vec3i(vector(SNUG_INT(10), 3, word | SNUG_FIELD_BGRA),
                                   snug_vec3i_of(-512, 0, 511)));
    assert_bytes(bytes, 0xFF, 0x01, 0x00, 0xA0, 0xEE);
    snug_vec4f v = {0, 0, 0, 0};
    assert_ok(snug_field_get_vec4f(vector(SNUG_INT(10), 4, word | SNUG_FIELD_NORMALIZED), &v));
    assert_true(snug_vec4f_equal(v, snug_vec4f_of(1, 0, -1, -1)));
}

static void matrices_are_padded_as_the_standards_say(void **state) {
    (void)state;
    static const struct {
        snug_type type;
        int size;
        unsigned padding;
        int bytes;
    } cases[] = {{SNUG_U8, 2, SNUG_FIELD_GLTF, 8},
                 {SNUG_I8, 3, SNUG_FIELD_GLTF, 12},
                 {SNUG_I16, 3, SNUG_FIELD_GLTF, 24},
                 {SNUG_F32, 2, SNUG_FIELD_STD140, 32},
                 {SNUG_F32, 3, SNUG_FIELD_STD140, 48},
                 {SNUG_F64, 3, SNUG_FIELD_STD140, 96},
                 {SNUG_F32, 2, SNUG_FIELD_STD430, 16},
                 {SNUG_F32, 3, SNUG_FIELD_STD430, 48},
                 {SNUG_F32, 3, 0, 36}};
    for (size_t i = 0; i < SNUG_COUNT_OF(cases); i++) {
        const snug_field field =
            snug_field_matrix(&cursor, 0, cases[i].type, cases[i].size, cases[i].padding);
        assert_int_equal(snug_field_size(field), cases[i].bytes);
    }
    assert_int_equal(snug_field_size(vector(SNUG_F32, 3, SNUG_FIELD_STD140)), 12);
    const snug_field field = snug_field_matrix(&cursor, 0, SNUG_U8, 2, SNUG_FIELD_GLTF);
    assert_ok(snug_field_set_mat2f(field, snug_mat2f_of(1, 2, 3, 4)));
    assert_bytes(bytes, 1, 3, 0xEE, 0xEE, 2, 4, 0xEE, 0xEE);
    assert_ok(snug_field_set_f32(field, snug_field_component(field, 0, 1), 9));
    snug_mat2d m = snug_mat2d_zero();
    assert_ok(snug_field_get_mat2d(field, &m));
    assert_true(snug_mat2d_equal(m, snug_mat2d_of(1, 9, 3, 4)));
}

static void misuse_is_named(void **state) {
    (void)state;
    snug_field narrow = snug_field_matrix(&cursor, 0, SNUG_F32, 3, 0);
    narrow.column_stride = 11;
    const struct {
        snug_field field;
        const char *words;
    } cases[] = {{snug_field_vector(NULL, 0, SNUG_F32, 2, 0), "no cursor"},
                 {snug_field_vector(&cursor, -1, SNUG_F32, 2, 0), "offset is negative"},
                 {narrow, "column stride"},
                 {vector(SNUG_Q4_0, 2, 0), "block"},
                 {vector(SNUG_UINT(40), 2, 0), "unknown"},
                 {vector(SNUG_F32, 5, 0), "up to 4"},
                 {vector(SNUG_F32, 0, 0), "up to 4"},
                 {vector(SNUG_F32, 2, 256), "unknown option"},
                 {vector(SNUG_F32, 2, SNUG_FIELD_GLTF | SNUG_FIELD_STD140), "padding"},
                 {vector(SNUG_F16, 2, SNUG_FIELD_NORMALIZED), "only integers"},
                 {vector(SNUG_U8, 2, SNUG_FIELD_BGRA), "3 or 4"},
                 {vector(SNUG_U8, 4, SNUG_FIELD_10_10_10_2), "SNUG_INT(10)"},
                 {vector(SNUG_U4, 2, SNUG_FIELD_BIG_ENDIAN), "whole bytes"}};
    for (size_t i = 0; i < SNUG_COUNT_OF(cases); i++) {
        snug_tensor *tensor;
        assert_int_equal(snug_field_set_f64(cases[i].field, 0, 1), SNUG_ERROR_ARGUMENT);
        assert_int_equal(snug_field_tensor(cases[i].field, &tensor), SNUG_ERROR_ARGUMENT);
        assert_int_equal(snug_field_records(cases[i].field), 0);
        assert_non_null(
            strstr(snug_field_error(cases[i].field, SNUG_ERROR_ARGUMENT), cases[i].words));
    }
    const snug_field four = vector(SNUG_F32, 4, 0);
    assert_int_equal(snug_field_set_vec3f(four, snug_vec3f_zero()), SNUG_ERROR_SHAPE);
    assert_int_equal(snug_field_set_mat2f(four, snug_mat2f_zero()), SNUG_ERROR_SHAPE);
    assert_int_equal(snug_field_set_f32(four, 4, 0), SNUG_ERROR_SHAPE);
    assert_int_equal(snug_field_set_f32(four, snug_field_component(four, 0, 1), 0),
                     SNUG_ERROR_SHAPE);
    assert_int_equal(snug_field_get_vec4f(four, NULL), SNUG_ERROR_ARGUMENT);
    assert_untouched();
}

static void a_constant_buffer_is_never_written(void **state) {
    (void)state;
    cursor = snug_cursor_over_const(bytes, 100, 16);
    snug_tensor *tensor;
    assert_int_equal(snug_field_set_f32(vector(SNUG_F32, 2, 0), 0, 1), SNUG_ERROR_READ_ONLY);
    assert_ok(snug_field_tensor(vector(SNUG_U8, 2, SNUG_FIELD_NORMALIZED), &tensor));
    assert_true(snug_tensor_is_read_only(tensor));
    snug_tensor_release(tensor);
    assert_untouched();
}

static void a_tensor_is_written_in_place(void **state) {
    (void)state;
    cursor = snug_cursor_over(bytes, 9, 5);
    snug_tensor *colours, *values;
    assert_ok(snug_field_tensor(
        snug_field_vector(&cursor, 1, SNUG_U8, 3, SNUG_FIELD_BGRA | SNUG_FIELD_NORMALIZED),
        &colours));
    assert_ok(snug_tensor_wrap((float[]){1, 0, 0.2f, 0, 0.4f, 1}, SNUG_F32, 2, (int64_t[]){2, 3},
                               &values));
    assert_ok(snug_convert_into(values, colours, NULL));
    assert_bytes(bytes, 0xEE, 51, 0, 255, 0xEE, 0xEE, 255, 102, 0, 0xEE);
    snug_tensor_release(values);
    snug_tensor_release(colours);
}

static void a_buffer_may_hold_one_record_or_none(void **state) {
    (void)state;
    const struct {
        snug_cursor cursor;
        int64_t records;
    } cases[] = {{snug_cursor_over(NULL, 0, 8), 0},
                 {snug_cursor_over(bytes, 11, 12), 0},
                 {snug_cursor_over(bytes, 100, 0), 1},
                 {snug_cursor_over(bytes, 100, INT64_MAX), 1}};
    for (size_t i = 0; i < SNUG_COUNT_OF(cases); i++) {
        snug_tensor *tensor;
        cursor = cases[i].cursor;
        assert_ok(snug_field_tensor(snug_field_vector(&cursor, 4, SNUG_F32, 2, 0), &tensor));
        assert_int_equal(snug_tensor_layout(tensor)->shape[0], cases[i].records);
        assert_false(snug_cursor_next(&cursor));
        snug_tensor_release(tensor);
    }
}

/* No byte is touched, so they need not exist. */
static void offsets_have_64_bits(void **state) {
    (void)state;
    cursor = snug_cursor_over(bytes, (int64_t)1 << 40, 16);
    const snug_field field = snug_field_vector(&cursor, (int64_t)1 << 33, SNUG_F32, 4, 0);
    assert_true(snug_cursor_seek(&cursor, (int64_t)1 << 31));
    assert_int_equal(snug_field_byte_offset(field), (int64_t)5 << 33);
    assert_int_equal(snug_field_records(field), (int64_t)127 << 29);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup(fields_follow_their_cursor, reset),
        cmocka_unit_test_setup(an_access_out_of_bounds_fails_whole, reset),
        cmocka_unit_test_setup(a_value_that_does_not_fit_fails_whole, reset),
        cmocka_unit_test_setup(clamping_is_asked_for, reset),
        cmocka_unit_test_setup(the_widest_normalized_integers_reach_their_ends, reset),
        cmocka_unit_test_setup(floats_are_rounded_once, reset),
        cmocka_unit_test_setup(packed_words_are_vulkans, reset),
        cmocka_unit_test_setup(matrices_are_padded_as_the_standards_say, reset),
        cmocka_unit_test_setup(misuse_is_named, reset),
        cmocka_unit_test_setup(a_constant_buffer_is_never_written, reset),
        cmocka_unit_test_setup(a_tensor_is_written_in_place, reset),
        cmocka_unit_test_setup(a_buffer_may_hold_one_record_or_none, reset),
        cmocka_unit_test_setup(offsets_have_64_bits, reset),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
