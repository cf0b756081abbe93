/* A tensor is immutable once made; only the bytes that it views can change. */
#ifndef SNUG_CORE_TENSOR_H
#define SNUG_CORE_TENSOR_H

#include "core/buffer.h"
#include "core/layout.h"
#include "core/type.h"

struct snug_tensor {
    _Atomic int64_t references;
    snug_buffer *buffer;
    snug_layout layout;
    const snug_type_row *type;
    snug_walk walk;
    int64_t count;
    int64_t block_spacing; /* in row-major order, between elements of a block; 1 with no blocks */
    bool read_only;
    bool mapped;
    snug_mapping mapping; /* complete: type and steps set, and one scale for each group */
};

/* A view of the parent's buffer that is read-only if the parent is. It retains the tensors of
 * `mapping`, which is complete or NULL. */
snug_status snug_tensor_derive(const snug_tensor *parent, const snug_layout *layout,
                               const snug_mapping *mapping, snug_tensor **view);

/* A vector over host memory that allocates nothing. No reference to it may outlive it. */
typedef struct {
    snug_buffer buffer;
    snug_tensor tensor;
} snug_local_vector;
snug_tensor *snug_local_vector_init(snug_local_vector *local, void *data, snug_type type,
                                    int64_t count);

/* Whether the codes are row-major, unpadded and little-endian, and start on a byte. */
bool snug_tensor_is_dense(const snug_tensor *tensor);

snug_status snug_tensor_check_writable(const snug_tensor *tensor);

/* As snug_layouts_may_meet, wherever the two buffers lie. Either tensor may be NULL. */
bool snug_codes_may_meet(const snug_tensor *a, const snug_tensor *b, int unit_bits);
/* Whether the codes of either tensor may share a byte with the other, scales included. */
bool snug_tensors_may_alias(const snug_tensor *tensor, const snug_tensor *other);

/* Ends a call that has made `tensor`: gives it to the caller, or releases it after a failure. */
snug_status snug_hand_over(snug_status status, snug_tensor *tensor, snug_tensor **result);

/* Values are integers by type: bool and integer codes with no mapping. */
static inline bool snug_tensor_is_integer(const snug_tensor *tensor) {
    return !tensor->mapped && snug_type_is_integer(&tensor->type->info);
}

/* Integer codes that stand for themselves, but for a missing one if there is any. */
static inline bool snug_tensor_has_integer_codes(const snug_tensor *tensor) {
    const snug_mapping *mapping = &tensor->mapping;
    const snug_kind kind = tensor->type->info.kind;
    return (kind == SNUG_KIND_SIGNED || kind == SNUG_KIND_UNSIGNED) && !mapping->table &&
           !mapping->scale && !mapping->offset && !mapping->normalized;
}

/* The value that an integer type's bit pattern has, modulo 2^64. */
static inline uint64_t snug_extend_code(const snug_type_info *type, uint64_t code) {
    const uint64_t sign = (uint64_t)(type->kind == SNUG_KIND_SIGNED) << (type->bits - 1);
    return (code ^ sign) - sign;
}

static inline bool snug_tensor_fits_f32(const snug_tensor *tensor) {
    return tensor->mapped ? tensor->mapping.type == SNUG_F32 : tensor->type->precision <= 24;
}

#endif
