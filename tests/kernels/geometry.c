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
    static const double awkward[] = {0, -0.0, 1, 1e-42, 1e-25, 3e38, -1e300, INFINITY, NAN};
    for (int i = 0; i < VALUES; i++) {
        const double value = are_ordinary || !one_in(8) ? random_real(-1, 1) : PICK(awkward);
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

/* Kernels multiply by a reciprocal, where the codecs divide. */
static void every_normalized_code_is_divided_exactly(void) {
    static bundles values;
    const int bits = 3 + trial() / 2, sign = trial() % 2 << (bits - 1);
    const int highest = (1 << bits) - 1 - sign;
    const snug_item_piece piece = {.kind = bits == 16 ? SNUG_PIECE_SHORTS : SNUG_PIECE_WORD,
                                   .codes = bits > 8 ? 2 : 4,
                                   .stride = 4,
                                   .slot_step = 1,
                                   .bits = bits,
                                   .is_signed = sign,
                                   .is_normalized = true};
    for (int first = 0; first < 1 << bits; first += ITEMS) {
        int32_t codes[ITEMS + SNUG_PIECE_BYTES] = {0};
        for (int i = 0; i < ITEMS; i++) codes[i] = (first + i) % (1 << bits);
        tested.transform.unpack(&piece, (const uint8_t *)codes, BUNDLES, values.f32);
        for (int i = 0; i < ITEMS; i++) {
            const float exact = (float)fmax((double)((codes[i] ^ sign) - sign) / highest, -1);
            CHECK(
                is_same(values.f32[i / SNUG_BUNDLE * SNUG_BUNDLE_VALUES + i % SNUG_BUNDLE], exact));
        }
    }
}

static snug_item_piece random_piece(void) {
    static const int widths[] = {32, 16, 16, 8};
    snug_item_piece piece = {.kind = trial() % 4,
                             .codes = (int)random_in(2, 4),
                             .slot_step = one_in(2) ? 1 : SNUG_ITEM_SIDE,
                             .is_signed = one_in(2),
                             .is_normalized = one_in(2),
                             .is_scaled = one_in(2),
                             .scales = {4, 3, 2.5f, 5},
                             .offsets = {-1, -1.5f, -1.25f, -2}};
    piece.bits = piece.kind == SNUG_PIECE_WORD && piece.codes < 4 ? 10 : widths[piece.kind];
    piece.stride = (piece.codes * piece.bits + 7) / 8 + random_in(0, 15);
    return piece;
}

static void pieces_match_portable(void) {
    static bundles got, wanted;
    const snug_item_piece piece = random_piece();
    uint8_t ours[32 * (ITEMS + 1)], theirs[sizeof ours];
    fill_random(ours, sizeof ours);
    memcpy(theirs, ours, sizeof ours);
    got = wanted;
    tested.transform.unpack(&piece, ours, BUNDLES, got.f32);
    portable.transform.unpack(&piece, theirs, BUNDLES, wanted.f32);
    for (int i = 0; i < VALUES; i++) CHECK(is_same(got.f32[i], wanted.f32[i]));
    fill_bundles(&wanted, false, !one_in(4));
    const bool fits = portable.transform.pack(&piece, wanted.f32, BUNDLES, theirs);
    CHECK(tested.transform.pack(&piece, wanted.f32, BUNDLES, ours) == fits);
    CHECK(!fits || memcmp(ours, theirs, sizeof ours) == 0);
}

const test_case piece_kernel_cases[] = {
    CASE(every_normalized_code_is_divided_exactly, 2 * 14),
    {NULL, NULL, 0},
};

const test_case geometry_kernel_cases[] = {
    CASE(transform_steps_match_portable, 20),
    CASE(pieces_match_portable, 500),
    {NULL, NULL, 0},
};
