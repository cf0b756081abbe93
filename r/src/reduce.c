/* Sums, extremes and their kin, and running ones, each in one pass over a recipe. */
#include "arrange.h"
#include "base.h"
#include "entries.h"
#include "formula.h"
#include "object.h"

#include <math.h>
#include <string.h>

enum { SHORT_LENGTH = 1024 }; /* up to which a second pass costs next to nothing */

static SEXP fold(node *x, snug_reduction reduction, int axis, bool skips_na) {
    const snug_reduce_options options = {.skip_missing = skips_na,
                                         .correction = reduction == SNUG_VARIANCE};
    /* Integers give what base R gives, not its nearest f32. */
    const bool widens = x->traits.mode != REALSXP || reduction == SNUG_PRODUCT;
    const snug_expr *operand = widens ? expr_in_f64(node_expr(x)) : node_expr(x);
    snug_expr *folded;
    CHECK(snug_expr_reduce(reduction, operand, axis, &options, &folded));
    SEXP result = doubles_of_expr(keep_expr(folded), x->device);
    if (x->traits.mode == REALSXP || options.skip_missing || shape_count(x->shape) == 0)
        return result;
    double *values = REAL(result); /* integers have no NaN but NA */
    for (R_xlen_t i = 0; i < Rf_xlength(result); i++)
        if (isnan(values[i])) values[i] = NA_REAL;
    return result;
}

/* `margin` is R's: 1 gives a double for each row, 2 for each column, and 0 one for all. */
static SEXP reduce(SEXP object, SEXP name, SEXP margin, SEXP na_rm) {
    const int axis = Rf_asInteger(margin) == 0 ? SNUG_ALL_AXES : Rf_asInteger(margin) - 1;
    return fold(node_of(object), reduction_argument(name), axis, flag_argument(na_rm, "na.rm"));
}

/* Base R's Summary of one short object, without the cost of R code. NULL where the result is NA or
 * needs a warning, and for what is not plain. */
static SEXP summarise_if_plain(SEXP object, SEXP generic, SEXP na_rm) {
    static const struct {
        const char *name;
        snug_reduction reduction;
        SEXPTYPE mode; /* of the result, for logical values */
    } summaries[] = {{"sum", SNUG_SUM, INTSXP}, {"prod", SNUG_PRODUCT, REALSXP},
                     {"min", SNUG_MIN, INTSXP}, {"max", SNUG_MAX, INTSXP},
                     {"all", SNUG_MIN, LGLSXP}, {"any", SNUG_MAX, LGLSXP}};
    if (!is_snug(object) || !Rf_isLogical(na_rm) || Rf_xlength(na_rm) != 1) return R_NilValue;
    if (*LOGICAL(na_rm) == NA_LOGICAL) return R_NilValue; /* later versions of R refuse it */
    node *x = node_of(object);
    if (shape_count(x->shape) == 0 || shape_count(x->shape) > SHORT_LENGTH) return R_NilValue;
    const char *name = string_argument(generic, "generic");
    for (size_t i = 0; i < sizeof summaries / sizeof *summaries; i++) {
        if (strcmp(name, summaries[i].name) != 0) continue;
        const SEXPTYPE mode = x->traits.mode == REALSXP ? REALSXP : summaries[i].mode;
        if (summaries[i].mode == LGLSXP && x->traits.mode != LGLSXP) break;
        const double value = *REAL(fold(x, summaries[i].reduction, SNUG_ALL_AXES, *LOGICAL(na_rm)));
        if (isnan(value) || (mode != REALSXP && fabs(value) > INT_MAX)) break;
        if (mode == REALSXP) return Rf_ScalarReal(value);
        return mode == LGLSXP ? Rf_ScalarLogical(value != 0) : Rf_ScalarInteger((int)value);
    }
    return R_NilValue;
}

static snug_expr *running(snug_reduction reduction, const snug_expr *operand) {
    snug_expr *result;
    CHECK(snug_expr_accumulate(reduction, operand, SNUG_ALL_AXES, NULL, &result));
    return keep_expr(result);
}

/* Once an integer sum has overflowed it stays too large, even if later terms bring it back. */
static snug_expr *staying_overflowed(const snug_expr *sums) {
    snug_expr *limit;
    CHECK(snug_expr_real(INT_MAX, &limit));
    keep_expr(limit);
    const snug_expr *largest = running(SNUG_MAX, expr_of(SNUG_ABS, sums, NULL, NULL));
    return expr_of(SNUG_SELECT, expr_of(SNUG_GREATER, largest, limit, NULL), largest, sums);
}

static SEXP accumulate(SEXP object, SEXP name, SEXP labels) {
    node *x = node_of(object);
    const snug_reduction reduction = reduction_argument(name);
    const int64_t count = shape_count(x->shape);
    const bool is_integer = x->traits.mode != REALSXP && reduction != SNUG_PRODUCT;
    const bool may_overflow =
        is_integer && reduction == SNUG_SUM && x->traits.bound * (double)count > INT_MAX;
    const snug_expr *expr =
        running(reduction, is_integer ? expr_in_f64(node_expr(x)) : node_expr(x));
    if (may_overflow) expr = staying_overflowed(expr);

    snug_report report = {0};
    const snug_evaluate_options options = {.run = run_on(x->device),
                                           .report = may_overflow ? &report : NULL,
                                           .overflow_to_missing = may_overflow,
                                           .allow_partial = true};
    snug_tensor *target = new_tensor(x->device, is_integer ? SNUG_I32 : x->traits.compute,
                                     vector_shape(count), may_overflow || x->traits.may_be_na);
    CHECK(snug_evaluate_into(expr, target, &options));
    if (report.overflowed) WARN("integer overflow in 'cumsum'; use 'cumsum(as.numeric(.))'");
    return new_object(node_of_tensor(target), object, labels);
}

const entry reduce_entries[] = {{"reduce", .four = reduce},
                                {"summarise_if_plain", .three = summarise_if_plain},
                                {"accumulate", .three = accumulate},
                                {0}};
