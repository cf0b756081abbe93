/* Finds where each property's numbers lie among a PLY file's binary records. */
#include "io/ply.h"

#include "core/buffer.h"

enum { RECORDS_BETWEEN_REPORTS = 1 << 16 };

typedef struct {
    const snug_buffer *buffer;
    snug_bytes rest;
    bool big_endian;
    snug_gauge gauge;
    int64_t reported_rest; /* the size of `rest` at the last report */
} cursor;

static int length_bytes(const snug_ply_property *property) {
    return property->length_type ? snug_ply_bytes(property->length_type) : 0;
}

static snug_status report(cursor *at) {
    const int64_t bytes = at->reported_rest - at->rest.size;
    at->reported_rest = at->rest.size;
    return snug_gauge_advance(&at->gauge, bytes);
}

/* ---- Measuring ----------------------------------------------------------------------------- */

/* Passes over one record's number or list, and notes its length. */
static snug_status measure_property(cursor *at, snug_ply_property *property, bool is_first) {
    int64_t length = 1, bytes;
    if (property->length_type) {
        const int size = length_bytes(property);
        if (at->rest.size < size) return SNUG_FAIL(SNUG_ERROR_FORMAT, "truncated data");
        length = snug_ply_integer(snug_bytes_take(&at->rest, size).data, property->length_type,
                                  at->big_endian);
        if (length < 0) return SNUG_FAIL(SNUG_ERROR_FORMAT, "a list has a negative length");
    }
    if (__builtin_mul_overflow(length, snug_ply_bytes(property->type), &bytes) ||
        bytes > at->rest.size)
        return SNUG_FAIL(SNUG_ERROR_FORMAT, "truncated data");
    snug_bytes_take(&at->rest, bytes);
    if (is_first) property->length = length;
    property->is_ragged |= length != property->length;
    property->total += length;
    return SNUG_OK;
}

static snug_status measure_records(cursor *at, snug_ply_element *element) {
    for (int64_t record = 0; record < element->records; record++) {
        for (int64_t i = 0; i < element->count; i++)
            if (measure_property(at, &element->properties[i], record == 0) != SNUG_OK)
                return SNUG_FAIL(SNUG_ERROR_FORMAT, "%s, in '%s' %lld of %lld", snug_error(),
                                 snug_show(element->name).text, (long long)record,
                                 (long long)element->records);
        if (record % RECORDS_BETWEEN_REPORTS == 0) SNUG_TRY(report(at));
    }
    return SNUG_OK;
}

/* Reads the records only if they have lists. */
static snug_status measure(cursor *at, snug_ply_element *element) {
    int64_t fewest_bytes = 0;
    bool has_lists = false;
    for (int64_t i = 0; i < element->count; i++) {
        snug_ply_property *property = &element->properties[i];
        has_lists |= property->length_type != SNUG_NO_TYPE;
        property->length = property->length_type ? 0 : 1;
        fewest_bytes += length_bytes(property) + property->length * snug_ply_bytes(property->type);
    }
    if (fewest_bytes > 0 && element->records > at->rest.size / fewest_bytes)
        return SNUG_FAIL(SNUG_ERROR_FORMAT,
                         "truncated data: the header claims %lld records of '%s', each of %s%lld "
                         "bytes, but %lld bytes are left",
                         (long long)element->records, snug_show(element->name).text,
                         has_lists ? "at least " : "", (long long)fewest_bytes,
                         (long long)at->rest.size);
    if (has_lists) return measure_records(at, element);
    snug_bytes_take(&at->rest, element->records * fewest_bytes);
    return SNUG_OK;
}

/* ---- Placing ------------------------------------------------------------------------------- */

static void place_in_records(const cursor *start, snug_ply_element *element) {
    const int64_t first = start->rest.data - start->buffer->data;
    int64_t end = first;
    for (int64_t i = 0; i < element->count; i++) {
        snug_ply_property *property = &element->properties[i];
        property->values_at = end + length_bytes(property);
        end = property->values_at + property->length * snug_ply_bytes(property->type);
    }
    for (int64_t i = 0; i < element->count; i++) element->properties[i].stride = end - first;
    element->buffer = snug_buffer_retain(start->buffer);
}

static void copy_next(cursor *from, uint8_t *columns, int64_t *to, int64_t bytes) {
    memcpy(columns + *to, snug_bytes_take(&from->rest, bytes).data, (size_t)bytes);
    *to += bytes;
}

static void start_columns(snug_ply_element *element) {
    int64_t end = 0;
    for (int64_t i = 0; i < element->count; i++) {
        snug_ply_property *property = &element->properties[i];
        property->lengths_at = end;
        property->values_at = end + element->records * length_bytes(property);
        property->stride = property->length * snug_ply_bytes(property->type);
        end = property->values_at + property->total * snug_ply_bytes(property->type);
    }
}

static snug_status place_in_columns(cursor from, int64_t bytes, snug_ply_element *element) {
    SNUG_TRY(snug_buffer_new(NULL, bytes, &element->buffer));
    uint8_t *columns = element->buffer->data;
    start_columns(element);
    for (int64_t record = 0; record < element->records; record++) {
        for (snug_ply_property *each = element->properties;
             each < element->properties + element->count; each++) {
            const int64_t length =
                each->length_type
                    ? snug_ply_integer(from.rest.data, each->length_type, from.big_endian)
                    : 1;
            copy_next(&from, columns, &each->lengths_at, length_bytes(each));
            copy_next(&from, columns, &each->values_at, length * snug_ply_bytes(each->type));
        }
    }
    start_columns(element); /* copying moved them to their ends */
    element->buffer->read_only = true;
    return SNUG_OK;
}

static snug_status place_element(cursor *at, snug_ply_element *element) {
    const cursor start = *at;
    SNUG_TRY(measure(at, element));
    for (int64_t i = 0; i < element->count; i++)
        if (element->properties[i].is_ragged)
            return place_in_columns(start, start.rest.size - at->rest.size, element);
    place_in_records(&start, element);
    return SNUG_OK;
}

snug_status snug_ply_place(const snug_buffer *records, int64_t start, const snug_run *run,
                           snug_ply_header *header) {
    cursor at = {.buffer = records,
                 .rest = snug_bytes_of(records),
                 .big_endian = header->encoding == SNUG_PLY_BIG_ENDIAN};
    snug_bytes_take(&at.rest, start);
    at.gauge = (snug_gauge){.run = run, .total_bytes = (double)at.rest.size};
    at.reported_rest = at.rest.size;
    for (int64_t i = 0; i < header->count; i++) SNUG_TRY(place_element(&at, &header->elements[i]));

    /* Some programs end even a binary file with a line's end. */
    if (snug_word_is(at.rest, "\n") || snug_word_is(at.rest, "\r\n")) at.rest.size = 0;
    if (at.rest.size == 0) return report(&at);
    return SNUG_FAIL(SNUG_ERROR_FORMAT,
                     "too much data: %lld bytes follow the last record that the header claims",
                     (long long)at.rest.size);
}
