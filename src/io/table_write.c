/* Writes one tensor as a table, or several vectors as its columns. */
#include "io/table.h"

#include "core/memory.h"
#include "core/tensor.h"
#include "io/table_cell.h"
#include "io/table_digits.h"
#include "io/table_values.h"
#include "snug/number.h"

enum { REMEMBERED_BITS = 16, VALUES_BETWEEN_REPORTS = 4096 };

typedef struct {
    uint64_t bits;
    snug_type type; /* SNUG_NO_TYPE until it is used */
    char text[SNUG_NUMBER_TEXT_BYTES];
} printed;

typedef struct {
    snug_saving *saving;
    snug_value_stream *streams; /* one for each member */
    const char *delimiter;
    int64_t rows, columns;
    bool has_row_labels;
    snug_labels column_labels; /* empty if there is no header */
    /* Narrow types have few values, and finding the digits of one takes many times a look-up. */
    printed remembered[1 << REMEMBERED_BITS];
} writer;

static snug_status put(writer *table, const char *text) {
    return snug_output_write(&table->saving->output, text, (int64_t)strlen(text));
}

/* ---- Labels ---- */

static const char *row_label(const writer *table, int64_t row) {
    return snug_member_label(table->saving, 0, 0, table->rows, row);
}

static bool is_word(const char *label) { return snug_cell_kind_of(label) == SNUG_CELL_WORD; }

static bool would_be_formula(const char *label) {
    const char first = label[strspn(label, " ")];
    return first && strchr("=+-@", first) && snug_cell_kind_of(label) != SNUG_CELL_NUMBER;
}

/* Control characters and bad UTF-8 become \xNN, and quotes are doubled. */
static snug_status put_escaped(writer *table, const char *label) {
    while (*label) {
        char character[sizeof "\xF0\x9F\x98\x80"] = {*label++};
        for (size_t i = 1; i + 1 < sizeof character && (*label & 0xC0) == 0x80; i++)
            character[i] = *label++;
        if (character[0] == '"') SNUG_TRY(put(table, "\""));
        SNUG_TRY(put(table, snug_show(character).text));
    }
    return SNUG_OK;
}

/* Every delimiter that a reader might guess is quoted, so that no cell can start inside a label. */
static snug_status put_label(writer *table, const char *label, bool quoted) {
    quoted = quoted || !is_word(label) || strpbrk(label, ",;| \"#");
    if (quoted) SNUG_TRY(put(table, "\""));
    if (would_be_formula(label)) SNUG_TRY(put(table, "'"));
    SNUG_TRY(put_escaped(table, label));
    return quoted ? put(table, "\"") : SNUG_OK;
}

static bool are_words(const snug_labels *labels) {
    for (int64_t i = 0; i < labels->count; i++)
        if (!is_word(snug_labels_get(labels, i))) return false;
    return true;
}

static snug_status put_header(writer *table) {
    /* If not, only quotes on all of them mark the row as a header. */
    const bool all_words = are_words(&table->column_labels);
    if (table->has_row_labels) SNUG_TRY(put(table, "\"\""));
    for (int64_t column = 0; column < table->columns; column++) {
        if (column > 0 || table->has_row_labels) SNUG_TRY(put(table, table->delimiter));
        SNUG_TRY(put_label(table, snug_labels_get(&table->column_labels, column), !all_words));
    }
    return put(table, "\n");
}

/* ---- Values ---- */

static const char *print_value(writer *table, snug_type type, uint64_t bits) {
    const uint64_t hash = (bits ^ bits >> 32) * 0x9E3779B97F4A7C15ULL;
    printed *slot = &table->remembered[hash >> (64 - REMEMBERED_BITS)];
    if (slot->type == type && slot->bits == bits) return slot->text;
    slot->type = type;
    slot->bits = bits;
    switch (snug_table_wide_type(type)) {
    case SNUG_F64: snug_print_float(snug_f64_from_bits(bits), type, slot->text); break;
    case SNUG_I64: snprintf(slot->text, sizeof slot->text, "%lld", (long long)bits); break;
    default: snprintf(slot->text, sizeof slot->text, "%llu", (unsigned long long)bits);
    }
    return slot->text;
}

static snug_status put_value(writer *table, int64_t row, int64_t column) {
    if (column == 0 && table->has_row_labels) {
        SNUG_TRY(put_label(table, row_label(table, row), false));
        SNUG_TRY(put(table, table->delimiter));
    }
    snug_value_stream *stream = &table->streams[table->saving->count > 1 ? column : 0];
    snug_type type;
    uint64_t bits;
    SNUG_TRY(snug_values_next(stream, &type, &bits));
    SNUG_TRY(put(table, print_value(table, type, bits)));
    return put(table, column + 1 == table->columns ? "\n" : table->delimiter);
}

static snug_status put_values(writer *table) {
    snug_gauge *gauge = &table->saving->gauge;
    const int64_t total = table->rows * table->columns;
    const double start = gauge->done_bytes, work = gauge->total_bytes - start;
    for (int64_t done = 0; done < total;) {
        const int64_t end = snug_min(done + VALUES_BETWEEN_REPORTS, total);
        for (; done < end; done++)
            SNUG_TRY(put_value(table, done / table->columns, done % table->columns));
        const double reached = start + work * ((double)done / (double)total);
        SNUG_TRY(snug_gauge_advance(gauge, (int64_t)(reached - gauge->done_bytes)));
    }
    return SNUG_OK;
}

/* ---- Setting out ---- */

static bool rows_need_marking(const writer *table) {
    for (int64_t row = 0; table->saving->members[0].row_labels && row < table->rows; row++)
        if (!is_word(row_label(table, row))) return true;
    return false;
}

/* Only a header's empty corner tells a caller's labels 1, 2, 3 from values, so they get one. */
static snug_status label_columns(writer *table) {
    const bool has_own = snug_member_label(table->saving, 0, 1, table->columns, 0) != NULL;
    if (!has_own && !rows_need_marking(table)) return SNUG_OK;
    for (int64_t column = 0; column < table->columns; column++) {
        char numbered[SNUG_NUMBER_TEXT_BYTES];
        snprintf(numbered, sizeof numbered, "c%lld", (long long)column);
        const char *label =
            has_own ? snug_member_label(table->saving, 0, 1, table->columns, column) : numbered;
        SNUG_TRY(snug_labels_add(&table->column_labels, label, strlen(label)));
    }
    return SNUG_OK;
}

static snug_status set_out_columns(writer *table) {
    const snug_saving *saving = table->saving;
    table->columns = saving->count;
    for (const snug_member *member = saving->members; member < saving->members + saving->count;
         member++) {
        const snug_layout *layout = &member->tensor->layout;
        if (layout->rank != 1 || layout->shape[0] != table->rows)
            return SNUG_FAIL(SNUG_ERROR_UNSUPPORTED,
                             "a table holds one tensor, or vectors of one length, but '%s' has "
                             "shape %s: name the tensor to write",
                             snug_show(member->name).text,
                             snug_shape_text(layout->rank, layout->shape).text);
        SNUG_TRY(snug_labels_add(&table->column_labels, member->name, strlen(member->name)));
    }
    return SNUG_OK;
}

static snug_status set_out(writer *table) {
    const snug_saving *saving = table->saving;
    const snug_tensor *tensor = saving->members[0].tensor;
    table->rows = tensor->layout.rank > 0 ? tensor->layout.shape[0] : 1;
    table->has_row_labels = row_label(table, 0) != NULL;
    if (saving->count > 1) return set_out_columns(table);
    const bool is_matrix = tensor->layout.rank == 2;
    table->columns = is_matrix ? tensor->layout.shape[1] : tensor->count / snug_max(table->rows, 1);
    SNUG_TRY(label_columns(table));
    /* Without the space, 1,5 could be one number with a decimal comma. */
    const bool is_bare_pair = table->columns == 2 && snug_tensor_is_integer(tensor) &&
                              !table->has_row_labels && table->column_labels.count == 0;
    if (is_bare_pair && table->delimiter[0] == ',') table->delimiter = ", ";
    return SNUG_OK;
}

/* With no values, only a header of words can show the shape. TSV is also how tensors are printed,
 * where an empty one is no error. */
static snug_status check_reads_back(const writer *table) {
    if ((table->rows > 0 && table->columns > 0) || table->delimiter[0] == '\t') return SNUG_OK;
    if (table->column_labels.count > 1 && are_words(&table->column_labels)) return SNUG_OK;
    const snug_layout *layout = &table->saving->members[0].tensor->layout;
    return SNUG_FAIL(SNUG_ERROR_UNSUPPORTED,
                     "shape %s has no values, so a table of it could not be read back: write .npz "
                     "or .safetensors instead",
                     snug_shape_text(layout->rank, layout->shape).text);
}

static snug_status put_table(writer *table) {
    SNUG_TRY(set_out(table));
    SNUG_TRY(check_reads_back(table));
    for (int64_t i = 0; i < table->saving->count; i++)
        SNUG_TRY(snug_values_open(table->saving, i, &table->streams[i]));
    if (table->column_labels.count > 0) SNUG_TRY(put_header(table));
    return put_values(table);
}

static snug_status write_table(snug_saving *saving, const char *delimiter) {
    if (saving->count == 0) return SNUG_FAIL(SNUG_ERROR_UNSUPPORTED, "a table needs a tensor");
    writer *table = snug_alloc(1, sizeof *table);
    if (!table) return SNUG_ERROR_MEMORY;
    table->saving = saving;
    table->delimiter = delimiter;
    table->streams = snug_alloc(saving->count, sizeof *table->streams);
    const snug_status status = table->streams ? put_table(table) : SNUG_ERROR_MEMORY;
    for (int64_t i = 0; table->streams && i < saving->count; i++)
        snug_values_close(&table->streams[i]);
    snug_labels_clear(&table->column_labels);
    snug_free(table->streams);
    snug_free(table);
    return status;
}

snug_status snug_csv_write(snug_saving *saving) { return write_table(saving, ","); }

snug_status snug_tsv_write(snug_saving *saving) { return write_table(saving, "\t"); }
