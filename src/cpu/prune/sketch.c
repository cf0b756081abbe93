#include "cpu/prune/sketch.h"

#include "core/error.h"
#include "core/memory.h"
#include "core/stage.h"
#include "cpu/pool.h"
#include "cpu/prune/basis.h"
#include "cpu/prune/bound.h"
#include "cpu/prune/costs.h"
#include "cpu/prune/trial.h"

enum { MAX_DIMENSIONS = 1 << 14, GROWTH_DIVISOR = 8 };

/* ---- Size ---- */

static int64_t bytes_for(int64_t rows, int64_t dimensions, snug_sketch_lengths lengths) {
    return (int64_t)sizeof(snug_sketches) + dimensions * (int64_t)sizeof(double) +
           snug_matrix_bytes(dimensions, lengths.head + lengths.tail) +
           rows * snug_sketch_bytes(lengths);
}

int64_t snug_sketches_bytes(const snug_sketches *sketches) {
    if (!sketches) return 0;
    return bytes_for(sketches->capacity, sketches->frame.dimensions, sketches->lengths);
}

static int64_t allowed_bytes(const snug_search *search) {
    double bits = 0;
    for (const snug_shard *shard = search->shards; shard < search->shards + search->shard_count;
         shard++)
        bits +=
            (double)snug_type_bits(&shard->rows->type->info, shard->row_count * search->dimensions);
    return (int64_t)fmin(bits / 8 / 4, 0x1p60);
}

static int64_t with_spare_rows(int64_t rows) { return rows + rows / GROWTH_DIVISOR; }

/* As if it had a tail, if it is long enough for one. */
static snug_sketch_lengths with_least_head(int64_t length) {
    return (snug_sketch_lengths){SNUG_SKETCH_STEP, length - SNUG_SKETCH_STEP};
}

int64_t snug_longest_sketch(const snug_search *search) {
    const int64_t dimensions = search->dimensions, allowed = allowed_bytes(search);
    if (dimensions > MAX_DIMENSIONS || search->row_count > INT64_MAX / 4 / SNUG_MAX_SKETCH)
        return 0;
    int64_t length = snug_min(dimensions, SNUG_MAX_SKETCH) / SNUG_SKETCH_STEP * SNUG_SKETCH_STEP;
    while (length > 0 && bytes_for(with_spare_rows(search->row_count), dimensions,
                                   with_least_head(length)) > allowed)
        length -= SNUG_SKETCH_STEP;
    return length;
}

static snug_status make_room(snug_sketches *sketches, int64_t capacity) {
    snug_sketch_rows old = sketches->rows;
    const snug_status status = snug_sketch_rows_init(&sketches->rows, sketches->lengths, capacity);
    if (status == SNUG_OK)
        snug_sketch_rows_copy(sketches->lengths, sketches->count, &old, 0, &sketches->rows, 0);
    snug_sketch_rows_free(&old);
    sketches->capacity = capacity;
    return status;
}

void snug_sketches_free(snug_sketches *sketches) {
    if (!sketches) return;
    snug_frame_free(&sketches->frame);
    snug_matrix_free(&sketches->directions.room);
    snug_sketch_rows_free(&sketches->rows);
    snug_free(sketches);
}

/* ---- Sketching rows ---- */

typedef struct {
    snug_sketches *sketches;
    const snug_search *search;
    snug_points *points; /* for each worker */
} sketch_job;

static snug_status sketch_task(void *context, int64_t task, const snug_worker *worker) {
    const sketch_job *job = context;
    snug_sketches *sketches = job->sketches;
    snug_points *points = &job->points[worker->number];
    const int64_t first = sketches->count + task * SNUG_POINTS_AT_ONCE;
    const int64_t count = snug_min(SNUG_POINTS_AT_ONCE, job->search->row_count - first);
    if (!points->frame) /* tasks start in order, so no later one is larger */
        SNUG_TRY(
            snug_points_init(points, &sketches->frame, count, sketches->directions.room.columns));
    for (int64_t slot = 0; slot < count; slot++)
        snug_points_read_row(points, slot, job->search, first + slot);
    snug_points_project(points, count, sketches->directions);
    for (int64_t slot = 0; slot < count; slot++)
        snug_sketch_row(sketches, points, slot, first + slot);
    return snug_advance(worker, count);
}

static snug_status sketch_new_rows(snug_sketches *sketches, const snug_search *search,
                                   const snug_run *run) {
    const int64_t rows = search->row_count - sketches->count;
    const int64_t tasks = snug_divide_up(rows, SNUG_POINTS_AT_ONCE);
    const int workers = snug_worker_count(run, tasks);
    sketch_job job = {sketches, search, snug_alloc(workers, sizeof(snug_points))};
    if (!job.points) return SNUG_ERROR_MEMORY;
    const snug_work work = {sketch_task, &job, tasks, workers, (double)rows};
    const snug_status status = snug_parallel(&work, run);
    for (int i = 0; i < workers; i++) snug_points_free(&job.points[i]);
    snug_free(job.points);
    sketches->count = search->row_count;
    return status;
}

bool snug_sketches_extend(snug_sketches *sketches, const snug_search *search) {
    if (search->row_count > sketches->capacity) {
        const int64_t capacity = with_spare_rows(search->row_count);
        if (bytes_for(capacity, search->dimensions, sketches->lengths) > allowed_bytes(search) ||
            make_room(sketches, capacity) != SNUG_OK)
            return false;
    }
    return sketch_new_rows(sketches, search, &(snug_run){.threads = 1}) == SNUG_OK;
}

/* ---- Preparing ---- */

/* Where each step ends, in the run's progress. */
#define TRIED 0.05
#define FITTED 0.2

/* Makes a rough basis, chooses the lengths, and keeps that many of its rows: perhaps none. */
static snug_status try_basis(snug_sketches *sketches, const snug_search *search,
                             const snug_run *run, snug_matrix *basis) {
    const snug_frame *frame = &sketches->frame;
    const int64_t sample = snug_trial_sample(basis->rows);
    snug_stage stage;
    SNUG_TRY(snug_basis_start(*basis, frame, search));
    SNUG_TRY(
        snug_basis_improve(*basis, frame, search, sample, snug_stage_init(&stage, run, 0, TRIED)));
    snug_verdict verdict;
    SNUG_TRY(snug_try_sketches(*basis, frame, search, sample, &verdict));
    if (verdict.helps || sketches->is_forced) sketches->lengths = verdict.lengths;
    basis->rows = sketches->lengths.head + sketches->lengths.tail;
    return SNUG_OK;
}

static snug_status fit_directions(snug_sketches *sketches, const snug_search *search,
                                  const snug_run *run, snug_matrix basis) {
    const int64_t sample = snug_fitting_sample(search, basis.rows);
    const double share = (FITTED - TRIED) / SNUG_FITTING_STEPS;
    for (int step = 0; step < SNUG_FITTING_STEPS; step++) {
        snug_stage stage;
        snug_stage_init(&stage, run, TRIED + step * share, TRIED + (step + 1) * share);
        SNUG_TRY(snug_basis_improve(basis, &sketches->frame, search, sample, &stage.run));
    }
    double defect;
    SNUG_TRY(snug_matrix_init(&sketches->directions.room, basis.columns, basis.rows));
    SNUG_TRY(snug_basis_mix(basis, sketches->lengths.head, sketches->directions, &defect));
    sketches->projection_error = snug_projection_error(basis.columns, basis.rows, defect);
    if (!(sketches->projection_error <= SNUG_MOST_PROJECTION_ERROR)) sketches->lengths.head = 0;
    return SNUG_OK;
}

/* Leaves the head's length at 0 if there should be no sketches. */
static snug_status prepare(snug_sketches *sketches, const snug_search *search, int64_t longest,
                           const snug_run *run) {
    SNUG_TRY(snug_frame_fit(&sketches->frame, search));
    snug_matrix basis;
    snug_status status = snug_matrix_init(&basis, longest, search->dimensions);
    if (status == SNUG_OK) status = try_basis(sketches, search, run, &basis);
    if (status == SNUG_OK && basis.rows > 0) status = fit_directions(sketches, search, run, basis);
    snug_matrix_free(&basis);
    if (status != SNUG_OK || sketches->lengths.head == 0) return status;
    SNUG_TRY(make_room(sketches, search->row_count));
    snug_stage stage;
    return sketch_new_rows(sketches, search, snug_stage_init(&stage, run, FITTED, 1));
}

snug_status snug_sketches_new(const snug_search *search, bool is_forced, const snug_run *run,
                              snug_sketches **sketches) {
    *sketches = NULL;
    const int64_t longest = snug_longest_sketch(search);
    if (longest == 0) return SNUG_OK;
    snug_sketches *made = snug_alloc(1, sizeof *made);
    if (!made) return SNUG_ERROR_MEMORY;
    made->is_forced = is_forced;
    const snug_status status = prepare(made, search, longest, run);
    if (status == SNUG_OK && made->lengths.head > 0)
        *sketches = made;
    else
        snug_sketches_free(made);
    return status;
}
