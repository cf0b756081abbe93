/* NumPy's .npy: a magic string, a version, a length, a Python dictionary, then the data. */
#include "io/npy.h"

#include "core/memory.h"
#include "io/formats.h"

#define MAGIC "\x93NUMPY"

enum {
    VERSION_AT = 6,
    LENGTH_AT = 8,
    MAX_HEADER_BYTES = 1 << 20,
    MAX_NESTING = 64,
    DATA_ALIGNMENT = 64
};

static const struct {
    const char *code;
    snug_type type;
} types[] = {
    {"b1", SNUG_BOOL}, {"u1", SNUG_U8},  {"u2", SNUG_U16}, {"u4", SNUG_U32},
    {"u8", SNUG_U64},  {"i1", SNUG_I8},  {"i2", SNUG_I16}, {"i4", SNUG_I32},
    {"i8", SNUG_I64},  {"f2", SNUG_F16}, {"f4", SNUG_F32}, {"f8", SNUG_F64},
};

/* ---- The Python literals that a header holds ----------------------------------------------- */

typedef struct {
    const char *at, *end;
} cursor;

static snug_status fail_expecting(const char *what) {
    return SNUG_FAIL(SNUG_ERROR_FORMAT, "the .npy header is malformed: expected %s", what);
}

static bool is_one_of(char c, const char *set) { return c != '\0' && strchr(set, c); }

/* The next character that is not white space, or 0 at the end. */
static char peek(cursor *text) {
    while (text->at < text->end && is_one_of(*text->at, " \t\r\n")) text->at++;
    return (char)(text->at < text->end ? *text->at : '\0');
}

static bool accept(cursor *text, const char *word) {
    peek(text);
    const snug_bytes rest = {(const uint8_t *)text->at, text->end - text->at};
    if (!snug_bytes_start_with(rest, word)) return false;
    text->at += strlen(word);
    return true;
}

/* Keeps as much of the string as fits, with its escapes as they are written. */
static snug_status read_string(cursor *text, char *string, size_t capacity) {
    const char quote = peek(text);
    if (!is_one_of(quote, "'\"")) return fail_expecting("a string");
    const char *start = ++text->at;
    while (text->at < text->end && *text->at != quote)
        text->at += *text->at == '\\' && text->end - text->at > 1 ? 2 : 1;
    if (text->at == text->end) return fail_expecting("the end of a string");
    snprintf(string, capacity, "%.*s", (int)(text->at++ - start), start);
    return SNUG_OK;
}

static snug_status skip_list(cursor *text) {
    int depth = 0;
    do {
        const char next = peek(text);
        if (next == '\0') return fail_expecting("the end of a list");
        if (is_one_of(next, "'\""))
            SNUG_TRY(read_string(text, NULL, 0));
        else
            text->at++;
        depth += is_one_of(next, "[(") - is_one_of(next, ")]");
        if (depth > MAX_NESTING)
            return SNUG_FAIL(SNUG_ERROR_UNSUPPORTED, "the header nests deeper than the limit of %d",
                             MAX_NESTING);
    } while (depth > 0);
    return SNUG_OK;
}

static snug_status read_size(cursor *text, int64_t *size) {
    static const char digits[] = "0123456789";
    if (!is_one_of(peek(text), digits)) return fail_expecting("a size of 0 or more in the shape");
    for (*size = 0; text->at < text->end && is_one_of(*text->at, digits); text->at++)
        if (__builtin_mul_overflow(*size, 10, size) ||
            __builtin_add_overflow(*size, *text->at - '0', size))
            return SNUG_FAIL(SNUG_ERROR_FORMAT, "a size in the shape overflows");
    accept(text, "L"); /* from Python 2 */
    return SNUG_OK;
}

/* ---- Reading ------------------------------------------------------------------------------- */

typedef struct {
    snug_npy_array *array;
    bool fortran_order;
} fields;

static snug_status read_shape(cursor *text, fields *found) {
    snug_layout *layout = &found->array->listing.layout;
    if (!accept(text, "(")) return fail_expecting("a tuple as the shape");
    while (!accept(text, ")")) {
        SNUG_TRY(snug_check_file_rank(layout->rank + 1));
        SNUG_TRY(read_size(text, &layout->shape[layout->rank++]));
        if (!accept(text, ",") && peek(text) != ')') return fail_expecting("the end of the shape");
    }
    return SNUG_OK;
}

static snug_status read_order(cursor *text, fields *found) {
    found->fortran_order = accept(text, "True");
    return found->fortran_order || accept(text, "False") ? SNUG_OK
                                                         : fail_expecting("True or False");
}

static const char *why_unsupported(char kind) {
    switch (kind) {
    case 'c': return "complex numbers are not supported";
    case 'O': return "pickled Python objects are not supported";
    case 'V': return "the file does not say what its opaque bytes mean";
    default: return "snug does not support this type";
    }
}

static snug_status read_descr(cursor *text, fields *found) {
    snug_npy_array *array = found->array;
    if (peek(text) == '[') {
        snprintf(array->descr, sizeof array->descr, "structured");
        array->listing.problem = "structured arrays are not supported";
        return skip_list(text);
    }
    SNUG_TRY(read_string(text, array->descr, sizeof array->descr));
    const char *code = array->descr + is_one_of(array->descr[0], "<>|=");
    snug_layout *layout = &array->listing.layout;
    layout->big_endian = array->descr[0] == '>';
    for (size_t i = 0; i < SNUG_COUNT_OF(types); i++)
        if (strcmp(code, types[i].code) == 0) layout->type = types[i].type;
    if (layout->type == SNUG_NO_TYPE) array->listing.problem = why_unsupported(code[0]);
    return SNUG_OK;
}

static const struct {
    const char *key;
    snug_status (*read)(cursor *text, fields *found);
} keys[] = {{"descr", read_descr}, {"fortran_order", read_order}, {"shape", read_shape}};

static snug_status fail_expecting_keys(void) {
    return fail_expecting("the keys descr, fortran_order and shape, once each");
}

static snug_status read_pair(cursor *text, bool *seen, fields *found) {
    char key[32];
    SNUG_TRY(read_string(text, key, sizeof key));
    if (!accept(text, ":")) return fail_expecting("a colon");
    for (size_t i = 0; i < SNUG_COUNT_OF(keys); i++) {
        if (seen[i] || strcmp(key, keys[i].key) != 0) continue;
        seen[i] = true;
        return keys[i].read(text, found);
    }
    return fail_expecting_keys();
}

static snug_status read_dictionary(cursor *text, fields *found) {
    bool seen[SNUG_COUNT_OF(keys)] = {false};
    if (memchr(text->at, '\0', (size_t)(text->end - text->at)))
        return fail_expecting("text without NUL bytes");
    if (!accept(text, "{")) return fail_expecting("a dictionary");
    while (!accept(text, "}")) {
        SNUG_TRY(read_pair(text, seen, found));
        if (!accept(text, ",") && peek(text) != '}') return fail_expecting("a comma or a brace");
    }
    if (peek(text) != '\0') return fail_expecting("nothing after the dictionary");
    for (size_t i = 0; i < SNUG_COUNT_OF(keys); i++)
        if (!seen[i]) return fail_expecting_keys();
    return SNUG_OK;
}

static void reverse(int64_t *values, int count) {
    for (int low = 0, high = count - 1; low < high; low++, high--) {
        const int64_t kept = values[low];
        values[low] = values[high];
        values[high] = kept;
    }
}

/* Column-major strides are the row-major strides of the reversed shape, reversed. */
static snug_status make_column_major(snug_layout *layout) {
    snug_layout reversed = *layout;
    reverse(reversed.shape, layout->rank);
    snug_layout dense;
    SNUG_TRY(snug_layout_dense(layout->type, layout->rank, reversed.shape, &dense));
    memcpy(layout->strides_bits, dense.strides_bits, sizeof dense.strides_bits);
    reverse(layout->strides_bits, layout->rank);
    return SNUG_OK;
}

static snug_status fail_truncated(void) {
    return SNUG_FAIL(SNUG_ERROR_FORMAT, "the .npy header is truncated");
}

static int length_bytes(snug_bytes start) { return start.data[VERSION_AT] == 1 ? 2 : 4; }

bool snug_npy_recognise(snug_bytes start) { return snug_bytes_start_with(start, MAGIC); }

snug_status snug_npy_header_bytes(snug_bytes start, int64_t *header_bytes) {
    if (start.size < SNUG_NPY_PREFIX_BYTES) return fail_truncated();
    if (!snug_npy_recognise(start))
        return SNUG_FAIL(SNUG_ERROR_FORMAT, "it does not start as a .npy file does");
    const int major = start.data[VERSION_AT], minor = start.data[VERSION_AT + 1];
    if (major < 1 || major > 3 || minor != 0)
        return SNUG_FAIL(SNUG_ERROR_UNSUPPORTED, ".npy version %d.%d is not supported", major,
                         minor);
    const int64_t length = (int64_t)snug_little_endian(start.data + LENGTH_AT, length_bytes(start));
    if (length > MAX_HEADER_BYTES)
        return SNUG_FAIL(SNUG_ERROR_UNSUPPORTED, "a header of %lld bytes is over the limit of %d",
                         (long long)length, MAX_HEADER_BYTES);
    *header_bytes = LENGTH_AT + length_bytes(start) + length;
    return SNUG_OK;
}

snug_status snug_npy_parse(snug_bytes start, int64_t offset, int64_t size, snug_npy_array *array) {
    int64_t header_bytes = 0;
    SNUG_TRY(snug_npy_header_bytes(start, &header_bytes));
    if (header_bytes > snug_min(start.size, size)) return fail_truncated();

    *array = (snug_npy_array){.listing.bytes = size - header_bytes};
    const char *header = (const char *)start.data;
    cursor text = {header + LENGTH_AT + length_bytes(start), header + header_bytes};
    fields found = {.array = array};
    SNUG_TRY(read_dictionary(&text, &found));
    if (array->listing.problem) return SNUG_OK;
    SNUG_TRY(snug_listing_place(&array->listing, offset + header_bytes, size - header_bytes));
    return found.fortran_order ? make_column_major(&array->listing.layout) : SNUG_OK;
}

snug_status snug_npy_read(snug_file *file) {
    const snug_bytes bytes = snug_bytes_of(file->buffer);
    snug_npy_array array;
    SNUG_TRY(snug_npy_parse(bytes, 0, bytes.size, &array));
    return snug_file_list(file, "", array.descr, &array.listing);
}

/* ---- Writing ------------------------------------------------------------------------------- */

static const char *code_of(snug_type type) {
    for (size_t i = 0; i < SNUG_COUNT_OF(types); i++)
        if (types[i].type == type) return types[i].code;
    return NULL;
}

snug_status snug_npy_draft_header(const snug_tensor *tensor, snug_draft *header) {
    const snug_layout *layout = snug_tensor_layout(tensor);
    const snug_type_info *type = snug_type_describe(layout->type);
    const char *code = code_of(layout->type);
    if (!code || snug_tensor_mapping(tensor))
        return SNUG_FAIL(SNUG_ERROR_UNSUPPORTED, "NumPy files cannot hold %s%s; .safetensors can",
                         type->name, snug_tensor_mapping(tensor) ? " with a mapping" : "");

    snug_draft_add(header, MAGIC "\1%c??", 0); /* version 1.0, and room for the length */
    const int64_t text_at = header->length;
    snug_draft_add(header, "{'descr': '%c%s', 'fortran_order': False, 'shape': (",
                   type->bits == 8 ? '|' : '<', code);
    for (int axis = 0; axis < layout->rank; axis++)
        snug_draft_add(header, "%s%lld", axis > 0 ? ", " : "", (long long)layout->shape[axis]);
    snug_draft_add(header, "%s), }", layout->rank == 1 ? "," : "");
    const int64_t padding = snug_round_up(header->length + 1, DATA_ALIGNMENT) - header->length;
    snug_draft_add(header, "%*s", (int)padding, "\n");
    SNUG_TRY(header->status);

    const uint16_t length = (uint16_t)(header->length - text_at);
    memcpy(header->text + LENGTH_AT, &length, sizeof length);
    return SNUG_OK;
}

snug_status snug_npy_write(snug_saving *saving) {
    if (saving->count != 1)
        return SNUG_FAIL(SNUG_ERROR_UNSUPPORTED,
                         ".npy cannot hold %lld tensors; .npz and .safetensors can",
                         (long long)saving->count);
    const snug_tensor *tensor = saving->members[0].tensor;
    snug_draft header = {0};
    snug_status status = snug_npy_draft_header(tensor, &header);
    if (status == SNUG_OK) status = snug_output_write(&saving->output, header.text, header.length);
    snug_free(header.text);
    return status == SNUG_OK ? snug_save_codes(saving, tensor) : status;
}
