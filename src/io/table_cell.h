/* What the text of one cell means. Nothing here depends on the locale. */
#ifndef SNUG_IO_TABLE_CELL_H
#define SNUG_IO_TABLE_CELL_H

#include "core/base.h"

/* The exact value of any double has fewer. */
enum { SNUG_MAX_CELL_DIGITS = 1100 };

typedef enum {
    SNUG_CELL_MISSING, /* empty, or NA */
    SNUG_CELL_NUMBER,
    SNUG_CELL_SPOILED, /* stands where a number would: 5%, $3, 12 kg, ?, #DIV/0! */
    SNUG_CELL_WORD,    /* anything else, dates included */
    SNUG_CELL_KINDS
} snug_cell_kind;

/* digits * 10^exponent, or a special value. */
typedef struct {
    bool is_special; /* NA, NaN or an infinity, which is in `special` */
    double special;
    bool negative;
    bool written_whole; /* with no decimal mark and no exponent */
    int64_t exponent;
    int length;
    char digits[SNUG_MAX_CELL_DIGITS + 1]; /* with no leading zero, so none for 0 */
} snug_numeral;

/* False unless the text is a number with this decimal mark, or a missing value. */
bool snug_numeral_parse(const char *text, char decimal, snug_numeral *numeral);
/* The nearest f32 if `single`, else the nearest f64. */
double snug_numeral_round(const snug_numeral *numeral, bool single);
/* False unless it is whole and its magnitude fits 64 bits. */
bool snug_numeral_magnitude(const snug_numeral *numeral, uint64_t *magnitude);
/* False unless it is whole and its magnitude fits 63 bits. */
bool snug_numeral_i64(const snug_numeral *numeral, int64_t *integer);

/* Either decimal mark makes a number. */
snug_cell_kind snug_cell_kind_of(const char *text);
/* Whether the text starts with a spreadsheet's error value, such as #N/A or #DIV/0!. */
bool snug_starts_with_error_value(const char *text, size_t length);

#endif
