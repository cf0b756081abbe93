/* The geometry of a mapping's groups. In a complete mapping an axis with one group has group 0. */
#include "core/mapping.h"

#include <stdlib.h>

static int64_t group_of(const snug_mapping *mapping, int axis, int64_t position) {
    if (mapping->group[axis] == 0) return 0;
    return (mapping->phase[axis] + position * mapping->step[axis]) / mapping->group[axis];
}

static int64_t groups_along(const snug_mapping *mapping, int axis, int64_t size) {
    if (mapping->group[axis] == 0) return 1;
    return size == 0 ? 0 : group_of(mapping, axis, size - 1) + 1;
}

static void set_axis(snug_mapping *mapping, int axis, int64_t group, int64_t phase, int64_t step) {
    mapping->group[axis] = group;
    mapping->phase[axis] = phase;
    mapping->step[axis] = step;
}

static void copy_axis(snug_mapping *to, int to_axis, const snug_mapping *from, int axis) {
    set_axis(to, to_axis, from->group[axis], from->phase[axis], from->step[axis]);
}

void snug_group_shape(const snug_layout *layout, const snug_mapping *mapping, int64_t *shape) {
    for (int axis = 0; axis < layout->rank; axis++)
        shape[axis] = groups_along(mapping, axis, layout->shape[axis]);
}

/* The group of element `flat` of the array that axes 0 to `last` make. */
static int64_t group_number(const snug_tensor *tensor, int last, int64_t flat) {
    int64_t number = 0, weight = 1;
    for (int axis = last; axis > 0; axis--) {
        const int64_t size = tensor->layout.shape[axis];
        number += weight * group_of(&tensor->mapping, axis, flat % size);
        weight *= groups_along(&tensor->mapping, axis, size);
        flat /= size;
    }
    return number + weight * group_of(&tensor->mapping, 0, flat);
}

snug_group_run snug_group_run_at(const snug_tensor *tensor, int64_t flat, int64_t limit) {
    const snug_mapping *mapping = &tensor->mapping;
    int axis = tensor->layout.rank - 1;
    int64_t inner = 1; /* elements in the axes after the last one that has several groups */
    for (; axis >= 0 && mapping->group[axis] == 0; axis--) inner *= tensor->layout.shape[axis];
    if (axis < 0) return (snug_group_run){0, 1, limit};

    const int64_t size = tensor->layout.shape[axis], position = flat / inner % size;
    const int64_t group = mapping->group[axis], step = mapping->step[axis];
    const int64_t into_group = (mapping->phase[axis] + position * step) % group;
    const int64_t positions = snug_min(snug_divide_up(group - into_group, step), size - position);
    const int64_t length = snug_min(positions * inner - flat % inner, limit);
    const bool is_whole_group = step == 1 && positions == group && length == group * inner;
    const int64_t groups = is_whole_group ? snug_min(limit / length, (size - position) / group) : 1;
    return (snug_group_run){group_number(tensor, axis, flat / inner), groups, length};
}

snug_cut snug_groups_slice(snug_mapping *mapping, snug_cut cut) {
    const int axis = cut.axis;
    const int64_t group = mapping->group[axis];
    if (group == 0) return (snug_cut){axis, 0, 1, 1};
    if (cut.count == 0) {
        set_axis(mapping, axis, 1, 0, 1);
        return (snug_cut){axis, 0, 0, 1};
    }
    const int64_t start = mapping->phase[axis] + cut.start * mapping->step[axis];
    const int64_t step = mapping->step[axis] * cut.step;
    const int64_t first = start / group, last = (start + (cut.count - 1) * step) / group;
    if (first == last) {
        set_axis(mapping, axis, 0, 0, 1);
        return (snug_cut){axis, first, 1, 1};
    }
    if (step % group == 0) {
        set_axis(mapping, axis, 1, 0, 1);
        return (snug_cut){axis, first, cut.count, step / group};
    }
    const int64_t phase = step > 0 ? start % group : group - 1 - start % group;
    set_axis(mapping, axis, group, phase, llabs(step));
    return (snug_cut){axis, first, llabs(last - first) + 1, step > 0 ? 1 : -1};
}

void snug_groups_transpose(snug_mapping *mapping, int rank, const int *order) {
    const snug_mapping before = *mapping;
    for (int axis = 0; axis < rank; axis++) copy_axis(mapping, axis, &before, order[axis]);
}

void snug_groups_add_leading_axes(snug_mapping *mapping, int added) {
    for (int axis = SNUG_MAX_RANK - 1; axis >= added; axis--)
        copy_axis(mapping, axis, mapping, axis - added);
    for (int axis = 0; axis < added; axis++) set_axis(mapping, axis, 0, 0, 1);
}

/* Reshaping sees the row-major order as a product of factors, outermost first: along some the
 * scale is shared, along some it varies, and an axis with ragged groups cannot be taken apart. */
typedef struct {
    enum { SHARED, VARYING, RAGGED } kind;
    int64_t size;
    int axis;
} factor;

typedef struct {
    factor at[2 * SNUG_MAX_RANK];
    int count;
} factors;

static void push_factor(factors *list, factor next) {
    if (next.size == 1) return;
    if (list->count > 0 && next.kind != RAGGED && list->at[list->count - 1].kind == next.kind)
        list->at[list->count - 1].size *= next.size;
    else
        list->at[list->count++] = next;
}

static factors factorise(const snug_mapping *mapping, const snug_layout *layout) {
    factors list = {0};
    for (int axis = 0; axis < layout->rank; axis++) {
        const int64_t size = layout->shape[axis];
        const int64_t group = mapping->group[axis] ? mapping->group[axis] : size;
        if (mapping->phase[axis] == 0 && mapping->step[axis] == 1 && size % group == 0) {
            push_factor(&list, (factor){VARYING, size / group, axis});
            push_factor(&list, (factor){SHARED, group, axis});
        } else {
            push_factor(&list, (factor){RAGGED, size, axis});
        }
    }
    return list;
}

/* Takes `size` from the innermost factor, if that is of the right kind and a multiple of it. */
static bool take_factor(factors *list, int kind, int64_t size) {
    if (list->count == 0) return false;
    factor *inner = &list->at[list->count - 1];
    if ((int)inner->kind != kind || inner->size % size != 0) return false;
    inner->size /= size;
    if (inner->size == 1) list->count--;
    return true;
}

bool snug_groups_reshape(snug_mapping *mapping, const snug_layout *from, const snug_layout *to) {
    const snug_mapping before = *mapping;
    factors list = factorise(&before, from);
    for (int axis = 0; axis < SNUG_MAX_RANK; axis++) set_axis(mapping, axis, 0, 0, 1);
    for (int axis = to->rank - 1; axis >= 0; axis--) {
        const int64_t size = to->shape[axis];
        if (size == 1 || take_factor(&list, SHARED, size)) continue;
        const factor inner = list.at[list.count - 1];
        if (inner.kind == RAGGED) {
            if (inner.size != size) return false;
            copy_axis(mapping, axis, &before, inner.axis);
            list.count--;
            continue;
        }
        const int64_t group = inner.kind == SHARED ? inner.size : 1;
        if (inner.kind == SHARED) list.count--;
        if (size % group != 0 || !take_factor(&list, VARYING, size / group)) return false;
        mapping->group[axis] = group;
    }
    return true;
}
