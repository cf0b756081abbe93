/* The steps of transform.h for one float type, SNUG_SCALAR, as loops over the lanes of a bundle,
 * which the compiler vectorises. REALS is a register of them, and ROOTS takes its square roots. */

typedef bool (*TYPED(formula))(const SNUG_SCALAR *a, const SNUG_SCALAR *b, const SNUG_SCALAR *c,
                               SNUG_SCALAR *result);

SNUG_SPECIALISE const SNUG_SCALAR *TYPED(bundle_of)(snug_bundles operand, int64_t bundle) {
    return (const SNUG_SCALAR *)operand.values +
           (operand.is_uniform ? 0 : bundle * SNUG_BUNDLE_VALUES);
}

SNUG_SPECIALISE bool TYPED(take_step)(TYPED(formula) formula, int operand_count,
                                      const snug_bundles *operands, int64_t bundles,
                                      SNUG_SCALAR *restrict results) {
    const snug_bundles first = operands[0], second = operands[operand_count > 1],
                       third = operands[operand_count - 1];
    int32_t failures = 0;
    for (int64_t bundle = 0; bundle < bundles; bundle++, results += SNUG_BUNDLE_VALUES) {
        const SNUG_SCALAR *a = TYPED(bundle_of)(first, bundle),
                          *b = TYPED(bundle_of)(second, bundle),
                          *c = TYPED(bundle_of)(third, bundle);
        SNUG_INDEPENDENT_ITERATIONS
        for (int lane = 0; lane < SNUG_BUNDLE; lane++)
            failures |= !formula(a + lane, b + lane, c + lane, results + lane);
    }
    return failures;
}

#define DEFINE_STEP(name, size, operand_count)                                                     \
    static bool TYPED(name##_##size)(const snug_bundles *operands, int64_t bundles,                \
                                     void *results) {                                              \
        return TYPED(take_step)(SNUG_STEP_OF(name, size), operand_count, operands, bundles,        \
                                results);                                                          \
    }
SNUG_TRANSFORM_STEPS(DEFINE_STEP)
#undef DEFINE_STEP

#define SNUG_N 2
#include "cpu/loops/transform_normalize.h"
#define SNUG_N 3
#include "cpu/loops/transform_normalize.h"
#define SNUG_N 4
#include "cpu/loops/transform_normalize.h"

static void TYPED(fill_steps)(snug_step_kernel *table) {
#define FILL_STEP(name, size, operand_count)                                                       \
    table[SNUG_STEP_##name##_##size] = TYPED(name##_##size);
    SNUG_TRANSFORM_STEPS(FILL_STEP)
#undef FILL_STEP
    table[SNUG_STEP_normalize_2] = SNUG_STEP_OF(normalize_quickly, 2);
    table[SNUG_STEP_normalize_3] = SNUG_STEP_OF(normalize_quickly, 3);
    table[SNUG_STEP_normalize_4] = SNUG_STEP_OF(normalize_quickly, 4);
}

#undef SNUG_SCALAR
#undef SNUG_LETTER
#undef REALS
#undef ROOTS
#undef TYPED
