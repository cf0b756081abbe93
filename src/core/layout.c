#include "core/layout.h"

#include "core/buffer.h"
#include "core/divisor.h"
#include "core/error.h"
#include "core/type.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

static snug_status too_large(int rank, const int64_t *shape) {
    return SNUG_FAIL(SNUG_ERROR_SHAPE, "shape %s is too large: its size overflows",
                     snug_shape_text(rank, shape).text);
}

snug_status snug_shape_check(int rank, const int64_t *shape, int64_t *count) {
    if (rank < 0 || rank > SNUG_MAX_RANK)
        return SNUG_FAIL(SNUG_ERROR_SHAPE, "rank %d is outside 0 to %d", rank, SNUG_MAX_RANK);
    if (rank > 0) SNUG_NEED(shape);
    /* Zeros are left out, so that no product of some of the sizes can overflow either. */
    int64_t product = 1;
    bool empty = false;
    for (int axis = 0; axis < rank; axis++) {
        if (shape[axis] < 0)
            return SNUG_FAIL(SNUG_ERROR_SHAPE, "shape %s has a negative size",
                             snug_shape_text(rank, shape).text);
        empty |= shape[axis] == 0;
        if (__builtin_mul_overflow(product, snug_max(shape[axis], 1), &product) ||
            product > SNUG_MAX_BITS / 64)
            return too_large(rank, shape);
    }
    *count = empty ? 0 : product;
    return SNUG_OK;
}

bool snug_same_shape(const snug_layout *a, const snug_layout *b) {
    return a->rank == b->rank && memcmp(a->shape, b->shape, a->rank * sizeof *a->shape) == 0;
}

snug_status snug_check_axis(const snug_layout *layout, int axis) {
    if (axis >= 0 && axis < layout->rank) return SNUG_OK;
    return SNUG_FAIL(SNUG_ERROR_ARGUMENT, "shape %s has no axis %d%s",
                     snug_shape_text(layout->rank, layout->shape).text, axis,
                     axis < 0 ? ": axes count from 0, and never from the end" : "");
}

snug_status snug_shapes_broadcast(const snug_layout *a, const snug_layout *b, snug_layout *both) {
    const int rank = (int)snug_max(a->rank, b->rank);
    int64_t shape[SNUG_MAX_RANK] = {0};
    for (int back = 1; back <= rank; back++) {
        const int64_t a_size = back <= a->rank ? a->shape[a->rank - back] : 1;
        const int64_t b_size = back <= b->rank ? b->shape[b->rank - back] : 1;
        if (a_size != b_size && a_size != 1 && b_size != 1)
            return SNUG_FAIL(SNUG_ERROR_SHAPE, "shapes %s and %s do not broadcast",
                             snug_shape_text(a->rank, a->shape).text,
                             snug_shape_text(b->rank, b->shape).text);
        shape[rank - back] = a_size == 1 ? b_size : a_size;
    }
    both->rank = rank;
    memcpy(both->shape, shape, sizeof shape);
    return SNUG_OK;
}

int snug_block_axis(const snug_layout *layout) {
    return snug_types[layout->type].info.kind == SNUG_KIND_BLOCK ? layout->block_axis : -1;
}

int64_t snug_codes_along(const snug_layout *layout, int axis) {
    if (axis != snug_block_axis(layout)) return layout->shape[axis];
    return layout->shape[axis] / snug_types[layout->type].info.block_length;
}

static snug_status check_blocks(const snug_layout *layout) {
    const snug_type_info *type = &snug_types[layout->type].info;
    if (type->kind != SNUG_KIND_BLOCK) return SNUG_OK;
    const int axis = layout->block_axis;
    if (axis >= 0 && axis < layout->rank && layout->shape[axis] % type->block_length == 0)
        return SNUG_OK;
    return SNUG_FAIL(
        SNUG_ERROR_SHAPE, "%s needs whole blocks of %d elements along axis %d, but the shape is %s",
        type->name, type->block_length, axis, snug_shape_text(layout->rank, layout->shape).text);
}

snug_status snug_layout_dense(snug_type type, int rank, const int64_t *shape, snug_layout *layout) {
    SNUG_NEED(layout);
    SNUG_TRY(snug_type_check(type));
    int64_t count;
    SNUG_TRY(snug_shape_check(rank, shape, &count));
    snug_layout dense = {.type = type, .rank = rank};
    if (snug_types[type].info.kind == SNUG_KIND_BLOCK && rank > 0) dense.block_axis = rank - 1;
    for (int axis = 0; axis < rank; axis++) dense.shape[axis] = shape[axis];
    SNUG_TRY(check_blocks(&dense));
    int64_t stride_bits = snug_types[type].info.bits;
    for (int axis = rank - 1; axis >= 0; axis--) {
        dense.strides_bits[axis] = stride_bits;
        const int64_t size = snug_max(snug_codes_along(&dense, axis), 1);
        if (__builtin_mul_overflow(stride_bits, size, &stride_bits)) return too_large(rank, shape);
    }
    *layout = dense;
    return SNUG_OK;
}

static snug_status check_alignment(const snug_layout *layout) {
    const snug_type_info *type = &snug_types[layout->type].info;
    bool whole_bytes = type->bits % 8 == 0 && layout->offset_bits % 8 == 0;
    for (int axis = 0; axis < layout->rank; axis++)
        whole_bytes &= snug_codes_along(layout, axis) <= 1 || layout->strides_bits[axis] % 8 == 0;
    if (type->kind == SNUG_KIND_BLOCK && (layout->big_endian || !whole_bytes))
        return SNUG_FAIL(SNUG_ERROR_ARGUMENT, "%s blocks must be little-endian and start on a byte",
                         type->name);
    if (layout->big_endian && !whole_bytes)
        return SNUG_FAIL(SNUG_ERROR_ARGUMENT,
                         "big-endian elements must be whole bytes that start on a byte");
    return SNUG_OK;
}

static bool is_in_range(int64_t bits) { return bits >= -SNUG_MAX_BITS && bits <= SNUG_MAX_BITS; }

static bool extent_overflows(const snug_layout *layout) {
    int64_t total = 0;
    for (int axis = 0; axis < layout->rank; axis++) {
        int64_t reach;
        if (!is_in_range(layout->strides_bits[axis]) ||
            __builtin_mul_overflow(snug_max(snug_codes_along(layout, axis) - 1, 0),
                                   llabs(layout->strides_bits[axis]), &reach) ||
            !is_in_range(reach) || !is_in_range(total += reach))
            return true;
    }
    return !is_in_range(layout->offset_bits);
}

snug_status snug_layout_check(const snug_layout *layout, int64_t buffer_bytes, int64_t *count) {
    SNUG_CHECK_RESERVED(layout);
    SNUG_TRY(snug_type_check(layout->type));
    SNUG_TRY(snug_shape_check(layout->rank, layout->shape, count));
    SNUG_TRY(check_blocks(layout));
    SNUG_TRY(check_alignment(layout));
    if (extent_overflows(layout))
        return SNUG_FAIL(SNUG_ERROR_BOUNDS,
                         "the view lies outside its buffer: its offset or strides overflow");
    if (*count == 0) return SNUG_OK;
    int64_t first, end;
    snug_layout_extent(layout, &first, &end);
    if (first < 0)
        return SNUG_FAIL(SNUG_ERROR_BOUNDS, "the view starts %" PRId64 " bits before its buffer",
                         -first);
    if (end > buffer_bytes * 8)
        return SNUG_FAIL(SNUG_ERROR_BOUNDS,
                         "the view ends past its buffer: %s %s needs %" PRId64
                         " bytes and the buffer has %" PRId64,
                         snug_types[layout->type].info.name,
                         snug_shape_text(layout->rank, layout->shape).text, snug_divide_up(end, 8),
                         buffer_bytes);
    return SNUG_OK;
}

void snug_layout_extent(const snug_layout *layout, int64_t *first, int64_t *end) {
    *first = layout->offset_bits;
    *end = layout->offset_bits + snug_types[layout->type].info.bits;
    for (int axis = 0; axis < layout->rank; axis++) {
        const int64_t reach = (snug_codes_along(layout, axis) - 1) * layout->strides_bits[axis];
        *(reach < 0 ? first : end) += reach;
    }
}

static void sort_by_stride(int rank, const int64_t *strides, int *order) {
    for (int axis = 0; axis < rank; axis++) {
        int place = axis;
        for (; place > 0 && llabs(strides[order[place - 1]]) < llabs(strides[axis]); place--)
            order[place] = order[place - 1];
        order[place] = axis;
    }
}

void snug_layout_memory_order(const snug_layout *layout, int *order) {
    int64_t strides[SNUG_MAX_RANK] = {0};
    for (int axis = 0; axis < layout->rank; axis++)
        strides[axis] = axis == snug_block_axis(layout) ? 0 : llabs(layout->strides_bits[axis]) + 1;
    sort_by_stride(layout->rank, strides, order);
}

bool snug_layout_may_overlap(const snug_layout *layout) {
    int order[SNUG_MAX_RANK] = {0};
    sort_by_stride(layout->rank, layout->strides_bits, order);
    int64_t inner_bits = snug_types[layout->type].info.bits;
    for (int place = layout->rank - 1; place >= 0; place--) {
        const int64_t size = snug_codes_along(layout, order[place]);
        const int64_t stride_bits = llabs(layout->strides_bits[order[place]]);
        if (size <= 1) continue;
        if (stride_bits < inner_bits) return true;
        inner_bits += (size - 1) * stride_bits;
    }
    return false;
}

typedef struct {
    int64_t first, end;
} bit_range;

/* The whole units that are left of an extent without the axes that step by whole periods. */
static bit_range extent_in_period(const snug_layout *layout, int64_t period, int unit_bits) {
    snug_layout folded = *layout;
    for (int axis = 0; axis < layout->rank; axis++)
        if (period > 0 && layout->strides_bits[axis] % period == 0) folded.strides_bits[axis] = 0;
    bit_range range;
    snug_layout_extent(&folded, &range.first, &range.end);
    return (bit_range){range.first & -unit_bits, (range.end + unit_bits - 1) & -unit_bits};
}

/* A period of 0 compares the extents as they are. */
static bool keep_apart(const snug_layout *a, const snug_layout *b, int64_t period, int unit_bits) {
    if (period % unit_bits != 0) return false;
    const bit_range own = extent_in_period(a, period, unit_bits);
    const bit_range other = extent_in_period(b, period, unit_bits);
    if (period == 0) return own.end <= other.first || other.end <= own.first;
    const int64_t lead = ((other.first - own.first) % period + period) % period;
    return lead >= own.end - own.first && lead + (other.end - other.first) <= period;
}

/* 0 for axis -1, and for one that takes no step. */
static int64_t step_of(const snug_layout *layout, int axis) {
    return axis >= 0 && layout->shape[axis] > 1 ? llabs(layout->strides_bits[axis]) : 0;
}

/* A record's size is a stride of one layout or, for every second record and every third, say, what
 * a stride of each has in common. */
bool snug_layouts_may_meet(const snug_layout *a, const snug_layout *b, int unit_bits) {
    for (int i = -1; i < a->rank; i++)
        for (int j = -1; j < b->rank; j++)
            if (keep_apart(a, b, snug_common_divisor(step_of(a, i), step_of(b, j)), unit_bits))
                return false;
    return true;
}

snug_walk snug_layout_walk(const snug_layout *layout) {
    const snug_walk single = {1, {1}, {snug_types[layout->type].info.bits}};
    snug_walk walk = {0};
    for (int axis = 0; axis < layout->rank; axis++) {
        const int64_t size = snug_codes_along(layout, axis),
                      stride_bits = layout->strides_bits[axis];
        if (size == 0) return single;
        if (size == 1) continue;
        if (walk.rank > 0 && walk.strides_bits[walk.rank - 1] == size * stride_bits)
            walk.shape[walk.rank - 1] *= size;
        else
            walk.shape[walk.rank++] = size;
        walk.strides_bits[walk.rank - 1] = stride_bits;
    }
    return walk.rank ? walk : single;
}
