#include "text.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <stdbool.h>
#include <stdlib.h>

typedef struct character {
    uint32_t code;
    int bytes;
    bool valid;
} character;

static character next_character(const char *text) {
    static const uint32_t lowest_code[] = {[2] = 0x80, [3] = 0x800, [4] = 0x10000};
    const character invalid = {.code = 0xFFFD, .bytes = 1, .valid = false};
    const unsigned char *bytes = (const unsigned char *)text;
    if (bytes[0] < 0x80) return (character){bytes[0], 1, true};
    if (bytes[0] < 0xC0 || bytes[0] > 0xF4) return invalid;

    const int length = bytes[0] < 0xE0 ? 2 : bytes[0] < 0xF0 ? 3 : 4;
    uint32_t code = bytes[0] & (0x7FU >> length);
    for (int i = 1; i < length; i++) {
        if ((bytes[i] & 0xC0) != 0x80) return invalid;
        code = code << 6 | (bytes[i] & 0x3FU);
    }
    const bool surrogate = code >= 0xD800 && code <= 0xDFFF;
    if (code < lowest_code[length] || code > 0x10FFFF || surrogate) return invalid;
    return (character){code, length, true};
}

/* Besides the C0 and C1 controls: line separators, and the marks that reorder what follows. */
static bool needs_escape(character c) {
    return !c.valid || c.code < 0x20 || (c.code >= 0x7F && c.code <= 0x9F) ||
           (c.code >= 0x2028 && c.code <= 0x202E) || (c.code >= 0x2066 && c.code <= 0x2069);
}

/* Prints the first character, and returns the text after it. */
static const char *print_character(FILE *stream, const char *text) {
    const character c = next_character(text);
    for (int i = 0; i < c.bytes; i++, text++) {
        fprintf(stream, needs_escape(c) ? "\\x%02x" : "%c", (unsigned char)*text);
    }
    return text;
}

void print_text(FILE *stream, const char *text) {
    while (*text) text = print_character(stream, text);
}

/* The blanks that an expression may hold, and that a terminal would not show one column wide. */
static bool is_odd_blank(character c) {
    return c.code == '\t' || c.code == '\n' || c.code == '\r' || c.code == 0x200B ||
           c.code == 0xFEFF;
}

void print_caret(FILE *stream, const char *text, int64_t column) {
    enum { MOST_BEFORE = 48, MOST_AFTER = 20 };
    const int64_t first = column > MOST_BEFORE ? column - MOST_BEFORE : 1;
    const int margin = fprintf(stream, "  %s", first > 1 ? "..." : "");
    for (int64_t at = 1; *text && at <= first + MOST_BEFORE + MOST_AFTER; at++) {
        const character c = next_character(text);
        if (at >= first) print_character(stream, is_odd_blank(c) ? " " : text);
        text += c.bytes;
    }
    fprintf(stream, "%s\n%*s^\n", *text ? "..." : "", margin + (int)(column - first), "");
}

void print_json_string(FILE *stream, const char *text) {
    if (!text) {
        fputs("null", stream);
        return;
    }
    fputc('"', stream);
    while (*text) {
        const character c = next_character(text);
        if (needs_escape(c) || c.code == '"' || c.code == '\\') {
            fprintf(stream, "\\u%04" PRIx32, c.code);
        } else {
            fwrite(text, 1, c.bytes, stream);
        }
        text += c.bytes;
    }
    fputc('"', stream);
}

void print_number(FILE *stream, double value) {
    if (fabs(value) <= 0x1p53 && value == trunc(value)) {
        fprintf(stream, "%" PRId64, (int64_t)value);
        return;
    }
    char digits[32];
    for (int precision = DBL_DIG; precision <= DBL_DECIMAL_DIG; precision++) {
        snprintf(digits, sizeof digits, "%.*g", precision, value);
        if (strtod(digits, NULL) == value) break;
    }
    fputs(digits, stream);
}
