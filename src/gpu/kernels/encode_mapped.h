/* Undoes a target's mapping, in f64, step for step as cpu/encode.c does. */
#ifndef SNUG_GPU_KERNELS_ENCODE_MAPPED_H
#define SNUG_GPU_KERNELS_ENCODE_MAPPED_H

#include "gpu/kernels/encode.h"
#include "gpu/kernels/read.h"

#if SNUG_HAS_F64

/* A scale, an offset or a table's entry, as the mapping's type holds it. */
INLINED double mapping_number(const operand *target, plain numbers, int64_t position) {
    const uint64_t code = code_at(numbers, position);
    return has_form(target->codes, FORM_MAPPED_IN_F64)
               ? decode_f64(type_of(numbers), code)
               : snug_f32_to_f64(decode_f32(type_of(numbers), code));
}

/* ---- Scales ---- */

/* The twin of unscale_one in cpu/loops/scales.h. A NaN keeps its payload on any device. */
INLINED double unscale(double value, double scale, double offset) {
    if (value != value) return snug_f64_from_bits(snug_f64_bits(value) | (uint64_t)1 << 51);
    const double share = fabs(value - offset) > LARGEST_F64 ? 0.5 : 1;
    const double difference = value * share - offset * share;
    return difference / (difference == 0 && scale == 0 ? 1 : scale * share);
}

FOLDABLE void remove_scales(const operand *target, int64_t first, int count, double *values) {
    if (!has_form(target->codes, FORM_MAPPED)) return;
    if (!is_present(target->scale) && !is_present(target->offset)) return;
    int64_t groups[RUN];
    groups_of_run(target, first, count, groups);
    double scale = 1, offset = 0;
    UNROLLED
    for (int i = 0; i < RUN; i++) {
        if (i == 0 || groups[i] != groups[i > 0 ? i - 1 : 0]) {
            if (is_present(target->scale)) scale = mapping_number(target, target->scale, groups[i]);
            if (is_present(target->offset))
                offset = mapping_number(target, target->offset, groups[i]);
        }
        values[i] = unscale(values[i], scale, offset);
    }
}

/* SNORM has two codes for -1, and writes the upper one. With 64 bits, 1 is no clip. */
INLINED double remove_normalization(int type, double value, tally *own) {
    const double highest = (double)highest_code(type), scaled = value * highest;
    own->counts[TALLY_CLIPPED] -= bits_of(type) == 64 && scaled == highest;
    own->counts[TALLY_CLIPPED] += is_signed_type(type) && scaled < -highest - 0.5;
    return is_signed_type(type) && scaled < -highest ? -highest : scaled;
}

/* ---- Tables ---- */

typedef struct {
    double value;
    int code; /* the lowest that gives the value, or -1 if there is no such entry */
} table_entry;

typedef struct {
    table_entry low, high;
    int nan_code; /* -1 if NaN has none */
} table_bracket;

/* The nearest entries on either side of a value. One that equals it is `low`, or else `high`. */
FOLDABLE table_bracket bracket_in_table(const operand *target, double value, bool is_equal_low) {
    const bool has_missing = has_form(target->codes, FORM_HAS_MISSING);
    table_bracket found = {
        {0, -1}, {0, -1}, has_missing ? (int)target->mapping[MAPPING_MISSING_CODE] : -1};
    for (int code = 0; code < 1 << bits_of(type_of(target->codes)); code++) {
        const table_entry entry = {mapping_number(target, target->table, code), code};
        if (entry.value != entry.value && found.nan_code < 0) found.nan_code = code;
        if (entry.value != entry.value || code == found.nan_code) continue;
        if (entry.value < value || (is_equal_low && entry.value == value)) {
            if (found.low.code < 0 || entry.value > found.low.value) found.low = entry;
        } else if (found.high.code < 0 || entry.value < found.high.value) {
            found.high = entry;
        }
    }
    return found;
}

/* Ties go to the lower code. A value is clipped if it is more than half a step past either end. */
FOLDABLE uint64_t encode_by_table(const operand *target, double value, tally *own) {
    table_bracket found = bracket_in_table(target, value, true);
    if (value != value || (found.low.code < 0 && found.high.code < 0)) {
        own->counts[TALLY_CLIPPED] += value == value;
        own->counts[TALLY_REFUSED] += found.nan_code < 0;
        return found.nan_code < 0 ? 0 : (uint64_t)found.nan_code;
    }
    if (found.low.code < 0 || found.high.code < 0) { /* past an end: take the last step */
        const bool is_below = found.low.code < 0;
        found = bracket_in_table(target, is_below ? found.high.value : found.low.value, is_below);
        if (found.low.code < 0) found.low = found.high;
        if (found.high.code < 0) found.high = found.low;
    }
    const table_entry low = found.low, high = found.high;
    const double above_low = value - low.value, below_high = high.value - value;
    own->counts[TALLY_CLIPPED] += fmin(above_low, below_high) < (low.value - high.value) / 2;
    if (above_low == below_high) return (uint64_t)lesser(low.code, high.code);
    return (uint64_t)(above_low < below_high || value <= low.value ? low.code : high.code);
}

/* ---- Missing codes ---- */

INLINED double highest_value(int type) {
    switch (type) {
    case TYPE_F16: return 65504;
    case TYPE_BF16: return 0x1.FEp127;
    case TYPE_F32: return LARGEST_F32;
    case TYPE_F64: return LARGEST_F64;
    case TYPE_e2m1: return 6;
    case TYPE_e2m3: return 7.5;
    case TYPE_e3m2: return 28;
    case TYPE_e4m3fn: return 448;
    case TYPE_e5m2: return 57344;
    case TYPE_e8m0: return 0x1p127;
    default: return (double)highest_code(type);
    }
}

INLINED double lowest_value(int type) {
    if (is_integer_type(type)) return (double)lowest_integer(type);
    return type == TYPE_e8m0 ? 0x1p-127 : -highest_value(type);
}

/* On the scale of the codes, where SNORM's lowest stands for the one above it. */
INLINED double value_of_code(plain codes, uint64_t code) {
    const int type = type_of(codes);
    const double value = decode_f64(type, code);
    const bool is_raised = has_form(codes, FORM_NORMALIZED) && value < -highest_value(type);
    return is_raised ? -highest_value(type) : value;
}

/* The nearest other code, for a real value that rounded to the missing one. */
FOLDABLE uint64_t step_aside(plain codes, uint64_t missing, double value) {
    const int type = type_of(codes), bits = bits_of(type);
    const double reachable = fmin(fmax(value, lowest_value(type)), highest_value(type));
    uint64_t nearest = (missing + 1) & low_bits(bits);
    double least = INFINITY;
    for (int i = 0; i < 3; i++) {
        const uint64_t other =
            (i < 2 ? missing + 1 - 2 * i : missing ^ (uint64_t)1 << (bits - 1)) & low_bits(bits);
        const double distance = fabs(value_of_code(codes, other) - reachable);
        if (distance < least) least = distance, nearest = other;
    }
    return nearest;
}

INLINED uint64_t encode_with_missing(const operand *target, double value, int how, tally *own) {
    const int type = type_of(target->codes);
    const uint64_t missing = (uint64_t)target->mapping[MAPPING_MISSING_CODE];
    if (value != value) return missing;
    const uint32_t clipped = own->counts[TALLY_CLIPPED];
    const uint64_t code = encode_f64(type, value, how, own);
    if (code != missing) return code;
    const double lost = value_of_code(target->codes, missing);
    if (lost <= lowest_value(type) || lost >= highest_value(type))
        own->counts[TALLY_CLIPPED] = clipped + 1;
    return step_aside(target->codes, missing, value);
}

/* ---- The code for a value whose scale has been removed ---- */

INLINED uint64_t encode_unscaled(const operand *target, double value, int how, tally *own) {
    const int type = type_of(target->codes);
    if (has_form(target->codes, FORM_MAPPED) && is_present(target->table))
        return encode_by_table(target, value, own);
    if (has_form(target->codes, FORM_NORMALIZED)) value = remove_normalization(type, value, own);
    return has_form(target->codes, FORM_HAS_MISSING) ? encode_with_missing(target, value, how, own)
                                                     : encode_f64(type, value, how, own);
}

#endif

#endif
