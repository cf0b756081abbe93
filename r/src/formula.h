/* Steps of an expression. Each is kept for the call. */
#ifndef SNUG_R_FORMULA_H
#define SNUG_R_FORMULA_H

#include "call.h"

snug_expr *expr_of_tensor(const snug_tensor *tensor);
/* Operands that the operation does not take are NULL. */
snug_expr *expr_of(snug_op op, const snug_expr *a, const snug_expr *b, const snug_expr *c);
snug_expr *expr_in_f64(const snug_expr *expr);
snug_reduction reduction_argument(SEXP value);

#endif
