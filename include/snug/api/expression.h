/* Expressions. Include snug/snug.h for these. */
#ifndef SNUG_API_EXPRESSION_H
#define SNUG_API_EXPRESSION_H

/* An expression is an immutable recipe. It retains its tensors and reads them only when it is
 * evaluated. Operands broadcast as in NumPy. Each operation has a compute type:
 * - f64 if an operand is f64 or has an f64 mapping; else f32 if one is a float, a block type or
 *   mapped; else i64;
 * - f64 where an integer wider than 24 bits meets a float, and for an operation marked "real" on
 *   integers alone;
 * - a literal, or an operation on literals alone, takes the float type of its partner, and a real
 *   one counts as f32 beside integers. A condition is no partner. */
#define SNUG_MAX_DEPTH 1000

typedef enum snug_op {
    SNUG_ADD = 1,
    SNUG_SUBTRACT = 2,
    SNUG_MULTIPLY = 3,
    SNUG_DIVIDE = 4, /* real */
    SNUG_FLOOR_DIVIDE = 5,
    SNUG_REMAINDER = 6, /* has the divisor's sign */
    SNUG_POWER = 7,     /* of integers, needs an exponent of 0 or more */
    SNUG_NEGATE = 8,
    SNUG_ABS = 9,
    SNUG_SIGN = 10,
    SNUG_MINIMUM = 11, /* NaN if an operand is, as in the next two */
    SNUG_MAXIMUM = 12,
    SNUG_CLAMP = 13,  /* (x, low, high) */
    SNUG_FMA = 14,    /* (a, b, c): a * b + c, rounded once */
    SNUG_SELECT = 15, /* (condition, yes, no); both are computed, and two bools give bool */
    SNUG_FLOOR = 16,
    SNUG_CEIL = 17,
    SNUG_TRUNC = 18,
    SNUG_ROUND = 19, /* ties to even */
    /* These give bool. Any value but 0 is true, and NaN compares as in C. */
    SNUG_EQUAL = 20,
    SNUG_NOT_EQUAL = 21,
    SNUG_LESS = 22,
    SNUG_LESS_EQUAL = 23,
    SNUG_GREATER = 24,
    SNUG_GREATER_EQUAL = 25,
    SNUG_AND = 26,
    SNUG_OR = 27,
    SNUG_XOR = 28,
    SNUG_NOT = 29,
    SNUG_IS_NAN = 30,     /* missing values included */
    SNUG_IS_MISSING = 31, /* a missing code, or R's NA, but no other NaN */
    SNUG_IS_INFINITE = 32,
    SNUG_IS_FINITE = 33,
    /* The rest are real. */
    SNUG_SQRT = 34,
    SNUG_SIN = 35,
    SNUG_COS = 36,
    SNUG_ASIN = 37,
    SNUG_ACOS = 38,
    SNUG_ATAN = 39,
    SNUG_ATAN2 = 40, /* (y, x) */
    SNUG_TAN = 41,
    SNUG_SINPI = 42,
    SNUG_COSPI = 43,
    SNUG_TANPI = 44,
    SNUG_SINH = 45,
    SNUG_COSH = 46,
    SNUG_TANH = 47,
    SNUG_ASINH = 48,
    SNUG_ACOSH = 49,
    SNUG_ATANH = 50,
    SNUG_EXP = 51,
    SNUG_EXPM1 = 52,
    SNUG_LOG = 53,
    SNUG_LOG1P = 54,
    SNUG_LOG2 = 55,
    SNUG_LOG10 = 56,
    SNUG_GAMMA = 57,
    SNUG_LGAMMA = 58,
    SNUG_DIGAMMA = 59,
    SNUG_TRIGAMMA = 60,
    SNUG_ROUND_DIGITS = 61, /* (x, decimal places) */
    SNUG_SIGNIF = 62,       /* (x, significant digits) */
    SNUG_OP_LIMIT = 255     /* every operation, present or future, is below this */
} snug_op;

typedef struct snug_op_info {
    const char *name; /* the constant's, in lower case: "floor_divide" */
    int operands;
} snug_op_info;

/* NULL if there is no such operation. */
const snug_op_info *snug_op_describe(snug_op op);

/* Their numbers are apart from the operations', so that SNUG_MAX for SNUG_MAXIMUM is an error. */
typedef enum snug_reduction {
    SNUG_SUM = 257,
    SNUG_PRODUCT = 258,
    SNUG_MIN = 259, /* NaN if a value is, as in the next */
    SNUG_MAX = 260,
    SNUG_ARGMIN = 261, /* the first such position, or the first NaN's; -1 if all were skipped */
    SNUG_ARGMAX = 262,
    SNUG_MEAN = 263,     /* real */
    SNUG_VARIANCE = 264, /* real */
    SNUG_ANY = 265,
    SNUG_ALL = 266,
    SNUG_COUNT = 267,   /* of the true values */
    SNUG_NORM1 = 268,   /* the sum of magnitudes */
    SNUG_NORM2 = 269,   /* real */
    SNUG_NORM_MAX = 270 /* the largest magnitude */
} snug_reduction;

/* The constant's name in lower case; NULL if there is no such reduction. */
const char *snug_reduction_name(snug_reduction reduction);

typedef struct snug_reduce_options {
    bool skip_missing; /* passes over NaN */
    bool keep_axis;    /* leaves an axis of size 1, so that the result broadcasts back */
    int correction;    /* a variance divides by the count less this: 1 for a sample's */
    uint64_t reserved[4];
} snug_reduce_options;

snug_status snug_expr_tensor(const snug_tensor *tensor, snug_expr **expr);
snug_status snug_expr_real(double literal, snug_expr **expr);
snug_status snug_expr_integer(int64_t literal, snug_expr **expr);
/* Operands that the operation does not take are NULL. */
snug_status snug_expr_apply(snug_op op, const snug_expr *a, const snug_expr *b, const snug_expr *c,
                            snug_expr **expr);
/* To f32, f64, i64 or bool. It rounds to nearest even, and what i64 cannot hold is an overflow. */
snug_status snug_expr_cast(const snug_expr *operand, snug_type type, snug_expr **expr);
/* Over one axis or SNUG_ALL_AXES. The extremes, and their positions, need at least one value. */
snug_status snug_expr_reduce(snug_reduction reduction, const snug_expr *operand, int axis,
                             const snug_reduce_options *options, snug_expr **expr);
/* The running sum, product, min or max along an axis or, as a vector, over SNUG_ALL_AXES. Of the
 * options it takes skip_missing. */
snug_status snug_expr_accumulate(snug_reduction reduction, const snug_expr *operand, int axis,
                                 const snug_reduce_options *options, snug_expr **expr);

typedef struct snug_binding {
    const char *name;
    const snug_tensor *tensor;
} snug_binding;

/* Reads text such as "sum(sin(a) * b, axis=0)". A message about it names the column. */
snug_status snug_expr_parse(const char *text, int64_t count, const snug_binding *bindings,
                            snug_expr **expr);

/* The layout of the row-major result, in the compute type or bool. It belongs to the expression. */
const snug_layout *snug_expr_layout(const snug_expr *expr);
snug_expr *snug_expr_retain(const snug_expr *expr);
void snug_expr_release(snug_expr *expr);

/* Results are stored as snug_convert stores them. */
typedef struct snug_evaluate_options {
    snug_run run;
    snug_report *report; /* filled in on success */
    snug_type type;      /* of a new result; by default the expression's own */
    /* Integer overflow, division by zero, and a value past the range of an integer result give a
     * missing value in place of an error or of clipping. A new integer result gets a missing code:
     * its lowest if it is signed, else its highest. An integer target needs one, unless it is i64,
     * whose lowest value is read and written as missing. */
    bool overflow_to_missing;
    /* snug_evaluate_into first makes a pass that stores nothing, if the data could make it fail, so
     * that a failure leaves the target as it was. This saves that pass. */
    bool allow_partial;
    bool fast; /* lets f32 sines and cosines be snug/math.h's fast ones */
    uint64_t reserved[6];
} snug_evaluate_options;

/* A new row-major tensor. */
snug_status snug_evaluate(const snug_expr *expr, const snug_evaluate_options *options,
                          snug_tensor **result);
/* Stores the values, broadcast, in the target's type and mapping. It may overlap any operand. */
snug_status snug_evaluate_into(const snug_expr *expr, snug_tensor *target,
                               const snug_evaluate_options *options);

#endif
