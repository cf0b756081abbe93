#include "cpu/tree/slabs.h"

#include "core/memory.h"

#include <string.h>

enum { HEADER_BYTES = 64, GROWTH_DIVISOR = 32 };

static void push(void **first, void *item) {
    memcpy(item, first, sizeof *first);
    *first = item;
}

static void *pop(void **first) {
    void *item = *first;
    memcpy(first, item, sizeof *first);
    return item;
}

snug_status snug_slabs_reserve(snug_slabs *slabs, int64_t spare_blocks) {
    if (spare_blocks <= slabs->spare_blocks) return SNUG_OK;
    const int64_t count =
        snug_max(spare_blocks - slabs->spare_blocks, slabs->blocks / GROWTH_DIVISOR);
    const int64_t bytes = HEADER_BYTES + count * slabs->block_bytes;
    uint8_t *slab = snug_alloc_aligned(bytes, 1);
    if (!slab) return SNUG_ERROR_MEMORY;
    push(&slabs->first_slab, slab);
    slabs->blocks += count;
    slabs->bytes += bytes;
    for (int64_t i = count - 1; i >= 0; i--)
        snug_slabs_give_back(slabs, slab + HEADER_BYTES + i * slabs->block_bytes);
    return SNUG_OK;
}

void *snug_slabs_take(snug_slabs *slabs) {
    slabs->spare_blocks--;
    return pop(&slabs->first_spare);
}

void snug_slabs_give_back(snug_slabs *slabs, void *block) {
    slabs->spare_blocks++;
    push(&slabs->first_spare, block);
}

void snug_slabs_free(snug_slabs *slabs) {
    while (slabs->first_slab) snug_free_aligned(pop(&slabs->first_slab));
}
