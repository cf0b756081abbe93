#include "ops/align.h"

#include "core/error.h"
#include "ops/move.h"

snug_status snug_replace(snug_tensor **tensor, snug_status status, snug_tensor **next) {
    if (status != SNUG_OK) return status;
    snug_tensor_release(*tensor);
    *tensor = *next;
    return SNUG_OK;
}

snug_status snug_separate(snug_tensor **operand, const snug_tensor *target, const snug_run *run) {
    if (!snug_tensors_may_alias(*operand, target)) return SNUG_OK;
    snug_tensor *copy = NULL;
    return snug_replace(operand, snug_duplicate(*operand, (*operand)->buffer->device, run, &copy),
                        &copy);
}

bool snug_lies_exactly_on(const snug_tensor *tensor, const snug_tensor *target) {
    const snug_layout *a = &tensor->layout, *b = &target->layout;
    const snug_mapping *mapping = &tensor->mapping;
    bool same = snug_buffers_start_together(tensor->buffer, target->buffer) &&
                a->offset_bits == b->offset_bits && snug_same_shape(a, b) &&
                tensor->type->info.bits == target->type->info.bits &&
                snug_block_axis(a) == snug_block_axis(b) && tensor->count > 1;
    for (int axis = 0; same && axis < a->rank; axis++)
        same = a->shape[axis] == 1 || a->strides_bits[axis] == b->strides_bits[axis];
    const snug_tensor *companions[] = {mapping->table, mapping->scale, mapping->offset};
    for (size_t i = 0; same && i < SNUG_COUNT_OF(companions); i++)
        same = !companions[i] || !snug_tensors_may_alias(companions[i], target);
    return same;
}

snug_turn snug_turn_following(const snug_layout *guide) {
    snug_turn turn = {0};
    for (int axis = 0; axis < guide->rank; axis++)
        turn.reversed[axis] = guide->strides_bits[axis] < 0;
    snug_layout_memory_order(guide, turn.order);
    snug_turn_spare_blocks(&turn, guide);
    return turn;
}

void snug_turn_spare_blocks(snug_turn *turn, const snug_layout *layout) {
    if (snug_block_axis(layout) >= 0) turn->reversed[layout->block_axis] = false;
}

snug_status snug_turn_view(const snug_turn *turn, snug_tensor **view) {
    snug_tensor *next;
    bool reorders = false;
    for (int axis = 0; axis < (*view)->layout.rank; axis++) {
        if (turn->reversed[axis])
            SNUG_TRY(snug_replace(view, snug_reverse(*view, axis, &next), &next));
        reorders |= turn->order[axis] != axis;
    }
    return reorders ? snug_replace(view, snug_transpose(*view, turn->order, &next), &next)
                    : SNUG_OK;
}
