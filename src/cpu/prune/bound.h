/* The bound between two sketches, as terms for the screen of core/bound.h. The letters are those of
 * the proof in docs/pruning.md. */
#ifndef SNUG_CPU_PRUNE_BOUND_H
#define SNUG_CPU_PRUNE_BOUND_H

#include "cpu/prune/sketch.h"

/* Delta, which the proof needs to be small. */
double snug_projection_error(int64_t dimensions, int64_t length, double defect);
#define SNUG_MOST_PROJECTION_ERROR 0x1p-6

/* A sketch z is scale * codes, and is within `error` of the point's exact image. */
typedef struct {
    snug_point point;
    double scale, code_sum, squares, error;
} snug_sketch;

/* These sketch a point that has been projected. A row's codes are raised by 128, and a query's are
 * signed. Only an ordinary query can be screened with. */
snug_row_terms snug_sketch_row(const snug_sketches *sketches, const snug_points *points,
                               int64_t slot, uint8_t *codes);
snug_sketch snug_sketch_query(const snug_sketches *sketches, const snug_points *points,
                              int64_t slot, uint8_t *codes);

/* Every row whose key is at most `key` survives these. Only `second` and `limit` depend on it. */
snug_query_terms snug_sketch_terms(const snug_frame *frame, const snug_sketch *query, double key);

#endif
