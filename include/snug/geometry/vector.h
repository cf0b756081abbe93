/* Float vectors. A template: see template.h. */

#include "snug/geometry/components.h"

SNUG_FOLDED SNUG_VEC SNUG_V(absolute)(SNUG_VEC v) { return SNUG_MAP1(SNUG_R(abs), v); }
SNUG_FOLDED SNUG_VEC SNUG_V(negate)(SNUG_VEC v) { return SNUG_MAP1(SNUG_S(negate), v); }
SNUG_FOLDED SNUG_VEC SNUG_V(add)(SNUG_VEC a, SNUG_VEC b) { return SNUG_MAP2(SNUG_S(add), a, b); }

SNUG_FOLDED SNUG_VEC SNUG_V(subtract)(SNUG_VEC a, SNUG_VEC b) {
    return SNUG_MAP2(SNUG_S(subtract), a, b);
}

SNUG_FOLDED SNUG_VEC SNUG_V(multiply)(SNUG_VEC a, SNUG_VEC b) {
    return SNUG_MAP2(SNUG_S(multiply), a, b);
}

SNUG_FOLDED SNUG_VEC SNUG_V(divide)(SNUG_VEC a, SNUG_VEC b) {
    return SNUG_MAP2(SNUG_R(divide), a, b);
}

SNUG_FOLDED SNUG_VEC SNUG_V(scale)(SNUG_VEC v, SNUG_SCALAR factor) {
    return SNUG_V(multiply)(v, SNUG_V(all)(factor));
}

/* a + b factor, rounded once. */
SNUG_FOLDED SNUG_VEC SNUG_V(add_scaled)(SNUG_VEC a, SNUG_VEC b, SNUG_SCALAR factor) {
    const SNUG_VEC factors = SNUG_V(all)(factor);
    return SNUG_MAP3(SNUG_R(fma), b, factors, a);
}

/* Exactly a at t = 0, and b at 1. Other values of t extrapolate. */
SNUG_FOLDED SNUG_VEC SNUG_V(lerp)(SNUG_VEC a, SNUG_VEC b, SNUG_SCALAR t) {
    const SNUG_VEC shares = SNUG_V(all)(t);
    return SNUG_MAP3(SNUG_S(lerp), a, b, shares);
}

/* The corners are at (s, t) = (0, 0), (1, 0), (0, 1) and (1, 1). */
SNUG_FOLDED SNUG_VEC SNUG_V(bilerp)(SNUG_VEC a, SNUG_VEC b, SNUG_VEC c, SNUG_VEC d, SNUG_SCALAR s,
                                    SNUG_SCALAR t) {
    return SNUG_V(lerp)(SNUG_V(lerp)(a, b, s), SNUG_V(lerp)(c, d, s), t);
}

SNUG_FOLDED SNUG_SCALAR SNUG_V(dot)(SNUG_VEC a, SNUG_VEC b) {
    SNUG_SCALAR sum = 0;
    SNUG_EACH(i) sum = SNUG_R(fma)(SNUG_V(at)(a, i), SNUG_V(at)(b, i), sum);
    return sum;
}

#if SNUG_N == 3
SNUG_FOLDED SNUG_VEC SNUG_V(cross)(SNUG_VEC a, SNUG_VEC b) {
    return SNUG_V(of)(SNUG_S(minor)(a.y, b.z, a.z, b.y), SNUG_S(minor)(a.z, b.x, a.x, b.z),
                      SNUG_S(minor)(a.x, b.y, a.y, b.x));
}
#endif

SNUG_FOLDED bool SNUG_V(is_finite)(SNUG_VEC v) {
    return SNUG_V(dot)(v, SNUG_V(zero)()) == 0; /* infinity times 0 is NaN */
}

/* ---- Lengths and directions, which hold from subnormal components to the largest ---- */

SNUG_FOLDED SNUG_SCALAR SNUG_V(magnitude_squared)(SNUG_VEC v) { return SNUG_V(dot)(v, v); }

/* The power of two that brings the largest component near 1. */
SNUG_FOLDED SNUG_SCALAR SNUG_P(leveller)(SNUG_VEC v) {
    SNUG_SCALAR largest = 0;
    SNUG_EACH(i) largest = SNUG_R(greater)(largest, SNUG_R(abs)(SNUG_V(at)(v, i)));
    return SNUG_S(opposite_power)(SNUG_S(power_below)(largest));
}

SNUG_FOLDED SNUG_SCALAR SNUG_P(plain_length)(SNUG_VEC v) { return SNUG_R(sqrt)(SNUG_V(dot)(v, v)); }

SNUG_FOLDED SNUG_SCALAR SNUG_V(magnitude)(SNUG_VEC v) {
    const SNUG_SCALAR leveller = SNUG_P(leveller)(v);
    const SNUG_SCALAR levelled = SNUG_P(plain_length)(SNUG_V(scale)(v, leveller));
    return SNUG_S(multiply)(levelled, SNUG_S(opposite_power)(leveller));
}

SNUG_FOLDED SNUG_SCALAR SNUG_V(distance)(SNUG_VEC a, SNUG_VEC b) {
    return SNUG_V(magnitude)(SNUG_V(subtract)(a, b));
}

/* Whether a squared magnitude is far enough from underflow and overflow to be used as it is. */
SNUG_FOLDED bool SNUG_V(is_ordinary)(SNUG_SCALAR magnitude_squared) {
    const SNUG_SCALAR least = SNUG_R(divide)(SNUG_S(least_normal)(), SNUG_S(epsilon)());
    const bool is_large_enough = magnitude_squared >= least;
    return is_large_enough & (magnitude_squared <= SNUG_S(opposite_power)(least));
}

/* For loops that take their own square roots. Given the root of an ordinary squared magnitude,
 * this has the bits of normalize. */
SNUG_FOLDED SNUG_VEC SNUG_V(normalize_given)(SNUG_VEC v, SNUG_SCALAR magnitude) {
    const SNUG_SCALAR inverse = SNUG_R(divide)(1, magnitude);
    const SNUG_VEC rough = SNUG_V(scale)(v, inverse);
    /* The remainder's correction makes one division as good as one for each component. */
    return SNUG_V(add_scaled)(rough, SNUG_V(add_scaled)(v, rough, -magnitude), inverse);
}

/* Zero stays zero. */
SNUG_FOLDED SNUG_VEC SNUG_V(normalize)(SNUG_VEC v) {
    const SNUG_SCALAR leveller = SNUG_P(leveller)(v);
    const SNUG_VEC tame = SNUG_V(scale)(v, SNUG_V(is_ordinary)(SNUG_V(dot)(v, v)) ? 1 : leveller);
    const SNUG_SCALAR size = SNUG_R(greater)(SNUG_S(least_normal)(), SNUG_P(plain_length)(tame));
    return SNUG_V(normalize_given)(tame, size);
}

/* Half the angle between unit vectors. Unlike an arc cosine, this is accurate near 0 and pi. */
SNUG_FOLDED SNUG_SCALAR SNUG_P(half_angle)(SNUG_VEC a, SNUG_VEC b) {
    return SNUG_R(atan2)(SNUG_V(distance)(a, b), SNUG_P(plain_length)(SNUG_V(add)(a, b)));
}

/* From 0 to pi. NaN if either is zero. */
SNUG_FOLDED SNUG_SCALAR SNUG_V(angle)(SNUG_VEC a, SNUG_VEC b) {
    const SNUG_SCALAR halved = SNUG_P(half_angle)(SNUG_V(normalize)(a), SNUG_V(normalize)(b));
    const bool has_zero = SNUG_V(equal)(a, SNUG_V(zero)()) || SNUG_V(equal)(b, SNUG_V(zero)());
    return has_zero ? SNUG_NO_COMPONENT : halved + halved;
}

/* Gram-Schmidt: basis[i] is the direction of what vectors[i] adds to those before it. Fails if one
 * is not finite, or depends on those before it to within rounding. The arrays may be the same. */
SNUG_INLINE bool SNUG_V(orthonormalize)(const SNUG_VEC *vectors, int count, SNUG_VEC *basis) {
    SNUG_VEC found[SNUG_N];
    SNUG_SCALAR doubt[SNUG_N]; /* how far rounding may have turned each */
    if (count < 0 || count > SNUG_N) return false;
    for (int i = 0; i < count; i++) {
        SNUG_VEC rest = SNUG_V(normalize)(vectors[i]);
        SNUG_SCALAR noise = SNUG_S(multiply)(2, SNUG_S(epsilon)());
        /* The second pass takes out the rounding errors of the first. */
        for (int pass = 0; pass < 2; pass++) {
            for (int j = 0; j < i; j++) {
                const SNUG_SCALAR along = SNUG_V(dot)(rest, found[j]);
                rest = SNUG_V(add_scaled)(rest, found[j], SNUG_S(negate)(along));
                noise = SNUG_R(fma)(SNUG_R(abs)(along), doubt[j], noise);
            }
        }
        doubt[i] = SNUG_R(divide)(noise, SNUG_V(magnitude)(rest));
        if (!(doubt[i] < 1)) return false;
        found[i] = SNUG_V(normalize)(rest);
    }
    for (int i = 0; i < count; i++) basis[i] = found[i];
    return true;
}
