/* Makes problems of batched geometry, and puts them to the library. */
#include "transforms.h"

/* ---- Storage ---- */

/* Items with no gaps inside, as fields of records are; for a matrix, by rows or by columns. */
static sample field_sample(snug_type type, const snug_layout *shape, int item_rank) {
    snug_layout layout = *shape;
    layout.type = type;
    layout.offset_bits = 8 * random_in(0, 5);
    const bool by_columns = item_rank == 2 && one_in(2);
    int64_t stride = bits_of(type);
    for (int back = 0; back < layout.rank; back++) {
        const int axis = layout.rank - 1 - (by_columns && back < 2 ? 1 - back : back);
        layout.strides_bits[axis] = stride;
        stride = (stride * layout.shape[axis] + 7) / 8 * 8 + (one_in(2) ? 8 * random_in(1, 20) : 0);
    }
    const int64_t count = count_of(layout.rank, layout.shape);
    const int64_t size = count ? (first_bit(&layout, count - 1) + bits_of(type) + 7) / 8 : 8;
    uint8_t *bytes = fenced_bytes(size);
    for (int64_t i = 0; i < size; i++) bytes[i] = (uint8_t)random_bits();
    return inspect(MAKE(snug_tensor_view, buffer_over(bytes, size), &layout));
}

static sample any_layout(snug_type type, const snug_layout *shape, int item_rank) {
    return one_in(3) ? random_sample(type, shape->rank, shape->shape)
                     : field_sample(type, shape, item_rank);
}

/* It reaches from -2 to 2 at least, with a scale for each component or one for all. */
static sample spread_out(const sample *codes) {
    const snug_type type = codes->layout.type;
    const int last = codes->layout.rank - 1;
    snug_mapping mapping = {.normalized = one_in(2)};
    const int64_t count = last >= 0 && one_in(2) ? codes->layout.shape[last] : 1;
    if (count > 1) mapping.group[last] = 1;
    const sample scales = dense_sample(SNUG_F32, count > 1, &count),
                 offsets = sample_like(&scales, SNUG_F32);
    for (int64_t i = 0; i < count; i++) {
        const exact reach = is_signed(type) ? random_real(3, 4) : random_real(5, 6);
        set_value(&scales, i, reach / (mapping.normalized ? 1 : highest_of(type)));
        set_value(&offsets, i, random_real(-0.5, 0.5) - (is_signed(type) ? 0 : 2.5));
    }
    mapping.scale = scales.tensor;
    mapping.offset = offsets.tensor;
    return mapped(codes, &mapping);
}

static const snug_type COMMON_TYPES[] = {
    SNUG_F32, SNUG_F32, SNUG_F32, SNUG_F32,     SNUG_F16,      SNUG_F16, SNUG_BF16,
    SNUG_F64, SNUG_I16, SNUG_U16, SNUG_INT(10), SNUG_UINT(10), SNUG_I8,  SNUG_INT(13)};

sample random_geometry_target(const snug_layout *shape) {
    const bool is_common = !one_in(3);
    const snug_type type = is_common ? PICK(COMMON_TYPES) : random_type();
    sample target = any_layout(type, shape, (int)random_in(1, shape->rank > 1 ? 2 : 1));
    if (is_common && is_integer(type) && !one_in(4)) {
        target =
            one_in(2) ? spread_out(&target) : mapped(&target, &(snug_mapping){.normalized = true});
    } else if (!is_common && one_in(3)) {
        const snug_mapping mapping = random_mapping(&target);
        target = mapped(&target, &mapping);
    }
    describe("target", &target);
    return target;
}

static void set_nearest(const sample *to, int64_t element, exact value) {
    if (to->meaning) {
        value = (value - offset_at(to, element)) / scale_at(to, element);
        if (to->meaning->mapping.normalized) value *= highest_of(to->layout.type);
    }
    set_value(to, element, value);
}

/* ---- Operands ---- */

static snug_layout with_item(snug_layout batch, item_form form, bool column_major) {
    const bool swaps = column_major && form.rank == 2;
    if (form.rank == 2) batch.shape[batch.rank++] = swaps ? form.columns : form.rows;
    if (form.rank >= 1) batch.shape[batch.rank++] = swaps ? form.rows : form.columns;
    return batch;
}

snug_layout result_layout(const geometry_problem *asked) {
    return with_item(asked->batch, asked->result, asked->column_major);
}

/* Some of the batch's axes, which then has each of those. */
static snug_layout random_leading_axes(geometry_problem *asked, const snug_layout *most) {
    snug_layout own = {.rank = one_in(3) ? (int)random_in(0, most->rank) : most->rank};
    for (int axis = 0; axis < own.rank; axis++) {
        const int shared = most->rank - own.rank + axis;
        own.shape[axis] = one_in(6) ? 1 : most->shape[shared];
        if (own.shape[axis] != 1) asked->batch.shape[shared] = own.shape[axis];
    }
    if (own.rank > asked->batch.rank) asked->batch.rank = own.rank;
    return own;
}

/* The diagonal dominates, and the last row of a square is sometimes that of an affine matrix. */
static void random_matrix(item_form form, exact matrix[4][4]) {
    const bool is_affine = form.rows == form.columns && one_in(2);
    for (int row = 0; row < form.rows; row++)
        for (int column = 0; column < form.columns; column++) {
            const exact size = row == column ? random_real(1, 2) : random_real(0, 0.15);
            matrix[row][column] = is_affine && row == form.rows - 1 ? row == column
                                  : one_in(2)                       ? size
                                                                    : -size;
        }
}

/* Rodrigues's formula, with some half turns. */
static void random_rotation(exact matrix[4][4]) {
    const exact x = random_real(-1, 1), y = random_real(-1, 1), z = random_real(-1, 1);
    const exact size = sqrtl(x * x + y * y + z * z), axis[] = {x / size, y / size, z / size};
    const exact angle = one_in(8) ? acosl(-1) : random_real(-4, 4);
    for (int row = 0; row < 3; row++)
        for (int column = 0; column < 3; column++) {
            const exact turn = (column + 1) % 3 == row ? sinl(angle) : -sinl(angle);
            matrix[row][column] = (1 - cosl(angle)) * axis[row] * axis[column] +
                                  (row == column ? cosl(angle) : turn * axis[3 - row - column]);
        }
}

static void add_operand(geometry_problem *asked, const snug_layout *most, item_form form) {
    const bool is_rotation = asked->kind == TO_QUATERNIONS;
    const snug_type type = is_rotation ? (one_in(4) ? SNUG_F64 : SNUG_F32) : PICK(COMMON_TYPES);
    const snug_layout shape =
        with_item(random_leading_axes(asked, most), form, asked->column_major);
    sample operand = any_layout(type, &shape, form.rank);
    if (is_integer(type)) operand = spread_out(&operand);
    const int size = form.rows * form.columns;
    for (int64_t first = 0; first < operand.count; first += size) {
        exact item[4][4] = {{0}};
        for (int i = 0; i < form.columns; i++)
            item[0][i] = random_real(0.2, 1) * (one_in(2) ? 1 : -1);
        if (form.rank == 2) random_matrix(form, item);
        if (is_rotation) random_rotation(item);
        for (int i = 0; i < size; i++) {
            const bool swaps = asked->column_major && form.rank == 2;
            set_nearest(&operand, first + i,
                        swaps ? item[i % form.rows][i / form.rows]
                              : item[i / form.columns][i % form.columns]);
        }
    }
    describe("operand", &operand);
    if (type == SNUG_F64) asked->compute = SNUG_F64;
    asked->forms[asked->operand_count] = form;
    asked->operands[asked->operand_count++] = operand;
}

static item_form vector_form(int size) { return (item_form){1, 1, size}; }

static item_form matrix_form(int columns) {
    return (item_form){2, columns > 2 && one_in(3) ? columns - 1 : columns, columns};
}

/* Gives the forms of the operands, and then of the result. Returns how many operands there are. */
static int choose_forms(problem_kind kind, item_form *forms) {
    const int size = (int)random_in(2, 4), smaller = (int)random_in(2, 3);
    const item_form quaternion = vector_form(4), matrix = matrix_form(size),
                    other = matrix_form(size);
    const item_form mover = one_in(3) ? (item_form){2, smaller, smaller} : matrix_form(smaller + 1);
    const item_form point =
        vector_form(one_in(2) && matrix.rows == size ? size : size - (size > 2));
    const item_form rotation = one_in(3) ? (item_form){2, 3, 3} : matrix_form(4);
    const item_form choices[PROBLEM_KINDS][4] = {
        [POINTS] = {matrix, point, point},
        [NORMALS] = {mover, vector_form(smaller), vector_form(smaller)},
        [COMPOSE] = {matrix, other, matrix.rows > other.rows ? matrix : other},
        [INVERT] = {matrix, matrix},
        [NORMALIZE] = {vector_form(size), vector_form(size)},
        [ROTATE] = {quaternion, vector_form(3), vector_form(3)},
        [HAMILTON] = {quaternion, quaternion, quaternion},
        [SLERP] = {quaternion, quaternion, {0, 1, 1}, quaternion},
        [TO_QUATERNIONS] = {rotation, quaternion},
        [TO_MATRICES] = {quaternion, {2, smaller + 1, smaller + 1}}};
    memcpy(forms, choices[kind], sizeof choices[kind]);
    return forms[3].rows ? 3 : forms[2].rows ? 2 : 1;
}

geometry_problem random_geometry(problem_kind kind) {
    const snug_layout batches[] = {{.rank = 0},
                                   {.rank = 1, .shape = {random_in(0, 20)}},
                                   {.rank = 1, .shape = {random_in(32, 150)}},
                                   {.rank = 2, .shape = {2, random_in(60, 100)}},
                                   {.rank = 3, .shape = {3, 2, random_in(1, 8)}}};
    const snug_layout most = PICK(batches);
    geometry_problem asked = {
        .kind = kind, .column_major = one_in(3), .compute = SNUG_F32, .batch.shape = {1, 1, 1}};
    note("kind %d%s", kind, asked.column_major ? ", column-major" : "");
    item_form forms[4];
    const int count = choose_forms(kind, forms);
    for (int i = 0; i < count; i++) add_operand(&asked, &most, forms[i]);
    asked.result = forms[count];
    const snug_layout found = asked.batch;
    memset(asked.batch.shape, 0, sizeof asked.batch.shape);
    memcpy(asked.batch.shape, found.shape + most.rank - found.rank,
           found.rank * sizeof *found.shape);
    return asked;
}

/* ---- Calls ---- */

snug_status give_result(const geometry_problem *asked, snug_transform_options options,
                        snug_tensor **result) {
    const snug_tensor *a = asked->operands[0].tensor, *b = asked->operands[1].tensor;
    options.column_major = asked->column_major;
    switch (asked->kind) {
    case POINTS: return snug_transform_points(a, b, &options, result);
    case NORMALS: return snug_transform_normals(a, b, &options, result);
    case COMPOSE: return snug_compose_matrices(a, b, &options, result);
    case INVERT: return snug_invert_matrices(a, &options, result);
    case NORMALIZE: return snug_normalize_vectors(a, &options, result);
    case ROTATE: return snug_rotate_vectors(a, b, &options, result);
    case HAMILTON: return snug_compose_quaternions(a, b, &options, result);
    case SLERP: return snug_slerp_quaternions(a, b, asked->operands[2].tensor, &options, result);
    case TO_QUATERNIONS: return snug_matrices_to_quaternions(a, &options, result);
    default: return snug_quaternions_to_matrices(a, asked->result.rows, &options, result);
    }
}

snug_status store_result(const geometry_problem *asked, snug_transform_options options,
                         snug_tensor *target) {
    const snug_tensor *a = asked->operands[0].tensor, *b = asked->operands[1].tensor;
    options.column_major = asked->column_major;
    switch (asked->kind) {
    case POINTS: return snug_transform_points_into(a, b, target, &options);
    case NORMALS: return snug_transform_normals_into(a, b, target, &options);
    case COMPOSE: return snug_compose_matrices_into(a, b, target, &options);
    case INVERT: return snug_invert_matrices_into(a, target, &options);
    case NORMALIZE: return snug_normalize_vectors_into(a, target, &options);
    case ROTATE: return snug_rotate_vectors_into(a, b, target, &options);
    case HAMILTON: return snug_compose_quaternions_into(a, b, target, &options);
    case SLERP:
        return snug_slerp_quaternions_into(a, b, asked->operands[2].tensor, target, &options);
    case TO_QUATERNIONS: return snug_matrices_to_quaternions_into(a, target, &options);
    default: return snug_quaternions_to_matrices_into(a, target, &options);
    }
}
