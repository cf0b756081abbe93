/* The oracle for distances. */
#ifndef SNUG_CONFORMANCE_DISTANCE_H
#define SNUG_CONFORMANCE_DISTANCE_H

#include "sample.h"

__extension__ typedef __int128 wide;

/* One decoded row or query. */
typedef struct {
    int64_t dimensions;
    int bits;
    bool is_integer; /* an unmapped integer or bool type */
    bool has_missing;
    const double *values;
    const wide *codes; /* as signed or unsigned numbers */
} point;

/* Writes one point for each position along the sample's first axis. */
void decode_points(const sample *rows, int64_t dimensions, point *points);

/* The definition, which every device must match bit for bit. */
double defined_distance(snug_metric metric, const point *a, const point *b);
/* False for the cosine of rows so large or small that they are rescaled first. */
bool is_pinned_down(snug_metric metric, const point *a, const point *b);
/* Whether a distance is within rounding error of the textbook loop in long double. */
bool is_near_textbook(snug_metric metric, const point *a, const point *b, double distance);

#endif
