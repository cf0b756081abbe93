/* .fvecs, .ivecs and .bvecs, the formats of the nearest-neighbour benchmarks. There is no header:
 * each row is its 32-bit dimension, then its values. */
#include "io/formats.h"

#include "core/buffer.h"

enum { DIMENSION_BYTES = 4, BYTES_BETWEEN_REPORTS = 1 << 20 };

static int32_t dimension_at(snug_bytes bytes, int64_t at) {
    return (int32_t)snug_little_endian(bytes.data + at, DIMENSION_BYTES);
}

static snug_status check_row(const snug_buffer *buffer, int64_t row) {
    const snug_bytes bytes = snug_bytes_of(buffer);
    const int64_t at = row * buffer->record_bytes, left = bytes.size - at;
    if (left >= DIMENSION_BYTES && dimension_at(bytes, at) != dimension_at(bytes, 0))
        return SNUG_FAIL(SNUG_ERROR_FORMAT, "row %lld has dimension %d, but row 0 has %d",
                         (long long)row, dimension_at(bytes, at), dimension_at(bytes, 0));
    if (left < buffer->record_bytes)
        return SNUG_FAIL(SNUG_ERROR_FORMAT, "row %lld is truncated: it has %lld of %lld bytes",
                         (long long)row, (long long)left, (long long)buffer->record_bytes);
    return SNUG_OK;
}

static snug_status check_rows(const snug_file *file, int64_t row_bytes) {
    const snug_bytes bytes = snug_bytes_of(file->buffer);
    file->buffer->record_bytes = row_bytes;
    if (file->options.defer_checks && file->buffer->is_file && bytes.size % row_bytes == 0) {
        file->buffer->check_record = check_row;
        return SNUG_OK;
    }
    snug_gauge gauge = {.run = &file->options.run, .total_bytes = (double)bytes.size};
    int64_t reported = 0;
    for (int64_t at = 0; at < bytes.size; at += row_bytes) {
        SNUG_TRY(check_row(file->buffer, at / row_bytes));
        if (at - reported < BYTES_BETWEEN_REPORTS) continue;
        SNUG_TRY(snug_gauge_advance(&gauge, at - reported));
        reported = at;
    }
    return reported > 0 ? snug_gauge_advance(&gauge, bytes.size - reported) : SNUG_OK;
}

static snug_status read_rows(snug_file *file, snug_type type) {
    const snug_bytes bytes = snug_bytes_of(file->buffer);
    if (bytes.size < DIMENSION_BYTES) return SNUG_FAIL(SNUG_ERROR_FORMAT, "row 0 is truncated");
    const int64_t columns = dimension_at(bytes, 0), bits = snug_type_describe(type)->bits;
    if (columns <= 0)
        return SNUG_FAIL(SNUG_ERROR_FORMAT, "row 0 has dimension %lld", (long long)columns);
    const int64_t row_bytes = DIMENSION_BYTES + columns * bits / 8, rows = bytes.size / row_bytes;
    SNUG_TRY(check_rows(file, row_bytes));

    const snug_listing listing = {.layout = {.type = type,
                                             .rank = 2,
                                             .shape = {rows, columns},
                                             .strides_bits = {8 * row_bytes, bits},
                                             .offset_bits = INT64_C(8) * DIMENSION_BYTES},
                                  .bytes = bytes.size - rows * DIMENSION_BYTES};
    return snug_file_list(file, "", "", &listing);
}

snug_status snug_fvecs_read(snug_file *file) { return read_rows(file, SNUG_F32); }
snug_status snug_ivecs_read(snug_file *file) { return read_rows(file, SNUG_I32); }
snug_status snug_bvecs_read(snug_file *file) { return read_rows(file, SNUG_U8); }
