/* One line of a packed matrix against a vector: the vector decoders, with their values multiplied
 * while they are still in registers. It builds on lines.h. */
#include "cpu/loops/vector_decoders.h"

/* ---- Sinks ---- */

typedef struct {
    words sums[RUNNING_SUMS];
    const float *vector;
} running_dot;

/* The sums take turns. */
SNUG_SPECIALISE void add_to_dot(void *taker, int64_t place, floats lanes) {
    running_dot *dot = taker;
    const floats sum = multiply_add(lanes, load_floats(dot->vector + place), (floats)dot->sums[0]);
    dot->sums[0] = dot->sums[1], dot->sums[1] = dot->sums[2], dot->sums[2] = dot->sums[3];
    dot->sums[3] = (words)sum;
}

typedef struct {
    floats factor;
    float *sums;
} running_multiple;

SNUG_SPECIALISE void add_to_sums(void *taker, int64_t place, floats lanes) {
    const running_multiple *multiple = taker;
    float *sums = multiple->sums + place;
    store_words(sums, (words)multiply_add(multiple->factor, lanes, load_floats(sums)));
}

/* ---- Lines. These return false if they met a code that only the plain decoder knows. ---- */

SNUG_SPECIALISE bool emit_plain_line(decode_step step, int bits, snug_line line, sink out) {
    const int32_t sign = line.type->kind == SNUG_KIND_SIGNED ? 1 << (bits - 1) : 0;
    const int64_t stride = (int64_t)RUNNING_SUMS * LANES;
    words special = {0};
    int64_t done = 0, byte = 0;
    for (; done + stride <= line.count; done += stride, byte += stride * bits / 8)
#pragma GCC unroll 4
        for (int i = 0; i < stride; i += LANES) {
            if (i * bits / 8 % SNUG_LINE_BYTES == 0) ask_for_upcoming(&line, byte + i * bits / 8);
            emit(out, done + i, step((coded){line.codes + byte, i, bits, sign}, &special));
        }
    for (; done < line.count; done += LANES)
        emit(out, done, step((coded){line.codes, done, bits, sign}, &special));
    return !any_lane(special);
}

#define DECLARE_LINE_KERNELS(CODEC)                                                                \
    static bool dot_##CODEC(const snug_line *line, const void *vector, double *total) {            \
        running_dot dot = {.vector = vector};                                                      \
        if (!emit_line_##CODEC(*line, (sink){.take = add_to_dot, .taker = &dot})) return false;    \
        *total += total_of(false, dot.sums);                                                       \
        return true;                                                                               \
    }                                                                                              \
    static void add_multiple_##CODEC(const snug_line *line, const void *factor, void *sums) {      \
        running_multiple multiple = {(floats)repeat_unit(false, factor), sums};                    \
        emit_line_##CODEC(*line, (sink){.take = add_to_sums, .taker = &multiple});                 \
    }

#define DECLARE_PLAIN_LINE(CODEC, steps, bits, plain)                                              \
    SNUG_SPECIALISE bool emit_line_##CODEC(snug_line line, sink out) {                             \
        return emit_plain_line(steps##_values, bits, line, out);                                   \
    }                                                                                              \
    DECLARE_LINE_KERNELS(CODEC)
VECTOR_CODECS(DECLARE_PLAIN_LINE)

SNUG_SPECIALISE void ask_for_block(const snug_line *line, int64_t block, int64_t bytes) {
#pragma GCC unroll 4
    for (int64_t byte = 0; byte < bytes; byte += SNUG_LINE_BYTES)
        ask_for_upcoming(line, block * bytes + byte);
}

#define DECLARE_BLOCK_LINE(CODEC, name, length)                                                    \
    SNUG_SPECIALISE bool emit_line_##CODEC(snug_line line, sink out) {                             \
        const snug_block_##name *blocks = (const snug_block_##name *)line.codes;                   \
        _Pragma("GCC unroll 2") for (int64_t b = 0; b < line.count / (length); b++)                \
            ask_for_block(&line, b, sizeof *blocks),                                               \
            emit_##name(&blocks[b], out, b *(length));                                             \
        return true;                                                                               \
    }                                                                                              \
    DECLARE_LINE_KERNELS(CODEC)
VECTOR_BLOCKS(DECLARE_BLOCK_LINE)

/* ---- Scaled integers ---- */

typedef struct {
    running_dot dot;
    running_multiple multiple;
    floats scale, offset;
} running_group;

SNUG_SPECIALISE void add_scaled_to_dot(void *taker, int64_t place, floats lanes) {
    running_group *group = taker;
    add_to_dot(&group->dot, place, multiply_add(lanes, group->scale, group->offset));
}

SNUG_SPECIALISE void add_scaled_to_sums(void *taker, int64_t place, floats lanes) {
    running_group *group = taker;
    add_to_sums(&group->multiple, place, multiply_add(lanes, group->scale, group->offset));
}

SNUG_SPECIALISE void emit_groups(int bits, bool dots, const snug_line *line, running_group *group) {
    const snug_scaled_line whole = *(const snug_scaled_line *)line;
    const int64_t length = whole.group_length, bytes = length * bits / 8;
    snug_line piece = {line->type, line->codes, length, line->upcoming};
    for (int64_t g = 0; g * length < whole.line.count; g++) {
        group->scale = repeat_float(whole.scales[g]);
        group->offset = repeat_float(whole.offsets[g]);
        emit_plain_line(
            integer_values, bits, piece,
            (sink){.take = dots ? add_scaled_to_dot : add_scaled_to_sums, .taker = group});
        piece.codes += bytes, piece.upcoming += bytes;
        if (dots)
            group->dot.vector += length;
        else
            group->multiple.sums += length;
    }
}

#define SCALED_WIDTHS(X) X(2) X(4) X(8)
#define DECLARE_SCALED_LINE(bits)                                                                  \
    static bool dot_scaled_##bits(const snug_line *line, const void *vector, double *total) {      \
        running_group group = {.dot.vector = vector};                                              \
        emit_groups(bits, true, line, &group);                                                     \
        *total += total_of(false, group.dot.sums);                                                 \
        return true;                                                                               \
    }                                                                                              \
    static void add_scaled_##bits(const snug_line *line, const void *factor, void *sums) {         \
        running_group group = {.multiple = {(floats)repeat_unit(false, factor), sums}};            \
        emit_groups(bits, false, line, &group);                                                    \
    }
SCALED_WIDTHS(DECLARE_SCALED_LINE)

/* ---- Tables ---- */

SNUG_SPECIALISE void look_up_each(int bits, const uint8_t *codes, int64_t count, const float *table,
                                  float *restrict values) {
    for (int64_t done = 0; done < count; done += LANES)
        store_words(values + done, (words)look_up(table, codes_from(bits, codes, done)));
}

static void look_up_codes(int bits, const uint8_t *codes, int64_t count, const float *table,
                          float *values) {
    switch (bits) {
    case 1: look_up_each(1, codes, count, table, values); break;
    case 2: look_up_each(2, codes, count, table, values); break;
    default: look_up_each(4, codes, count, table, values);
    }
}

#define FILL_LINE_KERNELS(CODEC, ...)                                                              \
    kernels->lines[SNUG_CODEC_##CODEC] =                                                           \
        (snug_line_kernels){.dot = dot_##CODEC, .add_multiple = add_multiple_##CODEC};

#define FILL_SCALED_LINE(bits)                                                                     \
    kernels->scaled_lines[SNUG_CODEC_INTEGER_##bits] =                                             \
        (snug_line_kernels){.dot = dot_scaled_##bits, .add_multiple = add_scaled_##bits};

static void fill_coded_lines(snug_matmul_kernels *kernels) {
    VECTOR_CODECS(FILL_LINE_KERNELS)
    VECTOR_BLOCKS(FILL_LINE_KERNELS)
    SCALED_WIDTHS(FILL_SCALED_LINE)
    /* These have special codes, and a multiple that has been added cannot be taken back. */
    kernels->lines[SNUG_CODEC_E4M3FN].add_multiple = NULL;
    kernels->lines[SNUG_CODEC_E5M2].add_multiple = NULL;
    kernels->lines[SNUG_CODEC_E8M0].add_multiple = NULL;
    kernels->look_up = look_up_codes;
}
