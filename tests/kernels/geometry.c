/* Batched geometry. */
#include "cases.h"

enum { BUNDLES = 2, VALUES = BUNDLES * SNUG_BUNDLE_VALUES, ITEMS = BUNDLES * SNUG_BUNDLE };

typedef union {
    _Alignas(SNUG_LINE_BYTES) float f32[VALUES];
    double f64[VALUES];
} bundles;

static double value_in(const bundles *values, bool wide, int i) {
    return wide ? values->f64[i] : values->f32[i];
}

static void fill_bundles(bundles *values, bool wide, bool are_ordinary) {
    for (int i = 0; i < VALUES; i++) {
        const double value = are_ordinary || !one_in(20) ? random_real(-1, 1) : any_real();
        if (wide)
            values->f64[i] = value;
        else
            values->f32[i] = (float)value;
    }
}

static bool take_step(const snug_kernels *kernels, int step, bool wide, const bundles *given,
                      bundles *results) {
    const snug_bundles operands[] = {
        {given, trial() % 3 == 0}, {given + 1, false}, {given + 2, false}};
    memset(results, GUARD, sizeof *results);
    return (wide ? kernels->transform.f64 : kernels->transform.f32)[step](operands, BUNDLES,
                                                                          results);
}

static void transform_steps_match_portable(void) {
    const bool wide = trial() % 2;
    static bundles given[SNUG_STEP_OPERANDS], got, wanted;
    for (int i = 0; i < SNUG_STEP_OPERANDS; i++) fill_bundles(&given[i], wide, trial() % 4 < 2);
    for (int step = SNUG_NO_STEP + 1; step < SNUG_STEP_LIMIT; step++) {
        CHECK(take_step(&tested, step, wide, given, &got) ==
              take_step(&portable, step, wide, given, &wanted));
        for (int i = 0; i < VALUES; i++)
            if (!is_same(value_in(&got, wide, i), value_in(&wanted, wide, i)))
                FAIL("step %d gives %a, not %a", step, value_in(&got, wide, i),
                     value_in(&wanted, wide, i));
    }
}

static snug_item_piece random_piece(void) {
    snug_item_piece piece = {.kind = trial() % 4,
                             .codes = (int)random_in(2, 4),
                             .stride = random_in(SNUG_PIECE_BYTES, 40),
                             .slot_step = one_in(2) ? 1 : SNUG_ITEM_SIDE,
                             .is_signed = one_in(2)};
    piece.bits = piece.kind == SNUG_PIECE_F32 ? 32 : 16;
    if (piece.kind == SNUG_PIECE_WORD) piece.bits = (int)random_in(5, piece.codes == 4 ? 8 : 10);
    piece.is_normalized = piece.kind >= SNUG_PIECE_SHORTS && one_in(2);
    return piece;
}

static void pieces_match_portable(void) {
    const snug_item_piece piece = random_piece();
    const int64_t bytes = ITEMS * piece.stride;
    const snug_kernels *both[] = {&tested, &portable};
    static bundles values[2], given;
    uint8_t *records[] = {fenced_bytes(bytes), fenced_bytes(bytes)};
    fill_random(records[0], bytes);
    memcpy(records[1], records[0], bytes);
    for (int i = 0; i < VALUES; i++) given.f32[i] = (float)random_real(0, 1);
    for (int i = 0; i < 2; i++) {
        memset(&values[i], GUARD, sizeof values[i]);
        both[i]->transform.unpack(&piece, records[i], BUNDLES, values[i].f32);
        CHECK(both[i]->transform.pack(&piece, given.f32, BUNDLES, records[i]));
    }
    for (int i = 0; i < VALUES; i++) CHECK(is_same(values[0].f32[i], values[1].f32[i]));
    CHECK(memcmp(records[0], records[1], bytes) == 0);
}

const test_case geometry_kernel_cases[] = {
    CASE(transform_steps_match_portable, 12),
    CASE(pieces_match_portable, 120),
    {NULL, NULL, 0},
};
