#include "core/layout.h"

#include "core/buffer.h"
#include "core/error.h"
#include "core/type.h"

#include <inttypes.h>
#include <stdlib.h>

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

snug_status snug_layout_dense(snug_type type, int rank, const int64_t *shape, snug_layout *layout) {
    SNUG_NEED(layout);
    SNUG_TRY(snug_type_check(type));
    int64_t count;
    SNUG_TRY(snug_shape_check(rank, shape, &count));
    snug_layout dense = {.type = type, .rank = rank};
    int64_t stride_bits = snug_types[type].info.bits;
    for (int axis = rank - 1; axis >= 0; axis--) {
        dense.shape[axis] = shape[axis];
        dense.strides_bits[axis] = stride_bits;
        stride_bits *= snug_max(shape[axis], 1);
    }
    *layout = dense;
    return SNUG_OK;
}

static snug_status check_byte_order(const snug_layout *layout) {
    if (!layout->big_endian) return SNUG_OK;
    bool whole_bytes = snug_types[layout->type].info.bits % 8 == 0 && layout->offset_bits % 8 == 0;
    for (int axis = 0; axis < layout->rank; axis++)
        whole_bytes &= layout->shape[axis] <= 1 || layout->strides_bits[axis] % 8 == 0;
    if (whole_bytes) return SNUG_OK;
    return SNUG_FAIL(SNUG_ERROR_ARGUMENT,
                     "big-endian elements must be whole bytes that start on a byte");
}

static bool is_in_range(int64_t bits) { return bits >= -SNUG_MAX_BITS && bits <= SNUG_MAX_BITS; }

static bool extent_overflows(const snug_layout *layout) {
    int64_t total = 0;
    for (int axis = 0; axis < layout->rank; axis++) {
        int64_t reach;
        if (!is_in_range(layout->strides_bits[axis]) ||
            __builtin_mul_overflow(snug_max(layout->shape[axis] - 1, 0),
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
    SNUG_TRY(check_byte_order(layout));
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
        const int64_t reach = (layout->shape[axis] - 1) * layout->strides_bits[axis];
        *(reach < 0 ? first : end) += reach;
    }
}

void snug_layout_memory_order(const snug_layout *layout, int *order) {
    const int64_t *strides = layout->strides_bits;
    for (int axis = 0; axis < layout->rank; axis++) {
        int place = axis;
        for (; place > 0 && llabs(strides[order[place - 1]]) < llabs(strides[axis]); place--)
            order[place] = order[place - 1];
        order[place] = axis;
    }
}

bool snug_layout_may_overlap(const snug_layout *layout) {
    int order[SNUG_MAX_RANK];
    snug_layout_memory_order(layout, order);
    int64_t inner_bits = snug_types[layout->type].info.bits;
    for (int place = layout->rank - 1; place >= 0; place--) {
        const int64_t size = layout->shape[order[place]];
        const int64_t stride_bits = llabs(layout->strides_bits[order[place]]);
        if (size <= 1) continue;
        if (stride_bits < inner_bits) return true;
        inner_bits += (size - 1) * stride_bits;
    }
    return false;
}

snug_walk snug_layout_walk(const snug_layout *layout) {
    const snug_walk single = {1, {1}, {snug_types[layout->type].info.bits}};
    snug_walk walk = {0};
    for (int axis = 0; axis < layout->rank; axis++) {
        const int64_t size = layout->shape[axis], stride_bits = layout->strides_bits[axis];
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
