/* Joining tensors along an axis. */
#include "ops/concatenate.h"

#include "core/error.h"
#include "ops/convert.h"
#include "ops/devices.h"
#include "ops/placement.h"
#include "ops/select.h"

#include <inttypes.h>

static snug_text shape_of(const snug_tensor *tensor) {
    return snug_shape_text(tensor->layout.rank, tensor->layout.shape);
}

static bool agree_beside(const snug_layout *a, const snug_layout *b, int axis) {
    if (a->rank != b->rank) return false;
    for (int other = 0; other < a->rank; other++)
        if (other != axis && a->shape[other] != b->shape[other]) return false;
    return true;
}

/* Checks the parts, and gives the rank and the shape of the result. */
static snug_status measure(const snug_parts *parts, snug_layout *joined) {
    for (int64_t i = 0; i < parts->count; i++)
        if (!parts->tensors[i])
            return SNUG_FAIL(SNUG_ERROR_ARGUMENT, "part %" PRId64 " is NULL", i);
    const snug_tensor *first = parts->tensors[0];
    const int axis = parts->axis;
    SNUG_TRY(snug_check_axis(&first->layout, axis));
    *joined = first->layout;
    for (int64_t i = 1, count; i < parts->count; i++) {
        const snug_tensor *part = parts->tensors[i];
        if (!agree_beside(&first->layout, &part->layout, axis))
            return SNUG_FAIL(SNUG_ERROR_SHAPE,
                             "cannot join along axis %d: part 0 has shape %s, but part %" PRId64
                             " has %s",
                             axis, shape_of(first).text, i, shape_of(part).text);
        joined->shape[axis] += part->layout.shape[axis];
        SNUG_TRY(snug_shape_check(joined->rank, joined->shape, &count));
    }
    return SNUG_OK;
}

/* ---- The result's type ---- */

static bool have_like_codes(const snug_parts *parts) {
    const snug_tensor *first = parts->tensors[0];
    for (int64_t i = 1; i < parts->count; i++) {
        const snug_tensor *part = parts->tensors[i];
        if (part->type != first->type || part->mapped != first->mapped ||
            snug_block_axis(&part->layout) != snug_block_axis(&first->layout))
            return false;
    }
    return true;
}

/* The narrowest integer type that holds them all, or else f32 or f64. */
static snug_type plain_type(const snug_parts *parts) {
    bool integers = true, fit_f32 = true, any_signed = false;
    int magnitude_bits = 1;
    for (int64_t i = 0; i < parts->count; i++) {
        const snug_type_info *type = &parts->tensors[i]->type->info;
        const bool is_signed = type->kind == SNUG_KIND_SIGNED;
        integers &= snug_tensor_is_integer(parts->tensors[i]);
        fit_f32 &= snug_tensor_fits_f32(parts->tensors[i]);
        any_signed |= is_signed;
        if (type->kind != SNUG_KIND_BOOL)
            magnitude_bits = (int)snug_max(magnitude_bits, type->bits - is_signed);
    }
    const int bits = magnitude_bits + any_signed;
    if (!integers || bits > 64) return fit_f32 ? SNUG_F32 : SNUG_F64;
    return any_signed ? SNUG_INT(bits > 32 ? 64 : bits) : SNUG_UINT(bits > 32 ? 64 : bits);
}

/* ---- Filling it ---- */

static const snug_tensor *largest(const snug_parts *parts) {
    const snug_tensor *found = parts->tensors[0];
    for (int64_t i = 1; i < parts->count; i++)
        if (parts->tensors[i]->count > found->count) found = parts->tensors[i];
    return found;
}

static snug_status store_part(const snug_tensor *part, bool as_codes, snug_tensor *joined, int axis,
                              int64_t start, const snug_convert_options *options) {
    snug_tensor *place, *codes = NULL;
    SNUG_TRY(snug_slice(joined, axis, start, part->layout.shape[axis], 1, &place));
    snug_status status = as_codes ? snug_codes(part, &codes) : SNUG_OK;
    if (status == SNUG_OK) status = snug_convert_into(as_codes ? codes : part, place, options);
    snug_tensor_release(place);
    snug_tensor_release(codes);
    return status;
}

static snug_status store_parts(const snug_parts *parts, bool as_codes, snug_tensor *joined,
                               const snug_convert_options *options) {
    const double size = (double)snug_max(joined->layout.shape[parts->axis], 1);
    snug_report report = {0}, total = {0};
    snug_convert_options each = *options;
    each.report = options->report && !as_codes ? &report : NULL;
    each.allow_partial = true;
    for (int64_t i = 0, start = 0, end; i < parts->count; i++, start = end) {
        end = start + parts->tensors[i]->layout.shape[parts->axis];
        snug_stage stage;
        each.run =
            *snug_stage_init(&stage, &options->run, (double)start / size, (double)end / size);
        const snug_status status =
            store_part(parts->tensors[i], as_codes, joined, parts->axis, start, &each);
        if (status == SNUG_CANCELLED || status == SNUG_ERROR_MEMORY) return status;
        if (status != SNUG_OK) return SNUG_FAIL(status, "part %" PRId64 ": %s", i, snug_error());
        total.clipped += report.clipped;
    }
    if (options->report) *options->report = total;
    return SNUG_OK;
}

static snug_status join(const snug_parts *parts, const snug_layout *layout, snug_type type,
                        bool as_codes, const snug_convert_options *options, snug_tensor **result) {
    const snug_tensor *model = largest(parts);
    const snug_run *run = &options->run;
    snug_tensor *joined;
    SNUG_TRY(snug_type_check(type));
    if (snug_types[type].info.kind == SNUG_KIND_BLOCK && !as_codes)
        SNUG_TRY(snug_new_result(run, type, layout->rank, layout->shape, &joined));
    else
        SNUG_TRY(snug_new_in_order(model, type, layout->rank, layout->shape, run, &joined));
    return snug_hand_over(store_parts(parts, as_codes, joined, options), joined, result);
}

static snug_status join_as_they_are(const snug_parts *parts, const snug_layout *layout,
                                    const snug_convert_options *options, snug_tensor **result) {
    const bool mapped = parts->tensors[0]->mapped;
    snug_shared_mapping shared = {.possible = have_like_codes(parts)};
    if (shared.possible && mapped) SNUG_TRY(snug_share_mapping(parts, &shared));
    if (!shared.possible) return join(parts, layout, plain_type(parts), false, options, result);
    if (!mapped) return join(parts, layout, layout->type, true, options, result);
    snug_tensor *codes;
    SNUG_TRY(join(parts, layout, layout->type, true, options, &codes));
    const snug_status status = snug_map_joined(parts, shared, codes, &options->run, result);
    snug_tensor_release(codes);
    return status;
}

snug_status snug_concatenate(int64_t count, const snug_tensor *const *parts, int axis,
                             snug_type type, const snug_convert_options *options,
                             snug_tensor **result) {
    SNUG_NEED_RESULT(result);
    SNUG_NEED(parts);
    if (count < 1) return SNUG_FAIL(SNUG_ERROR_ARGUMENT, "cannot join %" PRId64 " tensors", count);
    snug_convert_options chosen;
    SNUG_TRY(snug_choose_convert_options(options, &chosen));
    const snug_parts all = {count, parts, axis};
    snug_layout layout;
    SNUG_TRY(measure(&all, &layout));
    SNUG_TRY(snug_run_settle(&chosen.run, count, parts));
    if (type == SNUG_NO_TYPE) return join_as_they_are(&all, &layout, &chosen, result);
    return join(&all, &layout, type, false, &chosen, result);
}
