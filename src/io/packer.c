#include "io/packer.h"

#include "core/error.h"

/* A multiple of 8 and of every block's length, so that chunks end on a byte and on a block. */
enum { CHUNK_ELEMENTS = 1 << 20 };

static const snug_type_info *type_of(const snug_tensor *tensor) {
    return snug_type_describe(snug_tensor_layout(tensor)->type);
}

static int64_t bits_for(const snug_tensor *tensor, int64_t elements) {
    return elements / type_of(tensor)->block_length * type_of(tensor)->bits;
}

static int64_t bytes_for(const snug_tensor *tensor, int64_t elements) {
    return snug_divide_up(bits_for(tensor, elements), 8);
}

int64_t snug_packed_bytes(const snug_tensor *tensor) {
    return bytes_for(tensor, snug_tensor_count(tensor));
}

/* Neither side has a mapping and their types are equal, so the bits are copied exactly. */
static snug_status copy_codes(const snug_packer *packer, const snug_box *box, snug_tensor *target) {
    const snug_convert_options options = {.run.threads = packer->threads, .allow_partial = true};
    snug_tensor *codes, *source = NULL, *on_host = NULL;
    SNUG_TRY(snug_codes(packer->tensor, &codes));
    snug_status status = snug_box_view(codes, box, &source);
    if (status == SNUG_OK) status = snug_move(source, NULL, &on_host);
    if (status == SNUG_OK) status = snug_convert_into(on_host, target, &options);
    snug_tensor_release(on_host);
    snug_tensor_release(source);
    snug_tensor_release(codes);
    return status;
}

static snug_status fill_box(const snug_packer *packer, const snug_box *box) {
    const snug_layout *whole = snug_tensor_layout(packer->tensor);
    snug_layout dense;
    SNUG_TRY(snug_layout_dense(whole->type, whole->rank, box->shape, &dense));
    dense.offset_bits = bits_for(packer->tensor, box->first - packer->done);
    snug_tensor *target;
    SNUG_TRY(snug_tensor_view(packer->chunk, &dense, &target));
    const snug_status status = packer->conversion
                                   ? snug_conversion_fill(packer->conversion, box, target)
                                   : copy_codes(packer, box, target);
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
        const snug_box box = snug_box_at(packer->tensor, packer->done + filled, elements - filled);
        SNUG_TRY(fill_box(packer, &box));
        filled += box.count;
    }
    return SNUG_OK;
}

static snug_status check_block_axis(const snug_tensor *tensor) {
    const snug_layout *layout = snug_tensor_layout(tensor);
    if (type_of(tensor)->block_length == 1 || layout->block_axis == layout->rank - 1)
        return SNUG_OK;
    return SNUG_FAIL(SNUG_ERROR_UNSUPPORTED,
                     "files keep blocks along the last axis, but these run along axis %d: "
                     "transpose the tensor back, or convert it",
                     layout->block_axis);
}

/* The codes themselves, if this process can read them and they need no rearranging. */
static const uint8_t *dense_codes(const snug_tensor *tensor) {
    const snug_device_info *device = snug_device_describe(snug_tensor_device(tensor));
    return device == snug_device_describe(NULL) ? snug_tensor_data(tensor) : NULL;
}

snug_status snug_packer_next(snug_packer *packer, snug_bytes *bytes) {
    SNUG_TRY(check_block_axis(packer->tensor));
    const int64_t left = snug_tensor_count(packer->tensor) - packer->done;
    const int64_t elements =
        snug_min(left, packer->chunk_elements ? packer->chunk_elements : CHUNK_ELEMENTS);
    *bytes = (snug_bytes){.size = bytes_for(packer->tensor, elements)};
    if (elements == 0) return SNUG_OK;

    const uint8_t *codes = packer->conversion ? NULL : dense_codes(packer->tensor);
    if (codes && bits_for(packer->tensor, elements) % 8 == 0)
        bytes->data = codes + bytes_for(packer->tensor, packer->done);
    else
        SNUG_TRY(fill_chunk(packer, elements, bytes));
    packer->done += elements;
    return SNUG_OK;
}

void snug_packer_close(snug_packer *packer) {
    snug_buffer_release(packer->chunk);
    packer->chunk = NULL;
}
