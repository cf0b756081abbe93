/* Geometry in batches. */
#include "unit/operations/tables.h"

/* The rows of a scene's tensor, cut into items. */
static snug_status cut_up(const snug_tensor *rows, int64_t height, int64_t width,
                          snug_tensor **items) {
    const int64_t count = snug_tensor_layout(rows)->shape[0];
    return height > 1 ? snug_reshape(rows, 4, (int64_t[]){count, -1, height, width}, items)
                      : snug_reshape(rows, 3, (int64_t[]){count, -1, width}, items);
}

static snug_status wrap_matrix(snug_tensor **matrix) {
    static const float columns[4][3] = {{0, 0.5f, 0}, {-0.25f, 0, 0}, {0, 0, 1}, {70, 2, 3}};
    return snug_tensor_wrap_const(columns, SNUG_F32, 2, (int64_t[]){4, 3}, matrix);
}

OPERATION(transform_vertices) {
    const snug_transform_options options = {.run = run, .column_major = true};
    snug_tensor *matrix, *points = NULL, *normals = NULL;
    snug_status status = wrap_matrix(&matrix);
    if (status == SNUG_OK) status = cut_up(in->floats, 1, 3, &points);
    if (status == SNUG_OK) status = cut_up(in->packed, 1, 3, &normals);
    if (status == SNUG_OK)
        status = snug_transform_vertices(matrix, points, normals, &options, &out->tensors[0],
                                         &out->tensors[1]);
    snug_tensor_release(normals);
    snug_tensor_release(points);
    snug_tensor_release(matrix);
    return status;
}

/* It copies its points, and then looks for clipping before it stores. */
OPERATION(transform_overlapping) {
    const snug_transform_options options = {.run = run, .column_major = true};
    overlap views = {0};
    snug_tensor *matrix, *points = NULL;
    snug_status status = wrap_matrix(&matrix);
    if (status == SNUG_OK) status = cut_up(in->floats, 1, 3, &points);
    if (status == SNUG_OK) status = overlap_new(points, SNUG_UINT(9), &views);
    if (status == SNUG_OK)
        status = snug_transform_points_into(matrix, views.reversed, views.target, &options);
    snug_tensor_release(points);
    snug_tensor_release(matrix);
    return overlap_finish(status, &views, out);
}

OPERATION(invert) {
    const snug_transform_options options = {.run = run, .allow_singular = true};
    snug_tensor *matrices;
    SNUG_TRY(cut_up(in->floats, 2, 2, &matrices));
    const snug_status status = snug_invert_matrices(matrices, &options, out->tensors);
    snug_tensor_release(matrices);
    return status;
}

/* ---- Both forms of each call ---- */

/* A few items of each kind, whatever the scene's size. */
typedef struct {
    snug_tensor *matrices, *vectors, *quaternions, *fractions;
} items;

static snug_status items_new(items *made) {
    static const float matrices[2][3][3] = {{{0, -2, 0}, {2, 0, 0}, {0, 0, 2}},
                                            {{1, 0, 0}, {0, 0, 1}, {0, -1, 0}}};
    static const int8_t numbers[] = {1, 2, 3, 4, -5, 6, 7, 8};
    static const double fractions[] = {0.25, 0.5};
    SNUG_TRY(snug_tensor_wrap_const(matrices, SNUG_F32, 3, (int64_t[]){2, 3, 3}, &made->matrices));
    SNUG_TRY(snug_tensor_wrap_const(numbers, SNUG_I8, 2, (int64_t[]){2, 3}, &made->vectors));
    SNUG_TRY(snug_tensor_wrap_const(numbers, SNUG_I8, 2, (int64_t[]){2, 4}, &made->quaternions));
    return snug_tensor_wrap_const(fractions, SNUG_F64, 1, (int64_t[]){2}, &made->fractions);
}

/* Makes results, and then stores into them. */
typedef snug_status (*both_forms)(const items *given, const snug_transform_options *options,
                                  snug_tensor **results);

static const snug_transform_options narrow = {.type = SNUG_F16};

static snug_status run_both(both_forms call, snug_run run, outcome *out) {
    items given = {0};
    outcome made = {0};
    snug_status status = items_new(&given);
    if (status == SNUG_OK)
        status = call(&given, &(snug_transform_options){.run = run}, made.tensors);
    snug_tensor_release(given.matrices);
    snug_tensor_release(given.vectors);
    snug_tensor_release(given.quaternions);
    snug_tensor_release(given.fractions);
    return outcome_hand_over(status, &made, out);
}

#define BOTH_FORMS(name)                                                                           \
    static snug_status name##_twice(const items *, const snug_transform_options *,                 \
                                    snug_tensor **);                                               \
    OPERATION(name) { return run_both(name##_twice, run, out); }                                   \
    static snug_status name##_twice(const items *given, const snug_transform_options *options,     \
                                    snug_tensor **results)

BOTH_FORMS(points) {
    SNUG_TRY(snug_transform_points(given->matrices, given->vectors, &narrow, results));
    return snug_transform_points_into(given->matrices, given->vectors, *results, options);
}

BOTH_FORMS(normals) {
    SNUG_TRY(snug_transform_normals(given->matrices, given->vectors, &narrow, results));
    return snug_transform_normals_into(given->matrices, given->vectors, *results, options);
}

BOTH_FORMS(compose_matrices) {
    SNUG_TRY(snug_compose_matrices(given->matrices, given->matrices, &narrow, results));
    return snug_compose_matrices_into(given->matrices, given->matrices, *results, options);
}

BOTH_FORMS(invert_matrices) {
    SNUG_TRY(snug_invert_matrices(given->matrices, &narrow, results));
    return snug_invert_matrices_into(given->matrices, *results, options);
}

BOTH_FORMS(normalize) {
    SNUG_TRY(snug_normalize_vectors(given->vectors, &narrow, results));
    return snug_normalize_vectors_into(given->vectors, *results, options);
}

BOTH_FORMS(rotate) {
    SNUG_TRY(snug_rotate_vectors(given->quaternions, given->vectors, &narrow, results));
    return snug_rotate_vectors_into(given->quaternions, given->vectors, *results, options);
}

BOTH_FORMS(compose_quaternions) {
    SNUG_TRY(snug_compose_quaternions(given->quaternions, given->quaternions, &narrow, results));
    return snug_compose_quaternions_into(given->quaternions, given->quaternions, *results, options);
}

BOTH_FORMS(slerp) {
    SNUG_TRY(snug_slerp_quaternions(given->quaternions, given->quaternions, given->fractions,
                                    &narrow, results));
    return snug_slerp_quaternions_into(given->quaternions, given->quaternions, given->fractions,
                                       *results, options);
}

BOTH_FORMS(to_quaternions) {
    SNUG_TRY(snug_matrices_to_quaternions(given->matrices, &narrow, results));
    return snug_matrices_to_quaternions_into(given->matrices, *results, options);
}

BOTH_FORMS(to_matrices) {
    SNUG_TRY(snug_quaternions_to_matrices(given->quaternions, 4, &narrow, results));
    return snug_quaternions_to_matrices_into(given->quaternions, *results, options);
}

BOTH_FORMS(vertices) {
    SNUG_TRY(snug_transform_vertices(given->matrices, given->vectors, given->vectors, &narrow,
                                     &results[0], &results[1]));
    return snug_transform_vertices_into(given->matrices, given->vectors, given->vectors, results[0],
                                        results[1], options);
}

const operation transform_operations[] = {
    {"transform vertices", transform_vertices, true},
    {"transform over an operand", transform_overlapping, true},
    {"invert matrices", invert, true},
    {"transform points in both forms", points, true},
    {"transform normals in both forms", normals, true},
    {"compose matrices in both forms", compose_matrices, true},
    {"invert matrices in both forms", invert_matrices, true},
    {"normalize vectors in both forms", normalize, true},
    {"rotate vectors in both forms", rotate, true},
    {"compose quaternions in both forms", compose_quaternions, true},
    {"slerp quaternions in both forms", slerp, true},
    {"matrices to quaternions in both forms", to_quaternions, true},
    {"quaternions to matrices in both forms", to_matrices, true},
    {"transform vertices in both forms", vertices, true},
    {0},
};
