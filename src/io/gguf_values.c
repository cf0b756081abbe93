/* The numbers, strings and arrays of a GGUF header. */
#include "io/gguf.h"

/* The least that a value of each type takes, which for a number is its size. */
static const int least_bytes_of[] = {1, 1, 2, 2, 4, 4, 4, 1, 8, 12, 8, 8, 8};

static snug_status fail_past_end(const snug_gguf_cursor *cursor) {
    if (!cursor->at_limit) return SNUG_FAIL(SNUG_ERROR_FORMAT, "the GGUF header is truncated");
    return SNUG_FAIL(SNUG_ERROR_UNSUPPORTED, "the header is over the limit of %d MiB",
                     SNUG_GGUF_MAX_HEADER_BYTES >> 20);
}

static const uint8_t *advance(snug_gguf_cursor *cursor, int64_t bytes) {
    const uint8_t *start = cursor->rest.data;
    cursor->rest = (snug_bytes){start + bytes, cursor->rest.size - bytes};
    return start;
}

snug_status snug_gguf_number(snug_gguf_cursor *cursor, int size, uint64_t *number) {
    if (size > cursor->rest.size) return fail_past_end(cursor);
    *number = snug_little_endian(advance(cursor, size), size);
    if (cursor->big_endian) *number = __builtin_bswap64(*number) >> (64 - 8 * size);
    if (cursor->copy) snug_gguf_add_number(cursor->copy, *number, size);
    return SNUG_OK;
}

snug_status snug_gguf_count(snug_gguf_cursor *cursor, int least_bytes, int64_t *count) {
    uint64_t claimed = 0;
    SNUG_TRY(snug_gguf_number(cursor, 8, &claimed));
    if (claimed > (uint64_t)(cursor->rest.size / least_bytes)) {
        const snug_status status = fail_past_end(cursor);
        return SNUG_FAIL(status, "%s: it claims a count of %llu", snug_error(),
                         (unsigned long long)claimed);
    }
    *count = (int64_t)claimed;
    return SNUG_OK;
}

snug_status snug_gguf_string(snug_gguf_cursor *cursor, snug_bytes *string) {
    SNUG_TRY(snug_gguf_count(cursor, 1, &string->size));
    string->data = advance(cursor, string->size);
    if (cursor->copy) snug_draft_add_bytes(cursor->copy, string->data, string->size);
    return SNUG_OK;
}

static snug_status read_type(snug_gguf_cursor *cursor, uint64_t *type) {
    SNUG_TRY(snug_gguf_number(cursor, 4, type));
    if (*type < SNUG_COUNT_OF(least_bytes_of)) return SNUG_OK;
    return SNUG_FAIL(SNUG_ERROR_FORMAT, "%llu is not a type of value", (unsigned long long)*type);
}

/* NOLINTNEXTLINE(misc-no-recursion): the depth is limited */
static snug_status read_value(snug_gguf_cursor *cursor, uint64_t type, int depth) {
    if (type == SNUG_GGUF_STRING) return snug_gguf_string(cursor, &(snug_bytes){0});
    if (type != SNUG_GGUF_ARRAY)
        return snug_gguf_number(cursor, least_bytes_of[type], &(uint64_t){0});

    uint64_t item_type = 0;
    int64_t count = 0;
    SNUG_TRY(snug_check_nesting(depth + 1));
    SNUG_TRY(read_type(cursor, &item_type));
    SNUG_TRY(snug_gguf_count(cursor, least_bytes_of[item_type], &count));
    for (int64_t i = 0; i < count; i++) SNUG_TRY(read_value(cursor, item_type, depth + 1));
    return SNUG_OK;
}

snug_status snug_gguf_value(snug_gguf_cursor *cursor) {
    uint64_t type = 0;
    SNUG_TRY(read_type(cursor, &type));
    return read_value(cursor, type, 0);
}

void snug_gguf_add_number(snug_draft *draft, uint64_t number, int size) {
    snug_draft_add_bytes(draft, &number, size);
}

void snug_gguf_add_string(snug_draft *draft, const char *text) {
    const size_t length = strlen(text);
    snug_gguf_add_number(draft, length, 8);
    snug_draft_add_bytes(draft, text, (int64_t)length);
}
