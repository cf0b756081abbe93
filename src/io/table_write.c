/* Writes one tensor as a table, a bounded piece at a time. */
#include "io/table.h"

#include "core/memory.h"
#include "io/table_cell.h"
#include "io/table_digits.h"
#include "ops/convert.h"

enum { PIECE_VALUES = 4096, REMEMBERED_TEXTS = 1 << 16 };

typedef union {
    int64_t i64;
    uint64_t u64;
    double f64;
} wide_value;

typedef struct {
    uint64_t bits;
    int length; /* 0 until it is used */
    char text[SNUG_NUMBER_TEXT_BYTES];
} printed;

typedef struct {
    snug_saving *saving;
    const snug_tensor *tensor;
    const char *delimiter;
    int64_t rows, columns;
    const snug_labels *row_labels, *column_labels; /* NULL if there are none */
    snug_type type;                                /* that the text must read back as */
    snug_type wide_type;
    wide_value piece[PIECE_VALUES];
    /* Narrow types have few values, and finding the digits of one takes many times a look-up. */
    printed remembered[REMEMBERED_TEXTS];
} writer;

static snug_status put(writer *table, const char *text) {
    return snug_output_write(&table->saving->output, text, (int64_t)strlen(text));
}

/* ---- Labels ---- */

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

static snug_status put_header(writer *table) {
    bool all_words = true; /* if not, only quotes on all of them mark the row as a header */
    for (int64_t column = 0; column < table->columns; column++)
        all_words &= is_word(snug_labels_get(table->column_labels, column));
    if (table->row_labels) SNUG_TRY(put(table, "\"\""));
    for (int64_t column = 0; column < table->columns; column++) {
        if (column > 0 || table->row_labels) SNUG_TRY(put(table, table->delimiter));
        SNUG_TRY(put_label(table, snug_labels_get(table->column_labels, column), !all_words));
    }
    return put(table, "\n");
}

/* ---- Values ---- */

static const printed *print_value(writer *table, wide_value value) {
    const uint64_t golden_ratio = 0x9E3779B97F4A7C15ULL;
    printed *slot = &table->remembered[(value.u64 ^ value.u64 >> 32) * golden_ratio >> 48];
    if (slot->length > 0 && slot->bits == value.u64) return slot;
    slot->bits = value.u64;
    if (table->wide_type == SNUG_F64)
        slot->length = snug_print_float(value.f64, table->type, slot->text);
    else if (table->wide_type == SNUG_I64)
        slot->length = snprintf(slot->text, sizeof slot->text, "%lld", (long long)value.i64);
    else
        slot->length =
            snprintf(slot->text, sizeof slot->text, "%llu", (unsigned long long)value.u64);
    return slot;
}

static snug_status put_value(writer *table, int64_t position, wide_value value) {
    const int64_t row = position / table->columns, column = position % table->columns;
    if (column == 0 && table->row_labels) {
        SNUG_TRY(put_label(table, snug_labels_get(table->row_labels, row), false));
        SNUG_TRY(put(table, table->delimiter));
    }
    SNUG_TRY(put(table, print_value(table, value)->text));
    return put(table, column + 1 == table->columns ? "\n" : table->delimiter);
}

static snug_status put_table(writer *table) {
    if (table->column_labels) SNUG_TRY(put_header(table));
    const int64_t total = table->tensor->count;
    const double bytes_each = table->saving->gauge.total_bytes / (double)snug_max(total, 1);
    for (int64_t first = 0, reported_bytes = 0; first < total; first += PIECE_VALUES) {
        const int64_t count = snug_min(PIECE_VALUES, total - first);
        snug_tally tally;
        SNUG_TRY(snug_fetch(table->tensor, first, count, table->wide_type, table->piece, &tally));
        for (int64_t i = 0; i < count; i++) SNUG_TRY(put_value(table, first + i, table->piece[i]));
        const int64_t done_bytes = (int64_t)(bytes_each * (double)(first + count) + 0.5);
        SNUG_TRY(snug_gauge_advance(&table->saving->gauge, done_bytes - reported_bytes));
        reported_bytes = done_bytes;
    }
    return SNUG_OK;
}

/* ---- Setting out ---- */

static const snug_labels *labels_for(const snug_saving *saving, int axis, int64_t size) {
    const snug_file *source = saving->options->metadata_from;
    return source && size > 0 && source->labels[axis].count == size ? &source->labels[axis] : NULL;
}

static void choose_types(writer *table) {
    const snug_tensor *tensor = table->tensor;
    const snug_kind kind = tensor->type->info.kind;
    table->type = tensor->layout.type;
    if (kind == SNUG_KIND_BLOCK) table->type = SNUG_F32;
    if (tensor->mapped) table->type = tensor->mapping.type;
    table->wide_type = snug_table_wide_type(table->type);
}

static snug_status write_table(snug_saving *saving, const char *delimiter) {
    if (saving->count != 1)
        return SNUG_FAIL(SNUG_ERROR_UNSUPPORTED, "a table holds one tensor, not %lld",
                         (long long)saving->count);
    writer *table = snug_alloc(1, sizeof *table);
    if (!table) return SNUG_ERROR_MEMORY;
    const snug_tensor *tensor = saving->members[0].tensor;
    table->saving = saving;
    table->tensor = tensor;
    table->rows = tensor->layout.rank > 0 ? tensor->layout.shape[0] : 1;
    table->columns = tensor->count / snug_max(table->rows, 1);
    table->row_labels = labels_for(saving, 0, table->rows);
    table->column_labels = labels_for(saving, 1, table->columns);
    choose_types(table);
    /* Without the space, 1,5 could be one number with a decimal comma. */
    const bool is_bare_pair = table->columns == 2 && table->wide_type != SNUG_F64 &&
                              !table->row_labels && !table->column_labels;
    table->delimiter = is_bare_pair && delimiter[0] == ',' ? ", " : delimiter;

    const snug_status status = put_table(table);
    snug_free(table);
    return status;
}

snug_status snug_csv_write(snug_saving *saving) { return write_table(saving, ","); }

snug_status snug_tsv_write(snug_saving *saving) { return write_table(saving, "\t"); }
