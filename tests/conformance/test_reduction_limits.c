/* Reductions at the limits of their types: accuracy, overflow, ties and missing values. */
#include "fold.h"

/* Where a long line lies: along the only axis, along the rows, or down the columns. */
typedef struct {
    sample lines;
    int axis;
    int64_t length, step; /* of the first line, in elements */
} arrangement;

/* Zeros, arranged as the trial's number says. */
static arrangement lines_of(snug_type type, int64_t length) {
    const arrangement made =
        trial() % 3 == 0
            ? (arrangement){dense_sample(type, SHAPE(length)), SNUG_ALL_AXES, length, 1}
        : trial() % 3 == 1 ? (arrangement){dense_sample(type, SHAPE(2, length)), 1, length, 1}
                           : (arrangement){dense_sample(type, SHAPE(length, 2)), 0, length, 2};
    memset(made.lines.bytes, 0, made.lines.byte_count);
    return made;
}

static void put(const arrangement *data, int64_t position, exact value) {
    set_value(&data->lines, position * data->step, value);
}

static snug_expr *folded(snug_reduction reduction, const arrangement *data) {
    return reduced(reduction, leaf(data->lines.tensor), data->axis);
}

static exact first_answer(snug_reduction reduction, const arrangement *data) {
    const sample result = inspect(evaluated(folded(reduction, data)));
    return value_at(&result, 0);
}

static void check_close(exact actual, exact expected, exact share) {
    if (!(fabsl(actual - expected) <= share * fabsl(expected)))
        FAIL("%.21Lg, expected %.21Lg", actual, expected);
}

/* ---- Floats -------------------------------------------------------------------------------- */

/* A running f32 sum of these is wrong in its third digit. */
static void reduction_sums_are_pairwise_or_better(void) {
    const snug_type type = trial() < 3 ? SNUG_F32 : SNUG_F64;
    const exact tenth = rounded(type, 0.1L), count = 2000003;
    const exact share = 16 * (type == SNUG_F32 ? FLT_EPSILON : DBL_EPSILON);
    const arrangement data = lines_of(type, (int64_t)count);
    OK(snug_convert_into(literal(type, 0, NULL, &tenth).tensor, data.lines.tensor, NULL));
    check_close(first_answer(SNUG_SUM, &data), count * tenth, share);
    check_close(first_answer(SNUG_MEAN, &data), tenth, share);
    check_close(first_answer(SNUG_NORM1, &data), count * tenth, share);
    check_close(first_answer(SNUG_NORM2, &data), sqrtl(count) * tenth, share);
    CHECK(first_answer(SNUG_VARIANCE, &data) == 0);
}

/* The mean of the squares less the square of the mean would have no correct digit. */
static void reduction_variance_far_from_zero(void) {
    static const snug_type types[] = {SNUG_F32, SNUG_F64, SNUG_I64};
    const snug_type type = types[trial() / 3];
    const arrangement data = lines_of(type, 100000);
    const exact centre = type == SNUG_F32 ? 1e6 : 1e12;
    for (int64_t i = 0; i < data.length; i++) put(&data, i, centre + (exact)(i * i % 5));
    check_close(first_answer(SNUG_VARIANCE, &data), 2.8L, 1e-4);
}

/* Any two of these overflow in f32, though they cancel in the end. */
static void reduction_sums_survive_partial_sums_out_of_range(void) {
    const arrangement data = lines_of(SNUG_F32, 1 << 18);
    for (int64_t i = 0; i < data.length; i++) put(&data, i, i / 4096 % 2 ? FLT_MAX : -FLT_MAX);
    CHECK(first_answer(SNUG_SUM, &data) == 0);
}

static void reduction_norms_survive_squares_out_of_range(void) {
    const exact size = trial() < 3 ? 0x1p100 : 0x1p-100;
    const arrangement data = lines_of(SNUG_F32, 3000);
    put(&data, 5, 3 * size);
    put(&data, 2900, -4 * size);
    check_close(first_answer(SNUG_NORM2, &data), 5 * size, 4 * FLT_EPSILON);
}

static void reduction_positions_are_the_first_of_their_kind(void) {
    const snug_type type = one_in(2) ? SNUG_F32 : one_in(2) ? SNUG_F64 : SNUG_I8;
    const arrangement data = lines_of(type, trial() < 6 ? 300000 : random_in(4, 5000));
    CHECK(first_answer(SNUG_ARGMIN, &data) == 0 && first_answer(SNUG_ARGMAX, &data) == 0);
    const int64_t first = random_in(1, data.length - 3),
                  later = random_in(first + 1, data.length - 2);
    for (int sign = -1; sign <= 1; sign += 2) {
        put(&data, first, sign);
        put(&data, later, sign);
        put(&data, data.length - 1, sign);
        CHECK(first_answer(sign < 0 ? SNUG_ARGMIN : SNUG_ARGMAX, &data) == first);
    }
    if (!has_nan(type)) return;
    put(&data, later, NAN);
    put(&data, data.length - 1, NAN);
    CHECK(first_answer(SNUG_ARGMIN, &data) == later && first_answer(SNUG_ARGMAX, &data) == later);
}

static void reduction_of_nothing_but_infinities_and_nan(void) {
    const sample values =
        literal(random_wide_float_type(), SHAPE(3, 3),
                VALUES(NAN, NAN, NAN, NAN, INFINITY, INFINITY, NAN, -INFINITY, NAN));
    const term operand = term_of(&values);
    for (snug_reduction reduction = SNUG_SUM; reduction <= SNUG_NORM_MAX; reduction++) {
        const snug_reduce_options options = {.skip_missing = trial() % 2};
        const fold expected = fold_reduce(reduction, &operand, trial() / 2, options);
        check_fold(&expected);
    }
}

static void reduction_variance_with_an_infinity_is_nan(void) {
    const arrangement data = lines_of(SNUG_F32, random_in(2, 70));
    put(&data, one_in(2) ? data.length - 1 : 0, INFINITY);
    CHECK(isnan(first_answer(SNUG_VARIANCE, &data)));
}

/* ---- Integers ------------------------------------------------------------------------------ */

static void reduction_of_wide_integers_is_exact(void) {
    static const snug_type types[] = {SNUG_UINT(16), SNUG_UINT(24), SNUG_INT(24), SNUG_U32,
                                      SNUG_I64};
    static const snug_reduction reductions[] = {SNUG_SUM,    SNUG_MIN,   SNUG_MAX,     SNUG_ARGMIN,
                                                SNUG_ARGMAX, SNUG_NORM1, SNUG_NORM_MAX};
    const snug_type type = PICK(types);
    const arrangement data = lines_of(type, random_in(1, 1000));
    const exact top = fminl(highest_of(type), 0x1p53L + 2);
    for (int64_t i = 0; i < data.length; i++)
        put(&data, i, (is_signed(type) && one_in(9) ? -1 : 1) * (top - (exact)random_in(0, 3)));
    const term operand = term_of(&data.lines);
    const fold expected =
        one_in(5) ? fold_accumulate(SNUG_SUM, &operand, data.axis, (snug_reduce_options){0})
                  : fold_reduce(PICK(reductions), &operand, data.axis, (snug_reduce_options){0});
    check_fold(&expected);
}

/* Long enough to be added in several streams, and too wide for four to have an exact f32 sum. */
static void reduction_of_many_integers_is_exact(void) {
    const snug_type type = trial() < 3 ? SNUG_UINT(16) : SNUG_UINT(24);
    const arrangement data = lines_of(type, 200001);
    exact total = 0;
    for (int64_t i = 0; i < data.length; i++) {
        const exact value = highest_of(type) - (exact)random_in(0, 3);
        put(&data, i, value);
        total += value;
    }
    CHECK(first_answer(SNUG_SUM, &data) == total);
}

/* Rounding through f32 on the way would lose the count's last bits. */
static void reduction_counts_past_24_bits(void) {
    const int64_t count = (1 << 24) + 3;
    const snug_tensor *one = literal(SNUG_U8, 0, NULL, VALUES(1)).tensor;
    const snug_expr *ones = leaf(MAKE(snug_broadcast, one, SHAPE(count)));
    check_values(evaluated(reduced(SNUG_SUM, ones, 0)), VALUES(count));
    check_values(evaluated(reduced(SNUG_COUNT, ones, 0)), VALUES(count));
}

static void reduction_sums_overflow_only_if_their_total_does(void) {
    const arrangement data = lines_of(SNUG_I64, trial() < 3 ? 200001 : 2 * random_in(2, 2000) + 1);
    const int64_t half = data.length / 2;
    for (int64_t i = 0; i < 2 * half; i++) put(&data, i, i < half ? INT64_MAX : -INT64_MAX);
    put(&data, 2 * half, INT64_MAX);
    CHECK(first_answer(SNUG_SUM, &data) == INT64_MAX);
    check_overflows(folded(SNUG_NORM1, &data));
    check_overflows(
        MAKE_EXPR(snug_expr_accumulate, SNUG_SUM, leaf(data.lines.tensor), data.axis, NULL));
    put(&data, half, 1 - (exact)INT64_MAX);
    check_overflows(folded(SNUG_SUM, &data));
}

static void reduction_products_and_magnitudes_overflow(void) {
    const snug_expr *twos = VECTOR(SNUG_I64, 0x1p31, 0x1p31, 2);
    check_overflows(reduced(SNUG_PRODUCT, twos, 0));
    check_overflows(MAKE_EXPR(snug_expr_accumulate, SNUG_PRODUCT, twos, 0, NULL));
    check_values(evaluated(reduced(SNUG_PRODUCT, unary(SNUG_NEGATE, twos), 0)), VALUES(-0x1p63L));
    check_values(evaluated(reduced(SNUG_PRODUCT, VECTOR(SNUG_I64, 0x1p40, 0x1p40, 0), 0)),
                 VALUES(0));
    check_overflows(reduced(SNUG_NORM_MAX, VECTOR(SNUG_I64, 1, -0x1p63L), 0));
    check_overflows(reduced(SNUG_SUM, VECTOR(SNUG_U64, 0x1p63L), 0));
    check_overflows(
        reduced(SNUG_COUNT, binary(SNUG_MULTIPLY, twos, integer_literal(INT64_MAX)), 0));
    check_values(evaluated(reduced(SNUG_MEAN, VECTOR(SNUG_I64, 0x1p62, 0x1p62, 0x1p62), 0)),
                 VALUES(0x1p62));
}

static void reduction_of_missing_integers(void) {
    snug_report report = {0};
    const snug_evaluate_options options = {
        .run = test_run(), .report = &report, .overflow_to_missing = true};
    const snug_reduce_options skipping = {.skip_missing = true};
    const snug_expr *x =
        binary(SNUG_FLOOR_DIVIDE, VECTOR(SNUG_I8, 6, 9, -4), VECTOR(SNUG_U1, 1, 0, 1));
    static const struct {
        snug_reduction reduction;
        exact all, others;
    } answers[] = {{SNUG_SUM, NAN, 2},    {SNUG_PRODUCT, NAN, -24}, {SNUG_MIN, NAN, -4},
                   {SNUG_MAX, NAN, 6},    {SNUG_ARGMIN, 1, 2},      {SNUG_MEAN, NAN, 1},
                   {SNUG_NORM1, NAN, 10}, {SNUG_NORM_MAX, NAN, 6}};
    for (int i = 0; i < COUNT_OF(answers); i++) {
        const snug_reduction reduction = answers[i].reduction;
        note("%s", snug_reduction_name(reduction));
        check_values(MAKE(snug_evaluate, reduced(reduction, x, 0), &options), &answers[i].all);
        const snug_expr *skipped = MAKE_EXPR(snug_expr_reduce, reduction, x, 0, &skipping);
        check_values(MAKE(snug_evaluate, skipped, &options), &answers[i].others);
        CHECK(report.overflowed == 1);
    }
    const snug_expr *huge = VECTOR(SNUG_I64, 0x1p62, 0x1p62, 1);
    check_values(MAKE(snug_evaluate, reduced(SNUG_SUM, huge, 0), &options), VALUES(NAN));
    CHECK(report.overflowed == 1);
    const snug_expr *running = MAKE_EXPR(snug_expr_accumulate, SNUG_SUM, huge, 0, NULL);
    check_values(MAKE(snug_evaluate, running, &options), VALUES(0x1p62, NAN, NAN));
}

const test_case reduction_limit_cases[] = {
    CASE(reduction_sums_are_pairwise_or_better, 6),
    CASE(reduction_variance_far_from_zero, 9),
    CASE(reduction_sums_survive_partial_sums_out_of_range, 3),
    CASE(reduction_norms_survive_squares_out_of_range, 6),
    CASE(reduction_positions_are_the_first_of_their_kind, 60),
    CASE(reduction_of_nothing_but_infinities_and_nan, 4),
    CASE(reduction_variance_with_an_infinity_is_nan, 30),
    CASE(reduction_of_wide_integers_is_exact, 150),
    CASE(reduction_of_many_integers_is_exact, 6),
    CASE(reduction_counts_past_24_bits, 1),
    CASE(reduction_sums_overflow_only_if_their_total_does, 30),
    CASE(reduction_products_and_magnitudes_overflow, 1),
    CASE(reduction_of_missing_integers, 1),
    {0},
};
