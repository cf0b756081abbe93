/* The formulas of one size and type. A template: see transform_formulas.h. */

/* ---- Items as the values of snug/geometry.h ---- */

SNUG_FOLDED SNUG_VEC SNUG_STEP(vector)(const SNUG_SCALAR *item) {
    return SNUG_V(of)(SNUG_FIRST_N(item[SNUG_SLOT(0, 0)], item[SNUG_SLOT(0, 1)],
                                   item[SNUG_SLOT(0, 2)], item[SNUG_SLOT(0, 3)]));
}

SNUG_FOLDED SNUG_VEC SNUG_STEP(column)(const SNUG_SCALAR *item, int column) {
    return SNUG_V(of)(SNUG_FIRST_N(item[SNUG_SLOT(0, column)], item[SNUG_SLOT(1, column)],
                                   item[SNUG_SLOT(2, column)], item[SNUG_SLOT(3, column)]));
}

SNUG_FOLDED SNUG_MAT SNUG_STEP(matrix)(const SNUG_SCALAR *item) {
    return SNUG_M(of_columns)(SNUG_FIRST_N(SNUG_STEP(column)(item, 0), SNUG_STEP(column)(item, 1),
                                           SNUG_STEP(column)(item, 2), SNUG_STEP(column)(item, 3)));
}

SNUG_FOLDED bool SNUG_STEP(give_vector)(SNUG_VEC v, SNUG_SCALAR *item) {
    SNUG_EACH(i) item[SNUG_SLOT(0, i)] = SNUG_V(at)(v, i);
    return true;
}

/* Gives NaN unless the matrix `exists`, and returns that. */
SNUG_FOLDED bool SNUG_STEP(give_matrix)(SNUG_MAT m, bool exists, SNUG_SCALAR *item) {
    SNUG_EACH(i) {
        SNUG_EACH(j) item[SNUG_SLOT(i, j)] = exists ? SNUG_M(at)(m, i, j) : (SNUG_SCALAR)NAN;
    }
    return exists;
}

/* ---- Any size ---- */

SNUG_FORMULA(linear) {
    return SNUG_STEP(give_vector)(SNUG_M(apply)(SNUG_STEP(matrix)(a), SNUG_STEP(vector)(b)),
                                  result);
}

SNUG_FORMULA(compose) {
    const SNUG_MAT product = SNUG_M(multiply)(SNUG_STEP(matrix)(a), SNUG_STEP(matrix)(b));
    return SNUG_STEP(give_matrix)(product, true, result);
}

SNUG_FORMULA(invert) {
    SNUG_MAT inverse = SNUG_M(zero)();
    const bool exists = SNUG_M(invert)(SNUG_STEP(matrix)(a), &inverse);
    return SNUG_STEP(give_matrix)(inverse, exists, result);
}

SNUG_FORMULA(normalize) {
    return SNUG_STEP(give_vector)(SNUG_V(normalize)(SNUG_STEP(vector)(a)), result);
}

#if SNUG_N < 4

/* ---- Points and normals of the plane and of space ---- */

SNUG_FOLDED SNUG_VEC SNUG_STEP(moved)(const SNUG_SCALAR *matrix, SNUG_VEC point) {
    return SNUG_V(add)(SNUG_M(apply)(SNUG_STEP(matrix)(matrix), point),
                       SNUG_STEP(column)(matrix, SNUG_N));
}

SNUG_FORMULA(affine) {
    return SNUG_STEP(give_vector)(SNUG_STEP(moved)(a, SNUG_STEP(vector)(b)), result);
}

/* An affine matrix gives just what `affine` does, even for a point that is not finite. */
SNUG_FORMULA(projective) {
    const SNUG_VEC point = SNUG_STEP(vector)(b), last = SNUG_STEP(vector)(a + SNUG_SLOT(SNUG_N, 0));
    const SNUG_SCALAR along = SNUG_V(dot)(last, point), corner = a[SNUG_SLOT(SNUG_N, SNUG_N)];
    const bool is_level = SNUG_V(equal)(last, SNUG_V(zero)()), is_unscaled = corner == 1;
    const SNUG_SCALAR w = (is_level & is_unscaled) ? 1 : along + corner;
    return SNUG_STEP(give_vector)(SNUG_V(divide)(SNUG_STEP(moved)(a, point), SNUG_V(all)(w)),
                                  result);
}

/* An inverse that could make a vector of unit size overflow counts as none. */
SNUG_FORMULA(normal_matrix) {
    SNUG_MAT inverse = SNUG_M(zero)();
    const bool exists = SNUG_M(invert)(SNUG_STEP(matrix)(a), &inverse);
    const bool has_room = SNUG_M(is_finite)(SNUG_M(scale)(inverse, 4));
    return SNUG_STEP(give_matrix)(SNUG_M(transpose)(inverse), exists & has_room, result);
}

#else

/* ---- Quaternions ---- */

SNUG_FOLDED SNUG_QUAT SNUG_STEP(quaternion)(const SNUG_SCALAR *item) {
    return SNUG_Q(of_vec4)(SNUG_STEP(vector)(item));
}

SNUG_FOLDED bool SNUG_STEP(give_quaternion)(SNUG_QUAT q, SNUG_SCALAR *item) {
    return SNUG_STEP(give_vector)(SNUG_Q(to_vec4)(q), item);
}

SNUG_FORMULA(rotate) {
    const SNUG_VEC3 turned = SNUG_Q(rotate)(SNUG_STEP(quaternion)(a), SNUG_STEP_OF(vector, 3)(b));
    return SNUG_STEP_OF(give_vector, 3)(turned, result);
}

SNUG_FORMULA(hamilton) {
    const SNUG_QUAT product = SNUG_Q(multiply)(SNUG_STEP(quaternion)(a), SNUG_STEP(quaternion)(b));
    return SNUG_STEP(give_quaternion)(product, result);
}

SNUG_FORMULA(slerp) {
    const SNUG_QUAT between = SNUG_Q(slerp)(SNUG_STEP(quaternion)(a), SNUG_STEP(quaternion)(b), *c);
    return SNUG_STEP(give_quaternion)(between, result);
}

SNUG_FORMULA(to_quaternion) {
    return SNUG_STEP(give_quaternion)(SNUG_Q(of_mat3)(SNUG_STEP_OF(matrix, 3)(a)), result);
}

SNUG_FORMULA(to_matrix) {
    return SNUG_STEP(give_matrix)(SNUG_Q(to_mat4)(SNUG_STEP(quaternion)(a)), true, result);
}

#endif

#undef SNUG_N
