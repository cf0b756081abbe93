#include "cpu/prune/bound.h"

#define ROUNDING 0x1p-24    /* u */
#define MARGIN 0x1p-15      /* mu: for the screen's f32 arithmetic */
#define LEAST_ERROR 0x1p-30 /* for underflow */
#define LEAST_RANGE 0x1p-60f
enum { MOST_CODE = 127 };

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

/* Adds the norm of the rest to a stretch of the projection, and rounds it to bytes. Its error is
 * only what those miss, which is left in `image`. */
static snug_sketch_part round_to_bytes(float *restrict image, int64_t length, double rest,
                                       int8_t *restrict codes) {
    const float shift = (float)(rest / sqrt((double)length));
    for (int64_t i = 0; i < length; i++) image[i] += shift;
    const float scale = fmaxf(largest_magnitude(image, length), LEAST_RANGE) / MOST_CODE;
    const float inverse = 1 / scale;
    int32_t sum = 0, squares = 0;
    for (int64_t i = 0; i < length; i++) {
        const int16_t code =
            (int16_t)((int32_t)(image[i] * inverse + (SNUG_RAISED_BY + 0.5f)) - SNUG_RAISED_BY);
        image[i] -= scale * (float)code;
        codes[i] = (int8_t)code;
        sum += code;
        squares += code * code;
    }
    return (snug_sketch_part){scale, sum, (double)scale * scale * squares,
                              sqrt(snug_dot_f32(image, image, length)) * (1 + MARGIN)};
}

/* Rho, beyond the first `length` projections. */
static double rest_of(double squares, const float *image, int64_t length) {
    return sqrt(fmax(squares - snug_dot_f32(image, image, length), 0));
}

/* How far an image may be from the exact one, before it is rounded to bytes. */
static double image_error(const snug_sketches *sketches, double squares, double rest) {
    const double doubt = 3 * sketches->projection_error * squares;
    const double rest_error = rest * rest > doubt ? doubt / rest : sqrt(doubt);
    const double blur = sketches->frame.metric == SNUG_DOT ? 0 : sketches->frame.blur;
    return rest_error + (sketches->projection_error + MARGIN) * sqrt(squares) + LEAST_ERROR + blur;
}

snug_sketch snug_sketch_query(const snug_sketches *sketches, const snug_points *points,
                              int64_t slot, int8_t *codes) {
    const int64_t head = sketches->lengths.head, tail = sketches->lengths.tail;
    snug_sketch sketch = {.point = points->points[slot]};
    float *image = snug_matrix_row(points->projected, slot);
    const double squares = sketch.point.squares;
    const double beyond_head = rest_of(squares, image, head);
    const double beyond_tail = rest_of(squares, image, head + tail);
    sketch.whole = sketch.head = round_to_bytes(image, head, beyond_head, codes);
    if (tail > 0) { /* the whole has the head less its mean, which is what stood for the tail */
        const double total = sketch.head.scale * sketch.head.code_sum;
        sketch.whole = round_to_bytes(image + head, tail, beyond_tail, codes + head);
        sketch.whole.squares += fmax(sketch.head.squares - total * total / (double)head, 0);
        sketch.whole.error = hypot(sketch.head.error, sketch.whole.error);
    }
    sketch.head.error += image_error(sketches, squares, beyond_head);
    sketch.whole.error += image_error(sketches, squares, beyond_tail);
    return sketch;
}

/* `zero` is the head's raised code that counts for nothing. */
static snug_row_terms row_terms(const snug_frame *frame, const snug_sketch *row,
                                const snug_sketch_part *part, double zero) {
    if (row->point.kind == SNUG_POINT_UNDEFINED) return snug_make_row_terms(INFINITY, 0, 0, 0);
    if (row->point.kind == SNUG_POINT_EXTREME) return snug_make_row_terms(-INFINITY, 0, 0, 0);
    const double error = part->error * (1 + MARGIN), first = zero * row->head.scale;
    if (frame->metric != SNUG_DOT)
        return snug_make_row_terms(part->squares * (1 - MARGIN) - error * error, -2 * part->scale,
                                   2 * first, -2 * error);
    const double norm = sqrt(part->squares) * (1 + MARGIN);
    return snug_make_row_terms(-error - MARGIN * norm, -part->scale, first, -norm);
}

static void raise_codes(const int8_t *restrict codes, int64_t count, uint8_t *restrict raised) {
    for (int64_t i = 0; i < count; i++) raised[i] = (uint8_t)(codes[i] + SNUG_RAISED_BY);
}

void snug_sketch_row(snug_sketches *sketches, const snug_points *points, int64_t slot,
                     int64_t row) {
    const snug_sketch_lengths lengths = sketches->lengths;
    int8_t codes[SNUG_MAX_SKETCH];
    const snug_sketch sketch = snug_sketch_query(sketches, points, slot, codes);
    raise_codes(codes, lengths.head, sketches->rows.heads + row * lengths.head);
    sketches->rows.terms[row] = row_terms(&sketches->frame, &sketch, &sketch.head, SNUG_RAISED_BY);
    if (lengths.tail == 0) return;
    snug_tail *tail = snug_tail_at(&sketches->rows, lengths, row);
    raise_codes(codes + lengths.head, lengths.tail, tail->codes);
    tail->terms = row_terms(&sketches->frame, &sketch, &sketch.whole,
                            SNUG_RAISED_BY + sketch.head.code_sum / (double)lengths.head);
}

/* ---- Limits ---- */

/* T: how far apart two points can be, if their key is at most this. */
static double reach_of(const snug_frame *frame, double key) {
    key = fmax(key, 0);
    if (frame->metric == SNUG_L2) key *= key;
    if (frame->metric == SNUG_COSINE) key = 2 * key + (double)(frame->dimensions + 16) * 0x1p-49;
    return sqrt(key + 0x1p-1000) * frame->unit;
}

snug_query_terms snug_sketch_terms(const snug_frame *frame, const snug_point *query,
                                   const snug_sketch_part *part, double key) {
    double second, limit;
    if (frame->metric == SNUG_DOT) {
        second = part->error;
        limit = (key / query->length + query->along_centre) * frame->unit + frame->blur;
        limit *= limit > 0 ? 1 + MARGIN : 1 - MARGIN;
    } else {
        second = (reach_of(frame, key) + part->error) * (1 + MARGIN);
        limit = second * second - part->squares * (1 - MARGIN);
    }
    return (snug_query_terms){(float)part->scale, (float)(part->scale * part->code_sum),
                              (float)second, (float)limit};
}
