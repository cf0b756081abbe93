#include "io/lines.h"

#include <stdio.h>
#include <strings.h>

enum { BYTES_BETWEEN_REPORTS = 1 << 16, SHOWN_WORD_BYTES = 40 };

static bool is_blank(uint8_t c) { return c == ' ' || c == '\t'; }
static bool is_line_end(uint8_t c) { return c == '\n' || c == '\r'; }

static snug_bytes trimmed(snug_bytes text) {
    while (text.size > 0 && is_blank(text.data[0])) snug_bytes_take(&text, 1);
    while (text.size > 0 && is_blank(text.data[text.size - 1])) text.size--;
    return text;
}

snug_lines snug_lines_start(snug_bytes text, const snug_run *run) {
    if (snug_bytes_start_with(text, SNUG_BYTE_ORDER_MARK))
        snug_bytes_take(&text, strlen(SNUG_BYTE_ORDER_MARK));
    return (snug_lines){.rest = text, .gauge = {.run = run, .total_bytes = (double)text.size}};
}

bool snug_lines_next(snug_lines *lines) {
    snug_bytes *rest = &lines->rest;
    const int64_t before = rest->size;
    for (lines->line.size = 0; lines->line.size == 0 && rest->size > 0; lines->number++) {
        int64_t length = 0;
        while (length < rest->size && !is_line_end(rest->data[length])) length++;
        lines->line = trimmed(snug_bytes_take(rest, length));
        snug_bytes_take(rest, snug_bytes_start_with(*rest, "\r\n") ? 2 : snug_min(rest->size, 1));
    }
    lines->unreported_bytes += before - rest->size;
    return lines->line.size > 0;
}

snug_status snug_lines_report(snug_lines *lines) {
    const int64_t bytes = lines->unreported_bytes;
    if (bytes == 0 || (bytes < BYTES_BETWEEN_REPORTS && lines->rest.size > 0)) return SNUG_OK;
    lines->unreported_bytes = 0;
    return snug_gauge_advance(&lines->gauge, bytes);
}

snug_status snug_blame_line(const snug_lines *lines, snug_status status) {
    if (status == SNUG_OK || status == SNUG_CANCELLED) return status;
    return SNUG_FAIL(status, "line %lld: %s", lines->number, snug_error());
}

static bool parts_words(uint8_t c, char delimiter) {
    return delimiter == ' ' ? is_blank(c) : c == (uint8_t)delimiter;
}

bool snug_next_word(snug_bytes *line, char delimiter, snug_bytes *word) {
    if (delimiter == ' ') *line = trimmed(*line);
    int64_t length = 0;
    while (length < line->size && !parts_words(line->data[length], delimiter)) length++;
    const bool has_word = line->size > 0;
    *word = trimmed(snug_bytes_take(line, length));
    snug_bytes_take(line, snug_min(line->size, 1));
    return has_word;
}

bool snug_word_is(snug_bytes word, const char *text) {
    return word.size == (int64_t)strlen(text) && snug_bytes_start_with(word, text);
}

snug_shown snug_show_word(snug_bytes word) {
    char text[SHOWN_WORD_BYTES + sizeof "..."];
    snprintf(text, sizeof text, "%.*s%s", (int)snug_min(word.size, SHOWN_WORD_BYTES),
             (const char *)word.data, word.size > SHOWN_WORD_BYTES ? "..." : "");
    return snug_show(text);
}

static bool is_plain_number(const char *text, int64_t length, char decimal) {
    const char allowed[] = {decimal, 'e', 'E', '+', '-', '\0'};
    int64_t plain = 0;
    while (text[plain] &&
           ((text[plain] >= '0' && text[plain] <= '9') || strchr(allowed, text[plain])))
        plain++;
    if (plain == length) return length > 0;
    const char *name = text + plain;
    return (int64_t)strlen(text) == length &&
           (strcasecmp(name, "nan") == 0 || strncasecmp(name, "inf", strlen("inf")) == 0);
}

snug_status snug_word_numeral(snug_bytes word, char decimal, snug_numeral *numeral) {
    char text[SNUG_MAX_CELL_DIGITS];
    const int64_t length = snug_min(word.size, sizeof text - 1);
    memcpy(text, word.data, (size_t)length);
    text[length] = '\0';
    if (is_plain_number(text, word.size, decimal) && snug_numeral_parse(text, decimal, numeral))
        return SNUG_OK;
    return SNUG_FAIL(SNUG_ERROR_FORMAT, "'%s' is not a number", snug_show_word(word).text);
}
