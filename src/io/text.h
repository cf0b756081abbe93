/* Text that comes from files or goes into them. */
#ifndef SNUG_IO_TEXT_H
#define SNUG_IO_TEXT_H

#include "core/error.h"

#define SNUG_BYTE_ORDER_MARK "\xEF\xBB\xBF"

bool snug_is_utf8(const char *text, size_t length);
/* Ignores the case of ASCII letters. */
bool snug_ends_with(const char *text, size_t length, const char *suffix);
/* The length of the text less that suffix, if it ends with it. */
size_t snug_length_without(const char *text, size_t length, const char *suffix);

/* A name or path made fit for a message: control characters and bad UTF-8 become \xNN, and a long
 * one keeps its end. snug_show(name).text lasts until the end of the call. */
enum { SNUG_SHOWN_BYTES = 160 };
typedef struct {
    char text[4 * SNUG_SHOWN_BYTES + 4];
} snug_shown;
snug_shown snug_show(const char *text);

/* After a failure, puts the tensor's name before the message. Returns `status`. */
snug_status snug_blame_tensor(const char *name, snug_status status);
/* The same with a file's path. */
snug_status snug_blame_file(const char *path, snug_status status);

/* Growing, terminated text. Start from zero, check `status` once at the end, and snug_free `text`.
 */
typedef struct {
    char *text;
    int64_t length, capacity;
    snug_status status;
} snug_draft;
void snug_draft_add(snug_draft *draft, const char *format, ...)
    __attribute__((format(printf, 2, 3)));
void snug_draft_add_bytes(snug_draft *draft, const void *bytes, int64_t size);
/* Gives the bytes to a read-only buffer, and leaves the draft empty; or gives its failure. */
snug_status snug_draft_finish(snug_draft *draft, snug_buffer **buffer);

/* One row of a table that finds things by name. */
typedef struct {
    const char *name;
    int64_t position;
} snug_name;

/* Sorts the table. If two rows share a name, fails with `on_repeat`, calling them `plural`. */
snug_status snug_names_sort(snug_name *names, int64_t count, const char *plural,
                            snug_status on_repeat);
/* The position that goes with a name in a sorted table, or -1. */
int64_t snug_names_find(const snug_name *names, int64_t count, const char *name);

#endif
