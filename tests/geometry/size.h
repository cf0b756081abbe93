/* The results of one size. A template of results.h. */

SNUG_INLINE SNUG_VEC SIZED(take)(const ENTRY *in) {
    SNUG_SCALAR values[SNUG_N];
    for (int k = 0; k < SNUG_N; k++) values[k] = (SNUG_SCALAR)in[k];
    return SNUG_V(of_array)(values);
}

SNUG_INLINE void SIZED(put_vector)(SNUG_GLOBAL ENTRY *out, SNUG_VEC v) {
    for (int k = 0; k < SNUG_N; k++) out[k] = SNUG_V(at)(v, k);
}

#if IS_REAL
#define VECTOR(...) PUT(SIZED(put_vector), __VA_ARGS__)
#define MEASURE(...) PUT(OWN(put_number), __VA_ARGS__)
#define PRODUCT MEASURE
#else
#define VECTOR(...) TRY(SIZED(put_vector), result, SNUG_V(all)(UNTOUCHED), __VA_ARGS__)
#define MEASURE(...) PUT(OWN(put_bits), __VA_ARGS__)
#define PRODUCT(...) TRY(OWN(put_number), number, UNTOUCHED, __VA_ARGS__)
#endif

SNUG_INLINE SNUG_GLOBAL ENTRY *SIZED(vectors)(const ENTRY *in, SNUG_GLOBAL ENTRY *out) {
    const SNUG_VEC u = SIZED(take)(in), v = SIZED(take)(in + 4);
    const SNUG_VEC p = SIZED(take)(in + 8), q = SIZED(take)(in + 12);
#if IS_REAL
    const SNUG_SCALAR s = in[32], t = in[33];
    VECTOR(SNUG_V(normalize), u);
    VECTOR(SNUG_V(divide), u, v);
#else
    const double s = snug_f64_from_bits((uint64_t)in[32]), t = snug_f64_from_bits((uint64_t)in[33]);
    SNUG_VEC result;
    int64_t number;
#endif
    PUT(SIZED(put_vector), SNUG_V(zero), );
    PUT(SIZED(put_vector), SNUG_V(clamp), u, v, p);
    VECTOR(SNUG_V(absolute), u);
    VECTOR(SNUG_V(negate), u);
    VECTOR(SNUG_V(add), u, v);
    VECTOR(SNUG_V(subtract), u, v);
    VECTOR(SNUG_V(multiply), u, v);
    VECTOR(SNUG_V(scale), u, s);
    VECTOR(SNUG_V(add_scaled), u, v, s);
    VECTOR(SNUG_V(lerp), u, v, t);
    VECTOR(SNUG_V(bilerp), u, v, p, q, s, t);
#if SNUG_N == 3
    VECTOR(SNUG_V(cross), u, v);
#endif
    PRODUCT(SNUG_V(dot), u, v);
    PRODUCT(SNUG_V(magnitude_squared), u);
    MEASURE(SNUG_V(magnitude), u);
    MEASURE(SNUG_V(distance), u, v);
    MEASURE(SNUG_V(angle), u, v);
    return out;
}

#undef VECTOR
#undef MEASURE
#undef PRODUCT

#if IS_REAL
SNUG_INLINE SNUG_MAT SIZED(take_matrix)(const ENTRY *in) {
    return SNUG_M(of_columns)(SNUG_FIRST_N(SIZED(take)(in), SIZED(take)(in + 4),
                                           SIZED(take)(in + 8), SIZED(take)(in + 12)));
}

SNUG_INLINE void SIZED(put_matrix)(SNUG_GLOBAL ENTRY *out, SNUG_MAT m) {
    SNUG_SCALAR values[SNUG_N * SNUG_N];
    SNUG_M(to_array)(m, values);
    for (int k = 0; k < SNUG_N * SNUG_N; k++) out[k] = values[k];
}

SNUG_INLINE SNUG_MAT SIZED(untouched)(void) {
    const SNUG_VEC v = SNUG_V(all)(UNTOUCHED);
    return SNUG_M(of_columns)(SNUG_FIRST_N(v, v, v, v));
}

SNUG_INLINE bool SIZED(orthonormalize)(SNUG_MAT m, SNUG_MAT *basis) {
    return SNUG_V(orthonormalize)(m.column, SNUG_N, basis->column);
}

/* A caller's own sum, which a compiler would contract with a product that was returned bare. */
SNUG_INLINE SNUG_SCALAR SIZED(sum)(SNUG_VEC u, SNUG_VEC v, SNUG_SCALAR s) {
    return SNUG_V(scale)(u, s).x + SNUG_V(multiply)(u, v).y + SNUG_V(dot)(u, SNUG_V(all)(1));
}

SNUG_INLINE SNUG_GLOBAL ENTRY *SIZED(matrices)(const ENTRY *in, SNUG_GLOBAL ENTRY *out) {
    const SNUG_MAT a = SIZED(take_matrix)(in), b = SIZED(take_matrix)(in + 16);
    const SNUG_VEC u = a.column[0], v = a.column[1];
    SNUG_MAT result;
    PUT(SIZED(put_matrix), SNUG_M(zero), );
    PUT(SIZED(put_matrix), SNUG_M(identity), );
    PUT(SIZED(put_matrix), SNUG_M(add), a, b);
    PUT(SIZED(put_matrix), SNUG_M(subtract), a, b);
    PUT(SIZED(put_matrix), SNUG_M(scale), a, in[32]);
    PUT(SIZED(put_matrix), SNUG_M(multiply), a, b);
    PUT(SIZED(put_matrix), SNUG_M(transpose), a);
    PUT(SIZED(put_matrix), SNUG_M(of_rows), SNUG_FIRST_N(u, v, a.column[2], a.column[3]));
    PUT(SIZED(put_matrix), SNUG_M(with_row), b, 1, u);
    PUT(SIZED(put_matrix), SNUG_M(with_column), b, 1, u);
#if SNUG_N < 4
    PUT(SIZED(put_matrix), SNUG_M(of_scale), u);
#else
    PUT(SIZED(put_matrix), SNUG_M(of_scale), SNUG_V(xyz)(u));
#endif
    TRY(SIZED(put_matrix), result, SIZED(untouched)(), SNUG_M(invert), a);
    TRY(SIZED(put_matrix), result, SIZED(untouched)(), SIZED(orthonormalize), a);
    PUT(SIZED(put_vector), SNUG_M(apply), b, u);
    PUT(SIZED(put_vector), SNUG_M(row), a, 1);
    PUT(SIZED(put_vector), SNUG_M(column), a, 1);
    PUT(OWN(put_number), SNUG_M(at), a, 0, 1);
    PUT(OWN(put_number), SNUG_M(trace), a);
    PUT(OWN(put_number), SNUG_M(determinant), a);
    PUT(OWN(put_number), SIZED(sum), u, v, in[32]);
    return out;
}
#endif

#undef SNUG_N
