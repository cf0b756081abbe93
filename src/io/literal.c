#include "io/literal.h"

#include <stdio.h>
#include <stdlib.h>

static bool is_one_of(char c, const char *set) { return c != '\0' && strchr(set, c); }

char snug_literal_peek(snug_literal *text) {
    while (text->at < text->end && is_one_of(*text->at, " \t\r\n")) text->at++;
    return (char)(text->at < text->end ? *text->at : '\0');
}

bool snug_literal_accept(snug_literal *text, const char *word) {
    snug_literal_peek(text);
    const snug_bytes rest = {(const uint8_t *)text->at, text->end - text->at};
    if (!snug_bytes_start_with(rest, word)) return false;
    text->at += strlen(word);
    return true;
}

/* ---- Strings ------------------------------------------------------------------------------- */

/* `inside` is what lies between the quotes. It never ends in the middle of a backslash's pair. */
static snug_status take_string(snug_literal *text, snug_literal *inside) {
    snug_literal_accept(text, "u"); /* from Python 2 */
    const char quote = snug_literal_peek(text);
    if (!is_one_of(quote, "'\"")) return snug_literal_fail("a string");
    const char *start = ++text->at;
    while (text->at < text->end && *text->at != quote)
        text->at += *text->at == '\\' && text->end - text->at > 1 ? 2 : 1;
    if (text->at == text->end) return snug_literal_fail("the end of a string");
    *inside = (snug_literal){start, text->at++, text->is_utf8};
    return SNUG_OK;
}

snug_status snug_literal_word(snug_literal *text, char *word, size_t capacity) {
    snug_literal inside;
    SNUG_TRY(take_string(text, &inside));
    snprintf(word, capacity, "%.*s", (int)(inside.end - inside.at), inside.at);
    return SNUG_OK;
}

/* What follows a backslash. 0 if it is none of the escapes that Python's repr writes. */
static uint32_t take_escape(snug_literal *inside) {
    static const char letters[] = "\\'\"nrt", meanings[] = "\\'\"\n\r\t";
    const char kind = *inside->at++;
    if (is_one_of(kind, letters)) return (uint8_t)meanings[strchr(letters, kind) - letters];
    const size_t count = kind == 'x' ? 2 : kind == 'u' ? 4 : kind == 'U' ? 8 : 0;
    char digits[9] = {0};
    if (count > (size_t)(inside->end - inside->at)) return 0;
    memcpy(digits, inside->at, count);
    inside->at += count;
    if (strspn(digits, "0123456789abcdefABCDEF") < count) return 0;
    return (uint32_t)strtoul(digits, NULL, 16);
}

static void add_character(snug_draft *draft, uint32_t character) {
    static const uint8_t leads[] = {0, 0xC0, 0xE0, 0xF0};
    const int more = (character >= 0x80) + (character >= 0x800) + (character >= 0x10000);
    uint8_t bytes[4] = {(uint8_t)(leads[more] | character >> 6 * more)};
    for (int i = 1; i <= more; i++) bytes[i] = (uint8_t)(0x80 | (character >> 6 * (more - i) & 63));
    snug_draft_add_bytes(draft, bytes, 1 + more);
}

snug_status snug_literal_text(snug_literal *text, snug_draft *draft) {
    snug_literal inside;
    SNUG_TRY(take_string(text, &inside));
    const int64_t start = draft->length;
    snug_draft_add_bytes(draft, "", 0);
    while (inside.at < inside.end) {
        const uint8_t byte = (uint8_t)*inside.at++;
        const uint32_t character = byte == '\\' ? take_escape(&inside) : byte;
        if (character == 0 || character > 0x10FFFF)
            return snug_literal_fail("a name without a NUL or a bad escape");
        if (byte != '\\' && inside.is_utf8)
            snug_draft_add_bytes(draft, &byte, 1);
        else
            add_character(draft, character);
    }
    SNUG_TRY(draft->status);
    if (snug_is_utf8(draft->text + start, (size_t)(draft->length - start))) return SNUG_OK;
    return snug_literal_fail("a name in UTF-8");
}

/* ---- Shapes -------------------------------------------------------------------------------- */

static snug_status take_size(snug_literal *text, int64_t *size) {
    static const char digits[] = "0123456789";
    if (!is_one_of(snug_literal_peek(text), digits))
        return snug_literal_fail("a size of 0 or more in the shape");
    for (*size = 0; text->at < text->end && is_one_of(*text->at, digits); text->at++)
        if (__builtin_mul_overflow(*size, 10, size) ||
            __builtin_add_overflow(*size, *text->at - '0', size))
            return SNUG_FAIL(SNUG_ERROR_FORMAT, "a size in the shape overflows");
    snug_literal_accept(text, "L"); /* from Python 2 */
    return SNUG_OK;
}

snug_status snug_literal_shape(snug_literal *text, int *rank, int64_t *shape) {
    if (!snug_literal_accept(text, "(")) return snug_literal_fail("a tuple as the shape");
    for (*rank = 0; !snug_literal_accept(text, ")");) {
        SNUG_TRY(snug_check_file_rank(*rank + 1));
        SNUG_TRY(take_size(text, &shape[(*rank)++]));
        if (!snug_literal_accept(text, ",") && snug_literal_peek(text) != ')')
            return snug_literal_fail("the end of the shape");
    }
    return SNUG_OK;
}
