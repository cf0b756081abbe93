/* The loops of matrix products in 8 bits. Besides what fast_weights.h needs, the including file
 * defines PANEL_BANDS and the steps that add, in each lane, four codes times four multiples,
 * which are the same in every lane:
 *   small_step(sums, codes, multiples)   for codes below 64. It may keep two 16-bit sums, which
 *                                        wrap, since a group's result fits them
 *   small_total(sums)                    those as one
 *   byte_step(sums, codes, multiples)    for any codes, in 32 bits. It may take 128 from each */
#include "cpu/loops/fast_weights.h"

SNUG_SPECIALISE words code_step(weight_format format, words sums, words codes,
                                const int8_t *multiples) {
    const words four = repeat_unit(false, multiples);
    return format.zero == 128 ? byte_step(sums, codes, four) : small_step(sums, codes, four);
}

/* A group has one part for each scale of the weights. */
SNUG_SPECIALISE int64_t part_count(weight_format format) { return format.halved ? 2 : 1; }
SNUG_SPECIALISE int64_t part_words(weight_format format) { return format.halved ? 4 : 8; }

/* ---- Rounding ---- */

SNUG_SPECIALISE void round_loop(weight_format format, const float *values, int64_t count,
                                snug_rounded_group *restrict group, int64_t step) {
    const words zeros = repeat_word((int32_t)(LOW_BITS * (uint32_t)format.zero));
    for (int64_t g = 0; g < count; g++) {
        snug_rounded_group *rounded = group + g * step;
        rounded->scale = snug_fast_round(values + g * SNUG_FAST_GROUP, rounded->multiples);
        int8_t negated[SNUG_FAST_GROUP];
        int total = 0;
        for (int i = 0; i < SNUG_FAST_GROUP; i++) {
            negated[i] = (int8_t)-rounded->multiples[i];
            total += rounded->multiples[i];
        }
        rounded->total = (float)total;
        for (int64_t part = 0, word = 0; part < part_count(format); part++) {
            words start = {0};
            SNUG_UNROLL_TILE
            for (int64_t i = 0; i < part_words(format); i++, word++)
                start = code_step(format, start, zeros, negated + 4 * word);
            rounded->starts[part] = start[0];
        }
    }
}

/* ---- Multiplying ---- */

/* Adds one part of a group to sums[column][band]. The weights' scale is applied first: it is
 * modest, so a column's tiny or huge scale overflows only if the result does. */
SNUG_SPECIALISE void add_part(weight_format format, int64_t part, const weight_group *weights,
                              int64_t bands, const snug_rounded_group *columns, int64_t count,
                              floats *sums) {
    words dots[SNUG_FAST_TILE_COLUMNS * PANEL_BANDS];
    SNUG_UNROLL_TILE
    for (int64_t i = 0; i < count * bands; i++)
        dots[i] = repeat_word(columns[i / bands].starts[part]);
    SNUG_UNROLL_TILE
    for (int64_t done = 0; done < part_words(format); done++) {
        const int64_t word = part * part_words(format) + done;
        SNUG_UNROLL_TILE
        for (int64_t i = 0; i < count * bands; i++)
            dots[i] = code_step(format, dots[i], weights[i % bands].codes[word],
                                columns[i / bands].multiples + 4 * word);
    }
    SNUG_UNROLL_TILE
    for (int64_t i = 0; i < count * bands; i++) {
        const weight_group *band = &weights[i % bands];
        const snug_rounded_group *column = &columns[i / bands];
        floats dot = as_floats(format.zero == 128 ? dots[i] : small_total(dots[i]));
        if (format.has_offset && format.zero) dot += (float)format.zero * column->total;
        floats scaled = dot * band->scales[part];
        if (format.has_offset)
            scaled = multiply_add(band->offset, repeat_float(column->total), scaled);
        sums[i] = multiply_add(scaled, repeat_float(column->scale), sums[i]);
    }
}

SNUG_SPECIALISE void add_group(weight_format format, const weight_group *weights, int64_t bands,
                               const snug_rounded_group *columns, int64_t count, floats *sums) {
    add_part(format, 0, weights, bands, columns, count, sums);
    if (format.halved) add_part(format, 1, weights, bands, columns, count, sums);
}

/* A band's rows are few enough for the processor to see them coming, so nothing is prefetched. */
SNUG_SPECIALISE void stream_loop(weight_format format, const snug_fast_band *band,
                                 const snug_rounded_group *columns, int64_t count, float *sums,
                                 int64_t step) {
    floats running[SNUG_FAST_TILE_COLUMNS] = {0};
    for (int64_t b = 0; b < band->blocks; b++) {
        weight_group groups[MAX_BLOCK_GROUPS];
        format.read(band->first + b * band->block_step, band->row_step, groups);
        for (int g = 0; g < format.groups; g++, columns += count)
            add_group(format, &groups[g], 1, columns, count, running);
    }
    SNUG_UNROLL_TILE
    for (int64_t c = 0; c < count; c++) store_words(sums + c * step, (words)running[c]);
}

/* Into the second-level cache. The memory need not exist. */
static inline void prefetch_rows(const snug_fast_band *band, int64_t offset) {
    uintptr_t address = (uintptr_t)band->first + offset;
    for (int lane = 0; lane < LANES; lane++, address += band->row_step)
        __builtin_prefetch((const void *)address, 0, 2); /* NOLINT(performance-no-int-to-ptr) */
}

SNUG_SPECIALISE void unpack_loop(weight_format format, const snug_fast_band *band, int place,
                                 weight_group *restrict panel) {
    const int64_t next_stretch = band->blocks * format.bytes + SNUG_LINE_BYTES - 1;
    for (int64_t b = 0, asked = 0; b < band->blocks; b++) {
        for (; asked < (b + 1) * format.bytes; asked += SNUG_LINE_BYTES)
            prefetch_rows(band, next_stretch + asked);
        weight_group groups[MAX_BLOCK_GROUPS];
        format.read(band->first + b * band->block_step, band->row_step, groups);
        for (int g = 0; g < format.groups; g++, panel += PANEL_BANDS) {
#pragma GCC unroll 8
            for (int i = 0; i < GROUP_WORDS; i++) panel[place].codes[i] = groups[g].codes[i];
            panel[place].scales[0] = groups[g].scales[0];
            if (format.halved) panel[place].scales[1] = groups[g].scales[1];
            if (format.has_offset) panel[place].offset = groups[g].offset;
        }
    }
}

SNUG_SPECIALISE void tile_loop(weight_format format, const weight_group *panel,
                               const snug_rounded_group *columns, int64_t groups, float *sums,
                               int64_t step) {
    enum { COLUMNS = SNUG_FAST_TILE_COLUMNS, SUMS = COLUMNS * PANEL_BANDS };
    /* Narrower vectors take columns slowly enough for the processor to fetch them by itself. */
    const size_t asked_bytes = LANES > 8 ? COLUMNS * sizeof *columns : 0;
    floats running[SUMS];
    SNUG_UNROLL_TILE
    for (int64_t i = 0; i < SUMS; i++) {
        running[i] = (floats){0};
        __builtin_prefetch(sums + i / PANEL_BANDS * step + i % PANEL_BANDS * LANES);
    }
    for (int64_t g = 0; g < groups; g++, panel += PANEL_BANDS, columns += COLUMNS) {
#pragma GCC unroll 3
        for (size_t line = 0; line < asked_bytes; line += SNUG_LINE_BYTES)
            prefetch_ahead((const uint8_t *)columns + line);
        add_group(format, panel, PANEL_BANDS, columns, COLUMNS, running);
    }
    SNUG_UNROLL_TILE
    for (int64_t i = 0; i < SUMS; i++) {
        float *sum = sums + i / PANEL_BANDS * step + i % PANEL_BANDS * LANES;
        store_words(sum, (words)(load_floats(sum) + running[i]));
    }
}

/* ---- The loops for each type ---- */

#define DEFINE_FAST_PRODUCT(type, codec, ...)                                                      \
    static const weight_format type = {read_##type, sizeof(snug_block_##type), __VA_ARGS__};       \
    static void round_##type(const float *values, int64_t count, snug_rounded_group *groups,       \
                             int64_t step) {                                                       \
        round_loop(type, values, count, groups, step);                                             \
    }                                                                                              \
    static void stream_##type(const snug_fast_band *band, const snug_rounded_group *columns,       \
                              int64_t count, float *sums, int64_t step) {                          \
        if (count == 1)                                                                            \
            stream_loop(type, band, columns, 1, sums, step);                                       \
        else                                                                                       \
            stream_loop(type, band, columns, SNUG_FAST_TILE_COLUMNS, sums, step);                  \
    }                                                                                              \
    static void unpack_##type(const snug_fast_band *band, int place, void *panel) {                \
        unpack_loop(type, band, place, panel);                                                     \
    }                                                                                              \
    static void tile_##type(const void *panel, const snug_rounded_group *columns, int64_t groups,  \
                            float *sums, int64_t step) {                                           \
        tile_loop(type, panel, columns, groups, sums, step);                                       \
    }
WEIGHT_FORMATS(DEFINE_FAST_PRODUCT)

#define LIST_FAST_PRODUCT(type, codec, ...)                                                        \
    [SNUG_CODEC_##codec] = {round_##type, stream_##type, unpack_##type, tile_##type},

static const snug_fast_kernels fast_kernels = {
    .lanes = LANES,
    .panel_bands = PANEL_BANDS,
    .panel_group_bytes = PANEL_BANDS * sizeof(weight_group),
    .products = {WEIGHT_FORMATS(LIST_FAST_PRODUCT)},
};
