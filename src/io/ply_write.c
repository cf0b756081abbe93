/* Writes a PLY file: its header, then records that take their numbers from several tensors. */
#include "io/formats.h"

#include "core/memory.h"
#include "io/ply_plan.h"
#include "io/table_digits.h"
#include "snug/number.h"

#include <math.h>

/* The members share the budget. */
enum { BUDGET_ELEMENTS = 1 << 20, PENDING_BYTES = 1 << 16 };

/* A member's numbers, in row-major order. */
typedef struct {
    snug_packer packer;
    snug_bytes chunk;
    int size; /* of one */
} supply;

typedef struct {
    snug_saving *saving;
    snug_ply_encoding encoding;
    snug_ply_plan plan;
    supply *supplies; /* one for each member */
    int64_t pending_bytes;
    char pending[PENDING_BYTES + SNUG_NUMBER_TEXT_BYTES + 1];
} writer;

/* ---- The header ---------------------------------------------------------------------------- */

/* Every line of the text gets the keyword, so that none can pass for a declaration. */
static void add_remarks(snug_draft *header, const char *keyword, const char *text) {
    for (bool has_more = true; has_more; text++) {
        const size_t length = strcspn(text, "\r\n");
        snug_draft_add(header, "%s%s", keyword, length > 0 ? " " : "");
        snug_draft_add_bytes(header, text, (int64_t)length);
        snug_draft_add(header, "\n");
        text += length + (strncmp(text + length, "\r\n", 2) == 0);
        has_more = *text != '\0';
    }
}

static void add_metadata(snug_saving *saving, snug_draft *header) {
    const snug_file *source = saving->options->metadata_from;
    for (int64_t i = 0; source && i < source->metadata_count; i++) {
        const snug_metadata *pair = &source->metadata[i];
        for (int kind = 0; kind < SNUG_PLY_REMARK_KINDS; kind++) {
            if (!pair->value || strcmp(pair->key, snug_ply_remark_keys[kind]) != 0) continue;
            add_remarks(header, pair->key + strlen(SNUG_PLY_KEY_PREFIX), pair->value);
            saving->metadata_handled++;
        }
    }
}

static snug_status put_header(writer *self, snug_draft *header) {
    snug_draft_add(header, "ply\nformat %s 1.0\n", snug_ply_encodings[self->encoding]);
    add_metadata(self->saving, header);
    for (int i = 0; i < self->plan.element_count; i++) {
        const snug_ply_planned_element *element = &self->plan.elements[i];
        if (element->declarations.length == 0) continue;
        snug_draft_add(header, "element %s %lld\n%s", element->name, (long long)element->records,
                       element->declarations.text);
    }
    snug_draft_add(header, "end_header\n");
    SNUG_TRY(header->status);
    if (header->length > SNUG_PLY_MAX_HEADER_BYTES)
        return SNUG_FAIL(SNUG_ERROR_UNSUPPORTED, "the header would be over the limit of %d MiB",
                         SNUG_PLY_MAX_HEADER_BYTES >> 20);
    return snug_output_write(&self->saving->output, header->text, header->length);
}

/* ---- Numbers ------------------------------------------------------------------------------- */

static snug_status take(writer *self, int64_t member, const uint8_t **number) {
    supply *from = &self->supplies[member];
    if (from->chunk.size == 0) {
        SNUG_TRY(snug_packer_next(&from->packer, &from->chunk));
        SNUG_TRY(snug_gauge_advance(&self->saving->gauge, from->chunk.size));
    }
    *number = snug_bytes_take(&from->chunk, from->size).data;
    return SNUG_OK;
}

static snug_status flush(writer *self) {
    const int64_t bytes = self->pending_bytes;
    self->pending_bytes = 0;
    return snug_output_write(&self->saving->output, self->pending, bytes);
}

static void print_number(const uint8_t *number, snug_type type, char *text) {
    if (snug_ply_is_integer(type)) {
        snprintf(text, SNUG_NUMBER_TEXT_BYTES, "%lld",
                 (long long)snug_ply_integer(number, type, false));
        return;
    }
    const uint64_t code = snug_little_endian(number, snug_ply_bytes(type));
    const double value =
        type == SNUG_F32 ? snug_f32_from_bits((uint32_t)code) : snug_f64_from_bits(code);
    if (isfinite(value))
        snug_print_float(value, type, text);
    else
        snprintf(text, SNUG_NUMBER_TEXT_BYTES, "%s",
                 isnan(value) ? "nan"
                 : value > 0  ? "inf"
                              : "-inf");
}

/* As text, it is followed by a space, which is still pending when the record ends. */
static snug_status put_number(writer *self, const uint8_t *number, snug_type type, int size) {
    if (self->pending_bytes >= PENDING_BYTES) SNUG_TRY(flush(self));
    char *out = self->pending + self->pending_bytes;
    if (self->encoding == SNUG_PLY_ASCII) {
        print_number(number, type, out);
        size = (int)strlen(out);
        out[size++] = ' ';
    } else {
        const int last = self->encoding == SNUG_PLY_BIG_ENDIAN ? size - 1 : 0;
        for (int i = 0; i < size; i++) out[i] = (char)number[i ^ last];
    }
    self->pending_bytes += size;
    return SNUG_OK;
}

/* ---- Records ------------------------------------------------------------------------------- */

static snug_status put_length(writer *self, const snug_ply_share *share, int64_t *length) {
    if (share->lengths >= 0) {
        const uint8_t *number;
        SNUG_TRY(take(self, share->lengths, &number));
        const snug_tensor *lengths = self->saving->members[share->lengths].tensor;
        *length = snug_ply_integer(number, snug_tensor_layout(lengths)->type, false);
    }
    return put_number(self, (const uint8_t *)length, share->length_type,
                      snug_ply_bytes(share->length_type));
}

static snug_status check_index(const uint8_t *number, snug_type held) {
    const int64_t index = snug_ply_integer(number, held, false);
    if (index <= INT32_MAX && index >= (held == SNUG_I64 ? INT32_MIN : 0)) return SNUG_OK;
    return SNUG_FAIL(SNUG_ERROR_VALUE, "a face names a vertex past what PLY's 32 bits can");
}

static snug_status put_share(writer *self, const snug_ply_share *share) {
    int64_t length = share->width;
    if (share->length_type) SNUG_TRY(put_length(self, share, &length));
    const int size = snug_ply_bytes(share->type);
    for (int64_t i = 0; i < length; i++) {
        const uint8_t *number;
        SNUG_TRY(take(self, share->member, &number));
        if (share->held != share->type) SNUG_TRY(check_index(number, share->held));
        SNUG_TRY(put_number(self, number, share->type, size));
    }
    return SNUG_OK;
}

static snug_status put_element(writer *self, const snug_ply_share *first,
                               const snug_ply_share *end) {
    for (int64_t left = self->plan.elements[first->element].records; left > 0; left--) {
        for (const snug_ply_share *share = first; share < end; share++)
            SNUG_TRY(put_share(self, share));
        if (self->encoding == SNUG_PLY_ASCII) self->pending[self->pending_bytes - 1] = '\n';
    }
    return SNUG_OK;
}

static snug_status put_records(writer *self) {
    const snug_saving *saving = self->saving;
    for (int64_t i = 0; i < saving->count; i++) {
        supply *each = &self->supplies[i];
        each->packer = snug_member_packer(saving, i);
        each->packer.chunk_elements = snug_round_up(BUDGET_ELEMENTS / saving->count + 1, 8);
        each->size = snug_ply_bytes(snug_tensor_layout(saving->members[i].tensor)->type);
    }
    const snug_ply_share *end = self->plan.shares + self->plan.share_count;
    for (const snug_ply_share *first = self->plan.shares, *next = first; first < end;
         first = next) {
        while (next < end && next->element == first->element) next++;
        SNUG_TRY(put_element(self, first, next));
    }
    return flush(self);
}

snug_status snug_ply_write(snug_saving *saving) {
    writer *self = snug_alloc(1, sizeof *self);
    if (!self) return SNUG_ERROR_MEMORY;
    self->saving = saving;
    self->encoding = saving->options->ply_encoding;
    self->supplies = snug_alloc(saving->count, sizeof *self->supplies);
    snug_draft header = {0};
    snug_status status =
        self->supplies ? snug_ply_make_plan(saving, &self->plan) : SNUG_ERROR_MEMORY;
    if (status == SNUG_OK) status = put_header(self, &header);
    if (status == SNUG_OK) status = put_records(self);
    for (int64_t i = 0; self->supplies && i < saving->count; i++)
        snug_packer_close(&self->supplies[i].packer);
    snug_ply_plan_close(&self->plan);
    snug_free(header.text);
    snug_free(self->supplies);
    snug_free(self);
    return status;
}
