/* Sends a slice of a host tensor. Cut across its lines, it spans far more bytes than it holds. */
#include "gpu/product.h"

#include "core/error.h"
#include "core/memory.h"
#include "gpu/resident.h"

#include <string.h>

/* The steps of the axis with the longest stride. */
typedef struct {
    int axis;
    int64_t count, stride; /* in bytes, as are these: */
    int64_t first, bytes;  /* of the first line */
} lines;

static void find_span(const snug_layout *layout, lines *found) {
    int64_t first_bit, end_bit;
    snug_layout_extent(layout, &first_bit, &end_bit);
    found->first = first_bit / 8;
    found->bytes = snug_divide_up(end_bit, 8) - found->first;
}

/* All of the tensor is one line, unless most of what it spans is gaps. */
static lines lines_of(const snug_tensor *tensor) {
    snug_layout line = tensor->layout;
    lines whole = {.count = 1}, apart = {0};
    int64_t stride = 0;
    for (int axis = 0; axis < line.rank; axis++)
        if (snug_codes_along(&line, axis) > 1 && llabs(line.strides_bits[axis]) > llabs(stride))
            stride = line.strides_bits[apart.axis = axis];
    find_span(&line, &whole);
    line.strides_bits[apart.axis] = 0;
    find_span(&line, &apart);
    apart.count = snug_codes_along(&line, apart.axis);
    apart.stride = stride / 8;
    return stride % 8 == 0 && llabs(apart.stride) / 2 >= apart.bytes ? apart : whole;
}

bool snug_has_gaps(const snug_tensor *tensor) {
    return snug_bytes_to_send(tensor) > 0 && lines_of(tensor).count > 1;
}

int64_t snug_bytes_to_send(const snug_tensor *slice) {
    if (slice->buffer->device != &snug_host || slice->count == 0) return 0;
    const lines all = lines_of(slice);
    return all.count * all.bytes;
}

static snug_status close_gaps(const snug_tensor *tensor, snug_tensor **closed) {
    const lines all = lines_of(tensor);
    if (all.count == 1) {
        *closed = snug_tensor_retain(tensor);
        return SNUG_OK;
    }
    snug_buffer *buffer;
    SNUG_TRY(snug_buffer_new(NULL, all.count * all.bytes, &buffer));
    for (int64_t i = 0; i < all.count; i++)
        memcpy(buffer->data + i * all.bytes, tensor->buffer->data + all.first + i * all.stride,
               all.bytes);
    snug_layout layout = tensor->layout;
    layout.offset_bits -= 8 * all.first;
    layout.strides_bits[all.axis] = 8 * all.bytes;
    snug_tensor *codes = NULL;
    snug_status status = snug_tensor_view(buffer, &layout, &codes);
    if (status == SNUG_OK)
        status =
            snug_tensor_derive(codes, &layout, tensor->mapped ? &tensor->mapping : NULL, closed);
    snug_tensor_release(codes);
    snug_buffer_release(buffer);
    return status;
}

snug_status snug_send_slice(snug_gpu *gpu, snug_tensor **slice) {
    if (snug_bytes_to_send(*slice) == 0) return SNUG_OK;
    snug_tensor *closed, *sent;
    SNUG_TRY(close_gaps(*slice, &closed));
    const snug_status status = snug_gpu_resident(gpu, closed, &sent);
    snug_tensor_release(closed);
    SNUG_TRY(status);
    snug_tensor_release(*slice);
    *slice = sent;
    return SNUG_OK;
}

snug_status snug_return_slice(snug_gpu *gpu, const snug_tensor *sent, const snug_tensor *slice) {
    const lines all = lines_of(slice);
    uint8_t *closed = snug_alloc(all.count, all.bytes);
    if (!closed) return SNUG_ERROR_MEMORY;
    const snug_status status =
        snug_gpu_receive(gpu, sent->buffer, 0, all.count * all.bytes, closed);
    for (int64_t i = 0; i < all.count && status == SNUG_OK; i++)
        memcpy(slice->buffer->data + all.first + i * all.stride, closed + i * all.bytes, all.bytes);
    snug_free(closed);
    return status;
}
