/* A product is cut into boxes of sums. A method says how large they may be and sums one at a time;
 * boxes.c shares them among threads and takes them to the outlet. */
#ifndef SNUG_CPU_MATMUL_PLAN_H
#define SNUG_CPU_MATMUL_PLAN_H

#include "cpu/matmul/operand.h"
#include "cpu/matmul/outlet.h"
#include "cpu/pool.h"

/* The product, as every method sees it. */
typedef struct {
    const snug_multiplication *multiplication;
    const snug_kernels *kernels;
    snug_operand left, right;
    snug_type real_type; /* SNUG_F32 or SNUG_F64: what floats are multiplied in */
    /* If both operands are integers, no product is further from 0 than this. Otherwise 0. */
    double largest_product;
} snug_plan;

/* One thread's work on one box. */
typedef struct {
    const snug_plan *plan;
    snug_window left, right; /* with the same batch and steps */
    bool lower_half;         /* sums above the diagonal are not needed */
    void *sums;              /* zeros, with the strides of the method's snug_room */
    int64_t row_stride, column_stride;
    uint8_t *scratch; /* aligned, and holding what the thread's last box left */
    const snug_worker *worker;
} snug_box;

/* What boxes of up to some size need. Counts and strides are in sums. */
typedef struct {
    int64_t sum_count, row_stride, column_stride, scratch_bytes;
} snug_room;

typedef struct {
    snug_type sum_type; /* SNUG_F32, SNUG_F64 or SNUG_I64 */
    int64_t most_rows, most_columns;
    int64_t tile_columns; /* if it has a register tile */
    /* Few sums over a long depth are split into parts of at least this many steps; 0 is never. */
    int64_t least_steps;
    snug_room (*room)(const snug_plan *plan, int64_t rows, int64_t columns);
    /* Calls snug_box_advance for all its steps. */
    snug_status (*sum)(const snug_box *box);
} snug_method;

static inline snug_status snug_box_advance(const snug_box *box, int64_t steps) {
    return snug_advance(box->worker, box->left.rows.count * box->right.rows.count * steps);
}

/* The box's window over some of its steps. */
static inline snug_window snug_some_steps(snug_window window, int64_t done, int64_t most) {
    window.steps = snug_piece(window.steps, done, most);
    return window;
}

/* Register tiles over packed panels: the general method. */
snug_method snug_tiled_method(const snug_plan *plan);

/* One pass over the larger operand, where the other has no more than this many rows. */
enum { SNUG_THIN_ROWS = 6 };
snug_method snug_thin_method(const snug_plan *plan);

/* For integers whose sums f64 cannot hold. It fails with SNUG_ERROR_OVERFLOW. */
snug_method snug_checked_method(void);
/* A bound on an integer tensor's magnitudes, from its values. */
snug_status snug_measure_integers(const snug_tensor *tensor, const snug_run *run, double *largest);

snug_status snug_sum_boxes(const snug_plan *plan, snug_method method, snug_outlet *outlet,
                           const snug_run *run);

/* Matrices so small that many are read at once, without boxes. */
bool snug_is_tiny(const snug_multiplication *multiplication);
snug_status snug_multiply_tiny(const snug_plan *plan, snug_outlet *outlet, const snug_run *run);

#endif
