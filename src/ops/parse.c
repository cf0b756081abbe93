/* Expressions from text, by operator precedence. What still waits for an operand is kept in an
 * array, so nesting uses no stack. docs/language.md describes the language. */
#include "ops/parse_calls.h"

#include "core/memory.h"

/* An operator that lacks its right operand, or a parenthesis that is not yet closed. */
typedef struct {
    enum { PREFIX, INFIX, GROUP, CALL } kind;
    snug_token token;
    snug_term left; /* of INFIX */
    snug_call call; /* of CALL */
} frame;

typedef struct {
    snug_scope scope;
    snug_token token; /* the first that has not been dealt with */
    snug_term term;   /* the operand just read; absent while one is wanted */
    frame *frames;
    int64_t count, capacity;
    int64_t parentheses; /* among the frames */
} parser;

static snug_status advance(parser *p) { return snug_token_after(p->token.span, &p->token); }

/* Whether the next token is of that kind. A mistake in it is left for its own turn. */
static bool is_followed_by(const parser *p, snug_token_kind kind) {
    snug_token next;
    return snug_token_after(p->token.span, &next) == SNUG_OK && next.kind == kind;
}

/* ---- Frames -------------------------------------------------------------------------------- */

static frame *top(const parser *p) { return p->count ? &p->frames[p->count - 1] : NULL; }
static bool is_parenthesis(const frame *f) { return f->kind == GROUP || f->kind == CALL; }

/* Makes the current token wait, with the current term on its left, and moves on. */
static snug_status push(parser *p, frame waiting) {
    const int64_t alike = is_parenthesis(&waiting) ? p->parentheses : p->count - p->parentheses;
    if (alike == SNUG_MAX_DEPTH)
        return snug_locate(p->token.span, SNUG_FAIL(SNUG_ERROR_UNSUPPORTED,
                                                    "an expression may be at most %d levels deep",
                                                    SNUG_MAX_DEPTH));
    frame *frames = snug_grow(p->frames, &p->capacity, p->count + 1, sizeof *frames);
    if (!frames) return SNUG_ERROR_MEMORY;
    p->frames = frames;
    waiting.token = p->token;
    waiting.left = snug_term_take(&p->term);
    p->frames[p->count++] = waiting;
    p->parentheses += is_parenthesis(&waiting);
    return advance(p);
}

static void pop(parser *p) {
    frame *done = &p->frames[--p->count];
    p->parentheses -= is_parenthesis(done);
    snug_term_release(&done->left);
    snug_call_release(&done->call);
}

static bool is_truth(const snug_term *term) {
    int number;
    if (term->kind == SNUG_TERM_EXPR) return snug_expr_layout(term->expr)->type == SNUG_BOOL;
    return term->kind == SNUG_TERM_TRUTH || snug_term_is_within(term, 0, 1, &number);
}

/* In NumPy, x & 15 keeps four bits. As logic it has no use, and would quietly give x != 0. */
static bool looks_bitwise(const snug_token *token, const snug_term *a, const snug_term *b) {
    return (snug_span_is(token->span, "&") || snug_span_is(token->span, "|")) &&
           (a->kind == SNUG_TERM_INTEGER || b->kind == SNUG_TERM_INTEGER) &&
           !(is_truth(a) && is_truth(b));
}

static snug_status apply_operator(frame *waiting, snug_term *term) {
    const snug_token *token = &waiting->token;
    if (waiting->kind == PREFIX) {
        if (token->op == SNUG_ADD) return SNUG_OK;
        const snug_op op = token->op == SNUG_SUBTRACT ? SNUG_NEGATE : token->op;
        return snug_term_apply(op, token->span, term, NULL, NULL);
    }
    if (looks_bitwise(token, &waiting->left, term))
        return SNUG_MISTAKE(token->span, "& and | are logical, not bitwise: x %% 16 gives the low "
                                         "four bits, and x // 16 the rest");
    SNUG_TRY(snug_term_apply(token->op, token->span, &waiting->left, term, NULL));
    snug_term_release(term);
    *term = snug_term_take(&waiting->left);
    return SNUG_OK;
}

/* Gives the term to the waiting operators that bind more tightly than `binds`. */
static snug_status apply_above(parser *p, snug_binds binds) {
    while (p->count && top(p)->token.binds > binds) {
        SNUG_TRY(apply_operator(top(p), &p->term));
        pop(p);
    }
    return SNUG_OK;
}

/* ---- Where an operand is wanted ------------------------------------------------------------ */

static snug_status start_argument(parser *p) {
    snug_call *call = &top(p)->call;
    if (p->token.kind != SNUG_TOKEN_NAME || !is_followed_by(p, SNUG_TOKEN_EQUALS))
        return snug_call_positional(call, p->token.span);
    SNUG_TRY(snug_call_keyword(call, p->token.span));
    SNUG_TRY(advance(p));
    return advance(p);
}

static snug_status open_call(parser *p) {
    frame opened = {.kind = CALL, .call.name = p->token.span};
    SNUG_TRY(snug_function_find(opened.call.name, &opened.call.function));
    SNUG_TRY(advance(p));
    SNUG_TRY(push(p, opened));
    return start_argument(p);
}

/* A foreign letter ends a name early, and is then a better cause to give than the unknown stump. */
static snug_status read_name(parser *p) {
    const snug_span name = p->token.span;
    SNUG_TRY(advance(p));
    return snug_scope_find(&p->scope, name, &p->term);
}

static snug_status refuse_operand(const snug_token *token) {
    if (token->kind == SNUG_TOKEN_END)
        return SNUG_MISTAKE(token->span, "the text ends where a value is expected");
    return SNUG_MISTAKE(token->span, "a value is expected before '%s'",
                        snug_span_text(token->span).text);
}

static snug_status read_prefix(parser *p) {
    snug_token *token = &p->token;
    if (token->binds == SNUG_BINDS_SUM) token->binds = SNUG_BINDS_SIGN;
    if (token->binds == SNUG_BINDS_SIGN || token->op == SNUG_NOT)
        return push(p, (frame){.kind = PREFIX});
    const bool is_word = snug_span_is(token->span, "and") || snug_span_is(token->span, "or");
    return is_word && is_followed_by(p, SNUG_TOKEN_OPEN) ? open_call(p) : refuse_operand(token);
}

static snug_status read_operand(parser *p) {
    const snug_token *token = &p->token;
    switch (token->kind) {
    case SNUG_TOKEN_OPERATOR: return read_prefix(p);
    case SNUG_TOKEN_OPEN: return push(p, (frame){.kind = GROUP});
    case SNUG_TOKEN_NAME: return is_followed_by(p, SNUG_TOKEN_OPEN) ? open_call(p) : read_name(p);
    case SNUG_TOKEN_INTEGER:
    case SNUG_TOKEN_REAL:
        p->term =
            (snug_term){.kind = token->kind == SNUG_TOKEN_REAL ? SNUG_TERM_REAL : SNUG_TERM_INTEGER,
                        .span = token->span,
                        .real = token->real,
                        .magnitude = token->integer};
        return advance(p);
    default: return refuse_operand(token);
    }
}

/* ---- After an operand ---------------------------------------------------------------------- */

/* NumPy's ~ binds tightly, and this one loosely: ~mask * x must not quietly negate the product. */
static bool makes_tilde_ambiguous(const parser *p) {
    if (!p->count || !snug_span_is(top(p)->token.span, "~")) return false;
    if (p->token.binds != SNUG_BINDS_COMPARISON) return p->token.binds > SNUG_BINDS_NOT;
    return p->count > 1 && p->frames[p->count - 2].token.binds > SNUG_BINDS_NOT;
}

static snug_status read_infix(parser *p) {
    const snug_token *token = &p->token;
    SNUG_TRY(apply_above(p, token->binds));
    if (token->binds == SNUG_BINDS_COMPARISON && p->count && top(p)->token.binds == token->binds)
        return SNUG_MISTAKE(token->span,
                            "comparisons do not chain: for a < b < c, write a < b & b < c");
    if (token->binds != SNUG_BINDS_POWER) SNUG_TRY(apply_above(p, token->binds - 1));
    if (makes_tilde_ambiguous(p)) {
        const snug_text sign = snug_span_text(token->span);
        return SNUG_MISTAKE(top(p)->token.span, "~ is ambiguous: write (~a) %s b or ~(a %s b)",
                            sign.text, sign.text);
    }
    return push(p, (frame){.kind = INFIX});
}

static void end_argument(parser *p) {
    snug_call *call = &top(p)->call;
    call->arguments[call->slot] = snug_term_take(&p->term);
}

static snug_status read_comma(parser *p) {
    SNUG_TRY(apply_above(p, SNUG_BINDS_NEVER));
    if (!p->count || top(p)->kind != CALL)
        return SNUG_MISTAKE(p->token.span, "a comma only parts a function's arguments: there are "
                                           "no tuples, and the decimal mark is '.'");
    SNUG_TRY(advance(p));
    if (p->token.kind == SNUG_TOKEN_CLOSE) return SNUG_OK; /* a last comma, as Python allows */
    end_argument(p);
    return start_argument(p);
}

static snug_status read_close(parser *p) {
    SNUG_TRY(apply_above(p, SNUG_BINDS_NEVER));
    if (!p->count) return SNUG_MISTAKE(p->token.span, "this ')' has no '(' before it");
    if (top(p)->kind == CALL) {
        end_argument(p);
        SNUG_TRY(snug_call_finish(&top(p)->call, &p->term));
    }
    pop(p);
    return advance(p);
}

static snug_status read_after_operand(parser *p) {
    const snug_token *token = &p->token;
    if (token->kind == SNUG_TOKEN_OPERATOR && token->op != SNUG_NOT) return read_infix(p);
    if (token->kind == SNUG_TOKEN_COMMA) return read_comma(p);
    if (token->kind == SNUG_TOKEN_CLOSE) return read_close(p);
    if (token->kind == SNUG_TOKEN_EQUALS)
        return SNUG_MISTAKE(token->span, "'=' only follows a keyword; to compare, use ==");
    return SNUG_MISTAKE(token->span, "an operator is expected before '%s'",
                        snug_span_text(token->span).text);
}

static snug_status read_text(parser *p) {
    SNUG_TRY(advance(p));
    while (p->term.kind == SNUG_TERM_ABSENT || p->token.kind != SNUG_TOKEN_END)
        SNUG_TRY(p->term.kind == SNUG_TERM_ABSENT ? read_operand(p) : read_after_operand(p));
    SNUG_TRY(apply_above(p, SNUG_BINDS_NEVER));
    if (p->count) return SNUG_MISTAKE(top(p)->token.span, "this '(' is never closed");
    return snug_term_build(&p->term);
}

snug_status snug_expr_parse(const char *text, int64_t count, const snug_binding *bindings,
                            snug_expr **expr) {
    SNUG_NEED_RESULT(expr);
    SNUG_NEED(text);
    if (count < 0) return SNUG_FAIL(SNUG_ERROR_ARGUMENT, "the count of bindings is negative");
    if (count > 0) SNUG_NEED(bindings);
    parser p = {.token.span = {text, text, 0}};
    snug_status status = snug_scope_open(count, bindings, &p.scope);
    if (status == SNUG_OK) status = read_text(&p);
    if (status == SNUG_OK) *expr = snug_term_take(&p.term).expr;
    snug_term_release(&p.term);
    while (p.count) pop(&p);
    snug_free(p.frames);
    snug_scope_close(&p.scope);
    return status;
}
