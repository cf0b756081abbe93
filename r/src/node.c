#include "node.h"

#include "sharing.h"

#include <math.h>
#include <stdlib.h>

/* ---- The stored nodes, by their buffers ---- */

enum { BUCKET_BITS = 16 };

static node **bucket_of(const snug_buffer *buffer) {
    static node *buckets[1 << BUCKET_BITS];
    const uint64_t golden_ratio = 0x9E3779B97F4A7C15;
    return &buckets[(uint64_t)(uintptr_t)buffer * golden_ratio >> (64 - BUCKET_BITS)];
}

static void hold_tensor(node *x, snug_tensor *tensor) {
    x->tensor = tensor;
    x->link_to_sharer = bucket_of(snug_tensor_buffer(tensor));
    x->next_sharer = *x->link_to_sharer;
    if (x->next_sharer) x->next_sharer->link_to_sharer = &x->next_sharer;
    *x->link_to_sharer = x;
}

void node_unstore(node *x) {
    if (!x->tensor) return;
    *x->link_to_sharer = x->next_sharer;
    if (x->next_sharer) x->next_sharer->link_to_sharer = x->link_to_sharer;
    snug_tensor_release(x->tensor);
    x->tensor = NULL;
}

node *next_sharer(const snug_buffer *buffer, const node *after) {
    node *each = after ? after->next_sharer : *bucket_of(buffer);
    while (each && snug_tensor_buffer(each->tensor) != buffer) each = each->next_sharer;
    return each;
}

/* ---- Ownership ---- */

node *node_retain(node *x) {
    if (x) x->references++;
    return x;
}

/* NOLINTBEGIN(misc-no-recursion): recipes are kept small, and successors are released in a loop */
/* Gives the successor, for the caller to release. */
static node *let_go_of_values(node *x) {
    node *successor = x->successor;
    x->successor = NULL;
    overwritten_release(x->overwritten);
    x->overwritten = NULL;
    node_unstore(x);
    for (int i = 0; i < MOST_OPERANDS; i++) {
        node_release(x->operands[i]);
        x->operands[i] = NULL;
    }
    return successor;
}

void node_release(node *x) {
    while (x && --x->references == 0) {
        node *successor = let_go_of_values(x);
        free(x);
        x = successor;
    }
}
/* NOLINTEND(misc-no-recursion) */

static void release_node(void *x) { node_release(x); }

node *keep_node(node *x) { return keep(x, release_node); }

static node *new_node(shape extent, traits known) {
    node *x = malloc(sizeof *x);
    if (!x) FAIL("out of memory");
    *x = (node){.references = 1, .shape = extent, .traits = known};
    return keep_node(x);
}

/* ---- Stored nodes ---- */

static bool is_integer_type(const snug_type_info *type) {
    return type->kind == SNUG_KIND_UNSIGNED || type->kind == SNUG_KIND_SIGNED;
}

static const snug_type_info *type_of(const snug_tensor *tensor) {
    return snug_type_describe(snug_tensor_layout(tensor)->type);
}

/* The type of the values, if they are integers that no mapping scales; else NULL. */
static const snug_type_info *integer_type_of(const snug_tensor *tensor) {
    const snug_mapping *mapping = snug_tensor_mapping(tensor);
    if (mapping && (mapping->scale || mapping->offset || mapping->normalized || mapping->has_fill))
        return NULL;
    const snug_type_info *type = type_of(mapping && mapping->table ? mapping->table : tensor);
    return is_integer_type(type) ? type : NULL;
}

traits traits_of_tensor(const snug_tensor *tensor) {
    const snug_type_info *type = type_of(tensor), *integers = integer_type_of(tensor);
    const snug_mapping *mapping = snug_tensor_mapping(tensor);
    const bool has_missing = mapping && mapping->has_missing && !mapping->has_fill;
    if (type->kind == SNUG_KIND_BOOL && !mapping) return (traits){LGLSXP, SNUG_F32, 1, false};
    if (integers && integers->highest <= INT_MAX) {
        const double bound = fmin(fmax(-integers->lowest, integers->highest), INT_MAX);
        return (traits){INTSXP, float_for_bound(bound), bound, has_missing};
    }
    const bool is_wide =
        integers || (mapping ? mapping->type == SNUG_F64 : type == snug_type_describe(SNUG_F64));
    return (traits){REALSXP, is_wide ? SNUG_F64 : SNUG_F32, INFINITY, !integers || has_missing};
}

void node_store(node *x, const snug_tensor *tensor) {
    snug_tensor *held = snug_tensor_retain(tensor);
    node_release(let_go_of_values(x));
    hold_tensor(x, held);
    x->device = device_of(held);
    x->undo_bytes = 0;
}

node *node_stored(const snug_tensor *tensor, traits known) {
    const snug_layout *layout = snug_tensor_layout(tensor);
    if (layout->rank != 1 && layout->rank != 2)
        FAIL("a snug object has one or two dimensions, not %d", layout->rank);
    const shape extent = {layout->rank,
                          {layout->shape[0], layout->rank == 2 ? layout->shape[1] : 1}};
    if (extent.rank == 2 && (extent.sizes[0] > INT_MAX || extent.sizes[1] > INT_MAX))
        FAIL("an R matrix cannot have more than %d rows or columns", INT_MAX);
    node *x = new_node(extent, known);
    node_store(x, tensor);
    return x;
}

node *node_of_tensor(const snug_tensor *tensor) {
    return node_stored(tensor, traits_of_tensor(tensor));
}

/* ---- The others ---- */

node *node_literal(double value, SEXPTYPE mode) {
    const double bound = mode == REALSXP ? INFINITY : isnan(value) ? 0 : fabs(value);
    node *x = new_node((shape){0, {1, 1}}, (traits){mode, SNUG_F32, bound, isnan(value)});
    x->literal = value;
    return x;
}

node *node_pending(snug_op op, traits known, node *a, node *b, node *c) {
    node *x = new_node((shape){0, {1, 1}}, known), *operands[] = {a, b, c};
    x->op = op;
    for (int i = 0; i < MOST_OPERANDS && operands[i]; i++) {
        const shape extent = operands[i]->shape;
        x->operands[i] = node_retain(operands[i]);
        if (extent.rank == 0) continue;
        x->device = operands[i]->device;
        x->shape.rank = extent.rank;
        for (int axis = 0; axis < extent.rank; axis++)
            if (extent.sizes[axis] != 1) x->shape.sizes[axis] = extent.sizes[axis];
    }
    return x;
}

snug_type node_type(const node *x) {
    if (x->tensor) return snug_tensor_layout(x->tensor)->type;
    if (x->traits.mode == LGLSXP) return x->traits.may_be_na ? SNUG_U2 : SNUG_U1;
    return x->traits.mode == INTSXP ? SNUG_I32 : x->traits.compute;
}

double node_bytes(const node *x) {
    if (x->tensor) return (double)snug_tensor_bytes(x->tensor);
    return ceil((double)shape_count(x->shape) * snug_type_describe(node_type(x))->bits / 8);
}
