/* Reads NumPy's .npz, a ZIP archive of .npy files. libzip reads the directory and finds each
 * member; the data is then used where it lies, so the open file needs no libzip handle. */
#include "io/formats.h"

#ifdef SNUG_WITH_LIBZIP

#include "core/memory.h"
#include "io/extents.h"
#include "io/inflate.h"
#include "io/npy.h"

#include <errno.h>
#include <zip.h>

/* The header that precedes each member's data: fixed fields, the name, then extra fields. */
enum {
    LOCAL_NAME_LENGTH_AT = 26,
    LOCAL_EXTRA_LENGTH_AT = 28,
    LOCAL_FIXED_BYTES = 30,
    LOCAL_MAX_BYTES = LOCAL_FIXED_BYTES + 2 * UINT16_MAX
};

typedef struct {
    snug_file *file;
    snug_bytes bytes;
    int64_t position, last_read_at; /* of libzip, in `bytes` */
    zip_error_t error;
    zip_t *zip;
    snug_extent *extents; /* of the members found so far */
    int64_t extent_count;
} archive;

static zip_int64_t serve_bytes(void *context, void *data, zip_uint64_t size,
                               zip_source_cmd_t command) {
    archive *self = context;
    switch (command) {
    case ZIP_SOURCE_READ: {
        const int64_t served = snug_min((int64_t)size, self->bytes.size - self->position);
        memcpy(data, self->bytes.data + self->position, (size_t)served);
        self->last_read_at = self->position;
        self->position += served;
        return served;
    }
    case ZIP_SOURCE_SEEK: {
        const int64_t position = zip_source_seek_compute_offset(self->position, self->bytes.size,
                                                                data, size, &self->error);
        if (position < 0) return -1;
        self->position = position;
        return 0;
    }
    case ZIP_SOURCE_TELL: return self->position;
    case ZIP_SOURCE_STAT:
        *(zip_stat_t *)data = (zip_stat_t){.valid = ZIP_STAT_SIZE, .size = self->bytes.size};
        return sizeof(zip_stat_t);
    case ZIP_SOURCE_ERROR: return zip_error_to_data(&self->error, data, size);
    case ZIP_SOURCE_SUPPORTS: return ZIP_SOURCE_SUPPORTS_SEEKABLE;
    default: return 0;
    }
}

/* libzip gives some failed allocations another code, or none. */
static snug_status fail_zip(zip_error_t *error) {
    if (zip_error_code_zip(error) == ZIP_ER_MEMORY || errno == ENOMEM)
        return SNUG_FAIL(SNUG_ERROR_MEMORY, "out of memory while reading the ZIP archive");
    return SNUG_FAIL(SNUG_ERROR_FORMAT, "the ZIP archive is truncated or corrupt (%s)",
                     zip_error_strerror(error));
}

/* libzip does not tell where a member's data is, so watch it read the first byte. */
static snug_status find_data(archive *self, const zip_stat_t *member, snug_extent *data) {
    zip_file_t *opened = zip_fopen_index(self->zip, member->index, ZIP_FL_COMPRESSED);
    if (!opened) return fail_zip(zip_get_error(self->zip));
    uint8_t first;
    const bool found = zip_fread(opened, &first, 1) == 1;
    zip_fclose(opened);
    if (!found || member->comp_size > (uint64_t)(self->bytes.size - self->last_read_at))
        return SNUG_FAIL(SNUG_ERROR_FORMAT, "its data is truncated");
    *data = (snug_extent){.begin = self->last_read_at,
                          .end = self->last_read_at + (int64_t)member->comp_size};
    return SNUG_OK;
}

/* Confirms that a header with the member's name ends where its data begins, and says where that
 * header starts. This also catches a NUL in the name, which libzip turns into a space. */
static snug_status find_local_header(const archive *self, const zip_stat_t *member, int64_t data_at,
                                     int64_t *header_at) {
    const char *name = zip_get_name(self->zip, member->index, ZIP_FL_ENC_RAW);
    if (!name) return fail_zip(zip_get_error(self->zip));
    const int64_t lowest = snug_max(0, data_at - LOCAL_MAX_BYTES);
    for (*header_at = data_at - LOCAL_FIXED_BYTES; *header_at >= lowest; --*header_at) {
        const snug_bytes header = {self->bytes.data + *header_at, data_at - *header_at};
        if (!snug_bytes_start_with(header, "PK\3\4")) continue;
        const size_t length = snug_little_endian(header.data + LOCAL_NAME_LENGTH_AT, 2);
        const size_t extra = snug_little_endian(header.data + LOCAL_EXTRA_LENGTH_AT, 2);
        if (LOCAL_FIXED_BYTES + length + extra != (size_t)header.size) continue;
        const uint8_t *local_name = header.data + LOCAL_FIXED_BYTES;
        if (memchr(local_name, '\0', length))
            return SNUG_FAIL(SNUG_ERROR_FORMAT, "its name holds a NUL");
        if (length == strlen(name) && memcmp(local_name, name, length) == 0) return SNUG_OK;
    }
    return SNUG_FAIL(SNUG_ERROR_FORMAT, "its header and the ZIP directory disagree");
}

static snug_status list_stored(snug_file *file, const char *name, const zip_stat_t *member,
                               snug_bytes data, int64_t offset) {
    if (member->size != member->comp_size)
        return SNUG_FAIL(SNUG_ERROR_FORMAT, "it is not compressed, yet its two sizes differ");
    const snug_npy_source source = {.start = data, .offset = offset, .size = data.size};
    return snug_npy_list(file, name, &source);
}

/* Inflates only the header: first enough to learn its length, then all of it. */
static snug_status list_deflated(snug_file *file, const char *name, const zip_stat_t *member,
                                 snug_bytes data) {
    enum { BEST_DEFLATE_RATIO = 1032 };
    if (member->size / BEST_DEFLATE_RATIO > member->comp_size)
        return SNUG_FAIL(SNUG_ERROR_FORMAT, "%lld bytes cannot inflate to the %llu that it claims",
                         (long long)data.size, (unsigned long long)member->size);
    snug_inflation job = {.input = data, .limit_bytes = SNUG_NPY_PREFIX_BYTES};
    snug_buffer *start;
    SNUG_TRY(snug_inflate(&job, &start));
    snug_status status = snug_npy_header_bytes(snug_bytes_of(start), &job.limit_bytes);
    snug_buffer_release(start);
    SNUG_TRY(status);

    const int64_t size = (int64_t)member->size;
    SNUG_TRY(snug_inflate(&job, &start));
    const snug_npy_source source = {
        .start = snug_bytes_of(start),
        .size = size,
        .deflated = {.packed = data, .inflated_bytes = size, .crc = member->crc}};
    status = snug_npy_list(file, name, &source);
    snug_buffer_release(start);
    return status;
}

static snug_status list_array(archive *self, const char *name, const zip_stat_t *member) {
    snug_extent *place = &self->extents[self->extent_count++];
    SNUG_TRY(find_data(self, member, place));
    const int64_t offset = place->begin;
    const snug_bytes data = {self->bytes.data + offset, place->end - offset};
    SNUG_TRY(find_local_header(self, member, offset, &place->begin));
    return member->comp_method == ZIP_CM_STORE ? list_stored(self->file, name, member, data, offset)
                                               : list_deflated(self->file, name, member, data);
}

static const char *why_unreadable(const zip_stat_t *member, bool is_array) {
    if (!is_array) return "this member of the archive is not a .npy file";
    if (member->encryption_method != ZIP_EM_NONE) return "encrypted members are not supported";
    if (member->comp_method != ZIP_CM_STORE && member->comp_method != ZIP_CM_DEFLATE)
        return "only stored and deflated members are supported";
    return NULL;
}

static snug_status list_member(archive *self, int64_t position) {
    zip_stat_t member;
    if (zip_stat_index(self->zip, position, 0, &member) != 0)
        return fail_zip(zip_get_error(self->zip));
    const size_t length = strlen(member.name);
    if (member.size == 0 && snug_ends_with(member.name, length, "/")) return SNUG_OK; /* a folder */

    const bool is_array = snug_ends_with(member.name, length, ".npy");
    char *name = snug_alloc_text(member.name, length - (is_array ? strlen(".npy") : 0));
    if (!name) return SNUG_ERROR_MEMORY;
    const snug_listing unreadable = {.problem = why_unreadable(&member, is_array)};
    snug_status status = unreadable.problem
                             ? snug_file_list(self->file, name, "unknown", &unreadable)
                             : list_array(self, name, &member);
    status = snug_blame_tensor(name, status);
    snug_free(name);
    return status;
}

static snug_status fail_overlap(void) {
    return SNUG_FAIL(SNUG_ERROR_FORMAT, "members of the archive overlap");
}

static snug_status list_members(archive *self) {
    const int64_t count = zip_get_num_entries(self->zip, 0);
    SNUG_TRY(snug_check_tensor_count(count));
    self->extents = snug_alloc(count, sizeof *self->extents);
    if (!self->extents) return SNUG_ERROR_MEMORY;

    /* A running total stops a small archive from having the same bytes parsed over and over. */
    int64_t covered = 0;
    for (int64_t i = 0; i < count; i++) {
        const snug_extent *place = &self->extents[self->extent_count];
        SNUG_TRY(list_member(self, i));
        covered += place->end - place->begin;
        if (covered > self->bytes.size) return fail_overlap();
    }
    snug_extents_sort(self->extents, self->extent_count);
    for (int64_t i = 1; i < self->extent_count; i++)
        if (self->extents[i].begin < self->extents[i - 1].end) return fail_overlap();
    return SNUG_OK;
}

snug_status snug_npz_read(snug_file *file) {
    archive self = {.file = file, .bytes = snug_bytes_of(file->buffer)};
    zip_error_init(&self.error);
    errno = 0;
    zip_source_t *source = zip_source_function_create(serve_bytes, &self, &self.error);
    if (source) self.zip = zip_open_from_source(source, ZIP_RDONLY, &self.error);
    const snug_status status = self.zip ? list_members(&self) : fail_zip(&self.error);
    if (self.zip)
        zip_discard(self.zip);
    else
        zip_source_free(source);
    zip_error_fini(&self.error);
    snug_free(self.extents);
    return status;
}

#endif
