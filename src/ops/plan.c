/* Integers are carried in the narrowest float that is sure to hold them, where they need no checks
 * and vectorise as floats do. */
#include "ops/plan.h"

#include "core/memory.h"

#include <math.h>

/* ---- Steps ---- */

static int64_t emit(snug_planner *planner, snug_step step) {
    snug_program *program = &planner->program;
    if (planner->status != SNUG_OK) return 0;
    snug_step *steps =
        snug_grow(program->steps, &planner->capacity, program->count + 1, sizeof step);
    if (!steps) {
        planner->status = SNUG_ERROR_MEMORY;
        return 0;
    }
    step.is_uniform = !snug_step_may_fault(&step) && (!step.tensor || step.tensor->count == 1);
    for (int i = 0; i < step.operand_count; i++)
        step.is_uniform &= steps[step.operands[i]].is_uniform;
    snug_tensor_retain(step.tensor);
    program->steps = steps;
    steps[program->count] = step;
    return program->count++;
}

static int64_t emit_from(snug_planner *planner, snug_step_kind kind, snug_type type,
                         int64_t operand) {
    return emit(planner,
                (snug_step){.kind = kind, .type = type, .operand_count = 1, .operands = {operand}});
}

static int64_t *step_in(snug_value *value, snug_type type) {
    return &value->steps[type == SNUG_F32 ? 0 : type == SNUG_F64 ? 1 : 2];
}

/* Only as a float can it have all its values. */
static bool is_u64(const snug_value *value) {
    return value->is_integer && value->tensor && value->tensor->layout.type == SNUG_U64;
}

/* A literal f32 is kept in a double that holds it exactly. */
static snug_scalar literal_as(const snug_value *value, snug_type type) {
    if (!value->is_integer || type == SNUG_I64) return value->literal;
    const int64_t integer = value->literal.integer;
    return (snug_scalar){.real = type == SNUG_F32 ? (float)integer : (double)integer};
}

/* NOLINTNEXTLINE(misc-no-recursion): once, for the value in its carrier */
static int64_t step_as(snug_planner *planner, snug_value *value, snug_type type) {
    int64_t *known = step_in(value, type);
    if (*known) return *known - 1;
    const bool is_direct = type == value->carrier || is_u64(value) ||
                           (type != SNUG_I64 && !snug_may_be_missing_integer(planner, value));
    int64_t step;
    if (value->is_literal && (is_direct || type == SNUG_I64))
        step = emit(planner, (snug_step){.kind = SNUG_STEP_CONSTANT,
                                         .type = type,
                                         .constant = literal_as(value, type)});
    else if (value->tensor && is_direct)
        step = emit(planner, (snug_step){.kind = SNUG_STEP_LOAD,
                                         .type = type,
                                         .tensor = (snug_tensor *)value->tensor});
    else
        step = emit_from(planner, SNUG_STEP_CONVERT, type, step_as(planner, value, value->carrier));
    *known = step + 1;
    return step;
}

static snug_value with_step(snug_value value, int64_t step) {
    *step_in(&value, value.carrier) = step + 1;
    return value;
}

static int64_t emit_op(snug_planner *planner, snug_op op, snug_type type,
                       snug_value *const *operands) {
    snug_step step = {.kind = SNUG_STEP_APPLY,
                      .type = type,
                      .op = op,
                      .operand_count = snug_ops[op].info.operands};
    for (int i = 0; i < SNUG_MAX_OPERANDS && i < step.operand_count; i++)
        step.operands[i] = step_as(planner, operands[i], type);
    return emit(planner, step);
}

/* ---- Leaves ---- */

static snug_type carrier_for(double bound) {
    return bound <= 0x1p24 ? SNUG_F32 : bound < 0x1p53 ? SNUG_F64 : SNUG_I64;
}

static snug_value integer_within(double bound, bool may_be_negative) {
    return (snug_value){.carrier = carrier_for(bound),
                        .is_integer = true,
                        .bound = bound,
                        .may_be_negative = may_be_negative};
}

static snug_value literal_value(snug_type type, snug_scalar literal) {
    snug_value value = type == SNUG_I64
                           ? integer_within(fabs((double)literal.integer), literal.integer < 0)
                           : (snug_value){.carrier = SNUG_F64};
    value.is_literal = true;
    value.literal = literal;
    return value;
}

static snug_value tensor_value(const snug_tensor *tensor) {
    const snug_type_info *type = &tensor->type->info;
    snug_value value = {.carrier = snug_tensor_fits_f32(tensor) ? SNUG_F32 : SNUG_F64};
    if (snug_tensor_is_integer(tensor))
        value = integer_within(fmax(-type->lowest, type->highest), type->lowest < 0);
    value.is_bool = value.is_integer && type->kind == SNUG_KIND_BOOL;
    value.tensor = tensor;
    return value;
}

/* ---- Operations that back ends have ---- */

static snug_value apply_to_reals(snug_planner *planner, snug_op op, snug_type type,
                                 snug_value *const *operands) {
    const bool is_bool = snug_ops[op].kind == SNUG_OP_PREDICATE;
    return with_step(
        (snug_value){.carrier = type, .is_integer = is_bool, .is_bool = is_bool, .bound = 1},
        emit_op(planner, op, type, operands));
}

/* The bound on every integer that an operation reads or gives. */
static double bound_through(snug_op op, snug_value *const *operands, double largest) {
    switch (op) {
    case SNUG_ADD:
    case SNUG_SUBTRACT: return operands[0]->bound + operands[1]->bound;
    case SNUG_MULTIPLY: return fmax(operands[0]->bound * operands[1]->bound, largest);
    case SNUG_FLOOR_DIVIDE:
    case SNUG_REMAINDER:
    case SNUG_POWER: return INFINITY;
    default: return largest;
    }
}

static snug_value apply_to_integers(snug_planner *planner, snug_op op,
                                    snug_value *const *operands) {
    double largest = 0;
    bool any_negative = false;
    for (int i = 0; i < SNUG_MAX_OPERANDS && i < snug_ops[op].info.operands; i++) {
        largest = fmax(largest, operands[i]->bound);
        any_negative |= operands[i]->may_be_negative;
    }
    snug_value value =
        integer_within(bound_through(op, operands, largest), any_negative || op == SNUG_SUBTRACT);
    value.is_bool = snug_ops[op].kind == SNUG_OP_PREDICATE;
    if (value.is_bool && !snug_may_be_missing_integer(planner, &value)) value.bound = 1;
    snug_value result = with_step(value, emit_op(planner, op, value.carrier, operands));
    if (op != SNUG_MULTIPLY || !any_negative || value.carrier == SNUG_I64) return result;
    snug_value zero = literal_value(SNUG_I64, (snug_scalar){0}); /* turns a float's -0 into 0 */
    return with_step(
        value, emit_op(planner, SNUG_ADD, value.carrier, (snug_value *[]){&result, &zero, &zero}));
}

static snug_value apply(snug_planner *planner, snug_op op, snug_type compute,
                        snug_value *const *operands) {
    return compute == SNUG_I64 ? apply_to_integers(planner, op, operands)
                               : apply_to_reals(planner, op, compute, operands);
}

snug_value snug_plan_unary(snug_planner *planner, snug_op op, snug_type compute, snug_value *a) {
    return apply(planner, op, compute, (snug_value *[]){a, a, a});
}

snug_value snug_plan_binary(snug_planner *planner, snug_op op, snug_type compute, snug_value *a,
                            snug_value *b) {
    return apply(planner, op, compute, (snug_value *[]){a, b, b});
}

snug_value snug_plan_with_zero(snug_planner *planner, snug_op op, snug_value *a) {
    snug_value zero = literal_value(SNUG_I64, (snug_scalar){0});
    return snug_plan_binary(planner, op, is_u64(a) ? SNUG_F64 : snug_value_compute(a), a, &zero);
}

snug_value snug_plan_cast(snug_planner *planner, snug_value *value, snug_type type) {
    if (type == SNUG_BOOL)
        return value->is_bool ? *value : snug_plan_with_zero(planner, SNUG_NOT_EQUAL, value);
    if (type != SNUG_I64)
        return with_step((snug_value){.carrier = type}, step_as(planner, value, type));
    if (value->is_integer) return *value;
    return with_step(
        integer_within(INFINITY, true),
        emit_from(planner, SNUG_STEP_TO_INTEGER, SNUG_I64, step_as(planner, value, SNUG_F64)));
}

snug_value snug_plan_confine(snug_planner *planner, snug_value *value, const snug_type_info *type,
                             uint64_t missing_code) {
    snug_value integer = snug_plan_cast(planner, value, SNUG_I64);
    const snug_step step = {.kind = SNUG_STEP_CONFINE,
                            .type = SNUG_I64,
                            .operand_count = 1,
                            .operands = {step_as(planner, &integer, SNUG_I64)},
                            .constant.integer = (int64_t)snug_extend_code(type, missing_code),
                            .low = (int64_t)type->lowest,
                            .high = type->bits == 64 ? INT64_MAX : (int64_t)type->highest};
    return with_step(integer_within(INFINITY, true), emit(planner, step));
}

/* ---- Operations that are made of those ---- */

static snug_value apply_logic(snug_planner *planner, snug_op op, snug_value *a, snug_value *b) {
    if (op == SNUG_NOT) return snug_plan_with_zero(planner, SNUG_EQUAL, a);
    snug_value left = snug_plan_cast(planner, a, SNUG_BOOL),
               right = snug_plan_cast(planner, b, SNUG_BOOL);
    const snug_op same = op == SNUG_AND  ? SNUG_MINIMUM
                         : op == SNUG_OR ? SNUG_MAXIMUM
                                         : SNUG_NOT_EQUAL;
    return snug_plan_binary(planner, same, SNUG_I64, &left, &right);
}

static double real_literal_or_nan(const snug_value *value) {
    return value->is_literal ? literal_as(value, SNUG_F64).real : NAN;
}

static snug_value divide(snug_planner *planner, snug_type compute, snug_value *a, snug_value *b) {
    int exponent = 0;
    const double divisor = real_literal_or_nan(b);
    const bool inverts_exactly =
        fabs(frexp(divisor, &exponent)) == 0.5 && exponent > -50 && exponent < 50;
    if (!inverts_exactly) return snug_plan_binary(planner, SNUG_DIVIDE, compute, a, b);
    snug_value inverse = literal_value(SNUG_F64, (snug_scalar){.real = 1 / divisor});
    return snug_plan_binary(planner, SNUG_MULTIPLY, compute, a, &inverse);
}

static snug_value apply_any_to_integers(snug_planner *planner, snug_op op,
                                        snug_value *const *operands) {
    snug_value *a = operands[0], part = literal_value(SNUG_I64, (snug_scalar){0});
    switch (op) {
    case SNUG_FLOOR:
    case SNUG_CEIL:
    case SNUG_TRUNC:
    case SNUG_ROUND: return *a;
    case SNUG_IS_NAN:
    case SNUG_IS_MISSING:
    case SNUG_IS_INFINITE:
    case SNUG_IS_FINITE:
        return snug_plan_unary(planner, op, a->carrier == SNUG_F64 ? SNUG_F64 : SNUG_F32, a);
    case SNUG_NEGATE: return snug_plan_binary(planner, SNUG_SUBTRACT, SNUG_I64, &part, a);
    case SNUG_FMA:
        part = snug_plan_binary(planner, SNUG_MULTIPLY, SNUG_I64, a, operands[1]);
        return snug_plan_binary(planner, SNUG_ADD, SNUG_I64, &part, operands[2]);
    default: return apply_to_integers(planner, op, operands);
    }
}

static snug_value apply_any(snug_planner *planner, snug_op op, snug_type compute,
                            snug_value *const *operands) {
    snug_value *a = operands[0], *b = operands[1], *c = operands[2], part;
    if (op >= SNUG_AND && op <= SNUG_NOT) return apply_logic(planner, op, a, b);
    if (op == SNUG_DIVIDE) return divide(planner, compute, a, b);
    if (op == SNUG_POWER && real_literal_or_nan(b) == 2)
        return snug_plan_binary(planner, SNUG_MULTIPLY, compute, a, a);
    if (op == SNUG_SELECT) {
        part = snug_plan_cast(planner, a, SNUG_BOOL);
        return apply(planner, op, compute, (snug_value *[]){&part, b, c});
    }
    if (op == SNUG_CLAMP) {
        part = snug_plan_binary(planner, SNUG_MAXIMUM, compute, a, b);
        return snug_plan_binary(planner, SNUG_MINIMUM, compute, &part, c);
    }
    return compute == SNUG_I64 ? apply_any_to_integers(planner, op, operands)
                               : apply_to_reals(planner, op, compute, operands);
}

/* ---- Nodes ---- */

/* Kept out of the recursion, whose frames must stay small. */
__attribute__((noinline)) static void plan_from_operands(snug_planner *planner, int64_t number) {
    const snug_node *node = &planner->graph->nodes[number];
    const snug_expr *expr = node->expr;
    snug_value *value = &planner->values[number], *operands[SNUG_MAX_OPERANDS];
    for (int i = 0; i < SNUG_MAX_OPERANDS; i++) operands[i] = &planner->values[node->operands[i]];
    const snug_tensor *tensor = node->result ? node->result : expr->tensor;
    if (tensor)
        *value = tensor_value(tensor);
    else if (expr->kind == SNUG_EXPR_LITERAL)
        *value = literal_value(expr->layout.type, expr->literal);
    else if (expr->kind == SNUG_EXPR_CAST)
        *value = snug_plan_cast(planner, operands[0], expr->layout.type);
    else
        *value = apply_any(planner, expr->op, expr->compute, operands);
    value->is_bool = expr->layout.type == SNUG_BOOL;
    value->pass = planner->pass;
}

/* NOLINTNEXTLINE(misc-no-recursion): no deeper than SNUG_MAX_DEPTH */
static void plan(snug_planner *planner, int64_t number) {
    const snug_node *node = &planner->graph->nodes[number];
    if (planner->values[number].pass == planner->pass) return;
    for (int i = 0; i < SNUG_MAX_OPERANDS && node->expr->operands[i]; i++)
        if (!node->result) plan(planner, node->operands[i]);
    plan_from_operands(planner, number);
}

static void clear_steps(snug_program *program) {
    for (; program->count > 0; program->count--)
        snug_tensor_release(program->steps[program->count - 1].tensor);
}

snug_value snug_plan_node(snug_planner *planner, int64_t node) {
    clear_steps(&planner->program);
    planner->pass++;
    plan(planner, node);
    return planner->values[node];
}

snug_status snug_plan_finish(snug_planner *planner, snug_value result, snug_type type) {
    planner->program.result = step_as(planner, &result, type);
    return planner->status;
}

snug_status snug_planner_init(snug_planner *planner, const snug_graph *graph,
                              bool has_missing_integers) {
    *planner = (snug_planner){.graph = graph,
                              .values = snug_alloc(graph->count, sizeof(snug_value)),
                              .program.has_missing_integers = has_missing_integers};
    return planner->values ? SNUG_OK : SNUG_ERROR_MEMORY;
}

void snug_planner_release(snug_planner *planner) {
    clear_steps(&planner->program);
    snug_free(planner->program.steps);
    snug_free(planner->values);
}
