#include "core/tensor.h"

#include "core/error.h"
#include "core/memory.h"

enum { COMPANIONS = 3 };

/* The tensors that a mapping refers to. Absent ones are NULL. */
typedef struct {
    const snug_tensor *tensor[COMPANIONS];
} companions;

static companions companions_of(const snug_tensor *tensor) {
    return (companions){{tensor->mapping.table, tensor->mapping.scale, tensor->mapping.offset}};
}

static void describe(snug_tensor *tensor, const snug_layout *layout, int64_t count) {
    tensor->layout = *layout;
    tensor->type = &snug_types[layout->type];
    tensor->walk = snug_layout_walk(layout);
    tensor->count = count;
    tensor->block_spacing = 1;
    const int block_axis = snug_block_axis(layout);
    for (int axis = layout->rank - 1; block_axis >= 0 && axis > block_axis; axis--)
        tensor->block_spacing *= layout->shape[axis];
}

snug_status snug_tensor_view(const snug_buffer *buffer, const snug_layout *layout,
                             snug_tensor **tensor) {
    SNUG_NEED_RESULT(tensor);
    SNUG_NEED(buffer);
    SNUG_NEED(layout);
    int64_t count;
    SNUG_TRY(snug_layout_check(layout, buffer->bytes, &count));
    snug_tensor *made = snug_alloc(1, sizeof *made);
    if (!made) return SNUG_ERROR_MEMORY;
    atomic_init(&made->references, 1);
    describe(made, layout, count);
    made->buffer = snug_buffer_retain(buffer);
    made->read_only = buffer->read_only || (count > 0 && snug_layout_may_overlap(layout));
    *tensor = made;
    return SNUG_OK;
}

snug_status snug_tensor_derive(const snug_tensor *parent, const snug_layout *layout,
                               const snug_mapping *mapping, snug_tensor **view) {
    SNUG_TRY(snug_tensor_view(parent->buffer, layout, view));
    (*view)->read_only |= parent->read_only;
    if (!mapping) return SNUG_OK;
    (*view)->mapped = true;
    (*view)->mapping = *mapping;
    for (int i = 0; i < COMPANIONS; i++) snug_tensor_retain(companions_of(*view).tensor[i]);
    return SNUG_OK;
}

static int64_t dense_bytes(snug_type type, int64_t count) {
    return snug_divide_up(snug_type_bits(&snug_types[type].info, count), 8);
}

static snug_status plan_dense(snug_type type, int rank, const int64_t *shape, snug_layout *layout,
                              int64_t *bytes) {
    int64_t count;
    SNUG_TRY(snug_shape_check(rank, shape, &count));
    SNUG_TRY(snug_layout_dense(type, rank, shape, layout));
    *bytes = dense_bytes(type, count);
    return SNUG_OK;
}

static snug_status view_and_release(snug_buffer *buffer, const snug_layout *layout,
                                    snug_tensor **tensor) {
    const snug_status status = snug_tensor_view(buffer, layout, tensor);
    snug_buffer_release(buffer);
    return status;
}

snug_status snug_tensor_new(snug_device *device, snug_type type, int rank, const int64_t *shape,
                            snug_tensor **tensor) {
    SNUG_NEED_RESULT(tensor);
    snug_layout layout;
    int64_t bytes;
    snug_buffer *buffer;
    SNUG_TRY(plan_dense(type, rank, shape, &layout, &bytes));
    SNUG_TRY(snug_buffer_new(device, bytes, &buffer));
    return view_and_release(buffer, &layout, tensor);
}

static snug_status wrap(void *data, bool read_only, snug_type type, int rank, const int64_t *shape,
                        snug_tensor **tensor) {
    SNUG_NEED_RESULT(tensor);
    snug_layout layout;
    int64_t bytes;
    snug_buffer *buffer;
    SNUG_TRY(plan_dense(type, rank, shape, &layout, &bytes));
    SNUG_TRY(
        snug_buffer_wrap(data, bytes, &(snug_buffer_options){.read_only = read_only}, &buffer));
    return view_and_release(buffer, &layout, tensor);
}

snug_status snug_tensor_wrap(void *data, snug_type type, int rank, const int64_t *shape,
                             snug_tensor **tensor) {
    return wrap(data, false, type, rank, shape, tensor);
}

snug_status snug_tensor_wrap_const(const void *data, snug_type type, int rank, const int64_t *shape,
                                   snug_tensor **tensor) {
    return wrap((void *)data, true, type, rank, shape, tensor);
}

snug_tensor *snug_local_vector_init(snug_local_vector *local, void *data, snug_type type,
                                    int64_t count) {
    const snug_layout layout = {
        .type = type, .rank = 1, .shape = {count}, .strides_bits = {snug_types[type].info.bits}};
    *local = (snug_local_vector){.buffer = {.references = 1,
                                            .device = &snug_host,
                                            .data = data,
                                            .bytes = dense_bytes(type, count)},
                                 .tensor = {.references = 1, .buffer = &local->buffer}};
    describe(&local->tensor, &layout, count);
    return &local->tensor;
}

snug_tensor *snug_tensor_retain(const snug_tensor *tensor) {
    snug_tensor *shared = (snug_tensor *)tensor;
    if (shared) shared->references++;
    return shared;
}

/* NOLINTNEXTLINE(misc-no-recursion): companions have none of their own */
void snug_tensor_release(snug_tensor *tensor) {
    if (!tensor || --tensor->references > 0) return;
    for (int i = 0; i < COMPANIONS; i++)
        snug_tensor_release((snug_tensor *)companions_of(tensor).tensor[i]);
    snug_buffer_release(tensor->buffer);
    snug_free(tensor);
}

snug_status snug_hand_over(snug_status status, snug_tensor *tensor, snug_tensor **result) {
    if (status == SNUG_OK)
        *result = tensor;
    else
        snug_tensor_release(tensor);
    return status;
}

const snug_layout *snug_tensor_layout(const snug_tensor *tensor) {
    return tensor ? &tensor->layout : NULL;
}

const snug_buffer *snug_tensor_buffer(const snug_tensor *tensor) {
    return tensor ? tensor->buffer : NULL;
}

snug_device *snug_tensor_device(const snug_tensor *tensor) {
    return tensor ? tensor->buffer->device : NULL;
}

const snug_mapping *snug_tensor_mapping(const snug_tensor *tensor) {
    return tensor && tensor->mapped ? &tensor->mapping : NULL;
}

int64_t snug_tensor_count(const snug_tensor *tensor) { return tensor ? tensor->count : 0; }

int64_t snug_tensor_bytes(const snug_tensor *tensor) {
    if (!tensor) return 0;
    int64_t bytes = dense_bytes(tensor->layout.type, tensor->count);
    for (int i = 0; i < COMPANIONS; i++) {
        const snug_tensor *companion = companions_of(tensor).tensor[i];
        if (companion) bytes += dense_bytes(companion->layout.type, companion->count);
    }
    return bytes;
}

bool snug_tensor_is_read_only(const snug_tensor *tensor) { return !tensor || tensor->read_only; }

bool snug_tensor_is_dense(const snug_tensor *tensor) {
    if (tensor->count == 0) return true;
    const int bits = tensor->type->info.bits;
    const bool in_order = tensor->walk.rank == 1 && tensor->walk.strides_bits[0] == bits &&
                          tensor->block_spacing == 1;
    const bool swapped = tensor->layout.big_endian && bits > 8;
    return in_order && !swapped && tensor->layout.offset_bits % 8 == 0;
}

void *snug_tensor_data(const snug_tensor *tensor) {
    uint8_t *data = snug_buffer_data(snug_tensor_buffer(tensor));
    if (!data || !snug_tensor_is_dense(tensor)) return NULL;
    return tensor->count == 0 ? data : data + tensor->layout.offset_bits / 8;
}

snug_status snug_tensor_check_writable(const snug_tensor *tensor) {
    if (!tensor->read_only) return SNUG_OK;
    return SNUG_FAIL(SNUG_ERROR_READ_ONLY, "cannot write to a read-only tensor: %s",
                     tensor->buffer->read_only ? "its buffer is read-only"
                                               : "it comes from a view whose elements overlap");
}

/* Addresses are compared because two buffers may wrap the same bytes. */
bool snug_codes_may_meet(const snug_tensor *a, const snug_tensor *b, int unit_bits) {
    if (!a || !b || !a->count || !b->count || a->buffer->device != b->buffer->device) return false;
    const int64_t bytes_apart = (int64_t)((uintptr_t)b->buffer->data - (uintptr_t)a->buffer->data);
    if (a->buffer->device->uses_handles && bytes_apart != 0) return false;
    if (bytes_apart >= a->buffer->bytes || bytes_apart <= -b->buffer->bytes) return false;
    snug_layout moved = b->layout;
    moved.offset_bits += 8 * bytes_apart;
    return snug_layouts_may_meet(&a->layout, &moved, unit_bits);
}

bool snug_tensors_may_alias(const snug_tensor *tensor, const snug_tensor *other) {
    bool aliased = snug_codes_may_meet(tensor, other, 8);
    for (int i = 0; i < COMPANIONS; i++)
        aliased |= snug_codes_may_meet(companions_of(tensor).tensor[i], other, 8) ||
                   snug_codes_may_meet(tensor, companions_of(other).tensor[i], 8);
    return aliased;
}
