/* Buffers, and the devices that hold their bytes. */
#ifndef SNUG_CORE_BUFFER_H
#define SNUG_CORE_BUFFER_H

#include "core/base.h"

#include <stdatomic.h>

struct snug_device {
    snug_device_info info;
    snug_status (*allocate)(snug_device *device, int64_t bytes, void **data); /* zeroed */
    void (*deallocate)(snug_device *device, void *data, int64_t bytes);
    snug_status (*wait)(snug_device *device); /* for queued work; NULL for the host */
    bool uses_handles;                  /* a buffer's `data` names its bytes, and is no address */
    const struct snug_backend *backend; /* NULL for the host, whose back end lies above core */
    _Atomic int64_t live_bytes;
};

extern snug_device snug_host;

struct snug_buffer {
    _Atomic int64_t references;
    snug_device *device;
    uint8_t *data;
    int64_t bytes;
    bool read_only;
    bool is_file; /* mapped, so that its pages can be dropped and read again */
    /* If set, the bytes are records that their reader has yet to check. */
    snug_status (*check_record)(const snug_buffer *buffer, int64_t record);
    int64_t record_bytes;
    void (*dispose)(snug_buffer *buffer); /* gives the bytes back; may be NULL */
    void (*release)(void *context);       /* the caller's, for wrapped bytes */
    void *release_context;
};

static inline const char *snug_device_name(const snug_device *device) {
    return device == &snug_host ? "cpu" : device->info.name;
}

/* Whether two buffers start at the same byte, as those that wrap one array do. */
static inline bool snug_buffers_start_together(const snug_buffer *a, const snug_buffer *b) {
    return a->device == b->device && a->data == b->data;
}

/* A bit position in a buffer, plus or minus another, fits 64 bits. */
#define SNUG_MAX_BITS ((int64_t)1 << 61)

#endif
