/* Normalises vectors of SNUG_N components: a part of transform_width.h. No compiler vectorises a
 * square root that may set errno, so this takes its own. */

static bool SNUG_STEP(normalize_quickly)(const snug_bundles *operands, int64_t bundles,
                                         void *restrict results) {
    enum { STEP = sizeof(REALS) / sizeof(SNUG_SCALAR) };
    const snug_bundles vectors = operands[0];
    int32_t is_ordinary[STEP], are_ordinary = 1;
    for (int lane = 0; lane < STEP; lane++) is_ordinary[lane] = 1;
    for (int64_t item = 0; item < bundles * SNUG_BUNDLE; item += STEP) {
        const SNUG_SCALAR *given =
            TYPED(bundle_of)(vectors, item / SNUG_BUNDLE) + (item & (SNUG_BUNDLE - 1));
        SNUG_SCALAR *unit = (SNUG_SCALAR *)results + place_of(item);
        union {
            SNUG_SCALAR lanes[STEP];
            REALS all;
        } sizes;
#pragma GCC unroll 1
        for (int lane = 0; lane < STEP; lane++) {
            const SNUG_VEC v = SNUG_STEP(vector)(given + lane);
            const SNUG_SCALAR squared = SNUG_V(magnitude_squared)(v);
            const bool is_zero = SNUG_V(equal)(v, SNUG_V(zero)());
            is_ordinary[lane] &= SNUG_V(is_ordinary)(squared) | is_zero;
            sizes.lanes[lane] = is_zero ? 1 : squared;
        }
        sizes.all = ROOTS(sizes.all);
        SNUG_INDEPENDENT_ITERATIONS
#pragma GCC unroll 1
        for (int lane = 0; lane < STEP; lane++) SNUG_STEP(give_vector)
        (SNUG_V(normalize_given)(SNUG_STEP(vector)(given + lane), sizes.lanes[lane]), unit + lane);
    }
    for (int lane = 0; lane < STEP; lane++) are_ordinary &= is_ordinary[lane];
    return !are_ordinary && TYPED(take_step)(SNUG_STEP(normalize), 1, operands, bundles, results);
}

#undef SNUG_N
