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

typedef struct {
    int rows, columns; /* none for an absent tensor */
} item_shape;

INLINED item_shape shape_of(int rows, int columns) {
    const item_shape shape = {rows, columns};
    return shape;
}

FOLDABLE void read_item(const operand *tensor, item_shape shape, int64_t number, item *read) {
    UNROLLED
    for (int row = 0; row < SNUG_ITEM_SIDE; row++) {
        real values[RUN] = {0};
        if (row < shape.rows)
            read_reals(tensor, (number * shape.rows + row) * shape.columns, shape.columns, values);
        UNROLLED
        for (int column = 0; column < SNUG_ITEM_SIDE; column++)
            read->slots[SNUG_SLOT(row, column)] = row < shape.rows ? values[column] : row == column;
    }
}

FOLDABLE void write_item(const operand *target, item_shape shape, int64_t number,
                         const item *written, int how, tally *own) {
    UNROLLED
    for (int row = 0; row < shape.rows; row++) {
        real values[RUN] = {0};
        UNROLLED
        for (int column = 0; column < SNUG_ITEM_SIDE; column++)
            values[column] = written->slots[SNUG_SLOT(row, column)];
        write_reals(target, (number * shape.rows + row) * shape.columns, shape.columns, values, how,
                    own);
    }
}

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
        item a, b, c;
        read_item(&first, FIRST_SHAPE, number, &a);
        read_item(&second, SECOND_SHAPE, number, &b);
        read_item(&third, THIRD_SHAPE, number, &c);
        item result = take_steps(STEPS, a, &b, &c, &own);
        write_item(&target, TARGET_SHAPE, number, &result, HOW, &own);
        if (NORMAL_STEPS == 0) continue;
        read_item(&normals, NORMALS_SHAPE, number, &b);
        result = take_steps(NORMAL_STEPS, a, &b, &c, &own);
        write_item(&normal_target, NORMAL_TARGET_SHAPE, number, &result, HOW, &own);
    }
    report_tally(&own, TALLY);
}
