/* The float arithmetic under the other templates. A template: see real.h.
 *
 * Every product is an fma, so a compiler finds nothing to contract, here or in the caller. */

SNUG_FOLDED SNUG_SCALAR SNUG_S(add)(SNUG_SCALAR a, SNUG_SCALAR b) { return a + b; }
SNUG_FOLDED SNUG_SCALAR SNUG_S(subtract)(SNUG_SCALAR a, SNUG_SCALAR b) { return a - b; }

/* Gives +0 for either zero. GCC folds a plain minus into an fma, which can change a zero's sign. */
SNUG_FOLDED SNUG_SCALAR SNUG_S(negate)(SNUG_SCALAR a) { return 0 - a; }

/* Adds +0, and so turns -0 into +0: compilers would turn an fma with -0 back into a product. */
SNUG_FOLDED SNUG_SCALAR SNUG_S(multiply)(SNUG_SCALAR a, SNUG_SCALAR b) {
    return SNUG_R(fma)(a, b, 0);
}

/* ab - cd within 1.5 ULP, however much cancels (Kahan). */
SNUG_FOLDED SNUG_SCALAR SNUG_S(minor)(SNUG_SCALAR a, SNUG_SCALAR b, SNUG_SCALAR c, SNUG_SCALAR d) {
    const SNUG_SCALAR rounded = SNUG_S(multiply)(c, d);
    return SNUG_R(fma)(a, b, -rounded) + SNUG_R(fma)(-c, d, rounded);
}

SNUG_FOLDED SNUG_SCALAR SNUG_S(lerp)(SNUG_SCALAR a, SNUG_SCALAR b, SNUG_SCALAR t) {
    const SNUG_SCALAR between = SNUG_R(fma)(t, b, SNUG_R(fma)(SNUG_S(negate)(t), a, a));
    return a == b && t == t ? a : between;
}

/* ---- Powers of two, which bring huge and tiny numbers near 1 without rounding them ---- */

/* The exponent field of 1, and the unit of that field. */
#define SNUG_ONE_BITS (~(SNUG_WORD)0 >> 2 & ~(SNUG_EXPONENT_UNIT - 1))
#define SNUG_EXPONENT_UNIT ((SNUG_WORD)1 << (SNUG_PRECISION - 1))

/* The gap between 1 and the next number. */
SNUG_FOLDED SNUG_SCALAR SNUG_S(epsilon)(void) {
    return SNUG_R(from_bits)(SNUG_ONE_BITS - (SNUG_PRECISION - 1) * SNUG_EXPONENT_UNIT);
}

SNUG_FOLDED SNUG_SCALAR SNUG_S(least_normal)(void) { return SNUG_R(from_bits)(SNUG_EXPONENT_UNIT); }

/* 1 / power. */
SNUG_FOLDED SNUG_SCALAR SNUG_S(opposite_power)(SNUG_SCALAR power) {
    return SNUG_R(from_bits)(2 * SNUG_ONE_BITS - SNUG_R(bits)(power));
}

/* Rounds a magnitude down to a power of two, but keeps that and its opposite normal. */
SNUG_FOLDED SNUG_SCALAR SNUG_S(power_below)(SNUG_SCALAR size) {
    const SNUG_SCALAR least = SNUG_S(least_normal)(), most = SNUG_S(opposite_power)(least);
    const SNUG_SCALAR held = SNUG_R(lesser)(SNUG_R(greater)(size, least), most);
    return SNUG_R(from_bits)(SNUG_R(bits)(held) & ~(SNUG_EXPONENT_UNIT - 1));
}

SNUG_FOLDED int SNUG_S(exponent)(SNUG_SCALAR power) {
    return (int)(SNUG_R(bits)(power) / SNUG_EXPONENT_UNIT) -
           (int)(SNUG_ONE_BITS / SNUG_EXPONENT_UNIT);
}

SNUG_FOLDED SNUG_SCALAR SNUG_S(times_two_to)(SNUG_SCALAR x, int exponent) {
#if SNUG_PRECISION == 24 && SNUG_TARGET != SNUG_TARGET_OPENCL
    return ldexpf(x, exponent);
#else
    return ldexp(x, exponent);
#endif
}

#undef SNUG_ONE_BITS
#undef SNUG_EXPONENT_UNIT
