/* Reads an operand along whichever axis lies densely, and packs it as kernels want it. */
#ifndef SNUG_CPU_MATMUL_OPERAND_H
#define SNUG_CPU_MATMUL_OPERAND_H

#include "cpu/kernels.h"

/* A batch of matrices with `rows` rows of `depth` steps. A line is a row or, if the operand lies
 * `across`, one step of every row. */
typedef struct {
    snug_tensor *lines; /* has the lines along its last axis */
    bool across;
    int64_t rows, depth;
} snug_operand;

/* `tensor` has the summed axis last. The caller releases operand->lines. */
snug_status snug_operand_init(snug_operand *operand, const snug_tensor *tensor);

typedef struct {
    int64_t first, count;
} snug_span;

/* The piece of a span that starts `done` into it, and is no longer than `most`. */
static inline snug_span snug_piece(snug_span span, int64_t done, int64_t most) {
    return (snug_span){span.first + done, snug_min(most, span.count - done)};
}

typedef struct {
    const snug_operand *operand;
    int64_t batch;
    snug_span rows, steps;
} snug_window;

/* A window as it lies in operand->lines: `count` pieces of `length`, `pitch` elements apart. */
typedef struct {
    const snug_tensor *tensor;
    int64_t first, pitch, count, length;
} snug_lines;
snug_lines snug_lines_of(snug_window window);

/* Where the first line's codes are, or NULL unless all lie densely and start on a byte. */
const uint8_t *snug_lines_in_place(snug_lines lines, int64_t *pitch_bytes);

/* Values are packed in units: an f32, an f64, or a word of consecutive steps' bytes, with zeros
 * after the last step. */
typedef struct {
    snug_type type; /* SNUG_F32, SNUG_F64 or SNUG_U8 */
    int added;      /* to each value, before it is cut to a byte */
    void (*spread)(const uint8_t *bytes, int64_t count, uint8_t *spread); /* as a snug_product's */
} snug_form;

static inline int64_t snug_unit_bytes(snug_form form) { return form.type == SNUG_F64 ? 8 : 4; }
static inline int64_t snug_steps_in_unit(snug_form form) {
    return form.type != SNUG_U8 ? 1 : form.spread ? 2 : 4;
}

/* The aligned `spare` bytes that packing needs, for windows of up to this size. */
int64_t snug_packing_bytes(const snug_operand *operand, int64_t rows, int64_t units);
/* packed[row * stride + unit] */
void snug_pack_rows(snug_window window, snug_form form, int64_t stride, void *packed,
                    uint8_t *spare);
/* packed[row / width][unit][row % width] */
void snug_pack_panels(snug_window window, snug_form form, int64_t width, void *packed,
                      uint8_t *spare);

#endif
