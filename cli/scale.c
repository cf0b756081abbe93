#include "scale.h"

#include "options.h"

#include <string.h>

bool scan_block(const char *text, scale_block *block) {
    const char *rest = scan_count(text, &block->rows);
    rest = rest && *rest == 'x' ? scan_count(rest + 1, &block->columns) : NULL;
    return rest && !*rest;
}

outcome parse_scale(const char *text, scale_block *block) {
    static const struct {
        const char *name;
        scale_block block;
    } named[] = {{"tensor", {0, 0}}, {"row", {1, 0}}, {"column", {0, 1}}};
    for (size_t i = 0; i < sizeof named / sizeof *named; i++) {
        *block = named[i].block;
        if (strcmp(text, named[i].name) == 0) return SUCCESS;
    }
    if (scan_block(text, block)) return SUCCESS;
    return MISUSE("--scale needs tensor, row, column or RxC (such as 1x32), not '%s'", text);
}

/* Whether a run of this many columns takes in every axis from `first` on. */
static bool covers_axes(int64_t columns, const snug_layout *layout, int first) {
    for (int axis = first; axis < layout->rank; axis++) {
        if (layout->shape[axis] == 0) return true;
        columns /= layout->shape[axis];
    }
    return columns >= 1;
}

bool scale_groups(scale_block block, const snug_layout *layout, int64_t *group) {
    memset(group, 0, SNUG_MAX_RANK * sizeof *group);
    const int first_column_axis = layout->rank >= 2;
    if (layout->rank >= 2) group[0] = block.rows;
    if (block.columns == 0 || covers_axes(block.columns, layout, first_column_axis)) return true;

    int64_t columns = block.columns; /* those that the later axes have not taken */
    for (int axis = layout->rank - 1; axis >= first_column_axis; axis--) {
        const int64_t size = layout->shape[axis];
        if (columns % size == 0) {
            columns /= size;
        } else if (size % columns == 0 || axis == first_column_axis) {
            group[axis] = columns;
            columns = 1;
        } else {
            return false;
        }
    }
    return true;
}
