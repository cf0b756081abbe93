/* Solves problems of batched geometry in long double: by elimination, by Hamilton's product, and by
 * powers of quaternions. */
#include "transforms.h"

/* In the upper left of an identity matrix. A vector is the first row. */
typedef struct {
    exact at[4][4];
} item;

static const item IDENTITY = {{{1, 0, 0, 0}, {0, 1, 0, 0}, {0, 0, 1, 0}, {0, 0, 0, 1}}};

/* ---- Matrices ---- */

static item product(item a, item b) {
    item sum = {{{0}}};
    for (int i = 0; i < 4; i++)
        for (int j = 0; j < 4; j++)
            for (int k = 0; k < 4; k++) sum.at[i][j] += a.at[i][k] * b.at[k][j];
    return sum;
}

/* Of the upper left square, whose diagonal dominates. */
static item inverse(item m, int size) {
    item result = IDENTITY;
    for (int pivot = 0; pivot < size; pivot++) {
        item step = IDENTITY;
        for (int row = 0; row < size; row++)
            step.at[row][pivot] = (row == pivot ? 1 : -m.at[row][pivot]) / m.at[pivot][pivot];
        m = product(step, m);
        result = product(step, result);
    }
    return result;
}

static item unit(item v, int size) {
    exact squares = 0;
    for (int i = 0; i < size; i++) squares += v.at[0][i] * v.at[0][i];
    for (int i = 0; i < size; i++) v.at[0][i] /= sqrtl(squares);
    return v;
}

static item moved_point(item m, item point, int size, bool is_homogeneous) {
    item image = {{{0}}};
    if (is_homogeneous) point.at[0][size] = 1;
    for (int i = 0; i < 4; i++)
        for (int j = 0; j < 4; j++) image.at[0][i] += m.at[i][j] * point.at[0][j];
    for (int i = 0; i < size && is_homogeneous; i++) image.at[0][i] /= image.at[0][size];
    return image;
}

/* ---- Quaternions ---- */

static item hamilton(item first, item second) {
    const exact *a = first.at[0], *b = second.at[0];
    item result = {{{0, 0, 0, a[3] * b[3] - a[0] * b[0] - a[1] * b[1] - a[2] * b[2]}}};
    for (int i = 0, j = 1, k = 2; i < 3; i++, j = k, k = i - 1)
        result.at[0][i] = a[3] * b[i] + a[i] * b[3] + a[j] * b[k] - a[k] * b[j];
    return result;
}

static item conjugate(item q) {
    return (item){{{-q.at[0][0], -q.at[0][1], -q.at[0][2], q.at[0][3]}}};
}

static item rotated(item q, item v) {
    return hamilton(hamilton(unit(q, 4), v), conjugate(unit(q, 4)));
}

static item slerp(item a, item b, exact fraction) {
    const item between = hamilton(conjugate(unit(a, 4)), unit(b, 4));
    const exact *q = between.at[0], sine = sqrtl(q[0] * q[0] + q[1] * q[1] + q[2] * q[2]);
    const exact angle = fraction * atan2l(sine, fabsl(q[3]));
    const exact factor = sine == 0 ? 0 : sinl(angle) / copysignl(sine, q[3]);
    return hamilton(unit(a, 4),
                    (item){{{q[0] * factor, q[1] * factor, q[2] * factor, cosl(angle)}}});
}

static item matrix_of(item q) {
    item m = IDENTITY;
    for (int column = 0; column < 3; column++) {
        const item image = rotated(q, (item){{{column == 0, column == 1, column == 2}}});
        for (int row = 0; row < 3; row++) m.at[row][column] = image.at[0][row];
    }
    return m;
}

/* Summing (m e) p conj(e) over the units e = 1, i, j, k projects any p onto the quaternion. */
static item quaternion_of(item m) {
    item best = {{{0}}};
    for (int guess = 0; guess < 4; guess++) {
        const item p = {{{guess == 0, guess == 1, guess == 2, guess == 3}}};
        item sum = p;
        for (int axis = 0; axis < 3; axis++) {
            const item image = {{{m.at[0][axis], m.at[1][axis], m.at[2][axis]}}};
            const item back = {{{-(axis == 0), -(axis == 1), -(axis == 2)}}};
            const item term = hamilton(hamilton(image, p), back);
            for (int i = 0; i < 4; i++) sum.at[0][i] += term.at[0][i];
        }
        if (sum.at[0][guess] > 0.9) best = sum; /* four times the square of that component */
    }
    const exact sign = best.at[0][3] < 0 ? -1 : 1;
    for (int i = 0; i < 4; i++) best.at[0][i] *= sign;
    return unit(best, 4);
}

/* ---- Problems ---- */

static item solve_one(const geometry_problem *asked, item a, item b, item c) {
    const int size = asked->result.columns;
    switch (asked->kind) {
    case POINTS: return moved_point(a, b, size, asked->forms[0].columns > size);
    case NORMALS: return unit(product(b, inverse(a, size)), size);
    case COMPOSE: return product(a, b);
    case INVERT: return inverse(a, size);
    case NORMALIZE: return unit(a, size);
    case ROTATE: return rotated(a, b);
    case HAMILTON: return hamilton(a, b);
    case SLERP: return slerp(a, b, c.at[0][0]);
    case TO_QUATERNIONS: return quaternion_of(a);
    default: return matrix_of(a);
    }
}

static int place_in(const geometry_problem *asked, item_form form, int row, int column) {
    return asked->column_major ? column * form.rows + row : row * form.columns + column;
}

static item item_at(const geometry_problem *asked, int operand, int64_t number) {
    item found = IDENTITY;
    if (operand >= asked->operand_count) return found;
    const sample *from = &asked->operands[operand];
    const item_form form = asked->forms[operand];
    int64_t position[SNUG_MAX_RANK] = {0}, own = 0;
    position_of(asked->batch.rank, asked->batch.shape, number, position);
    const int rank = from->layout.rank - form.rank;
    for (int axis = 0; axis < rank; axis++) {
        const int64_t size = from->layout.shape[axis];
        own = own * size + position[asked->batch.rank - rank + axis] % size;
    }
    for (int row = 0; row < form.rows; row++)
        for (int column = 0; column < form.columns; column++)
            found.at[row][column] =
                value_at(from, own * form.rows * form.columns + place_in(asked, form, row, column));
    return found;
}

exact *solve_geometry(const geometry_problem *asked) {
    const item_form form = asked->result;
    const int64_t count = count_of(asked->batch.rank, asked->batch.shape);
    const int size = form.rows * form.columns;
    exact *values = scratch(count * size, sizeof *values);
    for (int64_t i = 0; i < count; i++) {
        const item result =
            solve_one(asked, item_at(asked, 0, i), item_at(asked, 1, i), item_at(asked, 2, i));
        for (int row = 0; row < form.rows; row++)
            for (int column = 0; column < form.columns; column++)
                values[i * size + place_in(asked, form, row, column)] = result.at[row][column];
    }
    return values;
}
