/* Arithmetic, logic, mathematical functions and reductions. */
#include "cases.h"

/* Signed zeros, ties, and the sizes at which a float stops having a fraction or fitting an int. */
static const double edges[] = {0,           0.25,   0.5,    1,         1.5,      2.5,
                               3.1,         1e-40,  1e-310, 8388607.5, 0x1p24,   0x1p31,
                               0x1p52 - .5, 0x1p63, 3.4e38, 1e308,     INFINITY, NAN};
enum { EDGE_COUNT = 2 * SNUG_COUNT_OF(edges), TRIPLES = EDGE_COUNT * EDGE_COUNT * EDGE_COUNT };

/* Room for a tile that starts one value off its alignment, and for a guard after it. */
typedef union {
    _Alignas(64) float f32[SNUG_TILE + 2];
    double f64[SNUG_TILE + 2];
} tile;

/* ---- Operations ---- */

static double value_in(const tile *values, bool wide, int64_t i) {
    return wide ? values->f64[i] : values->f32[i];
}

/* Together the three operands go through every triple of edges. */
static void fill_operands(tile *operands, bool wide, int64_t first) {
    for (int64_t i = 0; i < SNUG_TILE; i++) {
        int64_t digits = first + i;
        for (int operand = 0; operand < 3; operand++, digits /= EDGE_COUNT) {
            const double value = (digits % 2 ? -1 : 1) * edges[digits % EDGE_COUNT / 2];
            if (wide)
                operands[operand].f64[i + 1] = value;
            else
                operands[operand].f32[i + 1] = (float)value;
        }
    }
}

static void run_kernel(const snug_kernels *kernels, snug_op op, bool wide, const tile *x,
                       int64_t count, tile *results) {
    const int taken = snug_op_describe(op)->operands;
    memset(results, GUARD, sizeof *results);
    if (wide)
        kernels->expression.f64[op](x[0].f64 + 1, taken > 1 ? x[1].f64 + 1 : NULL,
                                    taken > 2 ? x[2].f64 + 1 : NULL, count, results->f64 + 1);
    else
        kernels->expression.f32[op](x[0].f32 + 1, taken > 1 ? x[1].f32 + 1 : NULL,
                                    taken > 2 ? x[2].f32 + 1 : NULL, count, results->f32 + 1);
}

static void compare_kernels(snug_op op, bool wide) {
    static tile x[3], got, wanted;
    for (int64_t first = 0, count = SNUG_GROUP; first < TRIPLES;
         first += count, count = count % SNUG_TILE + SNUG_GROUP) {
        fill_operands(x, wide, first);
        run_kernel(&tested, op, wide, x, count, &got);
        run_kernel(&portable, op, wide, x, count, &wanted);
        for (int64_t i = 0; i < SNUG_TILE + 2; i++) {
            const double a = value_in(&got, wide, i), b = value_in(&wanted, wide, i);
            if (!is_same(a, b))
                FAIL("%s in %s, from %g, %g and %g, is %g and not %g", snug_op_describe(op)->name,
                     wide ? "f64" : "f32", value_in(&x[0], wide, i), value_in(&x[1], wide, i),
                     value_in(&x[2], wide, i), a, b);
        }
    }
}

static void operations_match_portable(void) {
    for (snug_op op = SNUG_ADD; op <= SNUG_SQRT; op++) {
        if (op == SNUG_POWER) continue;             /* it promises a bound, not the same bits */
        if (!portable.expression.f32[op]) continue; /* it is made of others */
        compare_kernels(op, false);
        compare_kernels(op, true);
    }
}

/* ---- Functions ---- */

/* Those of snug/math.h give the same bits. The others are each within a few ULPs of the truth. */
static bool is_near_enough(snug_op op, bool wide, double got, double wanted) {
    if (is_same(got, wanted)) return true;
    const double ulp = wide ? fmax(fabs(wanted) * DBL_EPSILON, DBL_TRUE_MIN)
                            : fmax(fabs(wanted) * FLT_EPSILON, FLT_TRUE_MIN);
    return (op < SNUG_SIN || op > SNUG_ATAN2) && fabs(got - wanted) <= 4 * ulp;
}

static void compare_functions(snug_op op, bool wide) {
    static tile x[3], got, wanted;
    for (int operand = 0; operand < 2; operand++)
        for (int i = 1; i <= SNUG_TILE; i++) {
            const double value = one_in(2) ? random_real(-2, 2) : any_real();
            if (wide)
                x[operand].f64[i] = value;
            else
                x[operand].f32[i] = snug_f32_from_f64(value);
        }
    run_kernel(&tested, op, wide, x, SNUG_TILE, &got);
    run_kernel(&portable, op, wide, x, SNUG_TILE, &wanted);
    for (int i = 0; i < SNUG_TILE + 2; i++) {
        const double a = value_in(&got, wide, i), b = value_in(&wanted, wide, i);
        if (!is_near_enough(op, wide, a, b))
            FAIL("%s in %s, from %a and %a, is %a and not %a", snug_op_describe(op)->name,
                 wide ? "f64" : "f32", value_in(&x[0], wide, i), value_in(&x[1], wide, i), a, b);
    }
}

static void functions_match_portable(void) {
    compare_functions(SNUG_POWER, trial() % 2);
    for (int op = SNUG_SIN; op < SNUG_OP_LIMIT; op++)
        if (portable.expression.f32[op]) compare_functions(op, trial() % 2);
}

/* ---- Reductions ---- */

typedef struct {
    double values[SNUG_TILE], details[SNUG_TILE], counts[SNUG_TILE];
} partials_room;

static snug_partials partials_in(partials_room *room) {
    return (snug_partials){room->values, room->details, room->counts};
}

/* Of many sizes, so that a sum in another order has other bits. Integers are their bits. */
static void fill_for_folding(tile *values, snug_fold fold, bool with_nan) {
    for (int i = 0; i < SNUG_TILE; i++) {
        const double value = with_nan && i % 97 == 5 ? NAN : ldexp(sin(i), i * 7 % 41 - 19);
        if (fold == SNUG_FOLD_PLAIN_SUM)
            values->f32[i] = (float)value;
        else
            values->f64[i] = value;
    }
}

/* rooms[0] gets the tile twice, and rooms[2] its running results. */
static void fold_with(const snug_fold_kernels *kernels, const snug_fold_tile *values,
                      partials_room *rooms) {
    const int64_t count = values->groups * values->width;
    memset(rooms, 0, 3 * sizeof *rooms);
    for (int i = 0; i < 2; i++) kernels->start(partials_in(&rooms[i]), count);
    kernels->take(values, partials_in(&rooms[0]));
    kernels->scan(values, partials_in(&rooms[1]), partials_in(&rooms[2]));
    kernels->merge(partials_in(&rooms[0]), partials_in(&rooms[1]), count);
}

static void compare_folds(snug_fold fold, const snug_fold_tile *values) {
    static partials_room got[3], wanted[3];
    fold_with(&tested.expression.folds[fold], values, got);
    fold_with(&portable.expression.folds[fold], values, wanted);
    for (int room = 0; room < 3; room++) {
        for (int i = 0; i < SNUG_TILE; i++) {
            CHECK(is_same(got[room].values[i], wanted[room].values[i]));
            CHECK(is_same(got[room].details[i], wanted[room].details[i]));
            CHECK(is_same(got[room].counts[i], wanted[room].counts[i]));
        }
    }
}

static void folds_match_portable(void) {
    static const int64_t shapes[][3] = {{1, 1024, 1}, {1, 999, 1}, {9, 100, 1}, {200, 5, 1},
                                        {1, 341, 3},  {2, 30, 17}, {1, 1, 1024}};
    static tile values;
    for (snug_fold fold = 0; fold < SNUG_FOLD_COUNT; fold++) {
        for (size_t i = 0; i < 3 * SNUG_COUNT_OF(shapes); i++) {
            const int64_t *shape = shapes[i / 3];
            fill_for_folding(&values, fold, i % 3 > 0);
            compare_folds(fold, &(snug_fold_tile){.values = &values,
                                                  .groups = shape[0],
                                                  .rows = shape[1],
                                                  .width = shape[2],
                                                  .first_row = 77,
                                                  .rules.skip_missing = i % 3 == 2});
        }
    }
}

/* Every mantissa, in an even and an odd binade, and a sample of every other binade. */
static void roots_are_correctly_rounded(void) {
    tile values, roots;
    for (uint64_t first = 0; first < 0x7F800000;
         first += first >> 24 == 0x3F ? SNUG_TILE : 0x40000) {
        for (uint32_t i = 0; i < SNUG_TILE; i++)
            values.f32[i] = snug_f32_from_bits((uint32_t)first + i);
        tested.expression.f32[SNUG_SQRT](values.f32, NULL, NULL, SNUG_TILE, roots.f32);
        int wrong = 0;
        for (int i = 0; i < SNUG_TILE; i++) wrong += roots.f32[i] != sqrtf(values.f32[i]);
        CHECK(wrong == 0);
    }
}

const test_case operation_kernel_cases[] = {
    CASE(operations_match_portable, 1),
    CASE(functions_match_portable, 4),
    CASE(roots_are_correctly_rounded, 1),
    CASE(folds_match_portable, 1),
    {NULL, NULL, 0},
};
