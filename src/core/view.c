/* Views. Each is one change to a layout, made to the codes and, in step, to their scales. */
#include "core/error.h"
#include "core/mapping.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* A view being worked out. Layouts are large, so the parts that a tensor lacks are left unset. */
typedef struct {
    snug_layout codes, scale, offset;
    snug_mapping mapping;
} draft;

static void begin(draft *plan, const snug_tensor *tensor) {
    plan->codes = tensor->layout;
    plan->mapping = tensor->mapping;
    if (plan->mapping.scale) plan->scale = plan->mapping.scale->layout;
    if (plan->mapping.offset) plan->offset = plan->mapping.offset->layout;
}

static snug_status finish(const snug_tensor *parent, draft *plan, snug_tensor **view) {
    snug_mapping *mapping = &plan->mapping;
    snug_tensor *scale = NULL, *offset = NULL;
    snug_status status = SNUG_OK;
    if (mapping->scale) status = snug_tensor_derive(mapping->scale, &plan->scale, NULL, &scale);
    if (mapping->offset && status == SNUG_OK)
        status = snug_tensor_derive(mapping->offset, &plan->offset, NULL, &offset);
    mapping->scale = scale;
    mapping->offset = offset;
    if (status == SNUG_OK)
        status = snug_tensor_derive(parent, &plan->codes, parent->mapped ? mapping : NULL, view);
    snug_tensor_release(scale);
    snug_tensor_release(offset);
    return status;
}

static snug_text shape_of(const snug_layout *layout) {
    return snug_shape_text(layout->rank, layout->shape);
}

/* ---- Slice ---- */

static int block_length_along(const snug_layout *layout, int axis) {
    return axis == snug_block_axis(layout) ? snug_types[layout->type].info.block_length : 1;
}

static void slice_layout(snug_layout *layout, snug_cut cut) {
    const int64_t codes_skipped = cut.start / block_length_along(layout, cut.axis);
    if (cut.count > 0) layout->offset_bits += codes_skipped * layout->strides_bits[cut.axis];
    layout->shape[cut.axis] = cut.count;
    layout->strides_bits[cut.axis] *= cut.step;
}

static snug_status check_blocks_stay_whole(const snug_tensor *tensor, snug_cut cut) {
    const int length = block_length_along(&tensor->layout, cut.axis);
    if (length == 1 || cut.count == 0 ||
        (cut.step == 1 && cut.start % length == 0 && cut.count % length == 0))
        return SNUG_OK;
    return SNUG_FAIL(SNUG_ERROR_SHAPE,
                     "this view would cut into the %d-element blocks of %s, and needs a copy",
                     length, tensor->type->info.name);
}

static bool cut_is_inside(snug_cut cut, int64_t size) {
    if (cut.count == 0) return cut.start >= -1 && cut.start <= size;
    int64_t reach;
    return cut.count > 0 && cut.start >= 0 && cut.start < size &&
           !__builtin_mul_overflow(cut.count - 1, cut.step, &reach) && reach >= -cut.start &&
           reach < size - cut.start;
}

snug_status snug_slice(const snug_tensor *tensor, int axis, int64_t start, int64_t count,
                       int64_t step, snug_tensor **view) {
    SNUG_NEED_RESULT(view);
    SNUG_NEED(tensor);
    SNUG_TRY(snug_check_axis(&tensor->layout, axis));
    if (step == 0) return SNUG_FAIL(SNUG_ERROR_ARGUMENT, "a slice's step cannot be 0");
    const snug_cut cut = {axis, start, count, count > 1 ? step : 1};
    if (!cut_is_inside(cut, tensor->layout.shape[axis]))
        return SNUG_FAIL(SNUG_ERROR_BOUNDS,
                         "%" PRId64 " positions from %" PRId64 " in steps of %" PRId64
                         " lie outside axis %d of shape %s",
                         count, start, step, axis, shape_of(&tensor->layout).text);
    SNUG_TRY(check_blocks_stay_whole(tensor, cut));
    draft plan;
    begin(&plan, tensor);
    const snug_cut scale_cut = snug_groups_slice(&plan.mapping, cut);
    slice_layout(&plan.codes, cut);
    if (plan.mapping.scale) slice_layout(&plan.scale, scale_cut);
    if (plan.mapping.offset) slice_layout(&plan.offset, scale_cut);
    return finish(tensor, &plan, view);
}

snug_status snug_reverse(const snug_tensor *tensor, int axis, snug_tensor **view) {
    SNUG_NEED_RESULT(view);
    SNUG_NEED(tensor);
    SNUG_TRY(snug_check_axis(&tensor->layout, axis));
    const int64_t size = tensor->layout.shape[axis];
    return snug_slice(tensor, axis, size - 1, size, -1, view);
}

/* ---- Transpose ---- */

static void transpose_layout(snug_layout *layout, const int *order) {
    const snug_layout before = *layout;
    for (int axis = 0; axis < before.rank; axis++) {
        layout->shape[axis] = before.shape[order[axis]];
        layout->strides_bits[axis] = before.strides_bits[order[axis]];
        if (order[axis] == snug_block_axis(&before)) layout->block_axis = axis;
    }
}

snug_status snug_transpose(const snug_tensor *tensor, const int *order, snug_tensor **view) {
    SNUG_NEED_RESULT(view);
    SNUG_NEED(tensor);
    const int rank = tensor->layout.rank;
    int chosen[SNUG_MAX_RANK] = {0};
    bool taken[SNUG_MAX_RANK] = {0};
    for (int axis = 0; axis < rank; axis++) {
        chosen[axis] = order ? order[axis] : rank - 1 - axis;
        SNUG_TRY(snug_check_axis(&tensor->layout, chosen[axis]));
        if (taken[chosen[axis]])
            return SNUG_FAIL(SNUG_ERROR_ARGUMENT, "the order names axis %d twice", chosen[axis]);
        taken[chosen[axis]] = true;
    }
    draft plan;
    begin(&plan, tensor);
    snug_groups_transpose(&plan.mapping, rank, chosen);
    transpose_layout(&plan.codes, chosen);
    if (plan.mapping.scale) transpose_layout(&plan.scale, chosen);
    if (plan.mapping.offset) transpose_layout(&plan.offset, chosen);
    return finish(tensor, &plan, view);
}

/* ---- Reshape ---- */

/* Gives a layout the shape of `to`, which has as many elements, by splitting its walk's axes. */
static bool reshape_layout(snug_layout *layout, const snug_layout *to) {
    snug_walk walk = snug_layout_walk(layout);
    *layout = (snug_layout){.type = layout->type,
                            .rank = to->rank,
                            .offset_bits = layout->offset_bits,
                            .block_axis = to->block_axis,
                            .big_endian = layout->big_endian};
    memcpy(layout->shape, to->shape, sizeof layout->shape);
    for (int axis = to->rank - 1, inner = walk.rank - 1; axis >= 0; axis--) {
        const int64_t size = snug_max(snug_codes_along(layout, axis), 1);
        if (walk.shape[inner] == 1 && inner > 0) inner--;
        if (walk.shape[inner] % size != 0) return false;
        layout->strides_bits[axis] = walk.strides_bits[inner];
        walk.shape[inner] /= size;
        walk.strides_bits[inner] *= size;
    }
    return true;
}

/* Finds the axis of `to` along which the tensor's blocks stay as they are. */
static bool place_blocks(const snug_tensor *tensor, snug_layout *to) {
    if (snug_block_axis(&tensor->layout) < 0) return true;
    int64_t spacing = 1;
    for (to->block_axis = to->rank - 1; to->block_axis >= 0; to->block_axis--) {
        const int64_t size = to->shape[to->block_axis];
        if (spacing == tensor->block_spacing && size % tensor->type->info.block_length == 0)
            return true;
        spacing *= size;
    }
    return false;
}

/* The asked shape, with its -1 worked out. */
static snug_status resolve_shape(const snug_tensor *tensor, int rank, const int64_t *asked,
                                 int64_t *shape) {
    int64_t count;
    if (rank < 0 || rank > SNUG_MAX_RANK) return snug_shape_check(rank, shape, &count);
    int open_axis = -1;
    for (int axis = 0; axis < rank; axis++) {
        if (asked[axis] == -1 && open_axis < 0) open_axis = axis;
        shape[axis] = axis == open_axis ? 1 : asked[axis];
    }
    SNUG_TRY(snug_shape_check(rank, shape, &count));
    if (open_axis >= 0 && count > 0) {
        shape[open_axis] = tensor->count / count;
        count *= shape[open_axis];
    }
    if (count == tensor->count) return SNUG_OK;
    return SNUG_FAIL(SNUG_ERROR_SHAPE, "cannot reshape %s to %s: their sizes differ",
                     shape_of(&tensor->layout).text, snug_shape_text(rank, asked).text);
}

static snug_status reshape_empty(const snug_tensor *tensor, const snug_layout *to,
                                 snug_tensor **view) {
    draft plan = {.mapping = tensor->mapping};
    SNUG_TRY(snug_layout_dense(tensor->layout.type, to->rank, to->shape, &plan.codes));
    plan.mapping.scale = plan.mapping.offset = NULL; /* no element is left to use them */
    snug_groups_add_leading_axes(&plan.mapping, SNUG_MAX_RANK);
    return finish(tensor, &plan, view);
}

static bool reshape_scales(draft *plan, const snug_layout *from) {
    if (!snug_groups_reshape(&plan->mapping, from, &plan->codes)) return false;
    snug_layout groups = {.rank = plan->codes.rank};
    snug_group_shape(&plan->codes, &plan->mapping, groups.shape);
    return (!plan->mapping.scale || reshape_layout(&plan->scale, &groups)) &&
           (!plan->mapping.offset || reshape_layout(&plan->offset, &groups));
}

snug_status snug_reshape(const snug_tensor *tensor, int rank, const int64_t *shape,
                         snug_tensor **view) {
    SNUG_NEED_RESULT(view);
    SNUG_NEED(tensor);
    if (rank > 0) SNUG_NEED(shape);
    snug_layout to = {.rank = rank};
    SNUG_TRY(resolve_shape(tensor, rank, shape, to.shape));
    if (tensor->count == 0) return reshape_empty(tensor, &to, view);

    draft plan;
    begin(&plan, tensor);
    const char *obstacle = NULL;
    if (!place_blocks(tensor, &to))
        obstacle = "blocks";
    else if (!reshape_layout(&plan.codes, &to))
        obstacle = "strides";
    else if (tensor->mapped && !reshape_scales(&plan, &tensor->layout))
        obstacle = "scales";
    if (!obstacle) return finish(tensor, &plan, view);
    return SNUG_FAIL(SNUG_ERROR_SHAPE,
                     "cannot reshape %s to %s without a copy: its %s cannot follow",
                     shape_of(&tensor->layout).text, shape_of(&to).text, obstacle);
}

/* ---- Broadcast ---- */

static void add_leading_axes(snug_layout *layout, int added) {
    layout->rank += added;
    if (snug_block_axis(layout) >= 0) layout->block_axis += added;
    for (int axis = layout->rank - 1; axis >= 0; axis--) {
        layout->shape[axis] = axis < added ? 1 : layout->shape[axis - added];
        layout->strides_bits[axis] = axis < added ? 0 : layout->strides_bits[axis - added];
    }
}

snug_status snug_broadcast(const snug_tensor *tensor, int rank, const int64_t *shape,
                           snug_tensor **view) {
    SNUG_NEED_RESULT(view);
    SNUG_NEED(tensor);
    int64_t count;
    SNUG_TRY(snug_shape_check(rank, shape, &count));
    const int added = rank - tensor->layout.rank;
    bool fits = added >= 0;
    for (int axis = 0; fits && axis < tensor->layout.rank; axis++)
        fits = tensor->layout.shape[axis] == 1 || tensor->layout.shape[axis] == shape[added + axis];
    if (!fits)
        return SNUG_FAIL(SNUG_ERROR_SHAPE, "cannot broadcast shape %s to %s",
                         shape_of(&tensor->layout).text, snug_shape_text(rank, shape).text);

    draft plan;
    begin(&plan, tensor);
    snug_groups_add_leading_axes(&plan.mapping, added);
    add_leading_axes(&plan.codes, added);
    if (plan.mapping.scale) add_leading_axes(&plan.scale, added);
    if (plan.mapping.offset) add_leading_axes(&plan.offset, added);
    for (int axis = 0; axis < rank; axis++) {
        if (plan.codes.shape[axis] != shape[axis]) plan.codes.strides_bits[axis] = 0;
        plan.codes.shape[axis] = shape[axis];
    }
    return finish(tensor, &plan, view);
}

/* ---- Reinterpret ---- */

snug_status snug_reinterpret(const snug_tensor *tensor, snug_type type, snug_tensor **view) {
    SNUG_NEED_RESULT(view);
    SNUG_NEED(tensor);
    SNUG_TRY(snug_type_check(type));
    const snug_type_info *from = &tensor->type->info, *to = &snug_types[type].info;
    if (from == to) return snug_codes(tensor, view);
    const bool has_blocks = from->kind == SNUG_KIND_BLOCK || to->kind == SNUG_KIND_BLOCK;
    snug_layout layout = tensor->layout;
    layout.type = type;
    if (from->bits == to->bits && !has_blocks)
        return snug_tensor_derive(tensor, &layout, NULL, view);

    const int last = layout.rank - 1;
    const int64_t row_codes = last < 0 ? 0 : snug_codes_along(&tensor->layout, last);
    if (last < 0 || (row_codes > 1 && layout.strides_bits[last] != from->bits) ||
        (from->kind == SNUG_KIND_BLOCK && layout.block_axis != last))
        return SNUG_FAIL(SNUG_ERROR_SHAPE, "reinterpreting %s as %s needs a last axis without gaps",
                         from->name, to->name);
    const int64_t row_bits = row_codes * from->bits;
    if (row_bits % to->bits != 0)
        return SNUG_FAIL(SNUG_ERROR_SHAPE,
                         "a last axis of %" PRId64 " bits is not a whole number of %s %s", row_bits,
                         to->name, to->kind == SNUG_KIND_BLOCK ? "blocks" : "elements");
    layout.shape[last] = row_bits / to->bits * to->block_length;
    layout.strides_bits[last] = to->bits;
    layout.block_axis = to->kind == SNUG_KIND_BLOCK ? last : 0;
    return snug_tensor_derive(tensor, &layout, NULL, view);
}
