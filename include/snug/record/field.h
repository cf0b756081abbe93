/* Cursors and fields. A part of snug/record.h. */
#ifndef SNUG_RECORD_FIELD_H
#define SNUG_RECORD_FIELD_H

/* ---- Cursors ------------------------------------------------------------------------------- */

/* The caller's bytes, and a place in them. Members may be changed at any time: a field reads them
 * anew at every access, and checks its bounds then. */
typedef struct snug_cursor {
    void *data; /* at any alignment */
    int64_t bytes;
    int64_t stride; /* bytes from one record to the next; 0 if there is only one */
    int64_t offset; /* where the cursor is, in bytes */
    bool read_only;
} snug_cursor;

SNUG_FOLDED snug_cursor snug_cursor_over(void *data, int64_t bytes, int64_t stride) {
    const snug_cursor cursor = {data, bytes, stride, 0, false};
    return cursor;
}

SNUG_FOLDED snug_cursor snug_cursor_over_const(const void *data, int64_t bytes, int64_t stride) {
    const snug_cursor cursor = {(void *)data, bytes, stride, 0, true};
    return cursor;
}

/* For b >= 0. INT64_MAX is past every buffer. */
SNUG_FOLDED int64_t snug_record_add(int64_t a, int64_t b) {
    return a > INT64_MAX - b ? INT64_MAX : a + b;
}

/* These two move the cursor, and tell whether it is then inside the buffer. Outside, every access
 * fails. */
SNUG_FOLDED bool snug_cursor_seek(snug_cursor *cursor, int64_t record) {
    const int64_t last = cursor->stride > 0 ? INT64_MAX / cursor->stride : 0;
    cursor->offset = record >= 0 && record <= last ? record * cursor->stride : INT64_MAX;
    return cursor->offset < cursor->bytes;
}

SNUG_FOLDED bool snug_cursor_next(snug_cursor *cursor) {
    const int64_t stride = cursor->stride;
    cursor->offset = stride > 0 ? snug_record_add(cursor->offset, stride) : INT64_MAX;
    return cursor->offset >= 0 && cursor->offset < cursor->bytes;
}

/* ---- Fields -------------------------------------------------------------------------------- */

/* Combine these with |. */
enum {
    /* UNORM or SNORM: an integer stands for max(code / highest code, -1). */
    SNUG_FIELD_NORMALIZED = 1,
    SNUG_FIELD_BIG_ENDIAN = 2,
    /* A value that does not fit is stored as the nearest that does. NaN can still fail. */
    SNUG_FIELD_CLAMPED = 4,
    /* A vector of 3 or 4 whose x and z are stored in each other's place. */
    SNUG_FIELD_BGRA = 8,
    /* A vector of 3 or 4 in one 32-bit word: x in the low 10 bits, and w in the top 2. Its type is
     * SNUG_UINT(10) or SNUG_INT(10). */
    SNUG_FIELD_10_10_10_2 = 16,
    /* At most one of these pads a matrix's columns: to 4 bytes, to 16, or from 3 rows to 4. */
    SNUG_FIELD_GLTF = 32,
    SNUG_FIELD_STD140 = 64,
    SNUG_FIELD_STD430 = 128
};

/* A value at a constant offset from a cursor, which must outlive it. Components are numbered column
 * by column. Those of less than whole bytes are dense, low bits first. */
typedef struct snug_field {
    snug_cursor *cursor;
    int64_t offset;
    snug_type type;
    int rows, columns;
    int column_stride; /* in bytes; 0 leaves it to the options */
    unsigned options;
} snug_field;

/* The length is from 2 to 4, or 1 for a single number. */
SNUG_FOLDED snug_field snug_field_vector(snug_cursor *cursor, int64_t offset, snug_type type,
                                         int length, unsigned options) {
    const snug_field field = {cursor, offset, type, length, 1, 0, options};
    return field;
}

/* The size is from 2 to 4. It is stored column by column. */
SNUG_FOLDED snug_field snug_field_matrix(snug_cursor *cursor, int64_t offset, snug_type type,
                                         int size, unsigned options) {
    const snug_field field = {cursor, offset, type, size, size, 0, options};
    return field;
}

SNUG_FOLDED bool snug_record_has(snug_field field, unsigned option) {
    return (field.options & option) != 0;
}

SNUG_FOLDED int snug_record_bits(snug_type type) {
    return type == SNUG_BOOL ? 8 : snug_element_bits(type);
}

SNUG_FOLDED bool snug_record_is_integer(snug_type type) {
    return !SNUG_IS_FLOAT(type) && type != SNUG_BOOL;
}

SNUG_FOLDED int64_t snug_record_column_bits(snug_field field) {
    const int64_t bits = snug_record_bits(field.type), dense = field.rows * bits;
    if (field.columns == 1) return dense;
    if (field.column_stride) return (int64_t)field.column_stride * 8;
    if (snug_record_has(field, SNUG_FIELD_GLTF)) return (dense + 31) / 32 * 32;
    if (snug_record_has(field, SNUG_FIELD_STD140)) return (dense + 127) / 128 * 128;
    return snug_record_has(field, SNUG_FIELD_STD430) && field.rows == 3 ? 4 * bits : dense;
}

SNUG_FOLDED const char *snug_record_options_problem(snug_field field) {
    const unsigned paddings = SNUG_FIELD_GLTF | SNUG_FIELD_STD140 | SNUG_FIELD_STD430;
    const unsigned padding = field.options & paddings;
    const bool is_word = snug_record_has(field, SNUG_FIELD_10_10_10_2);
    if (field.options >= 2 * SNUG_FIELD_STD430) return "the field has an unknown option";
    if (padding & (padding - 1)) return "the field has more than one kind of padding";
    if (snug_record_has(field, SNUG_FIELD_NORMALIZED) && !snug_record_is_integer(field.type))
        return "only integers can be normalized";
    if ((is_word || snug_record_has(field, SNUG_FIELD_BGRA)) &&
        (field.rows < 3 || field.columns > 1))
        return "BGRA and 10-10-10-2 are for vectors of 3 or 4";
    if (is_word && snug_record_bits(field.type) != 10)
        return "10-10-10-2 needs the type SNUG_UINT(10) or SNUG_INT(10)";
    if (!is_word && snug_record_has(field, SNUG_FIELD_BIG_ENDIAN) &&
        snug_record_bits(field.type) % 8)
        return "only components of whole bytes can be big-endian";
    return NULL;
}

/* What is wrong with the field's description, or NULL. */
SNUG_FOLDED const char *snug_field_problem(snug_field field) {
    if (!field.cursor) return "the field has no cursor";
    if (!field.cursor->data && field.cursor->bytes > 0) return "the cursor's buffer is NULL";
    if (field.cursor->bytes < 0) return "the cursor's buffer has a negative size";
    if (field.cursor->stride < 0) return "the cursor's stride is negative";
    if (field.offset < 0) return "the field's offset is negative";
    if (!SNUG_IS_ELEMENT(field.type)) return "the field's type is unknown, or a block type";
    if (field.rows < 1 || field.rows > 4 || (field.columns != 1 && field.columns != field.rows))
        return "a field is a vector of up to 4, or a square matrix of up to 4 x 4";
    if (snug_record_column_bits(field) < (int64_t)field.rows * snug_record_bits(field.type))
        return "the field's column stride is less than a column";
    return snug_record_options_problem(field);
}

/* ---- What a field tells. One that has a problem has size 0 and no records. ----------------- */

/* The start of the caller's whole buffer. Its size is field.cursor->bytes. */
SNUG_FOLDED void *snug_field_buffer(snug_field field) {
    return field.cursor ? field.cursor->data : NULL;
}

/* The constant. */
SNUG_FOLDED int64_t snug_field_offset(snug_field field) { return field.offset; }

/* The cursor plus the constant: where in the buffer the value is now. */
SNUG_FOLDED int64_t snug_field_byte_offset(snug_field field) {
    if (!field.cursor || field.offset < 0) return -1;
    return snug_record_add(field.cursor->offset, field.offset);
}

/* In bytes, with the padding of every column of a matrix. */
SNUG_FOLDED int64_t snug_field_size(snug_field field) {
    if (snug_field_problem(field)) return 0;
    if (snug_record_has(field, SNUG_FIELD_10_10_10_2)) return 4;
    return (field.columns * snug_record_column_bits(field) + 7) / 8;
}

/* The records whose value lies in the buffer. The last need not have a whole stride. */
SNUG_FOLDED int64_t snug_field_records(snug_field field) {
    const int64_t size = snug_field_size(field);
    if (!field.cursor || !size || field.offset > field.cursor->bytes - size) return 0;
    const int64_t after_first = field.cursor->bytes - size - field.offset;
    return field.cursor->stride ? 1 + after_first / field.cursor->stride : 1;
}

/* The number of a matrix's component, or -1, which no access accepts. */
SNUG_FOLDED int snug_field_component(snug_field field, int row, int column) {
    const bool exists = row >= 0 && row < field.rows && column >= 0 && column < field.columns;
    return exists && !snug_field_problem(field) ? column * field.rows + row : -1;
}

/* Why a function of this header gave the field that status. */
SNUG_INLINE const char *snug_field_error(snug_field field, snug_status status) {
    const char *problem = snug_field_problem(field);
    if (status == SNUG_OK) return "no error";
    if (problem) return problem;
    switch (status) {
    case SNUG_ERROR_ARGUMENT: return "a pointer is NULL, or the values' type is not one on offer";
    case SNUG_ERROR_SHAPE: return "the field does not have that shape, or those components";
    case SNUG_ERROR_BOUNDS: return "the cursor puts the field outside its buffer";
    case SNUG_ERROR_READ_ONLY: return "the cursor's buffer is read-only";
    case SNUG_ERROR_VALUE: return "a value does not fit the type that it is to become";
    case SNUG_ERROR_UNSUPPORTED:
        return "no strides reach those components: BGRA and 10-10-10-2 give xyz and w as separate "
               "tensors, and big-endian 10-10-10-2 gives none";
    default: return "the library failed, and snug_error() names the cause";
    }
}

#endif
