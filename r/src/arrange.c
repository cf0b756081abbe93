#include "arrange.h"

#include <math.h>

snug_tensor *transpose_tensor(const snug_tensor *tensor) {
    snug_tensor *view;
    CHECK(snug_transpose(tensor, NULL, &view));
    return keep_tensor(view);
}

static const snug_tensor *transposed(node *leaf, void *context) {
    (void)context;
    return transpose_tensor(leaf->tensor);
}

node *node_transpose(node *matrix) { return node_rearrange(matrix, transposed, NULL); }

static const snug_tensor *moved(node *leaf, void *device) {
    make_room(device, node_bytes(leaf));
    snug_tensor *there;
    CHECK(snug_move(leaf->tensor, device, &there));
    return keep_tensor(there);
}

node *node_move(node *x, snug_device *device) {
    if (x->device == device || x->shape.rank == 0) return x;
    return node_rearrange(x, moved, device);
}

snug_device *common_device(snug_device *a, snug_device *b) {
    if (a && b && a != b)
        FAIL("the operands are on two devices, %s and %s: move one with snug(x, device = )",
             snug_device_describe(a)->name, snug_device_describe(b)->name);
    return a ? a : b;
}

snug_tensor *copy_tensor(const snug_tensor *tensor) {
    const snug_convert_options options = {.run = run_on(device_of(tensor))};
    make_room(options.run.device, (double)snug_tensor_bytes(tensor));
    snug_tensor *copy;
    CHECK(snug_concatenate(1, &tensor, 0, SNUG_NO_TYPE, &options, &copy));
    return keep_tensor(copy);
}

node *node_as_mode(node *x, SEXPTYPE mode) {
    if (x->traits.mode == mode) return x;
    traits known = x->traits;
    known.mode = mode;
    if (mode == REALSXP) known.bound = INFINITY;
    if (x->tensor) return node_stored(x->tensor, known);
    if (x->shape.rank == 0) return node_literal(x->literal, mode);
    return node_pending(x->op, known, x->operands[0], x->operands[1], x->operands[2]);
}

/* ---- Reshaping ---- */

static const snug_tensor *broadcast(const snug_tensor *tensor, shape extent) {
    snug_tensor *view;
    CHECK(snug_broadcast(tensor, extent.rank, extent.sizes, &view));
    return keep_tensor(view);
}

static bool has_one_scale(const snug_tensor *tensor) {
    const snug_mapping *mapping = snug_tensor_mapping(tensor);
    if (snug_type_describe(snug_tensor_layout(tensor)->type)->kind == SNUG_KIND_BLOCK) return false;
    return !mapping || ((!mapping->scale || snug_tensor_count(mapping->scale) == 1) &&
                        (!mapping->offset || snug_tensor_count(mapping->offset) == 1));
}

/* A copy in R's order: of the codes where scales allow that, else of the values. */
static const snug_tensor *in_order(const snug_tensor *tensor, snug_type compute) {
    const snug_convert_options options = {.run = run_on(device_of(tensor))};
    const snug_mapping *mapping = snug_tensor_mapping(tensor);
    const bool keeps_codes = has_one_scale(tensor);
    snug_tensor *codes, *copy, *mapped;
    CHECK(snug_codes(tensor, &codes));
    keep_tensor(codes);
    const snug_type type = keeps_codes ? snug_tensor_layout(tensor)->type : compute;
    make_room(options.run.device,
              (double)snug_tensor_count(tensor) * snug_type_describe(type)->bits / 8);
    CHECK(snug_convert(keeps_codes ? codes : tensor, type, &options, &copy));
    keep_tensor(copy);
    if (!keeps_codes || !mapping) return copy;
    CHECK(snug_map(copy, mapping, &mapped));
    return keep_tensor(mapped);
}

static const snug_tensor *reshape_tensor(const snug_tensor *tensor, snug_type compute, shape to) {
    snug_tensor *view;
    if (snug_reshape(tensor, to.rank, to.sizes, &view) == SNUG_OK) return keep_tensor(view);
    const snug_tensor *copy = in_order(tensor, compute);
    CHECK(snug_reshape(copy, to.rank, to.sizes, &view));
    return keep_tensor(view);
}

typedef struct {
    shape from, to;
} reshaping;

static const snug_tensor *reshaped(node *leaf, void *context) {
    const reshaping *how = context;
    const bool repeats = !same_shape(leaf->shape, how->from);
    const snug_tensor *whole = repeats ? broadcast(leaf->tensor, how->from) : leaf->tensor;
    return reshape_tensor(whole, leaf->traits.compute, how->to);
}

node *node_reshape(node *x, shape extent) {
    if (same_shape(x->shape, extent)) return x;
    return node_rearrange(x, reshaped, &(reshaping){x->shape, extent});
}

node *node_recycle(node *x, shape extent) {
    const int64_t length = shape_count(x->shape), count = shape_count(extent);
    if (length == count) return node_reshape(x, extent);
    const int64_t repeats = (count + length - 1) / length;
    const snug_type compute = x->traits.compute;
    const snug_tensor *once = reshape_tensor(node_force(x), compute, vector_shape(length));
    const snug_tensor *repeated = broadcast(once, (shape){2, {repeats, length}});
    repeated = reshape_tensor(repeated, compute, vector_shape(repeats * length));
    snug_tensor *enough;
    CHECK(snug_slice(repeated, 0, 0, count, 1, &enough));
    return node_stored(reshape_tensor(keep_tensor(enough), compute, extent), x->traits);
}
