/* Turns rows and queries into points: f32 vectors near the origin and of a size near 1, wherever
 * the data lie and whatever their scale. */
#ifndef SNUG_CPU_PRUNE_FRAME_H
#define SNUG_CPU_PRUNE_FRAME_H

#include "core/search.h"
#include "cpu/prune/matrix.h"

/* A point is (values - centre) * unit. Under cosine the values are first made a unit vector.
 * Under dot a query is only made a unit vector. */
typedef struct {
    snug_metric metric;
    int64_t dimensions;
    double *centre;
    double unit; /* a power of two */
    double blur; /* covers the f64 roundings that are relative to the values, not to the point */
} snug_frame;

typedef enum {
    SNUG_POINT_ORDINARY,
    SNUG_POINT_EXTREME,   /* too large or too small for its errors to be bounded */
    SNUG_POINT_UNDEFINED, /* all its distances are NaN */
} snug_point_kind;

/* A point that is not ordinary has only its kind, and coordinates of zero. */
typedef struct {
    snug_point_kind kind;
    double squares;              /* of the coordinates, before they were rounded to f32 */
    double length, along_centre; /* of a query under dot: its norm, and point . centre */
} snug_point;

enum { SNUG_POINTS_AT_ONCE = 128 };

/* One thread's room for reading points, and for projecting them. */
typedef struct {
    const snug_frame *frame;
    double *wide;
    snug_matrix coordinates, projected;
    snug_point points[SNUG_POINTS_AT_ONCE];
} snug_points;

/* From a sample of the search's rows. A zeroed frame can be freed. */
snug_status snug_frame_fit(snug_frame *frame, const snug_search *search);
void snug_frame_free(snug_frame *frame);

/* Room for `count` points, and `length` projections of each. Zeroed points can be freed. */
snug_status snug_points_init(snug_points *points, const snug_frame *frame, int64_t count,
                             int64_t length);
void snug_points_free(snug_points *points);

void snug_points_read_row(snug_points *points, int64_t slot, const snug_search *search,
                          int64_t row);
void snug_points_read_query(snug_points *points, int64_t slot, const snug_tensor *queries,
                            int64_t query);
/* Sets `projected` for the first `count` slots. */
void snug_points_project(snug_points *points, int64_t count, snug_panels directions);

/* Row number i of a sequence that covers the rows evenly, however much of it is taken. */
static inline int64_t snug_sampled_row(const snug_search *search, int64_t i) {
    const uint64_t golden_fraction = 0x9E3779B97F4A7C15;
    return (int64_t)snug_upper_word((uint64_t)(i + 1) * golden_fraction,
                                    (uint64_t)search->row_count);
}

#endif
