/* Random problems of batched geometry, and an oracle for them that shares no formula with snug. */
#ifndef SNUG_CONFORMANCE_TRANSFORMS_H
#define SNUG_CONFORMANCE_TRANSFORMS_H

#include "sample.h"

typedef enum {
    POINTS,
    NORMALS,
    COMPOSE,
    INVERT,
    NORMALIZE,
    ROTATE,
    HAMILTON,
    SLERP,
    TO_QUATERNIONS,
    TO_MATRICES,
    PROBLEM_KINDS
} problem_kind;

typedef struct {
    int rank, rows, columns; /* a vector is one row */
} item_form;

typedef struct {
    problem_kind kind;
    bool column_major;
    snug_type compute;
    snug_layout batch; /* the leading axes */
    int operand_count;
    sample operands[3];
    item_form forms[3], result;
} geometry_problem;

/* Its operands are well conditioned, and of any type, layout and mapping that holds them. */
geometry_problem random_geometry(problem_kind kind);
snug_layout result_layout(const geometry_problem *asked);
/* The results in row-major order. */
exact *solve_geometry(const geometry_problem *asked);
/* Of this shape, and of any type, layout and mapping. */
sample random_geometry_target(const snug_layout *shape);

/* The two forms of the problem's call. */
snug_status give_result(const geometry_problem *asked, snug_transform_options options,
                        snug_tensor **result);
snug_status store_result(const geometry_problem *asked, snug_transform_options options,
                         snug_tensor *target);

#endif
