/* The inner loops of batched geometry. They work on bundles: 16 items (core/transform_steps.h) that
 * lie slot by slot, so that a register holds the same slot of several items. */
#ifndef SNUG_CPU_TRANSFORM_KERNELS_H
#define SNUG_CPU_TRANSFORM_KERNELS_H

#include "core/base.h"
#include "core/transform_steps.h"

enum { SNUG_BUNDLE = 16, SNUG_BUNDLE_VALUES = SNUG_BUNDLE * SNUG_ITEM_SLOTS };

/* Bundles of floats or doubles, aligned to 64 bytes. */
typedef struct {
    const void *values;
    bool is_uniform; /* one bundle stands for all */
} snug_bundles;

/* Computes whole bundles, which overlap no operand. Returns whether some matrix had no inverse. */
typedef bool (*snug_step_kernel)(const snug_bundles *operands, int64_t bundles, void *results);

/* A kernel moves a piece of each item: up to 4 little-endian codes that touch and start on a byte.
 */
enum { SNUG_PIECE_BYTES = 16 };
typedef enum {
    SNUG_PIECE_F32,
    SNUG_PIECE_F16,
    SNUG_PIECE_SHORTS, /* 16-bit integers */
    SNUG_PIECE_WORD    /* narrower integers, in more than 8 bits and at most 32 all told */
} snug_piece_kind;

typedef struct {
    snug_piece_kind kind;
    int codes;      /* 2, 3 or 4 */
    int64_t stride; /* in bytes, from item to item; positive */
    int slot_step;  /* from code to code */
    /* For integers, and as in a snug_mapping of f32. */
    int bits;
    bool is_signed, is_normalized, is_scaled;
    float scales[SNUG_ITEM_SIDE], offsets[SNUG_ITEM_SIDE];
} snug_item_piece;

/* The commonest job: points, and perhaps normals, of three components in the same records, which
 * one affine matrix moves in place. */
typedef struct {
    const snug_item_piece *points, *normals; /* of one stride; `normals` may be NULL */
    const float *matrix, *normal_matrix;     /* uniform bundles */
    bool dry_run;
} snug_vertex_move;

typedef struct {
    snug_step_kernel f32[SNUG_STEP_LIMIT], f64[SNUG_STEP_LIMIT];
    /* Decodes into the slots from `values` on. It reads SNUG_PIECE_BYTES of every item. */
    void (*unpack)(const snug_item_piece *piece, const uint8_t *first, int64_t bundles,
                   float *values);
    /* Encodes, and changes no other bit, though it may read as much; with a NULL `first` it stores
     * nothing. False means that a value may be clipped or refused: the codes are then unfit, and a
     * codec must replace them. */
    bool (*pack)(const snug_item_piece *piece, const float *values, int64_t bundles,
                 uint8_t *first);
    /* All of those at once, from the first point and the first normal, for up to `count`
     * vertices. Returns how many it did, as it leaves rare forms and values to the others. */
    int64_t (*move_vertices)(const snug_vertex_move *move, uint8_t *points, uint8_t *normals,
                             int64_t count);
} snug_transform_kernels;

#endif
