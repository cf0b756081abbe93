/* Conversion, copying and thresholding. */
#include "ops/convert.h"

#include "core/error.h"
#include "ops/align.h"
#include "ops/devices.h"
#include "ops/outcome.h"
#include "ops/placement.h"
#include "snug/number.h"

#include <math.h>
#include <string.h>

typedef struct {
    snug_variety *variety;
    bool as_reals;
} watcher;

/* Compares bit patterns: of f64 values, or of integers, which f64 could round together. */
static bool look_for_difference(void *context, int64_t first, int64_t count,
                                const uint64_t *codes) {
    (void)first;
    const watcher *watch = context;
    snug_variety *variety = watch->variety;
    const uint64_t magnitude = watch->as_reals ? INT64_MAX : UINT64_MAX;
    const uint64_t largest = watch->as_reals ? snug_f64_bits(INFINITY) : UINT64_MAX;
    /* A constant stretch needs only its first value looked at. */
    const bool constant = memcmp(codes, codes + 1, (count - 1) * sizeof *codes) == 0;
    for (int64_t i = 0; i < (constant ? 1 : count); i++) {
        if ((codes[i] & magnitude) > largest) continue;            /* NaN */
        const uint64_t code = codes[i] & magnitude ? codes[i] : 0; /* -0 is 0 */
        variety->varies |= variety->started && code != variety->seen;
        variety->started = true;
        variety->seen = code;
    }
    return !variety->varies;
}

snug_status snug_variety_watch(snug_variety *variety, const snug_tensor *tensor) {
    if (variety->varies) return SNUG_OK;
    watcher watch = {variety, !snug_tensor_is_integer(tensor)};
    const snug_type integers = tensor->layout.type == SNUG_U64 ? SNUG_U64 : SNUG_I64;
    return snug_fetch_each(tensor, watch.as_reals ? SNUG_F64 : integers, look_for_difference,
                           &watch);
}

snug_status snug_report_fill(snug_report *report, int64_t clipped, const snug_variety *output,
                             const snug_tensor *source) {
    snug_variety input = {0};
    if (!output->varies) SNUG_TRY(snug_variety_watch(&input, source));
    *report = (snug_report){.clipped = clipped, .flattened = input.varies};
    return SNUG_OK;
}

/* A threshold, whose target has no NaN, refuses a NaN among the cuts too. */
static bool may_refuse(const snug_transfer *transfer) {
    const bool only_integers = snug_tensor_is_integer(transfer->source) && !transfer->cuts;
    return !snug_transfer_keeps_codes(transfer) &&
           snug_target_may_refuse(transfer->target, only_integers);
}

snug_status snug_run_transfer(const snug_transfer *transfer, const snug_run *run,
                              snug_report *report) {
    const snug_type type = transfer->target->layout.type;
    if (!snug_transfer_keeps_codes(transfer)) SNUG_TRY(snug_check_encodable(type));
    snug_transfer asked = *transfer;
    asked.tally_is_unread = !report && !may_refuse(transfer);
    snug_tally tally = {0};
    SNUG_TRY(snug_backend_for(run, transfer->target)->transfer(&asked, run, &tally));
    SNUG_TRY(snug_tally_check(&tally, type));
    if (!report) return SNUG_OK;
    snug_variety output = {0};
    SNUG_TRY(snug_variety_watch(&output, transfer->target));
    return snug_report_fill(report, tally.clipped, &output, transfer->source);
}

static snug_status transfer_to_new(snug_transfer transfer, snug_type type, const snug_run *run,
                                   snug_report *report, snug_tensor **result) {
    const snug_layout *layout = &transfer.source->layout;
    snug_tensor *target;
    SNUG_TRY(snug_new_result(run, type, layout->rank, layout->shape, &target));
    transfer.target = target;
    transfer.count = target->count;
    return snug_hand_over(snug_run_transfer(&transfer, run, report), target, result);
}

snug_status snug_choose_convert_options(const snug_convert_options *given,
                                        snug_convert_options *chosen) {
    *chosen = given ? *given : (snug_convert_options){0};
    SNUG_CHECK_RESERVED(chosen);
    if ((unsigned)chosen->e8m0_rounding > SNUG_ROUND_DOWN)
        return SNUG_FAIL(SNUG_ERROR_ARGUMENT, "there is no rounding with number %d",
                         (int)chosen->e8m0_rounding);
    return SNUG_OK;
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
    SNUG_TRY(snug_choose_convert_options(options, &chosen));
    SNUG_TRY(SNUG_RUN_SETTLE(&chosen.run, source));
    return transfer_to_new(transfer_from(source, &chosen), type, &chosen.run, chosen.report,
                           result);
}

snug_status snug_threshold(const snug_tensor *source, const snug_threshold_options *options,
                           snug_tensor **result) {
    SNUG_NEED_RESULT(result);
    SNUG_NEED(source);
    snug_threshold_options chosen = options ? *options : (snug_threshold_options){0};
    SNUG_CHECK_RESERVED(&chosen);
    SNUG_TRY(SNUG_RUN_SETTLE(&chosen.run, source, chosen.cuts));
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

/* Replaces both with views of one shape that meet what a transfer asks for. */
static snug_status line_up(snug_tensor **source, snug_tensor **target, const snug_run *run) {
    const snug_layout *guide = &(*target)->layout;
    snug_tensor *next;
    SNUG_TRY(snug_separate(source, *target, run));
    SNUG_TRY(
        snug_replace(source, snug_broadcast(*source, guide->rank, guide->shape, &next), &next));
    snug_turn turn = snug_turn_following(guide);
    snug_turn_spare_blocks(&turn, &(*source)->layout);
    SNUG_TRY(snug_turn_view(&turn, source));
    return snug_turn_view(&turn, target);
}

typedef struct {
    snug_transfer transfer;
    snug_report *report;
} copying;

static snug_status copy_pass(void *context, bool dry_run, const snug_run *run) {
    copying *copy = context;
    copy->transfer.dry_run = dry_run;
    return snug_run_transfer(&copy->transfer, run, dry_run ? NULL : copy->report);
}

static snug_status copy_lined_up(const snug_tensor *source, const snug_tensor *target,
                                 const snug_convert_options *options) {
    copying copy = {transfer_from(source, options), options->report};
    copy.transfer.target = target;
    copy.transfer.count = target->count;
    const bool may_fail = may_refuse(&copy.transfer);
    return snug_store_whole(copy_pass, &copy, may_fail && !options->allow_partial, &options->run);
}

snug_status snug_convert_into(const snug_tensor *source, snug_tensor *target,
                              const snug_convert_options *options) {
    SNUG_NEED(source);
    SNUG_NEED(target);
    snug_convert_options chosen;
    SNUG_TRY(snug_choose_convert_options(options, &chosen));
    /* A copy between the host and a GPU needs no device named: it runs on the GPU. */
    const snug_tensor *guide = source->buffer->device == &snug_host ? target : source;
    if (!chosen.run.device) chosen.run.device = guide->buffer->device;
    SNUG_TRY(SNUG_RUN_SETTLE(&chosen.run, source, target));
    SNUG_TRY(snug_tensor_check_writable(target));
    snug_tensor *from = snug_tensor_retain(source), *to = snug_tensor_retain(target);
    snug_status status = line_up(&from, &to, &chosen.run);
    if (status == SNUG_OK) status = copy_lined_up(from, to, &chosen);
    snug_tensor_release(from);
    snug_tensor_release(to);
    return status;
}
