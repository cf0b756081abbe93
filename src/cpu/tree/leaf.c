#include "cpu/tree/leaf.h"

#define HIGHEST_CODE 65535.0f

static struct snug_grid grid_around(float low, float high) {
    const float width = high - low, start = low - width;
    const float step = (high - start + width) / (HIGHEST_CODE - 1);
    return (struct snug_grid){start, step > 0x1p-60f ? step : 0x1p-60f};
}

/* To be truncated. It errs by about half a step. */
static float code_of(struct snug_grid grid, float coordinate) {
    return (coordinate - grid.low) * (1 / grid.step) + 0.5f;
}

void snug_leaf_fill(snug_leaf *leaf, const snug_chart *chart, snug_entries entries,
                    snug_bounds *bounds) {
    const int axes = chart->axes;
    leaf->count = (int32_t)entries.count;
    leaf->error = 0;
    snug_entries_bound(entries, 1, bounds);
    for (int axis = 0; axis < axes; axis++) {
        const struct snug_grid grid = grid_around(bounds->low[axis], bounds->high[axis]);
        leaf->grid[axis] = grid;
        leaf->error += grid.step * chart->influence[axis];
        uint16_t *codes = snug_leaf_codes(leaf, axes, axis);
        for (int64_t i = 0; i < entries.count; i++)
            codes[i] = (uint16_t)code_of(grid, snug_entry_at(entries, i)[axis].coordinate);
    }
    uint32_t *numbers = snug_leaf_numbers(leaf, axes);
    for (int64_t i = 0; i < entries.count; i++) numbers[i] = snug_entry_at(entries, i)[axes].number;
}

bool snug_leaf_add(snug_leaf *leaf, int axes, const snug_entry_word *entry) {
    for (int axis = 0; axis < axes; axis++) {
        const float code = code_of(leaf->grid[axis], entry[axis].coordinate);
        if (!(code >= 0 && code <= HIGHEST_CODE)) return false;
        snug_leaf_codes(leaf, axes, axis)[leaf->count] = (uint16_t)code;
    }
    snug_leaf_numbers(leaf, axes)[leaf->count++] = entry[axes].number;
    return true;
}

void snug_leaf_remove(snug_leaf *leaf, int axes, uint32_t number) {
    uint32_t *numbers = snug_leaf_numbers(leaf, axes);
    int place = 0;
    while (place < leaf->count && numbers[place] != number) place++;
    if (place == leaf->count) return;
    const int last = --leaf->count;
    numbers[place] = numbers[last];
    for (int axis = 0; axis < axes; axis++) {
        uint16_t *codes = snug_leaf_codes(leaf, axes, axis);
        codes[place] = codes[last];
    }
}
