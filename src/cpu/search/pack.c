/* Chooses how to pack the rows and queries of a search, and packs them. */
#include "cpu/search/screen.h"

#include "core/mapping.h"
#include "core/memory.h"
#include "cpu/codes.h"
#include "cpu/values.h"

#include <math.h>
#include <string.h>

enum {
    MAX_BYTE_DIMENSIONS = 1 << 16,  /* 255 * 128 * this fits an i32 */
    MAX_FLOAT_DIMENSIONS = 1 << 18, /* beyond it, f32 sums are too rough to screen with */
    MAX_ROW_BITS = 1 << 26
};

/* ---- The plan ---- */

static bool has_one_scale_a_row(const snug_tensor *tensor) {
    const snug_mapping *mapping = &tensor->mapping;
    for (int axis = 1; axis < tensor->layout.rank; axis++)
        if (mapping->group[axis] != 0) return false;
    return !mapping->table && !mapping->normalized && !mapping->has_missing;
}

static void read_row_scale(const snug_tensor *tensor, int64_t first, double *scale,
                           double *offset) {
    *scale = 1, *offset = 0;
    if (!tensor->mapped) return;
    const snug_mapping *mapping = &tensor->mapping;
    const int64_t group = snug_group_run_at(tensor, first, 1).first;
    snug_read_per_group(mapping, mapping->scale, 1, group, 1, scale);
    snug_read_per_group(mapping, mapping->offset, 0, group, 1, offset);
}

/* Bytes cannot be centred, so they screen badly far from the origin. The first row is a guide. */
static bool is_far_from_origin(const snug_tensor *tensor) {
    double scale, offset;
    read_row_scale(tensor, 0, &scale, &offset);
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
    const int64_t bytes = snug_divide_up(search->dimensions * element_bits, 8);
    const int64_t growth = screen.product->spread_row ? 2 : 1;
    screen.packed_bytes = snug_round_up(bytes, SNUG_LINE_BYTES);
    screen.words = snug_divide_up(bytes * growth, 4);
    screen.stride = screen.packed_bytes * growth / 4;
    screen.margin = snug_screen_margin(&screen);
    return screen;
}

/* ---- The packer ---- */

snug_status snug_packer_init(snug_packer *packer, const snug_screen *screen) {
    /* Sized for floats, where a double takes twice the packed bytes. */
    const int64_t bytes = screen->packed_bytes;
    uint8_t *room = snug_alloc_aligned(bytes, screen->packing == SNUG_FLOATS ? 6 : 1);
    if (!room) return SNUG_ERROR_MEMORY;
    *packer = (snug_packer){.unspread = room};
    if (screen->packing != SNUG_FLOATS) return SNUG_OK;
    packer->narrow_centre = (float *)(room + bytes);
    packer->centre = (double *)(room + 2 * bytes);
    packer->wide = (double *)(room + 4 * bytes);
    return SNUG_OK;
}

void snug_packer_free(snug_packer *packer) { snug_free_aligned(packer->unspread); }

/* The median of three queries, which one outlier cannot move. Only differences can be centred. */
void snug_packer_centre_on(snug_packer *packer, const snug_screen *screen, int64_t first_query,
                           int64_t queries) {
    const snug_search *search = screen->search;
    if (screen->packing != SNUG_FLOATS || search->metric == SNUG_DOT ||
        search->metric == SNUG_COSINE)
        return;
    const int64_t dimensions = search->dimensions;
    const int64_t samples[] = {first_query, first_query + queries / 2, first_query + queries - 1};
    snug_tile values[3];
    for (int64_t done = 0; done < dimensions; done += SNUG_TILE) {
        const int64_t count = snug_min(SNUG_TILE, dimensions - done);
        for (int i = 0; i < 3; i++)
            snug_read_f64(search->queries, samples[i] * dimensions + done, count, values[i].f64);
        for (int64_t i = 0; i < count; i++) {
            const double a = values[0].f64[i], b = values[1].f64[i], c = values[2].f64[i];
            const double median = fmax(fmin(a, b), fmin(fmax(a, b), c));
            packer->centre[done + i] = isfinite(median) ? median : 0;
        }
    }
    if (!screen->needs_f64)
        screen->kernels->narrow(packer->centre, dimensions, packer->narrow_centre);
}

/* ---- Packing. Nothing writes to the padding, so it stays as it was allocated: zero. ---- */

static snug_summary pack_floats(snug_packer *packer, const snug_screen *screen,
                                const snug_tensor *tensor, int64_t first, float *packed) {
    const int64_t count = screen->search->dimensions;
    if (screen->needs_f64) {
        snug_read_f64(tensor, first, count, packer->wide);
        for (int64_t i = 0; i < count; i++) packer->wide[i] -= packer->centre[i];
        screen->kernels->narrow(packer->wide, count, packed);
    } else {
        snug_read_f32(tensor, first, count, packed);
    }
    const snug_moments moments =
        screen->kernels->centre_floats(packed, packer->narrow_centre, screen->packed_bytes / 4);
    const double size = screen->search->metric == SNUG_L1 ? moments.magnitudes * moments.magnitudes
                                                          : moments.squares;
    return (snug_summary){1, 0, moments.sum, moments.squares, size};
}

static void flip_and_add(uint8_t *bytes, int64_t count, int flip, int add) {
    for (int64_t i = 0; i < count; i++) bytes[i] = (uint8_t)((bytes[i] ^ flip) + add);
}

/* Packs codes as unsigned bytes or, if `as_signed`, as signed ones. The offset makes up for it. */
static snug_summary pack_bytes(const snug_screen *screen, const snug_tensor *tensor, int64_t first,
                               bool as_signed, uint8_t *packed) {
    const snug_type_info *type = &tensor->type->info;
    const int64_t count = screen->search->dimensions;
    snug_read_bytes(tensor, first, count, packed);
    if (type->kind == SNUG_KIND_BOOL)
        for (int64_t i = 0; i < count; i++) packed[i] = packed[i] != 0;
    /* A minimum needs every type raised alike. */
    const int sign = (int)-type->lowest;
    const int raised = sign && screen->search->metric == SNUG_L1 ? 128 : sign;
    if (sign) flip_and_add(packed, count, sign, raised - sign);
    snug_moments codes = screen->kernels->measure_bytes(packed, screen->packed_bytes);

    const int lowered = !as_signed ? 0 : type->highest > 127 ? 128 : raised;
    if (lowered) {
        flip_and_add(packed, count, 0, -lowered);
        codes.squares += lowered * ((double)count * lowered - 2 * codes.sum);
        codes.sum -= (double)count * lowered;
    }
    double scale, offset;
    read_row_scale(tensor, first, &scale, &offset);
    offset += scale * (lowered - raised);
    const double scaled = scale * scale * codes.squares, shifted = offset * offset * (double)count;
    const double size =
        screen->search->metric == SNUG_L1 ? codes.sum * codes.sum : 2 * (scaled + shifted);
    return (snug_summary){scale, offset, codes.sum,
                          scaled + 2 * scale * offset * codes.sum + shifted, size};
}

SNUG_SPECIALISE snug_summary pack(snug_packer *packer, const snug_screen *screen,
                                  const snug_tensor *tensor, int64_t row, bool is_query,
                                  int32_t *words) {
    const int64_t count = screen->search->dimensions;
    void (*spread)(const uint8_t *, int64_t, uint8_t *) =
        is_query ? screen->product->spread_query : screen->product->spread_row;
    void *packed = spread ? (void *)packer->unspread : words;
    snug_summary summary = {.scale = 1};
    if (screen->packing == SNUG_FLOATS)
        summary = pack_floats(packer, screen, tensor, row * count, packed);
    else if (screen->packing == SNUG_BYTES)
        summary = pack_bytes(screen, tensor, row * count,
                             is_query && screen->search->metric != SNUG_L1, packed);
    else
        snug_codes_gather(tensor, row * count, count, packed);
    if (spread) spread(packed, screen->packed_bytes, (uint8_t *)words);
    return summary;
}

snug_summary snug_pack_query(snug_packer *packer, const snug_screen *screen, int64_t query,
                             int32_t *words) {
    return pack(packer, screen, screen->search->queries, query, true, words);
}

snug_summary snug_pack_row(snug_packer *packer, const snug_screen *screen, const snug_tensor *rows,
                           int64_t row, int32_t *words) {
    return pack(packer, screen, rows, row, false, words);
}
