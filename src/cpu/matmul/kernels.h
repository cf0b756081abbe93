/* The inner loops of matrix products, besides the tiles that they share with search. */
#ifndef SNUG_CPU_MATMUL_KERNELS_H
#define SNUG_CPU_MATMUL_KERNELS_H

#include "core/type.h"

/* Dense codes that start on a byte. Their count is a multiple of 32, unless they are f32 or f64. */
typedef struct {
    const snug_type_info *type;
    const uint8_t *codes;
    int64_t count;
    uintptr_t upcoming; /* as many bytes from this address are asked for meanwhile */
} snug_line;

/* Integers in whole groups, each a multiple of 32, that stand for fma(code, scale, offset). */
typedef struct {
    snug_line line;
    int64_t group_length;
    const float *scales, *offsets;
} snug_scaled_line;

/* These decode as they multiply. Vectors and sums are f64 for a line of f64, and otherwise f32. */
typedef struct {
    /* Adds to *total. At least four sums share the products. It may decline, and return false. */
    bool (*dot)(const snug_line *line, const void *vector, double *total);
    /* sums += *factor * line */
    void (*add_multiple)(const snug_line *line, const void *factor, void *sums);
    /* Optional: sets the dot product of each of four lines of `count` codes, read side by side. */
    void (*dot_four)(const uint8_t *const *lines, int64_t count, const float *vector,
                     double *totals);
    /* Comes with it: adds a multiple of each of four such lines in turn, in one pass over the sums.
     */
    void (*add_four)(const uint8_t *const *lines, int64_t count, const float *factors, float *sums);
} snug_line_kernels;

/* Adds a dense tile, whose rows are whole vectors, to sums whose rows are `stride` apart. */
typedef void (*snug_tile_adder)(const void *tile, int64_t rows, int64_t columns, void *sums,
                                int64_t stride);

/* to[j * to_stride + i] = from[i * from_stride + j], for `rows` values of i and `columns` of j. */
typedef void (*snug_transposer)(const void *from, int64_t from_stride, int64_t rows,
                                int64_t columns, void *to, int64_t to_stride);

/* A register tile and its shape, as in a snug_product. */
typedef struct {
    int rows, columns;
    void (*tile)(const int32_t *rows, int64_t row_stride, const int32_t *panel, int64_t steps,
                 int32_t *sums);
} snug_tiler;

typedef struct {
    snug_tiler f64; /* each value takes two words */
    /* Optional: u8 rows times i8 panels, where any half of a sum's products total within 16 bits.
     */
    snug_tiler shorts;
    snug_tile_adder add_f32, add_f64, add_i32_to_f64;
    snug_transposer transpose_32, transpose_64;
    /* Word i takes element i of each of 4 lines of bytes, or of 2 lines of byte pairs. */
    void (*interleave)(int element_bytes, const uint8_t *lines, int64_t stride_bytes, int64_t count,
                       uint32_t *interleaved);
    snug_line_kernels lines[SNUG_CODEC_COUNT];        /* optional, but for f32 and f64 */
    snug_line_kernels scaled_lines[SNUG_CODEC_COUNT]; /* optional; each takes a snug_scaled_line */
    /* Optional: table[code] for dense codes of 1, 2 or 4 bits, in multiples of 32. The table has
     * 16 entries. */
    void (*look_up)(int bits, const uint8_t *codes, int64_t count, const float *table,
                    float *values);
    /* Puts `fill` in place of each value whose code is `missing`. */
    void (*fill_missing)(const uint8_t *codes, int64_t count, uint8_t missing, float fill,
                         float *values);
} snug_matmul_kernels;

#endif
