/* What matrix products need besides the tiles that they share with search. */
#include "cases.h"

enum { MOST = 70, MOST_LINE = 1024 };

static void f64_tiles_match_plain_arithmetic(void) {
    const int64_t rows = tested.matmul.f64.rows, columns = tested.matmul.f64.columns;
    const int64_t steps = random_in(1, MOST);
    _Alignas(SNUG_LINE_BYTES) double left[SNUG_MAX_TILE_ROWS][MOST];
    _Alignas(SNUG_LINE_BYTES) double panel[MOST * SNUG_MAX_TILE_QUERIES];
    _Alignas(SNUG_LINE_BYTES) double tile[SNUG_MAX_TILE_ROWS * SNUG_MAX_TILE_QUERIES];
    double sums[SNUG_MAX_TILE_ROWS][MOST] = {{0}};
    for (int64_t k = 0; k < steps; k++) {
        for (int64_t r = 0; r < rows; r++) left[r][k] = small_integer();
        for (int64_t c = 0; c < columns; c++) panel[k * columns + c] = small_integer();
    }
    tested.matmul.f64.tile((int32_t *)left, (int64_t)2 * MOST, (int32_t *)panel, steps,
                           (int32_t *)tile);
    for (int twice = 0; twice < 2; twice++) tested.matmul.add_f64(tile, rows, columns, sums, MOST);
    for (int64_t r = 0; r < rows; r++)
        for (int64_t c = 0; c < MOST; c++) {
            double wanted = 0;
            for (int64_t k = 0; k < steps && c < columns; k++)
                wanted += 2 * left[r][k] * panel[k * columns + c];
            CHECK(sums[r][c] == wanted);
        }
}

/* The first trial fills both 16-bit halves of every sum. */
static void short_tiles_match_plain_arithmetic(void) {
    enum { STEPS = 256, LARGEST = 7, LEAST = -9 };
    const snug_tiler tiler = tested.matmul.shorts;
    if (!tiler.tile) return;
    const int64_t steps = trial() ? random_in(1, STEPS) : STEPS;
    _Alignas(SNUG_LINE_BYTES) uint8_t rows[SNUG_MAX_TILE_ROWS][STEPS][4];
    _Alignas(SNUG_LINE_BYTES) int8_t panel[STEPS * SNUG_MAX_TILE_QUERIES][4];
    _Alignas(SNUG_LINE_BYTES) int32_t tile[SNUG_MAX_TILE_ROWS * SNUG_MAX_TILE_QUERIES];
    for (int64_t k = 0; k < 4 * steps; k++) {
        for (int r = 0; r < tiler.rows; r++)
            rows[r][k / 4][k % 4] = (uint8_t)(trial() ? random_in(0, LARGEST) : LARGEST);
        for (int c = 0; c < tiler.columns; c++)
            panel[k / 4 * tiler.columns + c][k % 4] =
                (int8_t)(trial() ? random_in(LEAST, -LEAST) : LEAST);
    }
    tiler.tile((int32_t *)rows, STEPS, (int32_t *)panel, steps, tile);
    for (int r = 0; r < tiler.rows; r++)
        for (int c = 0; c < tiler.columns; c++) {
            int32_t wanted = 0;
            for (int64_t k = 0; k < 4 * steps; k++)
                wanted += rows[r][k / 4][k % 4] * panel[k / 4 * tiler.columns + c][k % 4];
            CHECK(tile[r * tiler.columns + c] == wanted);
        }
}

static void integer_tiles_are_added_exactly(void) {
    int32_t tile[SNUG_MAX_TILE_QUERIES];
    double sums[SNUG_MAX_TILE_QUERIES];
    fill_random(tile, sizeof tile);
    for (int c = 0; c < SNUG_MAX_TILE_QUERIES; c++) sums[c] = c;
    tested.matmul.add_i32_to_f64(tile, 1, SNUG_MAX_TILE_QUERIES, sums, 0);
    for (int c = 0; c < SNUG_MAX_TILE_QUERIES; c++) CHECK(sums[c] == (double)tile[c] + c);
}

static void transposes_move_every_element(void) {
    const int64_t size = trial() % 2 ? 8 : 4;
    const int64_t rows = random_in(1, MOST), columns = random_in(1, MOST);
    uint8_t *from = fenced_bytes(rows * columns * size), *to = fenced_bytes(rows * columns * size);
    fill_random(from, rows * columns * size);
    (size == 8 ? tested.matmul.transpose_64 : tested.matmul.transpose_32)(from, columns, rows,
                                                                          columns, to, rows);
    for (int64_t i = 0; i < rows; i++)
        for (int64_t j = 0; j < columns; j++)
            CHECK(memcmp(to + (j * rows + i) * size, from + (i * columns + j) * size, size) == 0);
}

/* ---- Lines ---- */

/* Random codes whose values, which it also gives, are far from overflow. */
static snug_line random_line(const snug_type_row *type, float *values) {
    const snug_codec *codec = &portable.codecs[type->codec];
    const int64_t unit = snug_max(type->info.block_length, 8), least = snug_max(unit, 32);
    const int64_t count = least * random_in(1, MOST_LINE / least);
    const int64_t unit_bytes = snug_type_bits(&type->info, unit) / 8;
    uint8_t *codes = fenced_bytes(count / unit * unit_bytes);
    for (int64_t done = 0; done < count;) {
        uint8_t *next = codes + done / unit * unit_bytes;
        fill_random(next, unit_bytes);
        codec->decode_f32(&type->info, next, unit, values + done);
        bool are_modest = true;
        for (int64_t i = done; i < done + unit; i++) are_modest &= fabsf(values[i]) < 1e30f;
        if (are_modest) done += unit;
    }
    return (snug_line){&type->info, codes, count, 0};
}

/* A vector with a single 1 picks out one value, in whatever order the sum is taken. */
static void check_line(const snug_line_kernels *kernels, const snug_line *line,
                       const float *values) {
    float vector[MOST_LINE] = {0}, sums[MOST_LINE] = {0};
    for (int pick = 0; pick < 16; pick++) {
        const int64_t place = random_in(0, line->count - 1);
        double total = 0;
        vector[place] = 1;
        CHECK(kernels->dot(line, vector, &total) && total == values[place]);
        vector[place] = 0;
    }
    if (!kernels->add_multiple) return;
    for (int twice = 0; twice < 2; twice++) kernels->add_multiple(line, &(float){2}, sums);
    for (int64_t i = 0; i < MOST_LINE; i++) CHECK(sums[i] == (i < line->count ? 4 * values[i] : 0));
}

static void check_four_lines(const snug_type_row *type) {
    float values[4][MOST_LINE], vector[MOST_LINE] = {0};
    const uint8_t *codes[4];
    int64_t count = MOST_LINE;
    for (int i = 0; i < 4; i++) {
        const snug_line line = random_line(type, values[i]);
        codes[i] = line.codes;
        count = snug_min(count, line.count);
    }
    for (int64_t place = 0; place < count; vector[place++] = 0) {
        double totals[4];
        vector[place] = 1;
        tested.matmul.lines[type->codec].dot_four(codes, count, vector, totals);
        for (int i = 0; i < 4; i++) CHECK(totals[i] == values[i][place]);
    }
    const float factors[] = {2, -0.3f, 0.5f, 3};
    float sums[MOST_LINE] = {0};
    tested.matmul.lines[type->codec].add_four(codes, count, factors, sums);
    for (int64_t place = 0; place < MOST_LINE; place++) {
        float wanted = 0;
        for (int i = 0; i < 4 && place < count; i++)
            wanted = fmaf(factors[i], values[i][place], wanted);
        CHECK(sums[place] == wanted);
    }
}

static void check_scaled_line(const snug_type_row *type) {
    float values[MOST_LINE], scales[MOST_LINE / 32], offsets[MOST_LINE / 32];
    snug_scaled_line scaled = {random_line(type, values), 32, scales, offsets};
    if (scaled.line.count % 64 == 0) scaled.group_length = 64;
    for (int group = 0; group < MOST_LINE / 32; group++)
        scales[group] = (float)random_real(-1, 1), offsets[group] = (float)random_real(-9, 9);
    for (int64_t i = 0; i < scaled.line.count; i++)
        values[i] =
            fmaf(values[i], scales[i / scaled.group_length], offsets[i / scaled.group_length]);
    check_line(&tested.matmul.scaled_lines[type->codec], &scaled.line, values);
}

static void check_look_up(void) {
    const int bits = 1 << trial() % 3;
    const int64_t count = 32 * random_in(1, MOST_LINE / 32);
    uint8_t *codes = fenced_bytes(count * bits / 8);
    float table[16], values[MOST_LINE];
    fill_random(codes, count * bits / 8);
    for (int i = 0; i < 16; i++) table[i] = (float)random_real(-1, 1);
    tested.matmul.look_up(bits, codes, count, table, values);
    for (int64_t i = 0; i < count; i++)
        CHECK(values[i] == table[codes[i * bits / 8] >> i * bits % 8 & ((1 << bits) - 1)]);
}

static void lines_match_their_decoded_values(void) {
    float values[MOST_LINE];
    if (tested.matmul.look_up) check_look_up();
    for (const snug_type_row *type = snug_types; type < snug_types + SNUG_TYPE_LIMIT; type++) {
        const snug_line_kernels *kernels = &tested.matmul.lines[type->codec];
        if (!type->info.name || !kernels->dot || type->codec == SNUG_CODEC_F64) continue;
        note("%s", type->info.name);
        const snug_line line = random_line(type, values);
        check_line(kernels, &line, values);
        if (kernels->dot_four) check_four_lines(type);
        if (tested.matmul.scaled_lines[type->codec].dot) check_scaled_line(type);
    }
}

const test_case matmul_kernel_cases[] = {
    CASE(f64_tiles_match_plain_arithmetic, 10), CASE(short_tiles_match_plain_arithmetic, 10),
    CASE(integer_tiles_are_added_exactly, 4),   CASE(transposes_move_every_element, 20),
    CASE(lines_match_their_decoded_values, 6),  {NULL, NULL, 0},
};
