/* A leaf holds a few rows' numbers, and their positions as 16-bit codes on a grid of its own. */
#ifndef SNUG_CPU_TREE_LEAF_H
#define SNUG_CPU_TREE_LEAF_H

#include "cpu/tree/entries.h"

enum { SNUG_LEAF_ROWS = 64 };

/* After the grid come, from the next cache line, the codes axis by axis and then the numbers. */
struct snug_leaf {
    int32_t count;
    float error; /* the most that the codes' rounding changes a measure */
    struct snug_grid {
        float low, step;
    } grid[];
};

static inline int64_t snug_leaf_codes_offset(int axes) {
    const size_t header = sizeof(snug_leaf) + axes * sizeof(struct snug_grid);
    return (int64_t)(header + SNUG_LINE_BYTES - 1) & -SNUG_LINE_BYTES;
}

static inline int64_t snug_leaf_numbers_offset(int axes) {
    return snug_leaf_codes_offset(axes) + (int64_t)(axes * sizeof(uint16_t[SNUG_LEAF_ROWS]));
}

static inline int64_t snug_leaf_bytes(int axes) {
    return snug_leaf_numbers_offset(axes) + (int64_t)sizeof(uint32_t[SNUG_LEAF_ROWS]);
}

static inline uint16_t *snug_leaf_codes(const snug_leaf *leaf, int axes, int64_t axis) {
    return (uint16_t *)((uint8_t *)leaf + snug_leaf_codes_offset(axes)) + axis * SNUG_LEAF_ROWS;
}

static inline uint32_t *snug_leaf_numbers(const snug_leaf *leaf, int axes) {
    return (uint32_t *)((uint8_t *)leaf + snug_leaf_numbers_offset(axes));
}

/* Makes the leaf hold these entries, on a grid with room around them, and gives their bounds. */
void snug_leaf_fill(snug_leaf *leaf, const snug_chart *chart, snug_entries entries,
                    snug_bounds *bounds);

/* For a leaf that is not full. False, with no change, if the entry is off its grid. */
bool snug_leaf_add(snug_leaf *leaf, int axes, const snug_entry_word *entry);

void snug_leaf_remove(snug_leaf *leaf, int axes, uint32_t number);

#endif
