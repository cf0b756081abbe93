/* Finds out how the items of a tensor lie. */
#include "cpu/transform/items.h"

#include "core/mapping.h"
#include "cpu/codes.h"
#include "cpu/values.h"

/* ---- How items lie ---- */

/* A tensor with an entry for each group of the mapping, or NULL. */
static const snug_tensor *scales_of(const snug_tensor *tensor) {
    return tensor->mapping.scale ? tensor->mapping.scale : tensor->mapping.offset;
}

/* Takes in leading axes, from the last, while they carry on its stride under the same scales. */
static void find_run(snug_items *items, int rank) {
    const snug_tensor *tensor = items->tensor;
    int64_t groups[SNUG_MAX_RANK] = {0};
    if (tensor->mapped) snug_group_shape(&tensor->layout, &tensor->mapping, groups);
    items->run = 1;
    for (int axis = rank - 1; axis >= 0; axis--) {
        const int64_t size = tensor->layout.shape[axis], stride = tensor->layout.strides_bits[axis];
        if (size == 1) continue;
        if (groups[axis] > 1 || axis == snug_block_axis(&tensor->layout)) return;
        if (items->run == 1) items->stride_bits = stride;
        if (stride != items->run * items->stride_bits) return;
        items->run *= size;
    }
}

static bool find_kind(const snug_tensor *tensor, snug_item_piece *piece) {
    const snug_type_info *type = &tensor->type->info;
    const int total_bits = piece->codes * type->bits;
    piece->bits = type->bits;
    piece->is_signed = type->kind == SNUG_KIND_SIGNED;
    if (tensor->layout.type == SNUG_F32 || tensor->layout.type == SNUG_F16) {
        piece->kind = tensor->layout.type == SNUG_F32 ? SNUG_PIECE_F32 : SNUG_PIECE_F16;
        return !tensor->mapped;
    }
    piece->kind = type->bits == 16 ? SNUG_PIECE_SHORTS : SNUG_PIECE_WORD;
    return (piece->is_signed || type->kind == SNUG_KIND_UNSIGNED) &&
           (type->bits == 16 || (total_bits > 8 && total_bits <= 32));
}

/* Kernels take scales that depend on the component alone. */
static bool find_mapping(snug_items *items) {
    const snug_mapping *mapping = &items->tensor->mapping;
    snug_item_piece *piece = &items->piece;
    if (!items->tensor->mapped) return true;
    if (mapping->type != SNUG_F32 || mapping->table || mapping->has_missing) return false;
    piece->is_normalized = mapping->normalized;
    const snug_tensor *scales = scales_of(items->tensor);
    piece->is_scaled = scales;
    if (!scales) return true;
    const int64_t for_one_item = scales->layout.shape[scales->layout.rank - 1];
    if (items->shape.rows > 1 || scales->count != for_one_item) return false;
    for (int code = 0; code < piece->codes; code++) {
        const int64_t group = snug_group_run_at(items->tensor, code, 1).first;
        double scale, offset;
        snug_read_per_group(mapping, mapping->scale, 1, group, 1, &scale);
        snug_read_per_group(mapping, mapping->offset, 0, group, 1, &offset);
        piece->scales[code] = (float)scale;
        piece->offsets[code] = (float)offset;
    }
    return true;
}

/* A matrix's pieces are its rows or, if those have gaps, its columns. */
static int find_pieces(snug_items *items) {
    const snug_layout *layout = &items->tensor->layout;
    const snug_item_shape shape = items->shape;
    if (shape.columns == 1 || layout->big_endian || items->stride_bits <= 0) return 0;
    const int last = layout->rank - 1, bits = items->tensor->type->info.bits;
    const bool by_columns = shape.rows > 1 && layout->strides_bits[last] != bits;
    const int along = last - by_columns, across = last - !by_columns;
    int64_t positions = layout->offset_bits;
    for (int axis = 0; axis <= last; axis++)
        if (axis != along && layout->shape[axis] > 1) positions |= layout->strides_bits[axis];
    if (positions % 8 != 0 || layout->strides_bits[along] != bits) return 0;
    items->piece_slots = by_columns ? 1 : SNUG_ITEM_SIDE;
    items->piece_bytes = shape.rows > 1 ? layout->strides_bits[across] / 8 : 0;
    items->piece = (snug_item_piece){.codes = (int)layout->shape[along],
                                     .stride = items->stride_bits / 8,
                                     .slot_step = by_columns ? SNUG_ITEM_SIDE : 1};
    if (!find_kind(items->tensor, &items->piece) || !find_mapping(items)) return 0;
    return by_columns ? shape.columns : shape.rows;
}

/* Whether vectors have a scale for each component, or each component lies by itself. */
static bool favours_components(const snug_tensor *tensor) {
    const int last = tensor->layout.rank - 1;
    const snug_tensor *scales = scales_of(tensor);
    return (scales && scales->layout.shape[last] > 1) ||
           tensor->layout.strides_bits[last - 1] == tensor->type->info.bits;
}

snug_status snug_items_open(const snug_tensor *tensor, const snug_transformation *job,
                            snug_items *items) {
    *items = (snug_items){.tensor = tensor,
                          .kernels = &snug_cpu_kernels()->transform,
                          .shape = snug_item_shape_of(tensor, job->rank),
                          .in_f64 = job->compute == SNUG_F64};
    find_run(items, job->rank);
    if (items->run < snug_min(SNUG_TILE_ITEMS, job->count)) {
        items->run = job->count;
    } else {
        items->is_uniform = items->stride_bits == 0;
        if (!items->in_f64) items->pieces = find_pieces(items);
    }
    if (job->count < SNUG_TILE_ITEMS || tensor->layout.rank != job->rank + 1 ||
        !favours_components(tensor))
        return SNUG_OK;
    int order[SNUG_MAX_RANK] = {job->rank};
    for (int axis = 0; axis < job->rank; axis++) order[axis + 1] = axis;
    return snug_transpose(tensor, order, &items->by_component);
}

void snug_items_close(const snug_items *items) { snug_tensor_release(items->by_component); }

bool snug_items_are_alike(const snug_items *a, const snug_items *b) {
    bool alike = a->tensor->type == b->tensor->type && a->stride_bits == b->stride_bits &&
                 a->piece.is_normalized == b->piece.is_normalized &&
                 a->piece.is_scaled == b->piece.is_scaled;
    for (int code = 0; code < a->piece.codes; code++)
        alike &= a->piece.scales[code] == b->piece.scales[code] &&
                 a->piece.offsets[code] == b->piece.offsets[code];
    return alike;
}

uint8_t *snug_items_place(const snug_items *items, int64_t item) {
    int64_t length;
    if (items->pieces == 0) return NULL;
    return snug_fields_byte(
        snug_codes_run(items->tensor, item * items->shape.rows * items->shape.columns, &length), 0);
}
