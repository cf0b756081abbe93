/* NumPy's .npy: a magic string, a version, a length, a Python dictionary, then the data. */
#include "io/npy.h"

#include "core/layout.h"
#include "core/memory.h"
#include "io/formats.h"
#include "io/inflate.h"
#include "io/npy_fields.h"

#define MAGIC "\x93NUMPY"

enum { VERSION_AT = 6, LENGTH_AT = 8, MAX_HEADER_BYTES = 1 << 20, DATA_ALIGNMENT = 64 };

/* ---- The header ---------------------------------------------------------------------------- */

typedef struct {
    snug_npy_fields fields;
    int64_t item_bits;
    snug_layout array; /* only its rank and shape */
    bool fortran_order;
} dictionary;

static snug_status read_descr(snug_literal *text, dictionary *found) {
    return snug_npy_fields_read(text, &found->fields, &found->item_bits);
}

static snug_status read_order(snug_literal *text, dictionary *found) {
    found->fortran_order = snug_literal_accept(text, "True");
    if (found->fortran_order || snug_literal_accept(text, "False")) return SNUG_OK;
    return snug_literal_fail("True or False");
}

static snug_status read_shape(snug_literal *text, dictionary *found) {
    return snug_literal_shape(text, &found->array.rank, found->array.shape);
}

static const struct {
    const char *key;
    snug_status (*read)(snug_literal *text, dictionary *found);
} keys[] = {{"descr", read_descr}, {"fortran_order", read_order}, {"shape", read_shape}};

static snug_status fail_expecting_keys(void) {
    return snug_literal_fail("the keys descr, fortran_order and shape, once each");
}

static snug_status read_pair(snug_literal *text, bool *seen, dictionary *found) {
    char key[32];
    SNUG_TRY(snug_literal_word(text, key, sizeof key));
    if (!snug_literal_accept(text, ":")) return snug_literal_fail("a colon");
    for (size_t i = 0; i < SNUG_COUNT_OF(keys); i++) {
        if (seen[i] || strcmp(key, keys[i].key) != 0) continue;
        seen[i] = true;
        return keys[i].read(text, found);
    }
    return fail_expecting_keys();
}

static snug_status read_dictionary(snug_literal *text, dictionary *found) {
    bool seen[SNUG_COUNT_OF(keys)] = {false};
    if (memchr(text->at, '\0', (size_t)(text->end - text->at)))
        return snug_literal_fail("text without NUL bytes");
    if (!snug_literal_accept(text, "{")) return snug_literal_fail("a dictionary");
    while (!snug_literal_accept(text, "}")) {
        SNUG_TRY(read_pair(text, seen, found));
        if (!snug_literal_accept(text, ",") && snug_literal_peek(text) != '}')
            return snug_literal_fail("a comma or a brace");
    }
    if (snug_literal_peek(text) != '\0') return snug_literal_fail("nothing after the dictionary");
    for (size_t i = 0; i < SNUG_COUNT_OF(keys); i++)
        if (!seen[i]) return fail_expecting_keys();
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

/* ---- Reading ------------------------------------------------------------------------------- */

static snug_status list_field(snug_file *file, const char *name, const snug_npy_field *field,
                              const snug_npy_source *data) {
    const snug_type_info *type = snug_type_describe(field->layout.type);
    snug_listing listing = {
        .layout = field->layout, .deflated = data->deflated, .problem = field->problem};
    SNUG_TRY(snug_dense_bytes(&field->layout, 1, type ? type->bits : field->element_bits,
                              &listing.bytes));
    if (data->deflated.inflated_bytes > SNUG_MAX_INFLATED_BYTES)
        listing.problem = "it inflates past the limit; save it without compression";
    if (listing.problem) return snug_file_list(file, name, field->descr, &listing);

    /* The strides and offset of an empty field may point anywhere. */
    if (listing.bytes == 0)
        SNUG_TRY(snug_listing_place(&listing, data->offset, 0));
    else
        listing.layout.offset_bits += 8 * data->offset;
    SNUG_TRY(snug_layout_check(&listing.layout, data->offset + data->size, &(int64_t){0}));
    return snug_file_list(file, name, field->descr, &listing);
}

static const char *type_name_of(const snug_npy_fields *fields) {
    if (fields->is_record) return "structured";
    const snug_type_info *type = snug_type_describe(fields->at[0].layout.type);
    return type ? type->name : fields->at[0].descr;
}

/* `data` is what follows the header. */
static snug_status list_fields(snug_file *file, const char *name, dictionary *found,
                               snug_npy_source data) {
    snug_npy_fields *fields = &found->fields;
    if (fields->unsized) {
        const snug_listing whole = {
            .layout = found->array, .problem = fields->unsized, .bytes = data.size};
        return snug_file_list(file, name, type_name_of(fields), &whole);
    }
    int64_t bits = found->item_bits;
    SNUG_TRY(snug_npy_fields_repeat(fields, 0, &found->array, found->fortran_order, &bits));
    SNUG_TRY(snug_check_data_bytes(type_name_of(fields), &found->array, bits / 8, data.size));
    data.deflated.is_shared = fields->count > 1;
    data.deflated.first_sharer = file->count;
    for (int64_t i = 0; i < fields->count; i++)
        SNUG_TRY(list_field(file, snug_labels_get(&fields->names, i), &fields->at[i], &data));
    return SNUG_OK;
}

snug_status snug_npy_list(snug_file *file, const char *name, const snug_npy_source *source) {
    const snug_bytes start = source->start;
    int64_t header_bytes = 0;
    SNUG_TRY(snug_npy_header_bytes(start, &header_bytes));
    if (header_bytes > snug_min(start.size, source->size)) return fail_truncated();
    const char *header = (const char *)start.data;
    snug_literal text = {header + LENGTH_AT + length_bytes(start), header + header_bytes,
                         .is_utf8 = start.data[VERSION_AT] >= 3};
    snug_npy_source data = *source;
    data.offset += header_bytes;
    data.size -= header_bytes;

    dictionary found = {.fields.opaque_type = file->options.type};
    snug_draft_add(&found.fields.path, "%s", name);
    snug_status status = found.fields.path.status;
    if (status == SNUG_OK) status = read_dictionary(&text, &found);
    if (status == SNUG_OK) status = list_fields(file, name, &found, data);
    snug_npy_fields_close(&found.fields);
    return status;
}

snug_status snug_npy_read(snug_file *file) {
    const snug_bytes bytes = snug_bytes_of(file->buffer);
    return snug_npy_list(file, "", &(snug_npy_source){.start = bytes, .size = bytes.size});
}

/* ---- Writing ------------------------------------------------------------------------------- */

snug_status snug_npy_draft_header(const snug_tensor *tensor, snug_draft *header) {
    const snug_layout *layout = snug_tensor_layout(tensor);
    const snug_type_info *type = snug_type_describe(layout->type);
    const char *code = snug_npy_code_of(layout->type);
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
    return status == SNUG_OK ? snug_save_member(saving, 0) : status;
}
