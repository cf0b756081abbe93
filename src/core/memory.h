/* Host memory. Everything that the library allocates comes through here. */
#ifndef SNUG_CORE_MEMORY_H
#define SNUG_CORE_MEMORY_H

#include "core/base.h"

/* Zeroed memory for `count` items. NULL, with the message set, means SNUG_ERROR_MEMORY. */
void *snug_alloc(int64_t count, size_t item_bytes);
/* A copy of `length` bytes of text, terminated. */
char *snug_alloc_text(const char *text, size_t length);
/* Makes room for `needed` items in an array with room for *capacity, growing geometrically, and
 * returns the array. New items are not zeroed. After a failure the old array is still valid. */
void *snug_grow(void *items, int64_t *capacity, int64_t needed, size_t item_bytes);
void snug_free(void *memory);

/* Zeroed, aligned to 64, and on huge pages if it is large. It has its own free. */
void *snug_alloc_aligned(int64_t count, size_t item_bytes);
void snug_free_aligned(void *memory);

#endif
