#include "operators.h"

#include "arrange.h"

#include <math.h>
#include <snug/number.h>
#include <string.h>

/* ---- Building blocks ---- */

static node *integer(int value) { return node_literal(value, INTSXP); }
static node *logical(double value) { return node_literal(value, LGLSXP); }

/* What holds for every operand. */
static traits widest(node *a, node *b, node *c) {
    traits all = a->traits;
    node *others[] = {b, c};
    for (int i = 0; i < 2 && others[i]; i++) {
        const traits other = others[i]->traits;
        if (other.mode > all.mode) all.mode = other.mode;
        if (other.compute == SNUG_F64) all.compute = SNUG_F64;
        all.bound = fmax(all.bound, other.bound);
        all.may_be_na |= other.may_be_na;
    }
    return all;
}

static traits as_integers(traits known, double bound) {
    known.mode = INTSXP;
    known.bound = bound;
    if (float_for_bound(bound) == SNUG_F64) known.compute = SNUG_F64;
    return known;
}

static traits as_doubles(traits known) { return (traits){REALSXP, known.compute, INFINITY, true}; }

/* A test as C makes it, which is never NA. */
static node *test(snug_op op, node *a, node *b) {
    const snug_type compute = widest(a, b, NULL).compute;
    return node_pending(op, (traits){LGLSXP, compute, 1, false}, a, b, NULL);
}

node *node_is_na(node *x) { return test(SNUG_IS_NAN, x, NULL); }

node *node_select(node *condition, node *yes, node *no) {
    traits known = widest(yes, no, NULL);
    if (condition->traits.compute == SNUG_F64) known.compute = SNUG_F64;
    if (known.mode == INTSXP) known = as_integers(known, known.bound);
    return node_pending(SNUG_SELECT, known, condition, yes, no);
}

static node *na_where(node *condition, node *x) {
    return node_select(condition, logical(NA_REAL), x);
}

static node *na_with(node *operand, node *x) {
    return operand->traits.may_be_na ? na_where(node_is_na(operand), x) : x;
}

/* ---- Arithmetic ---- */

static node *real_function(snug_op op, node *const *x) {
    return node_pending(op, as_doubles(widest(x[0], x[1], NULL)), x[0], x[1], NULL);
}

/* An integer has no negative zero. */
static node *plus_zero(node *x) { return node_pending(SNUG_ADD, x->traits, x, integer(0), NULL); }

static node *unless_overflowed(node *x) {
    if (x->traits.bound > INT_MAX && node_force_counting(x) > 0)
        WARN("NAs produced by integer overflow");
    return x;
}

static node *add_or_multiply(snug_op op, node *const *x) {
    const traits known = widest(x[0], x[1], NULL);
    if (known.mode == REALSXP) return real_function(op, x);
    const double a = x[0]->traits.bound, b = x[1]->traits.bound;
    const double bound = op == SNUG_MULTIPLY ? fmax(a * b, known.bound) : a + b;
    node *result = node_pending(op, as_integers(known, bound), x[0], x[1], NULL);
    return unless_overflowed(op == SNUG_MULTIPLY ? plus_zero(result) : result);
}

static node *divide_whole(snug_op op, node *const *x) {
    const traits known = widest(x[0], x[1], NULL);
    if (known.mode == REALSXP && op == SNUG_REMAINDER) return real_function(op, x);
    if (known.mode == REALSXP) /* R's quotient of an infinity is one too */
        return node_select(test(SNUG_IS_INFINITE, x[0], NULL), real_function(SNUG_DIVIDE, x),
                           real_function(op, x));
    node *result = plus_zero(node_pending(op, as_integers(known, known.bound), x[0], x[1], NULL));
    if (x[1]->shape.rank == 0 && x[1]->literal != 0) return result;
    return na_where(test(SNUG_NOT, x[1], NULL), result);
}

/* R's NA is a signalling NaN, for which libm's pow(NA, 0) is not 1. */
static node *quiet(node *x) {
    if (x->shape.rank == 0)
        return isnan(x->literal) ? node_literal(snug_f64_from_bits(SNUG_NA_F64), x->traits.mode)
                                 : x;
    if (x->traits.compute != SNUG_F64) return x;
    return node_pending(SNUG_MULTIPLY, x->traits, x, integer(1), NULL);
}

/* C gives some negative bases a power where R gives none: (-1)^Inf and (-Inf)^0.5. */
static node *power(snug_op op, node *const *x) {
    node *base = x[0], *exponent = x[1];
    const bool is_square = exponent->shape.rank == 0 && exponent->literal == 2;
    node *result = real_function(op, is_square ? x : (node *[]){quiet(base), quiet(exponent)});
    const bool is_whole =
        exponent->shape.rank == 0 && exponent->literal - floor(exponent->literal) == 0;
    if (is_whole || exponent->traits.mode != REALSXP) return result;
    node *fraction = real_function(SNUG_REMAINDER, (node *[]){exponent, integer(1)});
    node *has_none = test(SNUG_AND, test(SNUG_LESS, base, integer(0)), fraction);
    return node_select(has_none, node_literal(NAN, REALSXP), result);
}

/* C's gamma(0) is infinite, and R's is NaN. */
static node *undefined_at_zero(snug_op op, node *const *x) {
    return node_select(test(SNUG_NOT, x[0], NULL), node_literal(NAN, REALSXP),
                       real_function(op, x));
}

static node *keep_sign(snug_op op, node *const *x) {
    (void)op;
    return x[0]->traits.mode == LGLSXP ? node_as_mode(x[0], INTSXP) : x[0];
}

static node *change_sign(snug_op op, node *const *x) {
    const traits known = x[0]->traits;
    if (known.mode == REALSXP) return real_function(op, x);
    return plus_zero(node_pending(op, as_integers(known, known.bound), x[0], NULL, NULL));
}

/* Of doubles that are whole, and within R's integers. */
static node *to_integer(snug_op op, node *const *x) {
    (void)op;
    traits known = x[0]->traits;
    known.mode = INTSXP;
    known.bound = known.compute == SNUG_F32 ? 0x1p24 : INT_MAX;
    return node_pending(SNUG_ADD, known, x[0], integer(0), NULL);
}

/* ---- Logic, with three values ---- */

static node *compare(snug_op op, node *const *x) {
    node *result = na_with(x[0], test(op, x[0], x[1]));
    return x[1] ? na_with(x[1], result) : result;
}

static node *classify(snug_op op, node *const *x) { return test(op, x[0], NULL); }

static node *is_nan(snug_op op, node *const *x) {
    if (x[0]->traits.mode != REALSXP) return test(SNUG_LESS, x[0], x[0]); /* never */
    return test(SNUG_GREATER, test(op, x[0], NULL), test(SNUG_IS_MISSING, x[0], NULL));
}

/* FALSE decides an `&`, and TRUE an `|`, whatever the other operand is. */
static node *connect(snug_op op, node *const *x) {
    if (!x[0]->traits.may_be_na && !x[1]->traits.may_be_na) return test(op, x[0], x[1]);
    node *decides[2];
    for (int i = 0; i < 2; i++)
        decides[i] =
            op == SNUG_AND
                ? test(SNUG_NOT, x[i], NULL)
                : test(SNUG_GREATER, real_function(SNUG_ABS, (node *[]){x[i], NULL}), integer(0));
    node *otherwise = na_with(x[0], na_with(x[1], logical(op == SNUG_AND)));
    return node_select(test(SNUG_OR, decides[0], decides[1]), logical(op == SNUG_OR), otherwise);
}

/* ---- Choices ---- */

static node *choose(snug_op op, node *const *x) {
    (void)op;
    return na_with(x[0], node_select(x[0], x[1], x[2]));
}

static node *extreme(snug_op op, node *const *x) {
    const traits known = widest(x[0], x[1], NULL);
    if (known.mode == REALSXP) return real_function(op, x);
    return node_pending(op, as_integers(known, known.bound), x[0], x[1], NULL);
}

static node *extreme_of_known(snug_op op, node *const *x) {
    return node_select(node_is_na(x[0]), x[1], node_select(node_is_na(x[1]), x[0], extreme(op, x)));
}

static const r_operator operators[] = {
    {"+", 2, SNUG_ADD, add_or_multiply},
    {"-", 2, SNUG_SUBTRACT, add_or_multiply},
    {"*", 2, SNUG_MULTIPLY, add_or_multiply},
    {"/", 2, SNUG_DIVIDE, real_function},
    {"^", 2, SNUG_POWER, power},
    {"%%", 2, SNUG_REMAINDER, divide_whole},
    {"%/%", 2, SNUG_FLOOR_DIVIDE, divide_whole},
    {"+", 1, SNUG_ADD, keep_sign},
    {"-", 1, SNUG_NEGATE, change_sign},
    {"abs", 1, SNUG_ABS, change_sign},
    {"as.integer", 1, SNUG_ADD, to_integer},
    {"==", 2, SNUG_EQUAL, compare},
    {"!=", 2, SNUG_NOT_EQUAL, compare},
    {"<", 2, SNUG_LESS, compare},
    {"<=", 2, SNUG_LESS_EQUAL, compare},
    {">", 2, SNUG_GREATER, compare},
    {">=", 2, SNUG_GREATER_EQUAL, compare},
    {"!", 1, SNUG_NOT, compare},
    {"&", 2, SNUG_AND, connect},
    {"|", 2, SNUG_OR, connect},
    {"is.na", 1, SNUG_IS_NAN, classify},
    {"is.nan", 1, SNUG_IS_NAN, is_nan},
    {"is.finite", 1, SNUG_IS_FINITE, classify},
    {"is.infinite", 1, SNUG_IS_INFINITE, classify},
    {"ifelse", 3, SNUG_SELECT, choose},
    {"pmin", 2, SNUG_MINIMUM, extreme},
    {"pmax", 2, SNUG_MAXIMUM, extreme},
    {"pmin.known", 2, SNUG_MINIMUM, extreme_of_known},
    {"pmax.known", 2, SNUG_MAXIMUM, extreme_of_known},
    {"gamma", 1, SNUG_GAMMA, undefined_at_zero},
    {"ceiling", 1, SNUG_CEIL, real_function},
    {"round", 2, SNUG_ROUND_DIGITS, real_function},
};

r_operator find_operator(const char *name, int operands) {
    for (size_t i = 0; i < sizeof operators / sizeof *operators; i++)
        if (operators[i].operands == operands && strcmp(operators[i].name, name) == 0)
            return operators[i];
    /* snug calls the rest of R's functions as R does. */
    for (snug_op op = SNUG_ADD; op < SNUG_OP_LIMIT; op++) {
        const snug_op_info *info = snug_op_describe(op);
        if (info && info->operands == operands && strcmp(info->name, name) == 0)
            return (r_operator){info->name, operands, op, real_function};
    }
    FAIL("snug has no function %s of %d operands", name, operands);
}
