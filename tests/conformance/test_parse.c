/* The expression language. Values are compared with C's own arithmetic or with the builders. */
#include "build.h"

#include <stdio.h>

enum { BOUND = 5 };

/* a and b are f64 scalars, m is [[1, 2, 3], [4, 5, 9]], n has a NaN, and v has two values. */
static const snug_binding *bindings(void) {
    const snug_binding list[BOUND] = {
        {"v", literal(SNUG_F32, SHAPE(2), VALUES(0.5, 0.25)).tensor},
        {"a", literal(SNUG_F64, 0, AT(0), VALUES(7)).tensor},
        {"m", literal(SNUG_U4, SHAPE(2, 3), VALUES(1, 2, 3, 4, 5, 9)).tensor},
        {"b", literal(SNUG_F64, 0, AT(0), VALUES(2)).tensor},
        {"n", literal(SNUG_F16, SHAPE(3), VALUES(1, NAN, 3)).tensor},
    };
    return memcpy(scratch(1, sizeof list), list, sizeof list);
}

static snug_expr *parsed(const char *text) {
    const snug_status status = snug_expr_parse(text, BOUND, bindings(), expr_slot());
    if (status != SNUG_OK) FAIL("%.80s: %s", text, snug_error());
    return keep_expr(*expr_slot());
}

static void check_same(const char *text, const snug_expr *expected) {
    const sample got = inspect(evaluated(parsed(text))), wanted = inspect(evaluated(expected));
    if (got.layout.type != wanted.layout.type) FAIL("%s has another type", text);
    check_shape(got.tensor, wanted.layout.rank, wanted.layout.shape);
    for (int64_t i = 0; i < got.count; i++) {
        const exact x = value_at(&got, i), y = value_at(&wanted, i);
        if (x != y && !(isnan(x) && isnan(y))) FAIL("%s gives %Lg, not %Lg", text, x, y);
    }
}

typedef struct {
    const char *text;
    exact value;
} scalar;

static void check_scalars(const scalar *cases, int64_t count) {
    for (const scalar *each = cases; each < cases + count; each++) {
        const sample got = inspect(evaluated(parsed(each->text)));
        if (got.count != 1 || value_at(&got, 0) != each->value)
            FAIL("%s gives %.21Lg, not %.21Lg", each->text, value_at(&got, 0), each->value);
    }
}

static void operators_bind_as_documented(void) {
    static const scalar cases[] = {
        {"1 + 2 * 3", 7},     {"(1 + 2) * 3", 9},  {"a - b - 1", 4},
        {"a / b / 2", 1.75},  {"-a // b", -4},     {"-a % b", 1},
        {"3 * a % 4", 1},     {"3 * a // 2", 10},  {"3 * a %% 4", 9},
        {"3 * a %/% 2", 9},   {"-a %% 4", 1},      {"2 ** 3 ** 2", 512},
        {"2 ^ 3 ^ 2", 512},   {"-2 ** 2", -4},     {"(-2) ^ 2", 4},
        {"-b ^ 2", -4},       {"b ** -b * 8", 2},  {"2 ^ -2", 0.25},
        {"- - + a", 7},       {"a - -b", 9},       {"a > 1 & b > 3", 0},
        {"1 | 0 & 0", 1},     {"1 or 1 and 0", 1}, {"0 && 1 || 1", 1},
        {"not a < b", 1},     {"!a == 1", 1},      {"~a > 9 & 0", 0},
        {"(~0) * a", 7},      {"(a < b) < 1", 1},  {"a + 1 >= 8", 1},
        {"(a <= b) != 0", 0}, {"a<-b", 0},         {"true + TRUE + True - false", 3},
    };
    check_scalars(cases, COUNT_OF(cases));
}

static void literals_are_exact(void) {
    static const scalar cases[] = {
        {"9223372036854775807", INT64_MAX},
        {"-9223372036854775808", INT64_MIN},
        {"1_000_000", 1e6},
        {"007L", 7},
        {".5", 0.5},
        {"5.", 5},
        {"0.1", 0.1},
        {"1.25E+2", 125},
        {"1_0.0_1e-0_3", 10.01e-3},
        {"4.9e-324", 4.9e-324},
        {"1.7976931348623157e308", DBL_MAX},
        {"1e-99999999999999999999999", 0},
        {"9007199254740993.000000000000000000000000000001", 9007199254740994.0},
        {"99999999999999999999999.", 1e23},
        {"1 / -0.0", -INFINITY},
        {"np.pi", M_PI},
        {"e", M_E},
        {"-Inf", -INFINITY},
        {"nan != NaN", 1},
    };
    check_scalars(cases, COUNT_OF(cases));
    CHECK(snug_expr_layout(parsed("v * -2.5 * (pi / 180) + log(v, 3) ^ -1"))->type == SNUG_F32);
    CHECK(snug_expr_layout(parsed("-3"))->type == SNUG_I64);
    CHECK(snug_expr_layout(parsed("true"))->type == SNUG_BOOL);
}

static void pasted_characters_are_understood(void) {
    static const scalar cases[] = {
        {u8"\uFEFFa\u00A0\u2212\u202Fb\r\n", 5},
        {u8"\u2013a \u00D7 b \u00F7 4", -3.5},
        {u8"5e\u22121", 0.5},
        {u8"a \u2265 b & b \u2264 a & a \u2260 b", 1},
    };
    check_scalars(cases, COUNT_OF(cases));
}

static void every_operation_has_its_name(void) {
    const snug_expr *v = parsed("v"), *b = parsed("b"), *a = parsed("a");
    for (int op = 1; op < SNUG_OP_LIMIT; op++) {
        const snug_op_info *info = snug_op_describe((snug_op)op);
        if (!info) continue;
        char text[64];
        snprintf(text, sizeof text, "%s(%.*s)", info->name, 3 * info->operands - 2, "v, b, a");
        check_same(text, ternary((snug_op)op, v, info->operands > 1 ? b : NULL,
                                 info->operands > 2 ? a : NULL));
    }
}

static void every_reduction_has_its_name(void) {
    const snug_reduce_options options = {.keep_axis = true, .skip_missing = true};
    const snug_expr *operand = parsed("m * n");
    for (snug_reduction each = SNUG_SUM; snug_reduction_name(each); each++) {
        char text[80];
        snprintf(text, sizeof text, "%s(m)", snug_reduction_name(each));
        check_same(text, reduced(each, parsed("m"), SNUG_ALL_AXES));
        snprintf(text, sizeof text, "%s(m * n, keepdims=true, axis=-1, na.rm=1)",
                 snug_reduction_name(each));
        check_same(text, MAKE_EXPR(snug_expr_reduce, each, operand, 1, &options));
    }
    check_same("cumsum(m, 0)", MAKE_EXPR(snug_expr_accumulate, SNUG_SUM, parsed("m"), 0, NULL));
}

static void calls_have_their_other_forms(void) {
    static const char *const pairs[][2] = {
        {"max(m, b)", "maximum(m, b)"},
        {"min(3, m)", "minimum(3, m)"},
        {"max(m, 2.0)", "maximum(m, 2.0)"},
        {"min(m * 9, 16)", "minimum(m * 9, 16)"},
        {"nanmax(n, 0,)", "max(n, na.rm=true, )"},
        {"sum(m, -2)", "sum(m, axis=0)"},
        {"max(m, axis=None)", "max(m)"},
        {"round(v, 1)", "round_digits(v, 1)"},
        {"round(v, digits=1)", "round_digits(v, 1)"},
        {"log(m, 10)", "log10(m)"},
        {"log(m, base=b)", "log(m) / log(b)"},
        {"sd(m)", "sqrt(variance(m, ddof=1))"},
        {"sd(m, ddof=0)", "std(m)"},
        {"nanmean(n)", "mean(n, skip_missing=true)"},
        {"is.na(n)", "n != n"},
        {"is_na(n)", "n != n"},
        {"np.linalg.norm(m)", "norm2(m)"},
        {"ifelse(m > 2, a, b)", "select(m > 2, a, b)"},
    };
    for (int64_t i = 0; i < COUNT_OF(pairs); i++) check_same(pairs[i][0], parsed(pairs[i][1]));
    static const scalar cases[] = {
        {"var(m, ddof=1)", 8},
        {"i64(2.5)", 2},
        {"f32(0.1)", 0.1F},
        {"bool(a)", 1},
        {"sum(cumprod(m))", 1233},
        {"sum(cummax(-m))", -6},
        {"sum(cummin(m, axis=1))", 15},
    };
    check_scalars(cases, COUNT_OF(cases));
}

static void check_mistake(const char *text, snug_status status, int column, const char *words) {
    char start[32];
    snprintf(start, sizeof start, "column %d: ", column);
    const snug_status actual = snug_expr_parse(text, BOUND, bindings(), expr_slot());
    if (actual == SNUG_OK) FAIL("%.80s parses", text);
    if (actual != status || *expr_slot() || strncmp(snug_error(), start, strlen(start)) != 0 ||
        !strstr(snug_error(), words))
        FAIL("%.80s: status %d, %s", text, (int)actual, snug_error());
}

static void mistakes_name_their_column(void) {
    static const struct {
        const char *text;
        int column;
        const char *words;
    } cases[] = {
        {"", 1, "text ends"},
        {"a +", 4, "text ends"},
        {"a * * b", 5, "value is expected"},
        {"a b", 3, "operator is expected"},
        {"2 (a)", 3, "operator is expected"},
        {"a ! b", 3, "operator is expected"},
        {"(a + (b)", 1, "never closed"},
        {"sin(a", 4, "never closed"},
        {"a)", 2, "no '('"},
        {"sin()", 5, "value is expected"},
        {"1,5", 2, "decimal mark"},
        {"sum(m, axis=(0, 1))", 15, "tuples"},
        {"a = b", 3, "=="},
        {"where(a = b, 1, 2)", 7, "=="},
        {"a < b < 3", 7, "a < b & b < c"},
        {"a == b + 1 != 3", 12, "do not chain"},
        {"a & 15", 3, "not bitwise"},
        {"1 & m", 3, "not bitwise"},
        {"a == 1 | 2", 8, "not bitwise"},
        {"~m * a", 1, "(~a) * b"},
        {"a * ~m > 0", 5, "ambiguous"},
        {"2a", 1, "'2a' is not a number"},
        {"1.2.3", 1, "not a number"},
        {"1e+", 1, "not a number"},
        {"1e400", 1, "too large for f64"},
        {"a + 9223372036854775808", 5, "too large for i64"},
        {"-9223372036854775809", 2, "too large for i64"},
        {"-9223372036854775808 ^ 1", 2, "too large for i64"},
        {"18446744073709551617", 1, "too large for i64"},
        {"a + ab", 5, "'ab' is unknown; the names bound are a, b, m, n, v"},
        {"sin + 1", 1, "needs parentheses"},
        {"a * sine(a)", 5, "no function 'sine'"},
        {"m.sum()", 1, "sum(a)"},
        {"u8(a)", 1, "no cast to u8"},
        {"m @ m", 3, "snug matmul"},
        {"m %*% m", 3, "snug matmul"},
        {"m[0]", 2, "no indexing"},
        {"a + None", 5, "None"},
        {"sin(a, b)", 8, "sin takes 1 argument"},
        {"clip(a, b)", 1, "clip takes 3 arguments"},
        {"sum(axis=0)", 1, "at least 1"},
        {"sum(m, 0, 1)", 11, "at most 2"},
        {"sum(axis=0, m)", 13, "must come before"},
        {"sum(m, axes=0)", 8, "it takes axis, keepdims"},
        {"sum(m, ddof=1)", 8, "no keyword 'ddof'"},
        {"cumsum(m, keepdims=1)", 11, "no keyword"},
        {"sum(m, axis=0, axis=1)", 16, "twice"},
        {"sum(m, 0, axis=1)", 8, "twice"},
        {"sum(m, b)", 8, "an axis must"},
        {"sum(m, 0.0)", 8, "an axis must"},
        {"sum(m, 32767)", 8, "an axis must"},
        {"sum(m, keepdims=2)", 17, "true or false"},
        {"var(m, ddof=-1)", 14, "ddof must"},
        {"norm(m, 1)", 9, "norm1"},
        {"max(m, 0)", 8, "max(x, axis=0) to reduce, or maximum(x, 0)"},
        {"min(a, -1)", 9, "minimum(x, -1)"},
        {"max(m, b, axis=0)", 8, "two operands"},
        {u8"\u2212a \u00D7\u00A0$", 6, "'$'"},
        {u8"a\u00B2", 2, "U+00B2"},
        {u8"a + \U0001F642", 5, "U+1F642"},
        {"a\x1b[2J", 2, "U+001B"},
        {"a \xE2\x88", 3, "0xE2"},
        {u8"gr\u00F6sse", 3, "U+00F6"},
        {"a \x88", 3, "not UTF-8"},
    };
    for (int64_t i = 0; i < COUNT_OF(cases); i++)
        check_mistake(cases[i].text, SNUG_ERROR_SYNTAX, cases[i].column, cases[i].words);
    check_mistake("a + m * v", SNUG_ERROR_SHAPE, 7, "[2, 3] and [2]");
    check_mistake("1 + where(m, a, v)", SNUG_ERROR_SHAPE, 5, "[2, 3] and [2]");
    check_mistake("sum(m, axis=2)", SNUG_ERROR_SHAPE, 13, "[2, 3] has no axis 2");
    check_mistake("sum(v, -2)", SNUG_ERROR_SHAPE, 9, "[2] has no axis -2");
}

/* `count` times `before`, then "b", then `count` times `after`. */
static const char *nested(const char *before, const char *after, int count) {
    char *text = scratch((int64_t)(strlen(before) + strlen(after)) * count + 2, 1), *end = text;
    for (int i = 0; i < count; i++) end = stpcpy(end, before);
    end = stpcpy(end, "b");
    for (int i = 0; i < count; i++) end = stpcpy(end, after);
    return text;
}

static void depth_is_limited(void) {
    static const struct {
        const char *before, *after;
        int column; /* of the level that is one too many */
    } cases[] = {{"(", ")", 1001}, {"-", "", 1001},  {"+", "", 1001},     {"!", "", 1001},
                 {"b^", "", 2002}, {"", "+b", 2002}, {"abs(", ")", 4004}, {"b*(", ")", 3002}};
    for (int64_t i = 0; i < COUNT_OF(cases); i++) {
        evaluated(parsed(nested(cases[i].before, cases[i].after, SNUG_MAX_DEPTH)));
        for (int count = SNUG_MAX_DEPTH + 1; count < 200 * SNUG_MAX_DEPTH; count *= 100)
            check_mistake(nested(cases[i].before, cases[i].after, count), SNUG_ERROR_UNSUPPORTED,
                          cases[i].column, "1000");
    }
}

static void bindings_are_checked(void) {
    const snug_tensor *seven = bindings()[1].tensor;
    const snug_binding shadows[] = {{"e", seven}, {"sum", seven}, {"x.1", seven}, {"x", seven}};
    check_same("4 * a", MAKE_EXPR(snug_expr_parse, "sum(e + sum) + x.1 + x", 4, shadows));
    static const char *const bad_names[] = {"", "1x", "a b", " a", "and", "x", NULL};
    for (int64_t i = 0; i < COUNT_OF(bad_names); i++) {
        const snug_binding pair[] = {{"x", seven}, {bad_names[i], seven}};
        REFUSES_EXPR(SNUG_ERROR_ARGUMENT, snug_expr_parse, "x", 2, pair);
    }
    REFUSES_EXPR(SNUG_ERROR_ARGUMENT, snug_expr_parse, "x", 1, &(snug_binding){"x", NULL});
    REFUSES_EXPR(SNUG_ERROR_ARGUMENT, snug_expr_parse, "1", 1, NULL);
    REFUSES_EXPR(SNUG_ERROR_ARGUMENT, snug_expr_parse, "1", -1, shadows);
    REFUSES_EXPR(SNUG_ERROR_ARGUMENT, snug_expr_parse, NULL, 0, NULL);
    REFUSES_EXPR(SNUG_ERROR_SYNTAX, snug_expr_parse, "x", 0, NULL);
    SAYS("no names are bound");
}

const test_case parse_cases[] = {
    CASE(operators_bind_as_documented, 1),
    CASE(literals_are_exact, 1),
    CASE(pasted_characters_are_understood, 1),
    CASE(every_operation_has_its_name, 1),
    CASE(every_reduction_has_its_name, 1),
    CASE(calls_have_their_other_forms, 1),
    CASE(mistakes_name_their_column, 1),
    CASE(depth_is_limited, 1),
    CASE(bindings_are_checked, 1),
    {0},
};
