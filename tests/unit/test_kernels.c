/* Every kernel of every instruction set that this processor has, against the portable one or
 * against plain arithmetic, with the operands at their extremes as well as at random. */
#include "unit/support.h"

#include "core/memory.h"
#include "cpu/kernels.h"
#include "snug/number.h"

#include <math.h>
#include <string.h>

enum { TRIALS = 60, GUARD = 0xA5, ROOM = SNUG_TILE * 8 + 64 };

static snug_kernels portable, tested;
static uint64_t seed;

static uint64_t next_random(void) {
    seed = seed * 6364136223846793005u + 1442695040888963407u;
    return seed >> 32 | seed << 32;
}

static int64_t random_below(int64_t limit) { return (int64_t)(next_random() % (uint64_t)limit); }

static void fill_random(void *memory, int64_t bytes) {
    for (int64_t i = 0; i < bytes; i++) ((uint8_t *)memory)[i] = (uint8_t)next_random();
}

/* Any bit pattern, a tie between integers, or an ordinary number. */
static double random_real(void) {
    switch (random_below(4)) {
    case 0: return snug_f64_from_bits(next_random());
    case 1: return snug_f32_from_bits((uint32_t)next_random());
    case 2: return (double)(random_below(600) - 300) / 2;
    default: return ldexp((double)(random_below(2000001) - 1000000), (int)random_below(40) - 30);
    }
}

static void fill_reals(double *values, int64_t count, bool finite) {
    for (int64_t i = 0; i < count; i++) {
        values[i] = random_real();
        if (finite && !(fabs(values[i]) < (count % 3 ? 1e4 : 1e38))) values[i] = 1.0 / 3;
    }
}

static void assert_same_reals(const double *got, const double *wanted, int64_t count) {
    for (int64_t i = 0; i < count; i++) {
        assert_int_equal(snug_f64_is_na(got[i]), snug_f64_is_na(wanted[i]));
        if (!isnan(got[i]) || !isnan(wanted[i]))
            assert_int_equal(snug_f64_bits(got[i]), snug_f64_bits(wanted[i]));
    }
}

/* Fills `tested` with the set that the test was registered for, or skips it. */
static void choose(void **state) {
    const char *name = *state;
    snug_kernels_fill(&portable, "portable");
    if (strcmp(snug_kernels_fill(&tested, name), name) != 0) skip();
    seed = 1;
}

/* ---- Conversion ---- */

static void decode_with(const snug_kernels *kernels, const snug_type_row *type,
                        const uint8_t *codes, int64_t count, double *values) {
    const snug_codec *codec = &kernels->codecs[type->codec];
    float narrow[SNUG_TILE];
    if (codec->decode_f64) {
        codec->decode_f64(&type->info, codes, count, values);
    } else {
        codec->decode_f32(&type->info, codes, count, narrow);
        kernels->widen(narrow, count, values);
    }
    if (!codec->decode_past_cache) return;
    _Alignas(16) float uncached[SNUG_TILE];
    codec->decode_past_cache(&type->info, codes, count, uncached);
    kernels->fence_stores();
    assert_memory_equal(uncached, narrow, count * sizeof(float));
}

static snug_tally encode_with(const snug_kernels *kernels, const snug_type_row *type,
                              const double *values, int64_t count, uint8_t *room) {
    const snug_codec *codec = &kernels->codecs[type->codec];
    snug_tally tally = {0};
    float narrow[SNUG_TILE];
    memset(room, GUARD, ROOM);
    if (codec->encode_f64) {
        codec->encode_f64(&type->info, values, count, room + 1, &tally);
    } else {
        kernels->narrow_to_odd(values, count, narrow);
        codec->encode_f32(&type->info, narrow, count, room + 1, &tally);
    }
    assert_int_equal(room[0], GUARD);
    assert_int_equal(room[1 + snug_divide_up(snug_type_bits(&type->info, count), 8)], GUARD);
    return tally;
}

static void codecs_match_portable(void **state) {
    choose(state);
    static uint8_t codes[2][ROOM];
    static double values[2][SNUG_TILE];
    for (const snug_type_row *type = snug_types; type < snug_types + SNUG_TYPE_LIMIT; type++)
        for (int trial = 0; trial < 12 && type->info.name; trial++) {
            const int64_t count =
                trial ? random_below(SNUG_TILE) & -type->info.block_length : SNUG_TILE;
            fill_random(codes[0], ROOM);
            if (trial % 2 && type->info.can_encode) { /* NaN would hand a tile to the plain codec */
                fill_reals(values[0], count, true);
                encode_with(&portable, type, values[0], count, codes[0]);
            }
            decode_with(&tested, type, codes[0] + 1, count, values[0]);
            decode_with(&portable, type, codes[0] + 1, count, values[1]);
            assert_same_reals(values[0], values[1], count);

            if (!type->info.can_encode) continue;
            fill_reals(values[0], count, trial % 2);
            const snug_tally got = encode_with(&tested, type, values[0], count, codes[0]);
            const snug_tally wanted = encode_with(&portable, type, values[0], count, codes[1]);
            if (!got.refused) assert_memory_equal(codes[0], codes[1], ROOM);
            assert_int_equal(got.clipped, wanted.clipped);
            assert_int_equal(got.refused, wanted.refused);
        }
}

typedef struct {
    double scaled[SNUG_TILE], scaled_in_f32[SNUG_TILE], unscaled[SNUG_TILE];
    double lows[SNUG_TILE], highs[SNUG_TILE], sums[3];
} real_results;

static void compute_with(const snug_kernels *kernels, double inputs[3][SNUG_TILE], int64_t groups,
                         int64_t length, real_results *results) {
    const int64_t count = groups * length;
    float narrow[3][SNUG_TILE];
    *results = (real_results){0};
    for (int i = 0; i < 3; i++) kernels->narrow(inputs[i], SNUG_TILE, narrow[i]);
    kernels->scale_f32(narrow[0], groups, length, narrow[1], narrow[2]);
    kernels->widen(narrow[0], count, results->scaled_in_f32);
    memcpy(results->scaled, inputs[0], sizeof inputs[0]);
    kernels->scale_f64(results->scaled, groups, length, inputs[1], inputs[2]);
    memcpy(results->unscaled, inputs[0], sizeof inputs[0]);
    kernels->unscale(results->unscaled, groups, length, inputs[1], inputs[2]);
    kernels->widen_ranges(inputs[0], groups, length, results->lows, results->highs);
    results->sums[0] = kernels->sum_squared_differences(inputs[0], inputs[1], count);
    results->sums[1] = kernels->sum_absolute_differences(inputs[0], inputs[1], count);
    results->sums[2] = kernels->sum_products(inputs[0], inputs[1], count);
}

static void scales_and_sums_match_portable(void **state) {
    choose(state);
    static double inputs[3][SNUG_TILE];
    static real_results got, wanted;
    for (int trial = 0; trial < TRIALS; trial++) {
        const int64_t length = trial % 3 ? 1 + random_below(70) : 1;
        const int64_t groups = random_below(SNUG_TILE / length);
        for (int i = 0; i < 3; i++) fill_reals(inputs[i], SNUG_TILE, trial % 2);
        compute_with(&tested, inputs, groups, length, &got);
        compute_with(&portable, inputs, groups, length, &wanted);
        assert_same_reals((double *)&got, (double *)&wanted, sizeof got / sizeof(double));
    }
}

/* ---- Products. Floats are small integers, so that every order of summing gives one answer. ----
 */

enum { MAX_BYTES = 1280, OPERANDS = SNUG_MAX_TILE_ROWS + SNUG_MAX_TILE_QUERIES };

typedef struct {
    snug_product_id id;
    int64_t bytes;
    _Alignas(SNUG_LINE_BYTES) uint8_t operand[OPERANDS][MAX_BYTES]; /* rows, then queries */
} product_case;

static bool has_floats(snug_product_id id) { return id == SNUG_FLOAT_DOT || id == SNUG_FLOAT_MIN; }

static double element(const product_case *test, int operand, int64_t i) {
    float value;
    if (has_floats(test->id)) return memcpy(&value, test->operand[operand] + 4 * i, 4), value;
    const bool is_dot = test->id == SNUG_BYTE_DOT || test->id == SNUG_NIBBLE_DOT;
    const int byte = test->operand[operand][i];
    return is_dot && operand >= SNUG_MAX_TILE_ROWS && byte > 127 ? byte - 256 : byte;
}

static int64_t elements(const product_case *test) {
    return test->bytes / (has_floats(test->id) ? 4 : 1);
}

static void make_case(product_case *test, snug_product_id id, int trial) {
    memset(test, 0, sizeof *test);
    test->id = id;
    test->bytes =
        has_floats(id) ? 4 + 4 * random_below(MAX_BYTES / 4) : 1 + random_below(MAX_BYTES);
    for (int operand = 0; operand < OPERANDS; operand++) {
        uint8_t *bytes = test->operand[operand];
        const bool is_row = operand < SNUG_MAX_TILE_ROWS;
        const uint8_t extreme_queries[] = {0x80, 0x7F, 0xFF, 0};
        fill_random(bytes, test->bytes);
        if (trial < 8) memset(bytes, is_row ? 0xFF : extreme_queries[trial % 4], test->bytes);
        for (int64_t i = 0; i < elements(test); i++) {
            if (id == SNUG_NIBBLE_DOT && is_row) bytes[i] &= 15;
            if (has_floats(id)) memcpy(bytes + 4 * i, &(float){(float)random_below(201) - 100}, 4);
        }
    }
}

static double expected_sum(const product_case *test, int row, int query) {
    double sum = 0;
    for (int64_t i = 0; i < elements(test); i++) {
        const double a = element(test, row, i), b = element(test, SNUG_MAX_TILE_ROWS + query, i);
        if (test->id == SNUG_BIT_XOR)
            sum += __builtin_popcount((unsigned)a ^ (unsigned)b);
        else
            sum += test->id == SNUG_FLOAT_MIN || test->id == SNUG_BYTE_MIN ? fmin(a, b) : a * b;
    }
    return sum;
}

static void assert_moments(const product_case *test, int row, snug_moments got) {
    snug_moments wanted = {0};
    for (int64_t i = 0; i < elements(test) && test->id != SNUG_BIT_XOR; i++) {
        const double value = element(test, row, i);
        wanted.sum += value, wanted.magnitudes += fabs(value), wanted.squares += value * value;
    }
    assert_true(got.sum == wanted.sum && got.magnitudes == wanted.magnitudes);
    assert_true(got.squares == wanted.squares);
}

static void check_tile(const product_case *test, const snug_product *product) {
    enum { STRIDE = 2 * MAX_BYTES / 4 };
    static _Alignas(SNUG_LINE_BYTES) int32_t spread[OPERANDS][STRIDE];
    static _Alignas(SNUG_LINE_BYTES) int32_t panel[STRIDE * SNUG_MAX_TILE_QUERIES];
    _Alignas(SNUG_LINE_BYTES) int32_t sums[SNUG_MAX_TILE_ROWS * SNUG_MAX_TILE_QUERIES];
    for (int i = 0; i < OPERANDS; i++) {
        memcpy(spread[i], test->operand[i], MAX_BYTES);
        if (product->spread_row)
            (i < SNUG_MAX_TILE_ROWS ? product->spread_row : product->spread_query)(
                test->operand[i], MAX_BYTES, (uint8_t *)spread[i]);
    }
    const int64_t words = snug_divide_up(test->bytes * (product->spread_row ? 2 : 1), 4);
    for (int64_t word = 0; word < words; word++)
        for (int q = 0; q < product->queries; q++)
            panel[word * product->queries + q] = spread[SNUG_MAX_TILE_ROWS + q][word];
    product->tile(spread[0], STRIDE, panel, words, sums);
    for (int i = 0; i < product->rows * product->queries; i++) {
        const double got = has_floats(test->id) ? snug_f32_from_bits(sums[i]) : (double)sums[i];
        assert_true(got == expected_sum(test, i / product->queries, i % product->queries));
    }
}

static void check_stream(const product_case *test, const snug_product *product) {
    static _Alignas(SNUG_LINE_BYTES) const float origin[MAX_BYTES / 4];
    const int64_t bytes = SNUG_MAX_TILE_ROWS * test->bytes + SNUG_LINE_BYTES;
    uint8_t *room = snug_alloc(1 + bytes, 1), *rows = room + 1;
    assert_non_null(room);
    memset(rows, 0xFF, bytes);
    for (int r = 0; r < SNUG_MAX_TILE_ROWS; r++)
        memcpy(rows + r * test->bytes, test->operand[r], test->bytes);
    double sums[SNUG_MAX_TILE_ROWS];
    snug_moments moments[SNUG_MAX_TILE_ROWS];
    product->stream(&(snug_stream){rows, SNUG_MAX_TILE_ROWS, test->bytes, origin, 0, test->bytes},
                    (const int32_t *)test->operand[SNUG_MAX_TILE_ROWS], sums, moments);
    snug_free(room);
    for (int r = 0; r < SNUG_MAX_TILE_ROWS; r++) {
        assert_true(sums[r] == expected_sum(test, r, 0));
        assert_moments(test, r, moments[r]);
    }
    _Alignas(SNUG_LINE_BYTES) float copy[MAX_BYTES / 4];
    memcpy(copy, test->operand[0], MAX_BYTES);
    if (has_floats(test->id))
        assert_moments(test, 0, tested.centre_floats(copy, origin, MAX_BYTES / 4));
    else if (test->id != SNUG_BIT_XOR)
        assert_moments(test, 0, tested.measure_bytes(test->operand[0], MAX_BYTES));
}

static void products_match_plain_arithmetic(void **state) {
    choose(state);
    static product_case test;
    for (int id = 0; id < SNUG_PRODUCT_COUNT; id++)
        for (int trial = 0; trial < 24; trial++) {
            make_case(&test, id, trial);
            check_tile(&test, &tested.products[id]);
            check_stream(&test, &tested.products[id]);
        }
}

static float small_integer(void) { return (float)random_below(7) - 3; }

static void check_screen(snug_product_id id, bool all_fail) {
    const snug_product *product = &tested.products[id];
    const float offsets = has_floats(id) ? 0 : 1;
    _Alignas(SNUG_LINE_BYTES) int32_t sums[SNUG_MAX_TILE_ROWS * SNUG_MAX_TILE_QUERIES] = {0};
    snug_row_terms rows[SNUG_MAX_TILE_ROWS] = {0};
    snug_panel_terms queries = {0};
    uint64_t got[SNUG_MAX_TILE_ROWS], wanted[SNUG_MAX_TILE_ROWS] = {0}, any = 0;
    for (int q = 0; q < product->queries; q++) {
        queries.product[q] = small_integer();
        queries.first[q] = small_integer() * offsets;
        queries.second[q] = small_integer() * offsets;
        queries.limit[q] = all_fail ? -100 : random_below(9) ? small_integer() : NAN;
    }
    for (int r = 0; r < product->rows; r++) {
        rows[r] =
            (snug_row_terms){small_integer(), small_integer(), small_integer(), small_integer()};
        for (int q = 0; q < product->queries; q++) {
            const float sum = small_integer();
            sums[r * product->queries + q] =
                has_floats(id) ? (int32_t)snug_f32_bits(sum) : (int32_t)sum;
            const float bound = rows[r].bias + rows[r].product * queries.product[q] * sum +
                                rows[r].first * queries.first[q] +
                                rows[r].second * queries.second[q];
            wanted[r] |= (uint64_t) !((id == SNUG_BIT_XOR ? sum : bound) > queries.limit[q]) << q;
        }
        any |= wanted[r];
    }
    assert_int_equal(product->screen(sums, rows, &queries, got), any != 0);
    if (any) assert_memory_equal(got, wanted, product->rows * sizeof *got);
}

static void screens_pass_bounds_that_are_not_above_the_limit(void **state) {
    choose(state);
    for (int id = 0; id < SNUG_PRODUCT_COUNT; id++)
        for (int trial = 0; trial < TRIALS; trial++) check_screen(id, trial % 10 == 0);
}

int main(void) {
    int failed = 0;
    for (const snug_isa *isa = snug_isas; isa->name; isa++) {
        void *name = (void *)isa->name;
        const struct CMUnitTest own[] = {
            cmocka_unit_test_prestate(products_match_plain_arithmetic, name),
            cmocka_unit_test_prestate(screens_pass_bounds_that_are_not_above_the_limit, name),
        };
        const struct CMUnitTest compared[] = {
            cmocka_unit_test_prestate(codecs_match_portable, name),
            cmocka_unit_test_prestate(scales_and_sums_match_portable, name),
        };
        failed += cmocka_run_group_tests_name(isa->name, own, NULL, NULL);
        if (isa != snug_isas)
            failed += cmocka_run_group_tests_name(isa->name, compared, NULL, NULL);
    }
    return failed != 0;
}
