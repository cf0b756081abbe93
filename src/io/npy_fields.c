#include "io/npy_fields.h"

#include "core/buffer.h"
#include "core/memory.h"

#include <stdlib.h>

enum { MAX_PATH_BYTES = 1024, MAX_FIELDS = 1 << 16 };

static const struct {
    const char *code;
    snug_type type;
} types[] = {
    {"b1", SNUG_BOOL}, {"u1", SNUG_U8},  {"u2", SNUG_U16}, {"u4", SNUG_U32},
    {"u8", SNUG_U64},  {"i1", SNUG_I8},  {"i2", SNUG_I16}, {"i4", SNUG_I32},
    {"i8", SNUG_I64},  {"f2", SNUG_F16}, {"f4", SNUG_F32}, {"f8", SNUG_F64},
};

const char *snug_npy_code_of(snug_type type) {
    for (size_t i = 0; i < SNUG_COUNT_OF(types); i++)
        if (types[i].type == type) return types[i].code;
    return NULL;
}

static snug_status fail_overflow(void) {
    return SNUG_FAIL(SNUG_ERROR_FORMAT, "the size of the array overflows");
}

/* ---- Plain types --------------------------------------------------------------------------- */

/* The size that a code such as "f4", "U3" or "M8[ns]" states, or -1. */
static int bits_of(const char *code) {
    enum { CHARACTER_BITS = 32 };
    if (code[0] == '\0' || code[0] == 'O' || code[1] < '0' || code[1] > '9') return -1;
    const long long size = strtoll(code + 1, NULL, 10);
    const int unit = code[0] == 'U' ? CHARACTER_BITS : 8;
    return size <= INT32_MAX / unit ? (int)size * unit : -1;
}

/* ml_dtypes saves its types as opaque bytes, but for e5m2, which it calls f1. */
static bool is_opaque(const char *code) { return code[0] == 'V' || strcmp(code, "f1") == 0; }

static const char *why_opaque(snug_type given, int bits) {
    const snug_type_info *type = snug_type_describe(given);
    if (!type) return "the file does not say what its opaque bytes mean: give their type";
    if (type->block_length == 1 && snug_round_up(type->bits, 8) == bits) return NULL;
    return "the type that was given does not have the size of its opaque elements";
}

static const char *why_unsupported(const char *code) {
    switch (code[0]) {
    case 'c': return "complex numbers are not supported";
    case 'O': return "pickled Python objects are not supported";
    default: return SNUG_UNSUPPORTED_TYPE;
    }
}

static void interpret(snug_npy_field *field, const char *code, snug_type opaque_type) {
    snug_layout *layout = &field->layout;
    for (size_t i = 0; i < SNUG_COUNT_OF(types); i++)
        if (strcmp(code, types[i].code) == 0) layout->type = types[i].type;
    if (layout->type == SNUG_NO_TYPE)
        field->problem =
            is_opaque(code) ? why_opaque(opaque_type, field->element_bits) : why_unsupported(code);
    if (field->problem) return;
    if (layout->type == SNUG_NO_TYPE) layout->type = opaque_type;
    layout->big_endian = field->descr[0] == '>' && field->element_bits > 8;
}

static snug_status add_field(snug_npy_fields *self, const snug_npy_field *field) {
    if (self->count == MAX_FIELDS)
        return SNUG_FAIL(SNUG_ERROR_UNSUPPORTED, "a record has more than the limit of %d fields",
                         MAX_FIELDS);
    snug_npy_field *all = snug_grow(self->at, &self->capacity, self->count + 1, sizeof *all);
    if (!all) return SNUG_ERROR_MEMORY;
    self->at = all;
    all[self->count++] = *field;
    return snug_labels_add(&self->names, self->path.text, (size_t)self->path.length);
}

/* In a record, opaque bytes without a name are padding. */
static snug_status read_plain(snug_literal *text, snug_npy_fields *self, bool is_nameless,
                              int64_t *bits) {
    snug_npy_field field = {0};
    SNUG_TRY(snug_literal_word(text, field.descr, sizeof field.descr));
    const char *code = field.descr + (strspn(field.descr, "<>|=") > 0);
    field.element_bits = bits_of(code);
    interpret(&field, code, self->opaque_type);
    if (field.element_bits < 0) self->unsized = why_unsupported(code);
    *bits = snug_max(field.element_bits, 0);
    return is_nameless && code[0] == 'V' ? SNUG_OK : add_field(self, &field);
}

/* ---- Records ------------------------------------------------------------------------------- */

static snug_status prepend_axes(snug_layout *layout, const snug_layout *outer,
                                const int64_t *strides_bits) {
    SNUG_TRY(snug_check_file_rank(layout->rank + outer->rank));
    const size_t kept = layout->rank * sizeof(int64_t), added = outer->rank * sizeof(int64_t);
    memmove(layout->shape + outer->rank, layout->shape, kept);
    memmove(layout->strides_bits + outer->rank, layout->strides_bits, kept);
    memcpy(layout->shape, outer->shape, added);
    memcpy(layout->strides_bits, strides_bits, added);
    layout->rank += outer->rank;
    return SNUG_OK;
}

snug_status snug_npy_fields_repeat(snug_npy_fields *fields, int64_t first, const snug_layout *outer,
                                   bool column_major, int64_t *bits) {
    int64_t strides_bits[SNUG_MAX_RANK] = {0};
    for (int i = 0; i < outer->rank; i++) {
        const int axis = column_major ? i : outer->rank - 1 - i;
        strides_bits[axis] = *bits;
        if (__builtin_mul_overflow(*bits, outer->shape[axis], bits) || *bits > SNUG_MAX_BITS)
            return fail_overflow();
    }
    for (int64_t i = first; i < fields->count; i++)
        SNUG_TRY(prepend_axes(&fields->at[i].layout, outer, strides_bits));
    return SNUG_OK;
}

static snug_status expect(snug_literal *text, const char *mark) {
    return snug_literal_accept(text, mark) ? SNUG_OK : snug_literal_fail("a record's next field");
}

/* Adds `name` or `(title, name)` to the path. */
static snug_status read_name(snug_literal *text, snug_draft *path, bool *is_nameless) {
    const bool has_title = snug_literal_accept(text, "(");
    if (has_title) {
        SNUG_TRY(snug_literal_word(text, NULL, 0));
        SNUG_TRY(expect(text, ","));
    }
    if (path->length > 0) snug_draft_add(path, ".");
    const int64_t start = path->length;
    SNUG_TRY(snug_literal_text(text, path));
    *is_nameless = path->length == start;
    if (path->length > MAX_PATH_BYTES)
        return SNUG_FAIL(SNUG_ERROR_UNSUPPORTED, "a field's name is over the limit of %d bytes",
                         MAX_PATH_BYTES);
    return has_title ? expect(text, ")") : SNUG_OK;
}

/* NOLINTBEGIN(misc-no-recursion): the depth is limited */

static snug_status read_type(snug_literal *text, snug_npy_fields *self, bool is_nameless, int depth,
                             int64_t *bits);

/* The end of a tuple: `type)` or `type, shape)`. */
static snug_status read_repeated(snug_literal *text, snug_npy_fields *self, bool is_nameless,
                                 int depth, int64_t *bits) {
    const int64_t first = self->count;
    SNUG_TRY(read_type(text, self, is_nameless, depth, bits));
    if (snug_literal_accept(text, ",") && snug_literal_peek(text) != ')') {
        snug_layout repeats = {0};
        SNUG_TRY(snug_literal_shape(text, &repeats.rank, repeats.shape));
        SNUG_TRY(snug_npy_fields_repeat(self, first, &repeats, false, bits));
    }
    return expect(text, ")");
}

/* Reads the field that starts *offset_bits into its record, and moves that past it. */
static snug_status read_field(snug_literal *text, snug_npy_fields *self, int depth,
                              int64_t *offset_bits) {
    const int64_t first = self->count, parent_length = self->path.length;
    bool is_nameless = false;
    int64_t bits = 0;
    SNUG_TRY(expect(text, "("));
    SNUG_TRY(read_name(text, &self->path, &is_nameless));
    SNUG_TRY(expect(text, ","));
    SNUG_TRY(read_repeated(text, self, is_nameless, depth, &bits));
    self->path.length = parent_length;
    for (int64_t i = first; i < self->count; i++)
        if (__builtin_add_overflow(self->at[i].layout.offset_bits, *offset_bits,
                                   &self->at[i].layout.offset_bits))
            return fail_overflow();
    *offset_bits += bits;
    return *offset_bits > SNUG_MAX_BITS ? fail_overflow() : SNUG_OK;
}

static snug_status read_type(snug_literal *text, snug_npy_fields *self, bool is_nameless, int depth,
                             int64_t *bits) {
    SNUG_TRY(snug_check_nesting(depth));
    if (snug_literal_accept(text, "("))
        return read_repeated(text, self, is_nameless, depth + 1, bits);
    if (!snug_literal_accept(text, "[")) return read_plain(text, self, is_nameless, bits);
    self->is_record = true;
    for (*bits = 0; !snug_literal_accept(text, "]");) {
        SNUG_TRY(read_field(text, self, depth + 1, bits));
        if (!snug_literal_accept(text, ",") && snug_literal_peek(text) != ']')
            return snug_literal_fail("the end of a list");
    }
    return SNUG_OK;
}

/* NOLINTEND(misc-no-recursion) */

snug_status snug_npy_fields_read(snug_literal *text, snug_npy_fields *fields, int64_t *item_bits) {
    return read_type(text, fields, false, 0, item_bits);
}

void snug_npy_fields_close(snug_npy_fields *fields) {
    snug_free(fields->path.text);
    snug_free(fields->at);
    snug_labels_clear(&fields->names);
}
