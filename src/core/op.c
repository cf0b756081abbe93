#include "core/op.h"

const snug_op_row snug_ops[SNUG_OP_LIMIT] = {
    [SNUG_ADD] = {{"add", 2}, SNUG_OP_ARITHMETIC},
    [SNUG_SUBTRACT] = {{"subtract", 2}, SNUG_OP_ARITHMETIC},
    [SNUG_MULTIPLY] = {{"multiply", 2}, SNUG_OP_ARITHMETIC},
    [SNUG_DIVIDE] = {{"divide", 2}, SNUG_OP_REAL},
    [SNUG_FLOOR_DIVIDE] = {{"floor_divide", 2}, SNUG_OP_ARITHMETIC},
    [SNUG_REMAINDER] = {{"remainder", 2}, SNUG_OP_ARITHMETIC},
    [SNUG_POWER] = {{"power", 2}, SNUG_OP_ARITHMETIC},
    [SNUG_NEGATE] = {{"negate", 1}, SNUG_OP_ARITHMETIC},
    [SNUG_ABS] = {{"abs", 1}, SNUG_OP_ARITHMETIC},
    [SNUG_SIGN] = {{"sign", 1}, SNUG_OP_ARITHMETIC},
    [SNUG_MINIMUM] = {{"minimum", 2}, SNUG_OP_ARITHMETIC},
    [SNUG_MAXIMUM] = {{"maximum", 2}, SNUG_OP_ARITHMETIC},
    [SNUG_CLAMP] = {{"clamp", 3}, SNUG_OP_ARITHMETIC},
    [SNUG_FMA] = {{"fma", 3}, SNUG_OP_ARITHMETIC},
    [SNUG_SELECT] = {{"select", 3}, SNUG_OP_ARITHMETIC},
    [SNUG_FLOOR] = {{"floor", 1}, SNUG_OP_ARITHMETIC},
    [SNUG_CEIL] = {{"ceil", 1}, SNUG_OP_ARITHMETIC},
    [SNUG_TRUNC] = {{"trunc", 1}, SNUG_OP_ARITHMETIC},
    [SNUG_ROUND] = {{"round", 1}, SNUG_OP_ARITHMETIC},
    [SNUG_EQUAL] = {{"equal", 2}, SNUG_OP_PREDICATE},
    [SNUG_NOT_EQUAL] = {{"not_equal", 2}, SNUG_OP_PREDICATE},
    [SNUG_LESS] = {{"less", 2}, SNUG_OP_PREDICATE},
    [SNUG_LESS_EQUAL] = {{"less_equal", 2}, SNUG_OP_PREDICATE},
    [SNUG_GREATER] = {{"greater", 2}, SNUG_OP_PREDICATE},
    [SNUG_GREATER_EQUAL] = {{"greater_equal", 2}, SNUG_OP_PREDICATE},
    [SNUG_AND] = {{"and", 2}, SNUG_OP_PREDICATE},
    [SNUG_OR] = {{"or", 2}, SNUG_OP_PREDICATE},
    [SNUG_XOR] = {{"xor", 2}, SNUG_OP_PREDICATE},
    [SNUG_NOT] = {{"not", 1}, SNUG_OP_PREDICATE},
    [SNUG_IS_NAN] = {{"is_nan", 1}, SNUG_OP_PREDICATE},
    [SNUG_IS_MISSING] = {{"is_missing", 1}, SNUG_OP_PREDICATE},
    [SNUG_IS_INFINITE] = {{"is_infinite", 1}, SNUG_OP_PREDICATE},
    [SNUG_IS_FINITE] = {{"is_finite", 1}, SNUG_OP_PREDICATE},
    [SNUG_SQRT] = {{"sqrt", 1}, SNUG_OP_REAL},
    [SNUG_SIN] = {{"sin", 1}, SNUG_OP_REAL},
    [SNUG_COS] = {{"cos", 1}, SNUG_OP_REAL},
    [SNUG_ASIN] = {{"asin", 1}, SNUG_OP_REAL},
    [SNUG_ACOS] = {{"acos", 1}, SNUG_OP_REAL},
    [SNUG_ATAN] = {{"atan", 1}, SNUG_OP_REAL},
    [SNUG_ATAN2] = {{"atan2", 2}, SNUG_OP_REAL},
    [SNUG_TAN] = {{"tan", 1}, SNUG_OP_REAL},
    [SNUG_SINPI] = {{"sinpi", 1}, SNUG_OP_REAL},
    [SNUG_COSPI] = {{"cospi", 1}, SNUG_OP_REAL},
    [SNUG_TANPI] = {{"tanpi", 1}, SNUG_OP_REAL},
    [SNUG_SINH] = {{"sinh", 1}, SNUG_OP_REAL},
    [SNUG_COSH] = {{"cosh", 1}, SNUG_OP_REAL},
    [SNUG_TANH] = {{"tanh", 1}, SNUG_OP_REAL},
    [SNUG_ASINH] = {{"asinh", 1}, SNUG_OP_REAL},
    [SNUG_ACOSH] = {{"acosh", 1}, SNUG_OP_REAL},
    [SNUG_ATANH] = {{"atanh", 1}, SNUG_OP_REAL},
    [SNUG_EXP] = {{"exp", 1}, SNUG_OP_REAL},
    [SNUG_EXPM1] = {{"expm1", 1}, SNUG_OP_REAL},
    [SNUG_LOG] = {{"log", 1}, SNUG_OP_REAL},
    [SNUG_LOG1P] = {{"log1p", 1}, SNUG_OP_REAL},
    [SNUG_LOG2] = {{"log2", 1}, SNUG_OP_REAL},
    [SNUG_LOG10] = {{"log10", 1}, SNUG_OP_REAL},
    [SNUG_GAMMA] = {{"gamma", 1}, SNUG_OP_REAL},
    [SNUG_LGAMMA] = {{"lgamma", 1}, SNUG_OP_REAL},
    [SNUG_DIGAMMA] = {{"digamma", 1}, SNUG_OP_REAL},
    [SNUG_TRIGAMMA] = {{"trigamma", 1}, SNUG_OP_REAL},
    [SNUG_ROUND_DIGITS] = {{"round_digits", 2}, SNUG_OP_REAL},
    [SNUG_SIGNIF] = {{"signif", 2}, SNUG_OP_REAL},
};

const snug_op_info *snug_op_describe(snug_op op) {
    return (unsigned)op < SNUG_OP_LIMIT && snug_ops[op].info.name ? &snug_ops[op].info : NULL;
}

const char *snug_reduction_name(snug_reduction reduction) {
    switch (reduction) {
    case SNUG_SUM: return "sum";
    case SNUG_PRODUCT: return "product";
    case SNUG_MIN: return "min";
    case SNUG_MAX: return "max";
    case SNUG_ARGMIN: return "argmin";
    case SNUG_ARGMAX: return "argmax";
    case SNUG_MEAN: return "mean";
    case SNUG_VARIANCE: return "variance";
    case SNUG_ANY: return "any";
    case SNUG_ALL: return "all";
    case SNUG_COUNT: return "count";
    case SNUG_NORM1: return "norm1";
    case SNUG_NORM2: return "norm2";
    case SNUG_NORM_MAX: return "norm_max";
    default: return NULL;
    }
}
