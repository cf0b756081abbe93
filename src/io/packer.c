#include "io/packer.h"

#include "core/error.h"

/* A multiple of 8, so that chunks of any type end on a byte. */
enum { CHUNK_ELEMENTS = 1 << 20 };

static int bits_of(const snug_tensor *tensor) {
    return snug_type_describe(snug_tensor_layout(tensor)->type)->bits;
}

static int64_t bytes_for(int64_t elements, int bits) {
    return elements / 8 * bits + snug_divide_up(elements % 8 * bits, 8);
}

int64_t snug_packed_bytes(const snug_tensor *tensor) {
    return bytes_for(snug_tensor_count(tensor), bits_of(tensor));
}

/* Narrows a layout to the largest box of at most `most` elements that are consecutive in
 * row-major order from element `first` on. Returns how many it holds. */
static int64_t narrow_to_box(snug_layout *box, int64_t first, int64_t most) {
    int64_t elements = 1;
    bool inner_axes_whole = true;
    for (int axis = box->rank - 1; axis >= 0; axis--) {
        const int64_t size = box->shape[axis], start = first % size;
        first /= size;
        box->offset_bits += start * box->strides_bits[axis];
        box->shape[axis] = inner_axes_whole ? snug_min(size - start, most / elements) : 1;
        inner_axes_whole = inner_axes_whole && box->shape[axis] == size;
        elements *= box->shape[axis];
    }
    return elements;
}

/* Neither view has a mapping and their types are equal, so the bits are copied exactly. */
static snug_status copy_box(const snug_packer *packer, const snug_layout *box, int64_t to_bit) {
    snug_layout dense;
    SNUG_TRY(snug_layout_dense(box->type, box->rank, box->shape, &dense));
    dense.offset_bits = to_bit;
    const snug_convert_options options = {.run.threads = packer->threads, .allow_partial = true};
    snug_tensor *source = NULL, *target = NULL;
    snug_status status = snug_tensor_view(snug_tensor_buffer(packer->tensor), box, &source);
    if (status == SNUG_OK) status = snug_tensor_view(packer->chunk, &dense, &target);
    if (status == SNUG_OK) status = snug_copy(source, target, &options);
    snug_tensor_release(source);
    snug_tensor_release(target);
    return status;
}

static snug_status fill_chunk(snug_packer *packer, int64_t elements, snug_bytes *bytes) {
    /* The first chunk is the largest. */
    if (!packer->chunk) SNUG_TRY(snug_buffer_new(NULL, bytes->size, &packer->chunk));
    uint8_t *data = snug_buffer_data(packer->chunk);
    data[bytes->size - 1] = 0;
    bytes->data = data;
    for (int64_t filled = 0; filled < elements;) {
        snug_layout box = *snug_tensor_layout(packer->tensor);
        const int64_t in_box = narrow_to_box(&box, packer->done + filled, elements - filled);
        SNUG_TRY(copy_box(packer, &box, filled * bits_of(packer->tensor)));
        filled += in_box;
    }
    return SNUG_OK;
}

/* The codes themselves, if this process can read them and they need no rearranging. */
static const uint8_t *dense_codes(const snug_tensor *tensor) {
    const snug_device_info *device = snug_device_describe(snug_tensor_device(tensor));
    return device == snug_device_describe(NULL) ? snug_tensor_data(tensor) : NULL;
}

snug_status snug_packer_next(snug_packer *packer, snug_bytes *bytes) {
    const int bits = bits_of(packer->tensor);
    const int64_t left = snug_tensor_count(packer->tensor) - packer->done;
    const int64_t elements = snug_min(left, CHUNK_ELEMENTS);
    *bytes = (snug_bytes){.size = bytes_for(elements, bits)};
    if (elements == 0) return SNUG_OK;

    const uint8_t *codes = dense_codes(packer->tensor);
    if (codes && elements * bits % 8 == 0)
        bytes->data = codes + bytes_for(packer->done, bits);
    else
        SNUG_TRY(fill_chunk(packer, elements, bytes));
    packer->done += elements;
    return SNUG_OK;
}

void snug_packer_close(snug_packer *packer) {
    snug_buffer_release(packer->chunk);
    packer->chunk = NULL;
}
