/* From codes to values: the codec, then the mapping. */
#include "cpu/values.h"

#include "core/mapping.h"
#include "cpu/bits.h"
#include "cpu/codes.h"
#include "snug/number.h"

#include <string.h>

/* ---- Codes as they are, without a mapping ---- */

/* Whole blocks go through the codec together, and elements outside them one by one. */
static void decode_blocks(const snug_tensor *tensor, const snug_codec *codec, int64_t first,
                          int64_t count, float *values) {
    const snug_type_info *type = &tensor->type->info;
    const int64_t length = type->block_length;
    const int64_t head =
        tensor->block_spacing == 1 ? snug_min(-first & (length - 1), count) : count;
    const int64_t whole = (count - head) & -length;
    snug_tile scratch;
    if (whole > 0)
        codec->decode_f32(type, snug_codes_fetch(tensor, first + head, whole, scratch.bytes), whole,
                          values + head);
    for (int64_t loose = 0; loose < count - whole; loose++) {
        const int64_t i = loose < head ? loose : loose + whole;
        int place;
        const uint8_t *block = snug_codes_block_of(tensor, first + i, &place);
        values[i] = codec->block_value(block, place);
    }
}

static void decode_tile_f32(const snug_tensor *tensor, int64_t first, int64_t count,
                            float *values) {
    const snug_kernels *kernels = snug_cpu_kernels();
    const snug_codec *codec = &kernels->codecs[tensor->type->codec];
    if (codec->block_value) {
        decode_blocks(tensor, codec, first, count, values);
        return;
    }
    snug_tile scratch, wide;
    const uint8_t *codes = snug_codes_fetch(tensor, first, count, scratch.bytes);
    if (codec->decode_f32) {
        codec->decode_f32(&tensor->type->info, codes, count, values);
    } else {
        codec->decode_f64(&tensor->type->info, codes, count, wide.f64);
        kernels->narrow(wide.f64, count, values);
    }
}

static void decode_tile_f64(const snug_tensor *tensor, int64_t first, int64_t count,
                            double *values) {
    const snug_kernels *kernels = snug_cpu_kernels();
    const snug_codec *codec = &kernels->codecs[tensor->type->codec];
    snug_tile scratch;
    if (codec->decode_f64) {
        const uint8_t *codes = snug_codes_fetch(tensor, first, count, scratch.bytes);
        codec->decode_f64(&tensor->type->info, codes, count, values);
    } else {
        decode_tile_f32(tensor, first, count, scratch.f32);
        kernels->widen(scratch.f32, count, values);
    }
}

void snug_read_bytes(const snug_tensor *tensor, int64_t first, int64_t count, uint8_t *codes) {
    const int bits = tensor->type->info.bits;
    if (bits == 8) {
        snug_codes_gather(tensor, first, count, codes);
        return;
    }
    uint8_t scratch[SNUG_TILE];
    for (int64_t done = 0; done < count; done += SNUG_TILE) {
        const int64_t length = snug_min(SNUG_TILE, count - done);
        snug_cpu_kernels()->unpack_bytes(
            bits, snug_codes_fetch(tensor, first + done, length, scratch), length, codes + done);
    }
}

void snug_read_codes(const snug_tensor *tensor, int64_t first, int64_t count, uint64_t *codes) {
    const int bits = tensor->type->info.bits;
    snug_tile scratch;
    for (int64_t done = 0; done < count; done += SNUG_TILE) {
        const int64_t length = snug_min(SNUG_TILE, count - done);
        if (bits == 64) {
            snug_codes_gather(tensor, first + done, length, (uint8_t *)(codes + done));
        } else if (bits <= 8) {
            snug_read_bytes(tensor, first + done, length, scratch.bytes);
            for (int64_t i = 0; i < length; i++) codes[done + i] = scratch.bytes[i];
        } else {
            const uint8_t *dense = snug_codes_fetch(tensor, first + done, length, scratch.bytes);
            for (int64_t i = 0; i < length; i++)
                codes[done + i] = snug_load_bits(dense, i * bits, bits);
        }
    }
}

void snug_read_byte_values(const snug_tensor *tensor, int64_t first, int64_t count, int added,
                           uint8_t *bytes) {
    const int sign = (int)-tensor->type->info.lowest;
    snug_read_bytes(tensor, first, count, bytes);
    if (tensor->type->info.kind == SNUG_KIND_BOOL)
        for (int64_t i = 0; i < count; i++) bytes[i] = (uint8_t)((bytes[i] != 0) + added);
    else if (sign || added)
        for (int64_t i = 0; i < count; i++) bytes[i] = (uint8_t)((bytes[i] ^ sign) + added - sign);
}

void snug_read_integers(const snug_tensor *tensor, int64_t first, int64_t count,
                        snug_wide_integer *values) {
    const snug_type_info *type = &tensor->type->info;
    const uint64_t sign = type->kind == SNUG_KIND_SIGNED ? (uint64_t)1 << (type->bits - 1) : 0;
    snug_tile codes;
    for (int64_t done = 0; done < count; done += SNUG_TILE) {
        const int64_t length = snug_min(SNUG_TILE, count - done);
        snug_read_codes(tensor, first + done, length, codes.u64);
        for (int64_t i = 0; i < length; i++)
            values[done + i] = type->kind == SNUG_KIND_BOOL
                                   ? codes.u64[i] != 0
                                   : (snug_wide_integer)(codes.u64[i] ^ sign) - sign;
    }
}

/* ---- Mappings ---- */

void snug_read_per_group_f32(const snug_tensor *per_group, float absent, int64_t first,
                             int64_t count, float *values) {
    if (per_group)
        decode_tile_f32(per_group, first, count, values);
    else
        for (int64_t i = 0; i < count; i++) values[i] = absent;
}

void snug_read_per_group(const snug_mapping *mapping, const snug_tensor *per_group, double absent,
                         int64_t first, int64_t count, double *values) {
    if (!per_group) {
        for (int64_t i = 0; i < count; i++) values[i] = absent;
    } else if (mapping->type == SNUG_F64 || snug_tensor_fits_f32(per_group)) {
        decode_tile_f64(per_group, first, count, values);
    } else {
        float narrow[SNUG_TILE];
        decode_tile_f32(per_group, first, count, narrow);
        snug_cpu_kernels()->widen(narrow, count, values);
    }
}

static double missing_value(const snug_mapping *mapping) {
    return mapping->has_fill ? mapping->fill : snug_f64_from_bits(SNUG_NA_F64);
}

static void scale_tile_f32(const snug_tensor *tensor, int64_t first, int64_t count, float *values) {
    const snug_mapping *mapping = &tensor->mapping;
    float scales[SNUG_TILE], offsets[SNUG_TILE];
    for (int64_t done = 0; done < count && (mapping->scale || mapping->offset);) {
        const snug_group_run run = snug_group_run_at(tensor, first + done, count - done);
        snug_read_per_group_f32(mapping->scale, 1, run.first, run.groups, scales);
        snug_read_per_group_f32(mapping->offset, 0, run.first, run.groups, offsets);
        snug_cpu_kernels()->scale_f32(values + done, run.groups, run.length, scales, offsets);
        done += run.groups * run.length;
    }
}

static void scale_tile_f64(const snug_tensor *tensor, int64_t first, int64_t count,
                           double *values) {
    const snug_mapping *mapping = &tensor->mapping;
    double scales[SNUG_TILE], offsets[SNUG_TILE];
    for (int64_t done = 0; done < count && (mapping->scale || mapping->offset);) {
        const snug_group_run run = snug_group_run_at(tensor, first + done, count - done);
        snug_read_per_group(mapping, mapping->scale, 1, run.first, run.groups, scales);
        snug_read_per_group(mapping, mapping->offset, 0, run.first, run.groups, offsets);
        snug_cpu_kernels()->scale_f64(values + done, run.groups, run.length, scales, offsets);
        done += run.groups * run.length;
    }
}

/* table[code]: from the table, the normalised code, or the code's own value. */
static void look_up_f64(const snug_tensor *tensor, int64_t first, int64_t count, double *values) {
    const snug_mapping *mapping = &tensor->mapping;
    if (mapping->table) {
        double table[256];
        uint8_t codes[SNUG_TILE];
        decode_tile_f64(mapping->table, 0, mapping->table->count, table);
        snug_read_bytes(tensor, first, count, codes);
        for (int64_t i = 0; i < count; i++) values[i] = table[codes[i]];
        return;
    }
    decode_tile_f64(tensor, first, count, values);
    if (!mapping->normalized) return;
    const double highest = tensor->type->info.highest;
    for (int64_t i = 0; i < count; i++) values[i] = values[i] < -highest ? -1 : values[i] / highest;
}

static void map_tile_f64(const snug_tensor *tensor, int64_t first, int64_t count, double *values) {
    const snug_mapping *mapping = &tensor->mapping;
    look_up_f64(tensor, first, count, values);
    scale_tile_f64(tensor, first, count, values);
    if (!mapping->has_missing) return;
    const double missing = missing_value(mapping);
    snug_tile codes;
    snug_read_codes(tensor, first, count, codes.u64);
    for (int64_t i = 0; i < count; i++)
        if (codes.u64[i] == mapping->missing_code) values[i] = missing;
}

/* `table` has at least 16 entries. */
static void apply_table(const snug_tensor *tensor, int64_t first, int64_t count, const float *table,
                        float *values) {
    const snug_matmul_kernels *kernels = &snug_cpu_kernels()->matmul;
    const int bits = tensor->type->info.bits;
    const int64_t whole = kernels->look_up && bits <= 4 && bits != 3 ? count & -32 : 0;
    uint8_t codes[SNUG_TILE];
    if (whole > 0)
        kernels->look_up(bits, snug_codes_fetch(tensor, first, whole, codes), whole, table, values);
    if (whole < count) snug_read_bytes(tensor, first + whole, count - whole, codes);
    for (int64_t i = whole; i < count; i++) values[i] = table[codes[i - whole]];
}

/* If a tile has one scale and one offset, they and the missing code go into its table. */
static bool fold_into_table(const snug_tensor *tensor, int64_t first, int64_t count, float *table) {
    const snug_mapping *mapping = &tensor->mapping;
    if (mapping->scale || mapping->offset) {
        const snug_group_run run = snug_group_run_at(tensor, first, count);
        if (run.length < count) return false;
        float scale, offset;
        snug_read_per_group_f32(mapping->scale, 1, run.first, 1, &scale);
        snug_read_per_group_f32(mapping->offset, 0, run.first, 1, &offset);
        snug_cpu_kernels()->scale_f32(table, 1, mapping->table->count, &scale, &offset);
    }
    if (mapping->has_missing)
        table[mapping->missing_code] = snug_f32_from_f64(missing_value(mapping));
    return true;
}

static void mark_missing_f32(const snug_tensor *tensor, int64_t first, int64_t count,
                             float *values) {
    const uint64_t code = tensor->mapping.missing_code;
    const float missing = snug_f32_from_f64(missing_value(&tensor->mapping));
    snug_tile codes;
    if (tensor->type->info.bits <= 8) {
        snug_read_bytes(tensor, first, count, codes.bytes);
        snug_cpu_kernels()->matmul.fill_missing(codes.bytes, count, (uint8_t)code, missing, values);
        return;
    }
    snug_read_codes(tensor, first, count, codes.u64);
    for (int64_t i = 0; i < count; i++)
        if (codes.u64[i] == code) values[i] = missing;
}

static void map_tile_f32(const snug_tensor *tensor, int64_t first, int64_t count, float *values) {
    const snug_mapping *mapping = &tensor->mapping;
    if (mapping->table) {
        float table[256];
        memset(table, 0, 16 * sizeof *table);
        decode_tile_f32(mapping->table, 0, mapping->table->count, table);
        const bool is_final = fold_into_table(tensor, first, count, table);
        apply_table(tensor, first, count, table, values);
        if (is_final) return;
    } else if (mapping->normalized) {
        snug_tile wide;
        look_up_f64(tensor, first, count, wide.f64);
        snug_cpu_kernels()->narrow(wide.f64, count, values);
    } else {
        decode_tile_f32(tensor, first, count, values);
    }
    scale_tile_f32(tensor, first, count, values);
    if (mapping->has_missing) mark_missing_f32(tensor, first, count, values);
}

void snug_read_f32(const snug_tensor *tensor, int64_t first, int64_t count, float *values) {
    for (int64_t done = 0; done < count; done += SNUG_TILE) {
        const int64_t length = snug_min(SNUG_TILE, count - done);
        if (!tensor->mapped) {
            decode_tile_f32(tensor, first + done, length, values + done);
        } else if (tensor->mapping.type == SNUG_F32) {
            map_tile_f32(tensor, first + done, length, values + done);
        } else {
            snug_tile wide;
            map_tile_f64(tensor, first + done, length, wide.f64);
            snug_cpu_kernels()->narrow(wide.f64, length, values + done);
        }
    }
}

void snug_read_f64(const snug_tensor *tensor, int64_t first, int64_t count, double *values) {
    for (int64_t done = 0; done < count; done += SNUG_TILE) {
        const int64_t length = snug_min(SNUG_TILE, count - done);
        if (!tensor->mapped) {
            decode_tile_f64(tensor, first + done, length, values + done);
        } else if (tensor->mapping.type == SNUG_F64) {
            map_tile_f64(tensor, first + done, length, values + done);
        } else {
            snug_tile narrow;
            map_tile_f32(tensor, first + done, length, narrow.f32);
            snug_cpu_kernels()->widen(narrow.f32, length, values + done);
        }
    }
}
