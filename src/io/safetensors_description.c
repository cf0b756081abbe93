/* snug's description of the types and mappings that safetensors lacks, written and read.
 * Integers that may need all 64 bits are strings, since many JSON readers keep only 53. */
#include "io/file.h"

#ifdef SNUG_WITH_LIBCJSON

#include "io/safetensors.h"

#include <errno.h>
#include <stdlib.h>

/* The fields of a tensor's description. The first are its parts, in the order of snug_role. */
enum { MAPPING = SNUG_ROLES, TENSOR_FIELDS };
static const char *const tensor_keys[] = {"codes", "table", "scale", "offset", "mapping", NULL};

enum { DATA, PART_TYPE, SHAPE, PART_FIELDS };
static const char *const part_keys[] = {"data", "type", "shape", NULL};

enum { MAPPING_TYPE, NORMALIZED, GROUP, PHASE, STEP, MISSING_CODE, FILL_BITS, MAPPING_FIELDS };
static const char *const mapping_keys[] = {"type", "normalized",   "group",     "phase",
                                           "step", "missing_code", "fill_bits", NULL};

/* ---- Writing ------------------------------------------------------------------------------- */

const snug_tensor *snug_part_of(const snug_tensor *tensor, snug_role role) {
    if (role == SNUG_CODES) return tensor;
    const snug_mapping *mapping = snug_tensor_mapping(tensor);
    if (!mapping) return NULL;
    return role == SNUG_TABLE   ? mapping->table
           : role == SNUG_SCALE ? mapping->scale
                                : mapping->offset;
}

bool snug_needs_description(const snug_tensor *tensor) {
    return snug_tensor_mapping(tensor) || !snug_dtype_of(snug_tensor_layout(tensor));
}

void snug_add_part_name(snug_draft *json, const char *prefix, const char *name, snug_role role) {
    snug_draft_add(json, "\"%s", prefix);
    snug_json_add_escaped(json, name);
    snug_draft_add(json, ".%s\"", tensor_keys[role]);
}

static void add_type(snug_draft *json, const char *key, snug_type type) {
    snug_json_add_key(json, key);
    snug_draft_add(json, "\"%s\"", snug_type_describe(type)->name);
}

static void add_axes(snug_draft *json, const char *key, const int64_t *values, int rank) {
    snug_json_add_key(json, key);
    snug_draft_add(json, "[");
    for (int axis = 0; axis < rank; axis++)
        snug_draft_add(json, "%s\"%lld\"", axis > 0 ? "," : "", (long long)values[axis]);
    snug_draft_add(json, "]");
}

static void add_bits(snug_draft *json, const char *key, uint64_t bits) {
    snug_json_add_key(json, key);
    snug_draft_add(json, "\"0x%llx\"", (unsigned long long)bits);
}

static void add_mapping(snug_draft *json, const snug_mapping *mapping, int rank) {
    snug_json_add_key(json, tensor_keys[MAPPING]);
    snug_draft_add(json, "{");
    add_type(json, mapping_keys[MAPPING_TYPE], mapping->type == SNUG_F64 ? SNUG_F64 : SNUG_F32);
    snug_json_add_key(json, mapping_keys[NORMALIZED]);
    snug_draft_add(json, "%s", mapping->normalized ? "true" : "false");
    add_axes(json, mapping_keys[GROUP], mapping->group, rank);
    add_axes(json, mapping_keys[PHASE], mapping->phase, rank);
    add_axes(json, mapping_keys[STEP], mapping->step, rank);
    uint64_t fill_bits;
    memcpy(&fill_bits, &mapping->fill, sizeof fill_bits);
    if (mapping->has_missing) add_bits(json, mapping_keys[MISSING_CODE], mapping->missing_code);
    if (mapping->has_fill) add_bits(json, mapping_keys[FILL_BITS], fill_bits);
    snug_draft_add(json, "}");
}

void snug_add_description(snug_draft *json, const char *prefix, const char *name,
                          const snug_tensor *tensor) {
    snug_json_add_key(json, name);
    snug_draft_add(json, "{");
    for (snug_role role = SNUG_CODES; role < SNUG_ROLES; role++) {
        if (!snug_part_of(tensor, role)) continue;
        const snug_layout *layout = snug_tensor_layout(snug_part_of(tensor, role));
        snug_json_add_key(json, tensor_keys[role]);
        snug_draft_add(json, "{");
        snug_json_add_key(json, part_keys[DATA]);
        snug_add_part_name(json, prefix, name, role);
        add_type(json, part_keys[PART_TYPE], layout->type);
        snug_json_add_key(json, part_keys[SHAPE]);
        snug_json_add_sizes(json, layout->shape, layout->rank);
        snug_draft_add(json, "}");
    }
    const snug_mapping *mapping = snug_tensor_mapping(tensor);
    if (mapping) add_mapping(json, mapping, snug_tensor_layout(tensor)->rank);
    snug_draft_add(json, "}");
}

/* ---- Reading parts ------------------------------------------------------------------------- */

typedef struct {
    snug_stored *stored; /* NULL if the tensor has no such part */
    const char *type_name;
    snug_listing listing;
} part;

typedef struct {
    part parts[SNUG_ROLES];
    const cJSON *mapping;
} described;

static snug_status read_part(const cJSON *object, const snug_store *store, part *self) {
    const cJSON *fields[PART_FIELDS];
    SNUG_TRY(snug_json_fields(object, part_keys, false, fields));
    const char *name = cJSON_GetStringValue(fields[DATA]);
    self->type_name = cJSON_GetStringValue(fields[PART_TYPE]);
    if (!name || !self->type_name) return snug_json_fail("a part's data and type", "strings");
    const int64_t position = snug_names_find(store->names, store->count, name);
    if (position < 0)
        return SNUG_FAIL(SNUG_ERROR_FORMAT, "its part '%s' is missing", snug_show(name).text);
    self->stored = &store->tensors[position];

    snug_layout *layout = &self->listing.layout;
    SNUG_TRY(snug_json_sizes(fields[SHAPE], "shape", layout->shape, &layout->rank));
    if (snug_type_find(self->type_name, &layout->type) != SNUG_OK) {
        layout->type = SNUG_NO_TYPE;
        self->listing.bytes = self->stored->bytes;
        return SNUG_OK;
    }
    const snug_dtype *dtype = snug_dtype_of(layout);
    if (strcmp(self->stored->dtype, dtype ? dtype->name : "U8") != 0)
        return SNUG_FAIL(SNUG_ERROR_FORMAT, "its part '%s' has the wrong dtype for %s",
                         snug_show(name).text, self->type_name);
    return snug_listing_place(&self->listing, self->stored->offset, self->stored->bytes);
}

static snug_status read_described(const cJSON *member, const snug_store *store, described *self) {
    const cJSON *fields[TENSOR_FIELDS];
    SNUG_TRY(snug_json_fields(member, tensor_keys, false, fields));
    *self = (described){.mapping = fields[MAPPING]};
    SNUG_TRY(read_part(fields[SNUG_CODES], store, &self->parts[SNUG_CODES]));
    for (snug_role role = SNUG_TABLE; role < SNUG_ROLES; role++) {
        if (!fields[role]) continue;
        if (!self->mapping) return snug_json_fail(tensor_keys[role], "accompanied by a mapping");
        SNUG_TRY(read_part(fields[role], store, &self->parts[role]));
    }
    return SNUG_OK;
}

static snug_status claim_member(cJSON *member, snug_store *store) {
    described self;
    SNUG_TRY(read_described(member, store, &self));
    for (snug_role role = SNUG_CODES; role < SNUG_ROLES; role++) {
        snug_stored *stored = self.parts[role].stored;
        if (!stored) continue;
        if (stored->is_part)
            return SNUG_FAIL(SNUG_ERROR_FORMAT, "its part '%s' is used twice",
                             snug_show(stored->name).text);
        stored->is_part = true;
        if (role == SNUG_CODES) stored->description = member;
    }
    return SNUG_OK;
}

snug_status snug_claim_parts(const cJSON *description, snug_store *store) {
    /* The version comes first, since a later one may change everything else. */
    const cJSON *version = cJSON_GetObjectItemCaseSensitive(description, "version");
    if (cJSON_IsNumber(version) && version->valuedouble > SNUG_DESCRIPTION_VERSION)
        return SNUG_FAIL(SNUG_ERROR_UNSUPPORTED,
                         "it needs a later snug: its description is version %g, and snug %s reads "
                         "version %d",
                         version->valuedouble, SNUG_VERSION, SNUG_DESCRIPTION_VERSION);
    if (!cJSON_IsNumber(version) || version->valuedouble != SNUG_DESCRIPTION_VERSION)
        return snug_json_fail("the description's version", "a whole number from 1 up");

    enum { VERSION, TENSORS, FIELDS };
    static const char *const keys[] = {"version", "tensors", NULL};
    const cJSON *fields[FIELDS];
    SNUG_TRY(snug_json_fields(description, keys, false, fields));
    if (!cJSON_IsObject(fields[TENSORS]))
        return snug_json_fail("the description's tensors", "an object");
    for (cJSON *member = fields[TENSORS]->child; member; member = member->next)
        SNUG_TRY(snug_blame_tensor(member->string, claim_member(member, store)));
    return SNUG_OK;
}

/* ---- Reading mappings ---------------------------------------------------------------------- */

static bool parse_integer(const cJSON *string, int64_t *value) {
    const char *text = cJSON_GetStringValue(string);
    if (!text) return false;
    char *end;
    errno = 0;
    *value = strtoll(text, &end, 10);
    return errno == 0 && end != text && *end == '\0';
}

static snug_status read_axes(const cJSON *const *fields, int field, int rank, int64_t *values) {
    bool valid = cJSON_IsArray(fields[field]) && cJSON_GetArraySize(fields[field]) == rank;
    for (const cJSON *item = valid ? fields[field]->child : NULL; item; item = item->next)
        valid = valid && parse_integer(item, values++);
    if (valid) return SNUG_OK;
    return snug_json_fail(mapping_keys[field], "a list with one quoted integer for each axis");
}

static snug_status read_bits(const cJSON *field, bool *present, uint64_t *bits) {
    *present = field != NULL;
    if (!field) return SNUG_OK;
    const char *text = cJSON_GetStringValue(field);
    const char *digits = text && strncmp(text, "0x", 2) == 0 ? text + 2 : "";
    const size_t count = strspn(digits, "0123456789abcdefABCDEF");
    if (count == 0 || count > 16 || digits[count] != '\0')
        return snug_json_fail(field->string, "a string of 0x and up to 16 hexadecimal digits");
    *bits = strtoull(digits, NULL, 16);
    return SNUG_OK;
}

static snug_status read_mapping(const cJSON *object, int rank, snug_mapping *mapping) {
    const cJSON *fields[MAPPING_FIELDS];
    SNUG_TRY(snug_json_fields(object, mapping_keys, false, fields));
    const char *type = cJSON_GetStringValue(fields[MAPPING_TYPE]);
    if (!type || (strcmp(type, "f32") != 0 && strcmp(type, "f64") != 0))
        return snug_json_fail("the mapping's type", "f32 or f64");
    SNUG_TRY(snug_type_find(type, &mapping->type));
    if (!cJSON_IsBool(fields[NORMALIZED])) return snug_json_fail("normalized", "true or false");
    mapping->normalized = cJSON_IsTrue(fields[NORMALIZED]);
    SNUG_TRY(read_axes(fields, GROUP, rank, mapping->group));
    SNUG_TRY(read_axes(fields, PHASE, rank, mapping->phase));
    SNUG_TRY(read_axes(fields, STEP, rank, mapping->step));
    SNUG_TRY(read_bits(fields[MISSING_CODE], &mapping->has_missing, &mapping->missing_code));
    uint64_t fill_bits = 0;
    SNUG_TRY(read_bits(fields[FILL_BITS], &mapping->has_fill, &fill_bits));
    memcpy(&mapping->fill, &fill_bits, sizeof fill_bits);
    return SNUG_OK;
}

static snug_status assemble(const snug_file *file, const described *self, snug_tensor **mapped) {
    snug_mapping mapping = {0};
    snug_status status =
        read_mapping(self->mapping, self->parts[SNUG_CODES].listing.layout.rank, &mapping);
    snug_tensor *views[SNUG_ROLES] = {NULL};
    for (snug_role role = SNUG_CODES; role < SNUG_ROLES && status == SNUG_OK; role++)
        if (self->parts[role].stored)
            status =
                snug_tensor_view(file->buffer, &self->parts[role].listing.layout, &views[role]);
    mapping.table = views[SNUG_TABLE];
    mapping.scale = views[SNUG_SCALE];
    mapping.offset = views[SNUG_OFFSET];
    if (status == SNUG_OK) status = snug_map(views[SNUG_CODES], &mapping, mapped);
    for (snug_role role = SNUG_CODES; role < SNUG_ROLES; role++) snug_tensor_release(views[role]);
    return status;
}

static snug_status list_member(snug_file *file, const snug_store *store, const cJSON *member) {
    described self;
    SNUG_TRY(read_described(member, store, &self));
    snug_listing listing = self.parts[SNUG_CODES].listing;
    for (snug_role role = SNUG_CODES; role < SNUG_ROLES; role++)
        if (self.parts[role].stored && self.parts[role].listing.layout.type == SNUG_NO_TYPE)
            listing.problem = "it uses a type that this version of snug lacks";
    if (self.mapping && !listing.problem) {
        SNUG_TRY(assemble(file, &self, &listing.tensor));
        listing.bytes = snug_tensor_bytes(listing.tensor);
    }
    const snug_status status =
        snug_file_list(file, member->string, self.parts[SNUG_CODES].type_name, &listing);
    snug_tensor_release(listing.tensor);
    return status;
}

snug_status snug_list_described(snug_file *file, const snug_store *store, cJSON *member) {
    SNUG_TRY(snug_blame_tensor(member->string, list_member(file, store, member)));
    while (member->child) cJSON_DeleteItemFromArray(member, 0);
    return SNUG_OK;
}

#endif
