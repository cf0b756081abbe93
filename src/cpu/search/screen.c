/* Chooses the narrowest packing that suits every tensor of a search. */
#include "cpu/search/screen.h"

#include "cpu/values.h"

#include <math.h>

enum {
    MAX_BYTE_DIMENSIONS = 1 << 16,  /* 255 * 128 * this fits an i32 */
    MAX_FLOAT_DIMENSIONS = 1 << 18, /* beyond it, f32 sums are too rough to screen with */
    MAX_ROW_BITS = 1 << 26
};

static bool has_one_scale_a_row(const snug_tensor *tensor) {
    const snug_mapping *mapping = &tensor->mapping;
    for (int axis = 1; axis < tensor->layout.rank; axis++)
        if (mapping->group[axis] != 0) return false;
    return !mapping->table && !mapping->normalized && !mapping->has_missing;
}

/* Bytes cannot be centred, so they screen badly far from the origin. The first row is a guide. */
static bool is_far_from_origin(const snug_tensor *tensor) {
    double scale, offset;
    snug_read_per_group(&tensor->mapping, tensor->mapping.scale, 1, 0, 1, &scale);
    snug_read_per_group(&tensor->mapping, tensor->mapping.offset, 0, 0, 1, &offset);
    return fabs(offset) > fabs(scale) * (16 << tensor->type->info.bits);
}

static bool packs_as_bytes(const snug_search *search, const snug_tensor *tensor) {
    const snug_type_info *type = &tensor->type->info, *query_type = &search->queries->type->info;
    if (!snug_type_is_integer(type) || type->bits > 8 || search->dimensions > MAX_BYTE_DIMENSIONS)
        return false;
    if (search->metric == SNUG_L1)
        return !tensor->mapped && (type->lowest < 0) == (query_type->lowest < 0);
    return has_one_scale_a_row(tensor) && !is_far_from_origin(tensor);
}

static bool packs_as_bits(const snug_search *search, const snug_tensor *tensor) {
    const int bits = tensor->type->info.bits;
    return bits == search->queries->type->info.bits && !tensor->mapping.has_missing &&
           search->dimensions * bits <= MAX_ROW_BITS;
}

/* What holds for all the tensors of a search. */
typedef struct {
    bool as_bytes, as_bits, integers, fit_f32, rows_are_nibbles;
} common_traits;

static common_traits find_traits(const snug_search *search) {
    common_traits all = {true, true, true, true, true};
    for (int64_t i = -1; i < search->shard_count; i++) {
        const snug_tensor *tensor = i < 0 ? search->queries : search->shards[i].rows;
        all.as_bytes &= packs_as_bytes(search, tensor);
        all.as_bits &= packs_as_bits(search, tensor);
        all.integers &= snug_tensor_is_integer(tensor);
        all.fit_f32 &= snug_tensor_fits_f32(tensor);
        all.rows_are_nibbles &= i < 0 || tensor->type->precision <= 4;
    }
    return all;
}

snug_screen snug_screen_plan(const snug_search *search) {
    snug_screen screen = {.search = search, .kernels = snug_cpu_kernels()};
    if (search->dimensions == 0 || search->candidates) return screen;
    const common_traits all = find_traits(search);
    const bool is_l1 = search->metric == SNUG_L1;
    snug_product_id product;
    int64_t element_bits;
    if (search->metric == SNUG_HAMMING) {
        if (!all.as_bits) return screen;
        screen.packing = SNUG_BITS;
        screen.sums_are_exact = true;
        product = SNUG_BIT_XOR;
        element_bits = search->queries->type->info.bits;
    } else if (all.as_bytes) {
        screen.packing = SNUG_BYTES;
        screen.sums_are_exact = all.integers;
        product = is_l1 ? SNUG_BYTE_MIN : all.rows_are_nibbles ? SNUG_NIBBLE_DOT : SNUG_BYTE_DOT;
        element_bits = 8;
    } else {
        if (search->dimensions > MAX_FLOAT_DIMENSIONS) return screen;
        screen.packing = SNUG_FLOATS;
        screen.needs_f64 = !all.fit_f32;
        product = is_l1 ? SNUG_FLOAT_MIN : SNUG_FLOAT_DOT;
        element_bits = 32;
    }
    screen.product = &screen.kernels->products[product];
    screen.row_bytes = snug_divide_up(search->dimensions * element_bits, 8);
    screen.padded_bytes = snug_round_up(screen.row_bytes, SNUG_LINE_BYTES);
    const int64_t growth = screen.product->spread_row ? 2 : 1;
    screen.words = snug_divide_up(screen.row_bytes * growth, 4);
    screen.stride = screen.padded_bytes * growth / 4;
    const int64_t roundings = 16 + (screen.packing == SNUG_FLOATS ? search->dimensions : 0);
    screen.margin = 4 * (double)roundings * 0x1p-24;
    return screen;
}
