/* Builds expressions, working out each node's shape and type. */
#include "ops/expr.h"

#include "core/error.h"
#include "core/memory.h"

#include <string.h>

/* Completes a node that has its kind, its operands and its layout's type and shape. */
static snug_status publish(snug_expr node, snug_expr **expr) {
    const snug_layout wanted = node.layout;
    SNUG_TRY(snug_shape_check(wanted.rank, wanted.shape, &node.count));
    SNUG_TRY(snug_layout_dense(wanted.type, wanted.rank, wanted.shape, &node.layout));
    for (int i = 0; i < SNUG_MAX_OPERANDS && node.operands[i]; i++)
        node.depth = (int)snug_max(node.depth, node.operands[i]->depth + 1);
    if (node.depth > SNUG_MAX_DEPTH)
        return SNUG_FAIL(SNUG_ERROR_UNSUPPORTED, "the expression is more than %d operations deep",
                         SNUG_MAX_DEPTH);
    *expr = snug_alloc(1, sizeof **expr);
    if (!*expr) return SNUG_ERROR_MEMORY;
    memcpy(*expr, &node, sizeof node);
    atomic_init(&(*expr)->references, 1);
    snug_tensor_retain(node.tensor);
    for (int i = 0; i < SNUG_MAX_OPERANDS; i++) snug_expr_retain(node.operands[i]);
    return SNUG_OK;
}

snug_expr *snug_expr_retain(const snug_expr *expr) {
    snug_expr *shared = (snug_expr *)expr;
    if (shared) shared->references++;
    return shared;
}

/* NOLINTNEXTLINE(misc-no-recursion): no deeper than SNUG_MAX_DEPTH */
void snug_expr_release(snug_expr *expr) {
    if (!expr || --expr->references > 0) return;
    for (int i = 0; i < SNUG_MAX_OPERANDS; i++) snug_expr_release(expr->operands[i]);
    snug_tensor_release(expr->tensor);
    snug_free(expr);
}

const snug_layout *snug_expr_layout(const snug_expr *expr) { return expr ? &expr->layout : NULL; }

/* ---- Leaves ---- */

snug_status snug_expr_tensor(const snug_tensor *tensor, snug_expr **expr) {
    SNUG_NEED_RESULT(expr);
    SNUG_NEED(tensor);
    snug_expr node = {
        .kind = SNUG_EXPR_TENSOR, .layout = tensor->layout, .tensor = (snug_tensor *)tensor};
    if (!snug_tensor_is_integer(tensor))
        node.layout.type = snug_tensor_fits_f32(tensor) ? SNUG_F32 : SNUG_F64;
    else if (node.layout.type != SNUG_BOOL)
        node.layout.type = SNUG_I64;
    return publish(node, expr);
}

static snug_status new_literal(snug_type type, snug_scalar value, snug_expr **expr) {
    return publish(
        (snug_expr){
            .kind = SNUG_EXPR_LITERAL, .layout.type = type, .is_weak = true, .literal = value},
        expr);
}

snug_status snug_expr_real(double literal, snug_expr **expr) {
    SNUG_NEED_RESULT(expr);
    return new_literal(SNUG_F64, (snug_scalar){.real = literal}, expr);
}

snug_status snug_expr_integer(int64_t literal, snug_expr **expr) {
    SNUG_NEED_RESULT(expr);
    return new_literal(SNUG_I64, (snug_scalar){.integer = literal}, expr);
}

/* ---- Operations ---- */

static bool is_wide_integer(const snug_expr *expr) {
    return expr->layout.type == SNUG_I64 && !(expr->tensor && snug_tensor_fits_f32(expr->tensor));
}

static snug_type compute_type(snug_op_kind kind, snug_expr *const *operands, int count) {
    bool has_real = false, needs_f64 = false, all_weak = true;
    for (int i = 0; i < count && operands[i]; i++) {
        const snug_expr *operand = operands[i];
        has_real |= !snug_expr_is_integer(operand);
        needs_f64 |=
            !operand->is_weak && (operand->layout.type == SNUG_F64 || is_wide_integer(operand));
        all_weak &= operand->is_weak;
    }
    if (!has_real) return kind == SNUG_OP_REAL ? SNUG_F64 : SNUG_I64;
    return needs_f64 || all_weak ? SNUG_F64 : SNUG_F32;
}

static void choose_types(snug_expr *node) {
    const snug_op_row *row = &snug_ops[node->op];
    const int first = node->op == SNUG_SELECT; /* a condition is no partner */
    node->compute = compute_type(row->kind, node->operands + first, SNUG_MAX_OPERANDS - first);
    bool all_bool = true;
    node->is_weak = row->kind != SNUG_OP_PREDICATE;
    for (int i = first; i < SNUG_MAX_OPERANDS && node->operands[i]; i++) {
        node->is_weak &= node->operands[i]->is_weak;
        all_bool &= node->operands[i]->layout.type == SNUG_BOOL;
    }
    const bool gives_bool = row->kind == SNUG_OP_PREDICATE || (node->op == SNUG_SELECT && all_bool);
    node->layout.type = gives_bool ? SNUG_BOOL : node->compute;
}

static snug_status broadcast_shapes(snug_expr *node, int count) {
    for (int i = 0; i < count; i++)
        for (int j = 0; j < i; j++)
            SNUG_TRY(snug_shapes_broadcast(&node->operands[j]->layout, &node->operands[i]->layout,
                                           &(snug_layout){0}));
    for (int i = 0; i < count; i++)
        SNUG_TRY(snug_shapes_broadcast(&node->layout, &node->operands[i]->layout, &node->layout));
    return SNUG_OK;
}

snug_status snug_expr_apply(snug_op op, const snug_expr *a, const snug_expr *b, const snug_expr *c,
                            snug_expr **expr) {
    SNUG_NEED_RESULT(expr);
    const snug_op_info *info = snug_op_describe(op);
    if (!info)
        return SNUG_FAIL(SNUG_ERROR_ARGUMENT, "there is no operation with number %d", (int)op);
    snug_expr node = {.kind = SNUG_EXPR_APPLY,
                      .op = op,
                      .operands = {(snug_expr *)a, (snug_expr *)b, (snug_expr *)c}};
    for (int i = 0; i < SNUG_MAX_OPERANDS; i++)
        if ((node.operands[i] != NULL) != (i < info->operands))
            return SNUG_FAIL(SNUG_ERROR_ARGUMENT, "%s takes %d operand%s, but %c is %sNULL",
                             info->name, info->operands, info->operands == 1 ? "" : "s", 'a' + i,
                             node.operands[i] ? "not " : "");
    SNUG_TRY(broadcast_shapes(&node, info->operands));
    choose_types(&node);
    return publish(node, expr);
}

snug_status snug_expr_cast(const snug_expr *operand, snug_type type, snug_expr **expr) {
    SNUG_NEED_RESULT(expr);
    SNUG_NEED(operand);
    SNUG_TRY(snug_type_check(type));
    if (type != SNUG_F32 && type != SNUG_F64 && type != SNUG_I64 && type != SNUG_BOOL)
        return SNUG_FAIL(SNUG_ERROR_ARGUMENT,
                         "cannot cast to %s: expressions compute in f32, f64, i64 and bool, and "
                         "store in any type",
                         snug_types[type].info.name);
    snug_expr node = {
        .kind = SNUG_EXPR_CAST, .layout = operand->layout, .operands = {(snug_expr *)operand}};
    node.layout.type = type;
    return publish(node, expr);
}

/* ---- Folds ---- */

static snug_type fold_type(snug_reduction reduction, const snug_expr *operand) {
    const bool of_integers = snug_expr_is_integer(operand);
    switch (reduction) {
    case SNUG_ANY:
    case SNUG_ALL: return SNUG_BOOL;
    case SNUG_ARGMIN:
    case SNUG_ARGMAX:
    case SNUG_COUNT: return SNUG_I64;
    case SNUG_MEAN:
    case SNUG_VARIANCE:
    case SNUG_NORM2: return of_integers ? SNUG_F64 : operand->layout.type;
    default: return of_integers ? SNUG_I64 : operand->layout.type;
    }
}

static snug_status start_fold(snug_reduction reduction, const snug_expr *operand, int axis,
                              const snug_reduce_options *options, snug_expr *node) {
    if (!snug_reduction_name(reduction))
        return SNUG_FAIL(SNUG_ERROR_ARGUMENT, "there is no reduction with number %d",
                         (int)reduction);
    const snug_layout *layout = &operand->layout;
    if (axis != SNUG_ALL_AXES) SNUG_TRY(snug_check_axis(layout, axis));
    node->operands[0] = (snug_expr *)operand;
    node->reduction = reduction;
    node->axis = axis;
    node->layout = *layout;
    node->layout.type = fold_type(reduction, operand);
    if (options) node->options = *options;
    if (node->options.correction < 0)
        return SNUG_FAIL(SNUG_ERROR_ARGUMENT, "a variance's correction cannot be %d",
                         node->options.correction);
    SNUG_CHECK_RESERVED(&node->options);
    return SNUG_OK;
}

snug_status snug_expr_reduce(snug_reduction reduction, const snug_expr *operand, int axis,
                             const snug_reduce_options *options, snug_expr **expr) {
    SNUG_NEED_RESULT(expr);
    SNUG_NEED(operand);
    snug_expr node = {.kind = SNUG_EXPR_REDUCE};
    SNUG_TRY(start_fold(reduction, operand, axis, options, &node));
    const snug_layout *from = &operand->layout;
    if (reduction >= SNUG_MIN && reduction <= SNUG_ARGMAX && snug_fold_length(operand, axis) == 0)
        return SNUG_FAIL(SNUG_ERROR_SHAPE, "%s needs at least one value, but the shape is %s",
                         snug_reduction_name(reduction),
                         snug_shape_text(from->rank, from->shape).text);
    node.layout.rank = 0;
    for (int each = 0; each < from->rank; each++) {
        const bool folded = axis == SNUG_ALL_AXES || each == axis;
        if (!folded || node.options.keep_axis)
            node.layout.shape[node.layout.rank++] = folded ? 1 : from->shape[each];
    }
    return publish(node, expr);
}

snug_status snug_expr_accumulate(snug_reduction reduction, const snug_expr *operand, int axis,
                                 const snug_reduce_options *options, snug_expr **expr) {
    SNUG_NEED_RESULT(expr);
    SNUG_NEED(operand);
    snug_expr node = {.kind = SNUG_EXPR_ACCUMULATE};
    SNUG_TRY(start_fold(reduction, operand, axis, options, &node));
    if (reduction > SNUG_MAX)
        return SNUG_FAIL(SNUG_ERROR_ARGUMENT,
                         "there is no running %s: use sum, product, min or max",
                         snug_reduction_name(reduction));
    if (axis == SNUG_ALL_AXES) {
        node.layout.rank = 1;
        node.layout.shape[0] = operand->count;
    }
    return publish(node, expr);
}
