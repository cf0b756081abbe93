/* Determinants and inverses, by cofactors. A template, and a part of matrix.h. */

typedef struct SNUG_P(expansion) {
    SNUG_MAT cofactors;
    SNUG_SCALAR determinant;
    SNUG_SCALAR terms; /* the sum of the magnitudes that the determinant is left over from */
} SNUG_P(expansion);

SNUG_FOLDED SNUG_SCALAR SNUG_P(absolute_dot)(SNUG_VEC a, SNUG_VEC b) {
    return SNUG_V(dot)(SNUG_V(absolute)(a), SNUG_V(absolute)(b));
}

#if SNUG_N == 2

SNUG_FOLDED SNUG_P(expansion) SNUG_P(expand)(SNUG_MAT m) {
    const SNUG_VEC a = m.column[0], b = m.column[1];
    SNUG_P(expansion) e;
    e.cofactors = SNUG_M(of)(b.y, -a.y, -b.x, a.x);
    e.determinant = SNUG_S(minor)(a.x, b.y, a.y, b.x);
    e.terms = SNUG_P(absolute_dot)(a, e.cofactors.column[0]);
    return e;
}

#elif SNUG_N == 3

SNUG_FOLDED SNUG_P(expansion) SNUG_P(expand)(SNUG_MAT m) {
    const SNUG_VEC a = m.column[0], b = m.column[1], c = m.column[2];
    SNUG_P(expansion) e;
    e.cofactors = SNUG_M(of_columns)(SNUG_V(cross)(b, c), SNUG_V(cross)(c, a), SNUG_V(cross)(a, b));
    e.determinant = SNUG_V(dot)(a, e.cofactors.column[0]);
    e.terms = SNUG_P(absolute_dot)(a, e.cofactors.column[0]);
    return e;
}

#else

/* The six 2 x 2 minors of two columns: those without the last row, and those with it. */
typedef struct SNUG_P(minors) {
    SNUG_VEC3 upper, lower;
} SNUG_P(minors);

SNUG_FOLDED SNUG_P(minors) SNUG_P(minors_of)(SNUG_VEC a, SNUG_VEC b) {
    SNUG_P(minors) minors;
    minors.upper = SNUG_V3(cross)(SNUG_V(xyz)(a), SNUG_V(xyz)(b));
    minors.lower = SNUG_V3(of)(SNUG_S(minor)(a.x, b.w, b.x, a.w), SNUG_S(minor)(a.y, b.w, b.y, a.w),
                               SNUG_S(minor)(a.z, b.w, b.z, a.w));
    return minors;
}

/* The 3 x 3 minors of v and the two columns, with their signs. */
SNUG_FOLDED SNUG_VEC SNUG_P(cofactors_of)(SNUG_VEC v, SNUG_P(minors) pair) {
    const SNUG_VEC3 top = SNUG_V(xyz)(v);
    return SNUG_V(of_xyz)(SNUG_V3(add_scaled)(SNUG_V3(cross)(top, pair.lower), pair.upper, v.w),
                          SNUG_S(negate)(SNUG_V3(dot)(top, pair.upper)));
}

SNUG_FOLDED SNUG_P(expansion) SNUG_P(expand)(SNUG_MAT m) {
    const SNUG_VEC a = m.column[0], b = m.column[1], c = m.column[2], d = m.column[3];
    const SNUG_P(minors) left = SNUG_P(minors_of)(a, b), right = SNUG_P(minors_of)(c, d);
    SNUG_P(expansion) e;
    e.cofactors = SNUG_M(of_columns)(
        SNUG_P(cofactors_of)(b, right), SNUG_P(cofactors_of)(SNUG_V(negate)(a), right),
        SNUG_P(cofactors_of)(d, left), SNUG_P(cofactors_of)(SNUG_V(negate)(c), left));
    e.determinant = SNUG_V3(dot)(left.upper, right.lower) + SNUG_V3(dot)(left.lower, right.upper);
    e.terms = SNUG_V3(dot)(SNUG_V3(absolute)(left.upper), SNUG_V3(absolute)(right.lower)) +
              SNUG_V3(dot)(SNUG_V3(absolute)(left.lower), SNUG_V3(absolute)(right.upper));
    return e;
}

#endif

/* Multiplies each column by a power of two that brings it near 1, and gives those. */
SNUG_FOLDED SNUG_VEC SNUG_P(level_columns)(SNUG_MAT *m) {
    SNUG_SCALAR factors[SNUG_N];
    SNUG_EACH(j) {
        factors[j] = SNUG_P(leveller)(m->column[j]);
        m->column[j] = SNUG_V(scale)(m->column[j], factors[j]);
    }
    return SNUG_V(of_array)(factors);
}

/* Expands the transpose, with its rows and columns levelled so that products stay in range. */
SNUG_FOLDED SNUG_P(expansion)
    SNUG_P(expand_levelled)(SNUG_MAT m, SNUG_VEC *row_factors, SNUG_VEC *column_factors) {
    *column_factors = SNUG_P(level_columns)(&m);
    SNUG_MAT rows = SNUG_M(transpose)(m);
    *row_factors = SNUG_P(level_columns)(&rows);
    return SNUG_P(expand)(rows);
}

SNUG_FOLDED SNUG_SCALAR SNUG_M(determinant)(SNUG_MAT m) {
    SNUG_VEC rows, columns;
    const SNUG_SCALAR levelled = SNUG_P(expand_levelled)(m, &rows, &columns).determinant;
    int exponent = 0;
    SNUG_EACH(i) {
        exponent -=
            SNUG_S(exponent)(SNUG_V(at)(rows, i)) + SNUG_S(exponent)(SNUG_V(at)(columns, i));
    }
    return SNUG_S(times_two_to)(levelled, exponent);
}

/* Fails if the matrix is singular to within rounding, or if it or its inverse is not finite. A
 * matrix does not become singular by being small, unevenly scaled or far translated. */
SNUG_FOLDED bool SNUG_M(invert)(SNUG_MAT m, SNUG_MAT *inverse) {
    SNUG_VEC rows, columns;
    const SNUG_P(expansion) e = SNUG_P(expand_levelled)(m, &rows, &columns);
    SNUG_EACH(j) {
        const SNUG_VEC levelled = SNUG_V(divide)(e.cofactors.column[j], SNUG_V(all)(e.determinant));
        m.column[j] = SNUG_V(multiply)(SNUG_V(scale)(levelled, SNUG_V(at)(rows, j)), columns);
    }
    const SNUG_SCALAR rounding = SNUG_S(multiply)(SNUG_N, SNUG_S(epsilon)());
    const SNUG_SCALAR noise = SNUG_R(fma)(e.terms, rounding, SNUG_S(least_normal)());
    const bool is_regular = SNUG_R(abs)(e.determinant) > noise, is_finite = SNUG_M(is_finite)(m);
    if (is_regular && is_finite) *inverse = m;
    return is_regular && is_finite;
}
