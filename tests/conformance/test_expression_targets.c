/* Where an expression's values go: any type, layout and mapping, also over its own operands. */
#include "term.h"

static bool any_nan(const exact *values, int64_t count) {
    for (int64_t i = 0; i < count; i++)
        if (isnan(values[i])) return true;
    return false;
}

static term formula_with_sure_zeros(extent shape) {
    term formula = random_formula(shape, 2);
    return formula.any_zero ? term_apply(SNUG_ABS, &formula, NULL, NULL) : formula;
}

/* The target is unmapped. */
static void check_stored(const term *formula, const sample *target) {
    describe("target", target);
    const exact *values = spread(formula, extent_of(target));
    const uint8_t *before = snapshot(target);
    snug_report report = {0};
    snug_evaluate_options options = {.run = test_run(), .report = one_in(3) ? NULL : &report};
    if (!has_nan(target->layout.type) && any_nan(values, target->count)) {
        GIVES(SNUG_ERROR_VALUE, snug_evaluate_into(formula->expr, target->tensor, &options));
        CHECK(memcmp(target->bytes, before, target->byte_count) == 0);
        return;
    }
    options.allow_partial = one_in(2);
    OK(snug_evaluate_into(formula->expr, target->tensor, &options));
    check_converted(values, target, &(snug_convert_options){.report = options.report});
    check_guards(target, before);
}

/* ---- Types, layouts and mappings ----------------------------------------------------------- */

static void evaluate_to_every_type(void) {
    const term formula = formula_with_sure_zeros(small_extent());
    snug_report report = {0};
    const snug_evaluate_options options = {
        .run = test_run(), .report = &report, .type = nth_type(trial() % TYPE_COUNT)};
    if (!has_nan(options.type) && any_nan(formula.values, formula.count)) {
        REFUSES(SNUG_ERROR_VALUE, snug_evaluate, formula.expr, &options);
        return;
    }
    const sample result = inspect(MAKE(snug_evaluate, formula.expr, &options));
    CHECK(result.layout.type == options.type && !result.meaning);
    check_shape(result.tensor, formula.shape.rank, formula.shape.sizes);
    check_converted(formula.values, &result, &(snug_convert_options){.report = &report});
}

static void evaluate_into_any_layout(void) {
    const sample target = small_sample(random_type());
    const term formula = formula_with_sure_zeros(part_of(extent_of(&target)));
    check_stored(&formula, &target);
}

/* A product and a sum of modest values, which is finite. */
static term modest_formula(extent shape) {
    term operands[3];
    for (int i = 0; i < 3; i++) {
        const sample operand = modest_operand(random_type(), i == 0 ? shape : part_of(shape));
        operands[i] = term_of(&operand);
    }
    const term product = term_apply(SNUG_MULTIPLY, &operands[0], &operands[1], NULL);
    return term_apply(SNUG_ADD, &product, &operands[2], NULL);
}

static void evaluate_into_a_mapped_target(void) {
    const sample codes = small_sample(random_type());
    const snug_mapping mapping = random_mapping(&codes);
    const sample target = mapped(&codes, &mapping);
    const term formula = modest_formula(part_of(extent_of(&target)));
    describe("target", &target);
    const uint8_t *before = snapshot(&target);
    OK(snug_evaluate_into(formula.expr, target.tensor,
                          &(snug_evaluate_options){.run = test_run()}));
    check_encoded(&target, spread(&formula, extent_of(&target)));
    check_guards(&target, before);
}

static void evaluate_into_blocks_as_a_copy_does(void) {
    const sample target = small_block_sample(random_writable_block_type());
    const term formula = modest_formula(part_of(extent_of(&target)));
    const sample values =
        literal(SNUG_F32, formula.shape.rank, formula.shape.sizes, formula.values);
    describe("target", &target);
    const uint8_t *before = snapshot(&target);
    OK(snug_convert_into(values.tensor, target.tensor, &(snug_convert_options){.run = test_run()}));
    const uint8_t *expected = snapshot(&target);
    memcpy(target.bytes, before, target.byte_count);
    OK(snug_evaluate_into(formula.expr, target.tensor,
                          &(snug_evaluate_options){.run = test_run()}));
    CHECK(memcmp(target.bytes, expected, target.byte_count) == 0);
}

/* Threads that shared a byte would lose each other's bits. */
static void evaluate_into_large_packed_targets(void) {
    static const extent shapes[] = {{1, {200003}}, {2, {451, 449}}, {2, {60001, 3}}};
    const extent shape = shapes[trial() % COUNT_OF(shapes)];
    const sample target = random_sample(SNUG_UINT(random_in(1, 7)), shape.rank, shape.sizes);
    const sample source = dense_sample(SNUG_U4, shape.rank, shape.sizes);
    const term x = term_of(&source), three = term_literal(3, false);
    const term formula = term_apply(SNUG_SUBTRACT, &x, &three, NULL);
    check_stored(&formula, &target);
}

static void evaluate_refuses_targets_that_cannot_be_written(void) {
    const snug_expr *one = real_literal(1);
    snug_tensor *repeated = MAKE(snug_broadcast, dense_sample(SNUG_U8, SHAPE(1)).tensor, SHAPE(4));
    GIVES(SNUG_ERROR_READ_ONLY, snug_evaluate_into(one, repeated, NULL));
    GIVES(SNUG_ERROR_UNSUPPORTED,
          snug_evaluate_into(one, dense_sample(SNUG_Q4_K, SHAPE(256)).tensor, NULL));
    REFUSES(SNUG_ERROR_ARGUMENT, snug_evaluate, one, &(snug_evaluate_options){.type = 200});
}

/* ---- Overlap ------------------------------------------------------------------------------- */

/* target = target * 2 - other, where the oracle reads both before anything is stored. */
static void check_update(const sample *target, const sample *other) {
    const term old = term_of(target), two = term_literal(2, false), operand = term_of(other);
    const term doubled = term_apply(SNUG_MULTIPLY, &old, &two, NULL);
    const term formula = term_apply(SNUG_SUBTRACT, &doubled, &operand, NULL);
    check_stored(&formula, target);
}

static sample modest_square(void) {
    const int64_t side = trial() % 50 ? random_in(2, 50) : 300;
    return modest_operand(random_type(), (extent){2, {side, side}});
}

static void evaluate_in_place(void) {
    const sample target = modest_operand(random_type(), small_extent());
    const sample other = modest_operand(random_type(), part_of(extent_of(&target)));
    check_update(&target, &other);
}

static const snug_tensor *rearranged(const sample *square) {
    const int axis = (int)random_in(0, 1);
    const int64_t place = random_in(0, square->layout.shape[0] - 1);
    switch (random_in(0, 3)) {
    case 0: return MAKE(snug_transpose, square->tensor, NULL);
    case 1: return MAKE(snug_reverse, square->tensor, axis);
    case 2: return MAKE(snug_slice, square->tensor, axis, place, 1, 1);
    default: return MAKE(snug_slice, MAKE(snug_slice, square->tensor, 0, 0, 1, 1), 1, place, 1, 1);
    }
}

static void evaluate_over_a_transposed_reversed_or_broadcast_operand(void) {
    const sample target = modest_square(), other = inspect(rearranged(&target));
    check_update(&target, &other);
}

static void evaluate_over_a_shifted_operand(void) {
    const sample square = modest_square();
    const int axis = (int)random_in(0, 1);
    const int64_t side = square.layout.shape[0], shift = one_in(2) ? 1 : random_in(1, side - 1);
    const sample early = inspect(MAKE(snug_slice, square.tensor, axis, 0, side - shift, 1));
    const sample late = inspect(MAKE(snug_slice, square.tensor, axis, shift, side - shift, 1));
    const bool forwards = one_in(2);
    check_update(forwards ? &late : &early, forwards ? &early : &late);
}

/* The same bytes as another type, through a buffer that the library cannot tell is the same. */
static sample vector_within(const sample *area, snug_type type) {
    snug_layout layout;
    OK(snug_layout_dense(type, SHAPE(area->count), &layout));
    return inspect(
        MAKE(snug_tensor_view, same_bytes_again(snug_tensor_buffer(area->tensor)), &layout));
}

static void evaluate_over_a_reinterpreted_operand(void) {
    const int64_t count = trial() % 30 ? random_in(1, 3000) : 100000;
    const sample area = dense_sample(SNUG_U32, SHAPE(count));
    static const snug_type types[] = {SNUG_U1, SNUG_U4, SNUG_I4, SNUG_U8, SNUG_I16, SNUG_U32};
    const sample target = vector_within(&area, PICK(types));
    const sample other = vector_within(&area, PICK(types));
    check_update(&target, &other);
}

static void evaluate_over_an_operands_scales(void) {
    const int64_t side = random_in(2, 70);
    const sample target = modest_operand(SNUG_F32, (extent){2, {side, side}});
    const sample codes = sample_like(&target, SNUG_I4);
    snug_mapping mapping = {.group = {1, 1}};
    *(one_in(2) ? &mapping.scale : &mapping.offset) = rearranged(&target);
    const sample other = mapped(&codes, &mapping);
    check_update(&target, &other);
}

/* Each code is decoded and encoded again under the same scale. */
static void evaluate_in_place_under_a_mapping(void) {
    const sample codes = small_sample(SNUG_U8);
    const snug_mapping mapping = {.scale = literal(SNUG_F32, 0, NULL, VALUES(0.25)).tensor};
    const sample target = mapped(&codes, &mapping);
    const term old = term_of(&target), half = term_literal(0.5, true);
    const term formula = term_apply(SNUG_MULTIPLY, &old, &half, NULL);
    OK(snug_evaluate_into(formula.expr, target.tensor,
                          &(snug_evaluate_options){.run = test_run()}));
    check_encoded(&target, formula.values);
}

/* ---- Failure ------------------------------------------------------------------------------- */

/* One element is at fault, and may be the last of many. */
static void evaluate_into_fails_without_touching_the_target(void) {
    const int64_t count = trial() < 4 ? 200000 : random_in(1, 3000);
    const sample target = random_sample(SNUG_I16, SHAPE(count));
    const sample flags = dense_sample(SNUG_U8, SHAPE(count));
    memset(flags.bytes, 1, flags.byte_count);
    set_code(&flags, one_in(2) ? count - 1 : random_in(0, count - 1), 0);
    const snug_expr *flag = leaf(flags.tensor), *ratio = binary(SNUG_DIVIDE, flag, flag);
    const snug_expr *faults[] = {
        ratio, cast_to(SNUG_I64, ratio), binary(SNUG_FLOOR_DIVIDE, leaf(target.tensor), flag),
        binary(SNUG_SUBTRACT, binary(SNUG_SUBTRACT, flag, integer_literal(INT64_MAX)),
               integer_literal(2))};
    const snug_expr *fault = faults[trial() % COUNT_OF(faults)];
    const snug_status status = fault == ratio ? SNUG_ERROR_VALUE : SNUG_ERROR_OVERFLOW;
    const uint8_t *before = snapshot(&target);
    snug_evaluate_options options = {.run = test_run()};
    GIVES(status, snug_evaluate_into(fault, target.tensor, &options));
    CHECK(memcmp(target.bytes, before, target.byte_count) == 0);
    options.allow_partial = true;
    GIVES(status, snug_evaluate_into(fault, target.tensor, &options));
    check_guards(&target, before);
}

static void evaluate_into_needs_a_code_for_missing_values(void) {
    const snug_expr *quotient =
        binary(SNUG_FLOOR_DIVIDE, VECTOR(SNUG_I16, 9, 9, 900), VECTOR(SNUG_U2, 2, 0, 1));
    const sample codes = literal(SNUG_I8, SHAPE(3), VALUES(1, 2, 3));
    snug_report report = {0};
    const snug_evaluate_options options = {
        .run = test_run(), .report = &report, .overflow_to_missing = true};
    GIVES(SNUG_ERROR_ARGUMENT, snug_evaluate_into(quotient, codes.tensor, &options));
    check_values(codes.tensor, VALUES(1, 2, 3));
    const sample target = mapped(&codes, &(snug_mapping){.has_missing = true, .missing_code = 77});
    OK(snug_evaluate_into(quotient, target.tensor, &options));
    check_values(codes.tensor, VALUES(4, 77, 77));
    CHECK(report.overflowed == 2);
}

const test_case target_cases[] = {
    CASE(evaluate_to_every_type, 4 * TYPE_COUNT),
    CASE(evaluate_into_any_layout, 700),
    CASE(evaluate_into_a_mapped_target, 200),
    CASE(evaluate_into_blocks_as_a_copy_does, 100),
    CASE(evaluate_into_large_packed_targets, 3),
    CASE(evaluate_refuses_targets_that_cannot_be_written, 1),
    CASE(evaluate_in_place, 200),
    CASE(evaluate_over_a_transposed_reversed_or_broadcast_operand, 150),
    CASE(evaluate_over_a_shifted_operand, 100),
    CASE(evaluate_over_a_reinterpreted_operand, 60),
    CASE(evaluate_over_an_operands_scales, 40),
    CASE(evaluate_in_place_under_a_mapping, 20),
    CASE(evaluate_into_fails_without_touching_the_target, 40),
    CASE(evaluate_into_needs_a_code_for_missing_values, 1),
    {0},
};
