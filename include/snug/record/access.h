/* Getting and setting. A part of snug/record.h.
 *
 * Setting rounds once, to nearest even. A value that the field cannot hold is SNUG_ERROR_VALUE,
 * except that a float overflows f16, bf16 and f32 to infinity. So is getting an integer that the
 * value is not. */
#ifndef SNUG_RECORD_ACCESS_H
#define SNUG_RECORD_ACCESS_H

/* ---- Runs of components -------------------------------------------------------------------- */

SNUG_FOLDED bool snug_record_has_components(snug_field field, int first, int count) {
    return first >= 0 && count >= 0 && first <= field.rows * field.columns - count;
}

/* Even for one component, the whole value must be in bounds. */
SNUG_FOLDED snug_status snug_record_check(snug_field field, int first, int count, snug_type type,
                                          const void *values) {
    const int64_t size = snug_field_size(field);
    const bool is_offered =
        SNUG_IS_ELEMENT(type) && (snug_element_bits(type) == 32 || snug_element_bits(type) == 64);
    if (!field.cursor || !size || !values || !is_offered) return SNUG_ERROR_ARGUMENT;
    if (!snug_record_has_components(field, first, count)) return SNUG_ERROR_SHAPE;
    const int64_t start = snug_field_byte_offset(field);
    return start >= 0 && start <= field.cursor->bytes - size ? SNUG_OK : SNUG_ERROR_BOUNDS;
}

SNUG_FOLDED uint8_t *snug_record_address(snug_field field) {
    return (uint8_t *)field.cursor->data + snug_field_byte_offset(field);
}

/* Whether the field's bytes are already an array of that type. */
SNUG_FOLDED bool snug_record_is_array_of(snug_field field, snug_type type) {
    return field.type == type && !field.options && !field.column_stride;
}

/* Entry i of the caller's array, as a code of its type. */
SNUG_FOLDED uint64_t snug_record_take(snug_type type, const void *values, int64_t i) {
    uint32_t narrow = 0;
    uint64_t wide = 0;
    if (snug_element_bits(type) == 32)
        memcpy(&narrow, (const char *)values + 4 * i, 4);
    else
        memcpy(&wide, (const char *)values + 8 * i, 8);
    return wide | narrow;
}

SNUG_FOLDED void snug_record_give(snug_type type, void *values, int64_t i, uint64_t code) {
    const uint32_t narrow = (uint32_t)code;
    if (snug_element_bits(type) == 32)
        memcpy((char *)values + 4 * i, &narrow, 4);
    else
        memcpy((char *)values + 8 * i, &code, 8);
}

/* Components from `first` on, to or from an array of a type of 32 or 64 bits. The array must not
 * overlap the field. */
SNUG_INLINE snug_status snug_field_read(snug_field field, int first, int count, snug_type type,
                                        void *values) {
    const snug_status status = snug_record_check(field, first, count, type, values);
    if (status != SNUG_OK) return status;
    if (snug_record_is_array_of(field, type)) {
        const size_t width = (size_t)snug_element_bits(type) / 8;
        memcpy(values, snug_record_address(field) + width * (size_t)first, width * (size_t)count);
        return SNUG_OK;
    }
    const bool is_normalized = snug_record_has(field, SNUG_FIELD_NORMALIZED);
    uint64_t codes[16];
    for (int i = 0; i < count; i++) {
        const snug_record_place place = snug_record_place_of(field, first + i);
        const uint64_t stored = snug_record_load(snug_record_address(field), place);
        if (!snug_record_decode(place.type, is_normalized, stored, type, &codes[i]))
            return SNUG_ERROR_VALUE;
    }
    for (int i = 0; i < count; i++) snug_record_give(type, values, i, codes[i]);
    return SNUG_OK;
}

SNUG_INLINE snug_status snug_field_write(snug_field field, int first, int count, snug_type type,
                                         const void *values) {
    const snug_status status = snug_record_check(field, first, count, type, values);
    if (status != SNUG_OK) return status;
    if (field.cursor->read_only) return SNUG_ERROR_READ_ONLY;
    if (snug_record_is_array_of(field, type)) {
        const size_t width = (size_t)snug_element_bits(type) / 8;
        memcpy(snug_record_address(field) + width * (size_t)first, values, width * (size_t)count);
        return SNUG_OK;
    }
    const bool is_normalized = snug_record_has(field, SNUG_FIELD_NORMALIZED);
    const bool may_clip = snug_record_has(field, SNUG_FIELD_CLAMPED);
    uint64_t codes[16];
    for (int i = 0; i < count; i++) {
        const snug_type stored = snug_record_place_of(field, first + i).type;
        const snug_record_fit fit = snug_record_encode(type, snug_record_take(type, values, i),
                                                       stored, is_normalized, &codes[i]);
        if (fit == SNUG_RECORD_REFUSED || (fit == SNUG_RECORD_CLIPPED && !may_clip))
            return SNUG_ERROR_VALUE;
    }
    uint8_t *const address = snug_record_address(field);
    for (int i = 0; i < count; i++)
        snug_record_store(address, snug_record_place_of(field, first + i), codes[i]);
    return SNUG_OK;
}

/* clang-format off */
/* NOLINTBEGIN(bugprone-macro-parentheses): the arguments are names of types */

/* ---- One component: snug_field_get_f32(field, component, &value), snug_field_set_f32 ------- */

#define SNUG_RECORD_COMPONENT(name, C, type)                                                       \
    SNUG_FOLDED snug_status snug_field_get_##name(snug_field field, int component, C *value) {     \
        return snug_field_read(field, component, 1, type, value); }                                \
    SNUG_FOLDED snug_status snug_field_set_##name(snug_field field, int component, C value) {      \
        return snug_field_write(field, component, 1, type, &value); }

SNUG_RECORD_COMPONENT(f32, float, SNUG_F32)
SNUG_RECORD_COMPONENT(f64, double, SNUG_F64)
SNUG_RECORD_COMPONENT(i64, int64_t, SNUG_I64)
SNUG_RECORD_COMPONENT(u64, uint64_t, SNUG_U64)

/* ---- The whole value: snug_field_get_vec3f(field, &value), snug_field_set_vec3f ------------ */

/* X(name, type, rows, columns, ...) */
#define SNUG_RECORD_VECTORS(X, ...)                                                                \
    X(vec2f, SNUG_F32, 2, 1, __VA_ARGS__) X(vec2d, SNUG_F64, 2, 1, __VA_ARGS__)                    \
    X(vec3f, SNUG_F32, 3, 1, __VA_ARGS__) X(vec3d, SNUG_F64, 3, 1, __VA_ARGS__)                    \
    X(vec4f, SNUG_F32, 4, 1, __VA_ARGS__) X(vec4d, SNUG_F64, 4, 1, __VA_ARGS__)                    \
    X(vec2i, SNUG_I32, 2, 1, __VA_ARGS__) X(vec2l, SNUG_I64, 2, 1, __VA_ARGS__)                    \
    X(vec3i, SNUG_I32, 3, 1, __VA_ARGS__) X(vec3l, SNUG_I64, 3, 1, __VA_ARGS__)                    \
    X(vec4i, SNUG_I32, 4, 1, __VA_ARGS__) X(vec4l, SNUG_I64, 4, 1, __VA_ARGS__)
#define SNUG_RECORD_MATRICES(X, ...)                                                               \
    X(mat2f, SNUG_F32, 2, 2, __VA_ARGS__) X(mat2d, SNUG_F64, 2, 2, __VA_ARGS__)                    \
    X(mat3f, SNUG_F32, 3, 3, __VA_ARGS__) X(mat3d, SNUG_F64, 3, 3, __VA_ARGS__)                    \
    X(mat4f, SNUG_F32, 4, 4, __VA_ARGS__) X(mat4d, SNUG_F64, 4, 4, __VA_ARGS__)

/* A count that no field accepts, unless it has that shape. */
SNUG_FOLDED int snug_record_count_if(snug_field field, int rows, int columns) {
    return field.rows == rows && field.columns == columns ? rows * columns : -1;
}

#define SNUG_RECORD_WHOLE(name, type, rows, columns, nothing)                                      \
    SNUG_FOLDED snug_status snug_field_get_##name(snug_field field, snug_##name *value) {          \
        const int count = snug_record_count_if(field, rows, columns);                              \
        return snug_field_read(field, 0, count, type, value); }                                    \
    SNUG_FOLDED snug_status snug_field_set_##name(snug_field field, snug_##name value) {           \
        const int count = snug_record_count_if(field, rows, columns);                              \
        return snug_field_write(field, 0, count, type, &value); }

SNUG_RECORD_VECTORS(SNUG_RECORD_WHOLE, )
SNUG_RECORD_MATRICES(SNUG_RECORD_WHOLE, )
SNUG_RECORD_WHOLE(quatf, SNUG_F32, 4, 1, )
SNUG_RECORD_WHOLE(quatd, SNUG_F64, 4, 1, )

/* NOLINTEND(bugprone-macro-parentheses) */
/* clang-format on */

#endif
