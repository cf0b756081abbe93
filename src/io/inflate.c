#include "io/inflate.h"

#include "core/buffer.h"
#include "core/memory.h"
#include "io/gauge.h"

#ifdef SNUG_WITH_ZLIB

#define ZLIB_CONST
#include <zlib.h>

enum { STEP_BYTES = 1 << 18, GZIP_WINDOW = 16 + MAX_WBITS, BARE_WINDOW = -MAX_WBITS };

typedef struct {
    const snug_inflation *job;
    z_stream stream;
    snug_bytes unread;
    uint8_t *output;
    int64_t size, capacity;
    uLong crc;
    bool ended;
} inflater;

static void *allocate(void *context, uInt count, uInt size) {
    (void)context;
    return snug_alloc(count, size);
}

static void release(void *context, void *memory) {
    (void)context;
    snug_free(memory);
}

static snug_status check_zlib(const z_stream *stream, int code) {
    switch (code) {
    case Z_OK:
    case Z_STREAM_END: return SNUG_OK;
    case Z_MEM_ERROR: return SNUG_ERROR_MEMORY;
    case Z_BUF_ERROR: return SNUG_FAIL(SNUG_ERROR_FORMAT, "the compressed data is truncated");
    default:
        return SNUG_FAIL(SNUG_ERROR_FORMAT, "the compressed data is corrupt (%s)",
                         stream->msg ? stream->msg : zError(code));
    }
}

static void skip_input(inflater *self, int64_t bytes) {
    self->unread.data += bytes;
    self->unread.size -= bytes;
}

/* A gzip member may be followed by zero padding, and by another member. */
static snug_status end_stream(inflater *self) {
    if (self->job->is_gzip) {
        while (self->unread.size > 0 && self->unread.data[0] == 0) skip_input(self, 1);
        if (snug_bytes_start_with(self->unread, "\x1f\x8b"))
            return check_zlib(&self->stream, inflateReset(&self->stream));
    }
    self->ended = true;
    if (self->unread.size > 0)
        return SNUG_FAIL(SNUG_ERROR_FORMAT, "%lld stray bytes follow the compressed data",
                         (long long)self->unread.size);
    if (self->job->crc && *self->job->crc != self->crc)
        return SNUG_FAIL(SNUG_ERROR_FORMAT, "the compressed data is corrupt (wrong CRC)");
    return SNUG_OK;
}

static snug_status inflate_step(inflater *self) {
    const int64_t offered = snug_min(STEP_BYTES, self->unread.size);
    const int64_t room = snug_min(STEP_BYTES, self->job->limit_bytes - self->size);
    uint8_t *output = snug_grow(self->output, &self->capacity, self->size + room, 1);
    if (!output) return SNUG_ERROR_MEMORY;
    self->output = output;

    z_stream *stream = &self->stream;
    stream->next_in = self->unread.data;
    stream->avail_in = (uInt)offered;
    stream->next_out = output + self->size;
    stream->avail_out = (uInt)room;
    const int code = inflate(stream, Z_NO_FLUSH);
    SNUG_TRY(check_zlib(stream, code));

    const uInt made = (uInt)room - stream->avail_out;
    if (self->job->crc) self->crc = crc32(self->crc, output + self->size, made);
    self->size += made;
    skip_input(self, offered - stream->avail_in);
    return code == Z_STREAM_END ? end_stream(self) : SNUG_OK;
}

static snug_status inflate_all(inflater *self) {
    snug_gauge gauge = {.run = self->job->run, .total_bytes = (double)self->unread.size};
    while (!self->ended && self->size < self->job->limit_bytes) {
        const int64_t before = self->unread.size;
        SNUG_TRY(inflate_step(self));
        SNUG_TRY(snug_gauge_advance(&gauge, before - self->unread.size));
    }
    return SNUG_OK;
}

static void dispose_of_output(snug_buffer *buffer) {
    snug_host.live_bytes -= buffer->bytes;
    snug_free(buffer->data);
}

/* The buffer owns the bytes, and they count as live on the host. */
static snug_status hand_over_output(const inflater *self, snug_buffer **output) {
    const snug_buffer_options options = {.read_only = true};
    SNUG_TRY(snug_buffer_wrap(self->output, self->size, &options, output));
    (*output)->dispose = dispose_of_output;
    snug_host.live_bytes += self->size;
    return SNUG_OK;
}

snug_status snug_inflate(const snug_inflation *job, snug_buffer **output) {
    *output = NULL;
    inflater self = {
        .job = job, .stream = {.zalloc = allocate, .zfree = release}, .unread = job->input};
    const int window = job->is_gzip ? GZIP_WINDOW : BARE_WINDOW;
    SNUG_TRY(check_zlib(&self.stream, inflateInit2(&self.stream, window)));
    snug_status status = inflate_all(&self);
    inflateEnd(&self.stream);

    if (status == SNUG_OK) status = hand_over_output(&self, output);
    if (status != SNUG_OK) snug_free(self.output);
    return status;
}

#else

snug_status snug_inflate(const snug_inflation *job, snug_buffer **output) {
    (void)job;
    *output = NULL;
    return SNUG_FAIL(SNUG_ERROR_UNSUPPORTED,
                     "compressed data needs zlib: install zlib1g-dev and build snug again");
}

#endif

snug_status snug_gunzip(const snug_run *run, snug_buffer **buffer) {
    const snug_inflation job = {.input = snug_bytes_of(*buffer),
                                .is_gzip = true,
                                .limit_bytes = SNUG_MAX_INFLATED_BYTES + 1,
                                .run = run};
    snug_buffer *inflated;
    SNUG_TRY(snug_inflate(&job, &inflated));
    snug_buffer_release(*buffer);
    *buffer = inflated;
    if (snug_buffer_bytes(inflated) <= SNUG_MAX_INFLATED_BYTES) return SNUG_OK;
    return SNUG_FAIL(SNUG_ERROR_UNSUPPORTED,
                     "it inflates past the limit of %d GiB; gunzip it, and it will be mapped",
                     (int)(SNUG_MAX_INFLATED_BYTES >> 30));
}
