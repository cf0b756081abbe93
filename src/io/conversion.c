#include "io/conversion.h"

#include "core/error.h"
#include "ops/align.h"
#include "ops/convert.h"
#include "ops/move.h"
#include "ops/placement.h"
#include "ops/quantize.h"

#include <math.h>
#include <string.h>

static snug_report *report_of(const snug_member *member) {
    if (member->quantize) return member->quantize->report;
    return member->convert ? member->convert->report : NULL;
}

static snug_convert_options convert_options(const snug_conversion *self) {
    const snug_member *member = self->member;
    snug_convert_options options = {0};
    if (member->convert && !member->quantize) options = *member->convert;
    options.run = self->run;
    return options;
}

/* ---- Planning ------------------------------------------------------------------------------ */

static snug_status convert_empty(snug_conversion *self) {
    const snug_member *member = self->member;
    const snug_convert_options plain = convert_options(self);
    self->member = NULL;
    if (!member->quantize) return snug_convert(member->tensor, member->type, &plain, &self->result);
    snug_quantize_options options = *member->quantize;
    options.run = plain.run;
    return snug_quantize(member->tensor, member->type, &options, &self->result);
}

/* A tensor of the given shape whose elements, or blocks, all lie in one place. */
static snug_status placeholder(snug_type type, const snug_layout *like, snug_tensor **tensor) {
    snug_layout layout;
    SNUG_TRY(snug_layout_dense(type, like->rank, like->shape, &layout));
    memset(layout.strides_bits, 0, sizeof layout.strides_bits);
    snug_buffer *buffer;
    SNUG_TRY(snug_buffer_new(NULL, snug_divide_up(snug_type_describe(type)->bits, 8), &buffer));
    const snug_status status = snug_tensor_view(buffer, &layout, tensor);
    snug_buffer_release(buffer);
    return status;
}

/* Fits one scale to the source's first element or block, which shows the kind of mapping. */
static snug_status fit_sample(const snug_member *member, snug_tensor **sample) {
    const snug_tensor *source = member->tensor;
    snug_box box = snug_box_at(source, 0, 1);
    const int block_length = source->type->info.block_length;
    if (block_length > 1) box.shape[source->layout.block_axis] = block_length;
    snug_quantize_options options = *member->quantize;
    options.run = (snug_run){.threads = 1};
    memset(options.group, 0, sizeof options.group);

    snug_tensor *corner;
    SNUG_TRY(snug_box_view(source, &box, &corner));
    const snug_status status = snug_fit(corner, member->type, &options, sample);
    snug_tensor_release(corner);
    return status;
}

static snug_status plan_quantized(const snug_member *member, snug_tensor **result) {
    snug_tensor *sample, *codes = NULL;
    SNUG_TRY(fit_sample(member, &sample));
    snug_mapping mapping = sample->mapping;
    memcpy(mapping.group, member->quantize->group, sizeof mapping.group);
    snug_status status = placeholder(member->type, &member->tensor->layout, &codes);
    if (status == SNUG_OK) status = snug_map_moved(codes, &mapping, result);
    snug_tensor_release(codes);
    snug_tensor_release(sample);
    return status;
}

snug_status snug_conversion_plan(const snug_member *member, const snug_run *run,
                                 snug_conversion *conversion) {
    *conversion = (snug_conversion){.member = member,
                                    .run = {.device = run->device, .threads = run->threads}};
    SNUG_TRY(SNUG_RUN_SETTLE(&conversion->run, member->tensor));
    if (member->tensor->count == 0) return convert_empty(conversion);
    if (member->quantize) return plan_quantized(member, &conversion->result);
    return placeholder(member->type, &member->tensor->layout, &conversion->result);
}

void snug_conversion_close(snug_conversion *conversion) {
    snug_tensor_release(conversion->result);
    snug_tensor_release(conversion->fitted);
}

/* ---- Converting ---------------------------------------------------------------------------- */

/* A box cuts into blocks that run down an outer axis, so those are decoded. */
static snug_status source_in_box(const snug_conversion *self, const snug_box *box,
                                 snug_tensor **piece) {
    const snug_tensor *source = self->member->tensor;
    const snug_layout *layout = &source->layout;
    if (source->type->info.block_length == 1 || layout->block_axis == layout->rank - 1)
        return snug_box_view(source, box, piece);
    const snug_type exact = snug_tensor_fits_f32(source) ? SNUG_F32 : SNUG_F64;
    SNUG_TRY(snug_tensor_new(NULL, exact, layout->rank, box->shape, piece));
    const snug_transfer transfer = {
        .source = source, .target = *piece, .source_first = box->first, .count = box->count};
    return snug_run_transfer(&transfer, &self->run, NULL);
}

/* A GPU is sent all the bytes that a host tensor spans, and a box of columns spans the file. */
static snug_status pack_for_sending(const snug_conversion *self, snug_tensor **piece) {
    const bool is_sent = (*piece)->buffer->device != self->run.device;
    if (!is_sent || snug_tensor_is_dense(*piece)) return SNUG_OK;
    snug_tensor *dense;
    return snug_replace(piece, snug_duplicate(*piece, &snug_host, &self->run, &dense), &dense);
}

/* The codes under the scales that belong to their box. */
static snug_status target_in_box(const snug_conversion *self, const snug_box *box,
                                 snug_tensor *codes, snug_tensor **target) {
    if (!self->fitted) return snug_codes(codes, target);
    snug_tensor *scaled;
    SNUG_TRY(snug_box_view(self->fitted, box, &scaled));
    const snug_status status = snug_map_moved(codes, &scaled->mapping, target);
    snug_tensor_release(scaled);
    return status;
}

static snug_status convert_piece(snug_conversion *self, const snug_tensor *source,
                                 snug_tensor *target) {
    snug_report report = {0};
    snug_convert_options options = convert_options(self);
    options.report = report_of(self->member) ? &report : NULL;
    options.allow_partial = true;
    SNUG_TRY(snug_convert_into(source, target, &options));
    self->clipped += report.clipped;
    return options.report ? snug_variety_watch(&self->output, target) : SNUG_OK;
}

static snug_status finish(snug_conversion *self) {
    snug_tensor_release(self->fitted);
    self->fitted = NULL;
    snug_report *report = report_of(self->member);
    return report ? snug_report_fill(report, self->clipped, &self->output, self->member->tensor)
                  : SNUG_OK;
}

snug_status snug_conversion_fill(snug_conversion *conversion, const snug_box *box,
                                 snug_tensor *codes) {
    snug_tensor *source = NULL, *target = NULL;
    snug_status status = source_in_box(conversion, box, &source);
    if (status == SNUG_OK) status = pack_for_sending(conversion, &source);
    if (status == SNUG_OK) status = target_in_box(conversion, box, codes, &target);
    if (status == SNUG_OK) status = convert_piece(conversion, source, target);
    snug_tensor_release(source);
    snug_tensor_release(target);

    const int64_t end = box->first + box->count, all = conversion->result->count;
    if (status == SNUG_ERROR_VALUE && box->count < all)
        snug_set_error("in elements %lld to %lld, %s", (long long)box->first, (long long)end - 1,
                       snug_error());
    return status == SNUG_OK && end == all ? finish(conversion) : status;
}
