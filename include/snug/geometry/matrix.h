/* Square float matrices. A template: see template.h. */

typedef struct SNUG_MAT {
    SNUG_VEC column[SNUG_N];
} SNUG_MAT;

/* ---- Rows, columns and entries. Out of range, they read as NaN and are not replaced. ---- */

SNUG_FOLDED SNUG_VEC SNUG_M(column)(SNUG_MAT m, int column) {
    return column >= 0 && column < SNUG_N ? m.column[column] : SNUG_V(all)(SNUG_NO_COMPONENT);
}

SNUG_FOLDED SNUG_SCALAR SNUG_M(at)(SNUG_MAT m, int row, int column) {
    return SNUG_V(at)(SNUG_M(column)(m, column), row);
}

SNUG_FOLDED SNUG_VEC SNUG_M(row)(SNUG_MAT m, int row) {
    return SNUG_V(of)(SNUG_FIRST_N(SNUG_V(at)(m.column[0], row), SNUG_V(at)(m.column[1], row),
                                   SNUG_V(at)(m.column[2], row), SNUG_V(at)(m.column[3], row)));
}

SNUG_FOLDED SNUG_MAT SNUG_M(with_column)(SNUG_MAT m, int column, SNUG_VEC v) {
    if (column >= 0 && column < SNUG_N) m.column[column] = v;
    return m;
}

SNUG_FOLDED SNUG_MAT SNUG_M(with_row)(SNUG_MAT m, int row, SNUG_VEC v) {
    SNUG_EACH(j) m.column[j] = SNUG_V(with)(m.column[j], row, SNUG_V(at)(v, j));
    return m;
}

/* ---- Making one ---- */

SNUG_FOLDED SNUG_MAT SNUG_M(of_columns)(SNUG_FIRST_N(SNUG_VEC a, SNUG_VEC b, SNUG_VEC c,
                                                     SNUG_VEC d)) {
    const SNUG_MAT m = {{SNUG_FIRST_N(a, b, c, d)}};
    return m;
}

SNUG_FOLDED SNUG_MAT SNUG_M(transpose)(SNUG_MAT m) {
    return SNUG_M(of_columns)(
        SNUG_FIRST_N(SNUG_M(row)(m, 0), SNUG_M(row)(m, 1), SNUG_M(row)(m, 2), SNUG_M(row)(m, 3)));
}

SNUG_FOLDED SNUG_MAT SNUG_M(of_rows)(SNUG_FIRST_N(SNUG_VEC a, SNUG_VEC b, SNUG_VEC c, SNUG_VEC d)) {
    return SNUG_M(transpose)(SNUG_M(of_columns)(SNUG_FIRST_N(a, b, c, d)));
}

/* The entries row by row, as they are written on paper. */
/* clang-format off */
#if SNUG_N == 2
SNUG_FOLDED SNUG_MAT SNUG_M(of)(SNUG_SCALAR xx, SNUG_SCALAR xy,
                                SNUG_SCALAR yx, SNUG_SCALAR yy) {
    return SNUG_M(of_rows)(SNUG_V(of)(xx, xy), SNUG_V(of)(yx, yy));
}
#elif SNUG_N == 3
SNUG_FOLDED SNUG_MAT SNUG_M(of)(SNUG_SCALAR xx, SNUG_SCALAR xy, SNUG_SCALAR xz,
                                SNUG_SCALAR yx, SNUG_SCALAR yy, SNUG_SCALAR yz,
                                SNUG_SCALAR zx, SNUG_SCALAR zy, SNUG_SCALAR zz) {
    return SNUG_M(of_rows)(SNUG_V(of)(xx, xy, xz), SNUG_V(of)(yx, yy, yz), SNUG_V(of)(zx, zy, zz));
}
#else
SNUG_FOLDED SNUG_MAT SNUG_M(of)(SNUG_SCALAR xx, SNUG_SCALAR xy, SNUG_SCALAR xz, SNUG_SCALAR xw,
                                SNUG_SCALAR yx, SNUG_SCALAR yy, SNUG_SCALAR yz, SNUG_SCALAR yw,
                                SNUG_SCALAR zx, SNUG_SCALAR zy, SNUG_SCALAR zz, SNUG_SCALAR zw,
                                SNUG_SCALAR wx, SNUG_SCALAR wy, SNUG_SCALAR wz, SNUG_SCALAR ww) {
    return SNUG_M(of_rows)(SNUG_V(of)(xx, xy, xz, xw), SNUG_V(of)(yx, yy, yz, yw),
                           SNUG_V(of)(zx, zy, zz, zw), SNUG_V(of)(wx, wy, wz, ww));
}
#endif
/* clang-format on */

/* These two go column by column, as matrices lie in memory. */
SNUG_FOLDED SNUG_MAT SNUG_M(of_array)(const SNUG_SCALAR *values) {
    SNUG_MAT m;
    SNUG_EACH(j) m.column[j] = SNUG_V(of_array)(values + (int64_t)j * SNUG_N);
    return m;
}

SNUG_FOLDED void SNUG_M(to_array)(SNUG_MAT m, SNUG_SCALAR *values) {
    SNUG_EACH(j) SNUG_V(to_array)(m.column[j], values + (int64_t)j * SNUG_N);
}

SNUG_FOLDED SNUG_MAT SNUG_M(of_diagonal)(SNUG_VEC diagonal) {
    SNUG_MAT m;
    SNUG_EACH(j) m.column[j] = SNUG_V(with)(SNUG_V(zero)(), j, SNUG_V(at)(diagonal, j));
    return m;
}

SNUG_FOLDED SNUG_MAT SNUG_M(zero)(void) { return SNUG_M(of_diagonal)(SNUG_V(zero)()); }
SNUG_FOLDED SNUG_MAT SNUG_M(identity)(void) { return SNUG_M(of_diagonal)(SNUG_V(all)(1)); }

#if SNUG_N < 4
SNUG_FOLDED SNUG_MAT SNUG_M(of_scale)(SNUG_VEC factors) { return SNUG_M(of_diagonal)(factors); }
#else
SNUG_FOLDED SNUG_MAT SNUG_M(of_scale)(SNUG_VEC3 factors) {
    return SNUG_M(of_diagonal)(SNUG_V(of_xyz)(factors, 1));
}
#endif

/* ---- Arithmetic ---- */

SNUG_FOLDED SNUG_MAT SNUG_M(add)(SNUG_MAT a, SNUG_MAT b) {
    SNUG_EACH(j) a.column[j] = SNUG_V(add)(a.column[j], b.column[j]);
    return a;
}

SNUG_FOLDED SNUG_MAT SNUG_M(subtract)(SNUG_MAT a, SNUG_MAT b) {
    SNUG_EACH(j) a.column[j] = SNUG_V(subtract)(a.column[j], b.column[j]);
    return a;
}

SNUG_FOLDED SNUG_MAT SNUG_M(scale)(SNUG_MAT m, SNUG_SCALAR factor) {
    SNUG_EACH(j) m.column[j] = SNUG_V(scale)(m.column[j], factor);
    return m;
}

/* The product m v. */
SNUG_FOLDED SNUG_VEC SNUG_M(apply)(SNUG_MAT m, SNUG_VEC v) {
    SNUG_VEC sum = SNUG_V(zero)();
    SNUG_EACH(j) sum = SNUG_V(add_scaled)(sum, m.column[j], SNUG_V(at)(v, j));
    return sum;
}

/* The product a b, which applies b first. */
SNUG_FOLDED SNUG_MAT SNUG_M(multiply)(SNUG_MAT a, SNUG_MAT b) {
    SNUG_EACH(j) b.column[j] = SNUG_M(apply)(a, b.column[j]);
    return b;
}

SNUG_FOLDED SNUG_SCALAR SNUG_M(trace)(SNUG_MAT m) {
    SNUG_SCALAR sum = 0;
    SNUG_EACH(j) sum += SNUG_V(at)(m.column[j], j);
    return sum;
}

SNUG_FOLDED bool SNUG_M(equal)(SNUG_MAT a, SNUG_MAT b) {
    bool same = true;
    SNUG_EACH(j) same &= SNUG_V(equal)(a.column[j], b.column[j]);
    return same;
}

SNUG_FOLDED bool SNUG_M(is_finite)(SNUG_MAT m) {
    return SNUG_V(is_finite)(SNUG_M(apply)(m, SNUG_V(zero)()));
}

#include "snug/geometry/inverse.h"
