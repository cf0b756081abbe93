#include "cpu/prune/matrix.h"

#include "core/memory.h"

#include <string.h>

/* Terms that are summed apart. It keeps a panel's share in L1, and rounding errors small. */
enum { STRETCH = 128 };

static const snug_product *float_tile(void) {
    return &snug_cpu_kernels()->products[SNUG_FLOAT_DOT];
}

int64_t snug_matrix_bytes(int64_t rows, int64_t columns) {
    return (rows + SNUG_MAX_TILE_ROWS) * snug_round_up(columns, SNUG_MAX_TILE_QUERIES) *
           (int64_t)sizeof(float);
}

snug_status snug_matrix_init(snug_matrix *matrix, int64_t rows, int64_t columns) {
    *matrix = (snug_matrix){snug_alloc_aligned(snug_matrix_bytes(rows, columns), 1), rows, columns,
                            snug_round_up(columns, SNUG_MAX_TILE_QUERIES)};
    return matrix->values ? SNUG_OK : SNUG_ERROR_MEMORY;
}

void snug_matrix_free(snug_matrix *matrix) {
    snug_free_aligned(matrix->values);
    matrix->values = NULL;
}

void snug_matrix_clear(snug_matrix matrix) {
    memset(matrix.values, 0, matrix.rows * matrix.stride * sizeof(float));
}

void snug_matrix_transpose(snug_matrix matrix, snug_matrix transposed) {
    snug_cpu_kernels()->matmul.transpose_32(matrix.values, matrix.stride, matrix.rows,
                                            matrix.columns, transposed.values, transposed.stride);
}

/* ---- Products ---- */

static float *panel_at(snug_panels panels, int64_t first_column) {
    return panels.room.values + first_column * panels.room.rows;
}

void snug_panels_take(snug_panels panels, snug_matrix matrix) {
    const int64_t width = float_tile()->queries;
    for (int64_t column = 0; column < matrix.columns; column += width)
        for (int64_t row = 0; row < matrix.rows; row++)
            memcpy(panel_at(panels, column) + row * width, snug_matrix_row(matrix, row) + column,
                   width * sizeof(float));
}

void snug_panels_take_transposed(snug_panels panels, snug_matrix matrix) {
    const int64_t width = float_tile()->queries;
    for (int64_t row = 0; row < matrix.rows; row += width)
        snug_cpu_kernels()->matmul.transpose_32(snug_matrix_row(matrix, row), matrix.stride,
                                                snug_min(width, matrix.rows - row), matrix.columns,
                                                panel_at(panels, row), width);
}

void snug_add_terms(snug_matrix left, snug_panels right, int64_t from, int64_t to,
                    snug_matrix sums) {
    const snug_product *product = float_tile();
    const snug_tile_adder add = snug_cpu_kernels()->matmul.add_f32;
    _Alignas(SNUG_LINE_BYTES) int32_t tile[SNUG_MAX_TILE_ROWS * SNUG_MAX_TILE_QUERIES];
    for (int64_t column = 0; column < right.room.columns; column += product->queries) {
        const float *panel = panel_at(right, column) + from * product->queries;
        for (int64_t top = 0; top < left.rows; top += product->rows) {
            product->tile((const int32_t *)(snug_matrix_row(left, top) + from), left.stride,
                          (const int32_t *)panel, to - from, tile);
            add(tile, snug_min(product->rows, left.rows - top), product->queries,
                snug_matrix_row(sums, top) + column, sums.stride);
        }
    }
}

void snug_add_product(snug_matrix left, snug_panels right, snug_matrix sums) {
    const int64_t stretch = snug_divide_up(left.columns, snug_divide_up(left.columns, STRETCH));
    for (int64_t from = 0; from < left.columns; from += stretch)
        snug_add_terms(left, right, from, snug_min(from + stretch, left.columns), sums);
}

int64_t snug_product_roundings(int64_t terms) {
    return snug_min(terms, STRETCH) + snug_divide_up(terms, STRETCH);
}

/* ---- Vectors ---- */

static snug_line line_of(const float *values, int64_t count) {
    return (snug_line){
        .codes = (const uint8_t *)values, .count = count, .upcoming = (uintptr_t)values};
}

double snug_dot_f32(const float *a, const float *b, int64_t count) {
    const snug_line line = line_of(a, count);
    double total = 0;
    snug_cpu_kernels()->matmul.lines[SNUG_CODEC_F32].dot(&line, b, &total);
    return total;
}

void snug_add_multiple_f32(const float *values, float factor, int64_t count, float *sums) {
    const snug_line line = line_of(values, count);
    snug_cpu_kernels()->matmul.lines[SNUG_CODEC_F32].add_multiple(&line, &factor, sums);
}
