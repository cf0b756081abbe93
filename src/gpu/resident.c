#include "gpu/resident.h"

#include "core/error.h"
#include "core/mapping.h"

/* The bytes that a tensor's codes span. */
static void span_of(const snug_tensor *tensor, int64_t *first, int64_t *count) {
    int64_t first_bit = 0, end_bit = 0;
    if (tensor->count > 0) snug_layout_extent(&tensor->layout, &first_bit, &end_bit);
    *first = first_bit / 8;
    *count = snug_divide_up(end_bit, 8) - *first;
}

static snug_status resident_codes(const snug_tensor *tensor, void *context, snug_tensor **codes) {
    snug_gpu *gpu = context;
    if (tensor->buffer->device == &gpu->device) return snug_codes(tensor, codes);
    if (tensor->buffer->device != &snug_host)
        return SNUG_FAIL(SNUG_ERROR_DEVICE,
                         "%s cannot read a tensor on %s: bring it over with snug_move",
                         gpu->device.info.name, tensor->buffer->device->info.name);
    int64_t first, count;
    span_of(tensor, &first, &count);
    snug_buffer *buffer;
    SNUG_TRY(count > 0 ? snug_gpu_send(gpu, tensor->buffer->data + first, count, &buffer)
                       : snug_gpu_scratch(gpu, 0, &buffer));
    snug_layout layout = tensor->layout;
    layout.offset_bits -= 8 * first;
    const snug_status status = snug_tensor_view(buffer, &layout, codes);
    snug_buffer_release(buffer);
    return status;
}

snug_status snug_gpu_resident(snug_gpu *gpu, const snug_tensor *tensor, snug_tensor **resident) {
    *resident = NULL;
    if (tensor->buffer->device == &gpu->device) {
        *resident = snug_tensor_retain(tensor);
        return SNUG_OK;
    }
    if (!tensor->mapped) return resident_codes(tensor, gpu, resident);
    snug_tensor *codes = NULL;
    SNUG_TRY(resident_codes(tensor, gpu, &codes));
    const snug_status status =
        snug_map_copies(codes, tensor->mapping, resident_codes, gpu, resident);
    snug_tensor_release(codes);
    return status;
}

snug_status snug_gpu_write_back(snug_gpu *gpu, const snug_tensor *resident,
                                const snug_tensor *tensor) {
    int64_t first, count;
    span_of(tensor, &first, &count);
    if (resident == tensor || count == 0) return SNUG_OK;
    return snug_gpu_receive(gpu, resident->buffer, 0, count, tensor->buffer->data + first);
}

snug_status snug_gpu_scratch_tensor(snug_gpu *gpu, snug_type type, int rank, const int64_t *shape,
                                    snug_tensor **tensor) {
    *tensor = NULL;
    snug_layout layout;
    int64_t count;
    snug_buffer *buffer;
    SNUG_TRY(snug_layout_dense(type, rank, shape, &layout));
    SNUG_TRY(snug_shape_check(rank, shape, &count));
    SNUG_TRY(snug_gpu_scratch(gpu, snug_divide_up(snug_type_bits(&snug_types[type].info, count), 8),
                              &buffer));
    const snug_status status = snug_tensor_view(buffer, &layout, tensor);
    snug_buffer_release(buffer);
    return status;
}
