#include "core/buffer.h"

#include "core/error.h"
#include "core/memory.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

static snug_status host_allocate(snug_device *device, int64_t bytes, void **data) {
    (void)device;
    *data = snug_alloc_aligned(bytes, 1);
    return *data ? SNUG_OK : SNUG_ERROR_MEMORY;
}

static void host_deallocate(snug_device *device, void *data, int64_t bytes) {
    (void)device, (void)bytes;
    snug_free_aligned(data);
}

snug_device snug_host = {.allocate = host_allocate, .deallocate = host_deallocate};

int64_t snug_device_live_bytes(const snug_device *device) {
    return (device ? device : &snug_host)->live_bytes;
}

static snug_status new_handle(snug_device *device, int64_t bytes, snug_buffer **buffer) {
    if (bytes < 0 || bytes > SNUG_MAX_BITS / 8)
        return SNUG_FAIL(SNUG_ERROR_ARGUMENT, "a buffer cannot have %" PRId64 " bytes", bytes);
    *buffer = snug_alloc(1, sizeof **buffer);
    if (!*buffer) return SNUG_ERROR_MEMORY;
    atomic_init(&(*buffer)->references, 1);
    (*buffer)->device = device;
    (*buffer)->bytes = bytes;
    return SNUG_OK;
}

/* Once the buffer is gone, the caller may free bytes that queued kernels still use. */
static void outlast_queued_work(snug_buffer *buffer) { buffer->device->wait(buffer->device); }

snug_status snug_buffer_wrap(void *data, int64_t bytes, const snug_buffer_options *options,
                             snug_buffer **buffer) {
    SNUG_NEED_RESULT(buffer);
    if (bytes > 0) SNUG_NEED(data);
    const snug_buffer_options chosen = options ? *options : (snug_buffer_options){0};
    SNUG_CHECK_RESERVED(&chosen);
    snug_device *device = chosen.device ? chosen.device : &snug_host;
    if (device->uses_handles)
        return SNUG_FAIL(SNUG_ERROR_UNSUPPORTED,
                         "cannot wrap a pointer on %s, whose memory has no addresses: wrap host "
                         "memory and use snug_move",
                         snug_device_name(device));
    SNUG_TRY(new_handle(device, bytes, buffer));
    if (device->wait) (*buffer)->dispose = outlast_queued_work;
    (*buffer)->data = data;
    (*buffer)->read_only = chosen.read_only;
    (*buffer)->release = chosen.release;
    (*buffer)->release_context = chosen.release_context;
    return SNUG_OK;
}

static void dispose_allocation(snug_buffer *buffer) {
    buffer->device->deallocate(buffer->device, buffer->data, buffer->bytes);
    buffer->device->live_bytes -= buffer->bytes;
}

snug_status snug_buffer_new(snug_device *device, int64_t bytes, snug_buffer **buffer) {
    SNUG_NEED_RESULT(buffer);
    if (!device) device = &snug_host;
    snug_buffer *made;
    SNUG_TRY(new_handle(device, bytes, &made));
    void *data;
    const snug_status status = device->allocate(device, bytes, &data);
    if (status != SNUG_OK) {
        snug_free(made);
        return status;
    }
    made->data = data;
    made->dispose = dispose_allocation;
    device->live_bytes += bytes;
    *buffer = made;
    return SNUG_OK;
}

static void dispose_mapping(snug_buffer *buffer) { munmap(buffer->data, (size_t)buffer->bytes); }

static snug_status fail_to_map(const char *path) {
    if (errno != ENOMEM)
        return SNUG_FAIL(SNUG_ERROR_IO, "cannot map %s: %s", path, strerror(errno));
    return SNUG_FAIL(SNUG_ERROR_MEMORY,
                     "out of memory: cannot map %s; a file needs address space (ulimit -v) for all "
                     "its bytes, so raise that limit or split the file",
                     path);
}

static snug_status map_descriptor(int descriptor, const char *path, snug_buffer **buffer) {
    struct stat about;
    if (fstat(descriptor, &about) != 0)
        return SNUG_FAIL(SNUG_ERROR_IO, "cannot read %s: %s", path, strerror(errno));
    if (!S_ISREG(about.st_mode))
        return SNUG_FAIL(SNUG_ERROR_IO, "cannot read %s: it is %s", path,
                         S_ISDIR(about.st_mode) ? "a directory" : "not a regular file");
    snug_buffer *made;
    SNUG_TRY(new_handle(&snug_host, about.st_size, &made));
    made->read_only = true;
    if (made->bytes > 0) {
        void *data = mmap(NULL, (size_t)made->bytes, PROT_READ, MAP_PRIVATE, descriptor, 0);
        if (data == MAP_FAILED) {
            const snug_status status = fail_to_map(path);
            snug_free(made);
            return status;
        }
        made->data = data;
        made->dispose = dispose_mapping;
        made->is_file = true;
    }
    *buffer = made;
    return SNUG_OK;
}

snug_status snug_buffer_map(const char *path, snug_buffer **buffer) {
    SNUG_NEED_RESULT(buffer);
    SNUG_NEED(path);
    /* Without O_NONBLOCK, opening a pipe would wait for its writer. */
    const int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (descriptor < 0)
        return SNUG_FAIL(SNUG_ERROR_IO, "cannot open %s: %s", path, strerror(errno));
    const snug_status status = map_descriptor(descriptor, path, buffer);
    close(descriptor);
    return status;
}

void *snug_buffer_data(const snug_buffer *buffer) {
    return buffer && !buffer->device->uses_handles ? buffer->data : NULL;
}

int64_t snug_buffer_bytes(const snug_buffer *buffer) { return buffer ? buffer->bytes : 0; }

snug_buffer *snug_buffer_retain(const snug_buffer *buffer) {
    snug_buffer *shared = (snug_buffer *)buffer;
    if (shared) shared->references++;
    return shared;
}

void snug_buffer_release(snug_buffer *buffer) {
    if (!buffer || --buffer->references > 0) return;
    if (buffer->dispose) buffer->dispose(buffer);
    if (buffer->release) buffer->release(buffer->release_context);
    snug_free(buffer);
}
