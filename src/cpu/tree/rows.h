/* Reads single rows of an index by number, as f64. */
#ifndef SNUG_CPU_TREE_ROWS_H
#define SNUG_CPU_TREE_ROWS_H

#include "core/search.h"
#include "cpu/values.h"

#include <string.h>

/* The shards are on the host. One that is plain f32 or f64 is read directly. */
typedef struct {
    const snug_shard *shards;
    int64_t shard_count;
    const uint8_t *plain;
    int64_t plain_first, plain_count, plain_row_bytes;
    uintptr_t row_zero; /* where it would be, were every row in that shard */
    bool plain_is_f32;
} snug_row_reader;

static inline snug_row_reader snug_row_reader_of(const snug_shard *shards, int64_t count,
                                                 int64_t dimensions) {
    snug_row_reader reader = {.shards = shards, .shard_count = count};
    if (count == 0) return reader;
    const snug_shard *last = &shards[count - 1];
    const snug_shard *large = last->row_count > shards->row_count ? last : shards;
    const snug_type type = large->rows->layout.type;
    if (large->rows->mapped || !snug_is_f32_or_f64(type)) return reader;
    reader.plain = snug_tensor_data(large->rows);
    reader.plain_first = large->first_row;
    reader.plain_count = reader.plain ? large->row_count : 0;
    reader.plain_is_f32 = type == SNUG_F32;
    reader.plain_row_bytes = dimensions * (type == SNUG_F32 ? 4 : 8);
    reader.row_zero =
        (uintptr_t)reader.plain - (uintptr_t)(large->first_row * reader.plain_row_bytes);
    return reader;
}

/* NULL unless the row is in the plain shard. */
static inline const uint8_t *snug_plain_row(const snug_row_reader *reader, int64_t number) {
    const int64_t place = number - reader->plain_first;
    const bool is_plain = (uint64_t)place < (uint64_t)reader->plain_count;
    return is_plain ? reader->plain + place * reader->plain_row_bytes : NULL;
}

/* For a row of another shard, this asks for memory that need not exist. */
SNUG_SPECIALISE void snug_prefetch_row(const snug_row_reader *reader, int64_t number) {
    const uintptr_t row = reader->row_zero + (uintptr_t)(number * reader->plain_row_bytes);
    /* NOLINTBEGIN(performance-no-int-to-ptr) */
    __builtin_prefetch((const void *)row);
    __builtin_prefetch((const void *)(row + reader->plain_row_bytes - 1));
    /* NOLINTEND(performance-no-int-to-ptr) */
}

SNUG_SPECIALISE void snug_read_row(const snug_row_reader *reader, int64_t number, int dimensions,
                                   double *values) {
    const uint8_t *row = snug_plain_row(reader, number);
    if (!row) {
        const snug_shard *shard = snug_shard_of(reader->shards, reader->shard_count, number);
        snug_read_f64(shard->rows, (number - shard->first_row) * dimensions, dimensions, values);
        return;
    }
#pragma GCC unroll 3
    for (int i = 0; i < dimensions; i++) {
        if (reader->plain_is_f32) {
            float narrow;
            memcpy(&narrow, row + i * sizeof narrow, sizeof narrow);
            values[i] = narrow;
        } else {
            memcpy(&values[i], row + i * sizeof *values, sizeof *values);
        }
    }
}

#endif
