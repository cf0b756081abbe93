/* Random operands, and random graphs of operations on them. */
#include "term.h"

#include <stdio.h>

/* ---- Operands ------------------------------------------------------------------------------ */

extent small_extent(void) {
    const sample model = small_sample(SNUG_U1);
    return extent_of(&model);
}

extent part_of(extent whole) {
    if (one_in(2)) return whole;
    const int dropped = one_in(2) ? 0 : (int)random_in(0, whole.rank);
    extent part = {whole.rank - dropped, {0}};
    for (int axis = 0; axis < part.rank; axis++)
        part.sizes[axis] = one_in(3) ? 1 : whole.sizes[axis + dropped];
    return part;
}

exact edge_integer(snug_type type) {
    static const int exponents[] = {0, 0, 1, 2, 8, 11, 12, 16, 23, 24, 25, 31, 32, 52, 53, 62, 63};
    const exact size = one_in(8) ? highest_of(type) : ldexpl(1, PICK(exponents));
    const exact value = (one_in(2) ? size : -size) + (exact)random_in(-2, 2);
    return fminl(fmaxl(value, lowest_of(type)), highest_of(type));
}

sample modest_operand(snug_type type, extent shape) {
    const sample operand = random_sample(type, shape.rank, shape.sizes);
    uint64_t codes[33];
    for (int i = 0; i < COUNT_OF(codes); i++) codes[i] = encode(type, (i - 16) / 2.0L, false).code;
    const int least = lowest_of(type) < 0 ? 0 : 15;
    for (int64_t i = 0; i < operand.count; i++) set_code(&operand, i, codes[random_in(least, 32)]);
    return operand;
}

static exact awkward_operand_value(snug_type type) {
    if (is_integer(type)) return edge_integer(type);
    if (has_nan(type) && one_in(20)) return NAN;
    return one_in(2) ? awkward_value(type) : (float)random_real(-4, 4);
}

static sample random_codes(extent shape) {
    const snug_type blocks = nth_block_type((int)random_in(0, BLOCK_TYPE_COUNT - 1));
    for (int axis = 0; axis < shape.rank; axis++) {
        if (shape.sizes[axis] % block_length(blocks) != 0 || one_in(2)) continue;
        const sample operand = random_sample(blocks, shape.rank, shape.sizes);
        if (operand.count < 5000) tame_blocks(&operand);
        return operand;
    }
    const snug_type type = one_in(5) ? SNUG_F32 : random_type();
    if (one_in(3)) return modest_operand(type, shape);
    const sample operand = random_sample(type, shape.rank, shape.sizes);
    const int64_t awkward = one_in(2) ? 0 : operand.count < 1000 ? operand.count : 1000;
    for (int64_t i = 0; i < awkward; i++) set_value(&operand, i, awkward_operand_value(type));
    return operand;
}

sample random_operand(extent shape) {
    const sample codes = random_codes(shape);
    if (!one_in(5)) return codes;
    const snug_mapping mapping = random_mapping(&codes);
    return mapped(&codes, &mapping);
}

/* ---- Graphs -------------------------------------------------------------------------------- */

typedef struct {
    term *terms;
    int count;
    char step[160]; /* the latest operation, in words */
} graph;

static term random_literal(void) {
    static const exact reals[] = {0.1, -0.0L, 0.5, 2, 1e-50, 1e50, 16777217, INFINITY, NAN};
    if (one_in(2))
        return term_literal(one_in(4) ? edge_integer(SNUG_I64) : random_in(-3, 5), false);
    return term_literal(one_in(2) ? PICK(reals) : random_real(-3, 3), true);
}

static term choose_operand(graph *growing, bool latest, bool may_be_literal) {
    const size_t used = strlen(growing->step), room = sizeof growing->step - used;
    if (!latest && may_be_literal && one_in(4)) {
        const term constant = random_literal();
        snprintf(growing->step + used, room, is_float(constant.type) ? " %#.17Lg" : " %.0Lf",
                 constant.values[0]);
        return constant;
    }
    const int number = latest ? growing->count - 1 : (int)random_in(0, growing->count - 1);
    snprintf(growing->step + used, room, " #%d", number);
    return growing->terms[number];
}

/* Arithmetic comes up most, since the other operations lose what their operands held. */
static snug_op random_op(void) {
    const snug_op last = one_in(2) ? SNUG_DIVIDE : one_in(2) ? SNUG_ROUND : SNUG_SQRT;
    const snug_op op = (snug_op)random_in(SNUG_ADD, last);
    return op == SNUG_IS_MISSING ? SNUG_FMA : op;
}

/* One operand is always the latest term, so that every term counts in the last. */
static term propose(graph *growing) {
    static const snug_type casts[] = {SNUG_F32, SNUG_F64, SNUG_I64, SNUG_BOOL};
    if (one_in(15)) {
        const snug_type type = PICK(casts);
        snprintf(growing->step, sizeof growing->step, "cast to %s", name_of(type));
        const term operand = choose_operand(growing, true, false);
        return term_cast(type, &operand);
    }
    const snug_op op = random_op();
    const int count = snug_op_describe(op)->operands, latest = (int)random_in(0, count - 1);
    snprintf(growing->step, sizeof growing->step, "%s", snug_op_describe(op)->name);
    term operands[3];
    for (int i = 0; i < count; i++)
        operands[i] = choose_operand(growing, i == latest, op != SNUG_SELECT || i == 2);
    return term_apply(op, operands, count > 1 ? &operands[1] : NULL,
                      count > 2 ? &operands[2] : NULL);
}

term random_graph(const term *operands, int operand_count, int operations) {
    graph growing = {scratch(operand_count + operations, sizeof(term)), operand_count, ""};
    memcpy(growing.terms, operands, operand_count * sizeof(term));
    while (growing.count < operand_count + operations) {
        const term next = propose(&growing);
        if (next.unspecified || next.overflows) continue;
        note("#%d = %s", growing.count, growing.step);
        check_term_layout(&next);
        growing.terms[growing.count++] = next;
    }
    return growing.terms[growing.count - 1];
}

term random_formula(extent shape, int operations) {
    term operands[4];
    const int count = (int)random_in(1, COUNT_OF(operands));
    for (int i = 0; i < count; i++) {
        const sample operand = random_operand(i == count - 1 ? shape : part_of(shape));
        operands[i] = term_of(&operand);
    }
    return random_graph(operands, count, operations);
}
