/* Views. Each is one change to a layout, made to the codes and, in step, to their scales. */
#include "core/error.h"
#include "core/mapping.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* A view being worked out. The layouts of absent scales are zero. */
typedef struct {
    snug_layout codes, scale, offset;
    snug_mapping mapping;
} draft;

static draft draft_of(const snug_tensor *tensor) {
    draft result = {.codes = tensor->layout, .mapping = tensor->mapping};
    if (tensor->mapping.scale) result.scale = tensor->mapping.scale->layout;
    if (tensor->mapping.offset) result.offset = tensor->mapping.offset->layout;
    return result;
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

static snug_status check_axis(const snug_tensor *tensor, int axis) {
    if (axis >= 0 && axis < tensor->layout.rank) return SNUG_OK;
    return SNUG_FAIL(SNUG_ERROR_ARGUMENT, "shape %s has no axis %d", shape_of(&tensor->layout).text,
                     axis);
}

/* ---- Slice ---- */

static void slice_layout(snug_layout *layout, snug_cut cut) {
    if (cut.count > 0) layout->offset_bits += cut.start * layout->strides_bits[cut.axis];
    layout->shape[cut.axis] = cut.count;
    layout->strides_bits[cut.axis] *= cut.step;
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
    SNUG_TRY(check_axis(tensor, axis));
    if (step == 0) return SNUG_FAIL(SNUG_ERROR_ARGUMENT, "a slice's step cannot be 0");
    const snug_cut cut = {axis, start, count, count > 1 ? step : 1};
    if (!cut_is_inside(cut, tensor->layout.shape[axis]))
        return SNUG_FAIL(SNUG_ERROR_BOUNDS,
                         "%" PRId64 " positions from %" PRId64 " in steps of %" PRId64
                         " lie outside axis %d of shape %s",
                         count, start, step, axis, shape_of(&tensor->layout).text);
    draft plan = draft_of(tensor);
    const snug_cut scale_cut = snug_groups_slice(&plan.mapping, cut);
    slice_layout(&plan.codes, cut);
    slice_layout(&plan.scale, scale_cut);
    slice_layout(&plan.offset, scale_cut);
    return finish(tensor, &plan, view);
}

snug_status snug_reverse(const snug_tensor *tensor, int axis, snug_tensor **view) {
    SNUG_NEED_RESULT(view);
    SNUG_NEED(tensor);
    SNUG_TRY(check_axis(tensor, axis));
    const int64_t size = tensor->layout.shape[axis];
    return snug_slice(tensor, axis, size - 1, size, -1, view);
}

/* ---- Transpose ---- */

static void transpose_layout(snug_layout *layout, const int *order) {
    const snug_layout before = *layout;
    for (int axis = 0; axis < before.rank; axis++) {
        layout->shape[axis] = before.shape[order[axis]];
        layout->strides_bits[axis] = before.strides_bits[order[axis]];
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
        SNUG_TRY(check_axis(tensor, chosen[axis]));
        if (taken[chosen[axis]])
            return SNUG_FAIL(SNUG_ERROR_ARGUMENT, "the order names axis %d twice", chosen[axis]);
        taken[chosen[axis]] = true;
    }
    draft plan = draft_of(tensor);
    snug_groups_transpose(&plan.mapping, rank, chosen);
    transpose_layout(&plan.codes, chosen);
    transpose_layout(&plan.scale, chosen);
    transpose_layout(&plan.offset, chosen);
    return finish(tensor, &plan, view);
}

/* ---- Reshape ---- */

/* Splits the axes of the layout's walk into the new ones, which have as many elements. */
static bool reshape_layout(snug_layout *layout, int rank, const int64_t *shape) {
    if (layout->type == SNUG_NO_TYPE) return true;
    snug_walk walk = snug_layout_walk(layout);
    int inner = walk.rank - 1;
    layout->rank = rank;
    memset(layout->shape, 0, sizeof layout->shape);
    memset(layout->strides_bits, 0, sizeof layout->strides_bits);
    for (int axis = rank - 1; axis >= 0; axis--) {
        if (walk.shape[inner] == 1 && inner > 0) inner--;
        if (walk.shape[inner] % shape[axis] != 0) return false;
        layout->shape[axis] = shape[axis];
        layout->strides_bits[axis] = walk.strides_bits[inner];
        walk.shape[inner] /= shape[axis];
        walk.strides_bits[inner] *= shape[axis];
    }
    return true;
}

/* The dense layout of the asked shape, with its -1 worked out. */
static snug_status resolve_shape(const snug_tensor *tensor, int rank, const int64_t *asked,
                                 snug_layout *dense) {
    int64_t shape[SNUG_MAX_RANK] = {0}, count;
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
    if (count != tensor->count)
        return SNUG_FAIL(SNUG_ERROR_SHAPE, "cannot reshape %s to %s: their sizes differ",
                         shape_of(&tensor->layout).text, snug_shape_text(rank, asked).text);
    return snug_layout_dense(tensor->layout.type, rank, shape, dense);
}

static snug_status reshape_empty(const snug_tensor *tensor, const snug_layout *dense,
                                 snug_tensor **view) {
    draft plan = {.codes = *dense, .mapping = tensor->mapping};
    plan.mapping.scale = plan.mapping.offset = NULL; /* no element is left to use them */
    snug_groups_add_leading_axes(&plan.mapping, SNUG_MAX_RANK);
    return finish(tensor, &plan, view);
}

static bool reshape_scales(draft *plan, const snug_layout *from) {
    if (!snug_groups_reshape(&plan->mapping, from, &plan->codes)) return false;
    int64_t shape[SNUG_MAX_RANK];
    snug_group_shape(&plan->codes, &plan->mapping, shape);
    return reshape_layout(&plan->scale, plan->codes.rank, shape) &&
           reshape_layout(&plan->offset, plan->codes.rank, shape);
}

snug_status snug_reshape(const snug_tensor *tensor, int rank, const int64_t *shape,
                         snug_tensor **view) {
    SNUG_NEED_RESULT(view);
    SNUG_NEED(tensor);
    if (rank > 0) SNUG_NEED(shape);
    snug_layout dense = {0};
    SNUG_TRY(resolve_shape(tensor, rank, shape, &dense));
    if (tensor->count == 0) return reshape_empty(tensor, &dense, view);

    draft plan = draft_of(tensor);
    const char *obstacle = NULL;
    if (!reshape_layout(&plan.codes, rank, dense.shape))
        obstacle = "strides";
    else if (tensor->mapped && !reshape_scales(&plan, &tensor->layout))
        obstacle = "scales";
    if (!obstacle) return finish(tensor, &plan, view);
    return SNUG_FAIL(SNUG_ERROR_SHAPE,
                     "cannot reshape %s to %s without a copy: its %s cannot follow",
                     shape_of(&tensor->layout).text, shape_of(&dense).text, obstacle);
}

/* ---- Broadcast ---- */

static void add_leading_axes(snug_layout *layout, int added) {
    layout->rank += added;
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

    draft plan = draft_of(tensor);
    snug_groups_add_leading_axes(&plan.mapping, added);
    add_leading_axes(&plan.codes, added);
    add_leading_axes(&plan.scale, added);
    add_leading_axes(&plan.offset, added);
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
    snug_layout layout = tensor->layout;
    layout.type = type;
    if (from->bits == to->bits) return snug_tensor_derive(tensor, &layout, NULL, view);

    const int last = layout.rank - 1;
    if (last < 0 || (layout.shape[last] > 1 && layout.strides_bits[last] != from->bits))
        return SNUG_FAIL(SNUG_ERROR_SHAPE, "reinterpreting %s as %s needs a last axis without gaps",
                         from->name, to->name);
    const int64_t row_bits = layout.shape[last] * from->bits;
    if (row_bits % to->bits != 0)
        return SNUG_FAIL(SNUG_ERROR_SHAPE,
                         "a last axis of %" PRId64 " bits is not a whole number of %s elements",
                         row_bits, to->name);
    layout.shape[last] = row_bits / to->bits;
    layout.strides_bits[last] = to->bits;
    return snug_tensor_derive(tensor, &layout, NULL, view);
}
