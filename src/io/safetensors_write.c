/* Writes safetensors. The header lists tensors in the caller's order, while the data has the
 * widest types first, which aligns every tensor without the gaps that the format forbids. */
#include "io/formats.h"

#ifdef SNUG_WITH_LIBCJSON

#include "core/memory.h"
#include "io/packer.h"
#include "io/safetensors.h"

#include <stdlib.h>

enum { DATA_ALIGNMENT = 64, WIDEST_BYTES = 8 };

/* One tensor of the file: a plain member, or a part of a described one. */
typedef struct {
    const snug_member *member;
    snug_role role;
    const snug_tensor *tensor;
    const snug_dtype *dtype; /* NULL: stored as a vector of bytes */
    int64_t offset;
} piece;

typedef struct {
    snug_saving *saving;
    char prefix[32]; /* of the parts' names */
    piece *pieces;
    int64_t count, capacity;
    snug_draft description, header;
} writer;

/* Picks the first of "snug.", "snug1.", "snug2." and so on that starts no member's name. */
static snug_status choose_prefix(writer *self) {
    const snug_saving *saving = self->saving;
    bool *taken = snug_alloc(saving->count + 1, sizeof *taken);
    if (!taken) return SNUG_ERROR_MEMORY;
    for (int64_t i = 0; i < saving->count; i++) {
        const char *name = saving->members[i].name;
        if (strncmp(name, "snug", strlen("snug")) != 0) continue;
        char *end;
        const long long number = strtoll(name + strlen("snug"), &end, 10);
        if (*end == '.' && number >= 0 && number <= saving->count) taken[number] = true;
    }
    int number = 0;
    while (taken[number]) number++;
    snprintf(self->prefix, sizeof self->prefix, "snug%.0d.", number); /* %.0d prints no 0 */
    snug_free(taken);
    return SNUG_OK;
}

static snug_status add_pieces(writer *self, const snug_member *member) {
    const snug_layout *layout = snug_tensor_layout(member->tensor);
    if (strcmp(member->name, SNUG_METADATA_KEY) == 0)
        return SNUG_FAIL(SNUG_ERROR_UNSUPPORTED, "safetensors reserves this name; .npz does not");
    for (int axis = 0; axis < layout->rank; axis++)
        if (layout->shape[axis] >= SNUG_JSON_EXACT_LIMIT)
            return SNUG_FAIL(SNUG_ERROR_UNSUPPORTED, "sizes in safetensors must be below 2^53");

    for (snug_role role = SNUG_CODES; role < SNUG_ROLES; role++) {
        const snug_tensor *part = snug_part_of(member->tensor, role);
        if (!part) continue;
        piece *pieces = snug_grow(self->pieces, &self->capacity, self->count + 1, sizeof *pieces);
        if (!pieces) return SNUG_ERROR_MEMORY;
        self->pieces = pieces;
        pieces[self->count++] =
            (piece){member, role, part, snug_dtype_of(snug_tensor_layout(part)), 0};
    }
    return SNUG_OK;
}

static int alignment_of(const piece *self) { return self->dtype ? (self->dtype->bits + 7) / 8 : 1; }

static snug_status assign_offsets(writer *self) {
    int64_t offset = 0;
    for (int alignment = WIDEST_BYTES; alignment > 0; alignment /= 2)
        for (int64_t i = 0; i < self->count; i++) {
            if (alignment_of(&self->pieces[i]) != alignment) continue;
            const int64_t bytes = snug_packed_bytes(self->pieces[i].tensor);
            if (bytes >= SNUG_JSON_EXACT_LIMIT - offset)
                return SNUG_FAIL(SNUG_ERROR_UNSUPPORTED, "the data must take under 2^53 bytes");
            self->pieces[i].offset = offset;
            offset += bytes;
        }
    return SNUG_OK;
}

/* Leaves the draft empty if every member is plain. */
static void draft_description(writer *self) {
    snug_draft *json = &self->description;
    for (int64_t i = 0; i < self->saving->count; i++) {
        const snug_member *member = &self->saving->members[i];
        if (!snug_needs_description(member->tensor)) continue;
        if (json->length == 0)
            snug_draft_add(json, "{\"version\":%d,\"tensors\":{", SNUG_DESCRIPTION_VERSION);
        snug_add_description(json, self->prefix, member->name, member->tensor);
    }
    if (json->length > 0) snug_draft_add(json, "}}");
}

static void add_pair(snug_draft *json, const char *key, const char *value) {
    snug_json_add_key(json, key);
    snug_draft_add(json, "\"");
    snug_json_add_escaped(json, value);
    snug_draft_add(json, "\"");
}

static bool can_keep(const snug_metadata *pair) {
    return snug_metadata_is_text(pair) && strcmp(pair->key, SNUG_DESCRIPTION_KEY) != 0;
}

static void add_metadata(writer *self) {
    const snug_file *source = self->saving->options->metadata_from;
    const int64_t offered = source ? source->metadata_count : 0;
    for (int64_t i = 0; i < offered; i++)
        self->saving->metadata_handled += can_keep(&source->metadata[i]);
    if (self->saving->metadata_handled == 0 && !self->description.text) return;
    snug_draft *json = &self->header;
    snug_draft_add(json, "\"" SNUG_METADATA_KEY "\":{");
    for (int64_t i = 0; i < offered; i++)
        if (can_keep(&source->metadata[i]))
            add_pair(json, source->metadata[i].key, source->metadata[i].value);
    if (self->description.text) add_pair(json, SNUG_DESCRIPTION_KEY, self->description.text);
    snug_draft_add(json, "}%s", self->count > 0 ? "," : "");
}

static void add_entry(writer *self, const piece *stored) {
    snug_draft *json = &self->header;
    if (snug_needs_description(stored->member->tensor)) {
        snug_add_part_name(json, self->prefix, stored->member->name, stored->role);
    } else {
        snug_draft_add(json, "\"");
        snug_json_add_escaped(json, stored->member->name);
        snug_draft_add(json, "\"");
    }
    const snug_layout *layout = snug_tensor_layout(stored->tensor);
    const int64_t bytes = snug_packed_bytes(stored->tensor);
    snug_draft_add(json,
                   ":{\"dtype\":\"%s\",\"shape\":", stored->dtype ? stored->dtype->name : "U8");
    if (stored->dtype)
        snug_json_add_sizes(json, layout->shape, layout->rank);
    else
        snug_json_add_sizes(json, &bytes, 1);
    snug_draft_add(json, ",\"data_offsets\":");
    snug_json_add_sizes(json, (int64_t[]){stored->offset, stored->offset + bytes}, 2);
    snug_draft_add(json, "}");
}

static snug_status draft_header(writer *self) {
    draft_description(self);
    SNUG_TRY(self->description.status);
    snug_draft *json = &self->header;
    snug_draft_add(json, "{");
    add_metadata(self);
    for (int64_t i = 0; i < self->count; i++) {
        if (i > 0) snug_draft_add(json, ",");
        add_entry(self, &self->pieces[i]);
    }
    snug_draft_add(json, "}");
    const int64_t end = SNUG_SAFETENSORS_LENGTH_BYTES + json->length;
    snug_draft_add(json, "%*s", (int)(snug_round_up(end, DATA_ALIGNMENT) - end), "");
    SNUG_TRY(json->status);
    if (json->length <= SNUG_SAFETENSORS_MAX_HEADER_BYTES) return SNUG_OK;
    return SNUG_FAIL(SNUG_ERROR_UNSUPPORTED, "the header would be over the limit of %d bytes",
                     SNUG_SAFETENSORS_MAX_HEADER_BYTES);
}

/* Writes the parts of the member whose codes are piece `first`, each in its place. */
static snug_status write_member(const writer *self, int64_t first) {
    snug_saving *saving = self->saving;
    const snug_member *member = self->pieces[first].member;
    const int64_t position = member - saving->members;
    const bool is_converted = saving->conversions[position].member != NULL;
    int64_t places[SNUG_ROLES] = {0};
    for (int64_t i = first; i < self->count && self->pieces[i].member == member; i++) {
        const piece *part = &self->pieces[i];
        places[part->role] = SNUG_SAFETENSORS_LENGTH_BYTES + self->header.length + part->offset;
        if (part->role == SNUG_CODES || is_converted) continue;
        SNUG_TRY(snug_output_seek(&saving->output, places[part->role], SEEK_SET));
        SNUG_TRY(snug_save_codes(saving, part->tensor));
    }
    if (is_converted && snug_tensor_mapping(member->tensor))
        SNUG_TRY(snug_save_scales(saving, position, places[SNUG_SCALE], places[SNUG_OFFSET]));
    SNUG_TRY(snug_output_seek(&saving->output, places[SNUG_CODES], SEEK_SET));
    return snug_save_member(saving, position);
}

static snug_status write_all(writer *self) {
    snug_saving *saving = self->saving;
    for (int64_t i = 0; i < saving->count; i++)
        SNUG_TRY(snug_blame_tensor(saving->members[i].name, add_pieces(self, &saving->members[i])));
    SNUG_TRY(snug_check_tensor_count(self->count));
    SNUG_TRY(choose_prefix(self));
    SNUG_TRY(assign_offsets(self));
    SNUG_TRY(draft_header(self));

    const snug_draft *header = &self->header;
    SNUG_TRY(snug_output_write(&saving->output, &header->length, SNUG_SAFETENSORS_LENGTH_BYTES));
    SNUG_TRY(snug_output_write(&saving->output, header->text, header->length));
    for (int64_t i = 0; i < self->count; i++)
        if (self->pieces[i].role == SNUG_CODES)
            SNUG_TRY(snug_blame_tensor(self->pieces[i].member->name, write_member(self, i)));
    return SNUG_OK;
}

snug_status snug_safetensors_write(snug_saving *saving) {
    writer self = {.saving = saving};
    const snug_status status = write_all(&self);
    snug_free(self.pieces);
    snug_free(self.description.text);
    snug_free(self.header.text);
    return status;
}

#endif
