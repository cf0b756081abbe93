/* Reductions and accumulations. */
#include "fold.h"

static const snug_reduce_options plain;

enum { REDUCTIONS = SNUG_NORM_MAX - SNUG_SUM + 1, ACCUMULATIONS = SNUG_MAX - SNUG_SUM + 1 };

/* Goes round, for any n. */
static snug_reduction nth_reduction(int n) { return (snug_reduction)(SNUG_SUM + n % REDUCTIONS); }
static snug_reduction nth_accumulation(int n) {
    return (snug_reduction)(SNUG_SUM + n % ACCUMULATIONS);
}
static bool needs_a_value(snug_reduction reduction) {
    return reduction >= SNUG_MIN && reduction <= SNUG_ARGMAX;
}

static int random_axis(extent shape) {
    const int axis = (int)random_in(0, shape.rank);
    return axis == shape.rank ? SNUG_ALL_AXES : axis;
}

static snug_reduce_options random_options(void) {
    snug_reduce_options options = {.skip_missing = one_in(2)};
    options.keep_axis = one_in(3);
    options.correction = (int)random_in(0, 1);
    return options;
}

/* ---- Operands ------------------------------------------------------------------------------ */

static void sprinkle(const sample *operand, int64_t times, exact value) {
    for (int64_t i = 0; i < times && operand->count > 0; i++)
        set_value(operand, random_in(0, operand->count - 1), value);
}

/* Mostly ones, so that a product of any length stays in range. */
static sample factors(extent shape) {
    static const exact others[] = {-1, 2, -2, 3, 0.5, 1.25};
    const sample operand = random_sample(random_type(), shape.rank, shape.sizes);
    const uint64_t one = encode(operand.layout.type, 1, false).code;
    for (int64_t i = 0; i < operand.count; i++) set_code(&operand, i, one);
    for (int i = 0; i < 25; i++) {
        const exact other = PICK(others);
        if (rounded(operand.layout.type, other) == other) sprinkle(&operand, 1, other);
    }
    return operand;
}

/* Any type and layout, now and then with NaN, infinities, a mapping or an operation on top. */
static term operand_for(snug_reduction reduction, extent shape) {
    const bool multiplies = reduction == SNUG_PRODUCT;
    sample operand = multiplies ? factors(shape) : modest_operand(random_type(), shape);
    const snug_type type = operand.layout.type;
    if (has_nan(type) && one_in(2)) sprinkle(&operand, one_in(2) ? 1 : operand.count % 999, NAN);
    if (has_nan(type) && bits_of(type) > 8 && one_in(6)) {
        sprinkle(&operand, 1, INFINITY);
        sprinkle(&operand, one_in(2), -INFINITY);
    }
    if (!multiplies && type != SNUG_E8M0 && one_in(4)) {
        const snug_mapping mapping = random_mapping(&operand);
        operand = mapped(&operand, &mapping);
    }
    const term values = term_of(&operand);
    if (multiplies || !one_in(3)) return values;
    const sample other = modest_operand(random_integer_type(), part_of(shape));
    const term partner = term_of(&other);
    return term_apply(one_in(2) ? SNUG_SUBTRACT : SNUG_MULTIPLY, &values, &partner, NULL);
}

/* ---- Every reduction ----------------------------------------------------------------------- */

static void check_reduction(snug_reduction reduction, const term *operand, int axis) {
    const int64_t length = axis == SNUG_ALL_AXES ? operand->count : operand->shape.sizes[axis];
    if (length == 0 && needs_a_value(reduction)) {
        REFUSES_EXPR(SNUG_ERROR_SHAPE, snug_expr_reduce, reduction, operand->expr, axis, NULL);
        return;
    }
    const fold expected = fold_reduce(reduction, operand, axis, random_options());
    check_fold(&expected);
}

static void check_any_reduction(extent shape) {
    const snug_reduction reduction = nth_reduction(trial());
    const term operand = operand_for(reduction, shape);
    check_reduction(reduction, &operand, random_axis(shape));
}

static void reduction_of_any_small_operand(void) { check_any_reduction(small_extent()); }

static void reduction_of_empty_operands(void) {
    extent shape = {3, {2, 1, 3}};
    shape.sizes[random_in(0, 2)] = 0;
    check_any_reduction(shape);
}

static void reduction_at_the_highest_rank(void) {
    extent shape = {SNUG_MAX_RANK, {0}};
    for (int axis = 0; axis < shape.rank; axis++) shape.sizes[axis] = random_in(1, 2);
    check_any_reduction(shape);
}

static extent extent_around_a_tile(void) {
    const int64_t length = (INT64_C(256) << random_in(0, 3)) + random_in(-1, 1);
    const int64_t few = random_in(2, 5);
    return one_in(2) ? (extent){2, {few, length}} : (extent){2, {length, few}};
}

static void reduction_around_a_tile(void) { check_any_reduction(extent_around_a_tile()); }

static void reduction_of_blocks(void) {
    const sample blocks = small_block_sample(nth_block_type(trial()));
    tame_blocks(&blocks);
    const term operand = term_of(&blocks);
    const snug_reduction reduction = nth_reduction((int)random_in(2, REDUCTIONS));
    check_reduction(reduction, &operand, random_axis(operand.shape));
}

static const extent large_shapes[] = {
    {2, {40001, 3}}, {2, {2, 60001}}, {2, {331, 347}}, {3, {7, 1500, 11}}, {1, {140001}}};

static void check_on_one_thread(const fold *expected) {
    const snug_tensor *result = check_fold(expected);
    snug_evaluate_options options = {.run = test_run()};
    options.run.threads = 1;
    check_identical(MAKE(snug_evaluate, expected->result.expr, &options), result);
}

static void reduction_of_large_operands_on_any_threads(void) {
    const snug_reduction reduction = nth_reduction(trial());
    const term operand = operand_for(reduction, PICK(large_shapes));
    for (int i = 0; i < 2; i++) {
        const fold expected =
            fold_reduce(reduction, &operand, i ? random_axis(operand.shape) : 0, random_options());
        check_on_one_thread(&expected);
    }
}

/* Along a broadcast axis every value is the same one. */
static void reduction_of_a_broadcast_operand(void) {
    const extent shape = small_extent();
    const sample part = modest_operand(random_type(), part_of(shape));
    const sample whole = inspect(MAKE(snug_broadcast, part.tensor, shape.rank, shape.sizes));
    const term operand = term_of(&whole);
    check_reduction(nth_reduction((int)random_in(2, REDUCTIONS)), &operand, random_axis(shape));
}

/* ---- Accumulations ------------------------------------------------------------------------- */

static fold any_accumulation(extent shape) {
    const snug_reduction reduction = nth_accumulation(trial());
    const term operand = operand_for(reduction, shape);
    const snug_reduce_options options = {.skip_missing = one_in(2)};
    return fold_accumulate(reduction, &operand, random_axis(shape), options);
}

static void accumulation_of_any_small_operand(void) {
    const fold expected = any_accumulation(one_in(20) ? extent_around_a_tile() : small_extent());
    check_fold(&expected);
}

static void accumulation_of_large_operands_on_any_threads(void) {
    const fold expected = any_accumulation(large_shapes[trial() % COUNT_OF(large_shapes)]);
    check_on_one_thread(&expected);
}

/* ---- Inside other expressions -------------------------------------------------------------- */

/* Sums and extremes of modest values are exact in any order. */
static term exact_fold(const term *operand, bool keep_axis) {
    static const snug_reduction reductions[] = {SNUG_SUM, SNUG_MIN, SNUG_MAX, SNUG_ARGMAX};
    const int axis = random_axis(operand->shape);
    if (axis != SNUG_ALL_AXES && one_in(4))
        return fold_accumulate(SNUG_MAX, operand, axis, plain).result;
    const snug_reduce_options options = {.keep_axis = keep_axis};
    return fold_reduce(PICK(reductions), operand, axis, options).result;
}

static term modest_box(sample *operand) {
    static const snug_type types[] = {SNUG_I4, SNUG_I32, SNUG_F16, SNUG_F32, SNUG_F64};
    extent shape = {(int)random_in(1, 3), {0}};
    for (int axis = 0; axis < shape.rank; axis++) shape.sizes[axis] = random_in(1, 6);
    *operand = modest_operand(PICK(types), shape);
    return term_of(operand);
}

static void reduction_nested_in_other_expressions(void) {
    sample operand;
    const term x = modest_box(&operand), inner = exact_fold(&x, true);
    const term centred = term_apply(SNUG_SUBTRACT, &x, &inner, NULL);
    const term outer = exact_fold(&centred, true);
    const term shared = term_apply(SNUG_ADD, &outer, &inner, NULL),
               last = exact_fold(&shared, false);
    check_term(&last);
}

static void reduction_stored_over_its_own_operand(void) {
    sample operand;
    const term x = modest_box(&operand), folded = exact_fold(&x, true);
    const term formula = one_in(2) ? folded : term_apply(SNUG_SUBTRACT, &x, &folded, NULL);
    const exact *values = spread(&formula, x.shape);
    const uint8_t *before = snapshot(&operand);
    const snug_evaluate_options options = {.run = test_run()};
    OK(snug_evaluate_into(formula.expr, operand.tensor, &options));
    for (int64_t i = 0; i < x.count; i++)
        CHECK(value_at(&operand, i) == rounded(operand.layout.type, values[i]));
    check_guards(&operand, before);
}

static void reduction_shared_many_times_is_computed_once(void) {
    const snug_expr *x = VECTOR(SNUG_F64, 1, 2);
    for (int i = 0; i < 300; i++) {
        const snug_expr *largest = reduced(SNUG_MAX, x, 0);
        x = binary(SNUG_ADD, x, largest);
    }
    check_values(evaluated(reduced(SNUG_MAX, x, 0)), VALUES(0x1p301));
}

/* ---- Bad input ----------------------------------------------------------------------------- */

static void reduction_refuses_what_does_not_exist(void) {
    const snug_expr *x = leaf(dense_sample(SNUG_U8, SHAPE(2, 3)).tensor);
    REFUSES_EXPR(SNUG_ERROR_ARGUMENT, snug_expr_reduce, SNUG_SUM, x, 7, NULL);
    SAYS("7");
    REFUSES_EXPR(SNUG_ERROR_ARGUMENT, snug_expr_accumulate, SNUG_SUM, x, 2, NULL);
    REFUSES_EXPR(SNUG_ERROR_ARGUMENT, snug_expr_reduce, 0, x, 0, NULL);
    REFUSES_EXPR(SNUG_ERROR_ARGUMENT, snug_expr_reduce, SNUG_NORM_MAX + 1, x, 0, NULL);
    REFUSES_EXPR(SNUG_ERROR_ARGUMENT, snug_expr_accumulate, SNUG_MEAN, x, 0, NULL);
    REFUSES_EXPR(SNUG_ERROR_ARGUMENT, snug_expr_reduce, (int)SNUG_MAXIMUM, x, 0, NULL);
    REFUSES_EXPR(SNUG_ERROR_ARGUMENT, snug_expr_apply, (int)SNUG_MAX, x, x, NULL);
    CHECK(!snug_reduction_name(0) && !snug_reduction_name(SNUG_NORM_MAX + 1));
    CHECK(strcmp(snug_reduction_name(SNUG_NORM_MAX), "norm_max") == 0);
}

const test_case reduction_cases[] = {
    CASE(reduction_of_any_small_operand, 150 * REDUCTIONS),
    CASE(reduction_of_empty_operands, 8 * REDUCTIONS),
    CASE(reduction_at_the_highest_rank, 3 * REDUCTIONS),
    CASE(reduction_around_a_tile, 10 * REDUCTIONS),
    CASE(reduction_of_blocks, 100),
    CASE(reduction_of_large_operands_on_any_threads, REDUCTIONS),
    CASE(reduction_of_a_broadcast_operand, 200),
    CASE(accumulation_of_any_small_operand, 600),
    CASE(accumulation_of_large_operands_on_any_threads, 5),
    CASE(reduction_nested_in_other_expressions, 300),
    CASE(reduction_stored_over_its_own_operand, 200),
    CASE(reduction_shared_many_times_is_computed_once, 1),
    CASE(reduction_refuses_what_does_not_exist, 1),
    {0},
};
