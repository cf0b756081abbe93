/* Each instruction set's kernels for batched geometry give the bits of the portable ones. */
#include "unit/support.h"

#include "cpu/kernels.h"
#include "snug/number.h"

#include <math.h>
#include <string.h>

enum { BUNDLES = 2, ITEMS = BUNDLES * SNUG_BUNDLE, VALUES = BUNDLES * SNUG_BUNDLE_VALUES };

typedef struct {
    _Alignas(SNUG_LINE_BYTES) double f64[VALUES];
    float f32[VALUES];
} tile;

static snug_transform_kernels kernels_of(const snug_isa *isa) {
    static snug_kernels all;
    snug_kernels_fill(&all, isa->name);
    return all.transform;
}

static uint32_t random_word(void) {
    static uint64_t state = 1;
    state = state * 6364136223846793005U + 1442695040888963407U;
    return (uint32_t)(state >> 32);
}

static void fill(tile *values, bool is_awkward) {
    static const double awkward[] = {0, -0.0, 1, 1e-42, 1e-25, 3e38, -1e300, INFINITY, NAN};
    for (int i = 0; i < VALUES; i++) {
        const bool is_odd = is_awkward && random_word() % 8 == 0;
        values->f64[i] =
            is_odd ? awkward[random_word() % SNUG_COUNT_OF(awkward)] : random_word() * 0x1p-31 - 1;
        values->f32[i] = (float)values->f64[i];
    }
}

static bool is_same(double a, double b) {
    return snug_f64_bits(a) == snug_f64_bits(b) || (isnan(a) && isnan(b));
}

static void check_same(const tile *a, const tile *b) {
    for (int i = 0; i < VALUES; i++)
        assert_true(is_same(a->f64[i], b->f64[i]) && is_same(a->f32[i], b->f32[i]));
}

/* Returns a bit for each type that met a singular matrix. */
static int take_step(const snug_transform_kernels *kernels, int step, const tile *given,
                     bool is_uniform, tile *results) {
    const snug_bundles narrow[] = {
        {given[0].f32, is_uniform}, {given[1].f32, false}, {given[2].f32, false}};
    const snug_bundles wide[] = {
        {given[0].f64, is_uniform}, {given[1].f64, false}, {given[2].f64, false}};
    memset(results, 0, sizeof *results);
    return kernels->f32[step](narrow, BUNDLES, results->f32) +
           2 * kernels->f64[step](wide, BUNDLES, results->f64);
}

static void steps_agree(void **state) {
    (void)state;
    static tile given[3], expected, actual;
    const snug_transform_kernels portable = kernels_of(snug_isas);
    for (const snug_isa *isa = snug_isas + 1; isa->name; isa++) {
        const snug_transform_kernels own = kernels_of(isa);
        for (int trial = 0; trial < 20 * (SNUG_STEP_LIMIT - 1); trial++) {
            const int step = 1 + trial / 20;
            for (int i = 0; i < 3; i++) fill(&given[i], trial % 2);
            assert_int_equal(take_step(&own, step, given, trial % 5 == 0, &actual),
                             take_step(&portable, step, given, trial % 5 == 0, &expected));
            check_same(&actual, &expected);
        }
    }
}

/* Kernels multiply by a reciprocal, where the codecs divide. */
static void every_normalized_code_is_divided_exactly(void **state) {
    (void)state;
    static tile values;
    for (const snug_isa *isa = snug_isas; isa->name; isa++) {
        const snug_transform_kernels own = kernels_of(isa);
        for (int form = 2 * 3; form < 2 * 17; form++) {
            const int bits = form / 2, sign = form % 2 << (bits - 1),
                      highest = (1 << bits) - 1 - sign;
            const snug_item_piece piece = {bits == 16 ? SNUG_PIECE_SHORTS : SNUG_PIECE_WORD,
                                           bits > 8 ? 2 : 4,
                                           4,
                                           1,
                                           bits,
                                           sign,
                                           true,
                                           .is_scaled = false};
            for (int first = 0; first < 1 << bits; first += ITEMS) {
                int32_t codes[ITEMS + SNUG_PIECE_BYTES] = {0};
                for (int i = 0; i < ITEMS; i++) codes[i] = (first + i) % (1 << bits);
                own.unpack(&piece, (const uint8_t *)codes, BUNDLES, values.f32);
                for (int i = 0; i < ITEMS; i++) {
                    const float exact =
                        (float)fmax((double)((codes[i] ^ sign) - sign) / highest, -1);
                    assert_true(is_same(
                        values.f32[i / SNUG_BUNDLE * SNUG_BUNDLE_VALUES + i % SNUG_BUNDLE], exact));
                }
            }
        }
    }
}

static snug_item_piece random_piece(void) {
    static const int widths[] = {32, 16, 16, 8};
    snug_item_piece piece = {.kind = (snug_piece_kind)(random_word() % 4),
                             .codes = 2 + (int)(random_word() % 3),
                             .slot_step = random_word() % 2 ? 1 : SNUG_ITEM_SIDE,
                             .is_signed = random_word() % 2,
                             .is_normalized = random_word() % 2,
                             .is_scaled = random_word() % 2,
                             .scales = {4, 3, 2.5f, 5},
                             .offsets = {-1, -1.5f, -1.25f, -2}};
    piece.bits = piece.kind == SNUG_PIECE_WORD && piece.codes < 4 ? 10 : widths[piece.kind];
    piece.stride = (piece.codes * piece.bits + 7) / 8 + random_word() % 16;
    return piece;
}

static void pieces_agree(void **state) {
    (void)state;
    static tile expected, actual;
    const snug_transform_kernels portable = kernels_of(snug_isas);
    for (const snug_isa *isa = snug_isas + 1; isa->name; isa++) {
        const snug_transform_kernels own = kernels_of(isa);
        for (int trial = 0; trial < 500; trial++) {
            const snug_item_piece piece = random_piece();
            uint8_t ours[32 * (ITEMS + 1)], theirs[sizeof ours];
            for (size_t i = 0; i < sizeof ours; i++) ours[i] = theirs[i] = (uint8_t)random_word();
            own.unpack(&piece, ours, BUNDLES, actual.f32);
            portable.unpack(&piece, theirs, BUNDLES, expected.f32);
            check_same(&actual, &expected);
            fill(&expected, trial % 4 == 0);
            actual = expected;
            const bool fits = portable.pack(&piece, expected.f32, BUNDLES, theirs);
            assert_true(own.pack(&piece, actual.f32, BUNDLES, ours) == fits);
            if (fits) assert_memory_equal(ours, theirs, sizeof ours);
        }
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(steps_agree),
        cmocka_unit_test(every_normalized_code_is_divided_exactly),
        cmocka_unit_test(pieces_agree),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
