/* Outlines the first rows of a table. */
#include "io/table_plan.h"

#ifdef SNUG_WITH_LIBCSV

enum { ENOUGH_BYTES = 1 << 20, FEWEST_ROWS = 16, FIRST_YEAR = 1800, LAST_YEAR = 2200 };

static void outline_numbers(const snug_row *row, snug_outline *outline) {
    bool from_zero = true, years = true;
    uint64_t count = 0, previous = 0;
    for (int64_t column = row->filled_from; column < row->filled_to; column++) {
        const char *text = snug_cell_at(row, column);
        if (snug_cell_kind_of(text) != SNUG_CELL_NUMBER) continue;
        snug_numeral numeral;
        uint64_t value = 0;
        const bool is_natural = snug_numeral_parse(text, '.', &numeral) && numeral.written_whole &&
                                !numeral.negative && snug_numeral_magnitude(&numeral, &value);
        outline->has_fraction |= strpbrk(text, ".,") != NULL;
        from_zero &= is_natural && value == count++;
        years &= is_natural && value > previous && value >= FIRST_YEAR && value <= LAST_YEAR;
        previous = value;
    }
    outline->counts_from_zero = from_zero && outline->count[SNUG_CELL_NUMBER] > 0;
    outline->lists_years = years && outline->count[SNUG_CELL_NUMBER] > 0;
}

static snug_status add_outline(void *context, const snug_row *row, bool *enough) {
    snug_sample *sample = context;
    snug_outline *outline = &sample->rows[sample->count++];
    const char *last = snug_cell_at(row, snug_max(row->filled_to - 1, 0));
    *outline = (snug_outline){.place = row->place,
                              .cells = row->cells.count,
                              .filled_from = row->filled_from,
                              .filled_to = row->filled_to,
                              .first_kind = snug_cell_kind_of(snug_cell_at(row, row->filled_from)),
                              .last_kind = snug_cell_kind_of(last),
                              .starts_quoted = row->starts_quoted,
                              .ends_quoted = row->ends_quoted};
    outline->ends_with_comma_number = outline->last_kind == SNUG_CELL_NUMBER && strchr(last, ',');
    for (int64_t column = 0; column < row->cells.count; column++)
        outline->count[snug_cell_kind_of(snug_cell_at(row, column))]++;
    outline_numbers(row, outline);

    const int64_t bytes = row->end_offset - sample->rows[0].place.offset;
    const bool is_long = bytes > ENOUGH_BYTES && sample->count >= FEWEST_ROWS;
    *enough = is_long || sample->count == SNUG_SAMPLE_ROWS;
    return SNUG_OK;
}

snug_status snug_sample_rows(snug_bytes text, char delimiter, snug_sample *sample) {
    sample->count = 0;
    return snug_visit_rows(text, snug_first_place(text), delimiter, add_outline, sample);
}

#endif
