#include "cpu/prune/bound.h"

#define ROUNDING 0x1p-24    /* u */
#define MARGIN 0x1p-15      /* mu: for the screen's f32 arithmetic */
#define LEAST_ERROR 0x1p-30 /* for underflow */
#define LEAST_RANGE 0x1p-60f
enum { MOST_CODE = 127, RAISED_BY = 128 };

double snug_projection_error(int64_t dimensions, int64_t length, double defect) {
    const double roundings = (double)snug_product_roundings(dimensions) + 8;
    return defect + 1.1 * sqrt((double)length) * roundings * ROUNDING;
}

/* ---- Sketching ---- */

/* Magnitudes are ordered as their bits are, and a compiler vectorises that. */
static float largest_magnitude(const float *values, int64_t count) {
    int32_t largest = 0;
    for (int64_t i = 0; i < count; i++) {
        const int32_t bits = (int32_t)(snug_f32_bits(values[i]) & INT32_MAX);
        largest = bits > largest ? bits : largest;
    }
    return snug_f32_from_bits((uint32_t)largest);
}

/* Leaves in `image` what the codes miss of it. */
static void round_to_bytes(float *restrict image, int64_t length, uint8_t *restrict codes,
                           snug_sketch *sketch) {
    const float scale = fmaxf(largest_magnitude(image, length), LEAST_RANGE) / MOST_CODE;
    const float inverse = 1 / scale;
    int32_t sum = 0, squares = 0;
    for (int64_t i = 0; i < length; i++) {
        const int16_t code =
            (int16_t)((int32_t)(image[i] * inverse + (RAISED_BY + 0.5f)) - RAISED_BY);
        image[i] -= scale * (float)code;
        codes[i] = (uint8_t)code;
        sum += code;
        squares += code * code;
    }
    sketch->scale = scale;
    sketch->code_sum = sum;
    sketch->squares = sketch->scale * sketch->scale * squares;
}

snug_sketch snug_sketch_query(const snug_sketches *sketches, const snug_points *points,
                              int64_t slot, uint8_t *codes) {
    const int64_t length = sketches->length;
    snug_sketch sketch = {.point = points->points[slot]};
    float *image = snug_matrix_row(points->projected, slot);
    const double squares = sketch.point.squares;
    const double rest = sqrt(fmax(squares - snug_dot_f32(image, image, length), 0));
    const float shift = (float)(rest / sqrt((double)length));
    for (int64_t i = 0; i < length; i++) image[i] += shift;
    round_to_bytes(image, length, codes, &sketch);

    const double doubt = 3 * sketches->projection_error * squares;
    const double rest_error = rest * rest > doubt ? doubt / rest : sqrt(doubt);
    sketch.error = sqrt(snug_dot_f32(image, image, length)) * (1 + MARGIN) + rest_error +
                   (sketches->projection_error + MARGIN) * sqrt(squares) + LEAST_ERROR;
    if (sketches->frame.metric != SNUG_DOT) sketch.error += sketches->frame.blur;
    return sketch;
}

snug_row_terms snug_sketch_row(const snug_sketches *sketches, const snug_points *points,
                               int64_t slot, uint8_t *codes) {
    const snug_sketch row = snug_sketch_query(sketches, points, slot, codes);
    for (int64_t i = 0, length = sketches->length; i < length; i++) codes[i] ^= RAISED_BY;
    if (row.point.kind == SNUG_POINT_UNDEFINED) return snug_make_row_terms(INFINITY, 0, 0, 0);
    if (row.point.kind == SNUG_POINT_EXTREME) return snug_make_row_terms(-INFINITY, 0, 0, 0);
    const double error = row.error * (1 + MARGIN);
    if (sketches->frame.metric != SNUG_DOT)
        return snug_make_row_terms(row.squares * (1 - MARGIN) - error * error, -2 * row.scale,
                                   2 * RAISED_BY * row.scale, -2 * error);
    const double norm = sqrt(row.squares) * (1 + MARGIN);
    return snug_make_row_terms(-error - MARGIN * norm, -row.scale, RAISED_BY * row.scale, -norm);
}

/* ---- Limits ---- */

/* T: how far apart two points can be, if their key is at most this. */
static double reach_of(const snug_frame *frame, double key) {
    key = fmax(key, 0);
    if (frame->metric == SNUG_L2) key *= key;
    if (frame->metric == SNUG_COSINE) key = 2 * key + (double)(frame->dimensions + 16) * 0x1p-49;
    return sqrt(key + 0x1p-1000) * frame->unit;
}

snug_query_terms snug_sketch_terms(const snug_frame *frame, const snug_sketch *query, double key) {
    double second, limit;
    if (frame->metric == SNUG_DOT) {
        second = query->error;
        limit = (key / query->point.length + query->point.along_centre) * frame->unit + frame->blur;
        limit *= limit > 0 ? 1 + MARGIN : 1 - MARGIN;
    } else {
        second = (reach_of(frame, key) + query->error) * (1 + MARGIN);
        limit = second * second - query->squares * (1 - MARGIN);
    }
    return (snug_query_terms){(float)query->scale, (float)(query->scale * query->code_sum),
                              (float)second, (float)limit};
}
