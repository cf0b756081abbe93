/* Tells a table's title, header and label column from its values. */
#include "io/table_plan.h"

#ifdef SNUG_WITH_LIBCSV

/* Rows from `begin` up to `end`. */
typedef struct {
    const snug_outline *begin, *end;
} row_range;

static long long line_of(const snug_outline *row) { return row->place.line; }

/* The commonest count of cells in rows with values; the earliest, if several are as common. */
static int64_t usual_cells(row_range rows) {
    int64_t usual = 0, most = 0;
    for (const snug_outline *row = rows.begin; row < rows.end; row++) {
        int64_t votes = 0;
        for (const snug_outline *other = row; other < rows.end; other++)
            if (other->cells == row->cells && snug_outline_has_values(other))
                votes += other->count[SNUG_CELL_WORD] == 0 ? 2 : 1; /* titles have numbers too */
        if (votes > most) usual = row->cells, most = votes;
    }
    return usual;
}

/* ---- Columns ---- */

static void include_columns(const snug_outline *row, snug_table_plan *plan) {
    plan->first = snug_min(plan->first, row->filled_from);
    plan->end = snug_max(plan->end, snug_max(row->filled_to, 1));
}

/* The kind of a row's cell in the plan's first or last column. */
static snug_cell_kind kind_at(const snug_outline *row, int64_t column) {
    if (column == row->filled_from) return row->first_kind;
    return column == row->filled_to - 1 ? row->last_kind : SNUG_CELL_MISSING;
}

static int64_t count_kind(row_range rows, int64_t column, snug_cell_kind kind) {
    int64_t count = 0;
    for (const snug_outline *row = rows.begin; row < rows.end; row++)
        count += kind_at(row, column) == kind;
    return count;
}

/* Names in the first column may be numbers here and there. The last must have none. */
static int64_t find_label_column(row_range rows, const snug_table_plan *plan) {
    const int64_t first = plan->first, last = plan->end - 1;
    if (first == last) return SNUG_NO_LABELS;
    if (count_kind(rows, first, SNUG_CELL_WORD) > count_kind(rows, first, SNUG_CELL_NUMBER))
        return first;
    if (count_kind(rows, last, SNUG_CELL_WORD) > count_kind(rows, last, SNUG_CELL_SPOILED) &&
        count_kind(rows, last, SNUG_CELL_NUMBER) == 0)
        return last;
    return SNUG_NO_LABELS;
}

static void find_columns(row_range rows, snug_table_plan *plan) {
    plan->first = rows.begin->cells;
    plan->end = 0;
    for (const snug_outline *row = rows.begin; row < rows.end; row++)
        if (row->cells == rows.begin->cells) include_columns(row, plan);
    plan->label_column = find_label_column(rows, plan);
}

/* How many of a row's cells of one kind are outside the label column. */
static int64_t count_among_values(const snug_outline *row, snug_cell_kind kind,
                                  const snug_table_plan *plan) {
    const bool is_label =
        plan->label_column != SNUG_NO_LABELS && kind_at(row, plan->label_column) == kind;
    return row->count[kind] - is_label;
}

/* ---- The header ---- */

static bool is_short_header(const snug_outline *row, const snug_outline *values,
                            const snug_table_plan *plan) {
    const bool has_row_names = plan->label_column == 0 ||
                               (values->starts_quoted && !values->ends_quoted && row->ends_quoted);
    return has_row_names && row->cells == plan->end - 1 && row->cells < values->cells;
}

static bool names_columns(const snug_outline *row, const snug_outline *values,
                          const snug_table_plan *plan) {
    if (snug_outline_has_values(row)) return false;
    if (is_short_header(row, values, plan)) return true;
    const bool is_padded_title = row->filled_to == plan->first + 1 && row->filled_to < plan->end;
    return row->cells >= plan->end && row->filled_to <= values->cells && !is_padded_title &&
           count_among_values(row, SNUG_CELL_WORD, plan) > 0;
}

static bool has_empty_corner(const snug_outline *row, const snug_table_plan *plan) {
    return row->filled_from == plan->first + 1;
}

static void take_header(const snug_outline *row, const snug_outline *values,
                        snug_table_plan *plan) {
    plan->has_header = true;
    plan->header = row->place;
    plan->header_is_short = is_short_header(row, values, plan);
    plan->header_marks_labels = plan->header_is_short || has_empty_corner(row, plan);
    if (plan->header_is_short) {
        plan->first = plan->label_column = 0;
        return;
    }
    if (has_empty_corner(row, plan)) plan->label_column = plan->first;
    include_columns(row, plan);
}

/* Whether the form of a row of numbers shows that they name the columns. */
static bool is_marked_as_header(const snug_outline *row, const snug_outline *next,
                                const snug_table_plan *plan) {
    const bool alone_quoted = row->starts_quoted && row->ends_quoted && !next->ends_quoted &&
                              !row->ends_with_comma_number && next->filled_to == row->filled_to;
    const bool is_named = row->counts_from_zero || row->lists_years ||
                          count_among_values(row, SNUG_CELL_WORD, plan) > 0;
    return alone_quoted || (has_empty_corner(row, plan) && is_named);
}

/* Why a first row with numbers in it may be a header, or NULL. */
static const char *doubt_about(const snug_outline *row, const snug_outline *next,
                               const snug_table_plan *plan) {
    const int64_t text = count_among_values(row, SNUG_CELL_WORD, plan) +
                         count_among_values(row, SNUG_CELL_SPOILED, plan);
    const int64_t next_text = count_among_values(next, SNUG_CELL_WORD, plan) +
                              count_among_values(next, SNUG_CELL_SPOILED, plan);
    const bool is_labelled = plan->label_column != SNUG_NO_LABELS;
    const bool several = row->count[SNUG_CELL_NUMBER] > 1;
    if (text > 0 && next_text == 0) return "some of its cells are text";
    if (has_empty_corner(row, plan) && !has_empty_corner(next, plan))
        return "its first cell is empty";
    if (several && row->counts_from_zero && next->has_fraction) return "it counts up from 0";
    if (several && row->lists_years && !next->lists_years && (is_labelled || next->has_fraction))
        return "it seems to list years";
    return NULL;
}

/* With no header of words above it, the body's first row may still be one. */
static snug_status judge_first_row(row_range *body, snug_header header, snug_table_plan *plan) {
    const snug_outline *row = body->begin, *next = row + 1;
    if (header == SNUG_HEADER_NO || (next == body->end && header == SNUG_HEADER_AUTO))
        return SNUG_OK;
    if (next == body->end)
        return SNUG_FAIL(SNUG_ERROR_FORMAT, "the table has no rows below its header on line %lld",
                         line_of(row));
    if (header == SNUG_HEADER_YES || is_marked_as_header(row, next, plan)) {
        body->begin = next;
        if (row->cells == next->cells) plan->label_column = find_label_column(*body, plan);
        take_header(row, next, plan);
        return SNUG_OK;
    }
    const char *doubt = doubt_about(row, next, plan);
    if (!doubt) return SNUG_OK;
    return SNUG_FAIL(SNUG_ERROR_FORMAT,
                     "line %lld may be a header or a row of values, since %s: say which with "
                     "--header or --no-header",
                     line_of(row), doubt);
}

/* ---- Titles ---- */

static bool is_label_and_values(const snug_outline *row, const snug_table_plan *plan) {
    return plan->label_column != SNUG_NO_LABELS && row->cells > 1 &&
           count_among_values(row, SNUG_CELL_WORD, plan) == 0;
}

/* Moves the body's start up over rows that are no title, though they lack numbers or cells. */
static snug_status find_titles(const snug_outline *top, row_range *body, snug_header header,
                               const snug_table_plan *plan) {
    for (const snug_outline *row = top; row < body->begin; row++) {
        const bool is_values = row->count[SNUG_CELL_WORD] == 0 || is_label_and_values(row, plan);
        if (is_values && row->filled_to == 1 && row->first_kind == SNUG_CELL_WORD)
            return SNUG_FAIL(SNUG_ERROR_FORMAT,
                             "line %lld may be a title or a row with no values: start it with #, "
                             "or write NA in its cells",
                             line_of(row));
        if (is_values) body->begin = row;
    }
    if (body->begin == top || header == SNUG_HEADER_NO) return SNUG_OK;
    const snug_outline *above = body->begin - 1;
    const bool is_list = plan->delimiter != ' ' && above->filled_to - above->filled_from > 1;
    if (!is_list || (header == SNUG_HEADER_AUTO && above->count[SNUG_CELL_NUMBER] > 0))
        return SNUG_OK;
    return SNUG_FAIL(SNUG_ERROR_FORMAT,
                     "line %lld has %lld cells but line %lld has %lld: mend the header or, if it "
                     "is a title, pass --no-header",
                     line_of(above), (long long)above->cells, line_of(body->begin),
                     (long long)body->begin->cells);
}

/* Lines such as "Year,2024" pass for values, until a row of words follows that is longer than they
 * are, or that is above rows with no label. */
static const snug_outline *skip_settings(row_range rows) {
    int64_t longest = 0;
    for (const snug_outline *row = rows.begin; row + 1 < rows.end; row++) {
        const bool is_lone_first_cell = row == rows.begin && row->filled_to == 1;
        if (row->first_kind != SNUG_CELL_WORD && !is_lone_first_cell) break;
        const bool is_words = !snug_outline_has_values(row) && row->last_kind == SNUG_CELL_WORD;
        const bool tops_numbers =
            row == rows.begin + 1 && row->filled_to > 1 && row[1].count[SNUG_CELL_WORD] == 0;
        if (is_words && row > rows.begin && (row->filled_to > longest || tops_numbers)) return row;
        longest = snug_max(longest, row->filled_to);
    }
    return rows.begin;
}

/* Under another header, a label beside words is as likely to be a row with faulty values. */
static snug_status check_only_header(const snug_outline *top, const snug_outline *names,
                                     const snug_outline *values, const snug_table_plan *plan) {
    if (names == top || plan->label_column == SNUG_NO_LABELS || plan->delimiter == ' ' ||
        kind_at(names, plan->label_column) != SNUG_CELL_WORD || names[-1].cells != names->cells ||
        names[-1].filled_to != names->filled_to || !names_columns(names - 1, values, plan))
        return SNUG_OK;
    return SNUG_FAIL(SNUG_ERROR_FORMAT,
                     "line %lld has text for values, or is a second header: write NA for a missing "
                     "value, or take it as the header with --header",
                     line_of(names));
}

static snug_status blame_first_cell(void *context, const snug_row *row, bool *enough) {
    (void)context;
    *enough = true;
    return snug_blame_cell(row, row->filled_from);
}

static bool fills_columns(const snug_outline *row, const snug_outline *names,
                          const snug_table_plan *plan) {
    const int64_t filled = row->cells - row->count[SNUG_CELL_MISSING];
    return row->filled_to == snug_max(names->filled_to, plan->end) &&
           row->filled_from <= plan->first + 1 && filled == row->filled_to - row->filled_from;
}

/* A title that fills the columns may be the header, and `names` a row of faulty values. */
static snug_status check_titles(const snug_outline *top, const snug_outline *names,
                                const snug_table_plan *plan) {
    for (const snug_outline *row = top; row < names; row++) {
        if (!fills_columns(row, names, plan)) continue;
        snug_set_error("may be in the header or, if line %lld is the header, in a row of values: "
                       "write NA for a missing value, start a title or units with #, or take line "
                       "%lld as the header with --header",
                       line_of(row), line_of(names));
        return snug_visit_rows(plan->text, names->place, plan->delimiter, blame_first_cell, NULL);
    }
    return SNUG_OK;
}

static void take_header_alone(const snug_outline *names, snug_table_plan *plan) {
    plan->end = names->filled_to;
    plan->label_column = SNUG_NO_LABELS;
    take_header(names, names, plan);
    plan->body = (snug_place){.offset = plan->text.size};
}

/* The nearest header of words above the values, or NULL. */
static const snug_outline *find_header(const snug_outline *top, const snug_outline *values,
                                       const snug_table_plan *plan) {
    for (const snug_outline *row = values; row > top;)
        if (names_columns(--row, values, plan)) return row;
    return NULL;
}

snug_status snug_find_body(const snug_sample *sample, snug_header header, snug_table_plan *plan) {
    const snug_outline *top = sample->rows;
    if (header != SNUG_HEADER_NO && snug_sample_is_header_alone(sample, plan->delimiter)) {
        take_header_alone(top, plan);
        return SNUG_OK;
    }
    row_range body = {top, top + sample->count};
    body.begin = skip_settings(body);
    const int64_t cells = usual_cells(body);
    if (cells == 0)
        return SNUG_FAIL(SNUG_ERROR_FORMAT,
                         "there is no row of numbers%s: is --delimiter needed, or wrong?",
                         sample->count == SNUG_SAMPLE_ROWS ? " near the top" : "");
    while (body.begin->cells != cells || !snug_outline_has_values(body.begin)) body.begin++;
    find_columns(body, plan);

    const snug_outline *names = find_header(top, body.begin, plan);
    if (names) {
        if (header == SNUG_HEADER_AUTO) SNUG_TRY(check_only_header(top, names, body.begin, plan));
        if (header == SNUG_HEADER_AUTO) SNUG_TRY(check_titles(top, names, plan));
        if (header != SNUG_HEADER_NO) take_header(names, body.begin, plan);
        body.begin = names + 1;
    } else {
        SNUG_TRY(find_titles(top, &body, header, plan));
        SNUG_TRY(judge_first_row(&body, header, plan));
    }
    plan->body = body.begin->place;
    return SNUG_OK;
}

#endif
