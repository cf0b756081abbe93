/* Finds a table's delimiter and decimal mark. */
#include "io/table_plan.h"

#include "core/memory.h"

#ifdef SNUG_WITH_LIBCSV

static bool contains(snug_bytes text, char c) { return memchr(text.data, c, (size_t)text.size); }

/* ---- The delimiter ---- */

/* The share of a row's cells that are values, leaving out a label. */
static double row_score(const snug_outline *row, char delimiter) {
    const bool has_label = row->first_kind == SNUG_CELL_WORD || row->last_kind == SNUG_CELL_WORD;
    const int64_t values = row->count[SNUG_CELL_NUMBER] + row->count[SNUG_CELL_MISSING];
    /* A comma or a space may be inside a cell, and cutting there makes labels out of numbers. */
    const double doubt = has_label && (delimiter == ',' || delimiter == ' ') ? 0.01 : 0;
    return (double)values / (double)(row->cells - has_label) - doubt;
}

/* Negative if the delimiter is not between any values. */
static double sample_score(const snug_sample *sample, char delimiter) {
    if (snug_sample_is_header_alone(sample, delimiter)) return 0.01; /* less than any values */
    double total = 0;
    int64_t names = 0; /* cells in the latest row of words, which counts in favour if they fit */
    bool is_used = delimiter == SNUG_NO_DELIMITER;
    for (const snug_outline *row = sample->rows; row < sample->rows + sample->count; row++) {
        if (!snug_outline_has_values(row)) {
            names = row->cells;
            continue;
        }
        total += row_score(row, delimiter) * (names > 1 && names == row->cells ? 2 : 1);
        is_used |= row->cells > 1;
    }
    return is_used ? total / (double)snug_max(sample->count, 1) : -1;
}

/* Takes the one that leaves the most values; the earlier in the list, if two leave as many. */
static snug_status find_delimiter(snug_table_plan *plan, snug_sample *sample) {
    static const char usual[] = {'\t', ';', '|', ',', ' ', SNUG_NO_DELIMITER};
    static const char with_decimal_comma[] = {'\t', ';', '|', ' ', SNUG_NO_DELIMITER, ','};
    double best = -1;
    for (size_t i = 0; i < SNUG_COUNT_OF(usual); i++) {
        const char delimiter = (plan->decimal == ',' ? with_decimal_comma : usual)[i];
        if (delimiter != SNUG_NO_DELIMITER && !contains(plan->text, delimiter)) continue;
        /* Other faults come from the wrong delimiter, or are met again with the right one. */
        if (snug_sample_rows(plan->text, delimiter, sample) == SNUG_ERROR_MEMORY)
            return SNUG_ERROR_MEMORY;
        const double score = sample_score(sample, delimiter);
        if (score > best) best = score, plan->delimiter = delimiter;
    }
    return SNUG_OK;
}

/* ---- Commas that may be decimal marks ---- */

/* The first cell that can be read in two ways, while no other has settled the matter. */
typedef struct {
    snug_table_plan *plan;
    bool settled;
    int64_t line;
    snug_shown text;
} doubt;

static void note_doubt(doubt *found, const snug_row *row, const char *text) {
    if (found->line != 0) return;
    found->line = row->place.line;
    found->text = snug_show(text);
}

/* Shows the body's lines uncut, unless a header names several columns. Leaves `found->line` at 0 if
 * there is no doubt. */
static snug_status doubt_whole_lines(snug_row_visitor look, doubt *found) {
    const snug_table_plan *plan = found->plan;
    if (plan->has_header && !plan->header_is_short && plan->end > 1) return SNUG_OK;
    const snug_status status =
        snug_visit_rows(plan->text, plan->body, SNUG_NO_DELIMITER, look, found);
    if (status != SNUG_OK || found->settled) found->line = 0;
    return status == SNUG_ERROR_MEMORY ? status : SNUG_OK;
}

static snug_status look_for_two_columns(void *context, const snug_row *row, bool *enough) {
    doubt *found = context;
    snug_numeral numeral;
    const char *text = snug_cell_at(row, 0), *number = text;
    for (const char *at = text; *at && *at != ','; at++)
        if (*at == ' ') number = at + 1;
    *enough = found->settled = *number == ',' || !snug_numeral_parse(number, ',', &numeral);
    if (strchr(text, ',')) note_doubt(found, row, text);
    return SNUG_OK;
}

/* Fails if every line of the body may end in a number with a decimal comma: "1,5" or "a 1,5". */
static snug_status check_commas_delimit(snug_table_plan *plan) {
    doubt found = {.plan = plan};
    SNUG_TRY(doubt_whole_lines(look_for_two_columns, &found));
    if (found.line == 0) return SNUG_OK;
    return SNUG_FAIL(SNUG_ERROR_FORMAT,
                     "line %lld: '%s' may be two columns or have a decimal comma: say "
                     "which with --delimiter , or --decimal ,",
                     (long long)found.line, found.text.text);
}

/* ---- Spaces that may set off thousands ---- */

static snug_status look_for_several_numbers(void *context, const snug_row *row, bool *enough) {
    doubt *found = context;
    const char *text = snug_cell_at(row, 0);
    const snug_cell_kind kind = snug_cell_kind_of(text);
    *enough = found->settled = kind != SNUG_CELL_NUMBER && kind != SNUG_CELL_MISSING;
    if (strchr(text, ' ')) note_doubt(found, row, text);
    return SNUG_OK;
}

/* Fails if every line of the body may be one number: "1 234". */
static snug_status check_spaces_delimit(snug_table_plan *plan) {
    doubt found = {.plan = plan};
    SNUG_TRY(doubt_whole_lines(look_for_several_numbers, &found));
    if (found.line == 0) return SNUG_OK;
    return SNUG_FAIL(SNUG_ERROR_FORMAT,
                     "line %lld: '%s' may be several columns or one number: say which with "
                     "--delimiter ' ' or, for one number, --delimiter ';'",
                     (long long)found.line, found.text.text);
}

/* ---- Comments that may be rows ---- */

static snug_status refuse_if_row(void *context, const snug_row *row, bool *enough) {
    const snug_table_plan *plan = context;
    *enough = false;
    if (row->cells.count < plan->end || row->filled_to > plan->end) return SNUG_OK;
    if (plan->delimiter == ' ' && strcmp(snug_cell_at(row, 0), "#") == 0) return SNUG_OK;
    for (int64_t column = 1; column < row->filled_to; column++) {
        const char *text = snug_cell_at(row, column);
        if (!*text || snug_cell_kind_of(text) == SNUG_CELL_WORD) continue;
        snug_set_error("may start a comment or a row of the table: put a label in quotes, or "
                       "delete the line");
        return snug_blame_cell(row, 0);
    }
    return SNUG_OK;
}

/* With labels and no header, the table may begin with a label such as #ff0000. */
static snug_status check_comments(snug_table_plan *plan) {
    snug_place from = plan->label_column == 0 ? snug_first_place(plan->text) : plan->body;
    if (plan->has_header) from = plan->header;
    return snug_visit_comments(plan->text, from, plan->delimiter, refuse_if_row, plan);
}

/* ---- The decimal mark ---- */

static snug_status look_for_decimal(void *context, const snug_row *row, bool *enough) {
    doubt *found = context;
    snug_table_plan *plan = found->plan;
    for (int64_t column = row->filled_from; column < row->filled_to && !*enough; column++) {
        const char *text = snug_cell_at(row, column);
        if (column == plan->label_column || !strpbrk(text, ".,")) continue;
        snug_numeral numeral;
        const bool point = snug_numeral_parse(text, '.', &numeral);
        const bool comma = snug_numeral_parse(text, ',', &numeral);
        if (point != comma) {
            plan->decimal = point ? '.' : ',';
            plan->decimal_line = row->place.line;
            *enough = found->settled = true;
        } else if (point && (strchr(text, ',') || plan->delimiter == ';')) {
            /* Semicolons come from the places where a point sets off thousands. */
            note_doubt(found, row, text);
        }
    }
    return SNUG_OK;
}

static snug_status find_decimal(snug_table_plan *plan) {
    plan->decimal = '.';
    const bool has_marks = plan->delimiter == ','
                               ? contains(plan->text, '"')
                               : contains(plan->text, ',') || contains(plan->text, '.');
    if (!has_marks) return SNUG_OK;
    doubt found = {.plan = plan};
    SNUG_TRY(snug_visit_rows(plan->text, plan->body, plan->delimiter, look_for_decimal, &found));
    if (found.settled || found.line == 0) return SNUG_OK;
    return SNUG_FAIL(SNUG_ERROR_FORMAT,
                     "line %lld: '%s' may have a decimal mark or a thousands separator: name the "
                     "decimal mark with --decimal . or --decimal ,",
                     (long long)found.line, found.text.text);
}

/* ---- The whole plan ---- */

static snug_status fill_plan(const snug_open_options *options, snug_sample *sample,
                             snug_table_plan *plan) {
    if (!options->delimiter) SNUG_TRY(find_delimiter(plan, sample));
    SNUG_TRY(snug_sample_rows(plan->text, plan->delimiter, sample));
    SNUG_TRY(snug_find_body(sample, options->header, plan));
    SNUG_TRY(check_comments(plan));
    if (!options->delimiter && plan->delimiter == ' ') SNUG_TRY(check_spaces_delimit(plan));
    if (options->decimal) return SNUG_OK;
    if (!options->delimiter && plan->delimiter == ',') SNUG_TRY(check_commas_delimit(plan));
    return find_decimal(plan);
}

snug_status snug_plan_table(snug_bytes text, const snug_open_options *options,
                            snug_table_plan *plan) {
    *plan = (snug_table_plan){
        .text = text, .delimiter = options->delimiter, .decimal = options->decimal};
    if (options->delimiter && !strchr("\t ,;|:/!$%&*=@\\^_`~", options->delimiter))
        return SNUG_FAIL(SNUG_ERROR_UNSUPPORTED,
                         "the delimiter must be a tab, a space, or a sign that no number has");
    snug_sample *sample = snug_alloc(1, sizeof *sample);
    if (!sample) return SNUG_ERROR_MEMORY;
    const snug_status status = fill_plan(options, sample, plan);
    snug_free(sample);
    return status;
}

#endif
