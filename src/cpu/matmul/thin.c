/* A matrix times a few vectors, in one pass over the matrix. Its rows are dotted with the vectors
 * or, where that would read against its grain, multiples of its steps are added up. Sums are f64,
 * and take in f32 ones so often that integers stay exact. */
#include "cpu/matmul/plan.h"

#include "core/error.h"
#include "core/mapping.h"
#include "cpu/values.h"

#include <math.h>
#include <string.h>

enum {
    SHORT_LINE = 32,       /* shorter ones are turned first, to run along the other axis */
    VECTOR_VALUES = 16384, /* of all the vectors, decoded at once */
    TURNED_VALUES = 8192,  /* of a matrix with short lines, decoded at once */
    RUNNING_SUMS = 8192,   /* of all the vectors: they stay in L1 */
    RUNNING_STEPS = 256,   /* between their additions to the f64 sums */
    BOX_VALUES = 1 << 22,  /* of the matrix, for dot products */
    LEAST_DOT_STEPS = 1 << 16,
    LEAST_RUNNING_STEPS = 1024,
    TURN_BYTES = 1024 /* of a line, where several take turns */
};

_Static_assert(VECTOR_VALUES <= 32 * SNUG_TILE && RUNNING_SUMS <= VECTOR_VALUES,
               "a line's scales fit a tile");

typedef struct {
    bool matrix_is_left, dots, turns;
    int64_t vectors, steps; /* steps are taken this many at a time */
    snug_form form;
} approach;

static approach approach_for(const snug_plan *plan) {
    approach how = {.matrix_is_left = plan->left.rows >= plan->right.rows,
                    .vectors = snug_min(plan->left.rows, plan->right.rows),
                    .steps = RUNNING_STEPS,
                    .form = {.type = plan->real_type}};
    const snug_operand *matrix = how.matrix_is_left ? &plan->left : &plan->right;
    const int64_t line = matrix->across ? matrix->rows : matrix->depth;
    how.turns = line < SHORT_LINE && line < (matrix->across ? matrix->depth : matrix->rows);
    how.dots = matrix->across == how.turns;
    if (how.dots) how.steps = how.turns ? TURNED_VALUES / line : VECTOR_VALUES / how.vectors;
    const double exact_steps = plan->largest_product > 0 ? 0x1p24 / plan->largest_product : 0;
    if (exact_steps >= RUNNING_STEPS) { /* and a dot product has four sums */
        how.form.type = SNUG_F32;
        how.steps = (int64_t)fmin((double)how.steps, 4 * exact_steps);
    }
    how.steps = snug_min(how.steps / RUNNING_STEPS * RUNNING_STEPS, matrix->depth);
    return how;
}

/* ---- Room ---- */

typedef struct {
    int64_t running_at, turned_at, spare_at, bytes; /* the vectors come first */
} arrangement;

static arrangement arrange(const snug_plan *plan, const approach *how, int64_t matrix_rows) {
    const int64_t rows_bytes = snug_round_up(matrix_rows * 8, SNUG_LINE_BYTES);
    const int64_t steps_bytes = snug_round_up(how->steps * 8, SNUG_LINE_BYTES);
    const snug_operand *matrix = how->matrix_is_left ? &plan->left : &plan->right;
    const snug_operand *vectors = how->matrix_is_left ? &plan->right : &plan->left;
    arrangement room = {.running_at = how->vectors * steps_bytes};
    room.turned_at = room.running_at + (how->dots ? 0 : how->vectors * rows_bytes);
    room.spare_at = room.turned_at + (how->turns ? matrix_rows * steps_bytes : 0);
    room.bytes = room.spare_at +
                 snug_max(vectors->across ? snug_packing_bytes(vectors, how->vectors, 0) : 0,
                          how->turns ? snug_packing_bytes(matrix, matrix_rows, how->steps) : 0);
    return room;
}

/* Each vector's sums lie together. */
static snug_room room_for(const snug_plan *plan, int64_t rows, int64_t columns) {
    const approach how = approach_for(plan);
    const int64_t bytes = arrange(plan, &how, how.matrix_is_left ? rows : columns).bytes;
    return how.matrix_is_left ? (snug_room){rows * columns, 1, rows, bytes}
                              : (snug_room){rows * columns, columns, 1, bytes};
}

/* ---- Summing ---- */

typedef struct {
    approach how;
    int64_t bytes;                  /* of a decoded value */
    const snug_line_kernels *dense; /* for decoded values */
    int64_t rows, steps;            /* of the matrix, at hand */
    uint8_t *vectors, *running;     /* [vector][step] and [vector][row] */
    double *sums;
    int64_t sums_stride;
} pass;

/* Takes in a piece of line `number`, which starts `done` into it. False if the kernel declines. */
static bool take(const pass *at, const snug_line_kernels *kernels, const snug_line *piece,
                 int64_t number, int64_t done) {
    for (int64_t v = 0; v < at->how.vectors; v++) {
        const uint8_t *vector = at->vectors + v * at->steps * at->bytes;
        if (!at->how.dots)
            kernels->add_multiple(piece, vector + number * at->bytes,
                                  at->running + (v * at->rows + done) * at->bytes);
        else if (!kernels->dot(piece, vector + done * at->bytes,
                               &at->sums[v * at->sums_stride + number]))
            return false;
    }
    return true;
}

/* The kernels that read the codes as they lie, if there are any and decoding once is no quicker. */
static const snug_line_kernels *direct_kernels(const pass *at, const snug_tensor *matrix) {
    const snug_line_kernels *kernels = &snug_cpu_kernels()->matmul.lines[matrix->type->codec];
    if (matrix->mapped) return NULL;
    if (kernels == at->dense) return kernels;
    if (at->how.form.type != SNUG_F32 || !snug_tensor_fits_f32(matrix) || at->how.vectors > 1)
        return NULL;
    return (at->how.dots ? kernels->dot != NULL : kernels->add_multiple != NULL) ? kernels : NULL;
}

/* The same, for a matrix whose mapping only scales and shifts. */
static const snug_line_kernels *scaled_kernels(const pass *at, const snug_tensor *matrix) {
    const snug_line_kernels *kernels =
        &snug_cpu_kernels()->matmul.scaled_lines[matrix->type->codec];
    const snug_mapping *mapping = &matrix->mapping;
    const bool only_scales =
        matrix->mapped && !mapping->table && !mapping->normalized && !mapping->has_missing;
    const bool is_one_f32_vector = at->how.form.type == SNUG_F32 && at->how.vectors == 1;
    return only_scales && is_one_f32_vector && kernels->dot ? kernels : NULL;
}

/* How some lines are read. */
typedef struct {
    snug_lines lines;
    const uint8_t *codes; /* if they lie in place */
    int64_t pitch_bytes, ahead_bytes;
    const snug_line_kernels *direct, *scaled;
    int64_t streams, turn; /* so many runs of lines take turns, with so many values each */
} reading;

/* Long lines of wide codes wait for memory, which serves four streams faster than one. That orders
 * the sums, so it goes by the whole matrix and not by the box. */
static reading plan_reading(const pass *at, snug_lines lines) {
    const snug_type_info *type = &lines.tensor->type->info;
    reading how = {.lines = lines, .streams = 1, .turn = lines.length};
    how.codes = snug_lines_in_place(lines, &how.pitch_bytes);
    if (!how.codes) return how;
    how.direct = direct_kernels(at, lines.tensor);
    how.scaled = scaled_kernels(at, lines.tensor);
    const int64_t line_bytes = snug_max(snug_type_bits(type, lines.length) / 8, 1);
    const snug_layout *whole = &lines.tensor->layout;
    const bool is_long = whole->shape[whole->rank - 1] * type->bits / 8 >= TURN_BYTES;
    if (how.direct && type->block_length == 1 && type->bits >= 16 && is_long) {
        how.streams = 4;
        how.turn = TURN_BYTES * 8 / type->bits;
    }
    const int64_t ahead = SNUG_FAR_AHEAD / how.streams;
    const bool runs_on =
        lines.count == 1 || how.pitch_bytes == line_bytes || line_bytes >= 8 * ahead;
    how.ahead_bytes = runs_on ? ahead : snug_divide_up(ahead, line_bytes) * how.pitch_bytes;
    return how;
}

static inline const uint8_t *codes_at(const reading *how, int64_t number, int64_t done) {
    return how->codes + number * how->pitch_bytes +
           snug_type_bits(&how->lines.tensor->type->info, done) / 8;
}

static void decode_and_take(const pass *at, const reading *how, int64_t number, int64_t done,
                            int64_t end) {
    const snug_tensor *tensor = how->lines.tensor;
    snug_tile values;
    for (; done < end; done += SNUG_TILE) {
        const int64_t first = how->lines.first + number * how->lines.pitch + done;
        const snug_line piece = {NULL, values.bytes, snug_min(SNUG_TILE, end - done),
                                 (uintptr_t)values.bytes};
        if (how->codes)
            snug_ask_for((uintptr_t)codes_at(how, number, done) + how->ahead_bytes,
                         snug_type_bits(&tensor->type->info, piece.count) / 8);
        if (at->how.form.type == SNUG_F32)
            snug_read_f32(tensor, first, piece.count, values.f32);
        else
            snug_read_f64(tensor, first, piece.count, values.f64);
        take(at, at->dense, &piece, number, done);
    }
}

/* Takes a line for as long as its groups suit the kernels, and gives how far that is. */
static int64_t take_scaled(const pass *at, const reading *how, int64_t number) {
    const snug_tensor *tensor = how->lines.tensor;
    const int64_t first = how->lines.first + number * how->lines.pitch;
    float scales[SNUG_TILE], offsets[SNUG_TILE];
    int64_t done = 0;
    while (done < how->lines.length) {
        const snug_group_run run =
            snug_group_run_at(tensor, first + done, how->lines.length - done);
        const int64_t length = run.length & -32, groups = length == run.length ? run.groups : 1;
        if (length == 0) break;
        snug_read_per_group_f32(tensor->mapping.scale, 1, run.first, groups, scales);
        snug_read_per_group_f32(tensor->mapping.offset, 0, run.first, groups, offsets);
        const uint8_t *codes = codes_at(how, number, done);
        const snug_scaled_line piece = {
            {&tensor->type->info, codes, groups * length, (uintptr_t)codes + how->ahead_bytes},
            length,
            scales,
            offsets};
        take(at, how->scaled, &piece.line, number, done);
        done += piece.line.count;
    }
    return done;
}

SNUG_SPECIALISE void take_turn(const pass *at, const reading *how, int64_t number, int64_t done) {
    const int64_t count = snug_min(how->turn, how->lines.length - done), end = done + count;
    if (how->direct) {
        const uint8_t *codes = codes_at(how, number, done);
        const snug_line piece = {&how->lines.tensor->type->info, codes,
                                 how->direct == at->dense ? count : count & -32,
                                 (uintptr_t)codes + how->ahead_bytes};
        if (take(at, how->direct, &piece, number, done)) done += piece.count;
    }
    if (how->scaled) done = take_scaled(at, how, number); /* such a line is one turn */
    if (done < end) decode_and_take(at, how, number, done, end);
}

/* Every `run`-th line from the first. The last line of all fills any spare places, so that each
 * is summed alike wherever a box ends. */
static void dot_four_lines(const pass *at, const reading *how, int64_t first, int64_t run) {
    const int64_t count = how->lines.count, length = how->lines.length, whole = length & -32;
    const uint8_t *codes[4];
    double totals[4];
    for (int64_t i = 0; i < 4; i++)
        codes[i] = codes_at(how, snug_min(first + i * run, count - 1), 0);
    how->direct->dot_four(codes, whole, (const float *)at->vectors, totals);
    for (int64_t i = 0, number = first; number < count; i++, number += run) {
        at->sums[number] += totals[i];
        decode_and_take(at, how, number, whole, length);
    }
}

/* Every `run`-th line from the first. It adds what they would one by one, in the same order. */
static void add_four_lines(const pass *at, const reading *how, int64_t first, int64_t run) {
    const int64_t length = how->lines.length, whole = length & -32;
    const uint8_t *codes[4];
    float factors[4];
    for (int64_t i = 0; i < 4; i++) {
        codes[i] = codes_at(how, first + i * run, 0);
        factors[i] = ((const float *)at->vectors)[first + i * run];
    }
    how->direct->add_four(codes, whole, factors, (float *)at->running);
    for (int64_t i = 0; i < 4; i++) decode_and_take(at, how, first + i * run, whole, length);
}

static void take_lines(const pass *at, snug_lines lines) {
    const reading how = plan_reading(at, lines);
    if (how.streams == 1) {
        for (int64_t number = 0; number < lines.count; number++) take_turn(at, &how, number, 0);
        return;
    }
    const int64_t run = snug_divide_up(lines.count, how.streams);
    const bool goes_by_fours = at->how.vectors == 1 && how.direct && how.direct->dot_four;
    for (int64_t first = 0; first < run; first++) {
        if (goes_by_fours && at->how.dots)
            dot_four_lines(at, &how, first, run);
        else if (goes_by_fours && first + 3 * run < lines.count)
            add_four_lines(at, &how, first, run);
        else
            for (int64_t done = 0; done < lines.length; done += how.turn)
                for (int64_t number = first; number < lines.count; number += run)
                    take_turn(at, &how, number, done);
    }
}

static void take_turned(const pass *at, snug_window matrix, uint8_t *turned, uint8_t *spare) {
    const int64_t length = at->how.dots ? at->steps : at->rows;
    if (at->how.dots)
        snug_pack_rows(matrix, at->how.form, length, turned, spare);
    else
        snug_pack_panels(matrix, at->how.form, length, turned, spare);
    for (int64_t number = 0; number < (at->how.dots ? at->rows : at->steps); number++) {
        const uint8_t *values = turned + number * length * at->bytes;
        take(at, at->dense, &(snug_line){NULL, values, length, (uintptr_t)values}, number, 0);
    }
}

static void settle_running_sums(const pass *at) {
    for (int64_t v = 0; v < at->how.vectors; v++) {
        double *sums = at->sums + v * at->sums_stride;
        const void *running = at->running + v * at->rows * at->bytes;
        if (at->how.form.type == SNUG_F32)
            for (int64_t i = 0; i < at->rows; i++) sums[i] += ((const float *)running)[i];
        else
            for (int64_t i = 0; i < at->rows; i++) sums[i] += ((const double *)running)[i];
    }
}

static snug_status sum_box(const snug_box *box) {
    const approach how = approach_for(box->plan);
    const snug_window matrix = how.matrix_is_left ? box->left : box->right;
    const snug_window vectors = how.matrix_is_left ? box->right : box->left;
    const arrangement room = arrange(box->plan, &how, matrix.rows.count);
    pass at = {.how = how,
               .bytes = snug_unit_bytes(how.form),
               .dense = &box->plan->kernels->matmul.lines[snug_types[how.form.type].codec],
               .rows = matrix.rows.count,
               .vectors = box->scratch,
               .running = box->scratch + room.running_at,
               .sums = box->sums,
               .sums_stride = how.matrix_is_left ? box->column_stride : box->row_stride};
    uint8_t *spare = box->scratch + room.spare_at;
    for (int64_t done = 0; done < matrix.steps.count; done += at.steps) {
        const snug_window window = snug_some_steps(matrix, done, how.steps);
        at.steps = window.steps.count;
        snug_pack_rows(snug_some_steps(vectors, done, how.steps), how.form, at.steps, at.vectors,
                       spare);
        if (!how.dots) memset(at.running, 0, how.vectors * at.rows * at.bytes);
        if (how.turns)
            take_turned(&at, window, box->scratch + room.turned_at, spare);
        else
            take_lines(&at, snug_lines_of(window));
        if (!how.dots) settle_running_sums(&at);
        SNUG_TRY(snug_box_advance(box, at.steps));
    }
    return SNUG_OK;
}

snug_method snug_thin_method(const snug_plan *plan) {
    const approach how = approach_for(plan);
    int64_t rows = RUNNING_SUMS / how.vectors;
    if (how.dots) rows = snug_min(rows, BOX_VALUES / how.steps);
    if (!how.dots && how.turns) rows = snug_min(rows, TURNED_VALUES / how.steps);
    return (snug_method){.sum_type = SNUG_F64,
                         .most_rows = rows,
                         .most_columns = rows,
                         .least_steps = how.dots ? LEAST_DOT_STEPS : LEAST_RUNNING_STEPS,
                         .room = room_for,
                         .sum = sum_box};
}
