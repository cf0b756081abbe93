/* Ranges of bytes, and the integers in them. */
#ifndef SNUG_IO_BYTES_H
#define SNUG_IO_BYTES_H

#include "core/base.h"

#include <string.h>

typedef struct {
    const uint8_t *data;
    int64_t size;
} snug_bytes;

static inline snug_bytes snug_bytes_of(const snug_buffer *buffer) {
    return (snug_bytes){snug_buffer_data(buffer), snug_buffer_bytes(buffer)};
}

static inline bool snug_bytes_start_with(snug_bytes bytes, const char *magic) {
    const size_t size = strlen(magic);
    return bytes.size >= (int64_t)size && memcmp(bytes.data, magic, size) == 0;
}

/* Splits off the first `size` bytes, which must be there. */
static inline snug_bytes snug_bytes_take(snug_bytes *bytes, int64_t size) {
    const snug_bytes taken = {bytes->data, size};
    *bytes = (snug_bytes){bytes->data + size, bytes->size - size};
    return taken;
}

static inline uint64_t snug_little_endian(const uint8_t *data, int size) {
    uint64_t value = 0;
    memcpy(&value, data, (size_t)size);
    return value;
}

#endif
