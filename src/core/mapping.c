/* Checks a caller's mapping, completes it and attaches it. */
#include "core/mapping.h"

#include "core/error.h"

#include <inttypes.h>

static snug_status check_companion(const snug_tensor *tensor, const snug_tensor *companion,
                                   const char *role) {
    if (companion->mapped)
        return SNUG_FAIL(SNUG_ERROR_ARGUMENT, "a mapping's %s cannot have a mapping itself", role);
    if (companion->type->info.kind == SNUG_KIND_BLOCK)
        return SNUG_FAIL(SNUG_ERROR_ARGUMENT, "a mapping's %s cannot have a block type", role);
    if (companion->buffer->device != tensor->buffer->device)
        return SNUG_FAIL(
            SNUG_ERROR_DEVICE,
            "a mapping's %s is on %s, but its codes are on %s: bring it there with snug_move", role,
            snug_device_name(companion->buffer->device), snug_device_name(tensor->buffer->device));
    return SNUG_OK;
}

static snug_status check_table(const snug_tensor *tensor, const snug_tensor *table) {
    const snug_type_info *type = &tensor->type->info;
    SNUG_TRY(check_companion(tensor, table, "table"));
    if (type->bits > 8)
        return SNUG_FAIL(SNUG_ERROR_UNSUPPORTED, "a table needs codes of up to 8 bits, not %s",
                         type->name);
    if (table->layout.rank != 1 || table->count != 1 << type->bits)
        return SNUG_FAIL(SNUG_ERROR_SHAPE, "a table for %s needs shape [%d], not %s", type->name,
                         1 << type->bits,
                         snug_shape_text(table->layout.rank, table->layout.shape).text);
    return SNUG_OK;
}

static snug_status check_meaning(const snug_tensor *tensor, const snug_mapping *mapping) {
    const snug_type_info *type = &tensor->type->info;
    if (mapping->type != SNUG_F32 && mapping->type != SNUG_F64)
        return SNUG_FAIL(SNUG_ERROR_ARGUMENT, "a mapping's type must be f32 or f64");
    if (type->kind == SNUG_KIND_BLOCK && (mapping->table || mapping->has_missing))
        return SNUG_FAIL(SNUG_ERROR_ARGUMENT,
                         "%s has blocks, so it takes no table and no missing code", type->name);
    if (mapping->normalized && mapping->table)
        return SNUG_FAIL(SNUG_ERROR_ARGUMENT, "a normalized mapping cannot also have a table");
    if (mapping->normalized && !snug_type_is_integer(type))
        return SNUG_FAIL(SNUG_ERROR_ARGUMENT, "only integers can be normalized, not %s",
                         type->name);
    if (mapping->has_missing && type->bits < 64 && mapping->missing_code >> type->bits)
        return SNUG_FAIL(SNUG_ERROR_ARGUMENT,
                         "the missing code %" PRIu64 " is not a pattern of %d bits",
                         mapping->missing_code, type->bits);
    if (mapping->has_fill && !mapping->has_missing)
        return SNUG_FAIL(SNUG_ERROR_ARGUMENT, "a fill value needs a missing code");
    return mapping->table ? check_table(tensor, mapping->table) : SNUG_OK;
}

static snug_status complete_axis(snug_mapping *mapping, int axis, int64_t size) {
    const int64_t group = mapping->group[axis], phase = mapping->phase[axis];
    const int64_t step = mapping->step[axis] ? mapping->step[axis] : 1;
    if (group < 0 || group > SNUG_MAX_BITS || phase < 0 || (group > 0 && phase >= group) ||
        step < 0 || step > SNUG_MAX_BITS / snug_max(size, 1))
        return SNUG_FAIL(SNUG_ERROR_ARGUMENT,
                         "axis %d cannot have group %" PRId64 ", phase %" PRId64
                         " and step %" PRId64,
                         axis, group, phase, step);
    const bool one_group = group == 0 || (size > 0 && phase + (size - 1) * step < group);
    mapping->group[axis] = one_group ? 0 : group;
    mapping->phase[axis] = one_group ? 0 : phase;
    mapping->step[axis] = one_group ? 1 : step;
    return SNUG_OK;
}

/* Whether the shapes are the same but for axes of size 1, as [n] and [n, 1] are. */
static bool same_but_for_ones(const snug_layout *layout, int rank, const int64_t *shape) {
    int theirs = 0;
    for (int axis = 0; axis < rank; axis++) {
        if (shape[axis] == 1) continue;
        while (theirs < layout->rank && layout->shape[theirs] == 1) theirs++;
        if (theirs == layout->rank || layout->shape[theirs++] != shape[axis]) return false;
    }
    while (theirs < layout->rank && layout->shape[theirs] == 1) theirs++;
    return theirs == layout->rank;
}

/* A view of `given` with one entry for each group. */
static snug_status spread(const snug_tensor *tensor, const snug_mapping *mapping,
                          const snug_tensor *given, const char *role, snug_tensor **view) {
    if (!given) return SNUG_OK;
    SNUG_TRY(check_companion(tensor, given, role));
    const int rank = tensor->layout.rank;
    int64_t shape[SNUG_MAX_RANK];
    snug_group_shape(&tensor->layout, mapping, shape);
    const snug_status status = same_but_for_ones(&given->layout, rank, shape)
                                   ? snug_reshape(given, rank, shape, view)
                                   : snug_broadcast(given, rank, shape, view);
    if (status != SNUG_ERROR_SHAPE) return status;
    return SNUG_FAIL(status, "the mapping's %s has shape %s, but its groups have shape %s", role,
                     snug_shape_text(given->layout.rank, given->layout.shape).text,
                     snug_shape_text(rank, shape).text);
}

snug_status snug_map(const snug_tensor *tensor, const snug_mapping *mapping, snug_tensor **view) {
    SNUG_NEED_RESULT(view);
    SNUG_NEED(tensor);
    SNUG_NEED(mapping);
    SNUG_CHECK_RESERVED(mapping);
    snug_mapping complete = *mapping;
    if (complete.type == SNUG_NO_TYPE) complete.type = SNUG_F32;
    SNUG_TRY(check_meaning(tensor, &complete));
    for (int axis = 0; axis < SNUG_MAX_RANK; axis++) {
        const int64_t size = axis < tensor->layout.rank ? tensor->layout.shape[axis] : 1;
        SNUG_TRY(complete_axis(&complete, axis, size));
    }

    snug_tensor *scale = NULL, *offset = NULL;
    snug_status status = spread(tensor, &complete, mapping->scale, "scale", &scale);
    if (status == SNUG_OK) status = spread(tensor, &complete, mapping->offset, "offset", &offset);
    complete.scale = scale;
    complete.offset = offset;
    if (status == SNUG_OK) status = snug_tensor_derive(tensor, &tensor->layout, &complete, view);
    snug_tensor_release(scale);
    snug_tensor_release(offset);
    return status;
}

snug_status snug_map_copies(const snug_tensor *codes, snug_mapping mapping, snug_copier copy,
                            void *context, snug_tensor **view) {
    const snug_tensor **parts[] = {&mapping.table, &mapping.scale, &mapping.offset};
    snug_tensor *copies[SNUG_COUNT_OF(parts)] = {0};
    snug_status status = SNUG_OK;
    for (size_t i = 0; i < SNUG_COUNT_OF(parts) && status == SNUG_OK; i++) {
        if (*parts[i]) status = copy(*parts[i], context, &copies[i]);
        *parts[i] = copies[i];
    }
    if (status == SNUG_OK) status = snug_map(codes, &mapping, view);
    for (size_t i = 0; i < SNUG_COUNT_OF(parts); i++) snug_tensor_release(copies[i]);
    return status;
}

snug_status snug_codes(const snug_tensor *tensor, snug_tensor **view) {
    SNUG_NEED_RESULT(view);
    SNUG_NEED(tensor);
    return snug_tensor_derive(tensor, &tensor->layout, NULL, view);
}
