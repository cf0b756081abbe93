/* Products in 8 bits, against portable C's rounding and decoders, with codes and multiples at their
 * extremes as well as at random. */
#include "cases.h"

enum { DEPTH = 512, GROUPS = DEPTH / SNUG_FAST_GROUP, COLUMNS = SNUG_FAST_TILE_COLUMNS };
enum { MAX_ROWS = 48 };

static float random_float(void) { return (float)random_real(-1, 1); }

/* ---- Rounding ---- */

static void rounding_is_to_the_nearest_multiple_at_every_size(void) {
    for (int exponent = -149; exponent <= 128; exponent++) {
        float values[SNUG_FAST_GROUP], largest = 0;
        for (int i = 0; i < SNUG_FAST_GROUP; i++) {
            values[i] = ldexpf(random_float(), exponent);
            largest = fmaxf(largest, fabsf(values[i]));
        }
        snug_rounded_group got;
        int8_t multiples[SNUG_FAST_GROUP];
        tested.fast.products[SNUG_CODEC_Q4_0].round(values, 1, &got, 1);
        CHECK(got.scale == snug_fast_round(values, multiples));
        CHECK(memcmp(got.multiples, multiples, sizeof multiples) == 0);
        CHECK(got.scale <= largest / 127 + FLT_TRUE_MIN);
        for (int i = 0; i < SNUG_FAST_GROUP; i++)
            CHECK(fabs((double)got.scale * multiples[i] - values[i]) <= 0.50001 * got.scale);
    }
}

static void ties_round_to_even_and_zeros_have_no_scale(void) {
    float values[SNUG_FAST_GROUP] = {-127, 0.5f, 1.5f, -2.5f, 126.5f};
    int8_t multiples[SNUG_FAST_GROUP];
    CHECK(snug_fast_round(values, multiples) == 1);
    CHECK(memcmp(multiples, ((int8_t[]){-127, 0, 2, -2, 126, 0}), 6) == 0);
    memset(values, 0, sizeof values);
    CHECK(snug_fast_round(values, multiples) == 0);
    CHECK(multiples[0] == 0);
}

/* ---- Products ---- */

typedef struct {
    const snug_type_row *type;
    int64_t rows, row_bytes;
    uint8_t *weights;
    float decoded[MAX_ROWS][DEPTH], values[COLUMNS][DEPTH];
    snug_rounded_group column[GROUPS], columns[GROUPS][COLUMNS];
} operands;

static bool is_modest(const float *values, int64_t count) {
    for (int64_t i = 0; i < count; i++)
        if (!(fabsf(values[i]) < 1e20f)) return false;
    return true;
}

/* In the first trials nearly every byte is one that holds extreme codes. */
static void fill_weights(operands *o) {
    static const uint8_t extremes[] = {0x00, 0xFF, 0x80, 0x7F, 0x77, 0x88};
    const snug_type_info *type = &o->type->info;
    for (int64_t first = 0; first < o->rows * DEPTH; first += type->block_length) {
        uint8_t *block = o->weights + snug_type_bits(type, first) / 8;
        float *decoded = o->decoded[first / DEPTH] + first % DEPTH;
        do {
            for (int i = 0; i < type->bits / 8; i++) {
                const bool may_be_scale = i < 4 || i >= 208;
                block[i] =
                    trial() < 12 && !may_be_scale ? extremes[trial() / 2] : (uint8_t)random_bits();
            }
            portable.codecs[o->type->codec].decode_f32(type, block, type->block_length, decoded);
        } while (!is_modest(decoded, type->block_length));
    }
}

static void fill_columns(operands *o) {
    const snug_fast_product *product = &tested.fast.products[o->type->codec];
    for (int c = 0; c < COLUMNS; c++) {
        for (int k = 0; k < DEPTH; k++)
            o->values[c][k] = trial() % 2 ? random_float() : c % 2 ? 1.0f : -1.0f;
        product->round(o->values[c], GROUPS, &o->columns[0][c], COLUMNS);
    }
    product->round(o->values[0], GROUPS, o->column, 1);
}

static void check_sums(const operands *o, int64_t rows, int64_t columns, const float *sums) {
    for (int64_t c = 0; c < columns; c++)
        for (int64_t r = 0; r < rows; r++) {
            double wanted = 0, size = 0;
            for (int k = 0; k < DEPTH; k++) {
                const snug_rounded_group *group = &o->columns[k / SNUG_FAST_GROUP][c];
                const double weight = (double)o->decoded[r][k] * group->scale;
                wanted += weight * group->multiples[k % SNUG_FAST_GROUP];
                size += fabs(weight) * 127;
            }
            if (!(fabs(sums[c * MAX_ROWS + r] - wanted) <= 2e-6 * size + 1e-40))
                FAIL("%s: %g, not %g", o->type->info.name, sums[c * MAX_ROWS + r], wanted);
        }
}

static void check_kernels(const operands *o, void *panel) {
    const snug_fast_product *product = &tested.fast.products[o->type->codec];
    const int64_t lanes = tested.fast.lanes, blocks = DEPTH / o->type->info.block_length;
    float sums[COLUMNS * MAX_ROWS] = {0};
    snug_fast_band band = {o->weights, o->row_bytes, o->row_bytes / blocks, blocks};
    for (int place = 0; place < tested.fast.panel_bands; place++) {
        band.first = o->weights + place * lanes * o->row_bytes;
        product->unpack(&band, place, panel);
    }
    product->tile(panel, o->columns[0], GROUPS, sums, MAX_ROWS);
    check_sums(o, o->rows, COLUMNS, sums);
    band.first = o->weights;
    memset(sums, 0xFF, sizeof sums);
    product->stream(&band, o->column, 1, sums, MAX_ROWS);
    check_sums(o, lanes, 1, sums);
    product->stream(&band, o->columns[0], COLUMNS, sums, MAX_ROWS);
    check_sums(o, lanes, COLUMNS, sums);
}

static void products_match_the_decoded_weights(void) {
    static operands o;
    /* Whole lines next to a page's edge are aligned. */
    void *panel = fenced_bytes((int64_t)GROUPS * tested.fast.panel_group_bytes);
    o.rows = (int64_t)tested.fast.lanes * tested.fast.panel_bands;
    for (o.type = snug_types; o.type < snug_types + SNUG_TYPE_LIMIT; o.type++) {
        if (!o.type->info.name || o.type->info.kind != SNUG_KIND_BLOCK) continue;
        o.row_bytes = snug_type_bits(&o.type->info, DEPTH) / 8;
        o.weights = fenced_bytes(o.rows * o.row_bytes);
        fill_weights(&o);
        fill_columns(&o);
        check_kernels(&o, panel);
    }
}

const test_case fast_kernel_cases[] = {
    CASE(ties_round_to_even_and_zeros_have_no_scale, 1),
    CASE(rounding_is_to_the_nearest_multiple_at_every_size, 1),
    CASE(products_match_the_decoded_weights, 16),
    {NULL, NULL, 0},
};
