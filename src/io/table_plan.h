/* Works out how a table is written. What the caller's options state is not guessed. */
#ifndef SNUG_IO_TABLE_PLAN_H
#define SNUG_IO_TABLE_PLAN_H

#include "io/table_cell.h"
#include "io/table_rows.h"

enum { SNUG_NO_LABELS = -1 };

typedef struct {
    snug_bytes text;
    char delimiter, decimal;
    int64_t decimal_line; /* the line that showed the decimal mark, or 0 */
    bool has_header;
    bool header_is_short;     /* it has no cell above the labels, as R's write.table has it */
    bool header_marks_labels; /* by an empty cell above them, or none */
    snug_place header, body;
    int64_t first, end;   /* the columns in use; the cells around them are empty */
    int64_t label_column; /* `first`, `end - 1` or SNUG_NO_LABELS */
} snug_table_plan;

snug_status snug_plan_table(snug_bytes text, const snug_open_options *options,
                            snug_table_plan *plan);

/* ---- Between the steps of planning ---- */

enum { SNUG_SAMPLE_ROWS = 1000 };

/* What kinds of cell a row has. */
typedef struct {
    snug_place place;
    int64_t cells, filled_from, filled_to;
    int64_t count[SNUG_CELL_KINDS];
    snug_cell_kind first_kind, last_kind; /* of the filled range */
    bool starts_quoted, ends_quoted;
    bool ends_with_comma_number; /* which needs its quotes even as a number */
    bool has_fraction;
    /* Its numbers are whole and rise: from 0 in steps of 1, or all within the range of years. */
    bool counts_from_zero, lists_years;
} snug_outline;

/* The first rows of a table. */
typedef struct {
    snug_outline rows[SNUG_SAMPLE_ROWS];
    int64_t count;
} snug_sample;

/* Whether a row may hold values, unlike a title or a header of words. */
static inline bool snug_outline_has_values(const snug_outline *row) {
    return row->count[SNUG_CELL_NUMBER] > 0 || row->count[SNUG_CELL_WORD] == 0;
}

/* Whether all there is, is a list of names: a table with no rows. */
static inline bool snug_sample_is_header_alone(const snug_sample *sample, char delimiter) {
    const snug_outline *row = sample->rows;
    return sample->count == 1 && delimiter != ' ' && !snug_outline_has_values(row) &&
           row->count[SNUG_CELL_WORD] > 1;
}

/* After a failure the sample holds the rows before it. */
snug_status snug_sample_rows(snug_bytes text, char delimiter, snug_sample *sample);
/* Sets the header, the body and the columns of a plan. */
snug_status snug_find_body(const snug_sample *sample, snug_header header, snug_table_plan *plan);

#endif
