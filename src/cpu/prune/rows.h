/* The stored sketches of some rows. A sketch's head is screened against every query. Its tail, if
 * it has one, then tightens the bound of the pairs that survive. */
#ifndef SNUG_CPU_PRUNE_ROWS_H
#define SNUG_CPU_PRUNE_ROWS_H

#include "core/base.h"

#include "core/bound.h"

/* In bytes, which are multiples of the step. */
enum { SNUG_SKETCH_STEP = 16, SNUG_MAX_HEAD = 128, SNUG_MAX_SKETCH = 256 };
typedef struct {
    int64_t head, tail;
} snug_sketch_lengths;

typedef struct {
    snug_row_terms terms; /* of the whole sketch: `product` goes with the tail, `first` the head */
    uint8_t codes[];
} snug_tail;

typedef struct {
    uint8_t *heads;
    snug_row_terms *terms; /* of the heads */
    uint8_t *tails;
} snug_sketch_rows;

static inline int64_t snug_tail_bytes(snug_sketch_lengths lengths) {
    return lengths.tail > 0 ? (int64_t)sizeof(snug_tail) + lengths.tail : 0;
}

static inline int64_t snug_sketch_bytes(snug_sketch_lengths lengths) {
    return lengths.head + (int64_t)sizeof(snug_row_terms) + snug_tail_bytes(lengths);
}

static inline snug_tail *snug_tail_at(const snug_sketch_rows *rows, snug_sketch_lengths lengths,
                                      int64_t row) {
    return (snug_tail *)(rows->tails + row * snug_tail_bytes(lengths));
}

/* Zeroed rows, or those whose set-up failed, can be freed. */
snug_status snug_sketch_rows_init(snug_sketch_rows *rows, snug_sketch_lengths lengths,
                                  int64_t count);
void snug_sketch_rows_free(snug_sketch_rows *rows);
void snug_sketch_rows_copy(snug_sketch_lengths lengths, int64_t count,
                           const snug_sketch_rows *source, int64_t from, snug_sketch_rows *target,
                           int64_t to);

#endif
