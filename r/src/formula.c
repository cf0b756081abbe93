#include "formula.h"

#include <string.h>

snug_expr *expr_of_tensor(const snug_tensor *tensor) {
    snug_expr *expr;
    CHECK(snug_expr_tensor(tensor, &expr));
    return keep_expr(expr);
}

snug_expr *expr_of(snug_op op, const snug_expr *a, const snug_expr *b, const snug_expr *c) {
    snug_expr *result;
    CHECK(snug_expr_apply(op, a, b, c, &result));
    return keep_expr(result);
}

snug_expr *expr_in_f64(const snug_expr *expr) {
    snug_expr *wide;
    CHECK(snug_expr_cast(expr, SNUG_F64, &wide));
    return keep_expr(wide);
}

snug_reduction reduction_argument(SEXP value) {
    const char *name = string_argument(value, "reduction");
    for (snug_reduction each = SNUG_SUM; snug_reduction_name(each); each++)
        if (strcmp(name, snug_reduction_name(each)) == 0) return each;
    FAIL("snug has no reduction called %s", name);
}
