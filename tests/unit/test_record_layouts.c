/* snug/record.h on fields of every type, shape and layout: against a model that moves one bit at a
 * time, and against the field's tensor. */
#include "unit/support.h"

#include "snug/record.h"

enum { RECORDS = 3, MOST_BYTES = 1024, TRIALS = 3000 };

static uint64_t seed = 1;

static uint64_t random_bits(void) {
    seed = seed * 6364136223846793005u + 1442695040888963407u;
    return (seed ^ seed >> 29) * 0xBF58476D1CE4E5B9u >> 7 | seed >> 57 << 57;
}

static int below(int limit) { return (int)(random_bits() >> 20 & 0xFFFFFF) % limit; }
static unsigned perhaps(unsigned option) { return below(2) ? option : 0; }
static int round_up(int value, int unit) { return (value + unit - 1) / unit * unit; }

/* Records at the start of random bytes. The last one ends where its field does. */
typedef struct {
    uint8_t bytes[MOST_BYTES];
    snug_cursor cursor;
    snug_field field;
    int bits, column_bits, size;
} scene;

static bool has(const scene *s, unsigned option) { return s->field.options & option; }

static snug_type random_type(void) {
    static const snug_type usual[] = {SNUG_U8,  SNUG_I8,  SNUG_U16, SNUG_I16, SNUG_I32,
                                      SNUG_U64, SNUG_I64, SNUG_F32, SNUG_F64};
    if (below(3) == 0) return usual[below(SNUG_COUNT_OF(usual))];
    if (below(3) == 0) return (snug_type)(SNUG_BOOL + below(SNUG_E8M0 - SNUG_BOOL + 1));
    return below(2) ? SNUG_UINT(1 + below(32)) : SNUG_INT(2 + below(31));
}

static void make_matrix(scene *s, snug_type type) {
    static const unsigned paddings[] = {0, SNUG_FIELD_GLTF, SNUG_FIELD_STD140, SNUG_FIELD_STD430};
    const int rows = 2 + below(3), choice = below(5), dense = rows * s->bits;
    const int column_bits[] = {dense, round_up(dense, 32), round_up(dense, 128),
                               round_up(rows, 2) * s->bits, round_up(dense, 8) + 24};
    s->field = snug_field_matrix(&s->cursor, below(9), type, rows, paddings[choice % 4]);
    s->column_bits = column_bits[choice];
    if (choice == 4) s->field.column_stride = s->column_bits / 8;
}

static void make_scene(scene *s) {
    const bool is_word = below(8) == 0;
    const snug_type type = is_word ? below(2) ? SNUG_INT(10) : SNUG_UINT(10) : random_type();
    const snug_type_info *info = snug_type_describe(type);
    const int rows = is_word ? 3 + below(2) : 1 + below(4);
    s->bits = info->bits;
    s->column_bits = is_word ? 32 : rows * s->bits;
    s->field = snug_field_vector(&s->cursor, below(9), type, rows,
                                 rows > 2 ? perhaps(SNUG_FIELD_BGRA) : 0);
    if (is_word) s->field.options |= SNUG_FIELD_10_10_10_2;
    if (!is_word && below(3) == 0) make_matrix(s, type);
    if (is_word || s->bits % 8 == 0) s->field.options |= perhaps(SNUG_FIELD_BIG_ENDIAN);
    if (info->kind == SNUG_KIND_SIGNED || info->kind == SNUG_KIND_UNSIGNED)
        s->field.options |= perhaps(SNUG_FIELD_NORMALIZED);
    s->size = round_up(s->field.columns * s->column_bits, 8) / 8;
    const int64_t end = s->field.offset + s->size, stride = end + below(7);
    s->cursor = snug_cursor_over(s->bytes, (RECORDS - 1) * stride + end, stride);
    for (int i = 0; i < MOST_BYTES; i++) s->bytes[i] = (uint8_t)below(256);
}

static bool is_short_w(const scene *s, int component) {
    return has(s, SNUG_FIELD_10_10_10_2) && component == 3;
}

/* Where in the buffer a bit of a component's code is. */
static int64_t model_bit(const scene *s, int record, int component, int bit) {
    static const int bgra[] = {2, 1, 0, 3};
    const int row = component % s->field.rows, column = component / s->field.rows;
    const int slot = has(s, SNUG_FIELD_BGRA) ? bgra[row] : row;
    const bool is_word = has(s, SNUG_FIELD_10_10_10_2);
    int within = is_word ? slot * 10 + bit : bit;
    if (has(s, SNUG_FIELD_BIG_ENDIAN))
        within = (is_word ? 32 : s->bits) - 8 - within / 8 * 8 + within % 8;
    if (!is_word) within += column * s->column_bits + slot * s->bits;
    return (record * s->cursor.stride + s->field.offset) * 8 + within;
}

static void model_store(scene *s, int record, int component, uint64_t code) {
    for (int bit = 0; bit < (is_short_w(s, component) ? 2 : s->bits); bit++) {
        const int64_t at = model_bit(s, record, component, bit);
        s->bytes[at / 8] =
            (uint8_t)((s->bytes[at / 8] & ~(1 << at % 8)) | (code >> bit & 1) << at % 8);
    }
}

static uint64_t model_load(const scene *s, int record, int component) {
    uint64_t code = 0;
    for (int bit = 0; bit < (is_short_w(s, component) ? 2 : s->bits); bit++) {
        const int64_t at = model_bit(s, record, component, bit);
        code |= (uint64_t)(s->bytes[at / 8] >> at % 8 & 1) << bit;
    }
    return code;
}

/* The library's own reading of one code, as a tensor of rank 0. */
static snug_tensor *lone_element(const scene *s, int component, uint64_t *code) {
    const snug_type two_bits = s->field.type == SNUG_INT(10) ? SNUG_I2 : SNUG_U2;
    const snug_mapping mapping = {.type = SNUG_F64, .normalized = true};
    snug_tensor *plain, *mapped;
    assert_ok(snug_tensor_wrap(code, is_short_w(s, component) ? two_bits : s->field.type, 0, NULL,
                               &plain));
    if (!has(s, SNUG_FIELD_NORMALIZED)) return plain;
    assert_ok(snug_map(plain, &mapping, &mapped));
    snug_tensor_release(plain);
    return mapped;
}

static void assert_same(double a, double b) { assert_true(a == b || (isnan(a) && isnan(b))); }

static void check_getting(scene *s, int record, int component) {
    uint64_t code = model_load(s, record, component), natural = 7, expected_natural = 7;
    snug_tensor *element = lone_element(s, component, &code);
    double real = 7, expected_real = 7;
    int64_t integer = 7, expected_integer = 7;
    assert_ok(snug_field_get_f64(s->field, component, &real));
    assert_ok(snug_get_f64(element, NULL, &expected_real));
    assert_same(real, expected_real);
    const snug_status status = snug_field_get_i64(s->field, component, &integer);
    assert_int_equal(status, snug_get_i64(element, NULL, &expected_integer));
    assert_int_equal(integer, status == SNUG_OK ? expected_integer : 7);
    const snug_status natural_status = snug_field_get_u64(s->field, component, &natural);
    assert_int_equal(natural_status, snug_get_u64(element, NULL, &expected_natural));
    assert_int_equal(natural, natural_status == SNUG_OK ? expected_natural : 7);
    snug_tensor_release(element);
}

static void components_are_read_where_the_model_has_them(void **state) {
    (void)state;
    for (int trial = 0; trial < TRIALS; trial++) {
        scene s;
        make_scene(&s);
        const int record = below(RECORDS);
        assert_true(snug_cursor_seek(&s.cursor, record));
        assert_int_equal(snug_field_size(s.field), s.size);
        assert_int_equal(snug_field_records(s.field), RECORDS);
        for (int i = 0; i < s.field.rows * s.field.columns; i++) check_getting(&s, record, i);
    }
}

/* Mostly inside the type's range, and otherwise about its ends or absurd. */
static double random_value(const scene *s) {
    const snug_type_info *info = snug_type_describe(s->field.type);
    const double share = (double)(random_bits() >> 11) * 0x1p-53;
    const double top = has(s, SNUG_FIELD_NORMALIZED) ? 1 : fmin(info->highest, 1e20);
    const double hard[] = {top + 0.5,  top + 0.49, -top - 1.5,
                           -top - 0.5, -0.5,       -0.51,
                           top,        -top,       top * (1 + share / 3),
                           1e-50,      NAN,        0};
    return below(4) ? top * (below(3) ? share : -share) : hard[below(SNUG_COUNT_OF(hard))];
}

static void check_setting(scene *s, int record, int component) {
    uint64_t code = 0;
    snug_tensor *element = lone_element(s, component, &code);
    scene expected = *s;
    const double real = random_value(s);
    const int64_t integer = (int64_t)random_bits() >> below(64);
    const int kind = below(4);
    const snug_status wanted = kind == 0   ? snug_set_i64(element, NULL, integer)
                               : kind == 1 ? snug_set_u64(element, NULL, (uint64_t)integer)
                                           : snug_set_f64(element, NULL, real);
    const snug_status status = kind == 0 ? snug_field_set_i64(s->field, component, integer)
                               : kind == 1
                                   ? snug_field_set_u64(s->field, component, (uint64_t)integer)
                                   : snug_field_set_f64(s->field, component, real);
    snug_tensor_release(element);
    if (kind > 1 && s->field.type == SNUG_F16 && fabs(real) >= 65520) return; /* infinite */
    if (has(s, SNUG_FIELD_NORMALIZED) && s->bits == 64 && code == (uint64_t)INT64_MIN &&
        s->field.type == SNUG_I64)
        code++; /* the other code for -1 */
    if (wanted == SNUG_OK) model_store(&expected, record, component, code);
    if (status != wanted || memcmp(s->bytes, expected.bytes, MOST_BYTES) != 0)
        fail_msg("%s, options %u: kind %d, %.17g or %lld gives %d, not %d",
                 snug_type_describe(s->field.type)->name, s->field.options, kind, real,
                 (long long)integer, status, wanted);
}

static void setting_changes_only_its_own_bits_or_none(void **state) {
    (void)state;
    for (int trial = 0; trial < TRIALS; trial++) {
        scene s;
        make_scene(&s);
        const int record = below(RECORDS);
        snug_cursor_seek(&s.cursor, record);
        for (int i = 0; i < s.field.rows * s.field.columns; i++) check_setting(&s, record, i);
    }
}

static void check_tensor(scene *s, snug_tensor *tensor, int first, int count) {
    const bool is_rounded = has(s, SNUG_FIELD_NORMALIZED) && s->bits <= 24;
    assert_int_equal(snug_tensor_count(tensor), RECORDS * count);
    assert_false(snug_tensor_is_read_only(tensor));
    for (int i = 0; i < RECORDS * count; i++) {
        const int64_t position[] = {i / count, i % count % s->field.rows,
                                    i % count / s->field.rows};
        double actual = 0, expected = 0;
        snug_cursor_seek(&s->cursor, position[0]);
        assert_ok(snug_field_get_f64(s->field, first + i % count, &expected));
        assert_ok(snug_get_f64(tensor, position, &actual));
        assert_same(actual, is_rounded ? (float)expected : expected);
    }
    snug_tensor_release(tensor);
}

static void a_tensor_holds_every_record(void **state) {
    (void)state;
    for (int trial = 0; trial < TRIALS; trial++) {
        scene s;
        make_scene(&s);
        snug_cursor_seek(&s.cursor, below(RECORDS + 1));
        snug_tensor *tensor;
        const snug_status status = snug_field_tensor(s.field, &tensor);
        if (has(&s, SNUG_FIELD_10_10_10_2) && has(&s, SNUG_FIELD_BIG_ENDIAN)) {
            assert_int_equal(status, SNUG_ERROR_UNSUPPORTED);
        } else if (has(&s, SNUG_FIELD_10_10_10_2 | SNUG_FIELD_BGRA) && s.field.rows == 4) {
            assert_int_equal(status, SNUG_ERROR_UNSUPPORTED);
            assert_null(tensor);
            assert_ok(snug_field_part_tensor(s.field, 0, 3, &tensor));
            check_tensor(&s, tensor, 0, 3);
            assert_ok(snug_field_part_tensor(s.field, 3, 1, &tensor));
            check_tensor(&s, tensor, 3, 1);
        } else {
            assert_ok(status);
            check_tensor(&s, tensor, 0, s.field.rows * s.field.columns);
        }
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(components_are_read_where_the_model_has_them),
        cmocka_unit_test(setting_changes_only_its_own_bits_or_none),
        cmocka_unit_test(a_tensor_holds_every_record),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
