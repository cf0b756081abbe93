/* The general method. For each stretch of steps, the right operand is decoded into panels that stay
 * in L2, and the left one into rows, of which a tile's worth stays in L1 and meets every panel. */
#include "cpu/matmul/plan.h"

#include "core/error.h"
#include "cpu/cpu.h"

#include <math.h>
#include <string.h>

enum {
    STRETCH_UNITS = 256,
    STRIPE_ROWS = 48, /* packed at once, in whole tiles, if rows are what lies densely */
    MOST_ROWS = 1056,
    /* With fewer columns, packing the rows again costs more than reading panels from L3. */
    LEAST_PANEL_BYTES = 512 << 10,
    LEAST_PART_STEPS = 4096
};

typedef struct {
    snug_tiler tiler;
    snug_tile_adder add;
    snug_type sum_type;
    snug_form left, right;
} tiling;

static bool fits_a_byte(const snug_tensor *tensor) {
    return snug_tensor_is_integer(tensor) && tensor->type->info.bits <= 8;
}

/* Byte tiles take unsigned rows and signed panels, so other values are shifted into range. */
static tiling byte_tiling(const snug_plan *plan) {
    const snug_type_info *left = &plan->left.lines->type->info;
    const snug_type_info *right = &plan->right.lines->type->info;
    const snug_matmul_kernels *own = &plan->kernels->matmul;
    tiling how = {.tiler = own->shorts,
                  .add = own->add_i32_to_f64,
                  .sum_type = SNUG_F64,
                  .left = {.type = SNUG_U8, .added = (int)-left->lowest},
                  .right = {.type = SNUG_U8, .added = right->highest > INT8_MAX ? INT8_MIN : 0}};
    const double span = left->highest - left->lowest;
    const double largest_product = span * fmax(right->highest, -right->lowest);
    if (how.tiler.tile && 2 * STRETCH_UNITS * largest_product <= INT16_MAX) return how;
    const snug_product *product =
        &plan->kernels->products[span < 16 ? SNUG_NIBBLE_DOT : SNUG_BYTE_DOT];
    how.left.spread = product->spread_row;
    how.right.spread = product->spread_query;
    how.tiler = (snug_tiler){product->rows, product->queries, product->tile};
    return how;
}

static tiling tiling_for(const snug_plan *plan) {
    if (fits_a_byte(plan->left.lines) && fits_a_byte(plan->right.lines)) return byte_tiling(plan);
    const snug_matmul_kernels *own = &plan->kernels->matmul;
    const snug_product *f32 = &plan->kernels->products[SNUG_FLOAT_DOT];
    const snug_form form = {.type = plan->real_type};
    if (plan->real_type == SNUG_F32)
        return (tiling){{f32->rows, f32->queries, f32->tile}, own->add_f32, SNUG_F32, form, form};
    return (tiling){own->f64, own->add_f64, SNUG_F64, form, form};
}

/* Undoing a shift of one operand needs the sums of the other's rows. They come from a further row
 * of ones in the shifted operand. */
static int64_t with_ones(int64_t rows, snug_form form) { return rows + (form.added != 0); }

/* ---- Room ---- */

typedef struct {
    int64_t units, row_stride, stripe_rows;
    int64_t stripe_at, spare_at, bytes; /* the panels come first */
} arrangement;

static arrangement arrange(const snug_plan *plan, const tiling *how, int64_t rows,
                           int64_t columns) {
    const int64_t depth = snug_divide_up(plan->left.depth, snug_steps_in_unit(how->left));
    const int64_t bytes = snug_unit_bytes(how->left);
    arrangement room = {.units = snug_min(depth, STRETCH_UNITS),
                        .stripe_rows = snug_round_up(STRIPE_ROWS, how->tiler.rows)};
    /* Rows a power of two apart would crowd into a few sets of the cache. */
    room.row_stride = room.units + (room.units == STRETCH_UNITS ? SNUG_LINE_BYTES / bytes : 0);
    if (plan->left.across) room.stripe_rows = snug_round_up(rows + 1, how->tiler.rows);
    const int64_t panel_units = snug_round_up(columns + 1, how->tiler.columns) * room.units;
    room.stripe_at = snug_round_up(panel_units * bytes, SNUG_LINE_BYTES);
    room.spare_at =
        room.stripe_at + snug_round_up(room.stripe_rows * room.row_stride * bytes, SNUG_LINE_BYTES);
    room.bytes = room.spare_at + snug_max(snug_packing_bytes(&plan->left, rows, room.units),
                                          snug_packing_bytes(&plan->right, columns, room.units));
    return room;
}

static snug_room room_for(const snug_plan *plan, int64_t rows, int64_t columns) {
    const tiling how = tiling_for(plan);
    const int64_t stride = snug_round_up(with_ones(columns, how.right), how.tiler.columns);
    return (snug_room){snug_round_up(with_ones(rows, how.left), how.tiler.rows) * stride, stride, 1,
                       arrange(plan, &how, rows, columns).bytes};
}

/* ---- Summing ---- */

typedef struct {
    const snug_box *box;
    tiling how;
    arrangement room;
    snug_window left, right; /* over the stretch at hand */
    int64_t units;
} stretch;

static void fill_with_ones(const stretch *at, int32_t *words, int64_t stride) {
    const int32_t ones = at->how.left.spread ? 0x00010001 : 0x01010101;
    for (int64_t unit = 0; unit < at->units; unit++) words[unit * stride] = ones;
}

static void pack_right(const stretch *at) {
    const int64_t columns = at->right.rows.count, width = at->how.tiler.columns;
    int32_t *panels = (int32_t *)at->box->scratch;
    snug_pack_panels(at->right, at->how.right, width, panels, at->box->scratch + at->room.spare_at);
    if (at->how.right.added)
        fill_with_ones(at, panels + columns / width * width * at->units + columns % width, width);
}

static void pack_left(const stretch *at, int64_t first_row, int32_t *stripe) {
    snug_window window = at->left;
    window.rows = snug_piece(window.rows, first_row, at->room.stripe_rows);
    if (window.rows.count > 0)
        snug_pack_rows(window, at->how.left, at->room.row_stride, stripe,
                       at->box->scratch + at->room.spare_at);
    if (at->how.left.added && window.rows.count < at->room.stripe_rows)
        fill_with_ones(at, stripe + window.rows.count * at->room.row_stride, 1);
}

/* One tile's rows against the panels. */
static void multiply_rows(const stretch *at, int64_t row, const int32_t *rows) {
    const snug_box *box = at->box;
    const tiling *how = &at->how;
    const int64_t unit_words = snug_unit_bytes(how->left) / 4;
    const int64_t sum_bytes = how->sum_type == SNUG_F32 ? 4 : 8;
    int64_t columns = with_ones(at->right.rows.count, how->right);
    if (box->lower_half && !how->right.added) columns = snug_min(columns, row + how->tiler.rows);
    _Alignas(SNUG_LINE_BYTES) int32_t tile[SNUG_MAX_TILE_ROWS * SNUG_MAX_TILE_QUERIES];
    for (int64_t column = 0; column < columns; column += how->tiler.columns) {
        const int32_t *panel = (const int32_t *)box->scratch + column * at->units * unit_words;
        how->tiler.tile(rows, at->room.row_stride * unit_words, panel, at->units, tile);
        how->add(tile, how->tiler.rows, how->tiler.columns,
                 (uint8_t *)box->sums + (row * box->row_stride + column) * sum_bytes,
                 box->row_stride);
    }
}

static void multiply_stretch(const stretch *at) {
    const int64_t rows = with_ones(at->left.rows.count, at->how.left);
    const int64_t row_words = at->room.row_stride * snug_unit_bytes(at->how.left) / 4;
    int32_t *stripe = (int32_t *)(at->box->scratch + at->room.stripe_at);
    for (int64_t row = 0; row < rows; row += at->how.tiler.rows) {
        const int64_t place = row % at->room.stripe_rows;
        if (place == 0) pack_left(at, row, stripe);
        if (row == 0) pack_right(at); /* second, so that a long stripe does not evict it */
        multiply_rows(at, row, stripe + place * row_words);
    }
}

/* With a' = a + p and b' = b + q, the sum of ab is that of a'b' - q a' - p b' + pq. */
static void undo_shifts(const snug_box *box, double p, double q) {
    const int64_t rows = box->left.rows.count, columns = box->right.rows.count;
    const double *right_totals = (double *)box->sums + rows * box->row_stride;
    for (int64_t i = 0; i < rows; i++) {
        double *sums = (double *)box->sums + i * box->row_stride;
        const double of_row = q != 0 ? q * (p * (double)box->left.steps.count - sums[columns]) : 0;
        for (int64_t j = 0; j < columns; j++)
            sums[j] += of_row - (p != 0 ? p * right_totals[j] : 0);
    }
}

static snug_status sum_box(const snug_box *box) {
    stretch at = {.box = box, .how = tiling_for(box->plan)};
    at.room = arrange(box->plan, &at.how, box->left.rows.count, box->right.rows.count);
    const int64_t steps_in_unit = snug_steps_in_unit(at.how.left);
    for (int64_t done = 0; done < box->left.steps.count; done += at.left.steps.count) {
        at.left = snug_some_steps(box->left, done, STRETCH_UNITS * steps_in_unit);
        at.right = snug_some_steps(box->right, done, STRETCH_UNITS * steps_in_unit);
        at.units = snug_divide_up(at.left.steps.count, steps_in_unit);
        multiply_stretch(&at);
        SNUG_TRY(snug_box_advance(box, at.left.steps.count));
    }
    if (at.how.left.added || at.how.right.added)
        undo_shifts(box, at.how.left.added, at.how.right.added);
    return SNUG_OK;
}

snug_method snug_tiled_method(const snug_plan *plan) {
    const tiling how = tiling_for(plan);
    const int64_t panel_bytes = snug_max(snug_cpu_l2_bytes() * 3 / 5, LEAST_PANEL_BYTES);
    const int64_t columns = panel_bytes / STRETCH_UNITS / snug_unit_bytes(how.left);
    return (snug_method){.sum_type = how.sum_type,
                         .most_rows = MOST_ROWS,
                         .most_columns = columns,
                         .tile_columns = how.tiler.columns,
                         .least_steps = LEAST_PART_STEPS,
                         .room = room_for,
                         .sum = sum_box};
}
