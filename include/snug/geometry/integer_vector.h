/* Integer vectors. A template: see template.h.
 *
 * Each result is worked out exactly. If it does not fit, the function fails and writes nothing. */

#include "snug/geometry/components.h"

SNUG_FOLDED bool SNUG_P(narrow)(const snug_int320 *exact, SNUG_VEC *result) {
    SNUG_SCALAR narrowed[SNUG_N];
    SNUG_EACH(i) {
        int64_t value = 0;
        if (!snug_int320_to_i64(exact[i], &value)) return false;
        narrowed[i] = (SNUG_SCALAR)value;
        if (narrowed[i] != value) return false;
    }
    *result = SNUG_V(of_array)(narrowed);
    return true;
}

/* A sum has overflowed if its sign is neither term's. */
SNUG_FOLDED bool SNUG_P(add_carrying)(SNUG_VEC a, SNUG_VEC b, bool carry, SNUG_VEC *result) {
    SNUG_SCALAR sums[SNUG_N];
    SNUG_EACH(i) {
        const SNUG_SCALAR x = SNUG_V(at)(a, i), y = SNUG_V(at)(b, i);
        sums[i] = (SNUG_SCALAR)((uint64_t)x + (uint64_t)y + carry);
        if (((sums[i] ^ x) & (sums[i] ^ y)) < 0) return false;
    }
    *result = SNUG_V(of_array)(sums);
    return true;
}

SNUG_INLINE bool SNUG_V(add)(SNUG_VEC a, SNUG_VEC b, SNUG_VEC *result) {
    return SNUG_P(add_carrying)(a, b, false, result);
}

SNUG_INLINE bool SNUG_V(subtract)(SNUG_VEC a, SNUG_VEC b, SNUG_VEC *result) {
    return SNUG_P(add_carrying)(a, SNUG_MAP1(~, b), true, result);
}

SNUG_INLINE bool SNUG_V(negate)(SNUG_VEC v, SNUG_VEC *result) {
    return SNUG_V(subtract)(SNUG_V(zero)(), v, result);
}

SNUG_FOLDED SNUG_SCALAR SNUG_P(minus_magnitude)(SNUG_SCALAR x) { return x > 0 ? -x : x; }

SNUG_INLINE bool SNUG_V(absolute)(SNUG_VEC v, SNUG_VEC *result) {
    return SNUG_V(negate)(SNUG_MAP1(SNUG_P(minus_magnitude), v), result);
}

SNUG_INLINE bool SNUG_V(multiply)(SNUG_VEC a, SNUG_VEC b, SNUG_VEC *result) {
    snug_int320 exact[SNUG_N];
    SNUG_EACH(i) exact[i] = snug_int320_product(SNUG_V(at)(a, i), SNUG_V(at)(b, i));
    return SNUG_P(narrow)(exact, result);
}

SNUG_INLINE bool SNUG_V(dot)(SNUG_VEC a, SNUG_VEC b, int64_t *result) {
    snug_int320 sum = snug_int320_of(0);
    SNUG_EACH(i)
    sum = snug_int320_add(sum, snug_int320_product(SNUG_V(at)(a, i), SNUG_V(at)(b, i)));
    return snug_int320_to_i64(sum, result);
}

SNUG_INLINE bool SNUG_V(magnitude_squared)(SNUG_VEC v, int64_t *result) {
    return SNUG_V(dot)(v, v, result);
}

#if SNUG_N == 3
SNUG_INLINE bool SNUG_V(cross)(SNUG_VEC a, SNUG_VEC b, SNUG_VEC *result) {
    const snug_int320 exact[3] = {
        snug_int320_subtract(snug_int320_product(a.y, b.z), snug_int320_product(a.z, b.y)),
        snug_int320_subtract(snug_int320_product(a.z, b.x), snug_int320_product(a.x, b.z)),
        snug_int320_subtract(snug_int320_product(a.x, b.y), snug_int320_product(a.y, b.x))};
    return SNUG_P(narrow)(exact, result);
}
#endif

#if SNUG_HAS_F64

/* ---- Real factors. The result is rounded once, to nearest even. A factor that is NaN, or 2^64
 * or more in magnitude, fails. ---- */

SNUG_FOLDED snug_int320 SNUG_P(fixed_at)(SNUG_VEC v, int i) {
    return snug_int320_fixed(SNUG_V(at)(v, i));
}

/* a + b factor. */
SNUG_INLINE bool SNUG_V(add_scaled)(SNUG_VEC a, SNUG_VEC b, double factor, SNUG_VEC *result) {
    if (!snug_int320_is_factor(factor)) return false;
    snug_int320 rounded[SNUG_N];
    for (int i = 0; i < SNUG_N; i++) {
        const snug_int320 scaled = snug_int320_scale(SNUG_P(fixed_at)(b, i), factor);
        rounded[i] = snug_int320_round(snug_int320_add(SNUG_P(fixed_at)(a, i), scaled));
    }
    return SNUG_P(narrow)(rounded, result);
}

SNUG_INLINE bool SNUG_V(scale)(SNUG_VEC v, double factor, SNUG_VEC *result) {
    return SNUG_V(add_scaled)(SNUG_V(zero)(), v, factor, result);
}

/* The corners are at (s, t) = (0, 0), (1, 0), (0, 1) and (1, 1). The two edges along s are kept to
 * 2^-64 on the way. */
SNUG_INLINE bool SNUG_V(bilerp)(SNUG_VEC a, SNUG_VEC b, SNUG_VEC c, SNUG_VEC d, double s, double t,
                                SNUG_VEC *result) {
    if (!snug_int320_is_factor(s) || !snug_int320_is_factor(t)) return false;
    snug_int320 rounded[SNUG_N];
    for (int i = 0; i < SNUG_N; i++) {
        const snug_int320 ab = snug_int320_lerp(SNUG_P(fixed_at)(a, i), SNUG_P(fixed_at)(b, i), s);
        const snug_int320 cd = snug_int320_lerp(SNUG_P(fixed_at)(c, i), SNUG_P(fixed_at)(d, i), s);
        rounded[i] = snug_int320_round(snug_int320_lerp(ab, cd, t));
    }
    return SNUG_P(narrow)(rounded, result);
}

/* Cannot fail for t from 0 to 1. */
SNUG_INLINE bool SNUG_V(lerp)(SNUG_VEC a, SNUG_VEC b, double t, SNUG_VEC *result) {
    return SNUG_V(bilerp)(a, b, a, b, t, 0, result);
}

/* ---- Real results, which neither truncate nor overflow ---- */

#define SNUG_DOUBLES SNUG_GEOMETRY_JOIN(SNUG_GEOMETRY_JOIN(snug_vec, SNUG_N), d)
#define SNUG_D(name) SNUG_GEOMETRY_JOIN(SNUG_DOUBLES, _##name)

/* a - b, rounded only after subtracting. */
SNUG_FOLDED SNUG_DOUBLES SNUG_P(difference)(SNUG_VEC a, SNUG_VEC b) {
    double gaps[SNUG_N];
    SNUG_EACH(i) {
        const int64_t x = SNUG_V(at)(a, i), y = SNUG_V(at)(b, i);
        gaps[i] =
            x < y ? -(double)((uint64_t)y - (uint64_t)x) : (double)((uint64_t)x - (uint64_t)y);
    }
    return SNUG_D(of_array)(gaps);
}

SNUG_INLINE double SNUG_V(distance)(SNUG_VEC a, SNUG_VEC b) {
    return SNUG_D(magnitude)(SNUG_P(difference)(a, b));
}

SNUG_INLINE double SNUG_V(magnitude)(SNUG_VEC v) { return SNUG_V(distance)(v, SNUG_V(zero)()); }

/* From 0 to pi. NaN if either is zero. */
SNUG_INLINE double SNUG_V(angle)(SNUG_VEC a, SNUG_VEC b) {
    const SNUG_VEC origin = SNUG_V(zero)();
    return SNUG_D(angle)(SNUG_P(difference)(a, origin), SNUG_P(difference)(b, origin));
}

#undef SNUG_DOUBLES
#undef SNUG_D

#endif
