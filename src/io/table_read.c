/* Reads the values and labels of a table whose plan is known. */
#include "io/table.h"

#include "core/memory.h"
#include "core/tensor.h"
#include "io/table_plan.h"
#include "snug/number.h"

#include <math.h>

#ifdef SNUG_WITH_LIBCSV

typedef struct {
    snug_file *file;
    snug_table_plan plan;
    snug_gauge gauge;
    snug_type type;
    bool type_is_asked;
    /* Why the type that was tried last did not hold the table. */
    bool misfit;
    int64_t misfit_line;
    uint64_t *values; /* as the wide type of `type` */
    int64_t rows, columns, capacity;
    /* Labels that may be values, and the last of them. */
    int64_t number_labels;
    snug_place number_label;
} reader;

/* ---- One value. Messages go on from the cell's text. ---- */

static bool to_integer(const snug_numeral *numeral, snug_type type, uint64_t *bits) {
    uint64_t magnitude;
    if (!snug_numeral_magnitude(numeral, &magnitude)) return false;
    *bits = numeral->negative ? -magnitude : magnitude;
    const snug_type_info *info = snug_type_describe(type);
    const uint64_t highest_code = info->kind == SNUG_KIND_BOOL ? 1 : ~0ULL >> (64 - info->bits);
    if (info->kind == SNUG_KIND_SIGNED) return magnitude <= highest_code / 2 + numeral->negative;
    return magnitude <= (numeral->negative ? 0 : highest_code);
}

static bool is_rounded_integer(const snug_numeral *numeral, double value) {
    if (!numeral->written_whole || fabs(value) < 0x1p53) return false;
    char exact[sizeof numeral->digits];
    snprintf(exact, sizeof exact, "%.0f", fabs(value));
    return strcmp(exact, numeral->digits) != 0;
}

static bool float_type_holds(snug_type type, double value) {
    const snug_type_info *info = snug_type_describe(type);
    if (info->kind == SNUG_KIND_BLOCK) return isfinite(value);
    if (isnan(value)) return info->has_nan;
    if (value >= info->lowest && value <= info->highest) return true;
    /* It may still round to the end of the range, or be an infinity that the type has. */
    uint64_t code = 0;
    snug_local_vector local;
    const int64_t position = 0;
    return snug_set_f64(snug_local_vector_init(&local, &code, type, 1), &position, value) ==
           SNUG_OK;
}

static snug_status fail_to_fit(const reader *table) {
    return SNUG_FAIL(SNUG_ERROR_FORMAT, "does not fit %s%s", snug_type_describe(table->type)->name,
                     table->type == SNUG_F64 ? ""
                                             : ": read the table without --as, and convert it");
}

static snug_status to_float(const reader *table, const snug_numeral *numeral, uint64_t *bits) {
    const double value = snug_numeral_round(numeral, table->type == SNUG_F32);
    *bits = snug_f64_bits(value);
    if ((isinf(value) && !numeral->is_special) || !float_type_holds(table->type, value))
        return fail_to_fit(table);
    if (table->type_is_asked || !is_rounded_integer(numeral, value)) return SNUG_OK;
    return SNUG_FAIL(SNUG_ERROR_FORMAT,
                     "would be rounded in f64, and line %lld rules out a 64-bit integer type: "
                     "allow the rounding with --as f64",
                     (long long)table->misfit_line);
}

static snug_status fail_to_parse(const snug_table_plan *plan, const char *text) {
    const snug_cell_kind kind = snug_cell_kind_of(text);
    if (kind == SNUG_CELL_NUMBER && plan->decimal_line != 0)
        return SNUG_FAIL(SNUG_ERROR_FORMAT,
                         "disagrees with line %lld, where the decimal mark is '%c': use one mark "
                         "throughout",
                         (long long)plan->decimal_line, plan->decimal);
    if (kind == SNUG_CELL_NUMBER)
        return SNUG_FAIL(SNUG_ERROR_FORMAT,
                         "is not a number if the decimal mark is '%c': name another with --decimal",
                         plan->decimal);
    return SNUG_FAIL(SNUG_ERROR_FORMAT, "is not a number: %s",
                     kind == SNUG_CELL_SPOILED
                         ? "write the number alone, or NA if it is missing"
                         : "write NA for a missing value, start a note with #, and keep labels to "
                           "one column, the first or the last");
}

static snug_status read_value(reader *table, const char *text, uint64_t *bits) {
    snug_numeral numeral;
    if (!snug_numeral_parse(text, table->plan.decimal, &numeral))
        return fail_to_parse(&table->plan, text);
    if (snug_table_wide_type(table->type) == SNUG_F64) return to_float(table, &numeral, bits);
    const bool fits = to_integer(&numeral, table->type, bits);
    if (table->type_is_asked) return fits ? SNUG_OK : fail_to_fit(table);
    table->misfit |= !fits || !numeral.written_whole;
    return SNUG_OK;
}

/* ---- Rows ---- */

static snug_status add_label(snug_file *file, int axis, const char *text) {
    return snug_labels_add(&file->labels[axis], text, strlen(text));
}

static snug_status read_header(void *context, const snug_row *row, bool *enough) {
    const reader *table = context;
    const snug_table_plan *plan = &table->plan;
    *enough = true;
    for (int64_t column = plan->first; column < plan->end; column++)
        if (column != plan->label_column)
            SNUG_TRY(add_label(table->file, 1, snug_cell_at(row, column - plan->header_is_short)));
    return SNUG_OK;
}

static snug_status refuse_label(void *context, const snug_row *row, bool *enough) {
    const snug_table_plan *plan = context;
    *enough = true;
    snug_set_error("is a number in a column with text, which may be values or labels: write NA for "
                   "a missing value, or put labels first, under an empty header cell");
    return snug_blame_cell(row, plan->label_column);
}

/* Unless the header or quotes mark them as labels, a fraction among them suggests values. */
static snug_status read_label(reader *table, const snug_row *row, bool *enough) {
    snug_table_plan *plan = &table->plan;
    const char *text = snug_cell_at(row, plan->label_column);
    const bool alone_quoted =
        plan->label_column == 0 && row->starts_quoted && !row->ends_quoted && !strchr(text, ',');
    if (!plan->header_marks_labels && !alone_quoted &&
        snug_cell_kind_of(text) == SNUG_CELL_NUMBER) {
        snug_numeral numeral;
        if (strchr(text, ',') || !snug_numeral_parse(text, '.', &numeral) ||
            !(numeral.written_whole || numeral.is_special))
            return refuse_label(plan, row, enough);
        table->number_labels++;
        table->number_label = row->place;
    }
    return add_label(table->file, 0, text);
}

/* The first rows, which chose the label column, may be unlike the rest. */
static snug_status check_labels_are_mostly_text(reader *table) {
    snug_table_plan *plan = &table->plan;
    if (2 * table->number_labels <= table->rows) return SNUG_OK;
    return snug_visit_rows(plan->text, table->number_label, plan->delimiter, refuse_label, plan);
}

static snug_status check_width(const snug_table_plan *plan, const snug_row *row) {
    if (row->filled_from < plan->first) {
        snug_set_error("is in a column that the rows above leave empty: name it in a header");
        return snug_blame_cell(row, row->filled_from);
    }
    const bool is_short = row->cells.count < plan->end;
    if (!is_short && row->filled_to <= plan->end) return SNUG_OK;
    const int64_t cells = is_short ? row->cells.count : row->filled_to;
    return SNUG_FAIL(SNUG_ERROR_FORMAT,
                     "line %lld, which starts with '%s', has %lld cell%s where the table has %lld: "
                     "write NA for a missing value, start a note with #, or check --delimiter",
                     (long long)row->place.line, snug_show(snug_cell_at(row, 0)).text,
                     (long long)cells, cells == 1 ? "" : "s", (long long)plan->end);
}

/* A pass with another type goes over old ground, which does not count again. */
static snug_status report_progress(reader *table, int64_t offset) {
    const int64_t bytes = offset - (int64_t)table->gauge.done_bytes;
    return bytes > 0 ? snug_gauge_advance(&table->gauge, bytes) : SNUG_OK;
}

static snug_status read_row(void *context, const snug_row *row, bool *enough) {
    reader *table = context;
    const snug_table_plan *plan = &table->plan;
    SNUG_TRY(check_width(plan, row));
    uint64_t *value = snug_grow(table->values, &table->capacity, (table->rows + 1) * table->columns,
                                sizeof *value);
    if (!value) return SNUG_ERROR_MEMORY;
    table->values = value;
    value += table->rows++ * table->columns;

    for (int64_t column = plan->first; column < plan->end; column++) {
        if (column == plan->label_column)
            SNUG_TRY(read_label(table, row, enough));
        else if (read_value(table, snug_cell_at(row, column), value++) != SNUG_OK)
            return snug_blame_cell(row, column);
    }
    *enough = table->misfit;
    if (table->misfit) table->misfit_line = snug_max(table->misfit_line, row->place.line);
    return report_progress(table, row->place.offset);
}

static snug_status read_body_as(reader *table, snug_type type) {
    const snug_table_plan *plan = &table->plan;
    table->type = type;
    table->misfit = false;
    table->rows = table->number_labels = 0;
    snug_labels_clear(&table->file->labels[0]);
    return snug_visit_rows(plan->text, plan->body, plan->delimiter, read_row, table);
}

static snug_status read_body(reader *table) {
    if (table->type_is_asked) return read_body_as(table, table->file->options.type);
    SNUG_TRY(read_body_as(table, SNUG_I64));
    if (table->misfit) SNUG_TRY(read_body_as(table, SNUG_U64));
    return table->misfit ? read_body_as(table, SNUG_F64) : SNUG_OK;
}

/* ---- The matrix ---- */

/* Hands the values over to a tensor. */
static snug_status wrap_values(reader *table, snug_tensor **wide) {
    const int64_t shape[] = {table->rows, table->columns};
    snug_layout layout;
    SNUG_TRY(snug_layout_dense(snug_table_wide_type(table->type), 2, shape, &layout));
    const snug_buffer_options owned = {.release = snug_free, .release_context = table->values};
    const int64_t bytes = table->rows * table->columns * (int64_t)sizeof *table->values;
    snug_buffer *buffer;
    SNUG_TRY(snug_buffer_wrap(table->values, bytes, &owned, &buffer));
    table->values = NULL;
    const snug_status status = snug_tensor_view(buffer, &layout, wide);
    snug_buffer_release(buffer);
    return status;
}

static snug_status list_matrix(reader *table) {
    snug_tensor *wide, *matrix = NULL;
    SNUG_TRY(wrap_values(table, &wide));
    const snug_convert_options options = {.run.threads = table->file->options.run.threads};
    snug_status status = SNUG_OK;
    if (wide->layout.type == table->type)
        matrix = snug_tensor_retain(wide);
    else
        status = snug_convert(wide, table->type, &options, &matrix);
    if (status == SNUG_OK) {
        matrix->read_only = matrix->buffer->read_only = true;
        status = snug_file_list_tensor(table->file, matrix);
    }
    snug_tensor_release(wide);
    snug_tensor_release(matrix);
    return status;
}

static snug_status read_table(reader *table) {
    const snug_table_plan *plan = &table->plan;
    table->columns = plan->end - plan->first - (plan->label_column != SNUG_NO_LABELS);
    if (plan->has_header)
        SNUG_TRY(snug_visit_rows(plan->text, plan->header, plan->delimiter, read_header, table));
    SNUG_TRY(read_body(table));
    SNUG_TRY(check_labels_are_mostly_text(table));
    SNUG_TRY(report_progress(table, plan->text.size));
    return list_matrix(table);
}

snug_status snug_table_read(snug_file *file) {
    const snug_bytes text = snug_bytes_of(file->buffer);
    reader table = {.file = file,
                    .gauge = {.run = &file->options.run, .total_bytes = (double)text.size},
                    .type_is_asked = file->options.type != SNUG_NO_TYPE};
    SNUG_TRY(snug_plan_table(text, &file->options, &table.plan));
    const snug_status status = read_table(&table);
    snug_free(table.values);
    return status;
}

#endif
