#include "cpu/transform/items.h"

#include "core/mapping.h"
#include "cpu/codes.h"
#include "cpu/values.h"

_Static_assert(SNUG_TILE_ITEMS *SNUG_ITEM_SLOTS <= SNUG_TILE, "an encoder takes a tile at once");

static int size_of(const snug_items *items) { return items->shape.rows * items->shape.columns; }

/* ---- How items lie ---- */

/* Takes in leading axes, from the last, while they carry on its stride under the same scales. */
static void find_run(snug_items *items, int rank) {
    const snug_tensor *tensor = items->tensor;
    int64_t groups[SNUG_MAX_RANK] = {0};
    if (tensor->mapped) snug_group_shape(&tensor->layout, &tensor->mapping, groups);
    items->run = 1;
    for (int axis = rank - 1; axis >= 0; axis--) {
        const int64_t size = tensor->layout.shape[axis], stride = tensor->layout.strides_bits[axis];
        if (size == 1) continue;
        if (groups[axis] > 1 || axis == snug_block_axis(&tensor->layout)) return;
        if (items->run == 1) items->stride_bits = stride;
        if (stride != items->run * items->stride_bits) return;
        items->run *= size;
    }
}

static bool find_kind(const snug_tensor *tensor, snug_item_piece *piece) {
    const snug_type_info *type = &tensor->type->info;
    const int total_bits = piece->codes * type->bits;
    piece->bits = type->bits;
    piece->is_signed = type->kind == SNUG_KIND_SIGNED;
    if (tensor->layout.type == SNUG_F32 || tensor->layout.type == SNUG_F16) {
        piece->kind = tensor->layout.type == SNUG_F32 ? SNUG_PIECE_F32 : SNUG_PIECE_F16;
        return !tensor->mapped;
    }
    piece->kind = type->bits == 16 ? SNUG_PIECE_SHORTS : SNUG_PIECE_WORD;
    return (piece->is_signed || type->kind == SNUG_KIND_UNSIGNED) &&
           (type->bits == 16 || (total_bits > 8 && total_bits <= 32));
}

/* Kernels take scales that depend on the component alone. */
static bool find_mapping(snug_items *items) {
    const snug_mapping *mapping = &items->tensor->mapping;
    snug_item_piece *piece = &items->piece;
    if (!items->tensor->mapped) return true;
    if (mapping->type != SNUG_F32 || mapping->table || mapping->has_missing) return false;
    piece->is_normalized = mapping->normalized;
    piece->is_scaled = mapping->scale || mapping->offset;
    if (!piece->is_scaled) return true;
    const snug_tensor *scales = mapping->scale ? mapping->scale : mapping->offset;
    const int64_t for_one_item = scales->layout.shape[scales->layout.rank - 1];
    if (items->shape.rows > 1 || scales->count != for_one_item) return false;
    for (int code = 0; code < piece->codes; code++) {
        const int64_t group = snug_group_run_at(items->tensor, code, 1).first;
        double scale, offset;
        snug_read_per_group(mapping, mapping->scale, 1, group, 1, &scale);
        snug_read_per_group(mapping, mapping->offset, 0, group, 1, &offset);
        piece->scales[code] = (float)scale;
        piece->offsets[code] = (float)offset;
    }
    return true;
}

/* A matrix's pieces are its rows or, if those have gaps, its columns. */
static int find_pieces(snug_items *items) {
    const snug_layout *layout = &items->tensor->layout;
    const snug_item_shape shape = items->shape;
    if (shape.columns == 1 || layout->big_endian || items->stride_bits <= 0) return 0;
    const int last = layout->rank - 1, bits = items->tensor->type->info.bits;
    const bool by_columns = shape.rows > 1 && layout->strides_bits[last] != bits;
    const int along = last - by_columns, across = last - !by_columns;
    int64_t positions = layout->offset_bits;
    for (int axis = 0; axis <= last; axis++)
        if (axis != along && layout->shape[axis] > 1) positions |= layout->strides_bits[axis];
    if (positions % 8 != 0 || layout->strides_bits[along] != bits) return 0;
    items->piece_slots = by_columns ? 1 : SNUG_ITEM_SIDE;
    items->piece_bytes = shape.rows > 1 ? layout->strides_bits[across] / 8 : 0;
    items->piece = (snug_item_piece){.codes = (int)layout->shape[along],
                                     .stride = items->stride_bits / 8,
                                     .slot_step = by_columns ? SNUG_ITEM_SIDE : 1};
    if (!find_kind(items->tensor, &items->piece) || !find_mapping(items)) return 0;
    return by_columns ? shape.columns : shape.rows;
}

snug_items snug_items_of(const snug_tensor *tensor, const snug_transformation *job) {
    snug_items items = {.tensor = tensor,
                        .kernels = &snug_cpu_kernels()->transform,
                        .shape = snug_item_shape_of(tensor, job->rank),
                        .in_f64 = job->compute == SNUG_F64};
    find_run(&items, job->rank);
    if (items.run < snug_min(SNUG_TILE_ITEMS, job->count)) {
        items.run = job->count;
        return items;
    }
    items.is_uniform = items.stride_bits == 0;
    if (!items.in_f64) items.pieces = find_pieces(&items);
    return items;
}

uint8_t *snug_items_place(const snug_items *items, int64_t item) {
    int64_t length;
    if (items->pieces == 0) return NULL;
    return snug_fields_byte(snug_codes_run(items->tensor, item * size_of(items), &length), 0);
}

/* ---- Between row-major values and bundles ---- */

static int64_t place_in_tile(int64_t item, int row, int column) {
    return item / SNUG_BUNDLE * SNUG_BUNDLE_VALUES +
           (int64_t)(row * SNUG_ITEM_SIDE + column) * SNUG_BUNDLE + item % SNUG_BUNDLE;
}

/* Of whole bundles, with values of `width` bytes. */
SNUG_SPECIALISE void rearrange_as(size_t width, bool into_tile, snug_item_shape shape,
                                  int64_t count, uint8_t *values, uint8_t *tile) {
    const int64_t size = (int64_t)shape.rows * shape.columns;
    for (int64_t item = 0; item < count; item += SNUG_BUNDLE)
        for (int row = 0; row < shape.rows; row++)
            for (int column = 0; column < shape.columns; column++) {
                uint8_t *lanes = tile + place_in_tile(item, row, column) * width;
                uint8_t *value = values + (item * size + row * shape.columns + column) * width;
#pragma GCC unroll 16
                for (int lane = 0; lane < SNUG_BUNDLE;
                     lane++, lanes += width, value += size * width)
                    memcpy(into_tile ? lanes : value, into_tile ? value : lanes, width);
            }
}

SNUG_SPECIALISE void rearrange(const snug_items *items, bool into_tile, int64_t count,
                               snug_tile *values, const snug_item_tile *tile) {
    if (items->in_f64)
        rearrange_as(sizeof(double), into_tile, items->shape, count, values->bytes, (void *)tile);
    else
        rearrange_as(sizeof(float), into_tile, items->shape, count, values->bytes, (void *)tile);
}

void snug_items_pad(const snug_items *items, int64_t count, snug_item_tile *tile) {
    const int row = items->shape.rows;
    if (row == 1 || row == items->shape.columns) return;
    for (int column = 0; column <= row; column++)
        for (int64_t item = 0; item < snug_round_up(count, SNUG_BUNDLE); item++) {
            if (items->in_f64)
                tile->f64[place_in_tile(item, row, column)] = column == row;
            else
                tile->f32[place_in_tile(item, row, column)] = column == row;
        }
}

/* ---- Reading and writing ---- */

static void decode(const snug_items *items, int64_t first, int64_t count, snug_item_tile *tile) {
    const int64_t size = size_of(items), width = items->in_f64 ? sizeof(double) : sizeof(float);
    snug_tile values;
    if (items->in_f64)
        snug_read_f64(items->tensor, first * size, count * size, values.f64);
    else
        snug_read_f32(items->tensor, first * size, count * size, values.f32);
    /* Repeating the first item fills a uniform bundle, and gives spare lanes harmless work. */
    for (int64_t item = count; item % SNUG_BUNDLE != 0; item++)
        memcpy(values.bytes + item * size * width, values.bytes, size * width);
    rearrange(items, true, count, &values, tile);
}

static void encode(const snug_items *items, int64_t first, int64_t count,
                   const snug_item_tile *tile, bool dry_run, snug_tally *tally) {
    const snug_tensor *target = items->tensor;
    const int64_t size = size_of(items);
    snug_encoder encoder = {target, &snug_cpu_kernels()->codecs[target->type->codec], false,
                            *tally};
    snug_tile values, codes;
    rearrange(items, false, count, &values, tile);
    if (items->in_f64)
        snug_encode_f64(&encoder, first * size, count * size, values.f64, codes.bytes);
    else
        snug_encode_f32(&encoder, first * size, count * size, values.f32, codes.bytes);
    if (!dry_run) snug_codes_scatter(target, first * size, count * size, codes.bytes);
    *tally = encoder.tally;
}

static int64_t first_value(const snug_items *items, int piece) {
    return (int64_t)piece * items->piece_slots * SNUG_BUNDLE;
}

void snug_items_read(const snug_items *items, int64_t first, int64_t count, const uint8_t *place,
                     snug_item_tile *tile) {
    if (!place) decode(items, first, count, tile);
    for (int i = 0; place && i < items->pieces; i++)
        items->kernels->unpack(&items->piece, place + i * items->piece_bytes, count / SNUG_BUNDLE,
                               tile->f32 + first_value(items, i));
}

void snug_items_write(const snug_items *items, int64_t first, int64_t count, uint8_t *place,
                      const snug_item_tile *tile, bool dry_run, snug_tally *tally) {
    bool is_done = place;
    for (int i = 0; is_done && i < items->pieces; i++)
        is_done = items->kernels->pack(&items->piece, tile->f32 + first_value(items, i),
                                       count / SNUG_BUNDLE,
                                       dry_run ? NULL : place + i * items->piece_bytes);
    if (!is_done) encode(items, first, count, tile, dry_run, tally);
}
