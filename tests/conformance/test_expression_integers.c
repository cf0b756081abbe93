/* Integer expressions: exact at every width, and never wrapping. */
#include "term.h"

static const snug_op integer_ops[] = {
    SNUG_ADD,       SNUG_SUBTRACT, SNUG_MULTIPLY,     SNUG_FLOOR_DIVIDE, SNUG_REMAINDER,
    SNUG_POWER,     SNUG_NEGATE,   SNUG_ABS,          SNUG_SIGN,         SNUG_MINIMUM,
    SNUG_MAXIMUM,   SNUG_CLAMP,    SNUG_FMA,          SNUG_ROUND,        SNUG_EQUAL,
    SNUG_NOT_EQUAL, SNUG_LESS,     SNUG_GREATER_EQUAL};

/* Sums and products of these fall on either side of 24, 53 and 64 bits. */
static snug_type edge_type(void) {
    static const snug_type types[] = {SNUG_U1,      SNUG_I2,       SNUG_I8,       SNUG_UINT(12),
                                      SNUG_INT(13), SNUG_UINT(23), SNUG_UINT(24), SNUG_INT(24),
                                      SNUG_INT(25), SNUG_UINT(27), SNUG_I32,      SNUG_U32,
                                      SNUG_I64,     SNUG_I64,      SNUG_BOOL};
    return PICK(types);
}

static term edge_term(snug_type type, int64_t count, exact lowest) {
    const sample operand = random_sample(type, SHAPE(count));
    for (int64_t i = 0; i < count; i++) set_value(&operand, i, fmaxl(edge_integer(type), lowest));
    return term_of(&operand);
}

/* The operation on `first`, in a random place, and on new operands. */
static term apply_at_edges(snug_op op, const term *first, exact lowest) {
    const int count = snug_op_describe(op)->operands, place = (int)random_in(0, count - 1);
    term operands[3];
    for (int i = 0; i < count; i++)
        operands[i] = i == place  ? *first
                      : one_in(4) ? term_literal(fmaxl(edge_integer(edge_type()), lowest), false)
                                  : edge_term(edge_type(), first->count, lowest);
    note("%s, with the term before in place %d", snug_op_describe(op)->name, place);
    return term_apply(op, operands, count > 1 ? &operands[1] : NULL,
                      count > 2 ? &operands[2] : NULL);
}

static snug_tensor *evaluated_with_missing(const snug_expr *expr, snug_type type,
                                           snug_report *report) {
    const snug_evaluate_options options = {
        .run = test_run(), .report = report, .type = type, .overflow_to_missing = true};
    return MAKE(snug_evaluate, expr, &options);
}

static void integer_graphs_at_the_edges(void) {
    const int64_t count = random_in(1, 40);
    term operands[3];
    for (int i = 0; i < 3; i++) operands[i] = edge_term(edge_type(), count, -INFINITY);
    const term formula = random_graph(operands, 3, (int)random_in(1, 5));
    check_term(&formula);
}

/* Few elements, so that one at the very edge decides the status. */
static void integer_operations_are_exact_or_fail(void) {
    const term first = edge_term(one_in(10) ? SNUG_U64 : edge_type(), random_in(1, 2), -INFINITY);
    const term result = apply_at_edges(PICK(integer_ops), &first, -INFINITY);
    if (result.overflows)
        check_overflows(result.expr);
    else if (!result.unspecified)
        check_term(&result);
}

/* Where the lowest i64 means missing, an operation that reaches it has overflowed. */
static int64_t lose_the_lowest(const term *subject) {
    int64_t lost = 0;
    for (int64_t i = 0; i < subject->count; i++) {
        if (subject->values[i] != -0x1p63L) continue;
        subject->values[i] = NAN;
        lost++;
    }
    return lost;
}

static void integer_overflow_becomes_missing_and_stays_so(void) {
    const exact lowest = 1 - 0x1p63L;
    term chain = edge_term(edge_type(), random_in(1, 100), lowest);
    int64_t overflows = 0, at_the_lowest = 0;
    for (int64_t steps = random_in(1, 3); steps > 0;) {
        const term next = apply_at_edges(PICK(integer_ops), &chain, lowest);
        if (next.unspecified) continue;
        chain = next;
        overflows += chain.overflows;
        at_the_lowest += lose_the_lowest(&chain);
        steps--;
    }
    snug_report report = {0};
    const snug_type type = one_in(2) ? SNUG_NO_TYPE : SNUG_I64;
    const sample result = inspect(evaluated_with_missing(chain.expr, type, &report));
    for (int64_t i = 0; i < chain.count; i++) {
        const uint64_t code = code_at(&result, i);
        const exact value = is_missing(&result, code) ? NAN : decode(result.layout.type, code);
        if (!same_value(value, chain.values[i]))
            FAIL("element %" PRId64 " is %.21Lg, expected %.21Lg", i, value, chain.values[i]);
    }
    CHECK(report.overflowed >= overflows && report.overflowed <= overflows + at_the_lowest);
}

/* Neither a pass that stores nothing, nor the padding of a tile, may add to the count. */
static void integer_overflows_are_counted_once(void) {
    const int64_t count = trial() < 2 ? 100003 : random_in(1, 3000);
    const sample divisors = random_sample(SNUG_U2, SHAPE(count));
    const sample codes = sample_like(&divisors, SNUG_I8);
    const sample target = mapped(&codes, &(snug_mapping){.has_missing = true, .missing_code = 128});
    const term six = term_literal(6, false), divisor = term_of(&divisors);
    const term quotient = term_apply(SNUG_FLOOR_DIVIDE, &six, &divisor, NULL);
    const term twice = term_apply(SNUG_ADD, &quotient, &quotient, NULL);
    snug_report report = {0};
    const snug_evaluate_options options = {
        .run = test_run(), .report = &report, .overflow_to_missing = true};
    OK(snug_evaluate_into(twice.expr, target.tensor, &options));
    check_term_values(&twice, target.tensor);
    CHECK(report.overflowed == quotient.overflows);
}

static void integer_missing_values_can_be_found_and_meet_floats(void) {
    const snug_expr *quotient =
        binary(SNUG_FLOOR_DIVIDE, VECTOR(SNUG_I8, 7, 7, -7), VECTOR(SNUG_U2, 2, 0, 2));
    const snug_expr *half = binary(SNUG_MULTIPLY, quotient, real_literal(0.5));
    check_values(evaluated_with_missing(unary(SNUG_IS_MISSING, quotient), 0, NULL),
                 VALUES(0, 1, 0));
    check_values(evaluated_with_missing(unary(SNUG_IS_NAN, quotient), 0, NULL), VALUES(0, 1, 0));
    check_values(evaluated_with_missing(unary(SNUG_IS_FINITE, quotient), 0, NULL), VALUES(1, 0, 1));
    check_values(evaluated_with_missing(half, 0, NULL), VALUES(1.5, NAN, -2));
    const sample wide = inspect(evaluated_with_missing(quotient, SNUG_F64, NULL));
    CHECK(is_na(code_at(&wide, 1)));
    const snug_expr *mended =
        ternary(SNUG_SELECT, unary(SNUG_IS_MISSING, quotient), integer_literal(0), quotient);
    check_values(evaluated_with_missing(mended, 0, NULL), VALUES(3, 0, -4));

    const snug_expr *next = binary(SNUG_ADD, VECTOR(SNUG_I64, -0x1p63L, 5), integer_literal(1));
    check_values(evaluated_with_missing(next, 0, NULL), VALUES(NAN, 6));
    check_values(evaluated(next), VALUES(1 - 0x1p63L, 6));
}

static void integer_results_past_their_type_clip_or_go_missing(void) {
    const snug_expr *sum = binary(SNUG_ADD, VECTOR(SNUG_I16, -300, -128, -127, 127, 254, 255, 300),
                                  integer_literal(0));
    snug_report report = {0};
    const snug_tensor *result = evaluated_with_missing(sum, SNUG_I8, &report);
    check_values(result, VALUES(NAN, NAN, -127, 127, NAN, NAN, NAN));
    CHECK(snug_tensor_mapping(result)->missing_code == 0x80);
    CHECK(report.overflowed == 5 && report.clipped == 0);
    result = evaluated_with_missing(sum, SNUG_U8, &report);
    check_values(result, VALUES(NAN, NAN, NAN, 127, 254, NAN, NAN));
    CHECK(snug_tensor_mapping(result)->missing_code == 0xff && report.overflowed == 5);

    const snug_evaluate_options clipping = {.run = test_run(), .report = &report, .type = SNUG_U8};
    check_values(MAKE(snug_evaluate, sum, &clipping), VALUES(0, 0, 0, 127, 254, 255, 255));
    CHECK(report.overflowed == 0 && report.clipped == 4);
}

static void integer_known_failures(void) {
    const snug_expr *lowest = VECTOR(SNUG_I64, 1, -0x1p63L), *small = VECTOR(SNUG_I4, 2, 0);
    check_overflows(unary(SNUG_ABS, lowest));
    SAYS("overflow");
    check_overflows(unary(SNUG_NEGATE, lowest));
    check_overflows(binary(SNUG_FLOOR_DIVIDE, lowest, integer_literal(-1)));
    check_values(evaluated(binary(SNUG_REMAINDER, lowest, integer_literal(-1))), VALUES(0, 0));
    check_overflows(binary(SNUG_FLOOR_DIVIDE, small, small));
    SAYS("zero");
    check_overflows(binary(SNUG_REMAINDER, small, integer_literal(0)));
    check_values(evaluated(binary(SNUG_DIVIDE, integer_literal(1), small)), VALUES(0.5, INFINITY));
    check_overflows(binary(SNUG_POWER, small, integer_literal(-1)));
    check_overflows(binary(SNUG_POWER, small, integer_literal(63)));
    check_values(evaluated(binary(SNUG_POWER, unary(SNUG_NEGATE, small), integer_literal(63))),
                 VALUES(-0x1p63L, 0));
    check_overflows(ternary(SNUG_SELECT, small, binary(SNUG_REMAINDER, small, small), small));
    check_overflows(binary(SNUG_ADD, integer_literal(INT64_MAX), integer_literal(1)));
}

static void integer_casts_round_to_even_or_overflow(void) {
    const snug_expr *reals = VECTOR(SNUG_F64, -2.5, -0.25, 3.5, -0x1p63L, 0x1p63L - 1024);
    check_values(evaluated(cast_to(SNUG_I64, reals)), VALUES(-2, 0, 4, -0x1p63L, 0x1p63L - 1024));
    check_overflows(cast_to(SNUG_I64, VECTOR(SNUG_F32, 0x1p63L)));
    check_overflows(cast_to(SNUG_I64, VECTOR(SNUG_F16, -INFINITY)));
    check_overflows(cast_to(SNUG_I64, VECTOR(SNUG_F64, NAN)));
    const exact past_a_tie = 0x1p60L + 0x1p36L + 1; /* f64 would round it to the tie */
    check_values(evaluated(cast_to(SNUG_F32, VECTOR(SNUG_I64, past_a_tie))),
                 VALUES(0x1p60L + 0x1p37L));
}

static void integer_u64_past_i64_suits_floats_only(void) {
    const snug_expr *huge = VECTOR(SNUG_U64, 3, 0x1p63L, 0x1p64L - 1);
    check_overflows(binary(SNUG_SUBTRACT, huge, integer_literal(1)));
    check_values(evaluated(binary(SNUG_MULTIPLY, huge, real_literal(0.5))),
                 VALUES(1.5, 0x1p62L, 0x1p63L));
    check_values(evaluated(binary(SNUG_DIVIDE, huge, huge)), VALUES(1, 1, 1));
    check_values(evaluated_with_missing(binary(SNUG_ADD, huge, integer_literal(1)), 0, NULL),
                 VALUES(4, NAN, NAN));
}

static void integer_u64_past_i64_is_true(void) {
    const snug_expr *huge = VECTOR(SNUG_U64, 0, 0x1p63L), *half = real_literal(0.5);
    check_values(evaluated(binary(SNUG_XOR, huge, half)), VALUES(1, 0));
    check_values(evaluated(ternary(SNUG_SELECT, huge, half, integer_literal(2))), VALUES(2, 0.5));
    check_values(evaluated(cast_to(SNUG_BOOL, huge)), VALUES(0, 1));
    check_values(evaluated(reduced(SNUG_COUNT, huge, 0)), VALUES(1));
}

/* A float would give -0 for each of these, and its reciprocal the wrong infinity. */
static void integer_zero_has_no_sign(void) {
    const snug_expr *zero = VECTOR(SNUG_I4, 0), *negative = VECTOR(SNUG_I4, -3);
    const snug_expr *zeros[] = {unary(SNUG_NEGATE, zero),
                                binary(SNUG_MULTIPLY, zero, negative),
                                binary(SNUG_FLOOR_DIVIDE, zero, negative),
                                binary(SNUG_REMAINDER, negative, negative),
                                ternary(SNUG_FMA, zero, negative, unary(SNUG_NEGATE, zero)),
                                cast_to(SNUG_I64, VECTOR(SNUG_E4M3FN, -0.25)),
                                reduced(SNUG_PRODUCT, VECTOR(SNUG_I4, 0, -3), 0)};
    const snug_evaluate_options to_f32 = {.run = test_run(), .type = SNUG_F32};
    for (int i = 0; i < COUNT_OF(zeros); i++) {
        note("zero %d", i);
        check_values(evaluated(binary(SNUG_DIVIDE, real_literal(1), zeros[i])), VALUES(INFINITY));
        const sample stored = inspect(MAKE(snug_evaluate, zeros[i], &to_f32));
        CHECK(code_at(&stored, 0) == 0);
    }
}

const test_case integer_cases[] = {
    CASE(integer_known_failures, 1),
    CASE(integer_graphs_at_the_edges, 1500),
    CASE(integer_operations_are_exact_or_fail, 4000),
    CASE(integer_overflow_becomes_missing_and_stays_so, 600),
    CASE(integer_overflows_are_counted_once, 20),
    CASE(integer_missing_values_can_be_found_and_meet_floats, 1),
    CASE(integer_results_past_their_type_clip_or_go_missing, 1),
    CASE(integer_casts_round_to_even_or_overflow, 1),
    CASE(integer_u64_past_i64_suits_floats_only, 1),
    CASE(integer_u64_past_i64_is_true, 1),
    CASE(integer_zero_has_no_sign, 1),
    {0},
};
