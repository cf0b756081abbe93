#include "base.h"

#include "arrange.h"
#include "object.h"

#include <math.h>

bool is_plain_numbers(SEXP value) {
    const int mode = TYPEOF(value);
    if ((mode != LGLSXP && mode != INTSXP && mode != REALSXP) || Rf_isObject(value)) return false;
    return !Rf_isArray(value) || Rf_isMatrix(value);
}

shape shape_of(SEXP value) {
    if (is_snug(value)) return node_of(value)->shape;
    if (Rf_isMatrix(value)) return matrix_shape(Rf_nrows(value), Rf_ncols(value));
    return vector_shape(Rf_xlength(value));
}

static const int *integers_of(SEXP value) {
    return TYPEOF(value) == LGLSXP ? LOGICAL_RO(value) : INTEGER_RO(value);
}

traits traits_of(SEXP value) {
    if (is_snug(value)) return node_of(value)->traits;
    if (TYPEOF(value) == REALSXP) return (traits){REALSXP, SNUG_F64, INFINITY, true};
    const int *integers = integers_of(value), missing = NA_INTEGER;
    int bound = 0;
    bool has_na = false;
    for (R_xlen_t i = 0, count = Rf_xlength(value); i < count; i++) {
        has_na |= integers[i] == missing;
        if (integers[i] != missing && abs(integers[i]) > bound) bound = abs(integers[i]);
    }
    return (traits){TYPEOF(value), float_for_bound(bound), bound, has_na};
}

/* ---- From R ---- */

static const snug_tensor *borrow(SEXP value, bool has_na) {
    const shape extent = shape_of(value);
    const bool is_double = TYPEOF(value) == REALSXP;
    const void *data = is_double ? (const void *)REAL_RO(value) : integers_of(value);
    snug_tensor *tensor;
    CHECK(snug_tensor_wrap_const(data, is_double ? SNUG_F64 : SNUG_I32, extent.rank, extent.sizes,
                                 &tensor));
    keep_tensor(tensor);
    return has_na && !is_double ? with_missing_code(tensor) : tensor;
}

const snug_tensor *borrow_base(SEXP value) { return borrow(value, traits_of(value).may_be_na); }

node *node_of_base(SEXP value, snug_device *device, snug_type compute, bool keep_integers) {
    traits known = traits_of(value);
    if (known.mode == REALSXP || !keep_integers || compute == SNUG_F64) known.compute = compute;
    const snug_tensor *source = borrow(value, known.may_be_na);
    snug_tensor *copy = new_tensor(NULL, known.compute, shape_of(value), false);
    CHECK(snug_convert_into(source, copy, &(snug_convert_options){.run = run_on(NULL)}));
    return node_move(node_stored(copy, known), device);
}

/* ---- To R ---- */

static snug_tensor *wrap_result(SEXP result, int rank, const int64_t *sizes) {
    const int mode = TYPEOF(result);
    void *data = mode == REALSXP  ? (void *)REAL(result)
                 : mode == INTSXP ? INTEGER(result)
                                  : LOGICAL(result);
    snug_tensor *target;
    CHECK(snug_tensor_wrap(data, mode == REALSXP ? SNUG_F64 : SNUG_I32, rank, sizes, &target));
    return keep_tensor(target);
}

static void evaluate_into(const snug_expr *expr, snug_device *device, snug_tensor *target) {
    const snug_evaluate_options options = {.run = run_on(device), .allow_partial = true};
    CHECK(snug_evaluate_into(expr, target, &options));
}

SEXP base_of_node(node *x) {
    SEXP result = PROTECT(Rf_allocVector(x->traits.mode, shape_count(x->shape)));
    snug_tensor *target = wrap_result(result, x->shape.rank, x->shape.sizes);
    if (x->traits.mode != REALSXP && x->traits.may_be_na) target = with_missing_code(target);
    if (node_is_pending(x)) {
        evaluate_into(node_expr(x), x->device, target);
    } else {
        const snug_convert_options options = {.run = run_on(NULL), .allow_partial = true};
        const snug_tensor *codes = node_move(x, NULL)->tensor;
        CHECK(snug_convert_into(codes, target, &options));
    }
    UNPROTECT(1);
    return result;
}

SEXP doubles_of_expr(const snug_expr *expr, snug_device *device) {
    const snug_layout *layout = snug_expr_layout(expr);
    R_xlen_t count = 1;
    for (int axis = 0; axis < layout->rank; axis++) count *= layout->shape[axis];
    SEXP result = PROTECT(Rf_allocVector(REALSXP, count));
    evaluate_into(expr, device, wrap_result(result, layout->rank, layout->shape));
    UNPROTECT(1);
    return result;
}
