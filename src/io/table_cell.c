#include "io/table_cell.h"

#include "snug/number.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#define NO_BREAK_SPACE "\xC2\xA0"

/* Each list ends with NULL, and letters are in lower case. */
static const char *const blanks[] = {" ", "\t", NO_BREAK_SPACE, NULL};
static const char *const minus_signs[] = {"-", "\xE2\x88\x92", NULL};
static const char *const group_marks[] = {
    ",", ".", " ", "'", NO_BREAK_SPACE, "\xE2\x80\xAF", "\xE2\x80\x89", "\xE2\x80\x99", NULL};
static const char *const currencies[] = {"\xE2\x82\xAC", "\xC2\xA3", "\xC2\xA5", NULL};
static const char *const missing_words[] = {"na", "n/a", "#n/a", "<na>", "null", "none", NULL};
static const char *const infinities[] = {"infinity", "inf", NULL};

static bool is_digit(char c) { return c >= '0' && c <= '9'; }
static int lower(char c) { return c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c; }
static bool is_punctuation(char c) {
    return c >= ' ' && c <= '~' && !is_digit(c) && (lower(c) < 'a' || lower(c) > 'z');
}

/* Each of these moves past what it names, if that comes next. */

static bool skip(const char **text, const char *word) {
    const char *at = *text;
    for (; *word; word++, at++)
        if (lower(*at) != *word) return false;
    *text = at;
    return true;
}

static const char *skip_any(const char **text, const char *const *words) {
    while (*words && !skip(text, *words)) words++;
    return *words;
}

static void skip_blanks(const char **text) {
    while (skip_any(text, blanks)) continue;
}

/* Returns whether it was a minus. */
static bool skip_sign(const char **text) { return !skip(text, "+") && skip_any(text, minus_signs); }

static size_t count_digits(const char *text) {
    size_t count = 0;
    while (is_digit(text[count])) count++;
    return count;
}

/* Returns how many there were. Too many leave the text at a digit, which no number ends with. */
static int64_t take_digits(const char **text, snug_numeral *numeral) {
    const char *start = *text;
    for (; is_digit(**text) && numeral->length < SNUG_MAX_CELL_DIGITS; ++*text)
        if (numeral->length > 0 || **text != '0') numeral->digits[numeral->length++] = **text;
    return *text - start;
}

/* The thousands after the first group, all with one mark. */
static void take_groups(const char **text, char decimal, snug_numeral *numeral) {
    const char *at = *text, *mark = skip_any(&at, group_marks);
    if (!mark || mark[0] == decimal) return;
    for (at = *text; skip(&at, mark) && count_digits(at) == 3; *text = at)
        take_digits(&at, numeral);
}

static void take_exponent(const char **text, snug_numeral *numeral) {
    enum { BEYOND_ANY_DOUBLE = 1000000 };
    const char *at = *text;
    if (!skip(&at, "e")) return;
    const bool negative = skip_sign(&at);
    if (!is_digit(*at)) return;
    int64_t exponent = 0;
    for (; is_digit(*at); at++) exponent = snug_min(10 * exponent + (*at - '0'), BEYOND_ANY_DOUBLE);
    numeral->exponent += negative ? -exponent : exponent;
    numeral->written_whole = false;
    *text = at;
}

static bool take_finite(const char **text, char decimal, snug_numeral *numeral) {
    const int64_t before = take_digits(text, numeral);
    if (before >= 1 && before <= 3 && before == numeral->length)
        take_groups(text, decimal, numeral);
    if (**text == decimal && (decimal == '.' || is_digit((*text)[1]))) {
        ++*text;
        numeral->exponent = -take_digits(text, numeral);
        numeral->written_whole = false;
    }
    if (before == 0 && numeral->exponent == 0) return false;
    take_exponent(text, numeral);
    return true;
}

static bool set_special(snug_numeral *numeral, double value) {
    numeral->special = value;
    numeral->written_whole = false;
    return numeral->is_special = true;
}

static bool take_number(const char **text, char decimal, snug_numeral *numeral) {
    numeral->is_special = false;
    numeral->written_whole = true;
    numeral->exponent = numeral->length = 0;
    numeral->negative = false;
    if (is_digit(**text)) return take_finite(text, decimal, numeral);
    if (skip(text, "false")) return true;
    if (skip(text, "true")) return take_digits(&(const char *){"1"}, numeral);
    numeral->negative = skip_sign(text);
    if (skip(text, "nan")) return set_special(numeral, NAN);
    if (skip_any(text, infinities))
        return set_special(numeral, numeral->negative ? -INFINITY : INFINITY);
    return take_finite(text, decimal, numeral);
}

static bool is_blank(const char *text) {
    skip_blanks(&text);
    return *text == '\0';
}

static bool is_missing(const char *text) {
    skip_blanks(&text);
    skip_any(&text, missing_words);
    return is_blank(text);
}

bool snug_numeral_parse(const char *text, char decimal, snug_numeral *numeral) {
    const char *at = text;
    skip_blanks(&at);
    const bool is_number = take_number(&at, decimal, numeral) && is_blank(at);
    numeral->digits[numeral->length] = '\0';
    return is_number || (is_missing(text) && set_special(numeral, snug_f64_from_bits(SNUG_NA_F64)));
}

/* Where the digits and the power of ten are both exact, one operation rounds correctly. For an f32,
 * doing that operation in f64 first changes nothing. */
static bool round_quickly(const snug_numeral *numeral, bool single, double *magnitude) {
    static const double powers[] = {1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,
                                    1e8,  1e9,  1e10, 1e11, 1e12, 1e13, 1e14, 1e15,
                                    1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22};
    const int64_t power = llabs(numeral->exponent);
    if (numeral->length > (single ? 7 : 15) || power > (single ? 10 : 22)) return false;
    int64_t digits = 0;
    for (int i = 0; i < numeral->length; i++) digits = 10 * digits + (numeral->digits[i] - '0');
    const double value =
        numeral->exponent < 0 ? (double)digits / powers[power] : (double)digits * powers[power];
    *magnitude = single ? (float)value : value;
    return true;
}

static double round_slowly(const snug_numeral *numeral, bool single) {
    /* With no decimal mark, every locale reads it alike. */
    char text[SNUG_MAX_CELL_DIGITS + 32];
    snprintf(text, sizeof text, "0%se%lld", numeral->digits, (long long)numeral->exponent);
    return single ? strtof(text, NULL) : strtod(text, NULL);
}

double snug_numeral_round(const snug_numeral *numeral, bool single) {
    if (numeral->is_special) return numeral->special;
    double magnitude;
    if (!round_quickly(numeral, single, &magnitude)) magnitude = round_slowly(numeral, single);
    return numeral->negative ? -magnitude : magnitude;
}

bool snug_numeral_magnitude(const snug_numeral *numeral, uint64_t *magnitude) {
    *magnitude = 0;
    if (numeral->is_special) return false;
    if (numeral->length == 0) return true;
    const int64_t whole_digits = numeral->length + numeral->exponent;
    for (int64_t i = snug_max(whole_digits, 0); i < numeral->length; i++)
        if (numeral->digits[i] != '0') return false;
    for (int64_t i = 0; i < whole_digits; i++) {
        const int digit = i < numeral->length ? numeral->digits[i] - '0' : 0;
        if (__builtin_mul_overflow(*magnitude, 10, magnitude) ||
            __builtin_add_overflow(*magnitude, digit, magnitude))
            return false;
    }
    return true;
}

bool snug_numeral_i64(const snug_numeral *numeral, int64_t *integer) {
    uint64_t magnitude;
    if (!snug_numeral_magnitude(numeral, &magnitude) || magnitude > INT64_MAX) return false;
    *integer = numeral->negative ? -(int64_t)magnitude : (int64_t)magnitude;
    return true;
}

bool snug_starts_with_error_value(const char *text, size_t length) {
    static const char *const errors[] = {"#N/A",  "#DIV/0!", "#VALUE!", "#REF!",
                                         "#NUM!", "#NAME?",  "#NULL!"};
    for (size_t i = 0; i < SNUG_COUNT_OF(errors); i++)
        if (length >= strlen(errors[i]) && memcmp(text, errors[i], strlen(errors[i])) == 0)
            return true;
    return false;
}

/* Signs alone, or one number between signs and a unit. */
static bool is_spoiled(const char *text, char decimal) {
    do {
        while (is_punctuation(*text)) text++;
    } while (skip_any(&text, currencies));
    if (!is_digit(*text)) return *text == '\0';
    snug_numeral numeral;
    take_number(&text, decimal, &numeral);
    return !strpbrk(text, "0123456789");
}

snug_cell_kind snug_cell_kind_of(const char *text) {
    snug_numeral numeral;
    if (is_missing(text)) return SNUG_CELL_MISSING;
    if (snug_numeral_parse(text, '.', &numeral) || snug_numeral_parse(text, ',', &numeral))
        return SNUG_CELL_NUMBER;
    const bool spoiled = is_spoiled(text, '.') || is_spoiled(text, ',') ||
                         snug_starts_with_error_value(text, strlen(text));
    return spoiled ? SNUG_CELL_SPOILED : SNUG_CELL_WORD;
}
