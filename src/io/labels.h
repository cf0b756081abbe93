/* The names of the positions along one axis. */
#ifndef SNUG_IO_LABELS_H
#define SNUG_IO_LABELS_H

#include "core/base.h"

/* Start from zero. */
typedef struct {
    char *text; /* every label, each terminated */
    int64_t text_bytes, text_capacity;
    int64_t *starts;
    int64_t count, capacity;
} snug_labels;

/* Appends a copy of `length` bytes. */
snug_status snug_labels_add(snug_labels *labels, const char *text, size_t length);
/* NULL if there is none. It lasts until the next is added. */
const char *snug_labels_get(const snug_labels *labels, int64_t position);
/* Frees them all and leaves the list empty. */
void snug_labels_clear(snug_labels *labels);

#endif
