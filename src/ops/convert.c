/* Conversion, copying and thresholding. */
#include "ops/convert.h"

#include "core/error.h"
#include "ops/devices.h"

#include <inttypes.h>
#include <math.h>

snug_status snug_fetch(const snug_tensor *tensor, int64_t first, int64_t count, snug_type type,
                       void *values, snug_tally *tally) {
    snug_local_vector local;
    const snug_run run = {0};
    const snug_transfer transfer = {.source = tensor,
                                    .target = snug_local_vector_init(&local, values, type, count),
                                    .source_first = first,
                                    .count = count};
    return snug_backend_for(&run, tensor)->transfer(&transfer, &run, tally);
}

/* Whether a tensor has two different values besides NaN. Real data answers at once. */
static snug_status find_variety(const snug_tensor *tensor, bool *varies) {
    enum { CHUNK = 1024 };
    double values[CHUNK], seen = NAN;
    *varies = false;
    for (int64_t first = 0; first < tensor->count && !*varies; first += CHUNK) {
        const int64_t count = snug_min(CHUNK, tensor->count - first);
        snug_tally tally;
        SNUG_TRY(snug_fetch(tensor, first, count, SNUG_F64, values, &tally));
        for (int64_t i = 0; i < count; i++) {
            if (isnan(seen)) seen = values[i];
            *varies |= values[i] < seen || values[i] > seen;
        }
    }
    return SNUG_OK;
}

snug_status snug_run_transfer(const snug_transfer *transfer, const snug_run *run,
                              snug_report *report) {
    snug_tally tally;
    SNUG_TRY(snug_backend_for(run, transfer->target)->transfer(transfer, run, &tally));
    if (tally.refused > 0)
        return SNUG_FAIL(
            SNUG_ERROR_VALUE,
            "%" PRId64 " of the values %s NaN, and %s has neither NaN nor a missing code",
            tally.refused, tally.refused == 1 ? "is" : "are", transfer->target->type->info.name);
    if (!report) return SNUG_OK;
    bool output_varies, input_varies = false;
    SNUG_TRY(find_variety(transfer->target, &output_varies));
    if (!output_varies) SNUG_TRY(find_variety(transfer->source, &input_varies));
    *report = (snug_report){.clipped = tally.clipped, .flattened = input_varies};
    return SNUG_OK;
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
    return snug_run_check(&chosen->run);
}

snug_status snug_convert(const snug_tensor *source, snug_type type,
                         const snug_convert_options *options, snug_tensor **result) {
    SNUG_NEED_RESULT(result);
    SNUG_NEED(source);
    snug_convert_options chosen;
    SNUG_TRY(choose_options(options, &chosen));
    const snug_transfer transfer = {.source = source, .truncate = chosen.truncate};
    return transfer_to_new(transfer, type, &chosen.run, chosen.report, result);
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

/* A dense copy of the codes of a tensor, if there is one. */
static snug_status copy_codes(const snug_tensor *tensor, const snug_run *run, snug_tensor **copy) {
    if (!tensor) return SNUG_OK;
    snug_tensor *codes;
    SNUG_TRY(snug_codes(tensor, &codes));
    const snug_run quiet = {.threads = run->threads};
    const snug_status status =
        transfer_to_new((snug_transfer){.source = codes}, codes->layout.type, &quiet, NULL, copy);
    snug_tensor_release(codes);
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

/* Turns a view as `guide` must be turned for its row-major order to ascend in memory. */
static snug_status follow_memory(const snug_layout *guide, snug_tensor **view) {
    snug_tensor *next;
    for (int axis = 0; axis < guide->rank; axis++)
        if (guide->strides_bits[axis] < 0)
            SNUG_TRY(replace(view, snug_reverse(*view, axis, &next), &next));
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
    SNUG_TRY(follow_memory(&guide, source));
    return follow_memory(&guide, target);
}

static bool may_refuse_nan(const snug_tensor *source, const snug_tensor *target) {
    if (!target->mapped) return !snug_tensor_is_integer(source) && !target->type->info.has_nan;
    return true; /* its own scales can make NaN of any value */
}

static snug_status copy_lined_up(const snug_tensor *source, const snug_tensor *target,
                                 const snug_convert_options *options) {
    snug_transfer transfer = {
        .source = source, .target = target, .count = target->count, .truncate = options->truncate};
    if (options->allow_partial || !may_refuse_nan(source, target))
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
