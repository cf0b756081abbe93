/* Shares a product among threads. A box's size changes no sum, so it may follow the number of
 * threads. Splitting the depth does, so that follows the shape alone. */
#include "cpu/matmul/plan.h"

#include "core/error.h"
#include "core/memory.h"

#include <math.h>
#include <string.h>

enum {
    GRAIN = 96,               /* a multiple of every tile's sides, and of the blocks of a target */
    FINE_GRAIN = 32,          /* of those blocks, and of the narrower tiles' columns */
    LONGEST_BLOCK = 256,      /* of any type */
    ROOM_BYTES = 44 << 20,    /* for all the threads together */
    PARTIAL_SUMS = 1 << 20,   /* the most that the parts of a split depth hold */
    MOST_PARTS = 64,          /* of a split depth */
    FEW_SUMS = 1 << 16,       /* more than this keep threads busy without splitting */
    TASK_PRODUCTS = 1 << 19,  /* less work than this is not worth a thread */
    BOXES_FOR_EACH_THREAD = 2 /* so that a slow thread does not hold the others up for long */
};

typedef struct {
    const snug_plan *plan;
    const snug_multiplication *multiplication;
    snug_method method;
    snug_outlet *outlet;
    int64_t rows, columns; /* of a box */
    int64_t parts, part_steps;
    double *partial_sums; /* [part][element of the target], if there are several parts */
    int64_t boxes_in_task;
    snug_room room;
    uint8_t *memory[SNUG_MAX_WORKERS]; /* each thread's sums, then its scratch */
} schedule;

static int64_t sum_bytes(const schedule *job) { return job->method.sum_type == SNUG_F32 ? 4 : 8; }

static int64_t bytes_of_sums(const schedule *job) {
    return snug_round_up(job->room.sum_count * sum_bytes(job), SNUG_LINE_BYTES);
}

static int64_t bytes_for_thread(const schedule *job) {
    return bytes_of_sums(job) + job->room.scratch_bytes;
}

/* ---- Cutting ---- */

static int64_t boxes_in_matrix(const schedule *job) {
    const int64_t down = snug_divide_up(job->multiplication->rows, job->rows);
    if (job->multiplication->symmetric) return down * (down + 1) / 2;
    return down * snug_divide_up(job->multiplication->columns, job->columns);
}

static int64_t box_count(const schedule *job) {
    return job->multiplication->batches * job->parts * boxes_in_matrix(job);
}

static void split_depth(schedule *job) {
    const int64_t sums = job->multiplication->target->count, depth = job->multiplication->depth;
    job->parts = 1, job->part_steps = depth;
    if (!job->method.least_steps || sums > FEW_SUMS || depth < 2 * job->method.least_steps) return;
    const int64_t parts =
        snug_min(depth / job->method.least_steps, snug_min(MOST_PARTS, PARTIAL_SUMS / sums));
    job->part_steps = snug_round_up(snug_divide_up(depth, parts), LONGEST_BLOCK);
    job->parts = snug_divide_up(depth, job->part_steps);
}

/* A side that cuts the operand's rows evenly, and between its blocks, into pieces near `most`. */
static int64_t even_side(const snug_operand *operand, int64_t most, int64_t grain) {
    const int64_t block = operand->across ? operand->lines->type->info.block_length : 1;
    const int64_t even = snug_divide_up(operand->rows, snug_divide_up(operand->rows, most));
    return snug_min(snug_round_up(even, grain % block ? block : grain), operand->rows);
}

static void size_boxes(schedule *job, int threads) {
    const bool square = job->multiplication->symmetric;
    const bool is_narrow = job->method.tile_columns && FINE_GRAIN % job->method.tile_columns == 0;
    int64_t rows = job->method.most_rows, columns = job->method.most_columns;
    for (;;) {
        job->columns = even_side(&job->plan->right, columns, is_narrow ? FINE_GRAIN : GRAIN);
        job->rows = square ? job->columns : even_side(&job->plan->left, rows, GRAIN);
        job->room = job->method.room(job->plan, job->rows, job->columns);
        const int64_t wanted = (int64_t)threads * BOXES_FOR_EACH_THREAD * (square ? 2 : 1);
        const bool is_shared = threads == 1 || box_count(job) >= wanted;
        rows = snug_min(rows, job->rows), columns = snug_min(columns, job->columns);
        if (is_shared && threads * bytes_for_thread(job) <= ROOM_BYTES) return;
        if (rows <= GRAIN && columns <= GRAIN) return;
        int64_t *longer = rows > columns && !square ? &rows : &columns;
        *longer = *longer * 3 / 4;
        if (square) rows = columns;
    }
}

/* Boxes below the diagonal come before those on it, which have half the work. */
static void place_in_triangle(int64_t number, int64_t side, int64_t *down, int64_t *along) {
    const int64_t below = side * (side - 1) / 2;
    *down = *along = number - below;
    if (number >= below) return;
    *down = (int64_t)sqrt(2 * (double)number);
    while (*down * (*down + 1) / 2 <= number) ++*down;
    *along = number - *down * (*down - 1) / 2;
}

static snug_box box_at(const schedule *job, int64_t number, const snug_worker *worker) {
    const snug_multiplication *whole = job->multiplication;
    const int64_t matrix = number / boxes_in_matrix(job), place = number % boxes_in_matrix(job);
    const int64_t side = snug_divide_up(whole->columns, job->columns), batch = matrix / job->parts;
    int64_t down = place / side, along = place % side;
    if (whole->symmetric) place_in_triangle(place, side, &down, &along);
    const snug_span rows = snug_piece((snug_span){0, whole->rows}, down * job->rows, job->rows);
    const snug_span columns =
        snug_piece((snug_span){0, whole->columns}, along * job->columns, job->columns);
    const snug_span steps = snug_piece((snug_span){0, whole->depth},
                                       matrix % job->parts * job->part_steps, job->part_steps);
    return (snug_box){.plan = job->plan,
                      .left = {&job->plan->left, batch, rows, steps},
                      .right = {&job->plan->right, batch, columns, steps},
                      .lower_half = whole->symmetric && down == along,
                      .sums = job->memory[worker->number],
                      .row_stride = job->room.row_stride,
                      .column_stride = job->room.column_stride,
                      .scratch = job->memory[worker->number] + bytes_of_sums(job),
                      .worker = worker};
}

/* ---- Delivering ---- */

SNUG_SPECIALISE void mirror(const snug_box *box, size_t bytes) {
    uint8_t *sums = box->sums;
    for (int64_t i = 0; i < box->left.rows.count; i++)
        for (int64_t j = 0; j < i; j++)
            memcpy(sums + (j * box->row_stride + i * box->column_stride) * bytes,
                   sums + (i * box->row_stride + j * box->column_stride) * bytes, bytes);
}

static void keep_partial_sums(const schedule *job, int64_t part, snug_patch patch, snug_sums sums) {
    const snug_multiplication *whole = job->multiplication;
    double *kept = job->partial_sums + part * whole->target->count + patch.first_column +
                   (patch.batch * whole->rows + patch.first_row) * whole->columns;
    for (int64_t i = 0; i < patch.rows; i++, kept += whole->columns)
        for (int64_t j = 0; j < patch.columns; j++) {
            const int64_t at = i * sums.row_stride + j * sums.column_stride;
            kept[j] = sums.type == SNUG_F32 ? ((const float *)sums.data)[at]
                                            : ((const double *)sums.data)[at];
        }
}

static void deliver_patch(const schedule *job, const snug_box *box, snug_span rows,
                          snug_span columns, snug_sums sums) {
    const snug_patch patch = {box->left.batch, rows.first, rows.count, columns.first,
                              columns.count};
    if (job->parts == 1)
        snug_outlet_put(job->outlet, patch, sums);
    else
        keep_partial_sums(job, box->left.steps.first / job->part_steps, patch, sums);
}

static void deliver(const schedule *job, const snug_box *box) {
    const snug_type type = job->method.sum_type;
    if (box->lower_half && type == SNUG_F32) mirror(box, 4);
    if (box->lower_half && type != SNUG_F32) mirror(box, 8);
    deliver_patch(job, box, box->left.rows, box->right.rows,
                  (snug_sums){type, box->sums, box->row_stride, box->column_stride});
    if (job->multiplication->symmetric && !box->lower_half)
        deliver_patch(job, box, box->right.rows, box->left.rows,
                      (snug_sums){type, box->sums, box->column_stride, box->row_stride});
}

static void total_parts(const schedule *job) {
    const int64_t count = job->multiplication->target->count;
    double *totals = job->partial_sums;
    for (int64_t part = 1; part < job->parts; part++)
        for (int64_t i = 0; i < count; i++) totals[i] += totals[part * count + i];
    snug_outlet_put_run(job->outlet, 0, count, SNUG_F64, totals);
}

/* ---- Running ---- */

static snug_status sum_task(void *context, int64_t task, const snug_worker *worker) {
    const schedule *job = context;
    const int64_t first = task * job->boxes_in_task;
    const int64_t end = snug_min(first + job->boxes_in_task, box_count(job));
    for (int64_t number = first; number < end; number++) {
        const snug_box box = box_at(job, number, worker);
        memset(box.sums, 0, bytes_of_sums(job));
        if (box.left.steps.count > 0) SNUG_TRY(job->method.sum(&box));
        deliver(job, &box);
    }
    return snug_advance(worker, 0);
}

/* What all the boxes multiply. Those on a diagonal count in full. */
static double product_count(const schedule *job) {
    const snug_multiplication *whole = job->multiplication;
    double sums = (double)whole->target->count;
    if (whole->symmetric) {
        const int64_t last = whole->rows % job->rows;
        const int64_t on_diagonal = (whole->rows - last) * job->rows + last * last;
        sums = (sums + (double)(whole->batches * on_diagonal)) / 2;
    }
    return sums * (double)whole->depth;
}

static snug_work plan_work(schedule *job, const snug_run *run) {
    const snug_multiplication *whole = job->multiplication;
    const double products = (double)whole->target->count * (double)(whole->depth + 1);
    const double tasks = fmax(products / TASK_PRODUCTS, 1);
    const int threads = snug_worker_count(run, (int64_t)fmin(tasks, SNUG_MAX_WORKERS));
    split_depth(job);
    size_boxes(job, threads);
    job->boxes_in_task = (int64_t)fmax((double)box_count(job) / tasks, 1);
    const int64_t count = snug_divide_up(box_count(job), job->boxes_in_task);
    const int64_t affordable = snug_max(ROOM_BYTES / bytes_for_thread(job), 1);
    return (snug_work){sum_task, job, count, (int)snug_min(snug_min(threads, count), affordable),
                       product_count(job)};
}

static snug_status allocate(schedule *job, int workers) {
    for (int worker = 0; worker < workers; worker++) {
        job->memory[worker] = snug_alloc_aligned(bytes_for_thread(job), 1);
        if (!job->memory[worker]) return SNUG_ERROR_MEMORY;
    }
    if (job->parts == 1) return SNUG_OK;
    job->partial_sums = snug_alloc(job->parts * job->multiplication->target->count, sizeof(double));
    return job->partial_sums ? SNUG_OK : SNUG_ERROR_MEMORY;
}

snug_status snug_sum_boxes(const snug_plan *plan, snug_method method, snug_outlet *outlet,
                           const snug_run *run) {
    schedule job = {
        .plan = plan, .multiplication = plan->multiplication, .method = method, .outlet = outlet};
    const snug_work work = plan_work(&job, run);
    snug_status status = allocate(&job, work.workers);
    if (status == SNUG_OK) status = snug_parallel(&work, run);
    if (status == SNUG_OK && job.parts > 1) total_parts(&job);
    for (int worker = 0; worker < work.workers; worker++) snug_free_aligned(job.memory[worker]);
    snug_free(job.partial_sums);
    return status;
}
