/* The tiles, streams and screens of search, with the operands at their extremes as well as at
 * random. Floats are small integers, so that every order of summing gives one answer. */
#include "cases.h"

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

static void make_case(product_case *test, snug_product_id id, int round) {
    memset(test, 0, sizeof *test);
    test->id = id;
    test->bytes = has_floats(id) ? 4 * random_in(1, MAX_BYTES / 4) : random_in(1, MAX_BYTES);
    for (int operand = 0; operand < OPERANDS; operand++) {
        uint8_t *bytes = test->operand[operand];
        const bool is_row = operand < SNUG_MAX_TILE_ROWS;
        const uint8_t extreme_queries[] = {0x80, 0x7F, 0xFF, 0};
        fill_random(bytes, test->bytes);
        if (round < 8) memset(bytes, is_row ? 0xFF : extreme_queries[round % 4], test->bytes);
        for (int64_t i = 0; i < elements(test); i++) {
            if (id == SNUG_NIBBLE_DOT && is_row) bytes[i] &= 15;
            if (has_floats(id)) memcpy(bytes + 4 * i, &(float){(float)random_in(-100, 100)}, 4);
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

static void check_moments(const product_case *test, int row, snug_moments got) {
    snug_moments wanted = {0};
    for (int64_t i = 0; i < elements(test) && test->id != SNUG_BIT_XOR; i++) {
        const double value = element(test, row, i);
        wanted.sum += value, wanted.magnitudes += fabs(value), wanted.squares += value * value;
    }
    CHECK(got.sum == wanted.sum && got.magnitudes == wanted.magnitudes);
    CHECK(got.squares == wanted.squares);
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
        CHECK(got == expected_sum(test, i / product->queries, i % product->queries));
    }
}

static void check_stream(const product_case *test, const snug_product *product) {
    static _Alignas(SNUG_LINE_BYTES) const float origin[MAX_BYTES / 4];
    const int64_t bytes = SNUG_MAX_TILE_ROWS * test->bytes + SNUG_LINE_BYTES;
    uint8_t *rows = fenced_bytes(bytes);
    memset(rows, 0xFF, bytes);
    for (int r = 0; r < SNUG_MAX_TILE_ROWS; r++)
        memcpy(rows + r * test->bytes, test->operand[r], test->bytes);
    double sums[SNUG_MAX_TILE_ROWS];
    snug_moments moments[SNUG_MAX_TILE_ROWS];
    product->stream(&(snug_stream){rows, SNUG_MAX_TILE_ROWS, test->bytes, origin, 0, test->bytes},
                    (const int32_t *)test->operand[SNUG_MAX_TILE_ROWS], sums, moments);
    for (int r = 0; r < SNUG_MAX_TILE_ROWS; r++) {
        CHECK(sums[r] == expected_sum(test, r, 0));
        check_moments(test, r, moments[r]);
    }
    _Alignas(SNUG_LINE_BYTES) float copy[MAX_BYTES / 4];
    memcpy(copy, test->operand[0], MAX_BYTES);
    if (has_floats(test->id))
        check_moments(test, 0, tested.centre_floats(copy, origin, MAX_BYTES / 4));
    else if (test->id != SNUG_BIT_XOR)
        check_moments(test, 0, tested.measure_bytes(test->operand[0], MAX_BYTES));
}

static void bytes_dot_shorts_is_exact(void) {
    const int64_t count = 16 * random_in(0, 16);
    uint8_t *bytes = fenced_bytes(count);
    int16_t shorts[256];
    int32_t wanted = 0;
    for (int64_t i = 0; i < count; i++) {
        bytes[i] = (uint8_t)(trial() % 4 ? random_in(0, 255) : 255);
        shorts[i] = (int16_t)(trial() % 4 ? random_in(-128, 127) : -128);
        wanted += bytes[i] * shorts[i];
    }
    CHECK(tested.bytes_dot_shorts(bytes, shorts, count) == wanted);
}

static void products_match_plain_arithmetic(void) {
    static product_case test;
    const snug_product_id id = trial() % SNUG_PRODUCT_COUNT;
    make_case(&test, id, trial() / SNUG_PRODUCT_COUNT);
    check_tile(&test, &tested.products[id]);
    check_stream(&test, &tested.products[id]);
}

static void screens_pass_bounds_that_are_not_above_the_limit(void) {
    const snug_product_id id = trial() % SNUG_PRODUCT_COUNT;
    const bool all_fail = one_in(10);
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
        queries.limit[q] = all_fail ? -100 : one_in(9) ? NAN : small_integer();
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
    CHECK(product->screen(sums, rows, &queries, got) == (any != 0));
    if (any) CHECK(memcmp(got, wanted, product->rows * sizeof *got) == 0);
}

const test_case search_kernel_cases[] = {
    CASE(bytes_dot_shorts_is_exact, 20),
    CASE(products_match_plain_arithmetic, 16 * SNUG_PRODUCT_COUNT),
    CASE(screens_pass_bounds_that_are_not_above_the_limit, 60 * SNUG_PRODUCT_COUNT),
    {NULL, NULL, 0},
};
