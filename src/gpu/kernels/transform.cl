/* Batched geometry, in the terms of core/transformation.h. A thread takes an item at a time. STEPS
 * has a byte for each step, the first lowest. */
#include "gpu/kernels/write.h"

#define SNUG_SLOT_SPACING 1
#include "core/transform_formulas.h"

#if IN_F64
typedef double real;
#define read_reals read_f64
#define write_reals write_f64
#define FORMULA(name, size) snug_step_##name##_##size##_d
#else
typedef float real;
#define read_reals read_f32
#define write_reals write_f32
#define FORMULA(name, size) snug_step_##name##_##size##_f
#endif

typedef struct {
    real slots[SNUG_ITEM_SLOTS];
} item;

/* ---- Reading and writing. An absent tensor has no rows. ---- */

INLINED item identity(void) {
    const item made = {{1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1}};
    return made;
}

FOLDABLE void read_row(const operand *tensor, int64_t row, int columns, real *slots) {
    real values[RUN];
    read_reals(tensor, row * columns, columns, values);
    UNROLLED
    for (int column = 0; column < SNUG_ITEM_SIDE; column++) slots[column] = values[column];
}

FOLDABLE void write_row(const operand *target, int64_t row, int columns, const real *slots, int how,
                        tally *own) {
    const real values[RUN] = {slots[0], slots[1], slots[2], slots[3]};
    write_reals(target, row * columns, columns, values, how, own);
}

/* ---- Steps ---- */

/* A specialised kernel sheds the steps that it does not take before they are inlined. */
#define HAS_STEP(steps, step)                                                                      \
    (((steps)&255) == (step) || ((steps) >> 8 & 255) == (step) || (steps) >> 16 == (step))
#define MAY_TAKE(step) KNOWN(HAS_STEP(STEPS, step) || HAS_STEP(NORMAL_STEPS, step), 1)

FOLDABLE bool take_step(int step, const item *a, const item *b, const item *c, item *result) {
#define TAKE_STEP(name, size, operands)                                                            \
    if (MAY_TAKE(SNUG_STEP_##name##_##size) && step == SNUG_STEP_##name##_##size)                  \
        return FORMULA(name, size)(a->slots, b->slots, c->slots, result->slots);
    SNUG_TRANSFORM_STEPS(TAKE_STEP)
#undef TAKE_STEP
    return true;
}

INLINED item take_steps(int steps, item a, const item *b, const item *c, tally *own) {
    UNROLLED
    for (int i = 0; i < SNUG_MOST_STEPS; i++) {
        const int step = steps >> 8 * i & 255;
        if (step == SNUG_NO_STEP) continue;
        item result = a;
        own->counts[TALLY_DIVIDED_BY_ZERO] += !take_step(step, &a, b, c, &result);
        a = result;
    }
    return a;
}

KERNEL(transform) {
    const operand first = FIRST, second = SECOND, third = THIRD, target = TARGET;
    const operand normals = NORMALS, normal_target = NORMAL_TARGET;
    tally own = no_tally();
    for (int64_t number = thread_number(); number < COUNT; number += thread_count()) {
        item a = identity(), b = a, c = a;
        UNROLLED
        for (int row = 0; row < FIRST_ROWS; row++)
            read_row(&first, number * FIRST_ROWS + row, FIRST_COLUMNS, a.slots + SNUG_SLOT(row, 0));
        UNROLLED
        for (int row = 0; row < SECOND_ROWS; row++)
            read_row(&second, number * SECOND_ROWS + row, SECOND_COLUMNS,
                     b.slots + SNUG_SLOT(row, 0));
        if (THIRD_ROWS) read_row(&third, number, THIRD_COLUMNS, c.slots);
        item result = take_steps(STEPS, a, &b, &c, &own);
        UNROLLED
        for (int row = 0; row < TARGET_ROWS; row++)
            write_row(&target, number * TARGET_ROWS + row, TARGET_COLUMNS,
                      result.slots + SNUG_SLOT(row, 0), HOW, &own);
        if (NORMAL_STEPS) {
            read_row(&normals, number, NORMALS_COLUMNS, b.slots);
            result = take_steps(NORMAL_STEPS, a, &b, &c, &own);
            write_row(&normal_target, number, NORMAL_TARGET_COLUMNS, result.slots, HOW, &own);
        }
    }
    report_tally(&own, TALLY);
}
