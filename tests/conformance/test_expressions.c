/* Element-wise expressions: their values, types and shapes. */
#include "term.h"

/* ---- Random graphs ------------------------------------------------------------------------- */

static void check_formula(extent shape, int most_operations) {
    const term formula = random_formula(shape, (int)random_in(1, most_operations));
    check_term(&formula);
}

static void expression_single_operations(void) { check_formula(small_extent(), 1); }
static void expression_random_graphs(void) { check_formula(small_extent(), 10); }
static void expression_long_graphs(void) { check_formula((extent){1, {random_in(1, 70)}}, 150); }

static void expression_on_blocks(void) {
    const sample model = small_block_sample(nth_block_type(trial()));
    check_formula(extent_of(&model), 3);
}

static void expression_ranks_up_to_the_limit(void) {
    extent shape = {trial() % (SNUG_MAX_RANK + 1), {0}};
    for (int axis = 0; axis < shape.rank; axis++) shape.sizes[axis] = one_in(2) ? 1 : 2;
    check_formula(shape, 3);
}

static void expression_sizes_around_a_tile(void) {
    const int64_t length = (INT64_C(256) << random_in(0, 4)) + random_in(-1, 1);
    check_formula(one_in(2) ? (extent){1, {length}} : (extent){2, {2, length}}, 4);
}

static void expression_sizes_that_span_tasks(void) {
    static const extent shapes[] = {
        {1, {150001}}, {2, {389, 384}}, {2, {50001, 3}}, {2, {2, 70016}}, {3, {41, 96, 37}}};
    check_formula(shapes[trial() % COUNT_OF(shapes)], 3);
}

static void expression_operands_in_opposite_orders(void) {
    const int64_t rows = random_in(100, 300), columns = random_in(100, 300);
    const sample straight = random_operand((extent){2, {rows, columns}});
    const sample other = random_operand((extent){2, {columns, rows}});
    const sample turned = inspect(MAKE(snug_transpose, other.tensor, NULL));
    const term a = term_of(&straight), b = term_of(&turned);
    const term ratio = term_apply(SNUG_DIVIDE, &a, &b, NULL);
    check_term(&ratio);
}

/* Every term is needed again at the end, so all are alive at once. */
static void expression_with_many_operands_alive(void) {
    enum { OPERANDS = 150 };
    const extent shape = {1, {random_in(1, 600)}};
    term squares[OPERANDS], total = term_literal(0, false);
    for (int i = 0; i < OPERANDS; i++) {
        const sample operand = modest_operand(random_type(), shape);
        const term value = term_of(&operand);
        squares[i] = term_apply(SNUG_MULTIPLY, &value, &value, NULL);
        total = term_apply(SNUG_ADD, &total, &squares[i], NULL);
    }
    for (int i = 0; i < OPERANDS; i++) total = term_apply(SNUG_SUBTRACT, &squares[i], &total, NULL);
    check_term(&total);
}

static void expression_fused_equals_unfused(void) {
    static const snug_op ops[] = {SNUG_ADD,  SNUG_ADD,  SNUG_SUBTRACT, SNUG_MULTIPLY, SNUG_MULTIPLY,
                                  SNUG_SQRT, SNUG_SIN,  SNUG_DIVIDE,   SNUG_COS,      SNUG_ATAN2,
                                  SNUG_ASIN, SNUG_ACOS, SNUG_ATAN,     SNUG_FMA};
    enum { OPERANDS = 3, NODES = 9 };
    const extent shape = small_extent();
    const snug_expr *fused[NODES], *unfused[NODES];
    for (int i = 0; i < OPERANDS; i++)
        fused[i] = unfused[i] = leaf(modest_operand(random_float_type(), part_of(shape)).tensor);
    for (int i = OPERANDS; i < NODES; i++) {
        const snug_op op = PICK(ops);
        const int count = snug_op_describe(op)->operands;
        const int64_t b = random_in(0, i - 1), c = random_in(0, i - 1);
        note("#%d = %s #%d #%d #%d", i, snug_op_describe(op)->name, i - 1, (int)b, (int)c);
        fused[i] =
            ternary(op, fused[i - 1], count > 1 ? fused[b] : NULL, count > 2 ? fused[c] : NULL);
        unfused[i] = leaf(evaluated(ternary(op, unfused[i - 1], count > 1 ? unfused[b] : NULL,
                                            count > 2 ? unfused[c] : NULL)));
    }
    check_identical(evaluated(fused[NODES - 1]), evaluated(unfused[NODES - 1]));
}

/* ---- Known answers ------------------------------------------------------------------------- */

static snug_type type_of(const snug_expr *expr) { return snug_expr_layout(expr)->type; }
static snug_expr *some(snug_type type) { return leaf(dense_sample(type, SHAPE(32)).tensor); }

static void expression_compute_types(void) {
    static const snug_type sums[][3] = {
        {SNUG_U8, SNUG_I4, SNUG_I64},        {SNUG_BOOL, SNUG_BOOL, SNUG_I64},
        {SNUG_F16, SNUG_F16, SNUG_F32},      {SNUG_E2M1, SNUG_U8, SNUG_F32},
        {SNUG_Q4_0, SNUG_BOOL, SNUG_F32},    {SNUG_F16, SNUG_F64, SNUG_F64},
        {SNUG_UINT(24), SNUG_F32, SNUG_F32}, {SNUG_UINT(25), SNUG_F32, SNUG_F64},
        {SNUG_INT(24), SNUG_BF16, SNUG_F32}, {SNUG_I32, SNUG_Q8_0, SNUG_F64},
        {SNUG_U64, SNUG_I64, SNUG_I64},      {SNUG_U1, SNUG_F64, SNUG_F64}};
    for (int i = 0; i < COUNT_OF(sums); i++) {
        CHECK(type_of(binary(SNUG_ADD, some(sums[i][0]), some(sums[i][1]))) == sums[i][2]);
        CHECK(type_of(binary(SNUG_ADD, some(sums[i][1]), some(sums[i][0]))) == sums[i][2]);
    }
    CHECK(type_of(binary(SNUG_DIVIDE, some(SNUG_U8), some(SNUG_U8))) == SNUG_F64);
    CHECK(type_of(unary(SNUG_SIN, some(SNUG_U2))) == SNUG_F64);
    CHECK(type_of(binary(SNUG_LESS, some(SNUG_F64), some(SNUG_U8))) == SNUG_BOOL);
    CHECK(type_of(binary(SNUG_ADD, some(SNUG_F16), real_literal(0.1))) == SNUG_F32);
    CHECK(type_of(binary(SNUG_ADD, some(SNUG_F16), integer_literal(INT64_MAX))) == SNUG_F32);
    CHECK(type_of(binary(SNUG_ADD, some(SNUG_U8), real_literal(2))) == SNUG_F32);
    CHECK(type_of(binary(SNUG_ADD, some(SNUG_I32), real_literal(2))) == SNUG_F64);
    CHECK(type_of(binary(SNUG_ADD, some(SNUG_U8), integer_literal(2))) == SNUG_I64);
}

static void expression_known_values(void) {
    const snug_expr *halves = VECTOR(SNUG_F16, -2.5, -0.5, 0.5, 1.5, NAN);
    check_values(evaluated(unary(SNUG_ROUND, halves)), VALUES(-2, 0, 0, 2, NAN));
    check_values(evaluated(ternary(SNUG_CLAMP, halves, integer_literal(-1), real_literal(1))),
                 VALUES(-1, -0.5, 0.5, 1, NAN));
    check_values(evaluated(binary(SNUG_NOT_EQUAL, halves, halves)), VALUES(0, 0, 0, 0, 1));
    check_values(evaluated(unary(SNUG_NOT, halves)), VALUES(0, 0, 0, 0, 0));
    check_values(evaluated(binary(SNUG_EQUAL, VECTOR(SNUG_F32, 0.1), real_literal(0.1))),
                 VALUES(1));
    check_values(evaluated(binary(SNUG_ADD, real_literal(0.1), real_literal(0.2))),
                 VALUES(0.1 + 0.2));
    check_values(evaluated(ternary(SNUG_SELECT, VECTOR(SNUG_U2, 0, 3), integer_literal(7),
                                   integer_literal(-7))),
                 VALUES(-7, 7));
}

static void expression_tells_missing_from_nan(void) {
    const sample doubles = literal(SNUG_F64, SHAPE(4), VALUES(1, NAN, 0, INFINITY));
    set_code(&doubles, 2, NA_BITS);
    const snug_convert_options options = {.run = test_run()};
    const snug_expr *x =
        leaf(MAKE(snug_convert, doubles.tensor, (snug_type)(SNUG_F16 + trial()), &options));
    check_values(evaluated(unary(SNUG_IS_MISSING, x)), VALUES(0, 0, 1, 0));
    check_values(evaluated(unary(SNUG_IS_NAN, x)), VALUES(0, 1, 1, 0));
    check_values(evaluated(unary(SNUG_IS_MISSING, cast_to(SNUG_F32, x))), VALUES(0, 0, 1, 0));
    check_values(evaluated(unary(SNUG_IS_MISSING, cast_to(SNUG_F64, x))), VALUES(0, 0, 1, 0));

    const sample codes = literal(SNUG_U2, SHAPE(4), VALUES(0, 1, 2, 3));
    const sample genotypes =
        mapped(&codes, &(snug_mapping){.has_missing = true, .missing_code = 1});
    check_values(evaluated(unary(SNUG_IS_MISSING, leaf(genotypes.tensor))), VALUES(0, 1, 0, 0));
    check_values(evaluated(unary(SNUG_IS_MISSING, leaf(codes.tensor))), VALUES(0, 0, 0, 0));
}

static void expression_reads_its_tensors_when_evaluated(void) {
    const sample x = literal(SNUG_I8, SHAPE(2), VALUES(1, 2));
    const snug_expr *doubled = binary(SNUG_MULTIPLY, leaf(x.tensor), integer_literal(2));
    const snug_expr *total = reduced(SNUG_SUM, doubled, 0);
    check_values(evaluated(total), VALUES(6));
    set_value(&x, 1, -50);
    check_values(evaluated(doubled), VALUES(2, -100));
    check_values(evaluated(total), VALUES(-98));
}

/* ---- Limits and bad input ------------------------------------------------------------------ */

static void expression_depth_is_limited(void) {
    const snug_expr *chain = VECTOR(SNUG_F32, 0, 5), *one = integer_literal(1);
    int additions = 0;
    while (snug_expr_apply(SNUG_ADD, chain, one, NULL, expr_slot()) == SNUG_OK) {
        chain = keep_expr(*expr_slot());
        CHECK(++additions <= SNUG_MAX_DEPTH);
    }
    SAYS("1000");
    CHECK(additions >= SNUG_MAX_DEPTH - 1);
    REFUSES_EXPR(SNUG_ERROR_UNSUPPORTED, snug_expr_apply, SNUG_ABS, chain, NULL, NULL);
    REFUSES_EXPR(SNUG_ERROR_UNSUPPORTED, snug_expr_cast, chain, SNUG_F64);
    REFUSES_EXPR(SNUG_ERROR_UNSUPPORTED, snug_expr_reduce, SNUG_SUM, chain, 0, NULL);
    REFUSES_EXPR(SNUG_ERROR_UNSUPPORTED, snug_expr_accumulate, SNUG_SUM, chain, 0, NULL);
    check_values(evaluated(chain), VALUES(additions, additions + 5));
}

/* As a tree it would have 2^900 leaves. */
static void expression_shared_nodes_are_computed_once(void) {
    const snug_expr *sum = VECTOR(SNUG_F64, 1, -3);
    for (int i = 0; i < 900; i++) sum = binary(SNUG_ADD, sum, sum);
    check_values(evaluated(sum), VALUES(0x1p900, -0x3p900));
}

static void expression_shapes_that_disagree_are_both_named(void) {
    const snug_expr *a = leaf(dense_sample(SNUG_U8, SHAPE(2, 3)).tensor);
    const snug_expr *b = leaf(dense_sample(SNUG_F32, SHAPE(5, 1, 4)).tensor);
    REFUSES_EXPR(SNUG_ERROR_SHAPE, snug_expr_apply, SNUG_ADD, a, b, NULL);
    SAYS("[2, 3]"), SAYS("[5, 1, 4]");
    REFUSES_EXPR(SNUG_ERROR_SHAPE, snug_expr_apply, SNUG_SELECT, b, real_literal(1), a);
    SAYS("[2, 3]"), SAYS("[5, 1, 4]");
    GIVES(SNUG_ERROR_SHAPE, snug_evaluate_into(a, dense_sample(SNUG_U8, SHAPE(3)).tensor, NULL));
    SAYS("[2, 3]"), SAYS("[3]");
    const snug_expr *empty = leaf(dense_sample(SNUG_U8, SHAPE(0, 3)).tensor);
    REFUSES_EXPR(SNUG_ERROR_SHAPE, snug_expr_apply, SNUG_ADD, a, empty, NULL);
}

static void expression_too_many_elements_are_refused(void) {
    const snug_tensor *one = dense_sample(SNUG_U8, SHAPE(1)).tensor;
    const snug_expr *row = leaf(MAKE(snug_broadcast, one, SHAPE(INT64_C(1) << 40)));
    const snug_expr *column = leaf(MAKE(snug_broadcast, one, SHAPE(INT64_C(1) << 40, 1)));
    REFUSES_EXPR(SNUG_ERROR_SHAPE, snug_expr_apply, SNUG_ADD, row, column, NULL);
}

static void expression_operations_take_their_own_number_of_operands(void) {
    const snug_expr *x = VECTOR(SNUG_F32, 1);
    for (snug_op op = 0; op <= SNUG_OP_LIMIT; op++) {
        const snug_op_info *info = snug_op_describe(op);
        CHECK(!info == (op < SNUG_ADD || op > SNUG_SIGNIF));
        for (int count = 1; count <= 3; count++) {
            const snug_expr *b = count > 1 ? x : NULL, *c = count > 2 ? x : NULL;
            if (info && info->operands == count)
                ternary(op, x, b, c);
            else
                REFUSES_EXPR(SNUG_ERROR_ARGUMENT, snug_expr_apply, op, x, b, c);
        }
    }
    CHECK(strcmp(snug_op_describe(SNUG_FLOOR_DIVIDE)->name, "floor_divide") == 0);
    REFUSES_EXPR(SNUG_ERROR_ARGUMENT, snug_expr_cast, x, SNUG_U8);
}

const test_case expression_cases[] = {
    CASE(expression_known_values, 1),
    CASE(expression_compute_types, 1),
    CASE(expression_single_operations, 1500),
    CASE(expression_random_graphs, 1500),
    CASE(expression_long_graphs, 20),
    CASE(expression_on_blocks, 60),
    CASE(expression_ranks_up_to_the_limit, 68),
    CASE(expression_sizes_around_a_tile, 40),
    CASE(expression_sizes_that_span_tasks, 5),
    CASE(expression_operands_in_opposite_orders, 6),
    CASE(expression_with_many_operands_alive, 2),
    CASE(expression_fused_equals_unfused, 200),
    CASE(expression_tells_missing_from_nan, 4),
    CASE(expression_reads_its_tensors_when_evaluated, 1),
    CASE(expression_depth_is_limited, 1),
    CASE(expression_shared_nodes_are_computed_once, 1),
    CASE(expression_shapes_that_disagree_are_both_named, 1),
    CASE(expression_too_many_elements_are_refused, 1),
    CASE(expression_operations_take_their_own_number_of_operands, 1),
    {0},
};
