/* Conversion, copying and thresholding. */
#include "ops/convert.h"

#include "core/error.h"
#include "ops/devices.h"
#include "snug/number.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

snug_status snug_fetch(const snug_tensor *tensor, int64_t first, int64_t count, snug_type type,
                       void *values, snug_tally *tally) {
    snug_local_vector local;
    const snug_run run = {.threads = 1};
    const snug_transfer transfer = {.source = tensor,
                                    .target = snug_local_vector_init(&local, values, type, count),
                                    .source_first = first,
                                    .count = count};
    return snug_backend_for(&run, tensor)->transfer(&transfer, &run, tally);
}

/* Compares bit patterns: of f64 values, or of integers that f64 would round together. */
snug_status snug_variety_watch(snug_variety *variety, const snug_tensor *tensor) {
    const bool as_reals = tensor->mapped || tensor->type->precision <= 53;
    const uint64_t magnitude = as_reals ? INT64_MAX : UINT64_MAX;
    const uint64_t largest = as_reals ? snug_f64_bits(INFINITY) : UINT64_MAX;
    uint64_t codes[1024];
    for (int64_t done = 0, count; done < tensor->count && !variety->varies; done += count) {
        count = snug_min(SNUG_COUNT_OF(codes), tensor->count - done);
        SNUG_TRY(snug_fetch(tensor, done, count, as_reals ? SNUG_F64 : tensor->layout.type, codes,
                            &(snug_tally){0}));
        /* A constant stretch needs only its first value looked at. */
        const bool constant = memcmp(codes, codes + 1, (count - 1) * sizeof *codes) == 0;
        for (int64_t i = 0; i < (constant ? 1 : count); i++) {
            if ((codes[i] & magnitude) > largest) continue;            /* NaN */
            const uint64_t code = codes[i] & magnitude ? codes[i] : 0; /* -0 is 0 */
            variety->varies |= variety->started && code != variety->seen;
            variety->started = true;
            variety->seen = code;
        }
    }
    return SNUG_OK;
}

snug_status snug_report_fill(snug_report *report, int64_t clipped, const snug_variety *output,
                             const snug_tensor *source) {
    snug_variety input = {0};
    if (!output->varies) SNUG_TRY(snug_variety_watch(&input, source));
    *report = (snug_report){.clipped = clipped, .flattened = input.varies};
    return SNUG_OK;
}

static snug_status refusal(const snug_type_info *type, int64_t count) {
    if (type->kind == SNUG_KIND_BLOCK)
        return SNUG_FAIL(
            SNUG_ERROR_VALUE,
            "%s cannot encode %" PRId64
            " of the blocks: they hold NaN, infinity or values too large for its scale",
            type->name, count);
    return SNUG_FAIL(SNUG_ERROR_VALUE,
                     "%" PRId64 " of the values %s NaN, and %s has neither NaN nor a missing code",
                     count, count == 1 ? "is" : "are", type->name);
}

snug_status snug_run_transfer(const snug_transfer *transfer, const snug_run *run,
                              snug_report *report) {
    const snug_type_info *type = &transfer->target->type->info;
    if (!type->can_encode && !snug_transfer_keeps_codes(transfer))
        return SNUG_FAIL(SNUG_ERROR_UNSUPPORTED,
                         "%s can be read but not encoded: q4_0, q5_0 and q8_0 can", type->name);
    snug_tally tally;
    SNUG_TRY(snug_backend_for(run, transfer->target)->transfer(transfer, run, &tally));
    if (tally.refused > 0) return refusal(type, tally.refused);
    if (!report) return SNUG_OK;
    snug_variety output = {0};
    SNUG_TRY(snug_variety_watch(&output, transfer->target));
    return snug_report_fill(report, tally.clipped, &output, transfer->source);
}

snug_status snug_new_like(const snug_tensor *source, snug_type type, const snug_run *run,
                          snug_tensor **tensor) {
    return snug_tensor_new(run->device ? run->device : source->buffer->device, type,
                           source->layout.rank, source->layout.shape, tensor);
}

static snug_status transfer_to_new(snug_transfer transfer, snug_type type, const snug_run *run,
                                   snug_report *report, snug_tensor **result) {
    snug_tensor *target;
    SNUG_TRY(snug_new_like(transfer.source, type, run, &target));
    transfer.target = target;
    transfer.count = target->count;
    return snug_hand_over(snug_run_transfer(&transfer, run, report), target, result);
}

static snug_status choose_options(const snug_convert_options *given, snug_convert_options *chosen) {
    *chosen = given ? *given : (snug_convert_options){0};
    SNUG_CHECK_RESERVED(chosen);
    if ((unsigned)chosen->e8m0_rounding > SNUG_ROUND_DOWN)
        return SNUG_FAIL(SNUG_ERROR_ARGUMENT, "there is no rounding with number %d",
                         (int)chosen->e8m0_rounding);
    return snug_run_check(&chosen->run);
}

static snug_transfer transfer_from(const snug_tensor *source, const snug_convert_options *options) {
    return (snug_transfer){.source = source,
                           .truncate = options->truncate,
                           .no_saturation = options->no_saturation,
                           .e8m0_rounding = options->e8m0_rounding};
}

snug_status snug_convert(const snug_tensor *source, snug_type type,
                         const snug_convert_options *options, snug_tensor **result) {
    SNUG_NEED_RESULT(result);
    SNUG_NEED(source);
    snug_convert_options chosen;
    SNUG_TRY(choose_options(options, &chosen));
    return transfer_to_new(transfer_from(source, &chosen), type, &chosen.run, chosen.report,
                           result);
}

snug_status snug_threshold(const snug_tensor *source, const snug_threshold_options *options,
                           snug_tensor **result) {
    SNUG_NEED_RESULT(result);
    SNUG_NEED(source);
    snug_threshold_options chosen = options ? *options : (snug_threshold_options){0};
    SNUG_CHECK_RESERVED(&chosen);
    SNUG_TRY(snug_run_check(&chosen.run));
    if (isnan(chosen.cut)) return SNUG_FAIL(SNUG_ERROR_ARGUMENT, "the cut is NaN");

    snug_tensor *scalar = NULL, *cuts = NULL;
    if (!chosen.cuts) SNUG_TRY(snug_tensor_wrap_const(&chosen.cut, SNUG_F64, 0, NULL, &scalar));
    snug_status status = snug_broadcast(scalar ? scalar : chosen.cuts, source->layout.rank,
                                        source->layout.shape, &cuts);
    if (status == SNUG_OK)
        status = transfer_to_new((snug_transfer){.source = source, .cuts = cuts}, SNUG_U1,
                                 &chosen.run, chosen.report, result);
    snug_tensor_release(scalar);
    snug_tensor_release(cuts);
    return status;
}

/* ---- Copying into a tensor that exists ---- */

/* Puts *next in place of *tensor if the call that made it succeeded. */
static snug_status replace(snug_tensor **tensor, snug_status status, snug_tensor **next) {
    if (status != SNUG_OK) return status;
    snug_tensor_release(*tensor);
    *tensor = *next;
    return SNUG_OK;
}

/* A dense copy of the codes of a tensor, if there is one. Blocks keep their axis. */
static snug_status copy_codes(const snug_tensor *tensor, const snug_run *run, snug_tensor **copy) {
    if (!tensor) return SNUG_OK;
    const int last = tensor->layout.rank - 1, block_axis = snug_block_axis(&tensor->layout);
    int swap[SNUG_MAX_RANK];
    for (int axis = 0; axis <= last; axis++) swap[axis] = axis;
    if (block_axis >= 0) swap[block_axis] = last, swap[last] = block_axis;
    const snug_run quiet = {.threads = run->threads};
    snug_tensor *codes, *turned = NULL, *dense = NULL;
    snug_status status = snug_codes(tensor, &codes);
    if (status == SNUG_OK) status = snug_transpose(codes, swap, &turned);
    if (status == SNUG_OK)
        status = transfer_to_new((snug_transfer){.source = turned}, tensor->layout.type, &quiet,
                                 NULL, &dense);
    if (status == SNUG_OK) status = snug_transpose(dense, swap, copy);
    snug_tensor_release(codes);
    snug_tensor_release(turned);
    snug_tensor_release(dense);
    return status;
}

/* The same codes and mapping in bytes of their own. */
static snug_status detach(const snug_tensor *tensor, const snug_run *run, snug_tensor **copy) {
    if (!tensor->mapped) return copy_codes(tensor, run, copy);
    snug_mapping mapping = tensor->mapping;
    const snug_tensor *originals[] = {tensor, mapping.table, mapping.scale, mapping.offset};
    snug_tensor *parts[SNUG_COUNT_OF(originals)] = {0};
    snug_status status = SNUG_OK;
    for (size_t i = 0; i < SNUG_COUNT_OF(parts) && status == SNUG_OK; i++)
        status = copy_codes(originals[i], run, &parts[i]);
    mapping.table = parts[1];
    mapping.scale = parts[2];
    mapping.offset = parts[3];
    if (status == SNUG_OK) status = snug_map(parts[0], &mapping, copy);
    for (size_t i = 0; i < SNUG_COUNT_OF(parts); i++) snug_tensor_release(parts[i]);
    return status;
}

/* Turns a view as `guide` must be turned for its row-major order to run through memory. */
static snug_status follow_memory(const snug_layout *guide, const bool *reversed,
                                 snug_tensor **view) {
    snug_tensor *next;
    for (int axis = 0; axis < guide->rank; axis++)
        if (reversed[axis]) SNUG_TRY(replace(view, snug_reverse(*view, axis, &next), &next));
    int order[SNUG_MAX_RANK];
    snug_layout_memory_order(guide, order);
    return replace(view, snug_transpose(*view, order, &next), &next);
}

/* Replaces both with views of one shape that meet what a transfer asks for. */
static snug_status line_up(snug_tensor **source, snug_tensor **target, const snug_run *run) {
    const snug_layout guide = (*target)->layout;
    snug_tensor *next = NULL;
    if (snug_tensors_may_alias(*source, *target))
        SNUG_TRY(replace(source, detach(*source, run, &next), &next));
    SNUG_TRY(replace(source, snug_broadcast(*source, guide.rank, guide.shape, &next), &next));
    bool reversed[SNUG_MAX_RANK] = {0};
    for (int axis = 0; axis < guide.rank; axis++)
        reversed[axis] = guide.strides_bits[axis] < 0 && axis != snug_block_axis(&guide) &&
                         axis != snug_block_axis(&(*source)->layout);
    SNUG_TRY(follow_memory(&guide, reversed, source));
    return follow_memory(&guide, reversed, target);
}

/* A target's own scales can make NaN of any value. */
static bool may_refuse(const snug_transfer *transfer) {
    const snug_tensor *target = transfer->target;
    if (snug_transfer_keeps_codes(transfer)) return false;
    if (target->mapped || target->type->info.kind == SNUG_KIND_BLOCK) return true;
    return !snug_tensor_is_integer(transfer->source) && !target->type->info.has_nan;
}

static snug_status copy_lined_up(const snug_tensor *source, const snug_tensor *target,
                                 const snug_convert_options *options) {
    snug_transfer transfer = transfer_from(source, options);
    transfer.target = target;
    transfer.count = target->count;
    if (options->allow_partial || !may_refuse(&transfer))
        return snug_run_transfer(&transfer, &options->run, options->report);
    snug_stage stage;
    transfer.dry_run = true;
    SNUG_TRY(snug_run_transfer(&transfer, snug_stage_init(&stage, &options->run, 0, 0.5), NULL));
    transfer.dry_run = false;
    return snug_run_transfer(&transfer, snug_stage_init(&stage, &options->run, 0.5, 1),
                             options->report);
}

snug_status snug_copy(const snug_tensor *source, snug_tensor *target,
                      const snug_convert_options *options) {
    SNUG_NEED(source);
    SNUG_NEED(target);
    snug_convert_options chosen;
    SNUG_TRY(choose_options(options, &chosen));
    SNUG_TRY(snug_tensor_check_writable(target));
    snug_tensor *from = snug_tensor_retain(source), *to = snug_tensor_retain(target);
    snug_status status = line_up(&from, &to, &chosen.run);
    if (status == SNUG_OK) status = copy_lined_up(from, to, &chosen);
    snug_tensor_release(from);
    snug_tensor_release(to);
    return status;
}
