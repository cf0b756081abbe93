/* Batched geometry: for each tile of items and each chain, read, take the steps, and write. */
#include "cpu/cpu.h"

#include "core/error.h"
#include "core/memory.h"
#include "cpu/codes.h"
#include "cpu/pool.h"
#include "cpu/transform/items.h"

enum { SMALL_TASK = 1 << 13, LARGE_TASK = 1 << 17 }; /* in items */

typedef struct {
    const int *steps;
    int operand_count;
    snug_items operands[SNUG_STEP_OPERANDS], target;
} chain_plan;

/* A worker's progress with one chain. Steps on a uniform first operand alone are taken once. */
typedef struct {
    void *tiles[SNUG_STEP_OPERANDS], *results[SNUG_MOST_STEPS];
    snug_bundles operands[SNUG_STEP_OPERANDS]; /* for the first step that is left */
    int steps[SNUG_MOST_STEPS], steps_taken;
    uint8_t *places[SNUG_STEP_OPERANDS], *target_place; /* of the stretch's first item */
} chain_state;

typedef struct {
    _Alignas(SNUG_LINE_BYTES) chain_state chains[SNUG_MOST_CHAINS];
    snug_tally tally;
} workspace;

typedef struct {
    const snug_transformation *job;
    const snug_step_kernel *kernels;
    chain_plan chains[SNUG_MOST_CHAINS];
    int64_t run; /* the shortest of any tensor, which divides the others */
    int64_t task_items;
    int64_t tile_bytes, space_bytes;
    uint8_t *spaces; /* for each worker, a workspace and then its tiles */
} job_plan;

/* ---- A stretch: items of one run and one task ---- */

static bool is_affine(const void *matrix, int size, bool in_f64) {
    for (int column = 0; column <= size; column++) {
        const int at = (size * SNUG_ITEM_SIDE + column) * SNUG_BUNDLE;
        if ((in_f64 ? ((const double *)matrix)[at] : ((const float *)matrix)[at]) !=
            (column == size))
            return false;
    }
    return true;
}

static void use_uniformity(const job_plan *plan, chain_state *state, snug_tally *tally) {
    int *step = state->steps;
    if (*step == SNUG_STEP_projective_2 || *step == SNUG_STEP_projective_3) {
        const int size = 2 + *step - SNUG_STEP_projective_2;
        if (is_affine(state->tiles[0], size, plan->job->compute == SNUG_F64))
            *step = SNUG_STEP_affine_2 + size - 2;
    }
    if (snug_step_operands(*step) > 1 || step[1] == SNUG_NO_STEP) return;
    tally->divided_by_zero += plan->kernels[*step](state->operands, 1, state->results[0]);
    state->operands[0].values = state->results[0];
    state->steps_taken = 1;
}

static void begin_stretch(const job_plan *plan, const chain_plan *chain, chain_state *state,
                          int64_t first, int64_t count, snug_tally *tally) {
    memcpy(state->steps, chain->steps, sizeof state->steps);
    state->steps_taken = 0;
    for (int i = 0; i < chain->operand_count; i++) {
        const snug_items *items = &chain->operands[i];
        snug_items_pad(items, items->is_uniform ? 1 : snug_min(count, SNUG_TILE_ITEMS),
                       state->tiles[i]);
        if (items->is_uniform) snug_items_read(items, first, 1, NULL, state->tiles[i]);
        state->operands[i] = (snug_bundles){state->tiles[i], items->is_uniform};
        state->places[i] = snug_items_place(items, first);
    }
    state->target_place = snug_items_place(&chain->target, first);
    if (chain->operands[0].is_uniform) use_uniformity(plan, state, tally);
}

typedef struct {
    int64_t first, count;
    int64_t into_stretch;
    bool suits_kernels;
} tile_range;

static uint8_t *place_for(const snug_items *items, uint8_t *of_stretch, tile_range tile) {
    return of_stretch && tile.suits_kernels ? of_stretch + tile.into_stretch * items->piece.stride
                                            : NULL;
}

static void transform_tile(const job_plan *plan, const chain_plan *chain, chain_state *state,
                           tile_range tile, snug_tally *tally) {
    for (int i = 0; i < chain->operand_count; i++) {
        const snug_items *items = &chain->operands[i];
        if (!items->is_uniform)
            snug_items_read(items, tile.first, tile.count, place_for(items, state->places[i], tile),
                            state->tiles[i]);
    }
    snug_bundles operands[] = {state->operands[0], state->operands[1], state->operands[2]};
    for (int i = state->steps_taken; i < SNUG_MOST_STEPS && state->steps[i]; i++) {
        tally->divided_by_zero += plan->kernels[state->steps[i]](
            operands, snug_divide_up(tile.count, SNUG_BUNDLE), state->results[i]);
        operands[0] = (snug_bundles){state->results[i], false};
    }
    if (chain->target.tensor)
        snug_items_write(&chain->target, tile.first, tile.count,
                         place_for(&chain->target, state->target_place, tile), operands[0].values,
                         plan->job->dry_run, tally);
}

static bool is_moved_in_place(const chain_plan *chain, const chain_state *state, int step) {
    const snug_items *vectors = &chain->operands[1];
    return state->steps[0] == step && chain->operands[0].is_uniform && state->places[1] &&
           state->places[1] == state->target_place && snug_items_are_alike(vectors, &chain->target);
}

/* If the stretch is not such a job, the move has no points. */
static snug_vertex_move as_vertex_move(const job_plan *plan, const workspace *space) {
    const chain_plan *chains = plan->chains;
    const chain_state *states = space->chains;
    const bool has_normals = plan->job->chain_count > 1;
    if (!is_moved_in_place(&chains[0], &states[0], SNUG_STEP_affine_3) ||
        (has_normals && (!is_moved_in_place(&chains[1], &states[1], SNUG_STEP_normal_matrix_3) ||
                         chains[1].target.stride_bits != chains[0].target.stride_bits)))
        return (snug_vertex_move){0};
    return (snug_vertex_move){&chains[0].target.piece, has_normals ? &chains[1].target.piece : NULL,
                              states[0].operands[0].values, states[1].operands[0].values,
                              plan->job->dry_run};
}

/* Kernels read past the end of an item, so the codecs take the last bundle and what follows it. */
static void transform_stretch(const job_plan *plan, workspace *space, int64_t first,
                              int64_t count) {
    const int chains = plan->job->chain_count;
    for (int c = 0; c < chains; c++)
        begin_stretch(plan, &plan->chains[c], &space->chains[c], first, count, &space->tally);
    const snug_vertex_move move = as_vertex_move(plan, space);
    for (int64_t done = 0; done < count;) {
        if (move.points) {
            const int64_t skipped = done * move.points->stride;
            uint8_t *points = space->chains[0].target_place + skipped;
            uint8_t *normals = move.normals ? space->chains[1].target_place + skipped : points;
            done += plan->chains[0].target.kernels->move_vertices(&move, points, normals,
                                                                  count - done - SNUG_BUNDLE);
        }
        const int64_t whole =
            snug_min(SNUG_TILE_ITEMS, (count - done - SNUG_BUNDLE) & -SNUG_BUNDLE);
        const tile_range tile = {first + done, whole > 0 ? whole : count - done, done, whole > 0};
        for (int c = 0; c < chains; c++)
            transform_tile(plan, &plan->chains[c], &space->chains[c], tile, &space->tally);
        done += tile.count;
    }
}

static workspace *space_of(const job_plan *plan, int worker) {
    return (workspace *)(plan->spaces + worker * plan->space_bytes);
}

static void share_out_tiles(const job_plan *plan, workspace *space) {
    uint8_t *next = (uint8_t *)(space + 1);
    for (chain_state *state = space->chains; state < space->chains + plan->job->chain_count;
         state++) {
        for (int i = 0; i < SNUG_STEP_OPERANDS; i++, next += plan->tile_bytes)
            state->tiles[i] = next;
        for (int i = 0; i < SNUG_MOST_STEPS; i++, next += plan->tile_bytes)
            state->results[i] = next;
    }
}

static snug_status transform_task(void *context, int64_t task, const snug_worker *worker) {
    const job_plan *plan = context;
    workspace *space = space_of(plan, worker->number);
    share_out_tiles(plan, space);
    const int64_t start = task * plan->task_items;
    const int64_t end = snug_min(start + plan->task_items, plan->job->count);
    for (int64_t first = start, count; first < end; first += count) {
        count = snug_min(end - first, plan->run - first % plan->run);
        transform_stretch(plan, space, first, count);
    }
    return snug_advance(worker, end - start);
}

/* ---- Threads ---- */

/* Whether no byte has bits of items from two tasks. A task is a multiple of 8 items, so where they
 * are evenly spaced, all tasks meet as the first two items would. */
static bool splits_on_bytes(const snug_tensor *target, const snug_transformation *job) {
    if (snug_codes_split_on_bytes(target, SMALL_TASK)) return true;
    snug_layout item = target->layout;
    int64_t stride = 0, items = 1;
    for (int axis = job->rank - 1; axis >= 0; items *= item.shape[axis], item.shape[axis--] = 1) {
        if (items == 1) stride = item.strides_bits[axis];
        if (item.shape[axis] > 1 && item.strides_bits[axis] != items * stride) return false;
    }
    int64_t first, end;
    snug_layout_extent(&item, &first, &end);
    if (stride < 0) return snug_divide_up(end, 8) * 8 <= ((first - stride) & -8);
    return end - stride <= (first & -8);
}

static bool may_use_threads(const snug_transformation *job) {
    if (job->dry_run) return true;
    for (int c = 0; c < job->chain_count; c++)
        if (job->chains[c].target && !splits_on_bytes(job->chains[c].target, job)) return false;
    return job->chain_count == 1 ||
           !snug_codes_may_meet(job->chains[0].target, job->chains[1].target, 8);
}

static snug_status plan_items(job_plan *plan, const snug_tensor *tensor, snug_items *items) {
    SNUG_TRY(snug_items_open(tensor, plan->job, items));
    plan->run = snug_min(plan->run, items->run);
    return SNUG_OK;
}

static snug_status plan_chain(job_plan *plan, const snug_step_chain *given, chain_plan *chain) {
    chain->steps = given->steps;
    for (int i = 0; i < SNUG_STEP_OPERANDS && given->operands[i]; i++, chain->operand_count++)
        SNUG_TRY(plan_items(plan, given->operands[i], &chain->operands[i]));
    return given->target ? plan_items(plan, given->target, &chain->target) : SNUG_OK;
}

static snug_status plan_and_run(job_plan *plan, const snug_run *run, snug_tally *tally) {
    const snug_transformation *job = plan->job;
    for (int c = 0; c < job->chain_count; c++)
        SNUG_TRY(plan_chain(plan, &job->chains[c], &plan->chains[c]));
    const int64_t tasks = snug_divide_up(job->count, plan->task_items);
    const int workers = snug_worker_count(run, tasks > 1 && may_use_threads(job) ? tasks : 1);
    const int64_t bundles = snug_min(SNUG_TILE_BUNDLES, snug_divide_up(job->count, SNUG_BUNDLE));
    const int tiles = job->chain_count * (SNUG_STEP_OPERANDS + SNUG_MOST_STEPS);
    plan->tile_bytes = bundles * SNUG_BUNDLE_VALUES * snug_types[job->compute].info.bits / 8;
    plan->space_bytes = (int64_t)sizeof(workspace) + tiles * plan->tile_bytes;
    plan->spaces = snug_alloc_aligned(workers, plan->space_bytes);
    if (!plan->spaces) return SNUG_ERROR_MEMORY;
    SNUG_TRY(
        snug_parallel(&(snug_work){transform_task, plan, tasks, workers, (double)job->count}, run));
    for (int worker = 0; worker < workers; worker++)
        snug_tally_add(tally, &space_of(plan, worker)->tally);
    return SNUG_OK;
}

snug_status snug_cpu_transform(const snug_transformation *job, const snug_run *run,
                               snug_tally *tally) {
    const snug_transform_kernels *kernels = &snug_cpu_kernels()->transform;
    job_plan plan = {.job = job,
                     .kernels = job->compute == SNUG_F64 ? kernels->f64 : kernels->f32,
                     .run = job->count,
                     .task_items = job->count / LARGE_TASK < 32 ? SMALL_TASK : LARGE_TASK};
    *tally = (snug_tally){0};
    const snug_status status = plan_and_run(&plan, run, tally);
    for (int c = 0; c < job->chain_count; c++) {
        for (int i = 0; i < SNUG_STEP_OPERANDS; i++) snug_items_close(&plan.chains[c].operands[i]);
        snug_items_close(&plan.chains[c].target);
    }
    snug_free_aligned(plan.spaces);
    return status;
}
