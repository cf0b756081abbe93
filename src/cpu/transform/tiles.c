/* Reads and writes tiles of items. */
#include "cpu/transform/items.h"

#include "cpu/codes.h"
#include "cpu/values.h"

_Static_assert(SNUG_TILE >= SNUG_TILE_ITEMS * SNUG_ITEM_SLOTS, "an encoder takes a tile at once");

static int64_t width_of(const snug_items *items) { return items->in_f64 ? 8 : 4; }

static int64_t place_in_tile(int64_t item, int row, int column) {
    return item / SNUG_BUNDLE * SNUG_BUNDLE_VALUES +
           (int64_t)(row * SNUG_ITEM_SIDE + column) * SNUG_BUNDLE + item % SNUG_BUNDLE;
}

void snug_items_pad(const snug_items *items, int64_t count, void *tile) {
    const int row = items->shape.rows;
    if (row == 1 || row == items->shape.columns) return;
    for (int column = 0; column <= row; column++)
        for (int64_t item = 0; item < snug_round_up(count, SNUG_BUNDLE); item++) {
            if (items->in_f64)
                ((double *)tile)[place_in_tile(item, row, column)] = column == row;
            else
                ((float *)tile)[place_in_tile(item, row, column)] = column == row;
        }
}

/* ---- Through the codecs ---- */

/* Values in the order of a tensor: whole items, or one component of each. */
typedef struct {
    const snug_tensor *tensor;
    int64_t first; /* element */
    snug_item_shape shape;
    int first_column;
} strand;

static int strand_count(const snug_items *items) {
    return items->by_component ? items->shape.columns : 1;
}

static strand strand_at(const snug_items *items, int64_t item, int number) {
    const snug_item_shape shape = items->shape;
    if (!items->by_component)
        return (strand){items->tensor, item * shape.rows * shape.columns, shape, 0};
    return (strand){
        items->by_component, items->tensor->count / shape.columns * number + item, {1, 1}, number};
}

/* Of whole bundles, with values of `width` bytes. */
SNUG_SPECIALISE void rearrange_as(int64_t width, bool into_tile, strand part, int64_t count,
                                  uint8_t *values, uint8_t *tile) {
    const int64_t step = width * part.shape.rows * part.shape.columns;
    for (int64_t item = 0; item < count; item += SNUG_BUNDLE)
        for (int row = 0; row < part.shape.rows; row++)
            for (int column = 0; column < part.shape.columns; column++) {
                uint8_t *lanes =
                    tile + place_in_tile(item, row, part.first_column + column) * width;
                uint8_t *value = values + item * step + (row * part.shape.columns + column) * width;
#pragma GCC unroll 16
                for (int lane = 0; lane < SNUG_BUNDLE; lane++, lanes += width, value += step)
                    memcpy(into_tile ? lanes : value, into_tile ? value : lanes, width);
            }
}

SNUG_SPECIALISE void rearrange(const snug_items *items, bool into_tile, strand part, int64_t count,
                               snug_tile *values, const void *tile) {
    if (items->in_f64)
        rearrange_as(sizeof(double), into_tile, part, count, values->bytes, (uint8_t *)tile);
    else
        rearrange_as(sizeof(float), into_tile, part, count, values->bytes, (uint8_t *)tile);
}

static void decode(const snug_items *items, strand part, int64_t count, void *tile) {
    const int64_t size = (int64_t)part.shape.rows * part.shape.columns,
                  bytes = size * width_of(items);
    snug_tile values;
    if (items->in_f64)
        snug_read_f64(part.tensor, part.first, count * size, values.f64);
    else
        snug_read_f32(part.tensor, part.first, count * size, values.f32);
    /* Repeating the first item fills a uniform bundle, and gives spare lanes harmless work. */
    for (int64_t item = count; item % SNUG_BUNDLE != 0; item++)
        memcpy(values.bytes + item * bytes, values.bytes, bytes);
    rearrange(items, true, part, count, &values, tile);
}

static void encode(const snug_items *items, strand part, int64_t count, const void *tile,
                   bool dry_run, snug_tally *tally) {
    const int64_t elements = count * part.shape.rows * part.shape.columns;
    const snug_codec *codec = &snug_cpu_kernels()->codecs[part.tensor->type->codec];
    snug_encoder encoder = {part.tensor, codec, false, *tally};
    snug_tile values, codes;
    rearrange(items, false, part, count, &values, tile);
    if (items->in_f64)
        snug_encode_f64(&encoder, part.first, elements, values.f64, codes.bytes);
    else
        snug_encode_f32(&encoder, part.first, elements, values.f32, codes.bytes);
    if (!dry_run) snug_codes_scatter(part.tensor, part.first, elements, codes.bytes);
    *tally = encoder.tally;
}

/* ---- By the kernels, or else through the codecs ---- */

static int64_t first_value(const snug_items *items, int piece) {
    return (int64_t)piece * items->piece_slots * SNUG_BUNDLE;
}

void snug_items_read(const snug_items *items, int64_t first, int64_t count, const uint8_t *place,
                     void *tile) {
    for (int i = 0; !place && i < strand_count(items); i++)
        decode(items, strand_at(items, first, i), count, tile);
    for (int i = 0; place && i < items->pieces; i++)
        items->kernels->unpack(&items->piece, place + i * items->piece_bytes, count / SNUG_BUNDLE,
                               (float *)tile + first_value(items, i));
}

void snug_items_write(const snug_items *items, int64_t first, int64_t count, uint8_t *place,
                      const void *tile, bool dry_run, snug_tally *tally) {
    bool is_done = place;
    for (int i = 0; is_done && i < items->pieces; i++)
        is_done = items->kernels->pack(&items->piece, (const float *)tile + first_value(items, i),
                                       count / SNUG_BUNDLE,
                                       dry_run ? NULL : place + i * items->piece_bytes);
    for (int i = 0; !is_done && i < strand_count(items); i++)
        encode(items, strand_at(items, first, i), count, tile, dry_run, tally);
}
