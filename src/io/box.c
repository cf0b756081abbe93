#include "io/box.h"

snug_box snug_box_at(const snug_tensor *tensor, int64_t first, int64_t most) {
    const snug_layout *layout = snug_tensor_layout(tensor);
    snug_box box = {.first = first, .count = 1};
    bool inner_axes_whole = true;
    for (int axis = layout->rank - 1; axis >= 0; axis--) {
        const int64_t size = layout->shape[axis];
        box.start[axis] = first % size;
        first /= size;
        box.shape[axis] = inner_axes_whole ? snug_min(size - box.start[axis], most / box.count) : 1;
        inner_axes_whole = inner_axes_whole && box.shape[axis] == size;
        box.count *= box.shape[axis];
    }
    return box;
}

snug_status snug_box_view(const snug_tensor *tensor, const snug_box *box, snug_tensor **view) {
    const snug_layout *layout = snug_tensor_layout(tensor);
    snug_status status = SNUG_OK;
    *view = snug_tensor_retain(tensor);
    for (int axis = 0; axis < layout->rank && status == SNUG_OK; axis++) {
        if (box->shape[axis] == layout->shape[axis]) continue;
        snug_tensor *wider = *view;
        status = snug_slice(wider, axis, box->start[axis], box->shape[axis], 1, view);
        snug_tensor_release(wider);
    }
    return status;
}
