/* Writes little-endian GGUF version 3, within what ggml's own loader accepts. */
#include "io/gguf.h"

#include "core/memory.h"
#include "io/formats.h"
#include "io/packer.h"

#define FILE_TYPE_KEY "general.file_type"
#define QUANTIZATION_VERSION_KEY "general.quantization_version"

enum { VERSION = 3, QUANTIZATION_VERSION = 2, MAX_RANK = 4, MAX_NAME_BYTES = 63 };

typedef struct {
    snug_saving *saving;
    const snug_file *source;     /* of the metadata; may be NULL */
    bool same_names, same_types; /* as the source's tensors, if that is GGUF */
    int64_t alignment, pair_count;
    snug_draft header;
} writer;

static snug_type type_of(const snug_member *member) {
    return snug_tensor_layout(member->tensor)->type;
}

static snug_status check_member(const snug_member *member) {
    const bool mapped = snug_tensor_mapping(member->tensor) != NULL;
    if (mapped || !snug_gguf_type_of(type_of(member)))
        return SNUG_FAIL(SNUG_ERROR_UNSUPPORTED, "GGUF cannot hold %s%s; .safetensors can",
                         snug_type_describe(type_of(member))->name,
                         mapped ? " with a mapping" : "");
    if (snug_tensor_layout(member->tensor)->rank > MAX_RANK)
        return SNUG_FAIL(SNUG_ERROR_UNSUPPORTED, "GGUF cannot hold over %d axes; .safetensors can",
                         MAX_RANK);
    if (strlen(member->name) > MAX_NAME_BYTES)
        return SNUG_FAIL(SNUG_ERROR_UNSUPPORTED,
                         "GGUF cannot hold a name of over %d bytes; .safetensors can",
                         MAX_NAME_BYTES);
    return SNUG_OK;
}

/* ---- Metadata ------------------------------------------------------------------------------ */

static void compare_with_source(writer *self) {
    const snug_file *source = self->source;
    if (!source || source->gguf.alignment == 0) return;
    const int64_t alignment = source->gguf.alignment;
    if (alignment >= 8 && (alignment & (alignment - 1)) == 0) self->alignment = alignment;

    self->same_names = source->count == self->saving->count;
    self->same_types = true;
    for (int64_t i = 0; i < self->saving->count; i++) {
        const snug_member *member = &self->saving->members[i];
        const snug_entry *entry =
            snug_file_entry(source, snug_names_find(source->names, source->count, member->name));
        self->same_names &= entry != NULL;
        self->same_types &= entry && entry->type == type_of(member);
    }
}

static bool starts_with(const char *key, const char *prefix) {
    return strncmp(key, prefix, strlen(prefix)) == 0;
}

static bool keeps_type_keys(const writer *self) { return self->same_names && self->same_types; }

/* Whether a key would say something false of the new file. */
static bool is_outdated(const writer *self, const char *key) {
    if (strcmp(key, SNUG_GGUF_ALIGNMENT_KEY) == 0)
        return self->alignment != self->source->gguf.alignment;
    if (strcmp(key, FILE_TYPE_KEY) == 0 || strcmp(key, QUANTIZATION_VERSION_KEY) == 0)
        return !keeps_type_keys(self);
    if (starts_with(key, "quantize.")) return !self->same_types;
    return starts_with(key, "split.") && !self->same_names;
}

static void add_key(writer *self, const char *key) {
    snug_gguf_add_string(&self->header, key);
    self->pair_count++;
}

static snug_status add_kept_pair(writer *self, const snug_metadata *pair) {
    add_key(self, pair->key);
    snug_gguf_cursor value = {
        .rest = pair->gguf, .big_endian = self->source->gguf.big_endian, .copy = &self->header};
    if (pair->gguf.size > 0) return snug_gguf_value(&value);
    snug_gguf_add_number(&self->header, SNUG_GGUF_STRING, 4);
    snug_gguf_add_string(&self->header, pair->value);
    return SNUG_OK;
}

static void add_u32_pair(writer *self, const char *key, int value) {
    add_key(self, key);
    snug_gguf_add_number(&self->header, SNUG_GGUF_U32, 4);
    snug_gguf_add_number(&self->header, value, 4);
}

/* Says which type most elements have, and which version of the blocks is used. */
static void add_type_keys(writer *self) {
    double elements[SNUG_TYPE_LIMIT] = {0};
    snug_type commonest = SNUG_NO_TYPE;
    bool has_blocks = false;
    for (int64_t i = 0; i < self->saving->count; i++) {
        const snug_member *member = &self->saving->members[i];
        const snug_type type = type_of(member);
        elements[type] += (double)snug_tensor_count(member->tensor);
        if (elements[type] > elements[commonest]) commonest = type;
        has_blocks |= snug_type_describe(type)->kind == SNUG_KIND_BLOCK;
    }
    const snug_gguf_type *row = snug_gguf_type_of(commonest);
    if (row && row->file_type >= 0) add_u32_pair(self, FILE_TYPE_KEY, row->file_type);
    if (has_blocks) add_u32_pair(self, QUANTIZATION_VERSION_KEY, QUANTIZATION_VERSION);
}

static snug_status add_pairs(writer *self) {
    for (int64_t i = 0; self->source && i < self->source->metadata_count; i++) {
        const snug_metadata *pair = &self->source->metadata[i];
        if (pair->key[0] == '\0') continue; /* which ggml refuses */
        if (pair->gguf.size == 0 && !snug_metadata_is_text(pair)) continue;
        const bool outdated = is_outdated(self, pair->key);
        if (!outdated) SNUG_TRY(add_kept_pair(self, pair));
        if (!outdated || pair->gguf.size > 0) self->saving->metadata_handled++;
    }
    if (!keeps_type_keys(self)) add_type_keys(self);
    return SNUG_OK;
}

/* ---- The file ------------------------------------------------------------------------------ */

static snug_status add_records(writer *self) {
    snug_draft *header = &self->header;
    int64_t offset = 0;
    for (int64_t i = 0; i < self->saving->count; i++) {
        const snug_member *member = &self->saving->members[i];
        const snug_layout *layout = snug_tensor_layout(member->tensor);
        snug_gguf_add_string(header, member->name);
        snug_gguf_add_number(header, layout->rank, 4);
        for (int axis = layout->rank - 1; axis >= 0; axis--)
            snug_gguf_add_number(header, layout->shape[axis], 8);
        snug_gguf_add_number(header, snug_gguf_type_of(layout->type)->id, 4);
        snug_gguf_add_number(header, offset, 8);
        const int64_t bytes = snug_round_up(snug_packed_bytes(member->tensor), self->alignment);
        if (__builtin_add_overflow(offset, bytes, &offset))
            return SNUG_FAIL(SNUG_ERROR_UNSUPPORTED, "the data must take under 2^63 bytes");
    }
    return SNUG_OK;
}

static snug_status draft_header(writer *self) {
    snug_draft *header = &self->header;
    snug_draft_add(header, SNUG_GGUF_MAGIC);
    snug_gguf_add_number(header, VERSION, 4);
    snug_gguf_add_number(header, self->saving->count, 8);
    const int64_t pair_count_at = header->length;
    snug_gguf_add_number(header, 0, 8);
    SNUG_TRY(add_pairs(self));
    SNUG_TRY(add_records(self));
    SNUG_TRY(header->status);
    memcpy(header->text + pair_count_at, &self->pair_count, sizeof self->pair_count);
    if (header->length <= SNUG_GGUF_MAX_HEADER_BYTES && self->pair_count <= SNUG_GGUF_MAX_PAIRS)
        return SNUG_OK;
    return SNUG_FAIL(SNUG_ERROR_UNSUPPORTED,
                     "the header would be over the limit of %d MiB or %d metadata entries",
                     SNUG_GGUF_MAX_HEADER_BYTES >> 20, SNUG_GGUF_MAX_PAIRS);
}

/* Adds zeros after something of `bytes` bytes. */
static snug_status pad(const writer *self, int64_t bytes) {
    static const uint8_t zeros[256];
    for (int64_t left = snug_round_up(bytes, self->alignment) - bytes; left > 0;
         left -= (int64_t)sizeof zeros)
        SNUG_TRY(snug_output_write(&self->saving->output, zeros, snug_min(left, sizeof zeros)));
    return SNUG_OK;
}

static snug_status write_all(writer *self) {
    snug_saving *saving = self->saving;
    for (int64_t i = 0; i < saving->count; i++)
        SNUG_TRY(snug_blame_tensor(saving->members[i].name, check_member(&saving->members[i])));
    compare_with_source(self);
    SNUG_TRY(draft_header(self));
    SNUG_TRY(snug_output_write(&saving->output, self->header.text, self->header.length));
    SNUG_TRY(pad(self, self->header.length));
    for (int64_t i = 0; i < saving->count; i++) {
        SNUG_TRY(snug_blame_tensor(saving->members[i].name, snug_save_member(saving, i)));
        SNUG_TRY(pad(self, snug_packed_bytes(saving->members[i].tensor)));
    }
    return SNUG_OK;
}

snug_status snug_gguf_write(snug_saving *saving) {
    writer self = {.saving = saving,
                   .source = saving->options->metadata_from,
                   .alignment = SNUG_GGUF_DEFAULT_ALIGNMENT};
    const snug_status status = write_all(&self);
    snug_free(self.header.text);
    return status;
}
