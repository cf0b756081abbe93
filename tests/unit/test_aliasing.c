/* Fields of the same records are not aliases, and operations between them make no copy. */
#include "unit/support.h"

#include "core/tensor.h"

#include <string.h>

enum { BYTES = 160 };

static int64_t random_below(int64_t limit) {
    static uint64_t state = 1;
    state = state * 6364136223846793005U + 1442695040888963407U;
    return (int64_t)(state >> 33) % limit;
}

/* Its strides are often multiples of `record`, in either direction. */
static snug_tensor *random_view(uint8_t *bytes, int64_t record) {
    const int64_t skipped = random_below(3);
    snug_buffer *buffer;
    snug_tensor *view = NULL;
    assert_ok(snug_buffer_wrap(bytes + skipped, BYTES - skipped, NULL, &buffer));
    for (snug_status status = SNUG_ERROR_BOUNDS; status != SNUG_OK;) {
        const int bits = 1 + (int)random_below(16);
        snug_layout layout = {SNUG_UINT(bits), (int)random_below(4),
                              .offset_bits = random_below(600)};
        for (int axis = 0; axis < layout.rank; axis++) {
            const int64_t strides[] = {record, 2 * record, -3 * record,
                                       bits,   -bits,      random_below(99)};
            layout.shape[axis] = 1 + random_below(4);
            layout.strides_bits[axis] = strides[random_below(SNUG_COUNT_OF(strides))];
        }
        status = snug_tensor_view(buffer, &layout, &view);
    }
    snug_buffer_release(buffer);
    return view;
}

/* Sets `mark` in each unit that the view has a bit in, and says whether one had another mark. */
static bool mark_units(const snug_tensor *view, const uint8_t *bytes, int unit_bits, uint8_t mark,
                       uint8_t *marks) {
    const snug_layout *layout = &view->layout;
    bool meets = false;
    for (int64_t element = 0; element < view->count; element++) {
        int64_t first = 8 * (view->buffer->data - bytes) + layout->offset_bits;
        for (int64_t axis = 0, rest = element; axis < layout->rank; rest /= layout->shape[axis++])
            first += rest % layout->shape[axis] * layout->strides_bits[axis];
        for (int64_t bit = first; bit < first + view->type->info.bits; bit++)
            meets |= (marks[bit / unit_bits] |= mark) != mark;
    }
    return meets;
}

static void views_that_meet_are_never_missed(void **state) {
    (void)state;
    uint8_t bytes[BYTES];
    int interleaved = 0;
    for (int trial = 0; trial < 50000; trial++) {
        const int64_t record = trial % 3 ? 8 * (1 + random_below(12)) : 9 + random_below(80);
        const int unit_bits = trial % 2 ? 1 : 8;
        snug_tensor *a = random_view(bytes, record), *b = random_view(bytes, record);
        uint8_t marks[8 * BYTES] = {0};
        mark_units(a, bytes, unit_bits, 1, marks);
        const bool meet = mark_units(b, bytes, unit_bits, 2, marks);
        const bool may_meet = snug_codes_may_meet(a, b, unit_bits);
        assert_true(may_meet || !meet);
        assert_true(may_meet == snug_codes_may_meet(b, a, unit_bits));
        const uint8_t *first = memchr(marks, 2, sizeof marks),
                      *last = memrchr(marks, 2, sizeof marks);
        interleaved += !may_meet && memchr(first, 1, last - first);
        snug_tensor_release(a);
        snug_tensor_release(b);
    }
    assert_true(interleaved > 1000);
}

enum { RECORDS = 50000, RECORD_BYTES = 32 };

static snug_tensor *field(const snug_buffer *buffer, snug_type type, int64_t first_bit,
                          int64_t length) {
    const snug_layout layout = {type,
                                2,
                                {RECORDS, length},
                                {(int64_t)8 * RECORD_BYTES, snug_type_describe(type)->bits},
                                .offset_bits = first_bit};
    snug_tensor *view;
    assert_ok(snug_tensor_view(buffer, &layout, &view));
    return view;
}

/* The last record's field is (x, y, z), and nothing the size of a field has been allocated. */
static void check_stored(const snug_tensor *target, int64_t *requested, double x, double y,
                         double z) {
    assert_true(requested_bytes() - *requested < (int64_t)4 * RECORDS);
    for (int64_t i = 0; i < 3; i++) {
        double value;
        assert_ok(snug_get_f64(target, (int64_t[]){RECORDS - 1, i}, &value));
        assert_true(value == (i == 0 ? x : i == 1 ? y : z));
    }
    *requested = requested_bytes();
}

static void one_field_fills_another_without_a_copy(void **state) {
    (void)state;
    const snug_run run = {.threads = 2};
    snug_buffer *buffer;
    assert_ok(snug_buffer_new(NULL, (int64_t)RECORDS * RECORD_BYTES, &buffer));
    snug_tensor *floats = field(buffer, SNUG_F32, 0, 3), *halves = field(buffer, SNUG_F16, 96, 3);
    snug_tensor *tens = field(buffer, SNUG_INT(10), 160, 3), *top = field(buffer, SNUG_U2, 190, 1);
    assert_ok(snug_set_f64(floats, (int64_t[]){RECORDS - 1, 1}, -7));
    assert_ok(snug_set_f64(top, (int64_t[]){RECORDS - 1, 0}, 2));
    snug_expr *doubled;
    assert_ok(snug_expr_parse("2 * a + 1", 1, &(snug_binding){"a", floats}, &doubled));
    int64_t requested = requested_bytes();
    assert_ok(snug_convert_into(floats, halves, &(snug_convert_options){.run = run}));
    check_stored(halves, &requested, 0, -7, 0);
    assert_ok(snug_evaluate_into(doubled, tens, &(snug_evaluate_options){.run = run}));
    check_stored(tens, &requested, 1, -13, 1);
    assert_ok(snug_normalize_vectors_into(floats, halves, &(snug_transform_options){.run = run}));
    check_stored(halves, &requested, 0, -1, 0);
    assert_ok(snug_convert_into(top, halves, &(snug_convert_options){.run = run}));
    check_stored(halves, &requested, 2, 2, 2);
    /* Two threads might meet in a byte that these share. */
    assert_true(snug_tensors_may_alias(tens, top) && !snug_codes_may_meet(tens, top, 1));
    snug_expr_release(doubled);
    snug_tensor *const views[] = {floats, halves, tens, top};
    for (size_t i = 0; i < SNUG_COUNT_OF(views); i++) snug_tensor_release(views[i]);
    snug_buffer_release(buffer);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(views_that_meet_are_never_missed),
        cmocka_unit_test(one_field_fills_another_without_a_copy),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
