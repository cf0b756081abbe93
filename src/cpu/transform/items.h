/* Moves a tensor's items to and from bundles: by the kernels where they lie as the fields of
 * records commonly do, and otherwise through the codecs. */
#ifndef SNUG_CPU_TRANSFORM_ITEMS_H
#define SNUG_CPU_TRANSFORM_ITEMS_H

#include "core/transformation.h"
#include "cpu/kernels.h"

/* A tile is up to this many bundles (transform/kernels.h) of the compute type. */
enum { SNUG_TILE_BUNDLES = 4, SNUG_TILE_ITEMS = SNUG_TILE_BUNDLES * SNUG_BUNDLE };

typedef struct {
    const snug_tensor *tensor;
    const snug_transform_kernels *kernels;
    snug_item_shape shape;
    bool in_f64;
    /* A run is this many items, from a multiple of that, which lie `stride_bits` apart. */
    int64_t run, stride_bits;
    bool is_uniform; /* the items of a run are all the same */
    /* An item is this many pieces, or none that a kernel can move. */
    int pieces, piece_slots;
    int64_t piece_bytes; /* from one to the next, as the slots are */
    snug_item_piece piece;
    /* If set, a view with the components first: codecs are quicker along it. */
    snug_tensor *by_component;
} snug_items;

/* Runs shorter than a tile are of no use, so then all items are one run, with no pieces. */
snug_status snug_items_open(const snug_tensor *tensor, const snug_transformation *job,
                            snug_items *items);
/* Also after a failure, or for a zeroed struct. */
void snug_items_close(const snug_items *items);

/* Whether the pieces of both hold the same values in the same codes. */
bool snug_items_are_alike(const snug_items *a, const snug_items *b);

/* Where an item's first piece lies, if it has pieces. */
uint8_t *snug_items_place(const snug_items *items, int64_t item);

/* Sets the slots that reading leaves alone, for `count` items. */
void snug_items_pad(const snug_items *items, int64_t count, void *tile);

/* Up to a tile of items. `place` is NULL, or that of the first if there are pieces, the items are
 * whole bundles of one run, and this thread may read another bundle of that run after them. */
void snug_items_read(const snug_items *items, int64_t first, int64_t count, const uint8_t *place,
                     void *tile);
void snug_items_write(const snug_items *items, int64_t first, int64_t count, uint8_t *place,
                      const void *tile, bool dry_run, snug_tally *tally);

#endif
