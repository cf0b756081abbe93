/* Codes and values of a type that is known at compile time. Header-only, for C, C++ and CUDA.
 * It serves snug/array.h and snug/record.h, and its names may change.
 *
 * Given a constant type, each function folds to that type's own codec. Integers round to nearest
 * even and saturate, and NaN becomes 0. Floats follow snug/number.h. SNUG_BOOL is one bit here. */
#ifndef SNUG_ELEMENT_H
#define SNUG_ELEMENT_H

#include "snug/number.h"
#include "snug/snug.h"

#include <math.h>

/* ---- Facts about a type, as constant expressions ------------------------------------------- */

/* clang-format off */
#define SNUG_TYPE_IN(type, first, last) ((int)(type) >= (int)(first) && (int)(type) <= (int)(last))
#define SNUG_IS_SIGNED(type) SNUG_TYPE_IN(type, SNUG_I2, SNUG_I64)
#define SNUG_IS_FLOAT(type) SNUG_TYPE_IN(type, SNUG_F16, SNUG_E8M0)
#define SNUG_IS_ELEMENT(type)                                                                      \
    (SNUG_TYPE_IN(type, SNUG_U1, SNUG_U32) || (type) == SNUG_U64 ||                                \
     SNUG_TYPE_IN(type, SNUG_I2, SNUG_I32) || SNUG_TYPE_IN(type, SNUG_I64, SNUG_E8M0))

#define SNUG_ELEMENT_BITS(type)                                                                    \
    (SNUG_TYPE_IN(type, SNUG_U1, SNUG_U64)      ? (int)(type)                                      \
     : SNUG_IS_SIGNED(type)                     ? (int)(type) - 64                                 \
     : (type) == SNUG_BOOL                      ? 1                                                \
     : (type) == SNUG_E2M1                      ? 4                                                \
     : SNUG_TYPE_IN(type, SNUG_E2M3, SNUG_E3M2) ? 6                                                \
     : SNUG_TYPE_IN(type, SNUG_F16, SNUG_BF16)  ? 16                                               \
     : (type) == SNUG_F32                       ? 32                                               \
     : (type) == SNUG_F64                       ? 64 : 8)

/* X(constant, name in snug/number.h, type of a code) */
#define SNUG_NARROW_FLOATS(X)                                                                      \
    X(SNUG_E2M1, e2m1, uint8_t) X(SNUG_E2M3, e2m3, uint8_t) X(SNUG_E3M2, e3m2, uint8_t)            \
    X(SNUG_E4M3FN, e4m3fn, uint8_t) X(SNUG_E5M2, e5m2, uint8_t) X(SNUG_E8M0, e8m0, uint8_t)        \
    X(SNUG_F16, f16, uint16_t) X(SNUG_BF16, bf16, uint16_t)
/* clang-format on */

SNUG_FOLDED int snug_element_bits(snug_type type) { return SNUG_ELEMENT_BITS(type); }

SNUG_FOLDED uint64_t snug_element_mask(snug_type type) {
    return UINT64_MAX >> (64 - snug_element_bits(type));
}

/* ---- Integer types and bool. A u64 passes through int64_t as its bits. --------------------- */

SNUG_FOLDED uint64_t snug_element_highest(snug_type type) {
    return snug_element_mask(type) >> (SNUG_IS_SIGNED(type) ? 1 : 0);
}

SNUG_FOLDED int64_t snug_element_lowest(snug_type type) {
    return SNUG_IS_SIGNED(type) ? -(int64_t)snug_element_highest(type) - 1 : 0;
}

SNUG_FOLDED int64_t snug_element_to_i64(snug_type type, uint64_t code) {
    const uint64_t sign = SNUG_IS_SIGNED(type) ? snug_element_highest(type) + 1 : 0;
    return (int64_t)((code ^ sign) - sign);
}

SNUG_FOLDED uint64_t snug_element_from_i64(snug_type type, int64_t value) {
    if (type == SNUG_BOOL) return value != 0;
    if (type == SNUG_U64) return (uint64_t)value;
    const int64_t lowest = snug_element_lowest(type), highest = (int64_t)snug_element_highest(type);
    const int64_t held = value < lowest ? lowest : value > highest ? highest : value;
    return (uint64_t)held & snug_element_mask(type);
}

SNUG_FOLDED uint64_t snug_element_round(snug_type type, double value) {
    if (type == SNUG_BOOL) return value != 0;
    if (value != value) return 0;
    const double whole = rint(value);
    const int64_t lowest = snug_element_lowest(type);
    if (whole >= (double)snug_element_highest(type)) return snug_element_highest(type);
    if (!SNUG_IS_SIGNED(type)) return whole > 0 ? (uint64_t)whole : 0;
    return (uint64_t)(whole > (double)lowest ? (int64_t)whole : lowest) & snug_element_mask(type);
}

/* ---- Any type, to and from floats ---------------------------------------------------------- */

SNUG_FOLDED float snug_element_to_f32(snug_type type, uint64_t code) {
    switch ((int)type) {
#define SNUG_DECODE(constant, name, code_type)                                                     \
    case constant: return snug_##name##_to_f32((code_type)code);
        SNUG_NARROW_FLOATS(SNUG_DECODE)
#undef SNUG_DECODE
    case SNUG_F32: return snug_f32_from_bits((uint32_t)code);
    case SNUG_F64: return snug_f32_from_f64(snug_f64_from_bits(code));
    case SNUG_U64: return (float)code;
    default: return (float)snug_element_to_i64(type, code);
    }
}

SNUG_FOLDED uint64_t snug_element_from_f32(snug_type type, float value) {
    switch ((int)type) {
#define SNUG_ENCODE(constant, name, code_type)                                                     \
    case constant: return snug_##name##_from_f32(value);
        SNUG_NARROW_FLOATS(SNUG_ENCODE)
#undef SNUG_ENCODE
    case SNUG_F32: return snug_f32_bits(value);
    case SNUG_F64: return snug_f64_bits(snug_f32_to_f64(value));
    default: return snug_element_round(type, (double)value);
    }
}

SNUG_FOLDED double snug_element_to_f64(snug_type type, uint64_t code) {
    if (type == SNUG_F64) return snug_f64_from_bits(code);
    if (SNUG_IS_FLOAT(type)) return snug_f32_to_f64(snug_element_to_f32(type, code));
    return type == SNUG_U64 ? (double)code : (double)snug_element_to_i64(type, code);
}

SNUG_FOLDED uint64_t snug_element_from_f64(snug_type type, double value) {
    if (type == SNUG_F64) return snug_f64_bits(value);
    if (type == SNUG_F32) return snug_f32_bits(snug_f32_from_f64(value));
    if (SNUG_IS_FLOAT(type)) return snug_element_from_f32(type, snug_f32_from_f64_to_odd(value));
    return snug_element_round(type, value);
}

#endif
