#include "io/text.h"

#include "core/memory.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

/* Reads one UTF-8 character and returns its length, or 0 if it is malformed. */
static size_t read_character(const char *text, size_t length, uint32_t *character) {
    static const uint32_t least_of_length[] = {0, 0, 0x80, 0x800, 0x10000};
    const uint8_t *bytes = (const uint8_t *)text;
    *character = bytes[0];
    if (bytes[0] < 0x80) return 1;
    const size_t size = bytes[0] >= 0xF0 ? 4 : bytes[0] >= 0xE0 ? 3 : 2;
    if (bytes[0] < 0xC0 || bytes[0] > 0xF4 || size > length) return 0;
    *character &= 0x7FU >> size;
    for (size_t i = 1; i < size; i++) {
        if ((bytes[i] & 0xC0) != 0x80) return 0;
        *character = *character << 6 | (bytes[i] & 0x3FU);
    }
    const bool surrogate = *character >= 0xD800 && *character <= 0xDFFF;
    return *character >= least_of_length[size] && *character <= 0x10FFFF && !surrogate ? size : 0;
}

bool snug_is_utf8(const char *text, size_t length) {
    for (size_t at = 0; at < length;) {
        uint32_t character;
        const size_t size = read_character(text + at, length - at, &character);
        if (size == 0) return false;
        at += size;
    }
    return true;
}

bool snug_ends_with(const char *text, size_t length, const char *suffix) {
    const size_t size = strlen(suffix);
    return length >= size && strncasecmp(text + length - size, suffix, size) == 0;
}

size_t snug_length_without(const char *text, size_t length, const char *suffix) {
    return snug_ends_with(text, length, suffix) ? length - strlen(suffix) : length;
}

static bool is_control(uint32_t character) {
    return character < 0x20 || (character >= 0x7F && character < 0xA0);
}

snug_shown snug_show(const char *text) {
    const size_t length = strlen(text);
    size_t at = length > SNUG_SHOWN_BYTES ? length - SNUG_SHOWN_BYTES : 0;
    snug_shown shown = {"..."};
    char *out = shown.text + (at > 0 ? strlen("...") : 0);
    while (at < length) {
        uint32_t character;
        const size_t size = read_character(text + at, length - at, &character);
        if (size == 0 || is_control(character)) {
            out += snprintf(out, sizeof "\\xNN", "\\x%02x", (uint8_t)text[at++]);
        } else {
            memcpy(out, text + at, size);
            out += size;
            at += size;
        }
    }
    *out = '\0';
    return shown;
}

snug_status snug_blame_tensor(const char *name, snug_status status) {
    if (status == SNUG_OK || name[0] == '\0') return status;
    return SNUG_FAIL(status, "tensor '%s': %s", snug_show(name).text, snug_error());
}

snug_status snug_blame_file(const char *path, snug_status status) {
    if (status == SNUG_OK) return status;
    return SNUG_FAIL(status, "%s: %s", snug_show(path).text, snug_error());
}

/* Makes room for `size` more bytes and the terminator. A negative size is printf's failure. */
static snug_status make_room(snug_draft *draft, int64_t size) {
    if (size < 0) return SNUG_FAIL(SNUG_ERROR_UNSUPPORTED, "a name is too long");
    char *text = snug_grow(draft->text, &draft->capacity, draft->length + size + 1, 1);
    if (!text) return SNUG_ERROR_MEMORY;
    draft->text = text;
    return SNUG_OK;
}

void snug_draft_add(snug_draft *draft, const char *format, ...) {
    if (draft->status != SNUG_OK) return;
    va_list arguments;
    va_start(arguments, format);
    const int size = vsnprintf(NULL, 0, format, arguments);
    va_end(arguments);
    draft->status = make_room(draft, size);
    if (draft->status != SNUG_OK) return;
    va_start(arguments, format);
    draft->length += vsnprintf(draft->text + draft->length, (size_t)size + 1, format, arguments);
    va_end(arguments);
}

void snug_draft_add_bytes(snug_draft *draft, const void *bytes, int64_t size) {
    if (draft->status == SNUG_OK) draft->status = make_room(draft, size);
    if (draft->status != SNUG_OK) return;
    memcpy(draft->text + draft->length, bytes, (size_t)size);
    draft->length += size;
    draft->text[draft->length] = '\0';
}

snug_status snug_draft_finish(snug_draft *draft, snug_buffer **buffer) {
    snug_draft_add_bytes(draft, "", 0); /* so that even an empty one has an address */
    SNUG_TRY(draft->status);
    const snug_buffer_options owned = {
        .read_only = true, .release = snug_free, .release_context = draft->text};
    SNUG_TRY(snug_buffer_wrap(draft->text, draft->length, &owned, buffer));
    *draft = (snug_draft){0};
    return SNUG_OK;
}

static int compare_names(const void *a, const void *b) {
    return strcmp(((const snug_name *)a)->name, ((const snug_name *)b)->name);
}

snug_status snug_names_sort(snug_name *names, int64_t count, const char *plural,
                            snug_status on_repeat) {
    qsort(names, (size_t)count, sizeof *names, compare_names);
    for (int64_t i = 1; i < count; i++)
        if (compare_names(&names[i - 1], &names[i]) == 0)
            return SNUG_FAIL(on_repeat, "two %s are named '%s'", plural,
                             snug_show(names[i].name).text);
    return SNUG_OK;
}

int64_t snug_names_find(const snug_name *names, int64_t count, const char *name) {
    const snug_name key = {.name = name};
    const snug_name *found = bsearch(&key, names, (size_t)count, sizeof *names, compare_names);
    return found ? found->position : -1;
}
