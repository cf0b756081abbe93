/* Small f32 matrices, multiplied on one thread by search's own tiles, whose rounding is known. */
#ifndef SNUG_CPU_PRUNE_MATRIX_H
#define SNUG_CPU_PRUNE_MATRIX_H

#include "cpu/kernels.h"

/* It has room for whole tiles, past its last row and its last column. */
typedef struct {
    float *values;
    int64_t rows, columns, stride;
} snug_matrix;

/* A matrix as the right side of a product: panels of columns, each row after row. */
typedef struct {
    snug_matrix room;
} snug_panels;

/* Of zeros. A zeroed matrix can be freed. */
snug_status snug_matrix_init(snug_matrix *matrix, int64_t rows, int64_t columns);
void snug_matrix_free(snug_matrix *matrix);
int64_t snug_matrix_bytes(int64_t rows, int64_t columns);

static inline float *snug_matrix_row(snug_matrix matrix, int64_t row) {
    return matrix.values + row * matrix.stride;
}

static inline snug_matrix snug_first_rows(snug_matrix matrix, int64_t rows) {
    matrix.rows = rows;
    return matrix;
}

void snug_matrix_clear(snug_matrix matrix);
void snug_matrix_transpose(snug_matrix matrix, snug_matrix transposed);

/* The panels' room has the shape of the matrix, or of its transpose. */
void snug_panels_take(snug_panels panels, snug_matrix matrix);
void snug_panels_take_transposed(snug_panels panels, snug_matrix matrix);

/* sums += left * right, over the terms `from` up to `to` of each sum, or over all. */
void snug_add_terms(snug_matrix left, snug_panels right, int64_t from, int64_t to,
                    snug_matrix sums);
void snug_add_product(snug_matrix left, snug_panels right, snug_matrix sums);
/* The most roundings that a term goes through, in a sum of this many. */
int64_t snug_product_roundings(int64_t terms);

/* Summed in f32 or better. */
double snug_dot_f32(const float *a, const float *b, int64_t count);
/* sums += factor * values */
void snug_add_multiple_f32(const float *values, float factor, int64_t count, float *sums);

#endif
