/* Splits text into rows of cells, passing over comments and blank rows. */
#ifndef SNUG_IO_TABLE_ROWS_H
#define SNUG_IO_TABLE_ROWS_H

#include "io/bytes.h"
#include "io/labels.h"
#include "io/text.h"

enum { SNUG_MAX_CELL_BYTES = 1 << 16, SNUG_MAX_TABLE_COLUMNS = 1 << 24 };

/* The delimiter of a table with one column. */
#define SNUG_NO_DELIMITER '\0'

/* The start of a line. */
typedef struct {
    int64_t offset, line;
} snug_place;

typedef struct {
    snug_place place;
    int64_t end_offset;
    snug_labels cells;
    int64_t filled_from, filled_to; /* the cells outside this range are empty */
    bool starts_quoted, ends_quoted;
} snug_row;

/* Sets *enough to be shown no more rows. The row lasts until the call returns. */
typedef snug_status (*snug_row_visitor)(void *context, const snug_row *row, bool *enough);

/* The first line, after any byte-order mark. */
snug_place snug_first_place(snug_bytes text);
snug_status snug_visit_rows(snug_bytes text, snug_place from, char delimiter,
                            snug_row_visitor visit, void *context);
/* Shows only what snug_visit_rows takes for comments, each line split as if it were a row. */
snug_status snug_visit_comments(snug_bytes text, snug_place from, char delimiter,
                                snug_row_visitor visit, void *context);

static inline const char *snug_cell_at(const snug_row *row, int64_t column) {
    return column < row->cells.count ? snug_labels_get(&row->cells, column) : "";
}

/* Puts the line, the column and the cell's text before the message. Returns a failure. */
snug_status snug_blame_cell(const snug_row *row, int64_t column);

#endif
