/* Blocks of one size, cut from large allocations so that they lie close and on huge pages. */
#ifndef SNUG_CPU_TREE_SLABS_H
#define SNUG_CPU_TREE_SLABS_H

#include "core/base.h"

typedef struct {
    int64_t block_bytes; /* whole cache lines */
    int64_t blocks, spare_blocks;
    void *first_slab, *first_spare; /* each starts with the address of the next */
    int64_t bytes;
} snug_slabs;

/* Makes at least this many blocks spare. */
snug_status snug_slabs_reserve(snug_slabs *slabs, int64_t spare_blocks);
/* One that is spare. It holds stale bytes. */
void *snug_slabs_take(snug_slabs *slabs);
void snug_slabs_give_back(snug_slabs *slabs, void *block);
void snug_slabs_free(snug_slabs *slabs);

#endif
