#include "io/table_rows.h"

#include "core/memory.h"
#include "io/table_cell.h"

#ifdef SNUG_WITH_LIBCSV
#include <csv.h>

typedef struct {
    snug_bytes text;
    snug_place next;
    char delimiter;
    struct csv_parser parser;
    snug_row row;
    bool row_ended;
    bool wants_comments, is_comment;
    snug_status status; /* of the callbacks, which cannot return one */
} splitter;

snug_place snug_first_place(snug_bytes text) {
    static const char byte_order_mark[] = SNUG_BYTE_ORDER_MARK;
    const bool marked = snug_bytes_start_with(text, byte_order_mark);
    return (snug_place){.offset = marked ? (int64_t)strlen(byte_order_mark) : 0, .line = 1};
}

snug_status snug_blame_cell(const snug_row *row, int64_t column) {
    return SNUG_FAIL(SNUG_ERROR_FORMAT, "line %lld, column %lld: '%s' %s",
                     (long long)row->place.line, (long long)column + 1,
                     snug_show(snug_cell_at(row, column)).text, snug_error());
}

/* ---- What libcsv calls ---- */

/* The buffer for a cell is allocated once, and its size is the limit. */
static void *allocate_cell(void *buffer, size_t bytes) {
    return buffer ? NULL : snug_alloc((int64_t)bytes, 1);
}

static snug_status add_cell(snug_row *row, const char *text, size_t length) {
    if (row->cells.count == SNUG_MAX_TABLE_COLUMNS)
        return SNUG_FAIL(SNUG_ERROR_UNSUPPORTED, "line %lld has more than the limit of %d cells",
                         (long long)row->place.line, SNUG_MAX_TABLE_COLUMNS);
    if (length > 0 && row->filled_to == 0) row->filled_from = row->cells.count;
    if (length > 0) row->filled_to = row->cells.count + 1;
    return snug_labels_add(&row->cells, text, length);
}

/* `text` is NULL if the cell is empty and unquoted, as between two spaces of a run. */
static void end_cell(void *text, size_t length, void *context) {
    splitter *split = context;
    if (split->status == SNUG_OK && (text || split->delimiter != ' '))
        split->status = add_cell(&split->row, text ? text : "", length);
}

static void end_row(int terminator, void *context) {
    (void)terminator;
    ((splitter *)context)->row_ended = true;
}

/* ---- Lines ---- */

static snug_status feed(splitter *split, const void *text, int64_t length) {
    const size_t size = (size_t)length;
    if (csv_parse(&split->parser, text, size, end_cell, end_row, split) == size)
        return split->status;
    if (csv_get_buffer_size(&split->parser) < SNUG_MAX_CELL_BYTES) return SNUG_ERROR_MEMORY;
    return SNUG_FAIL(SNUG_ERROR_UNSUPPORTED,
                     "line %lld has a cell of more than the limit of %d bytes; is a quote open?",
                     (long long)split->row.place.line, SNUG_MAX_CELL_BYTES);
}

/* libcsv has one delimiter, so where spaces delimit it is given spaces for tabs. */
static snug_status feed_line(splitter *split, snug_bytes line) {
    const uint8_t *at = line.data, *end = at + line.size, *tab;
    while (split->delimiter == ' ' && (tab = memchr(at, '\t', (size_t)(end - at)))) {
        SNUG_TRY(feed(split, at, tab - at));
        SNUG_TRY(feed(split, " ", 1));
        at = tab + 1;
    }
    SNUG_TRY(feed(split, at, end - at));
    return feed(split, "\n", 1);
}

/* Lines end with LF, CRLF or CR. */
static snug_status take_line(splitter *split, snug_bytes *line) {
    const uint8_t *start = split->text.data + split->next.offset, *at = start;
    const uint8_t *end = split->text.data + split->text.size;
    while (at < end && *at != '\n' && *at != '\r' && *at != '\0') at++;
    *line = (snug_bytes){start, at - start};
    if ((at < end && *at == '\0') || !snug_is_utf8((const char *)start, (size_t)line->size))
        return SNUG_FAIL(SNUG_ERROR_FORMAT,
                         "line %lld is not UTF-8 text: save the table as UTF-8 (\"CSV UTF-8\" in a "
                         "spreadsheet), or convert it with iconv",
                         (long long)split->next.line);
    if (at < end && *at == '\r') at++;
    if (at < end && *at == '\n') at++;
    split->next = (snug_place){at - split->text.data, split->next.line + 1};
    return SNUG_OK;
}

static snug_bytes trim(snug_bytes line) {
    while (line.size > 0 && (line.data[0] == ' ' || line.data[0] == '\t')) line.data++, line.size--;
    while (line.size > 0 && line.data[line.size - 1] == ' ') line.size--;
    return line;
}

static bool is_comment(snug_bytes line) {
    return line.size > 0 && line.data[0] == '#' &&
           !snug_starts_with_error_value((const char *)line.data, (size_t)line.size);
}

/* A comment ends with its line, even if it opens a quote. */
static snug_status split_comment(splitter *split, snug_bytes line) {
    SNUG_TRY(feed_line(split, line));
    csv_fini(&split->parser, end_cell, end_row, split);
    return split->status;
}

/* Leaves a row with no cells for an empty line, or a comment that is not wanted. */
static snug_status split_row(splitter *split) {
    snug_row *row = &split->row;
    row->place = split->next;
    row->cells.count = row->cells.text_bytes = row->filled_from = row->filled_to = 0;
    snug_bytes line;
    SNUG_TRY(take_line(split, &line));
    split->is_comment = is_comment(trim(line));
    if (split->is_comment) return split->wants_comments ? split_comment(split, line) : SNUG_OK;
    if (trim(line).size == 0) return SNUG_OK;
    row->starts_quoted = trim(line).data[0] == '"';

    split->row_ended = false;
    SNUG_TRY(feed_line(split, line));
    while (!split->row_ended) {
        if (split->next.offset == split->text.size)
            return SNUG_FAIL(SNUG_ERROR_FORMAT, "line %lld opens a quote that is never closed",
                             (long long)row->place.line);
        SNUG_TRY(take_line(split, &line));
        SNUG_TRY(feed_line(split, line));
    }
    line = trim(line);
    row->ends_quoted = line.size > 0 && line.data[line.size - 1] == '"';
    row->end_offset = split->next.offset;
    return SNUG_OK;
}

static snug_status visit_all(splitter *split, snug_row_visitor visit, void *context) {
    const snug_row *row = &split->row;
    for (bool enough = false; !enough && split->next.offset < split->text.size;) {
        SNUG_TRY(split_row(split));
        if (split->is_comment != split->wants_comments) continue;
        /* A lone "" is how Python writes a missing value in a table of one column. */
        const bool is_lone_gap = row->cells.count == 1 && split->delimiter == SNUG_NO_DELIMITER;
        if (row->filled_to > 0 || is_lone_gap) SNUG_TRY(visit(context, row, &enough));
    }
    return SNUG_OK;
}

static snug_status run(splitter split, snug_row_visitor visit, void *context) {
    enum { SPARE_BYTES = 2 }; /* libcsv holds the closing quote, and wants room beyond it */
    csv_init(&split.parser, CSV_EMPTY_IS_NULL);
    csv_set_delim(&split.parser, (unsigned char)split.delimiter);
    csv_set_blk_size(&split.parser, SNUG_MAX_CELL_BYTES + SPARE_BYTES);
    csv_set_realloc_func(&split.parser, allocate_cell);
    csv_set_free_func(&split.parser, snug_free);
    const snug_status status = visit_all(&split, visit, context);
    csv_free(&split.parser);
    snug_labels_clear(&split.row.cells);
    return status;
}

snug_status snug_visit_rows(snug_bytes text, snug_place from, char delimiter,
                            snug_row_visitor visit, void *context) {
    return run((splitter){.text = text, .next = from, .delimiter = delimiter}, visit, context);
}

snug_status snug_visit_comments(snug_bytes text, snug_place from, char delimiter,
                                snug_row_visitor visit, void *context) {
    if (!memchr(text.data + from.offset, '#', (size_t)(text.size - from.offset))) return SNUG_OK;
    return run(
        (splitter){.text = text, .next = from, .delimiter = delimiter, .wants_comments = true},
        visit, context);
}

#endif
