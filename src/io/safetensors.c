/* Reads safetensors: a 64-bit length, a JSON header of that length, then the tensors' bytes. */
#include "io/formats.h"

#ifdef SNUG_WITH_LIBCJSON

#include "core/memory.h"
#include "io/extents.h"
#include "io/safetensors.h"

static const snug_dtype dtypes[] = {
    {"BOOL", 8, SNUG_BOOL},
    {"U8", 8, SNUG_U8},
    {"U16", 16, SNUG_U16},
    {"U32", 32, SNUG_U32},
    {"U64", 64, SNUG_U64},
    {"I8", 8, SNUG_I8},
    {"I16", 16, SNUG_I16},
    {"I32", 32, SNUG_I32},
    {"I64", 64, SNUG_I64},
    {"F16", 16, SNUG_F16},
    {"BF16", 16, SNUG_BF16},
    {"F32", 32, SNUG_F32},
    {"F64", 64, SNUG_F64},
    {"F4", 4, SNUG_E2M1},
    {"F6_E2M3", 6, SNUG_E2M3},
    {"F6_E3M2", 6, SNUG_E3M2},
    {"F8_E4M3", 8, SNUG_E4M3FN},
    {"F8_E5M2", 8, SNUG_E5M2},
    {"F8_E8M0", 8, SNUG_E8M0},
    {"F8_E4M3FNUZ", 8, SNUG_NO_TYPE},
    {"F8_E5M2FNUZ", 8, SNUG_NO_TYPE},
    {"C64", 64, SNUG_NO_TYPE},
};

const snug_dtype *snug_dtype_named(const char *name) {
    for (size_t i = 0; i < SNUG_COUNT_OF(dtypes); i++)
        if (strcmp(dtypes[i].name, name) == 0) return &dtypes[i];
    return NULL;
}

const snug_dtype *snug_dtype_of(const snug_layout *layout) {
    int64_t spare_bits = snug_type_describe(layout->type)->bits % 8;
    for (int axis = 0; axis < layout->rank; axis++)
        spare_bits = spare_bits * (layout->shape[axis] % 8) % 8;
    for (size_t i = 0; i < SNUG_COUNT_OF(dtypes); i++)
        if (dtypes[i].type == layout->type && spare_bits == 0) return &dtypes[i];
    return NULL;
}

typedef struct {
    snug_file *file;
    int64_t data_at, data_bytes;
    cJSON *header, *description;
    snug_store store;
} reader;

static snug_status parse_header(reader *self) {
    const snug_bytes bytes = snug_bytes_of(self->file->buffer);
    const int64_t rest = bytes.size - SNUG_SAFETENSORS_LENGTH_BYTES;
    if (rest < 0) return SNUG_FAIL(SNUG_ERROR_FORMAT, "the safetensors header is truncated");
    const uint64_t length = snug_little_endian(bytes.data, SNUG_SAFETENSORS_LENGTH_BYTES);
    if (length > (uint64_t)rest)
        return SNUG_FAIL(SNUG_ERROR_FORMAT,
                         "truncated, or not safetensors: the header claims %llu bytes of %lld",
                         (unsigned long long)length, (long long)rest);
    if (length > SNUG_SAFETENSORS_MAX_HEADER_BYTES)
        return SNUG_FAIL(SNUG_ERROR_UNSUPPORTED, "a header of %llu bytes is over the limit of %d",
                         (unsigned long long)length, SNUG_SAFETENSORS_MAX_HEADER_BYTES);
    self->data_bytes = rest - (int64_t)length;
    self->data_at = bytes.size - self->data_bytes;
    return snug_json_parse((const char *)bytes.data + SNUG_SAFETENSORS_LENGTH_BYTES,
                           (int64_t)length, "the header", &self->header);
}

/* A type that safetensors gained later cannot be checked, and is listed as unsupported. */
static snug_status check_size(const snug_stored *stored) {
    const snug_dtype *dtype = snug_dtype_named(stored->dtype);
    if (!dtype) return SNUG_OK;
    int64_t bits;
    SNUG_TRY(snug_dense_bits(dtype->bits, stored->rank, stored->shape, &bits));
    if (bits == 8 * stored->bytes) return SNUG_OK;
    return SNUG_FAIL(SNUG_ERROR_FORMAT, "%s %s does not take the %lld bytes that its offsets span",
                     dtype->name, snug_shape_text(stored->rank, stored->shape).text,
                     (long long)stored->bytes);
}

static snug_status read_stored(const reader *self, const cJSON *member, snug_stored *stored) {
    enum { DTYPE, SHAPE, OFFSETS, FIELDS };
    static const char *const keys[] = {"dtype", "shape", "data_offsets", NULL};
    const cJSON *fields[FIELDS];
    SNUG_TRY(snug_json_fields(member, keys, true, fields));
    stored->name = member->string;
    stored->dtype = cJSON_GetStringValue(fields[DTYPE]);
    if (!stored->dtype) return snug_json_fail("dtype", "a string");
    SNUG_TRY(snug_json_sizes(fields[SHAPE], "shape", stored->shape, &stored->rank));

    int64_t offsets[SNUG_MAX_RANK];
    int count;
    SNUG_TRY(snug_json_sizes(fields[OFFSETS], "data_offsets", offsets, &count));
    if (count != 2 || offsets[0] > offsets[1])
        return snug_json_fail("data_offsets", "a beginning and an end, in that order");
    if (offsets[1] > self->data_bytes)
        return SNUG_FAIL(SNUG_ERROR_FORMAT, "truncated data: it ends at byte %lld of %lld",
                         (long long)offsets[1], (long long)self->data_bytes);
    stored->offset = self->data_at + offsets[0];
    stored->bytes = offsets[1] - offsets[0];
    return check_size(stored);
}

static snug_status read_store(reader *self) {
    snug_store *store = &self->store;
    const int64_t members = cJSON_GetArraySize(self->header);
    SNUG_TRY(
        snug_check_tensor_count(members - cJSON_HasObjectItem(self->header, SNUG_METADATA_KEY)));
    store->tensors = snug_alloc(members, sizeof *store->tensors);
    store->names = snug_alloc(members, sizeof *store->names);
    if (!store->tensors || !store->names) return SNUG_ERROR_MEMORY;
    for (const cJSON *member = self->header->child; member; member = member->next) {
        if (strcmp(member->string, SNUG_METADATA_KEY) == 0) continue;
        const int64_t i = store->count++;
        store->names[i] = (snug_name){member->string, i};
        SNUG_TRY(snug_blame_tensor(member->string, read_stored(self, member, &store->tensors[i])));
    }
    return snug_names_sort(store->names, store->count, "tensors", SNUG_ERROR_FORMAT);
}

static snug_status check_sorted_extents(const reader *self, const snug_extent *extents) {
    int64_t end = self->data_at;
    for (int64_t i = 0; i < self->store.count; i++) {
        if (extents[i].begin != end)
            return SNUG_FAIL(SNUG_ERROR_FORMAT, "tensor '%s' %s",
                             snug_show(self->store.tensors[extents[i].position].name).text,
                             extents[i].begin < end ? "overlaps another" : "follows a gap");
        end = extents[i].end;
    }
    const int64_t stray = self->data_at + self->data_bytes - end;
    if (stray == 0) return SNUG_OK;
    return SNUG_FAIL(SNUG_ERROR_FORMAT, "%lld stray bytes follow the tensors", (long long)stray);
}

/* The format demands that every byte of data belongs to exactly one tensor. */
static snug_status check_coverage(const reader *self) {
    snug_extent *extents = snug_alloc(self->store.count, sizeof *extents);
    if (!extents) return SNUG_ERROR_MEMORY;
    for (int64_t i = 0; i < self->store.count; i++) {
        const snug_stored *stored = &self->store.tensors[i];
        extents[i] = (snug_extent){stored->offset, stored->offset + stored->bytes, i};
    }
    snug_extents_sort(extents, self->store.count);
    const snug_status status = check_sorted_extents(self, extents);
    snug_free(extents);
    return status;
}

static snug_status check_metadata(const cJSON *metadata) {
    static const char expected[] = "an object of strings";
    if (!cJSON_IsObject(metadata)) return snug_json_fail(SNUG_METADATA_KEY, expected);
    snug_name *keys = snug_alloc(cJSON_GetArraySize(metadata), sizeof *keys);
    if (!keys) return SNUG_ERROR_MEMORY;
    int64_t count = 0;
    const cJSON *pair = metadata->child;
    for (; cJSON_IsString(pair); pair = pair->next) keys[count++].name = pair->string;
    const snug_status status =
        pair ? snug_json_fail(SNUG_METADATA_KEY, expected)
             : snug_names_sort(keys, count, "metadata entries", SNUG_ERROR_FORMAT);
    snug_free(keys);
    return status;
}

static snug_status read_metadata(reader *self) {
    static const char *const keys[] = {SNUG_METADATA_KEY, NULL};
    const cJSON *metadata;
    SNUG_TRY(snug_json_fields(self->header, keys, true, &metadata));
    if (!metadata || cJSON_IsNull(metadata)) return SNUG_OK;
    SNUG_TRY(check_metadata(metadata));
    for (const cJSON *pair = metadata->child; pair; pair = pair->next) {
        const char *value = pair->valuestring;
        if (strcmp(pair->string, SNUG_DESCRIPTION_KEY) == 0)
            SNUG_TRY(snug_json_parse(value, (int64_t)strlen(value), SNUG_DESCRIPTION_KEY,
                                     &self->description));
        else
            SNUG_TRY(snug_file_add_metadata(self->file, pair->string, value));
    }
    return SNUG_OK;
}

static snug_status list_plain(snug_file *file, const snug_stored *stored) {
    const snug_dtype *dtype = snug_dtype_named(stored->dtype);
    snug_listing listing = {.layout = {.type = dtype ? dtype->type : SNUG_NO_TYPE},
                            .bytes = stored->bytes};
    listing.layout.rank = stored->rank;
    memcpy(listing.layout.shape, stored->shape, sizeof stored->shape);
    if (listing.layout.type == SNUG_NO_TYPE)
        listing.problem = SNUG_UNSUPPORTED_TYPE;
    else
        SNUG_TRY(snug_listing_place(&listing, stored->offset, stored->bytes));
    return snug_file_list(file, stored->name, stored->dtype, &listing);
}

static snug_status read_all(reader *self) {
    SNUG_TRY(parse_header(self));
    SNUG_TRY(read_store(self));
    SNUG_TRY(check_coverage(self));
    SNUG_TRY(read_metadata(self));
    if (self->description) SNUG_TRY(snug_claim_parts(self->description, &self->store));

    for (int64_t i = 0; i < self->store.count; i++) {
        const snug_stored *stored = &self->store.tensors[i];
        if (stored->description)
            SNUG_TRY(snug_list_described(self->file, &self->store, stored->description));
        else if (!stored->is_part)
            SNUG_TRY(snug_blame_tensor(stored->name, list_plain(self->file, stored)));
    }
    return SNUG_OK;
}

snug_status snug_safetensors_read(snug_file *file) {
    reader self = {.file = file};
    const snug_status status = read_all(&self);
    snug_free(self.store.tensors);
    snug_free(self.store.names);
    cJSON_Delete(self.description);
    cJSON_Delete(self.header);
    return status;
}

#endif
