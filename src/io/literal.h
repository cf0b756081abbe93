/* The Python literals that a .npy header holds. */
#ifndef SNUG_IO_LITERAL_H
#define SNUG_IO_LITERAL_H

#include "io/file.h"

typedef struct {
    const char *at, *end;
    bool is_utf8; /* else Latin-1 */
} snug_literal;

static inline snug_status snug_literal_fail(const char *expected) {
    return SNUG_FAIL(SNUG_ERROR_FORMAT, "the .npy header is malformed: expected %s", expected);
}

/* The next character that is not white space, or 0 at the end. */
char snug_literal_peek(snug_literal *text);
/* Takes `word` if it comes next. */
bool snug_literal_accept(snug_literal *text, const char *word);
/* Takes a string, and keeps as much of it as fits, with its escapes as they are written. */
snug_status snug_literal_word(snug_literal *text, char *word, size_t capacity);
/* Takes a string, and adds what it means to a draft as UTF-8. */
snug_status snug_literal_text(snug_literal *text, snug_draft *draft);
/* Takes a tuple of sizes. */
snug_status snug_literal_shape(snug_literal *text, int *rank, int64_t *shape);

#endif
