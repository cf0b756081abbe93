#include "cpu/matmul/operand.h"

#include "core/multiplication.h"
#include "cpu/codes.h"
#include "cpu/values.h"

#include <string.h>

snug_status snug_operand_init(snug_operand *operand, const snug_tensor *tensor) {
    const snug_layout *layout = &tensor->layout;
    *operand = (snug_operand){.across = snug_lies_by_columns(layout),
                              .rows = layout->shape[layout->rank - 2],
                              .depth = layout->shape[layout->rank - 1]};
    if (operand->across) return snug_transpose_matrices(tensor, &operand->lines);
    operand->lines = snug_tensor_retain(tensor);
    return SNUG_OK;
}

snug_lines snug_lines_of(snug_window window) {
    const snug_operand *operand = window.operand;
    const snug_span lines = operand->across ? window.steps : window.rows;
    const snug_span within = operand->across ? window.rows : window.steps;
    const int64_t pitch = operand->across ? operand->rows : operand->depth;
    const int64_t matrix = window.batch * operand->rows * operand->depth;
    return (snug_lines){operand->lines, matrix + lines.first * pitch + within.first, pitch,
                        lines.count, within.count};
}

const uint8_t *snug_lines_in_place(snug_lines lines, int64_t *pitch_bytes) {
    const snug_layout *layout = &lines.tensor->layout;
    const int axis = layout->rank - 2;
    const int64_t pitch_bits = layout->shape[axis] > 1 ? layout->strides_bits[axis] : 0;
    *pitch_bytes = pitch_bits / 8;
    return pitch_bits % 8 ? NULL : snug_codes_in_place(lines.tensor, lines.first, lines.length);
}

/* ---- Lines of units, in the direction that the operand lies ---- */

enum {
    GROUP_UNITS = 4096, /* short lines are turned this many units at a time */
    GROUP_LINES = 16,   /* and long ones in this many, the side of the largest vector transpose */
    LINES_AHEAD = 4
};

/* The processor's own prefetching does not follow a jump to the next line. */
typedef struct {
    uintptr_t first;
    int64_t pitch_bytes, bytes;
} lookahead;

static lookahead lookahead_for(snug_lines lines) {
    lookahead ahead;
    const uint8_t *codes = snug_lines_in_place(lines, &ahead.pitch_bytes);
    ahead.first = (uintptr_t)codes + LINES_AHEAD * ahead.pitch_bytes;
    ahead.bytes =
        codes ? snug_type_bits(&lines.tensor->type->info, lines.length) / 8 + SNUG_LINE_BYTES - 1
              : 0;
    return ahead;
}

SNUG_SPECIALISE void look_ahead(lookahead ahead, int64_t line) {
    snug_ask_for(ahead.first + line * ahead.pitch_bytes, ahead.bytes);
}

static void read_reals(snug_lines lines, snug_form form, int64_t stride, uint8_t *units) {
    if (lines.length == lines.pitch && stride == lines.pitch)
        lines.length *= lines.count, lines.count = 1;
    const lookahead ahead = lines.count > 1 ? lookahead_for(lines) : (lookahead){0};
    for (int64_t line = 0; line < lines.count; line++) {
        const int64_t first = lines.first + line * lines.pitch;
        look_ahead(ahead, line);
        if (form.type == SNUG_F32)
            snug_read_f32(lines.tensor, first, lines.length, (float *)units + line * stride);
        else
            snug_read_f64(lines.tensor, first, lines.length, (double *)units + line * stride);
    }
}

/* The room for one line of bytes, spread or not. */
static int64_t byte_line_room(int64_t length) { return 2 * snug_round_up(length, SNUG_LINE_BYTES); }

/* Reads a line, or zeros past the last, and pads it to a whole word. `bytes` is aligned if the form
 * spreads. */
static void read_byte_line(snug_lines lines, int64_t line, snug_form form, uint8_t *bytes,
                           uint8_t *unspread) {
    uint8_t *read = form.spread ? unspread : bytes;
    const int64_t length = line < lines.count ? lines.length : 0;
    const int64_t padding = snug_round_up(lines.length, 4) - length;
    snug_read_byte_values(lines.tensor, lines.first + line * lines.pitch, length, form.added, read);
    if (padding) memset(read + length, 0, padding);
    if (form.spread) form.spread(read, lines.length + lines.length % 2, bytes);
}

static void read_bytes_along(snug_lines lines, snug_form form, int64_t stride, uint8_t *units,
                             uint8_t *spare) {
    const lookahead ahead = lookahead_for(lines);
    const int64_t room = byte_line_room(lines.length);
    for (int64_t line = 0; line < lines.count; line++, units += 4 * stride) {
        look_ahead(ahead, line);
        read_byte_line(lines, line, form, form.spread ? spare : units, spare + room);
        if (form.spread) memcpy(units, spare, snug_round_up(2 * lines.length, 4));
    }
}

static void read_bytes_across(snug_lines lines, snug_form form, int64_t stride, uint8_t *units,
                              uint8_t *spare) {
    const lookahead ahead = lookahead_for(lines);
    const int64_t room = byte_line_room(lines.length), steps = snug_steps_in_unit(form);
    for (int64_t line = 0; line < lines.count; line += steps, units += 4 * stride) {
        for (int64_t step = 0; step < steps; step++) {
            look_ahead(ahead, line + step);
            read_byte_line(lines, line + step, form, spare + step * room, spare + steps * room);
        }
        snug_cpu_kernels()->matmul.interleave((int)(4 / steps), spare, room, lines.length,
                                              (uint32_t *)units);
    }
}

static void read_units(snug_window window, snug_form form, int64_t stride, uint8_t *units,
                       uint8_t *spare) {
    const snug_lines lines = snug_lines_of(window);
    if (form.type != SNUG_U8)
        read_reals(lines, form, stride, units);
    else if (window.operand->across)
        read_bytes_across(lines, form, stride, units, spare);
    else
        read_bytes_along(lines, form, stride, units, spare);
}

/* ---- Packing, a group of lines at a time ---- */

static int64_t lines_in_group(int64_t units) {
    return snug_max(GROUP_UNITS / units / GROUP_LINES, 1) * GROUP_LINES;
}

static int64_t group_bytes(int64_t units) {
    return snug_round_up(8 * snug_max(GROUP_UNITS, GROUP_LINES * units), SNUG_LINE_BYTES);
}

int64_t snug_packing_bytes(const snug_operand *operand, int64_t rows, int64_t units) {
    const int64_t line_units = operand->across ? rows : units;
    return group_bytes(line_units) + 5 * byte_line_room(4 * line_units);
}

static snug_transposer transposer_for(snug_form form) {
    const snug_matmul_kernels *kernels = &snug_cpu_kernels()->matmul;
    return form.type == SNUG_F64 ? kernels->transpose_64 : kernels->transpose_32;
}

/* Reads the group that starts at a unit of an operand that lies across, and gives its units. */
static int64_t read_group_across(snug_window window, snug_form form, int64_t unit, uint8_t *spare) {
    const int64_t rows = window.rows.count, steps = snug_steps_in_unit(form);
    window.steps = snug_piece(window.steps, unit * steps, lines_in_group(rows) * steps);
    read_units(window, form, rows, spare, spare + group_bytes(rows));
    return snug_divide_up(window.steps.count, steps);
}

void snug_pack_rows(snug_window window, snug_form form, int64_t stride, void *packed,
                    uint8_t *spare) {
    if (!window.operand->across) {
        read_units(window, form, stride, packed, spare);
        return;
    }
    const int64_t units = snug_divide_up(window.steps.count, snug_steps_in_unit(form));
    for (int64_t unit = 0, count; unit < units; unit += count) {
        count = read_group_across(window, form, unit, spare);
        transposer_for(form)(spare, window.rows.count, count, window.rows.count,
                             (uint8_t *)packed + unit * snug_unit_bytes(form), stride);
    }
}

static void pack_panels_across(snug_window window, snug_form form, int64_t width, int64_t units,
                               uint8_t *packed, uint8_t *spare) {
    const int64_t rows = window.rows.count, bytes = snug_unit_bytes(form);
    for (int64_t unit = 0, count; unit < units; unit += count) {
        count = read_group_across(window, form, unit, spare);
        for (int64_t row = 0; row < rows; row += width)
            for (int64_t i = 0; i < count; i++)
                memcpy(packed + (row * units + (unit + i) * width) * bytes,
                       spare + (i * rows + row) * bytes, snug_min(width, rows - row) * bytes);
    }
}

void snug_pack_panels(snug_window window, snug_form form, int64_t width, void *packed,
                      uint8_t *spare) {
    const int64_t units = snug_divide_up(window.steps.count, snug_steps_in_unit(form));
    if (window.operand->across) {
        pack_panels_across(window, form, width, units, packed, spare);
        return;
    }
    snug_window group = window;
    for (int64_t row = 0; row < window.rows.count; row += group.rows.count) {
        const int64_t place = row % width, start = (row - place) * units + place;
        group.rows = snug_piece(window.rows, row, snug_min(lines_in_group(units), width - place));
        read_units(group, form, units, spare, spare + group_bytes(units));
        transposer_for(form)(spare, units, group.rows.count, units,
                             (uint8_t *)packed + start * snug_unit_bytes(form), width);
    }
}
