/* The steps that batched geometry is made of. The host and the GPU kernels both include this.
 *
 * An item is one matrix, vector, quaternion or number, in the upper left of a 4x4 identity matrix
 * that is held row by row. So a vector is a first row, and an affine matrix has its last row. A
 * step makes a new item from up to three. */
#ifndef SNUG_CORE_TRANSFORM_STEPS_H
#define SNUG_CORE_TRANSFORM_STEPS_H

enum { SNUG_ITEM_SIDE = 4, SNUG_ITEM_SLOTS = 16, SNUG_STEP_OPERANDS = 3, SNUG_MOST_STEPS = 3 };

/* X(name, size, operands). Sizes of one name ascend. */
/* clang-format off */
#define SNUG_TRANSFORM_STEPS(X) \
    X(linear, 2, 2)         X(linear, 3, 2)        X(linear, 4, 2) \
    X(affine, 2, 2)         X(affine, 3, 2) \
    X(projective, 2, 2)     X(projective, 3, 2) \
    X(normal_matrix, 2, 1)  X(normal_matrix, 3, 1) \
    X(compose, 2, 2)        X(compose, 3, 2)       X(compose, 4, 2) \
    X(invert, 2, 1)         X(invert, 3, 1)        X(invert, 4, 1) \
    X(normalize, 2, 1)      X(normalize, 3, 1)     X(normalize, 4, 1) \
    X(rotate, 4, 2)         X(hamilton, 4, 2)      X(slerp, 4, 3) \
    X(to_quaternion, 4, 1)  X(to_matrix, 4, 1)
/* clang-format on */

#define SNUG_NAME_STEP(name, size, operands) SNUG_STEP_##name##_##size,
enum { SNUG_NO_STEP, SNUG_TRANSFORM_STEPS(SNUG_NAME_STEP) SNUG_STEP_LIMIT };
#undef SNUG_NAME_STEP

#endif
