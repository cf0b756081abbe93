/* Reads GGUF versions 2 and 3, in either byte order. */
#include "io/gguf.h"

#include "core/memory.h"
#include "io/extents.h"
#include "io/formats.h"

#include <stdio.h>

enum { MAGIC_BYTES = 4, LEAST_PAIR_BYTES = 13, LEAST_RECORD_BYTES = 24 };

typedef struct {
    snug_file *file;
    snug_gguf_cursor cursor;
    int64_t tensor_count, pair_count;
    snug_extent *extents; /* counted from the start of the data */
} reader;

bool snug_gguf_recognise(snug_bytes start) { return snug_bytes_start_with(start, SNUG_GGUF_MAGIC); }

static snug_status read_start(reader *self) {
    const snug_bytes bytes = snug_bytes_of(self->file->buffer);
    if (!snug_gguf_recognise(bytes))
        return SNUG_FAIL(SNUG_ERROR_FORMAT, "it does not start as a GGUF file does");
    const int64_t most = snug_min(bytes.size, SNUG_GGUF_MAX_HEADER_BYTES);
    self->cursor = (snug_gguf_cursor){.rest = {bytes.data + MAGIC_BYTES, most - MAGIC_BYTES},
                                      .at_limit = most < bytes.size};
    uint64_t version = 0;
    SNUG_TRY(snug_gguf_number(&self->cursor, 4, &version));
    self->file->gguf.big_endian = self->cursor.big_endian = version % 0x10000 == 0;
    if (self->cursor.big_endian) version = __builtin_bswap32((uint32_t)version);
    if (version != 2 && version != 3)
        return SNUG_FAIL(SNUG_ERROR_UNSUPPORTED, "GGUF version %u is not supported; 2 and 3 are",
                         (unsigned)version);

    SNUG_TRY(snug_gguf_count(&self->cursor, LEAST_RECORD_BYTES, &self->tensor_count));
    SNUG_TRY(snug_gguf_count(&self->cursor, LEAST_PAIR_BYTES, &self->pair_count));
    if (self->pair_count > SNUG_GGUF_MAX_PAIRS)
        return SNUG_FAIL(SNUG_ERROR_UNSUPPORTED,
                         "%lld metadata entries are more than the limit of %d",
                         (long long)self->pair_count, SNUG_GGUF_MAX_PAIRS);
    return snug_check_tensor_count(self->tensor_count);
}

static bool is_text(snug_bytes string) {
    return !memchr(string.data, '\0', (size_t)string.size) &&
           snug_is_utf8((const char *)string.data, (size_t)string.size);
}

static char *copy_of(snug_bytes string) {
    return snug_alloc_text((const char *)string.data, (size_t)string.size);
}

/* Reads a name, and gives it to `read_rest` for what follows it. */
static snug_status read_named(reader *self, const char *what,
                              snug_status (*read_rest)(reader *self, const char *name)) {
    snug_bytes string;
    SNUG_TRY(snug_gguf_string(&self->cursor, &string));
    if (!is_text(string))
        return SNUG_FAIL(SNUG_ERROR_FORMAT, "the name of a %s holds a NUL or is not UTF-8", what);
    char *name = copy_of(string);
    if (!name) return SNUG_ERROR_MEMORY;
    const snug_status status = read_rest(self, name);
    if (status != SNUG_OK) snug_set_error("%s '%s': %s", what, snug_show(name).text, snug_error());
    snug_free(name);
    return status;
}

/* ---- Metadata ------------------------------------------------------------------------------ */

static snug_status read_alignment(snug_file *file, uint64_t type, snug_gguf_cursor *value) {
    uint64_t alignment = 0;
    if (type == SNUG_GGUF_U32) SNUG_TRY(snug_gguf_number(value, 4, &alignment));
    if (alignment == 0) return SNUG_FAIL(SNUG_ERROR_FORMAT, "it must be a u32 above 0");
    if (alignment > SNUG_GGUF_MAX_ALIGNMENT)
        return SNUG_FAIL(SNUG_ERROR_UNSUPPORTED, "it is over the limit of %d",
                         SNUG_GGUF_MAX_ALIGNMENT);
    file->gguf.alignment = (int64_t)alignment;
    return SNUG_OK;
}

static snug_status read_pair(reader *self, const char *key) {
    snug_file *file = self->file;
    snug_gguf_cursor value = self->cursor;
    SNUG_TRY(snug_gguf_value(&self->cursor));
    SNUG_TRY(snug_file_add_metadata(file, key, NULL));
    snug_metadata *pair = &file->metadata[file->metadata_count - 1];
    pair->gguf = (snug_bytes){value.rest.data, value.rest.size - self->cursor.rest.size};

    uint64_t type = 0;
    SNUG_TRY(snug_gguf_number(&value, 4, &type));
    if (strcmp(key, SNUG_GGUF_ALIGNMENT_KEY) == 0) return read_alignment(file, type, &value);
    if (type != SNUG_GGUF_STRING) return SNUG_OK;
    snug_bytes string;
    SNUG_TRY(snug_gguf_string(&value, &string));
    if (!is_text(string)) return SNUG_OK;
    pair->value = copy_of(string);
    return pair->value ? SNUG_OK : SNUG_ERROR_MEMORY;
}

static snug_status check_keys(const snug_file *file) {
    snug_name *keys = snug_alloc(file->metadata_count, sizeof *keys);
    if (!keys) return SNUG_ERROR_MEMORY;
    for (int64_t i = 0; i < file->metadata_count; i++) keys[i].name = file->metadata[i].key;
    const snug_status status =
        snug_names_sort(keys, file->metadata_count, "metadata entries", SNUG_ERROR_FORMAT);
    snug_free(keys);
    return status;
}

/* ---- Tensors ------------------------------------------------------------------------------- */

/* GGUF lists the innermost size first. */
static snug_status read_shape(snug_gguf_cursor *cursor, snug_layout *layout) {
    uint64_t number = 0;
    SNUG_TRY(snug_gguf_number(cursor, 4, &number));
    SNUG_TRY(snug_check_file_rank((int64_t)number));
    layout->rank = (int)number;
    for (int axis = layout->rank - 1; axis >= 0; axis--) {
        SNUG_TRY(snug_gguf_number(cursor, 8, &number));
        if (number > INT64_MAX) return SNUG_FAIL(SNUG_ERROR_FORMAT, "a size overflows");
        layout->shape[axis] = (int64_t)number;
    }
    return SNUG_OK;
}

static snug_status describe_known(snug_type type, snug_listing *listing) {
    const snug_type_info *info = snug_type_describe(type);
    const bool has_only_bytes = type == SNUG_MXFP4 || type == SNUG_NVFP4;
    if (listing->layout.big_endian && info->kind == SNUG_KIND_BLOCK && !has_only_bytes)
        listing->problem = "blocks with big-endian scales are not supported";
    listing->layout.type = type;
    SNUG_TRY(snug_dense_bytes(&listing->layout, info->block_length, info->bits, &listing->bytes));
    return snug_listing_place(listing, 0, listing->bytes);
}

static snug_status list_typed(snug_file *file, const char *name, uint64_t id,
                              snug_listing *listing) {
    const snug_gguf_type *known = snug_gguf_type_numbered(id);
    const snug_gguf_foreign_type *foreign = snug_gguf_foreign_type_numbered(id);
    if (known)
        SNUG_TRY(describe_known(known->type, listing));
    else
        listing->problem = SNUG_UNSUPPORTED_TYPE;
    if (foreign)
        SNUG_TRY(snug_dense_bytes(&listing->layout, foreign->block_length, 8 * foreign->block_bytes,
                                  &listing->bytes));
    if (!known && !foreign) listing->bytes = -1; /* until its neighbours show it */
    char numbered[32];
    snprintf(numbered, sizeof numbered, "ggml_type_%u", (unsigned)id);
    return snug_file_list(file, name, foreign ? foreign->name : numbered, listing);
}

static snug_status read_record(reader *self, const char *name) {
    snug_file *file = self->file;
    snug_listing listing = {.layout.big_endian = self->cursor.big_endian};
    uint64_t id = 0, offset = 0;
    SNUG_TRY(read_shape(&self->cursor, &listing.layout));
    SNUG_TRY(snug_gguf_number(&self->cursor, 4, &id));
    SNUG_TRY(snug_gguf_number(&self->cursor, 8, &offset));
    if (offset > (uint64_t)snug_buffer_bytes(file->buffer))
        return SNUG_FAIL(SNUG_ERROR_FORMAT, "truncated data: it starts past the end of the file");
    if (offset % file->gguf.alignment != 0)
        return SNUG_FAIL(SNUG_ERROR_FORMAT, "its offset is not a multiple of the alignment, %lld",
                         (long long)file->gguf.alignment);
    SNUG_TRY(list_typed(file, name, id, &listing));
    const int64_t begin = (int64_t)offset, position = file->count - 1;
    self->extents[position] = (snug_extent){begin, begin + snug_max(listing.bytes, 0), position};
    return SNUG_OK;
}

/* `next` is where the following tensor starts or, for the last, where the data ends. */
static snug_status place(snug_file_item *item, int64_t data_at, const snug_extent *extent,
                         int64_t next, int64_t data_bytes) {
    if (extent->end > data_bytes)
        return SNUG_FAIL(SNUG_ERROR_FORMAT, "truncated data: it ends at byte %lld of %lld",
                         (long long)extent->end, (long long)data_bytes);
    if (extent->end > next) return SNUG_FAIL(SNUG_ERROR_FORMAT, "it overlaps another");
    if (item->entry.bytes < 0) item->entry.bytes = item->listing.bytes = next - extent->begin;
    if (extent->end > extent->begin)
        item->listing.layout.offset_bits = 8 * (data_at + extent->begin);
    return SNUG_OK;
}

/* Only the end of the header tells where the data starts. */
static snug_status place_all(const reader *self) {
    snug_file *file = self->file;
    const snug_bytes bytes = snug_bytes_of(file->buffer);
    const int64_t data_at =
        snug_round_up(self->cursor.rest.data - bytes.data, file->gguf.alignment);
    const int64_t data_bytes = snug_max(bytes.size - data_at, 0);
    snug_extents_sort(self->extents, file->count);
    for (int64_t i = 0; i < file->count; i++) {
        const snug_extent *extent = &self->extents[i];
        snug_file_item *item = &file->items[extent->position];
        const int64_t next = i + 1 < file->count ? extent[1].begin : data_bytes;
        SNUG_TRY(
            snug_blame_tensor(item->entry.name, place(item, data_at, extent, next, data_bytes)));
    }
    return SNUG_OK;
}

static snug_status read_all(reader *self) {
    SNUG_TRY(read_start(self));
    self->file->gguf.alignment = SNUG_GGUF_DEFAULT_ALIGNMENT;
    for (int64_t i = 0; i < self->pair_count; i++)
        SNUG_TRY(read_named(self, "metadata entry", read_pair));
    SNUG_TRY(check_keys(self->file));
    self->extents = snug_alloc(self->tensor_count, sizeof *self->extents);
    if (!self->extents) return SNUG_ERROR_MEMORY;
    for (int64_t i = 0; i < self->tensor_count; i++)
        SNUG_TRY(read_named(self, "tensor", read_record));
    return place_all(self);
}

snug_status snug_gguf_read(snug_file *file) {
    reader self = {.file = file};
    const snug_status status = read_all(&self);
    snug_free(self.extents);
    return status;
}
