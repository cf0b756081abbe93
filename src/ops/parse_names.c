#include "ops/parse_names.h"

#include "core/memory.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_LISTED = 12 }; /* variables in a message */

/* np.sin is sin, and np.pi is pi. */
static snug_span without_module(snug_span name) {
    static const char *const modules[] = {"np.", "numpy."};
    for (size_t i = 0; i < SNUG_COUNT_OF(modules); i++) {
        const size_t length = strlen(modules[i]);
        if (name.length > length && memcmp(name.start, modules[i], length) == 0)
            return (snug_span){name.text, name.start + length, name.length - length};
    }
    return name;
}

/* ---- Functions ----------------------------------------------------------------------------- */

#define OP(op) .kind = SNUG_CALLS_OP, .code = SNUG_##op
#define CAST(type) .kind = SNUG_CALLS_CAST, .code = SNUG_##type
#define REDUCE(reduction) .kind = SNUG_CALLS_REDUCE, .code = SNUG_##reduction
#define ACCUMULATE(reduction) .kind = SNUG_CALLS_ACCUMULATE, .code = SNUG_##reduction

/* Besides the names that snug_op_describe and snug_reduction_name give. */
static const struct {
    const char *name;
    snug_function function;
} aliases[] = {
    {"where", {OP(SELECT)}},
    {"ifelse", {OP(SELECT)}},
    {"clip", {OP(CLAMP)}},
    {"pow", {OP(POWER)}},
    {"mod", {OP(REMAINDER)}},
    {"negative", {OP(NEGATE)}},
    {"absolute", {OP(ABS)}},
    {"pmin", {OP(MINIMUM)}},
    {"pmax", {OP(MAXIMUM)}},
    {"ceiling", {OP(CEIL)}},
    {"rint", {OP(ROUND)}},
    {"logical_and", {OP(AND)}},
    {"logical_or", {OP(OR)}},
    {"logical_xor", {OP(XOR)}},
    {"logical_not", {OP(NOT)}},
    {"isnan", {OP(IS_NAN)}},
    {"is.na", {OP(IS_NAN)}}, /* in R it is true of NaN too */
    {"is_na", {OP(IS_NAN)}},
    {"isinf", {OP(IS_INFINITE)}},
    {"is.infinite", {OP(IS_INFINITE)}},
    {"isfinite", {OP(IS_FINITE)}},
    {"is.finite", {OP(IS_FINITE)}},
    {"arcsin", {OP(ASIN)}},
    {"arccos", {OP(ACOS)}},
    {"arctan", {OP(ATAN)}},
    {"arctan2", {OP(ATAN2)}},
    {"arcsinh", {OP(ASINH)}},
    {"arccosh", {OP(ACOSH)}},
    {"arctanh", {OP(ATANH)}},
    {"f32", {CAST(F32)}},
    {"f64", {CAST(F64)}},
    {"i64", {CAST(I64)}},
    {"bool", {CAST(BOOL)}},
    {"prod", {REDUCE(PRODUCT)}},
    {"var", {REDUCE(VARIANCE)}},
    {"std", {REDUCE(VARIANCE), .takes_root = true}},
    {"sd", {REDUCE(VARIANCE), .takes_root = true, .options.correction = 1}}, /* as in R */
    {"norm", {REDUCE(NORM2)}},
    {"linalg.norm", {REDUCE(NORM2)}},
    {"count_nonzero", {REDUCE(COUNT)}},
    {"nansum", {REDUCE(SUM), .options.skip_missing = true}},
    {"nanprod", {REDUCE(PRODUCT), .options.skip_missing = true}},
    {"nanmin", {REDUCE(MIN), .options.skip_missing = true}},
    {"nanmax", {REDUCE(MAX), .options.skip_missing = true}},
    {"nanmean", {REDUCE(MEAN), .options.skip_missing = true}},
    {"nanvar", {REDUCE(VARIANCE), .options.skip_missing = true}},
    {"nanstd", {REDUCE(VARIANCE), .options.skip_missing = true, .takes_root = true}},
    {"cumsum", {ACCUMULATE(SUM)}},
    {"cumprod", {ACCUMULATE(PRODUCT)}},
    {"cummin", {ACCUMULATE(MIN)}},
    {"cummax", {ACCUMULATE(MAX)}},
};

static bool find_function(snug_span name, snug_function *function) {
    name = without_module(name);
    for (int code = 1; snug_op_describe((snug_op)code); code++) {
        *function = (snug_function){.kind = SNUG_CALLS_OP, .code = code};
        if (snug_span_is(name, snug_op_describe((snug_op)code)->name)) return true;
    }
    for (int code = SNUG_SUM; snug_reduction_name((snug_reduction)code); code++) {
        *function = (snug_function){.kind = SNUG_CALLS_REDUCE, .code = code};
        if (snug_span_is(name, snug_reduction_name((snug_reduction)code))) return true;
    }
    for (size_t i = 0; i < SNUG_COUNT_OF(aliases); i++) {
        *function = aliases[i].function;
        if (snug_span_is(name, aliases[i].name)) return true;
    }
    return false;
}

snug_status snug_function_find(snug_span name, snug_function *function) {
    if (find_function(name, function)) return SNUG_OK;
    const snug_text quote = snug_span_text(name);
    snug_type type;
    if (snug_type_find(quote.text, &type) == SNUG_OK)
        return SNUG_MISTAKE(name, "there is no cast to %s, only to f32, f64, i64 and bool",
                            quote.text);
    const bool is_method = strchr(snug_span_text(without_module(name)).text, '.');
    return SNUG_MISTAKE(name, "there is no function '%s'%s", quote.text,
                        is_method ? "; in place of a.sum(), write sum(a)" : "");
}

/* ---- Variables and constants --------------------------------------------------------------- */

static const struct {
    const char *spellings[3];
    snug_term term;
} constants[] = {
    {{"pi"}, {.kind = SNUG_TERM_REAL, .real = M_PI}},
    {{"e"}, {.kind = SNUG_TERM_REAL, .real = M_E}},
    {{"inf", "Inf"}, {.kind = SNUG_TERM_REAL, .real = INFINITY}},
    {{"nan", "NaN"}, {.kind = SNUG_TERM_REAL, .real = NAN}},
    {{"true", "True", "TRUE"}, {.kind = SNUG_TERM_TRUTH, .magnitude = 1}},
    {{"false", "False", "FALSE"}, {.kind = SNUG_TERM_TRUTH}},
    {{"None"}, {.kind = SNUG_TERM_NONE}},
};

static bool find_constant(snug_span name, snug_term *term) {
    for (size_t i = 0; i < SNUG_COUNT_OF(constants); i++) {
        for (size_t j = 0; j < SNUG_COUNT_OF(constants[i].spellings); j++) {
            const char *spelling = constants[i].spellings[j];
            if (!spelling || !snug_span_is(without_module(name), spelling)) continue;
            *term = constants[i].term;
            term->span = name;
            return true;
        }
    }
    return false;
}

static snug_span name_of(const snug_variable *variable) {
    const char *name = variable->binding.name;
    return (snug_span){name, name, strlen(name)};
}

static int compare_variables(const void *a, const void *b) {
    const snug_variable *first = a, *second = b;
    return strcmp(first->binding.name, second->binding.name);
}

static int compare_name(const void *key, const void *element) {
    const snug_span *wanted = key;
    const char *name = ((const snug_variable *)element)->binding.name;
    const int order = strncmp(wanted->start, name, wanted->length);
    return order ? order : -(name[wanted->length] != '\0');
}

static snug_status check_binding(const snug_binding *binding, int64_t position) {
    if (!binding->name || !binding->tensor)
        return SNUG_FAIL(SNUG_ERROR_ARGUMENT, "binding %" PRId64 " has a NULL name or tensor",
                         position);
    snug_token token;
    if (snug_token_after((snug_span){binding->name, binding->name, 0}, &token) == SNUG_OK &&
        token.kind == SNUG_TOKEN_NAME && token.span.length == strlen(binding->name))
        return SNUG_OK;
    return SNUG_FAIL(SNUG_ERROR_ARGUMENT,
                     "'%.40s' cannot be bound: a name is an ASCII letter or _, then letters, "
                     "digits, _ and dots, and none of 'and', 'or' and 'not'",
                     binding->name);
}

snug_status snug_scope_open(int64_t count, const snug_binding *bindings, snug_scope *scope) {
    *scope = (snug_scope){0};
    for (int64_t i = 0; i < count; i++) SNUG_TRY(check_binding(&bindings[i], i));
    snug_variable *variables = snug_alloc(count + 1, sizeof *variables);
    if (!variables) return SNUG_ERROR_MEMORY;
    *scope = (snug_scope){variables, count};
    for (int64_t i = 0; i < count; i++) variables[i].binding = bindings[i];
    qsort(variables, count, sizeof *variables, compare_variables);
    for (int64_t i = 1; i < count; i++)
        if (compare_variables(&variables[i - 1], &variables[i]) == 0)
            return SNUG_FAIL(SNUG_ERROR_ARGUMENT, "'%s' is bound twice",
                             snug_span_text(name_of(&variables[i])).text);
    return SNUG_OK;
}

void snug_scope_close(snug_scope *scope) {
    for (int64_t i = 0; i < scope->count; i++) snug_expr_release(scope->variables[i].expr);
    snug_free(scope->variables);
}

static snug_status refuse_name(const snug_scope *scope, snug_span name) {
    const snug_text quote = snug_span_text(name);
    if (scope->count == 0)
        snug_set_error("'%s' is unknown, and no names are bound", quote.text);
    else
        snug_set_error("'%s' is unknown; the names bound are", quote.text);
    for (int64_t i = 0; i < scope->count && i < MOST_LISTED; i++)
        snug_set_error("%s%s %s", snug_error(), i ? "," : "",
                       snug_span_text(name_of(&scope->variables[i])).text);
    if (scope->count > MOST_LISTED)
        snug_set_error("%s and %" PRId64 " more", snug_error(), scope->count - MOST_LISTED);
    snug_function function;
    return SNUG_MISTAKE(name, "%s%s", snug_error(),
                        find_function(name, &function) ? "; the function needs parentheses" : "");
}

snug_status snug_scope_find(snug_scope *scope, snug_span name, snug_term *term) {
    snug_variable *found =
        bsearch(&name, scope->variables, scope->count, sizeof *found, compare_name);
    if (!found) return find_constant(name, term) ? SNUG_OK : refuse_name(scope, name);
    const snug_status status =
        found->expr ? SNUG_OK : snug_expr_tensor(found->binding.tensor, &found->expr);
    return snug_term_become(term, name, status, found->expr ? snug_expr_retain(found->expr) : NULL);
}
