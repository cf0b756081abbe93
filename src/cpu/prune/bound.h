/* The bound between two sketches, as terms for the screen of core/bound.h. The letters are those of
 * the proof in docs/pruning.md. */
#ifndef SNUG_CPU_PRUNE_BOUND_H
#define SNUG_CPU_PRUNE_BOUND_H

#include "cpu/prune/sketch.h"

/* Delta, which the proof needs to be small. */
double snug_projection_error(int64_t dimensions, int64_t length, double defect);
#define SNUG_MOST_PROJECTION_ERROR 0x1p-6

/* A row's codes are raised by this, and a query's are signed. */
enum { SNUG_RAISED_BY = 128 };

/* A head, or a whole sketch: a vector z that is within `error` of the point's exact image. */
typedef struct {
    double scale, code_sum; /* of the head's codes, or of the tail's */
    double squares, error;
} snug_sketch_part;

typedef struct {
    snug_point point;
    snug_sketch_part head, whole; /* the same, if there is no tail */
} snug_sketch;

/* These sketch a point that has been projected. Only an ordinary query can be screened with. */
void snug_sketch_row(snug_sketches *sketches, const snug_points *points, int64_t slot, int64_t row);
snug_sketch snug_sketch_query(const snug_sketches *sketches, const snug_points *points,
                              int64_t slot, int8_t *codes);

/* Every row whose key is at most `key` survives these. Only `second` and `limit` depend on it. */
snug_query_terms snug_sketch_terms(const snug_frame *frame, const snug_point *query,
                                   const snug_sketch_part *part, double key);

#endif
