#include "cpu/prune/basis.h"

#include "core/error.h"
#include "core/memory.h"
#include "cpu/pool.h"

#include <string.h>

/* ---- Gram-Schmidt ---- */

static bool normalise(float *vector, int64_t count, double least_squares) {
    const double squares = snug_dot_f32(vector, vector, count);
    if (!(squares >= least_squares && squares <= 0x1p120)) return false;
    const float factor = (float)(1 / sqrt(squares));
    for (int64_t i = 0; i < count; i++) vector[i] *= factor;
    return true;
}

/* Fails if the row is next to nothing once the earlier ones are taken out of it. A second pass
 * removes what the first one's rounding left, if most of the row cancelled. */
static bool set_apart(snug_matrix basis, int64_t row) {
    float *vector = snug_matrix_row(basis, row);
    const int64_t count = basis.columns;
    if (!normalise(vector, count, 0x1p-100)) return false;
    for (int pass = 0; pass < 2; pass++) {
        for (int64_t earlier = 0; earlier < row; earlier++) {
            const float *other = snug_matrix_row(basis, earlier);
            snug_add_multiple_f32(other, (float)-snug_dot_f32(other, vector, count), count, vector);
        }
        if (normalise(vector, count, 1 / 64.0)) return true;
        if (!normalise(vector, count, 0x1p-40)) return false;
    }
    return false;
}

/* Where the data have too few directions, axes take their place. */
static void orthonormalise(snug_matrix basis) {
    int64_t axis = 0;
    for (int64_t row = 0; row < basis.rows; row++)
        for (; !set_apart(basis, row) && axis < basis.columns; axis++) {
            memset(snug_matrix_row(basis, row), 0, basis.columns * sizeof(float));
            snug_matrix_row(basis, row)[axis] = 1;
        }
}

snug_status snug_basis_start(snug_matrix basis, const snug_frame *frame,
                             const snug_search *search) {
    snug_points points;
    const snug_status status = snug_points_init(&points, frame, 1, 1);
    for (int64_t row = 0; row < basis.rows && status == SNUG_OK; row++) {
        snug_points_read_row(&points, 0, search, snug_sampled_row(search, row));
        memcpy(snug_matrix_row(basis, row), points.coordinates.values,
               basis.columns * sizeof(float));
    }
    snug_points_free(&points);
    if (status == SNUG_OK) orthonormalise(basis);
    return status;
}

/* ---- A step: basis = (X basis')' X, for the sample X ---- */

/* The sample is always cut into these, so that threads do not change the order of the sums. */
enum { PARTS = 4 };

typedef struct {
    snug_points points;
    snug_matrix weights; /* the projections, transposed */
    snug_panels coordinates;
    snug_matrix sums;
} step_part;

typedef struct {
    const snug_frame *frame;
    const snug_search *search;
    int64_t batches;
    snug_panels directions;
    step_part parts[PARTS];
} step_job;

static snug_status init_part(step_part *part, const step_job *job) {
    const int64_t length = job->directions.room.columns, dimensions = job->frame->dimensions;
    SNUG_TRY(snug_points_init(&part->points, job->frame, SNUG_POINTS_AT_ONCE, length));
    SNUG_TRY(snug_matrix_init(&part->weights, length, SNUG_POINTS_AT_ONCE));
    SNUG_TRY(snug_matrix_init(&part->coordinates.room, SNUG_POINTS_AT_ONCE, dimensions));
    return snug_matrix_init(&part->sums, length, dimensions);
}

static void free_part(step_part *part) {
    snug_points_free(&part->points);
    snug_matrix_free(&part->weights);
    snug_matrix_free(&part->coordinates.room);
    snug_matrix_free(&part->sums);
}

/* A far outlier counts no more than a row that is a few units out. */
static void tame_outliers(snug_points *points) {
    const double most_squares = 16;
    for (int64_t slot = 0; slot < SNUG_POINTS_AT_ONCE; slot++) {
        const double squares = points->points[slot].squares;
        float *projected = snug_matrix_row(points->projected, slot);
        for (int64_t i = 0; i < points->projected.columns && squares > most_squares; i++)
            projected[i] *= (float)(most_squares / squares);
    }
}

static snug_status step_task(void *context, int64_t task, const snug_worker *worker) {
    step_job *job = context;
    step_part *part = &job->parts[task];
    SNUG_TRY(init_part(part, job));
    for (int64_t batch = task; batch < job->batches; batch += PARTS) {
        for (int64_t slot = 0; slot < SNUG_POINTS_AT_ONCE; slot++)
            snug_points_read_row(&part->points, slot, job->search,
                                 snug_sampled_row(job->search, batch * SNUG_POINTS_AT_ONCE + slot));
        snug_points_project(&part->points, SNUG_POINTS_AT_ONCE, job->directions);
        tame_outliers(&part->points);
        snug_matrix_transpose(part->points.projected, part->weights);
        snug_panels_take(part->coordinates, part->points.coordinates);
        snug_add_product(part->weights, part->coordinates, part->sums);
        SNUG_TRY(snug_advance(worker, 1));
    }
    return SNUG_OK;
}

static snug_status take_step(step_job *job, snug_matrix basis, const snug_run *run) {
    SNUG_TRY(snug_matrix_init(&job->directions.room, basis.columns, basis.rows));
    snug_panels_take_transposed(job->directions, basis);
    const int64_t parts = snug_min(PARTS, job->batches);
    const snug_work work = {step_task, job, parts, snug_worker_count(run, parts),
                            (double)job->batches};
    SNUG_TRY(snug_parallel(&work, run));
    snug_matrix_clear(basis);
    for (int64_t part = 0; part < parts; part++)
        snug_add_multiple_f32(job->parts[part].sums.values, 1, basis.rows * basis.stride,
                              basis.values);
    orthonormalise(basis);
    return SNUG_OK;
}

snug_status snug_basis_improve(snug_matrix basis, const snug_frame *frame,
                               const snug_search *search, int64_t sample, const snug_run *run) {
    step_job job = {
        .frame = frame, .search = search, .batches = snug_divide_up(sample, SNUG_POINTS_AT_ONCE)};
    const snug_status status = take_step(&job, basis, run);
    snug_matrix_free(&job.directions.room);
    for (int part = 0; part < PARTS; part++) free_part(&job.parts[part]);
    return status;
}

/* ---- Mixing ---- */

/* The cosine transform's orthonormal waves, less the constant one, as the columns of a block. */
static void fill_waves(snug_matrix waves, int64_t top, int64_t left, int64_t count) {
    const double length = (double)count;
    for (int64_t row = 0; row < count; row++)
        for (int64_t wave = 1; wave < count; wave++)
            snug_matrix_row(waves, top + row)[left + wave - 1] =
                (float)(sqrt(2 / length) * cos(M_PI * ((double)row + 0.5) * (double)wave / length));
}

/* |P W - W| is at most that of each block's column sums over sqrt(m). P W has P's rank, and those
 * singular values are within |W W' - P| of 1: setting them to 1 gives U. The last term covers the
 * f64 sums. `wide` has room for W and two rows of zeros. */
static double measure_defect(snug_matrix mixed, int64_t head, double *wide) {
    const snug_kernels *kernels = snug_cpu_kernels();
    const int64_t count = mixed.columns;
    double *column_sums = wide + mixed.rows * count, squared_gaps = 0;
    for (int64_t row = 0; row < mixed.rows; row++) {
        const bool is_tail = row >= head;
        const double share = 1 / (double)(is_tail ? mixed.rows - head : head), weight = sqrt(share);
        double *vector = wide + row * count;
        kernels->widen(snug_matrix_row(mixed, row), count, vector);
        for (int64_t i = 0; i < count; i++) column_sums[is_tail * count + i] += weight * vector[i];
        for (int64_t other = 0; other <= row; other++) {
            const double wanted = (other == row) - ((other >= head) == is_tail ? share : 0);
            const double gap = kernels->sum_products(vector, wide + other * count, count) - wanted;
            squared_gaps += (other == row ? 1 : 2) * gap * gap;
        }
    }
    return sqrt(squared_gaps) + sqrt(kernels->sum_products(column_sums, column_sums, 2 * count)) +
           0x1p-28;
}

snug_status snug_basis_mix(snug_matrix basis, int64_t head, snug_panels mixed, double *defect) {
    const int64_t length = basis.rows, dimensions = basis.columns;
    snug_matrix waves = {0}, product = {0};
    snug_panels kept = {0};
    double *wide = snug_alloc_aligned((length + 2) * dimensions, sizeof *wide);
    snug_status status = wide ? snug_matrix_init(&waves, length, length - 1) : SNUG_ERROR_MEMORY;
    if (status == SNUG_OK) status = snug_matrix_init(&product, length, dimensions);
    if (status == SNUG_OK) status = snug_matrix_init(&kept.room, length - 1, dimensions);
    if (status == SNUG_OK) {
        fill_waves(waves, 0, 0, head);
        fill_waves(waves, head, head - 1, length - head);
        snug_panels_take(kept, snug_first_rows(basis, length - 1));
        snug_add_product(waves, kept, product);
        snug_panels_take_transposed(mixed, product);
        *defect = measure_defect(product, head, wide);
    }
    snug_free_aligned(wide);
    snug_matrix_free(&waves);
    snug_matrix_free(&product);
    snug_matrix_free(&kept.room);
    return status;
}
