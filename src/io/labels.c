#include "io/labels.h"

#include "core/memory.h"

#include <string.h>

snug_status snug_labels_add(snug_labels *labels, const char *text, size_t length) {
    const int64_t start = labels->text_bytes, end = start + (int64_t)length;
    char *all = snug_grow(labels->text, &labels->text_capacity, end + 1, 1);
    if (!all) return SNUG_ERROR_MEMORY;
    labels->text = all;
    int64_t *starts =
        snug_grow(labels->starts, &labels->capacity, labels->count + 1, sizeof *starts);
    if (!starts) return SNUG_ERROR_MEMORY;
    labels->starts = starts;

    if (length > 0) memcpy(all + start, text, length);
    all[end] = '\0';
    labels->text_bytes = end + 1;
    starts[labels->count++] = start;
    return SNUG_OK;
}

const char *snug_labels_get(const snug_labels *labels, int64_t position) {
    if (position < 0 || position >= labels->count) return NULL;
    return labels->text + labels->starts[position];
}

void snug_labels_clear(snug_labels *labels) {
    snug_free(labels->text);
    snug_free(labels->starts);
    *labels = (snug_labels){0};
}
