#include "core/memory.h"

#include "core/error.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

enum { ALIGNMENT = 64, HUGE_PAGE_BYTES = 2 << 20 };

/* More than any machine has. Asking for it would make some allocators abort. */
static const int64_t LARGEST_BYTES = (int64_t)1 << 47;

static bool is_possible(int64_t count, size_t item_bytes) {
    return count >= 0 && count <= LARGEST_BYTES / snug_max((int64_t)item_bytes, 1);
}

static void *out_of_memory(int64_t count, size_t item_bytes) {
    snug_set_error("out of memory: cannot allocate %.0f bytes", (double)count * (double)item_bytes);
    return NULL;
}

static void *alloc_with_spare(int64_t count, size_t item_bytes, size_t spare_bytes) {
    if (!is_possible(count, item_bytes)) return out_of_memory(count, item_bytes);
    const size_t bytes = (size_t)count * item_bytes + spare_bytes;
    void *memory = calloc(bytes ? bytes : 1, 1);
    return memory ? memory : out_of_memory(count, item_bytes);
}

void *snug_alloc(int64_t count, size_t item_bytes) {
    return alloc_with_spare(count, item_bytes, 0);
}

char *snug_alloc_text(const char *text, size_t length) {
    char *copy = alloc_with_spare((int64_t)length, 1, 1);
    if (copy && length) memcpy(copy, text, length);
    return copy;
}

void *snug_grow(void *items, int64_t *capacity, int64_t needed, size_t item_bytes) {
    if (items && needed <= *capacity) return items;
    const int64_t count = snug_max(snug_max(needed, *capacity + *capacity / 2), 4);
    void *grown = is_possible(count, item_bytes) ? realloc(items, count * item_bytes) : NULL;
    if (!grown) return out_of_memory(count, item_bytes);
    *capacity = count;
    return grown;
}

void snug_free(void *memory) { free(memory); }

/* Touching fresh huge pages is several times quicker than touching small ones. */
static void advise_huge_pages(uint8_t *memory, size_t bytes) {
#ifdef MADV_HUGEPAGE
    const size_t lead = -(uintptr_t)memory % HUGE_PAGE_BYTES;
    if (bytes >= lead + HUGE_PAGE_BYTES)
        madvise(memory + lead, (bytes - lead) / HUGE_PAGE_BYTES * HUGE_PAGE_BYTES, MADV_HUGEPAGE);
#else
    (void)memory, (void)bytes;
#endif
}

/* Built on calloc, whose large blocks need no clearing. The byte before the result says how far
 * back the block starts. */
void *snug_alloc_aligned(int64_t count, size_t item_bytes) {
    uint8_t *block = alloc_with_spare(count, item_bytes, ALIGNMENT);
    if (!block) return NULL;
    const size_t lead = ALIGNMENT - (uintptr_t)block % ALIGNMENT;
    advise_huge_pages(block + lead, (size_t)count * item_bytes);
    block[lead - 1] = (uint8_t)lead;
    return block + lead;
}

void snug_free_aligned(void *memory) {
    uint8_t *aligned = memory;
    if (aligned) free(aligned - aligned[-1]);
}
