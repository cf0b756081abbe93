/* The type table. A type is one row in it, and the row names a codec that each device has. */
#ifndef SNUG_CORE_TYPE_H
#define SNUG_CORE_TYPE_H

#include "core/base.h"

typedef enum {
    SNUG_CODEC_BOOL,
    SNUG_CODEC_INTEGER_1,
    SNUG_CODEC_INTEGER_2,
    SNUG_CODEC_INTEGER_4,
    SNUG_CODEC_INTEGER_8,
    SNUG_CODEC_INTEGER_16,
    SNUG_CODEC_SMALL_INTEGER, /* of the other widths under 8 */
    SNUG_CODEC_ANY_INTEGER,
    SNUG_CODEC_F16,
    SNUG_CODEC_BF16,
    SNUG_CODEC_F32,
    SNUG_CODEC_F64,
    SNUG_CODEC_E2M1,
    SNUG_CODEC_E2M3,
    SNUG_CODEC_E3M2,
    SNUG_CODEC_E4M3FN,
    SNUG_CODEC_E4M3FN_UNSATURATED,
    SNUG_CODEC_E5M2,
    SNUG_CODEC_E5M2_UNSATURATED,
    SNUG_CODEC_E8M0,
    SNUG_CODEC_E8M0_UP,
    SNUG_CODEC_E8M0_DOWN,
    SNUG_CODEC_Q8_0,
    SNUG_CODEC_Q4_0,
    SNUG_CODEC_Q4_1,
    SNUG_CODEC_Q5_0,
    SNUG_CODEC_Q5_1,
    SNUG_CODEC_MXFP4,
    SNUG_CODEC_NVFP4,
    SNUG_CODEC_Q4_K,
    SNUG_CODEC_Q5_K,
    SNUG_CODEC_Q6_K,
    SNUG_CODEC_COUNT
} snug_codec_id;

typedef struct {
    snug_type_info info;
    snug_codec_id codec;
    int precision; /* significant bits: f32 holds every value up to 24, and f64 up to 53 */
} snug_type_row;

extern const snug_type_row snug_types[SNUG_TYPE_LIMIT];

snug_status snug_type_check(snug_type type);

/* The variant of a type's codec that encodes as the options ask. */
snug_codec_id snug_type_encoder(snug_type type, bool no_saturation, snug_rounding e8m0_rounding);

static inline bool snug_type_is_integer(const snug_type_info *type) {
    return type->kind != SNUG_KIND_FLOAT && type->kind != SNUG_KIND_BLOCK;
}

/* A code is an element or, for a block type, a block. Block lengths are powers of two. */
static inline int64_t snug_type_codes(const snug_type_info *type, int64_t elements) {
    return elements >> __builtin_ctz((unsigned)type->block_length);
}

/* What elements, in whole blocks, take when they are dense. */
static inline int64_t snug_type_bits(const snug_type_info *type, int64_t elements) {
    return snug_type_codes(type, elements) * type->bits;
}

#endif
