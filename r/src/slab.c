#include "slab.h"

const snug_tensor *tensor_slab(const snug_tensor *tensor, slab part) {
    snug_tensor *view;
    CHECK(snug_slice(tensor, part.axis, part.first, part.count, 1, &view));
    return keep_tensor(view);
}

static const snug_tensor *cut_leaf(node *leaf, void *context) {
    const slab *part = context;
    return leaf->shape.sizes[part->axis] == 1 ? leaf->tensor : tensor_slab(leaf->tensor, *part);
}

node *node_slab(node *matrix, slab part) { return node_rearrange(matrix, cut_leaf, &part); }

const snug_tensor *node_packed_briefly(node *matrix) {
    if (!node_is_pending(matrix)) return matrix->tensor;
    return node_packed(node_slab(matrix, (slab){COLUMN_AXIS, 0, shape_columns(matrix->shape)}));
}
