/* Lines up the tensors of batched geometry, and makes sure that a failure writes nothing. */
#include "ops/transform_run.h"

#include "core/error.h"
#include "core/multiplication.h"
#include "ops/align.h"
#include "ops/devices.h"
#include "ops/outcome.h"
#include "ops/placement.h"

#include <inttypes.h>

/* The views that a job owns. */
typedef struct {
    snug_tensor *operands[SNUG_STEP_OPERANDS], *target;
    snug_tensor *matrices; /* the first operand before it was broadcast */
    snug_tensor *result;
} chain_views;

typedef struct {
    const snug_transform_request *requests;
    int count;
    bool has_targets;
    snug_transform_options options;
    snug_layout batch; /* the leading axes */
    snug_type compute;
    chain_views views[SNUG_MOST_CHAINS];
    int64_t clipped;
} transforming;

/* ---- Devices, types and shapes ---- */

static snug_status settle(transforming *job) {
    const snug_tensor *tensors[SNUG_MOST_CHAINS * (SNUG_STEP_OPERANDS + 1)];
    int count = 0;
    bool has_float = false, fits_f32 = true;
    for (int c = 0; c < job->count; c++) {
        const snug_step_chain *chain = &job->requests[c].chain;
        for (int i = 0; i < SNUG_STEP_OPERANDS && chain->operands[i]; i++) {
            has_float |= !snug_tensor_is_integer(chain->operands[i]);
            fits_f32 &= snug_tensor_fits_f32(chain->operands[i]);
            tensors[count++] = chain->operands[i];
        }
        tensors[count++] = chain->target;
    }
    job->compute = has_float && fits_f32 ? SNUG_F32 : SNUG_F64;
    return snug_run_settle(&job->options.run, count, tensors);
}

static snug_layout leading_axes(const snug_tensor *tensor, int item_rank) {
    snug_layout leading = tensor->layout;
    leading.rank = (int)snug_max(leading.rank - item_rank, 0);
    return leading;
}

static snug_status find_batch(transforming *job) {
    for (int c = 0; c < job->count; c++) {
        const snug_transform_request *asked = &job->requests[c];
        for (int i = 0; i < SNUG_STEP_OPERANDS && asked->chain.operands[i]; i++) {
            const snug_layout own = leading_axes(asked->chain.operands[i], asked->item_ranks[i]);
            if (snug_shapes_broadcast(&job->batch, &own, &job->batch) != SNUG_OK)
                return SNUG_FAIL(SNUG_ERROR_SHAPE, "in the operands' leading axes, %s",
                                 snug_error());
        }
    }
    if (!job->has_targets) return SNUG_OK;
    /* A target that this does not fit is refused for its whole shape. */
    const snug_layout own = leading_axes(job->requests->chain.target, job->requests->result_rank);
    snug_shapes_broadcast(&job->batch, &own, &job->batch);
    return SNUG_OK;
}

/* The batch's axes, and then an item's. */
static snug_status batch_of(const transforming *job, int item_rank, snug_item_shape item,
                            snug_layout *whole) {
    *whole = job->batch;
    if (whole->rank + item_rank > SNUG_MAX_RANK)
        return SNUG_FAIL(SNUG_ERROR_SHAPE, "%d leading axes and %d more are past the %d allowed",
                         whole->rank, item_rank, SNUG_MAX_RANK);
    if (item_rank > 1) whole->shape[whole->rank++] = item.rows;
    if (item_rank > 0) whole->shape[whole->rank++] = item.columns;
    return SNUG_OK;
}

/* ---- Views ---- */

static snug_status view_by_rows(const transforming *job, const snug_tensor *tensor, int item_rank,
                                snug_tensor **view) {
    if (item_rank == 2 && job->options.column_major) return snug_transpose_matrices(tensor, view);
    *view = snug_tensor_retain(tensor);
    return SNUG_OK;
}

static snug_status check_storable(snug_type type) {
    SNUG_TRY(snug_type_check(type));
    if (snug_types[type].info.kind != SNUG_KIND_BLOCK) return SNUG_OK;
    return SNUG_FAIL(SNUG_ERROR_UNSUPPORTED,
                     "a %s block would span several results: store them as f32, and convert that",
                     snug_types[type].info.name);
}

static snug_status check_target(const snug_tensor *target, const snug_layout *wanted) {
    SNUG_TRY(snug_tensor_check_writable(target));
    if (snug_same_shape(&target->layout, wanted)) return SNUG_OK;
    return SNUG_FAIL(SNUG_ERROR_SHAPE, "the target has shape %s, but the results have %s",
                     snug_shape_text(target->layout.rank, target->layout.shape).text,
                     snug_shape_text(wanted->rank, wanted->shape).text);
}

static snug_status find_target(transforming *job, int c) {
    const snug_transform_request *asked = &job->requests[c];
    chain_views *views = &job->views[c];
    const snug_tensor *given = asked->chain.target;
    const snug_type named = given ? given->layout.type : job->options.type;
    const snug_type type = named ? named : job->compute;
    snug_item_shape item = asked->result_shape;
    if (asked->result_rank == 2 && job->options.column_major)
        item = (snug_item_shape){item.columns, item.rows};
    snug_layout whole;
    SNUG_TRY(batch_of(job, asked->result_rank, item, &whole));
    SNUG_TRY(check_storable(type));
    SNUG_TRY(
        given ? check_target(given, &whole)
              : snug_new_result(&job->options.run, type, whole.rank, whole.shape, &views->result));
    return view_by_rows(job, given ? given : views->result, asked->result_rank, &views->target);
}

static snug_status line_up_operand(transforming *job, int c, int i) {
    const int item_rank = job->requests[c].item_ranks[i];
    snug_tensor **operand = &job->views[c].operands[i], *next;
    SNUG_TRY(view_by_rows(job, job->requests[c].chain.operands[i], item_rank, operand));
    for (int other = 0; other < job->count; other++)
        if (other != c || item_rank != job->requests[c].result_rank ||
            !snug_lies_exactly_on(*operand, job->views[c].target))
            SNUG_TRY(snug_separate(operand, job->views[other].target, &job->options.run));
    if (i == 0) job->views[c].matrices = snug_tensor_retain(*operand);
    const snug_item_shape item = snug_item_shape_of(*operand, (*operand)->layout.rank - item_rank);
    snug_layout whole;
    SNUG_TRY(batch_of(job, item_rank, item, &whole));
    if (snug_same_shape(&whole, &(*operand)->layout)) return SNUG_OK;
    return snug_replace(operand, snug_broadcast(*operand, whole.rank, whole.shape, &next), &next);
}

static snug_status line_up(transforming *job) {
    SNUG_TRY(find_batch(job));
    for (int c = 0; c < job->count; c++) SNUG_TRY(find_target(job, c));
    if (snug_codes_may_meet(job->views[0].target, job->views[1].target, 1))
        return SNUG_FAIL(SNUG_ERROR_ARGUMENT, "the targets for points and for normals overlap");
    for (int c = 0; c < job->count; c++)
        for (int i = 0; i < SNUG_STEP_OPERANDS && job->requests[c].chain.operands[i]; i++)
            SNUG_TRY(line_up_operand(job, c, i));
    return SNUG_OK;
}

/* ---- What the types rule out ---- */

/* Its values are all from -1 to 1. */
static bool is_only_normalized(const snug_tensor *tensor) {
    const snug_mapping *mapping = &tensor->mapping;
    return mapping->normalized && !mapping->scale && !mapping->offset && !mapping->has_missing;
}

/* With room for a rounding error past 1. */
static bool holds_unit_vectors(const snug_tensor *target) {
    const snug_type_info *type = &target->type->info;
    return type->lowest < 0 &&
           (!target->mapped || (is_only_normalized(target) && type->bits <= 16));
}

static bool may_clip(const transforming *job, int c) {
    const snug_tensor *target = job->views[c].target;
    const snug_type type = target->layout.type;
    if (!target->mapped && (type == SNUG_F64 || type == job->compute)) return false;
    return !job->requests[c].gives_unit_size || !holds_unit_vectors(target);
}

/* A normal matrix cannot make a vector of unit size overflow, or it would count as singular. */
static bool may_refuse(const transforming *job, int c) {
    const snug_transform_request *asked = &job->requests[c];
    const snug_tensor *target = job->views[c].target;
    const bool is_finite = asked->gives_unit_size && holds_unit_vectors(target) &&
                           is_only_normalized(asked->chain.operands[asked->inverts ? 1 : 0]) &&
                           !(asked->inverts && job->options.allow_singular);
    return !is_finite && snug_target_may_refuse(target, false);
}

static bool refuses_clipping(const transforming *job) {
    return job->has_targets && !job->options.allow_clipping;
}

static bool may_fail_to_store(const transforming *job, int c) {
    return may_refuse(job, c) || (refuses_clipping(job) && may_clip(job, c));
}

static bool may_fail_to_invert(const transforming *job, int c) {
    return job->requests[c].inverts && !job->options.allow_singular;
}

/* ---- Passes ---- */

static snug_status check_tally(const transforming *job, const snug_tally *tally) {
    if (tally->divided_by_zero > 0 && !job->options.allow_singular)
        return SNUG_FAIL(SNUG_ERROR_VALUE,
                         "a matrix has no inverse in %s: it is singular, or not finite",
                         snug_types[job->compute].info.name);
    const int last = job->count - 1;
    const snug_tensor *refuser = job->views[may_refuse(job, 0) ? 0 : last].target;
    SNUG_TRY(snug_tally_check(&(snug_tally){.refused = tally->refused}, refuser->layout.type));
    if (tally->clipped == 0 || !refuses_clipping(job)) return SNUG_OK;
    return SNUG_FAIL(SNUG_ERROR_VALUE,
                     "%" PRId64 " of the values would be clipped: the target cannot hold %s, and "
                     "clipping is not allowed",
                     tally->clipped, tally->clipped == 1 ? "it" : "them");
}

static snug_transformation empty_pass(const transforming *job, const snug_layout *batch) {
    snug_transformation pass = {.rank = batch->rank, .count = 1, .compute = job->compute};
    for (int axis = 0; axis < batch->rank; axis++) pass.count *= batch->shape[axis];
    return pass;
}

static void add_chain(snug_transformation *pass, const transforming *job, int c) {
    snug_step_chain *chain = &pass->chains[pass->chain_count++];
    *chain = job->requests[c].chain;
    for (int i = 0; i < SNUG_STEP_OPERANDS; i++) chain->operands[i] = job->views[c].operands[i];
    chain->target = job->views[c].target;
}

/* It takes each matrix once, however many vectors share it. */
static snug_transformation inverting_pass(const transforming *job, int c) {
    const snug_layout batch = leading_axes(job->views[c].matrices, 2);
    snug_transformation pass = empty_pass(job, &batch);
    pass.chains[pass.chain_count++] = (snug_step_chain){.steps = {job->requests[c].chain.steps[0]},
                                                        .operands = {job->views[c].matrices}};
    pass.dry_run = true;
    return pass;
}

enum { MOST_PASSES = SNUG_MOST_CHAINS + 2 };

/* The dry runs that keep a failure from writing, and then the real one. Returns how many. */
static int plan_passes(const transforming *job, snug_transformation *passes) {
    const bool looks_first = job->has_targets && !job->options.allow_partial;
    snug_transformation dry = empty_pass(job, &job->batch), real = dry;
    dry.dry_run = true;
    bool may_fail = false;
    int count = 0;
    for (int c = 0; c < job->count; c++) {
        add_chain(&real, job, c);
        if (!looks_first)
            may_fail |= may_fail_to_store(job, c) || may_fail_to_invert(job, c);
        else if (may_fail_to_store(job, c))
            add_chain(&dry, job, c);
        else if (may_fail_to_invert(job, c))
            passes[count++] = inverting_pass(job, c);
    }
    real.tally_is_unread = !may_fail && !job->options.report;
    if (dry.chain_count > 0) passes[count++] = dry;
    passes[count++] = real;
    return count;
}

static snug_status run_passes(transforming *job) {
    if (job->views[0].target->count == 0) return SNUG_OK;
    const snug_run *whole = &job->options.run;
    snug_transformation passes[MOST_PASSES];
    const int count = plan_passes(job, passes);
    double total = 0, done = 0;
    for (int i = 0; i < count; i++) total += (double)passes[i].count;
    for (int i = 0; i < count; i++) {
        const double from = done / total;
        done += (double)passes[i].count;
        snug_stage stage;
        const snug_run *run = snug_stage_init(&stage, whole, from, done / total);
        snug_tally tally = {0};
        SNUG_TRY(snug_backend_for(run, job->views[0].target)->transform(&passes[i], run, &tally));
        SNUG_TRY(check_tally(job, &tally));
        job->clipped = tally.clipped;
    }
    return SNUG_OK;
}

snug_status snug_transform_run(const snug_transform_request *requests, int count,
                               const snug_transform_options *options) {
    transforming job = {
        .requests = requests, .count = count, .has_targets = requests->chain.target};
    if (options) job.options = *options;
    SNUG_CHECK_RESERVED(&job.options);
    SNUG_TRY(settle(&job));
    snug_status status = line_up(&job);
    if (status == SNUG_OK) status = run_passes(&job);
    if (status == SNUG_OK && job.options.report)
        *job.options.report = (snug_report){.clipped = job.clipped};
    for (int c = 0; c < count; c++) {
        chain_views *views = &job.views[c];
        for (int i = 0; i < SNUG_STEP_OPERANDS; i++) snug_tensor_release(views->operands[i]);
        snug_tensor_release(views->target);
        snug_tensor_release(views->matrices);
        if (views->result) snug_hand_over(status, views->result, requests[c].result);
    }
    return status;
}
