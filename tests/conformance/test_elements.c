/* Getting and setting one element. */
#include "sample.h"

static bool holds(snug_type type, exact value) {
    return !isnan(value) && rounded(type, value) == value;
}

static void check_gets(const sample *from) {
    describe("tensor", from);
    for (int64_t i = 0; i < from->count; i++) {
        const exact value = value_at(from, i);
        int64_t position[SNUG_MAX_RANK] = {0}, whole;
        uint64_t natural;
        double real;
        position_of(from->layout.rank, from->layout.shape, i, position);
        OK(snug_get_f64(from->tensor, position, &real));
        CHECK(same_value(real, (double)value));

        const bool is_i64 = holds(SNUG_I64, value), is_u64 = holds(SNUG_U64, value);
        GIVES(is_i64 ? SNUG_OK : SNUG_ERROR_VALUE, snug_get_i64(from->tensor, position, &whole));
        GIVES(is_u64 ? SNUG_OK : SNUG_ERROR_VALUE, snug_get_u64(from->tensor, position, &natural));
        if (is_i64) CHECK(whole == value);
        if (is_u64) CHECK(natural == value);
    }
}

static void elements_are_read(void) {
    const sample from = small_sample(nth_type(trial() % TYPE_COUNT));
    check_gets(&from);
}

static void elements_of_blocks_are_read_but_not_set(void) {
    const sample blocks = small_block_sample(nth_block_type(trial()));
    const uint8_t *before = snapshot(&blocks);
    check_gets(&blocks);
    if (blocks.count > 0)
        GIVES(SNUG_ERROR_UNSUPPORTED, snug_set_f64(blocks.tensor, AT(0, 0, 0), 0));
    CHECK(memcmp(blocks.bytes, before, blocks.byte_count) == 0);
}

static void elements_are_read_through_a_mapping(void) {
    const sample codes = small_sample(random_type());
    const snug_mapping mapping = random_mapping(&codes);
    const sample from = mapped(&codes, &mapping);
    check_gets(&from);
}

static snug_status set_as(snug_type carrier, const sample *to, int64_t element, exact value) {
    int64_t position[SNUG_MAX_RANK] = {0};
    position_of(to->layout.rank, to->layout.shape, element, position);
    if (carrier == SNUG_I64) return snug_set_i64(to->tensor, position, (int64_t)value);
    if (carrier == SNUG_U64) return snug_set_u64(to->tensor, position, (uint64_t)value);
    return snug_set_f64(to->tensor, position, (double)value);
}

static void elements_are_set_or_left_alone(void) {
    static const snug_type carriers[] = {SNUG_F64, SNUG_I64, SNUG_U64};
    const snug_type type = nth_type(trial() % TYPE_COUNT);
    const sample to = small_sample(type);
    describe("tensor", &to);
    sample expected = to;
    expected.bytes = snapshot(&to);
    for (int64_t i = 0; i < to.count; i++) {
        const snug_type carrier = PICK(carriers);
        const exact value = rounded(carrier, awkward_value(type));
        const encoded stored = encode(type, value, false);
        GIVES(stored.clipped ? SNUG_ERROR_VALUE : SNUG_OK, set_as(carrier, &to, i, value));
        if (!stored.clipped) set_code(&expected, i, stored.code);
        if (memcmp(to.bytes, expected.bytes, to.byte_count) != 0)
            FAIL("setting element %" PRId64 " to %.21Lg gave %.21Lg", i, value, value_at(&to, i));
    }
}

static void elements_take_nan_only_if_their_type_has_it(void) {
    const snug_type type = nth_type(trial());
    const sample to = literal(type, SHAPE(1), VALUES(1));
    GIVES(has_nan(type) ? SNUG_OK : SNUG_ERROR_VALUE, snug_set_f64(to.tensor, AT(0), NAN));
    check_values(to.tensor, VALUES(has_nan(type) ? NAN : 1));
}

static void elements_outside_the_shape_are_refused(void) {
    const int64_t outside[][2] = {{2, 0}, {0, 3}, {-1, 0}, {1, -1}, {INT64_MAX, INT64_MIN}};
    const sample matrix = random_sample(SNUG_I4, SHAPE(2, 3));
    double value;
    for (int i = 0; i < COUNT_OF(outside); i++) {
        GIVES(SNUG_ERROR_BOUNDS, snug_get_f64(matrix.tensor, outside[i], &value));
        GIVES(SNUG_ERROR_BOUNDS, snug_set_f64(matrix.tensor, outside[i], 0));
    }
}

static void elements_of_read_only_tensors_and_their_views_are_not_set(void) {
    static const uint8_t bytes[] = {0x21, 0x43};
    snug_tensor *nibbles = MAKE(snug_tensor_wrap_const, bytes, SNUG_U4, SHAPE(4));
    check_values(nibbles, VALUES(1, 2, 3, 4));
    GIVES(SNUG_ERROR_READ_ONLY, snug_set_i64(nibbles, AT(0), 0));
    GIVES(SNUG_ERROR_READ_ONLY, snug_set_f64(MAKE(snug_reverse, nibbles, 0), AT(0), 0));
    GIVES(SNUG_ERROR_READ_ONLY,
          snug_convert_into(dense_sample(SNUG_U4, SHAPE(4)).tensor, nibbles, NULL));
}

const test_case element_cases[] = {
    CASE(elements_are_read, 3 * TYPE_COUNT),
    CASE(elements_of_blocks_are_read_but_not_set, 3 * BLOCK_TYPE_COUNT),
    CASE(elements_are_read_through_a_mapping, 200),
    CASE(elements_are_set_or_left_alone, 4 * TYPE_COUNT),
    CASE(elements_take_nan_only_if_their_type_has_it, TYPE_COUNT),
    CASE(elements_outside_the_shape_are_refused, 1),
    CASE(elements_of_read_only_tensors_and_their_views_are_not_set, 1),
    {0},
};
