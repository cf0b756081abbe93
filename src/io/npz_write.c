/* Writes NumPy's .npz without compression, so that it can be mapped. libzip pulls each member from
 * a packer and pushes the archive to the output, both through callbacks. */
#include "io/formats.h"

#ifdef SNUG_WITH_LIBZIP

#include "core/memory.h"
#include "io/npy.h"
#include "io/packer.h"

#include <errno.h>
#include <zip.h>

typedef struct {
    snug_saving *saving;
    snug_status status; /* of the callback that failed, whose message is better than libzip's */
} archive;

typedef struct {
    archive *archive;
    const char *name;
    snug_draft header;
    snug_packer packer;
    snug_bytes pending;
} member;

/* What a callback returns: `result`, or -1 after a failure. */
static zip_int64_t answer(archive *self, snug_status status, zip_int64_t result) {
    if (status == SNUG_OK) return result;
    self->status = status;
    return -1;
}

static zip_int64_t describe_failure(void *data, zip_uint64_t size) {
    const zip_error_t error = {.zip_err = ZIP_ER_WRITE};
    return zip_error_to_data(&error, data, size);
}

static zip_int64_t describe_size(void *data, int64_t bytes) {
    zip_stat_t *stat = data;
    stat->valid |= ZIP_STAT_SIZE;
    stat->size = bytes;
    return sizeof *stat;
}

static snug_status refill(member *self) {
    SNUG_TRY(snug_blame_tensor(self->name, snug_packer_next(&self->packer, &self->pending)));
    if (self->pending.size == 0) return SNUG_OK;
    return snug_gauge_advance(&self->archive->saving->gauge, self->pending.size);
}

static zip_int64_t read_member(member *self, void *data, int64_t room) {
    if (self->pending.size == 0 && answer(self->archive, refill(self), 0) < 0) return -1;
    const int64_t size = snug_min(room, self->pending.size);
    if (size == 0) return 0;
    memcpy(data, self->pending.data, (size_t)size);
    self->pending = (snug_bytes){self->pending.data + size, self->pending.size - size};
    return size;
}

static zip_int64_t serve_member(void *context, void *data, zip_uint64_t size,
                                zip_source_cmd_t command) {
    member *self = context;
    switch (command) {
    case ZIP_SOURCE_OPEN:
        self->pending = (snug_bytes){(const uint8_t *)self->header.text, self->header.length};
        return 0;
    case ZIP_SOURCE_READ: return read_member(self, data, (int64_t)size);
    case ZIP_SOURCE_CLOSE: snug_packer_close(&self->packer); return 0;
    case ZIP_SOURCE_STAT:
        return describe_size(data, self->header.length + snug_packed_bytes(self->packer.tensor));
    case ZIP_SOURCE_ERROR: return describe_failure(data, size);
    case ZIP_SOURCE_SUPPORTS: return ZIP_SOURCE_SUPPORTS_READABLE;
    default: return 0;
    }
}

static zip_int64_t serve_output(void *context, void *data, zip_uint64_t size,
                                zip_source_cmd_t command) {
    archive *self = context;
    snug_output *output = &self->saving->output;
    switch (command) {
    case ZIP_SOURCE_WRITE:
        return answer(self, snug_output_write(output, data, (int64_t)size), (int64_t)size);
    case ZIP_SOURCE_SEEK_WRITE: {
        const zip_source_args_seek_t *seek = data;
        return answer(self, snug_output_seek(output, seek->offset, seek->whence), 0);
    }
    case ZIP_SOURCE_TELL_WRITE: return ftello(output->stream);
    case ZIP_SOURCE_STAT: return describe_size(data, 0);
    case ZIP_SOURCE_ERROR: return describe_failure(data, size);
    case ZIP_SOURCE_SUPPORTS: return ZIP_SOURCE_SUPPORTS_WRITABLE;
    default: return 0;
    }
}

/* libzip gives some failed allocations another code, or none. */
static snug_status fail_zip(zip_error_t *error) {
    if (zip_error_code_zip(error) == ZIP_ER_MEMORY || errno == ENOMEM)
        return SNUG_FAIL(SNUG_ERROR_MEMORY, "out of memory while writing the archive");
    return SNUG_FAIL(SNUG_ERROR_IO, "cannot write the archive: %s", zip_error_strerror(error));
}

/* The date is ZIP's earliest, as in NumPy's files, so that equal tensors give equal bytes. */
static snug_status add_source(zip_t *zip, const char *file_name, member *self) {
    enum { JANUARY_1_1980 = 1 << 5 | 1 };
    zip_source_t *source = zip_source_function(zip, serve_member, self);
    const int64_t position = source ? zip_file_add(zip, file_name, source, ZIP_FL_ENC_UTF_8) : -1;
    if (position < 0) zip_source_free(source);
    if (position < 0 || zip_set_file_compression(zip, position, ZIP_CM_STORE, 0) != 0 ||
        zip_file_set_dostime(zip, position, 0, JANUARY_1_1980, 0) != 0)
        return fail_zip(zip_get_error(zip));
    return SNUG_OK;
}

static snug_status check_name(const char *name) {
    bool fits = strlen(name) + strlen(".npy") <= UINT16_MAX;
    for (; *name; name++) fits = fits && (uint8_t)*name >= ' ';
    if (fits) return SNUG_OK;
    return SNUG_FAIL(SNUG_ERROR_UNSUPPORTED, ".npz cannot hold a name that is very long or has "
                                             "control characters; .safetensors can");
}

static snug_status add_member(zip_t *zip, member *self) {
    SNUG_TRY(check_name(self->name));
    SNUG_TRY(snug_npy_draft_header(self->packer.tensor, &self->header));
    snug_draft file_name = {0};
    snug_draft_add(&file_name, "%s.npy", self->name);
    SNUG_TRY(file_name.status);
    const snug_status status = add_source(zip, file_name.text, self);
    snug_free(file_name.text);
    return status;
}

/* Success frees `zip`. */
static snug_status fill_and_close(archive *self, zip_t *zip, member *members) {
    const snug_saving *saving = self->saving;
    for (int64_t i = 0; i < saving->count; i++) {
        const snug_member *given = &saving->members[i];
        members[i].archive = self;
        members[i].name = given->name;
        members[i].packer = snug_member_packer(saving, i);
        SNUG_TRY(snug_blame_tensor(given->name, add_member(zip, &members[i])));
    }
    if (zip_close(zip) == 0) return SNUG_OK;
    return self->status != SNUG_OK ? self->status : fail_zip(zip_get_error(zip));
}

static snug_status write_archive(archive *self, member *members) {
    zip_error_t error;
    zip_error_init(&error);
    errno = 0;
    zip_source_t *source = zip_source_function_create(serve_output, self, &error);
    zip_t *zip = source ? zip_open_from_source(source, ZIP_TRUNCATE, &error) : NULL;
    const snug_status status = zip ? fill_and_close(self, zip, members) : fail_zip(&error);
    if (!zip) zip_source_free(source);
    if (zip && status != SNUG_OK) zip_discard(zip);
    zip_error_fini(&error);
    return status;
}

snug_status snug_npz_write(snug_saving *saving) {
    static const char empty_archive[22] = "PK\5\6"; /* libzip would write no file at all */
    if (saving->count == 0)
        return snug_output_write(&saving->output, empty_archive, sizeof empty_archive);

    member *members = snug_alloc(saving->count, sizeof *members);
    if (!members) return SNUG_ERROR_MEMORY;
    archive self = {.saving = saving};
    const snug_status status = write_archive(&self, members);
    for (int64_t i = 0; i < saving->count; i++) {
        snug_packer_close(&members[i].packer);
        snug_free(members[i].header.text);
    }
    snug_free(members);
    /* libzip can overlook a failed write near the end. */
    return status == SNUG_OK ? self.status : status;
}

#endif
