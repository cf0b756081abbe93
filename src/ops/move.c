/* Codes are made dense where they lie, and cross between devices as plain bytes. */
#include "ops/move.h"

#include "core/error.h"
#include "core/mapping.h"
#include "gpu/runtime.h"
#include "ops/align.h"

static snug_gpu *gpu_of(snug_device *device) {
    return snug_gpu_for(&(snug_run){.device = device}, NULL, NULL);
}

/* The bytes of dense codes, in a new buffer. One of the two devices is the host. */
static snug_status carry_bytes(const snug_tensor *dense, snug_device *device,
                               snug_buffer **buffer) {
    const snug_buffer *from = dense->buffer;
    const int64_t first = dense->layout.offset_bits / 8, count = snug_tensor_bytes(dense);
    if (count == 0) return snug_buffer_new(device, 0, buffer);
    if (device != &snug_host)
        return snug_gpu_send(gpu_of(device), from->data + first, count, buffer);
    SNUG_TRY(snug_buffer_new(device, count, buffer));
    return snug_gpu_receive(gpu_of(from->device), from, first, count, (*buffer)->data);
}

/* Replaces dense codes by their copy. */
static snug_status carry(snug_tensor **dense, snug_device *device) {
    const snug_layout *old = &(*dense)->layout;
    snug_layout layout;
    SNUG_TRY(snug_layout_dense(old->type, old->rank, old->shape, &layout));
    snug_buffer *buffer = NULL;
    snug_tensor *next;
    snug_status status = carry_bytes(*dense, device, &buffer);
    if (status == SNUG_OK) status = snug_tensor_view(buffer, &layout, &next);
    snug_buffer_release(buffer);
    return snug_replace(dense, status, &next);
}

/* Replaces codes, whose blocks run along the last axis, by a row-major copy. */
static snug_status copy_in_order(snug_tensor **codes, const snug_run *run) {
    snug_device *device = run->device;
    const snug_device *home = (*codes)->buffer->device;
    const snug_convert_options quiet = {.run.threads = run->threads};
    snug_tensor *next;
    if (home == device || !snug_tensor_is_dense(*codes))
        SNUG_TRY(
            snug_replace(codes, snug_convert(*codes, (*codes)->layout.type, &quiet, &next), &next));
    if (home == device) return SNUG_OK;
    if (home != &snug_host) SNUG_TRY(carry(codes, &snug_host));
    return device == &snug_host ? SNUG_OK : carry(codes, device);
}

/* A dense copy of a tensor's codes, on the device of a snug_run. Blocks keep their axis. */
static snug_status copy_codes(const snug_tensor *tensor, void *run, snug_tensor **copy) {
    const int last = tensor->layout.rank - 1, block_axis = snug_block_axis(&tensor->layout);
    snug_turn swap = {0};
    for (int axis = 0; axis <= last; axis++) swap.order[axis] = axis;
    if (block_axis >= 0) swap.order[block_axis] = last, swap.order[last] = block_axis;
    snug_tensor *codes;
    SNUG_TRY(snug_codes(tensor, &codes));
    snug_status status = snug_turn_view(&swap, &codes);
    if (status == SNUG_OK) status = copy_in_order(&codes, run);
    if (status == SNUG_OK) status = snug_turn_view(&swap, &codes);
    return snug_hand_over(status, codes, copy);
}

static snug_status move_to(const snug_tensor *tensor, void *device, snug_tensor **moved) {
    return snug_move(tensor, device, moved);
}

snug_status snug_map_moved(const snug_tensor *codes, const snug_mapping *mapping,
                           snug_tensor **view) {
    return snug_map_copies(codes, *mapping, move_to, codes->buffer->device, view);
}

snug_status snug_duplicate(const snug_tensor *tensor, snug_device *device, const snug_run *run,
                           snug_tensor **copy) {
    snug_run there = {.device = device, .threads = run->threads};
    if (!tensor->mapped) return copy_codes(tensor, &there, copy);
    snug_tensor *codes = NULL;
    SNUG_TRY(copy_codes(tensor, &there, &codes));
    const snug_status status = snug_map_copies(codes, tensor->mapping, copy_codes, &there, copy);
    snug_tensor_release(codes);
    return status;
}

snug_status snug_move(const snug_tensor *tensor, snug_device *device, snug_tensor **moved) {
    SNUG_NEED_RESULT(moved);
    SNUG_NEED(tensor);
    if (!device) device = &snug_host;
    if (tensor->buffer->device != device)
        return snug_duplicate(tensor, device, &(snug_run){0}, moved);
    *moved = snug_tensor_retain(tensor);
    return SNUG_OK;
}
