/* A field over all records, as a tensor. A part of snug/record.h, for the host.
 *
 * The tensor borrows the caller's bytes, which must outlive it; the cursor need not. It starts at
 * record 0 wherever the cursor is, and has snug_field_records(field) rows. */
#ifndef SNUG_RECORD_TENSOR_H
#define SNUG_RECORD_TENSOR_H

static inline int64_t snug_record_bit_of(snug_field field, int component) {
    const snug_record_place place = snug_record_place_of(field, component);
    return place.byte * 8 + place.shift;
}

/* [record, component], for components from `first` on that are evenly spaced. */
static inline snug_layout snug_record_layout(snug_field field, int first, int count) {
    const int64_t start = snug_record_bit_of(field, first);
    snug_layout layout;
    memset(&layout, 0, sizeof layout);
    layout.type = snug_record_place_of(field, first).type;
    layout.big_endian = snug_record_has(field, SNUG_FIELD_BIG_ENDIAN);
    layout.rank = 2;
    layout.shape[0] = snug_field_records(field);
    layout.shape[1] = count;
    layout.offset_bits = layout.shape[0] > 0 ? field.offset * 8 + start : 0;
    layout.strides_bits[0] = layout.shape[0] > 1 ? field.cursor->stride * 8 : 0;
    layout.strides_bits[1] = count > 1 ? snug_record_bit_of(field, first + 1) - start : 0;
    return layout;
}

static inline snug_status snug_record_normalize(snug_tensor *codes, snug_tensor **tensor) {
    snug_mapping mapping;
    memset(&mapping, 0, sizeof mapping);
    mapping.normalized = true;
    mapping.type = snug_element_bits(snug_tensor_layout(codes)->type) > 24 ? SNUG_F64 : SNUG_F32;
    const snug_status status = snug_map(codes, &mapping, tensor);
    snug_tensor_release(codes);
    return status;
}

static inline snug_status snug_record_view(snug_field field, const snug_layout *layout,
                                           snug_tensor **tensor) {
    snug_buffer_options options;
    memset(&options, 0, sizeof options);
    options.read_only = field.cursor->read_only;
    snug_buffer *buffer = NULL;
    snug_status status =
        snug_buffer_wrap(field.cursor->data, field.cursor->bytes, &options, &buffer);
    if (status == SNUG_OK) status = snug_tensor_view(buffer, layout, tensor);
    snug_buffer_release(buffer);
    if (status != SNUG_OK || !snug_record_has(field, SNUG_FIELD_NORMALIZED)) return status;
    return snug_record_normalize(*tensor, tensor);
}

static inline snug_status snug_record_check_view(snug_field field, snug_tensor **tensor) {
    if (tensor) *tensor = NULL;
    if (!tensor || !field.cursor || snug_field_problem(field)) return SNUG_ERROR_ARGUMENT;
    return field.cursor->bytes > INT64_MAX / 8 ? SNUG_ERROR_BOUNDS : SNUG_OK;
}

/* [record, count]: components of a vector, or of one column of a matrix, from `first` on. */
static inline snug_status snug_field_part_tensor(snug_field field, int first, int count,
                                                 snug_tensor **tensor) {
    const snug_status status = snug_record_check_view(field, tensor);
    if (status != SNUG_OK) return status;
    if (!snug_record_has_components(field, first, count) || count < 1 ||
        first % field.rows + count > field.rows)
        return SNUG_ERROR_SHAPE;
    const bool is_word = snug_record_has(field, SNUG_FIELD_10_10_10_2);
    const bool is_w_apart = is_word || snug_record_has(field, SNUG_FIELD_BGRA);
    if (is_w_apart && first < 3 && first + count > 3) return SNUG_ERROR_UNSUPPORTED;
    if (is_word && snug_record_has(field, SNUG_FIELD_BIG_ENDIAN)) return SNUG_ERROR_UNSUPPORTED;
    const snug_layout layout = snug_record_layout(field, first, count);
    return snug_record_view(field, &layout, tensor);
}

/* [record, component] for a vector, and [record, row, column] for a matrix. No strides reach all
 * four components of BGRA or 10-10-10-2: take xyz and w as two parts. */
static inline snug_status snug_field_tensor(snug_field field, snug_tensor **tensor) {
    if (field.columns == 1) return snug_field_part_tensor(field, 0, field.rows, tensor);
    const snug_status status = snug_record_check_view(field, tensor);
    if (status != SNUG_OK) return status;
    snug_layout layout = snug_record_layout(field, 0, field.rows);
    layout.rank = 3;
    layout.shape[2] = field.columns;
    layout.strides_bits[2] = snug_record_column_bits(field);
    return snug_record_view(field, &layout, tensor);
}

#endif
