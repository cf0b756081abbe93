#include "assign_encode.h"

#include "arrange.h"
#include "base.h"
#include "object.h"

#include <math.h>

node *node_of_value(SEXP value, snug_device *device) {
    if (is_snug(value)) {
        node *x = node_of(value);
        return node_move(x, device);
    }
    return node_of_base(value, device, SNUG_F64, true);
}

node *node_spread(node *value, shape extent) {
    const int64_t count = shape_count(value->shape);
    if (extent.rank == 2 && (count == 1 || count == shape_rows(extent)))
        return node_reshape(value, matrix_shape(count, 1));
    return node_recycle(value, count == 1 ? vector_shape(1) : extent);
}

/* ---- Formulas ---- */

const snug_tensor *evaluate_formula(const char *formula, const snug_tensor *a,
                                    const snug_tensor *b) {
    const snug_binding names[] = {{"a", a}, {"b", b}};
    snug_expr *expr;
    snug_tensor *result;
    CHECK(snug_expr_parse(formula, b ? 2 : 1, names, &expr));
    keep_expr(expr);
    CHECK(snug_evaluate(expr, &(snug_evaluate_options){.run = run_on(device_of(a))}, &result));
    return keep_tensor(result);
}

static double first_value(const snug_tensor *tensor) {
    double value;
    CHECK(snug_get_f64(tensor, (const int64_t[]){0, 0}, &value));
    return value;
}

double formula_value(const char *formula, const snug_tensor *a, const snug_tensor *b) {
    return first_value(evaluate_formula(formula, a, b));
}

double largest_magnitude(const snug_tensor *values) {
    if (snug_tensor_count(values) > 1)
        return formula_value("max(where(is_finite(a), abs(f64(a)), 0))", values, NULL);
    const double value = first_value(values);
    return isfinite(value) ? fabs(value) : 0;
}

/* ---- Encoding ---- */

static const snug_type_info *type_info(const snug_tensor *tensor) {
    return snug_type_describe(snug_tensor_layout(tensor)->type);
}

bool rounds_values(const snug_tensor *tensor) {
    const snug_mapping *mapping = snug_tensor_mapping(tensor);
    if (mapping && mapping->table) return false;
    const bool is_scaled = mapping && (mapping->scale || mapping->offset || mapping->normalized);
    return is_scaled || type_info(tensor)->kind == SNUG_KIND_FLOAT;
}

static bool are_equal(const snug_tensor *a, const snug_tensor *b) {
    if (snug_tensor_count(a) == 1 && first_value(a) == first_value(b)) return true;
    const char *equal =
        "all((f64(a) == f64(b)) | (is_nan(a) & is_nan(b) & (is_missing(a) == is_missing(b))))";
    return formula_value(equal, a, b) != 0;
}

/* A scale of 0 or NaN, or a fill, can swallow a value without clipping it. */
static bool was_only_rounded(const snug_tensor *stored, const snug_tensor *values) {
    const snug_mapping *mapping = snug_tensor_mapping(stored);
    if (!mapping) return true;
    if (mapping->scale && formula_value("any(a == 0)", mapping->scale, NULL) != 0)
        return are_equal(stored, values);
    return formula_value("all(is_nan(a) == is_nan(b))", stored, values) != 0;
}

const snug_tensor *try_to_encode(const snug_tensor *model, shape extent, const snug_tensor *values,
                                 bool may_round) {
    const snug_type type = snug_tensor_layout(model)->type;
    const snug_mapping *mapping = snug_tensor_mapping(model);
    const bool is_as_given =
        type == snug_tensor_layout(values)->type && !snug_tensor_mapping(values);
    const bool holds_all = !mapping && (is_as_given || type == SNUG_F64);
    snug_tensor *stored = under_mapping(new_tensor(device_of(model), type, extent, false), mapping);
    snug_report report = {0};
    const snug_convert_options options = {run_on(device_of(model)), holds_all ? NULL : &report,
                                          .allow_partial = true};
    const snug_status status = snug_convert_into(values, stored, &options);
    if (status == SNUG_ERROR_VALUE || status == SNUG_ERROR_UNSUPPORTED) return NULL;
    should_retry(status, 1);
    if (holds_all) return stored;
    if (report.clipped > 0) return NULL;
    return (may_round ? was_only_rounded(stored, values) : are_equal(stored, values)) ? stored
                                                                                      : NULL;
}

/* ---- Widening ---- */

traits traits_of_both(traits a, traits b) {
    traits both = {a.mode > b.mode ? a.mode : b.mode, a.compute == SNUG_F64 ? SNUG_F64 : b.compute,
                   fmax(a.bound, b.bound), a.may_be_na || b.may_be_na};
    if (both.mode != REALSXP && float_for_bound(both.bound) == SNUG_F64) both.compute = SNUG_F64;
    return both;
}

snug_tensor *new_plain_tensor(snug_device *device, traits known, shape extent) {
    const node unstored = {.traits = known};
    return new_tensor(device, node_type(&unstored), extent, known.may_be_na);
}

/* ---- Filling ---- */

/* Whether the missing code is the only one that gives NaN, in a group whose scale is not NaN. */
static bool has_one_nan(const snug_tensor *tensor) {
    const snug_mapping *mapping = snug_tensor_mapping(tensor);
    if (!mapping || !mapping->has_missing || mapping->has_fill) return false;
    if (mapping->scale && formula_value("any(is_infinite(a))", mapping->scale, NULL) != 0)
        return false;
    if (mapping->offset && formula_value("any(is_infinite(a))", mapping->offset, NULL) != 0)
        return false;
    if (!mapping->table) return !type_info(tensor)->has_nan;
    double at_missing;
    CHECK(snug_get_f64(mapping->table, &(int64_t){(int64_t)mapping->missing_code}, &at_missing));
    return formula_value("count(!is_finite(a))", mapping->table, NULL) == !isfinite(at_missing);
}

static const snug_tensor *constant_like(const snug_tensor *scales, double value, snug_type type) {
    snug_tensor *one = new_tensor(device_of(scales), type, vector_shape(1), false);
    CHECK(snug_set_f64(one, &(int64_t){0}, value));
    return one;
}

/* A group whose scale or offset is NaN is NaN throughout, and so becomes the fill throughout. */
static void fill_unknown_groups(snug_mapping *mapping) {
    const snug_tensor *given = mapping->scale ? mapping->scale : mapping->offset;
    if (!given) return;
    const snug_type type = mapping->type;
    const snug_tensor *scale = mapping->scale ? mapping->scale : constant_like(given, 1, type);
    const snug_tensor *offset = mapping->offset ? mapping->offset : constant_like(given, 0, type);
    if (formula_value("any(is_nan(a) | is_nan(b))", scale, offset) == 0) return;
    mapping->scale = evaluate_formula("where(is_nan(a) | is_nan(b), 0, a)", scale, offset);
    offset = evaluate_formula("where(is_nan(a), a, b)", scale, offset);
    mapping->offset = evaluate_formula("where(is_nan(a), b, a)", offset,
                                       constant_like(given, mapping->fill, type));
}

node *node_fill_missing(node *x, const node *mask, double value, traits known) {
    const bool is_own_test =
        node_is_pending(mask) && mask->op == SNUG_IS_NAN && mask->operands[0]->tensor == x->tensor;
    if (!x->tensor || !is_own_test || !isfinite(value) || !has_one_nan(x->tensor)) return NULL;
    snug_mapping mapping = *snug_tensor_mapping(x->tensor);
    if (mapping.type == SNUG_F32 && float_for_bound(fabs(value)) != SNUG_F32) return NULL;
    mapping.has_fill = true;
    mapping.fill = value;
    fill_unknown_groups(&mapping);
    known.may_be_na = false;
    return node_stored(under_mapping(x->tensor, &mapping), known);
}
