#include "cpu/prune/frame.h"

#include "core/error.h"
#include "core/memory.h"
#include "cpu/values.h"

#include <string.h>

#define GREATEST_POINT_SQUARE 0x1p80
enum { MOST_UNIT_EXPONENT = 400, CENTRE_SAMPLE = 96, CENTRE_ROUNDS = 3 };

/* ---- One point ---- */

static double squares_of(const double *values, int64_t count) {
    return snug_cpu_kernels()->sum_products(values, values, count);
}

static bool is_zero(const double *values, int64_t count) {
    for (int64_t i = 0; i < count; i++)
        if (values[i] != 0) return false;
    return true;
}

static snug_point make_unit_vector(const snug_frame *frame, double *values) {
    const int64_t count = frame->dimensions;
    const double squares = squares_of(values, count);
    if (isnan(squares) || (frame->metric == SNUG_COSINE && is_zero(values, count)))
        return (snug_point){.kind = SNUG_POINT_UNDEFINED};
    if (snug_needs_rescaling(squares)) return (snug_point){.kind = SNUG_POINT_EXTREME};
    const double length = sqrt(squares), factor = 1 / length;
    for (int64_t i = 0; i < count; i++) values[i] *= factor;
    return (snug_point){.squares = 1, .length = length};
}

/* Leaves the values, less the centre and times the unit, even if they are extreme. */
static snug_point move_into_frame(const snug_frame *frame, double *restrict values) {
    if (frame->metric == SNUG_COSINE) {
        const snug_point direction = make_unit_vector(frame, values);
        if (direction.kind != SNUG_POINT_ORDINARY)
            return (snug_point){.kind = direction.kind, .squares = NAN};
    }
    const double *centre = frame->centre, unit = frame->unit;
    const int64_t count = frame->dimensions;
    for (int64_t i = 0; i < count; i++) values[i] = (values[i] - centre[i]) * unit;
    const double squares = squares_of(values, count);
    const snug_point_kind kind = squares <= GREATEST_POINT_SQUARE ? SNUG_POINT_ORDINARY
                                 : isnan(squares)                 ? SNUG_POINT_UNDEFINED
                                                                  : SNUG_POINT_EXTREME;
    return (snug_point){.kind = kind, .squares = squares};
}

static snug_point read_row(const snug_frame *frame, const snug_search *search, int64_t row,
                           double *values) {
    const snug_shard *shard = snug_shard_of(search->shards, search->shard_count, row);
    snug_read_f64(shard->rows, (row - shard->first_row) * frame->dimensions, frame->dimensions,
                  values);
    return move_into_frame(frame, values);
}

/* ---- Several ---- */

snug_status snug_points_init(snug_points *points, const snug_frame *frame, int64_t count,
                             int64_t length) {
    *points = (snug_points){.frame = frame,
                            .wide = snug_alloc_aligned(frame->dimensions, sizeof(double))};
    if (!points->wide) return SNUG_ERROR_MEMORY;
    SNUG_TRY(snug_matrix_init(&points->coordinates, count, frame->dimensions));
    return snug_matrix_init(&points->projected, count, length);
}

void snug_points_free(snug_points *points) {
    snug_free_aligned(points->wide);
    snug_matrix_free(&points->coordinates);
    snug_matrix_free(&points->projected);
}

static void keep(snug_points *points, int64_t slot, snug_point point) {
    const int64_t count = points->frame->dimensions;
    float *coordinates = snug_matrix_row(points->coordinates, slot);
    if (point.kind == SNUG_POINT_ORDINARY) {
        snug_cpu_kernels()->narrow(points->wide, count, coordinates);
        points->points[slot] = point;
    } else {
        memset(coordinates, 0, count * sizeof(float));
        points->points[slot] = (snug_point){.kind = point.kind};
    }
}

void snug_points_read_row(snug_points *points, int64_t slot, const snug_search *search,
                          int64_t row) {
    keep(points, slot, read_row(points->frame, search, row, points->wide));
}

void snug_points_read_query(snug_points *points, int64_t slot, const snug_tensor *queries,
                            int64_t query) {
    const snug_frame *frame = points->frame;
    snug_read_f64(queries, query * frame->dimensions, frame->dimensions, points->wide);
    if (frame->metric != SNUG_DOT) {
        keep(points, slot, move_into_frame(frame, points->wide));
        return;
    }
    snug_point point = make_unit_vector(frame, points->wide);
    point.along_centre =
        snug_cpu_kernels()->sum_products(points->wide, frame->centre, frame->dimensions);
    keep(points, slot, point);
}

void snug_points_project(snug_points *points, int64_t count, snug_panels directions) {
    snug_matrix_clear(snug_first_rows(points->projected, count));
    snug_add_product(snug_first_rows(points->coordinates, count), directions, points->projected);
}

/* ---- Fitting. Any centre and unit are correct: good ones make the bounds tight. ---- */

static int compare_doubles(const void *a, const void *b) {
    const double first = *(const double *)a, second = *(const double *)b;
    return (first > second) - (first < second);
}

/* The squared distance from the centre that most rows are within; 0 if none is finite. */
static double usual_squares(const snug_frame *frame, const snug_search *search, double *values) {
    double squares[CENTRE_SAMPLE] = {0};
    size_t count = 0;
    for (int64_t i = 0; i < CENTRE_SAMPLE; i++) {
        const snug_point point = read_row(frame, search, snug_sampled_row(search, i), values);
        if (isfinite(point.squares)) squares[count++] = point.squares;
    }
    qsort(squares, count, sizeof *squares, compare_doubles);
    return squares[count * 3 / 4];
}

/* Moves the centre to the mean of the rows that are not far from it. */
static void recentre(snug_frame *frame, const snug_search *search, double *values, double *sums) {
    const double farthest = 4 * usual_squares(frame, search, values);
    memset(sums, 0, frame->dimensions * sizeof *sums);
    double count = 0;
    for (int64_t i = 0; i < CENTRE_SAMPLE; i++) {
        const double squares = read_row(frame, search, snug_sampled_row(search, i), values).squares;
        if (!isfinite(squares) || squares > farthest) continue;
        for (int64_t j = 0; j < frame->dimensions; j++) sums[j] += values[j];
        count++;
    }
    for (int64_t j = 0; j < frame->dimensions && count > 0; j++)
        frame->centre[j] += sums[j] / count;
}

snug_status snug_frame_fit(snug_frame *frame, const snug_search *search) {
    const int64_t dimensions = search->dimensions;
    *frame = (snug_frame){search->metric, dimensions, snug_alloc(dimensions, sizeof(double)), 1, 0};
    double *values = frame->centre ? snug_alloc(2 * dimensions, sizeof *values) : NULL;
    if (!values) return SNUG_ERROR_MEMORY;
    for (int round = 0; round < CENTRE_ROUNDS; round++)
        recentre(frame, search, values, values + dimensions);
    const int exponent = snug_rescaling_exponent(sqrt(usual_squares(frame, search, values)));
    snug_free(values);
    frame->unit =
        ldexp(1, (int)snug_max(snug_min(exponent, MOST_UNIT_EXPONENT), -MOST_UNIT_EXPONENT));
    const double size =
        sqrt(squares_of(frame->centre, dimensions)) + (frame->metric == SNUG_COSINE);
    frame->blur = (double)(dimensions + 16) * 0x1p-50 * size * frame->unit;
    return SNUG_OK;
}

void snug_frame_free(snug_frame *frame) { snug_free(frame->centre); }
