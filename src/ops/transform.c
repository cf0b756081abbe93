/* Batched geometry: checks the shapes of items, and chooses the steps. */
#include "ops/transform_run.h"

#include "core/error.h"

typedef snug_transform_request request;
typedef snug_transform_options choices;

/* ---- Items ---- */

static snug_status misshapen(const char *role, const snug_tensor *tensor, const char *wanted) {
    return SNUG_FAIL(SNUG_ERROR_SHAPE, "the %s have shape %s, which must end in %s", role,
                     snug_shape_text(tensor->layout.rank, tensor->layout.shape).text, wanted);
}

/* 0 where there is no such axis, or it is too long for an item. */
static int side_of(const snug_tensor *tensor, int from_end) {
    const int axis = tensor->layout.rank - from_end;
    if (axis < 0 || tensor->layout.shape[axis] > SNUG_ITEM_SIDE) return 0;
    return (int)tensor->layout.shape[axis];
}

static bool is_column_major(const choices *options) { return options && options->column_major; }

static snug_item_shape matrix_shape(const snug_tensor *matrices, const choices *options) {
    const bool swaps = is_column_major(options);
    return (snug_item_shape){side_of(matrices, swaps ? 1 : 2), side_of(matrices, swaps ? 2 : 1)};
}

static snug_status take(request *asked, const char *role, const snug_tensor *tensor, int rank) {
    if (!tensor) return SNUG_FAIL(SNUG_ERROR_ARGUMENT, "the tensor of %s is NULL", role);
    int place = 0;
    while (asked->chain.operands[place]) place++;
    asked->chain.operands[place] = tensor;
    asked->item_ranks[place] = rank;
    return SNUG_OK;
}

static snug_status take_vectors(request *asked, const char *role, const snug_tensor *vectors,
                                int least, int most) {
    static const char *const up_from_2[] = {"2", "2 or 3", "2, 3 or 4"};
    SNUG_TRY(take(asked, role, vectors, 1));
    if (side_of(vectors, 1) >= least && side_of(vectors, 1) <= most) return SNUG_OK;
    return misshapen(role, vectors, least == 2 ? up_from_2[most - 2] : least == 3 ? "3" : "4");
}

static snug_status take_quaternions(request *asked, const snug_tensor *quaternions) {
    return take_vectors(asked, "quaternions", quaternions, 4, 4);
}

/* `least` is the fewest rows, 2 or 3. */
static snug_status check_matrices(const snug_tensor *matrices, int least, const choices *options) {
    static const char *const wanted[2][2] = {
        {"2x2, 3x3, 4x4, 2x3 or 3x4", "2x2, 3x3, 4x4, 3x2 or 4x3, as they are column-major"},
        {"3x3, 4x4 or 3x4", "3x3, 4x4 or 4x3, as they are column-major"}};
    const snug_item_shape shape = matrix_shape(matrices, options);
    if (shape.rows >= least && (shape.columns == shape.rows || shape.columns == shape.rows + 1))
        return SNUG_OK;
    return misshapen("matrices", matrices, wanted[least - 2][is_column_major(options)]);
}

static snug_status take_matrices(request *asked, const snug_tensor *matrices, int least,
                                 const choices *options) {
    SNUG_TRY(take(asked, "matrices", matrices, 2));
    return check_matrices(matrices, least, options);
}

static snug_status give_vectors(request *asked, int first_step, int size) {
    asked->chain.steps[0] = first_step;
    asked->result_rank = 1;
    asked->result_shape = (snug_item_shape){1, size};
    return SNUG_OK;
}

static snug_status give_matrices(request *asked, int step, snug_item_shape shape) {
    asked->chain.steps[0] = step;
    asked->result_rank = 2;
    asked->result_shape = shape;
    return SNUG_OK;
}

/* ---- What each call asks for ---- */

static int sized(int step_for_2, int size) { return step_for_2 + size - 2; }

static snug_status mismatch(snug_item_shape matrix, const char *role, int size) {
    return SNUG_FAIL(SNUG_ERROR_SHAPE, "a %dx%d matrix cannot transform %s of %d components",
                     matrix.rows, matrix.columns, role, size);
}

static snug_status ask_points(request *asked, const snug_tensor *matrices,
                              const snug_tensor *points, const choices *options) {
    SNUG_TRY(take_matrices(asked, matrices, 2, options));
    SNUG_TRY(take_vectors(asked, "points", points, 2, 4));
    const snug_item_shape matrix = matrix_shape(matrices, options);
    const int size = side_of(points, 1);
    if (matrix.columns == size) return give_vectors(asked, sized(SNUG_STEP_linear_2, size), size);
    if (matrix.columns != size + 1) return mismatch(matrix, "points", size);
    const int step = matrix.rows == size ? SNUG_STEP_affine_2 : SNUG_STEP_projective_2;
    return give_vectors(asked, sized(step, size), size);
}

static snug_status ask_normals(request *asked, const snug_tensor *matrices,
                               const snug_tensor *normals, const choices *options) {
    SNUG_TRY(take_matrices(asked, matrices, 2, options));
    SNUG_TRY(take_vectors(asked, "normals", normals, 2, 3));
    const snug_item_shape matrix = matrix_shape(matrices, options);
    const int size = side_of(normals, 1);
    if (matrix.rows < size || matrix.columns > size + 1) return mismatch(matrix, "normals", size);
    asked->inverts = asked->gives_unit_size = true;
    asked->chain.steps[1] = sized(SNUG_STEP_linear_2, size);
    asked->chain.steps[2] = sized(SNUG_STEP_normalize_2, size);
    return give_vectors(asked, sized(SNUG_STEP_normal_matrix_2, size), size);
}

static snug_status ask_composition(request *asked, const snug_tensor *a, const snug_tensor *b,
                                   const choices *options) {
    SNUG_TRY(take_matrices(asked, a, 2, options));
    SNUG_TRY(take_matrices(asked, b, 2, options));
    const snug_item_shape left = matrix_shape(a, options), right = matrix_shape(b, options);
    if (left.columns != right.columns)
        return SNUG_FAIL(SNUG_ERROR_SHAPE, "cannot compose a %dx%d matrix with a %dx%d one",
                         left.rows, left.columns, right.rows, right.columns);
    return give_matrices(asked, sized(SNUG_STEP_compose_2, left.columns),
                         left.rows > right.rows ? left : right);
}

static snug_status ask_inverse(request *asked, const snug_tensor *matrices,
                               const choices *options) {
    SNUG_TRY(take_matrices(asked, matrices, 2, options));
    const snug_item_shape shape = matrix_shape(matrices, options);
    asked->inverts = true;
    return give_matrices(asked, sized(SNUG_STEP_invert_2, shape.columns), shape);
}

static snug_status ask_unit_size(request *asked, const snug_tensor *vectors) {
    SNUG_TRY(take_vectors(asked, "vectors", vectors, 2, 4));
    const int size = side_of(vectors, 1);
    asked->gives_unit_size = true;
    return give_vectors(asked, sized(SNUG_STEP_normalize_2, size), size);
}

static snug_status ask_rotation(request *asked, const snug_tensor *quaternions,
                                const snug_tensor *vectors) {
    SNUG_TRY(take_quaternions(asked, quaternions));
    SNUG_TRY(take_vectors(asked, "vectors", vectors, 3, 3));
    return give_vectors(asked, SNUG_STEP_rotate_4, 3);
}

static snug_status ask_of_quaternions(request *asked, int step, const snug_tensor *a,
                                      const snug_tensor *b) {
    SNUG_TRY(take_quaternions(asked, a));
    SNUG_TRY(take_quaternions(asked, b));
    return give_vectors(asked, step, 4);
}

static snug_status ask_slerp(request *asked, const snug_tensor *a, const snug_tensor *b,
                             const snug_tensor *fractions) {
    SNUG_TRY(ask_of_quaternions(asked, SNUG_STEP_slerp_4, a, b));
    return take(asked, "fractions", fractions, 0);
}

static snug_status ask_quaternions(request *asked, const snug_tensor *matrices,
                                   const choices *options) {
    SNUG_TRY(take_matrices(asked, matrices, 3, options));
    return give_vectors(asked, SNUG_STEP_to_quaternion_4, 4);
}

static snug_status ask_matrices(request *asked, const snug_tensor *quaternions,
                                snug_item_shape shape) {
    SNUG_TRY(take_quaternions(asked, quaternions));
    return give_matrices(asked, SNUG_STEP_to_matrix_4, shape);
}

/* ---- The calls ---- */

/* `status` is that of filling in the request. */
static snug_status give(snug_status status, request *asked, const choices *options,
                        snug_tensor **result) {
    if (!result) return SNUG_FAIL(SNUG_ERROR_ARGUMENT, "the place for the result is NULL");
    *result = NULL;
    asked->result = result;
    return status == SNUG_OK ? snug_transform_run(asked, 1, options) : status;
}

static snug_status store(snug_status status, request *asked, const choices *options,
                         const snug_tensor *target) {
    if (!target) return SNUG_FAIL(SNUG_ERROR_ARGUMENT, "the target is NULL");
    asked->chain.target = target;
    return status == SNUG_OK ? snug_transform_run(asked, 1, options) : status;
}

static snug_status run_vertices(request *asked, const snug_tensor *matrices,
                                const snug_tensor *points, const snug_tensor *normals,
                                const choices *options) {
    SNUG_TRY(ask_points(&asked[0], matrices, points, options));
    SNUG_TRY(ask_normals(&asked[1], matrices, normals, options));
    return snug_transform_run(asked, 2, options);
}

snug_status snug_transform_points(const snug_tensor *matrices, const snug_tensor *points,
                                  const choices *options, snug_tensor **result) {
    request asked = {0};
    return give(ask_points(&asked, matrices, points, options), &asked, options, result);
}

snug_status snug_transform_points_into(const snug_tensor *matrices, const snug_tensor *points,
                                       snug_tensor *target, const choices *options) {
    request asked = {0};
    return store(ask_points(&asked, matrices, points, options), &asked, options, target);
}

snug_status snug_transform_normals(const snug_tensor *matrices, const snug_tensor *normals,
                                   const choices *options, snug_tensor **result) {
    request asked = {0};
    return give(ask_normals(&asked, matrices, normals, options), &asked, options, result);
}

snug_status snug_transform_normals_into(const snug_tensor *matrices, const snug_tensor *normals,
                                        snug_tensor *target, const choices *options) {
    request asked = {0};
    return store(ask_normals(&asked, matrices, normals, options), &asked, options, target);
}

snug_status snug_transform_vertices(const snug_tensor *matrices, const snug_tensor *points,
                                    const snug_tensor *normals, const choices *options,
                                    snug_tensor **new_points, snug_tensor **new_normals) {
    if (new_points) *new_points = NULL;
    SNUG_NEED_RESULT(new_normals);
    SNUG_NEED(new_points);
    request asked[] = {{.result = new_points}, {.result = new_normals}};
    return run_vertices(asked, matrices, points, normals, options);
}

snug_status snug_transform_vertices_into(const snug_tensor *matrices, const snug_tensor *points,
                                         const snug_tensor *normals, snug_tensor *point_target,
                                         snug_tensor *normal_target, const choices *options) {
    SNUG_NEED(point_target);
    SNUG_NEED(normal_target);
    request asked[] = {{.chain.target = point_target}, {.chain.target = normal_target}};
    return run_vertices(asked, matrices, points, normals, options);
}

snug_status snug_compose_matrices(const snug_tensor *a, const snug_tensor *b,
                                  const choices *options, snug_tensor **result) {
    request asked = {0};
    return give(ask_composition(&asked, a, b, options), &asked, options, result);
}

snug_status snug_compose_matrices_into(const snug_tensor *a, const snug_tensor *b,
                                       snug_tensor *target, const choices *options) {
    request asked = {0};
    return store(ask_composition(&asked, a, b, options), &asked, options, target);
}

snug_status snug_invert_matrices(const snug_tensor *matrices, const choices *options,
                                 snug_tensor **result) {
    request asked = {0};
    return give(ask_inverse(&asked, matrices, options), &asked, options, result);
}

snug_status snug_invert_matrices_into(const snug_tensor *matrices, snug_tensor *target,
                                      const choices *options) {
    request asked = {0};
    return store(ask_inverse(&asked, matrices, options), &asked, options, target);
}

snug_status snug_normalize_vectors(const snug_tensor *vectors, const choices *options,
                                   snug_tensor **result) {
    request asked = {0};
    return give(ask_unit_size(&asked, vectors), &asked, options, result);
}

snug_status snug_normalize_vectors_into(const snug_tensor *vectors, snug_tensor *target,
                                        const choices *options) {
    request asked = {0};
    return store(ask_unit_size(&asked, vectors), &asked, options, target);
}

snug_status snug_rotate_vectors(const snug_tensor *quaternions, const snug_tensor *vectors,
                                const choices *options, snug_tensor **result) {
    request asked = {0};
    return give(ask_rotation(&asked, quaternions, vectors), &asked, options, result);
}

snug_status snug_rotate_vectors_into(const snug_tensor *quaternions, const snug_tensor *vectors,
                                     snug_tensor *target, const choices *options) {
    request asked = {0};
    return store(ask_rotation(&asked, quaternions, vectors), &asked, options, target);
}

snug_status snug_compose_quaternions(const snug_tensor *a, const snug_tensor *b,
                                     const choices *options, snug_tensor **result) {
    request asked = {0};
    return give(ask_of_quaternions(&asked, SNUG_STEP_hamilton_4, a, b), &asked, options, result);
}

snug_status snug_compose_quaternions_into(const snug_tensor *a, const snug_tensor *b,
                                          snug_tensor *target, const choices *options) {
    request asked = {0};
    return store(ask_of_quaternions(&asked, SNUG_STEP_hamilton_4, a, b), &asked, options, target);
}

snug_status snug_slerp_quaternions(const snug_tensor *a, const snug_tensor *b,
                                   const snug_tensor *fractions, const choices *options,
                                   snug_tensor **result) {
    request asked = {0};
    return give(ask_slerp(&asked, a, b, fractions), &asked, options, result);
}

snug_status snug_slerp_quaternions_into(const snug_tensor *a, const snug_tensor *b,
                                        const snug_tensor *fractions, snug_tensor *target,
                                        const choices *options) {
    request asked = {0};
    return store(ask_slerp(&asked, a, b, fractions), &asked, options, target);
}

snug_status snug_matrices_to_quaternions(const snug_tensor *matrices, const choices *options,
                                         snug_tensor **result) {
    request asked = {0};
    return give(ask_quaternions(&asked, matrices, options), &asked, options, result);
}

snug_status snug_matrices_to_quaternions_into(const snug_tensor *matrices, snug_tensor *target,
                                              const choices *options) {
    request asked = {0};
    return store(ask_quaternions(&asked, matrices, options), &asked, options, target);
}

snug_status snug_quaternions_to_matrices(const snug_tensor *quaternions, int size,
                                         const choices *options, snug_tensor **result) {
    SNUG_NEED_RESULT(result);
    if (size != 3 && size != 4)
        return SNUG_FAIL(SNUG_ERROR_ARGUMENT, "a rotation matrix has size 3 or 4, not %d", size);
    request asked = {0};
    return give(ask_matrices(&asked, quaternions, (snug_item_shape){size, size}), &asked, options,
                result);
}

snug_status snug_quaternions_to_matrices_into(const snug_tensor *quaternions, snug_tensor *target,
                                              const choices *options) {
    SNUG_NEED(target);
    SNUG_TRY(check_matrices(target, 3, options));
    request asked = {0};
    return store(ask_matrices(&asked, quaternions, matrix_shape(target, options)), &asked, options,
                 target);
}
