/* From values to codes: undo the mapping, then the codec. */
#include "cpu/values.h"

#include "core/mapping.h"
#include "cpu/bits.h"

#include <math.h>
#include <string.h>

static bool truncates(const snug_encoder *encoder) {
    const snug_kind kind = encoder->target->type->info.kind;
    return encoder->truncate && (kind == SNUG_KIND_SIGNED || kind == SNUG_KIND_UNSIGNED);
}

/* Encodes values that are on the scale of the codes. */
static void encode_plain(snug_encoder *encoder, int64_t count, const double *values,
                         uint8_t *codes) {
    const snug_kernels *kernels = snug_cpu_kernels();
    const snug_type_row *type = encoder->target->type;
    const snug_codec *codec = encoder->codec;
    snug_tile whole, narrow;
    if (truncates(encoder)) {
        for (int64_t i = 0; i < count; i++) whole.f64[i] = trunc(values[i]);
        values = whole.f64;
    }
    if (codec->encode_f64) {
        codec->encode_f64(&type->info, values, count, codes, &encoder->tally);
        return;
    }
    /* A block encoder is defined on f32, and the others must not round twice. */
    if (type->info.kind == SNUG_KIND_BLOCK)
        kernels->narrow(values, count, narrow.f32);
    else
        kernels->narrow_to_odd(values, count, narrow.f32);
    codec->encode_f32(&type->info, narrow.f32, count, codes, &encoder->tally);
}

static void remove_scales(const snug_tensor *target, int64_t first, int64_t count, double *values) {
    const snug_mapping *mapping = &target->mapping;
    snug_tile scales, offsets;
    for (int64_t done = 0; done < count && (mapping->scale || mapping->offset);) {
        const snug_group_run run = snug_group_run_at(target, first + done, count - done);
        snug_read_per_group(mapping, mapping->scale, 1, run.first, run.groups, scales.f64);
        snug_read_per_group(mapping, mapping->offset, 0, run.first, run.groups, offsets.f64);
        snug_cpu_kernels()->unscale(values + done, run.groups, run.length, scales.f64, offsets.f64);
        done += run.groups * run.length;
    }
}

/* ---- Tables ---- */

/* The entries that may be chosen, ascending, each with the lowest code that gives it. */
typedef struct {
    int count;
    double entry[256];
    uint8_t code[256];
    int nan_code; /* -1 if NaN has none */
} sorted_table;

static void sort_table(const snug_mapping *mapping, sorted_table *sorted) {
    double table[256];
    snug_read_per_group(mapping, mapping->table, 0, 0, mapping->table->count, table);
    sorted->count = 0;
    sorted->nan_code = mapping->has_missing ? (int)mapping->missing_code : -1;
    for (int code = 0; code < mapping->table->count; code++) {
        if (isnan(table[code]) && sorted->nan_code < 0) sorted->nan_code = code;
        if (isnan(table[code]) || code == sorted->nan_code) continue;
        int place = sorted->count;
        while (place > 0 && sorted->entry[place - 1] > table[code]) place--;
        if (place > 0 && sorted->entry[place - 1] == table[code]) continue;
        const size_t later = (size_t)(sorted->count++ - place);
        memmove(&sorted->entry[place + 1], &sorted->entry[place], later * sizeof(double));
        memmove(&sorted->code[place + 1], &sorted->code[place], later);
        sorted->entry[place] = table[code];
        sorted->code[place] = (uint8_t)code;
    }
}

/* Ties go to the lower code. A value is clipped if it is more than half a step past either end. */
static int nearest_code(const sorted_table *sorted, double value, snug_tally *tally) {
    const double *entry = sorted->entry;
    int low = 0, high = sorted->count - 1;
    while (high - low > 1) *(entry[(low + high) / 2] <= value ? &low : &high) = (low + high) / 2;
    const double above_low = value - entry[low], below_high = entry[high] - value;
    tally->clipped += fmin(above_low, below_high) < (entry[low] - entry[high]) / 2;
    if (above_low == below_high) return (int)snug_min(sorted->code[low], sorted->code[high]);
    return sorted->code[above_low < below_high || value <= entry[low] ? low : high];
}

static void encode_by_table(snug_encoder *encoder, int64_t count, const double *values,
                            uint8_t *codes) {
    const int bits = encoder->target->type->info.bits;
    sorted_table sorted;
    sort_table(&encoder->target->mapping, &sorted);
    memset(codes, 0, snug_divide_up(count * bits, 8));
    for (int64_t i = 0; i < count; i++) {
        const bool has_entry = !isnan(values[i]) && sorted.count > 0;
        const int code =
            has_entry ? nearest_code(&sorted, values[i], &encoder->tally) : sorted.nan_code;
        encoder->tally.clipped += !has_entry && !isnan(values[i]);
        encoder->tally.refused += code < 0;
        if (code >= 0) snug_store_bits(codes, i * bits, bits, code);
    }
}

/* ---- Missing codes ---- */

/* On the scale of the codes, where SNORM's lowest stands for the one above it. */
static double value_of_code(const snug_encoder *encoder, uint64_t code) {
    snug_local_vector local;
    double value;
    snug_read_f64(snug_local_vector_init(&local, &code, encoder->target->layout.type, 1), 0, 1,
                  &value);
    const double least =
        encoder->target->mapping.normalized ? -encoder->target->type->info.highest : -INFINITY;
    return value < least ? least : value;
}

/* The nearest other code, for a real value that rounded to the missing one. */
static uint64_t step_aside(snug_encoder *encoder, uint64_t missing, double value) {
    const snug_type_info *type = &encoder->target->type->info;
    const double own = value_of_code(encoder, missing);
    if (own <= type->lowest || own >= type->highest) { /* clipped, unless it was counted already */
        snug_encoder alone = {encoder->target, encoder->codec, encoder->truncate, {0}};
        encode_plain(&alone, 1, &value, (uint8_t[sizeof missing]){0});
        encoder->tally.clipped += 1 - alone.tally.clipped;
    }
    const double reachable = fmin(fmax(value, type->lowest), type->highest);
    const uint64_t others[] = {missing + 1, missing - 1, missing ^ (uint64_t)1 << (type->bits - 1)};
    uint64_t nearest = others[0];
    double least = INFINITY;
    for (size_t i = 0; i < SNUG_COUNT_OF(others); i++) {
        const double distance = fabs(value_of_code(encoder, others[i]) - reachable);
        if (distance < least) least = distance, nearest = others[i];
    }
    return nearest;
}

static void encode_with_missing(snug_encoder *encoder, int64_t count, const double *values,
                                uint8_t *codes) {
    const snug_type_info *type = &encoder->target->type->info;
    const uint64_t missing = encoder->target->mapping.missing_code;
    const int64_t refused = encoder->tally.refused;
    encode_plain(encoder, count, values, codes);
    encoder->tally.refused = refused;
    for (int64_t i = 0; i < count; i++) {
        const int64_t position = i * type->bits;
        if (isnan(values[i]))
            snug_store_bits(codes, position, type->bits, missing);
        else if (snug_load_bits(codes, position, type->bits) == missing)
            snug_store_bits(codes, position, type->bits, step_aside(encoder, missing, values[i]));
    }
}

/* SNORM has two codes for -1, and writes the upper one. As a double, the highest code of 64 bits is
 * one too high: the codec will store that code for it, but count a clip, which this takes back. */
static void remove_normalization(snug_encoder *encoder, int64_t count, double *values) {
    const double highest = encoder->target->type->info.highest;
    const bool is_signed = encoder->target->type->info.kind == SNUG_KIND_SIGNED;
    const bool is_long = encoder->target->type->info.bits == 64;
    for (int64_t i = 0; i < count; i++) {
        values[i] *= highest;
        encoder->tally.clipped -= is_long && values[i] == highest;
        encoder->tally.clipped += is_signed && values[i] < -highest - 0.5;
        if (is_signed && values[i] < -highest) values[i] = -highest;
    }
}

void snug_encode_f64(snug_encoder *encoder, int64_t first, int64_t count, const double *values,
                     uint8_t *codes) {
    const snug_mapping *mapping = &encoder->target->mapping;
    if (!encoder->target->mapped) {
        encode_plain(encoder, count, values, codes);
        return;
    }
    snug_tile unmapped;
    memcpy(unmapped.f64, values, count * sizeof(double));
    remove_scales(encoder->target, first, count, unmapped.f64);
    if (mapping->normalized) remove_normalization(encoder, count, unmapped.f64);
    if (mapping->table)
        encode_by_table(encoder, count, unmapped.f64, codes);
    else if (mapping->has_missing)
        encode_with_missing(encoder, count, unmapped.f64, codes);
    else
        encode_plain(encoder, count, unmapped.f64, codes);
}

void snug_encode_f32(snug_encoder *encoder, int64_t first, int64_t count, const float *values,
                     uint8_t *codes) {
    const snug_kernels *kernels = snug_cpu_kernels();
    const snug_type_row *type = encoder->target->type;
    const snug_codec *codec = encoder->codec;
    if (!encoder->target->mapped && !truncates(encoder) &&
        (!codec->encode_f64 || codec->encode_f32)) {
        codec->encode_f32(&type->info, values, count, codes, &encoder->tally);
    } else {
        snug_tile wide;
        kernels->widen(values, count, wide.f64);
        snug_encode_f64(encoder, first, count, wide.f64, codes);
    }
}
