#include "ops/selector.h"

#include "core/error.h"
#include "ops/align.h"
#include "ops/convert.h"
#include "ops/devices.h"
#include "ops/placement.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

enum { LEAST_PIECE = 1 << 20 };

/* Each piece of a mask makes the host wait for a GPU, so there they are larger. */
static int64_t piece_for(const snug_run *run) {
    const int64_t positions = snug_streaming_bytes(run) / (int64_t)sizeof(int64_t);
    return snug_round_up(snug_max(positions, 1), LEAST_PIECE);
}

static snug_text shape_of(const snug_layout *layout) {
    return snug_shape_text(layout->rank, layout->shape);
}

/* ---- Naming what is wrong ---- */

typedef struct {
    bool found;
    snug_text position;
    char value[24];
} stray;

static snug_status describe_stray(const snug_tensor *tensor, int64_t flat, stray *result) {
    const bool is_signed = tensor->type->info.kind == SNUG_KIND_SIGNED;
    uint64_t value;
    SNUG_TRY(
        snug_fetch(tensor, flat, 1, is_signed ? SNUG_I64 : SNUG_U64, &value, &(snug_tally){0}));
    const bool negative = is_signed && value >> 63;
    snprintf(result->value, sizeof result->value, "%s%" PRIu64, negative ? "-" : "",
             negative ? -value : value);
    int64_t position[SNUG_MAX_RANK];
    for (int axis = tensor->layout.rank - 1; axis >= 0; flat /= tensor->layout.shape[axis--])
        position[axis] = flat % tensor->layout.shape[axis];
    result->position = snug_shape_text(tensor->layout.rank, position);
    result->found = true;
    return SNUG_OK;
}

typedef struct {
    uint64_t end;
    int64_t found; /* -1 until one is */
} stray_search;

static bool look_for_stray(void *context, int64_t first, int64_t count, const uint64_t *codes) {
    stray_search *search = context;
    for (int64_t i = 0; i < count && search->found < 0; i++)
        if (codes[i] >= search->end) search->found = first + i;
    return search->found < 0;
}

/* Looks, slowly, for the first integer that is negative or not below `end`. */
static snug_status find_stray(const snug_tensor *tensor, int64_t end, stray *result) {
    stray_search search = {end, -1};
    *result = (stray){0};
    SNUG_TRY(snug_fetch_each(tensor, SNUG_I64, look_for_stray, &search));
    return search.found < 0 ? SNUG_OK : describe_stray(tensor, search.found, result);
}

/* ---- Masks ---- */

static snug_status pack_mask(const snug_tensor *mask, const snug_tensor *bits,
                             const snug_run *run) {
    const snug_transfer transfer = {.source = mask,
                                    .target = bits,
                                    .count = mask->count,
                                    .tally_is_unread = mask->type->info.highest == 1 &&
                                                       mask->type->info.lowest == 0};
    snug_tally tally = {0};
    SNUG_TRY(snug_backend_for(run, mask)->transfer(&transfer, run, &tally));
    if (tally.clipped == 0) return SNUG_OK;
    stray bad;
    SNUG_TRY(find_stray(mask, 2, &bad));
    return SNUG_FAIL(SNUG_ERROR_VALUE, "a mask must hold only 0 and 1, but has %s at position %s",
                     bad.value, bad.position.text);
}

/* On the run's device. The caller releases *bits, even after a failure. */
static snug_status mask_as_bits(const snug_tensor *mask, const snug_run *run, snug_tensor **bits) {
    if (!snug_tensor_is_integer(mask))
        return SNUG_FAIL(SNUG_ERROR_ARGUMENT, "a mask must hold bools or integers, not %s%s",
                         mask->mapped ? "mapped " : "", mask->type->info.name);
    if (mask->layout.type == SNUG_U1 && snug_tensor_is_dense(mask)) {
        snug_tensor *next;
        SNUG_TRY(snug_reshape(mask, 1, &mask->count, bits));
        return snug_replace(bits, snug_move(*bits, run->device, &next), &next);
    }
    SNUG_TRY(snug_new_result(run, SNUG_U1, 1, &mask->count, bits));
    return pack_mask(mask, *bits, run);
}

static snug_status check_mask_shape(const snug_layout *mask, const snug_layout *whole, int axis) {
    const bool all = axis == SNUG_ALL_AXES;
    const int rank = all ? whole->rank : 1;
    const int64_t *shape = all ? whole->shape : &whole->shape[axis];
    if (mask->rank == rank && memcmp(mask->shape, shape, rank * sizeof *shape) == 0) return SNUG_OK;
    if (all)
        return SNUG_FAIL(SNUG_ERROR_SHAPE, "a mask over all axes needs shape %s, not %s",
                         shape_of(whole).text, shape_of(mask).text);
    return SNUG_FAIL(SNUG_ERROR_SHAPE, "a mask for axis %d of shape %s needs shape %s, not %s",
                     axis, shape_of(whole).text, snug_shape_text(1, shape).text,
                     shape_of(mask).text);
}

static snug_status take_mask(snug_selector *selector, const snug_tensor *mask,
                             const snug_run *run) {
    snug_stage stage;
    SNUG_TRY(mask_as_bits(mask, snug_stage_init(&stage, run, 0, 0.5), &selector->tensor));
    const int64_t pieces = snug_selector_pieces(selector);
    const double share = 0.5 / (double)pieces;
    for (int64_t number = 0; number < pieces; number++) {
        snug_tensor *positions;
        snug_stage_init(&stage, run, 0.5 + share * (double)number,
                        0.5 + share * (double)(number + 1));
        SNUG_TRY(snug_selector_piece(selector, number, &stage.run, &(int64_t){0}, &positions));
        selector->count += positions->count;
        snug_tensor_release(positions);
    }
    return SNUG_OK;
}

snug_status snug_which(const snug_tensor *mask, const snug_convert_options *options,
                       snug_tensor **positions) {
    SNUG_NEED_RESULT(positions);
    SNUG_NEED(mask);
    snug_convert_options chosen;
    SNUG_TRY(snug_choose_convert_options(options, &chosen));
    SNUG_TRY(SNUG_RUN_SETTLE(&chosen.run, mask));
    snug_stage stage;
    snug_tensor *bits = NULL;
    snug_status status = mask_as_bits(mask, snug_stage_init(&stage, &chosen.run, 0, 0.5), &bits);
    if (status == SNUG_OK)
        status = snug_backend_for(&chosen.run, bits)
                     ->which(bits, snug_stage_init(&stage, &chosen.run, 0.5, 1), positions);
    snug_tensor_release(bits);
    return status;
}

/* ---- Indices ---- */

/* It may say no of an index that f64 rounds up to the end. */
static snug_status are_surely_inside(const snug_tensor *indices, int64_t end, const snug_run *run,
                                     bool *inside) {
    snug_tensor *one_group;
    SNUG_TRY(snug_map(indices, &(snug_mapping){0}, &one_group));
    double low = INFINITY, high = -INFINITY;
    const snug_status status =
        snug_backend_for(run, indices)->find_ranges(indices, one_group, run, &low, &high);
    snug_tensor_release(one_group);
    *inside = low >= 0 && high < (double)end;
    return status;
}

static snug_status check_indices(const snug_tensor *indices, const snug_layout *whole, int axis,
                                 const snug_run *run) {
    if (!snug_tensor_is_integer(indices) || indices->layout.type == SNUG_BOOL)
        return SNUG_FAIL(SNUG_ERROR_ARGUMENT, "indices must be integers, not %s%s",
                         indices->mapped ? "mapped " : "", indices->type->info.name);
    if (indices->layout.rank != 1)
        return SNUG_FAIL(SNUG_ERROR_SHAPE, "indices must be a vector, not of shape %s",
                         shape_of(&indices->layout).text);
    int64_t end;
    SNUG_TRY(axis == SNUG_ALL_AXES ? snug_shape_check(whole->rank, whole->shape, &end)
                                   : snug_shape_check(1, &whole->shape[axis], &end));
    bool inside;
    stray bad = {0};
    SNUG_TRY(are_surely_inside(indices, end, run, &inside));
    if (!inside) SNUG_TRY(find_stray(indices, end, &bad));
    if (!bad.found) return SNUG_OK;
    if (axis == SNUG_ALL_AXES)
        return SNUG_FAIL(SNUG_ERROR_BOUNDS,
                         "index %s, at position %s, is outside the %" PRId64
                         " elements of shape %s",
                         bad.value, bad.position.text, end, shape_of(whole).text);
    return SNUG_FAIL(SNUG_ERROR_BOUNDS, "index %s, at position %s, is outside axis %d of shape %s",
                     bad.value, bad.position.text, axis, shape_of(whole).text);
}

/* ---- Either ---- */

snug_status snug_selector_init(snug_selector *selector, const snug_tensor *given, bool is_mask,
                               const snug_layout *whole, int axis, const snug_run *run) {
    if (axis == SNUG_ALL_AXES && whole->rank == 1) axis = 0;
    *selector = (snug_selector){.is_mask = is_mask, .axis = axis, .piece = piece_for(run)};
    if (axis != SNUG_ALL_AXES) SNUG_TRY(snug_check_axis(whole, axis));
    if (is_mask) {
        SNUG_TRY(check_mask_shape(&given->layout, whole, axis));
        return take_mask(selector, given, run);
    }
    selector->tensor = snug_tensor_retain(given);
    selector->count = given->count;
    return check_indices(given, whole, axis, run);
}

int snug_selector_shape(const snug_selector *selector, const snug_layout *whole, int64_t *shape) {
    const bool all = selector->axis == SNUG_ALL_AXES;
    memcpy(shape, whole->shape, sizeof whole->shape);
    shape[all ? 0 : selector->axis] = selector->count;
    return all ? 1 : whole->rank;
}

int64_t snug_selector_pieces(const snug_selector *selector) {
    return snug_max(snug_divide_up(selector->tensor->count, selector->piece), 1);
}

/* A buffer that has no address starts aligned. */
static bool is_aligned_i64(const snug_tensor *indices) {
    const uintptr_t start = (uintptr_t)snug_buffer_data(indices->buffer);
    return indices->layout.type == SNUG_I64 && snug_tensor_is_dense(indices) &&
           (start + indices->layout.offset_bits / 8) % sizeof(int64_t) == 0;
}

snug_status snug_selector_piece(const snug_selector *selector, int64_t number, const snug_run *run,
                                int64_t *origin, snug_tensor **positions) {
    const int64_t first = number * selector->piece;
    *origin = selector->is_mask ? first : 0;
    snug_tensor *piece;
    SNUG_TRY(snug_slice(selector->tensor, 0, first,
                        snug_min(selector->piece, selector->tensor->count - first), 1, &piece));
    snug_status status = SNUG_OK;
    if (selector->is_mask)
        status = snug_backend_for(run, piece)->which(piece, run, positions);
    else if (is_aligned_i64(piece))
        status = snug_move(piece, run->device, positions);
    else
        status = snug_convert(piece, SNUG_I64, &(snug_convert_options){.run = *run}, positions);
    snug_tensor_release(piece);
    return status;
}
