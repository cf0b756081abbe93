/* Scattering by indices or by a mask. */
#include "core/error.h"
#include "ops/align.h"
#include "ops/convert.h"
#include "ops/devices.h"
#include "ops/outcome.h"
#include "ops/placement.h"
#include "ops/select.h"

typedef struct {
    snug_selector selector;
    snug_tensor *source, *target; /* replaced as they are readied */
    int rank;
    int64_t shape[SNUG_MAX_RANK]; /* of the chosen part */
    snug_convert_options options;
    int64_t clipped;
} scattering;

static snug_status spread_source(scattering *job) {
    snug_tensor *next;
    return snug_replace(&job->source, snug_broadcast(job->source, job->rank, job->shape, &next),
                        &next);
}

static snug_status scatter_pass(void *context, bool dry_run, const snug_run *run) {
    scattering *job = context;
    snug_selection selection = {.transfer = {.source = job->source,
                                             .target = job->target,
                                             .truncate = job->options.truncate,
                                             .no_saturation = job->options.no_saturation,
                                             .e8m0_rounding = job->options.e8m0_rounding,
                                             .dry_run = dry_run},
                                .scatters = true};
    selection.transfer.tally_is_unread = !job->target->mapped; /* then the source holds its codes */
    snug_tally tally;
    SNUG_TRY(snug_select(&job->selector, selection, run, &tally));
    if (!dry_run) job->clipped += tally.clipped;
    return snug_tally_check(&tally, job->target->layout.type);
}

/* ---- Where a value's code depends on its place ---- */

static snug_status scatter_values(scattering *job, const snug_run *run) {
    SNUG_TRY(snug_check_encodable(job->target->layout.type));
    const int part_axis = job->selector.axis == SNUG_ALL_AXES ? 0 : job->selector.axis;
    const int added_axes = job->rank - job->source->layout.rank;
    const int block_axis = snug_block_axis(&job->source->layout);
    if (block_axis >= 0 && block_axis + added_axes == part_axis) { /* pieces would cut blocks */
        const snug_type type = snug_tensor_fits_f32(job->source) ? SNUG_F32 : SNUG_F64;
        const snug_convert_options quiet = {
            .run = {.device = run->device, .threads = run->threads}};
        snug_tensor *next;
        SNUG_TRY(snug_replace(&job->source, snug_convert(job->source, type, &quiet, &next), &next));
    }
    SNUG_TRY(snug_separate(&job->source, job->target, run));
    SNUG_TRY(spread_source(job));
    return snug_store_whole(scatter_pass, job, !job->options.allow_partial, run);
}

/* ---- Where it does not, the source is encoded first, once for all its repeats ---- */

/* Leaves one position of each axis along which the source only repeats. Blocks stay whole. */
static snug_status drop_repeats(scattering *job) {
    for (int axis = 0; axis < job->rank; axis++) {
        const snug_layout *layout = &job->source->layout;
        if (layout->strides_bits[axis] != 0 || layout->shape[axis] <= 1 ||
            snug_scales_vary(job->source, axis) || snug_scales_vary(job->target, axis) ||
            axis == snug_block_axis(layout) || axis == snug_block_axis(&job->target->layout))
            continue;
        snug_tensor *next;
        SNUG_TRY(snug_replace(&job->source, snug_slice(job->source, axis, 0, 1, 1, &next), &next));
    }
    return SNUG_OK;
}

/* Fills `codes`, which have the source's shape, and puts them in its place. */
static snug_status encode_into(scattering *job, snug_tensor *codes, const snug_run *run) {
    const snug_tensor *target = job->target;
    snug_tensor *encoded = target->mapped ? NULL : snug_tensor_retain(codes);
    if (target->mapped)
        SNUG_TRY(snug_map_like(codes, target, job->selector.axis, 0, target->mapping.scale,
                               target->mapping.offset, &encoded));
    snug_report report = {0};
    snug_convert_options options = job->options;
    options.run = *run;
    options.report = options.report ? &report : NULL;
    options.allow_partial = true;
    const snug_status status = snug_convert_into(job->source, encoded, &options);
    snug_tensor_release(encoded);
    job->clipped = report.clipped;
    snug_tensor *next;
    return snug_replace(&job->source, status == SNUG_OK ? snug_codes(codes, &next) : status, &next);
}

static snug_status encode_source(scattering *job, const snug_run *run) {
    SNUG_TRY(spread_source(job));
    const int64_t chosen = job->source->count;
    if (chosen > 0) SNUG_TRY(drop_repeats(job));
    snug_tensor *codes;
    SNUG_TRY(snug_new_in_order(job->target, job->target->layout.type, job->rank,
                               job->source->layout.shape, run, &codes));
    const snug_status status = encode_into(job, codes, run);
    if (job->clipped) job->clipped *= chosen / codes->count;
    snug_tensor_release(codes);
    return status;
}

static bool holds_target_codes(const scattering *job) {
    const snug_tensor *source = job->source, *target = job->target;
    const int added_axes = job->rank - source->layout.rank;
    const int block_axis = snug_block_axis(&source->layout);
    return source->type == target->type && !source->mapped && !target->mapped &&
           (block_axis < 0 || block_axis + added_axes == target->layout.block_axis);
}

static snug_status scatter_codes(scattering *job, const snug_run *run) {
    snug_stage stage;
    snug_tensor *next;
    const double share = holds_target_codes(job) ? 0 : 0.5;
    SNUG_TRY(share == 0 ? snug_separate(&job->source, job->target, run)
                        : encode_source(job, snug_stage_init(&stage, run, 0, share)));
    SNUG_TRY(spread_source(job));
    SNUG_TRY(snug_replace(&job->target, snug_codes(job->target, &next), &next));
    return scatter_pass(job, false, snug_stage_init(&stage, run, share, 1));
}

/* ---- The calls ---- */

static snug_status check_and_scatter(scattering *job, const snug_tensor *given, bool is_mask,
                                     int axis) {
    const snug_run *run = &job->options.run;
    const snug_tensor *target = job->target;
    snug_stage stage;
    SNUG_TRY(snug_tensor_check_writable(target));
    SNUG_TRY(snug_selector_init(&job->selector, given, is_mask, &target->layout, axis,
                                snug_stage_init(&stage, run, 0, 0.1)));
    axis = job->selector.axis;
    const int block_axis = snug_block_axis(&target->layout);
    if (block_axis >= 0 && (axis == block_axis || axis == SNUG_ALL_AXES))
        return SNUG_FAIL(SNUG_ERROR_UNSUPPORTED,
                         "cannot scatter along axis %d of %s: a block is encoded whole", block_axis,
                         target->type->info.name);
    SNUG_TRY(snug_separate(&job->selector.tensor, target, run));
    job->rank = snug_selector_shape(&job->selector, &target->layout, job->shape);
    snug_stage_init(&stage, run, 0.1, 1);
    SNUG_TRY(snug_scales_vary(target, axis) ? scatter_values(job, &stage.run)
                                            : scatter_codes(job, &stage.run));
    if (job->options.report) *job->options.report = (snug_report){.clipped = job->clipped};
    return SNUG_OK;
}

static snug_status scatter(const snug_tensor *source, int axis, const snug_tensor *given,
                           bool is_mask, snug_tensor *target, const snug_convert_options *options) {
    scattering job = {0};
    SNUG_TRY(snug_choose_convert_options(options, &job.options));
    SNUG_TRY(SNUG_RUN_SETTLE(&job.options.run, source, given, target));
    job.source = snug_tensor_retain(source);
    job.target = snug_tensor_retain(target);
    const snug_status status = check_and_scatter(&job, given, is_mask, axis);
    snug_tensor_release(job.selector.tensor);
    snug_tensor_release(job.source);
    snug_tensor_release(job.target);
    return status;
}

snug_status snug_scatter(const snug_tensor *source, int axis, const snug_tensor *indices,
                         snug_tensor *target, const snug_convert_options *options) {
    SNUG_NEED(source);
    SNUG_NEED(indices);
    SNUG_NEED(target);
    return scatter(source, axis, indices, false, target, options);
}

snug_status snug_scatter_where(const snug_tensor *source, int axis, const snug_tensor *mask,
                               snug_tensor *target, const snug_convert_options *options) {
    SNUG_NEED(source);
    SNUG_NEED(mask);
    SNUG_NEED(target);
    return scatter(source, axis, mask, true, target, options);
}
