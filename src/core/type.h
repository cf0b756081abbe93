/* The type table. A type is one row in it, and the row names a codec that each device has. */
#ifndef SNUG_CORE_TYPE_H
#define SNUG_CORE_TYPE_H

#include "core/base.h"

typedef enum {
    SNUG_CODEC_BOOL,
    SNUG_CODEC_SMALL_INTEGER, /* up to 8 bits */
    SNUG_CODEC_SHORT_INTEGER, /* 16 bits */
    SNUG_CODEC_ANY_INTEGER,
    SNUG_CODEC_F16,
    SNUG_CODEC_BF16,
    SNUG_CODEC_F32,
    SNUG_CODEC_F64,
    SNUG_CODEC_COUNT
} snug_codec_id;

typedef struct {
    snug_type_info info;
    snug_codec_id codec;
    int precision; /* significant bits: f32 holds every value up to 24, and f64 up to 53 */
} snug_type_row;

extern const snug_type_row snug_types[SNUG_TYPE_LIMIT];

snug_status snug_type_check(snug_type type);

static inline bool snug_type_is_integer(const snug_type_info *type) {
    return type->kind != SNUG_KIND_FLOAT;
}

#endif
