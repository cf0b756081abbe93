#include "io/output.h"

#include "core/memory.h"
#include "io/text.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MOST_LINKS = 40 };

static snug_status fail_system(const char *action) {
    const snug_status status = errno == ENOMEM ? SNUG_ERROR_MEMORY : SNUG_ERROR_IO;
    return SNUG_FAIL(status, "cannot %s: %s", action, strerror(errno));
}

/* The path of `name` in the directory that holds `path`. The caller frees it. */
static char *beside(const char *path, const char *name) {
    const char *slash = name[0] == '/' ? NULL : strrchr(path, '/');
    snug_draft result = {0};
    snug_draft_add(&result, "%.*s%s", slash ? (int)(slash + 1 - path) : 0, path, name);
    return result.text;
}

/* Unlike realpath, this also follows a link to a file that does not exist yet. */
static snug_status follow_links(snug_output *output) {
    for (int links = 0; links < MOST_LINKS; links++) {
        char target[PATH_MAX + 1];
        const ssize_t length = readlink(output->path, target, PATH_MAX);
        if (length < 0) return SNUG_OK;
        target[length] = '\0';
        char *next = beside(output->path, target);
        if (!next) return SNUG_ERROR_MEMORY;
        snug_free(output->path);
        output->path = next;
    }
    errno = ELOOP;
    return fail_system("write");
}

/* Not mkstemp, whose files ignore the umask, which threads cannot read safely. */
static snug_status create_temporary(snug_output *output, mode_t mode) {
    static atomic_uint serial;
    int descriptor;
    do {
        char name[64];
        snprintf(name, sizeof name, ".snug-%ld-%u.tmp", (long)getpid(), serial++);
        snug_free(output->temporary);
        output->temporary = beside(output->path, name);
        if (!output->temporary) return SNUG_ERROR_MEMORY;
        descriptor = open(output->temporary, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);
    } while (descriptor < 0 && errno == EEXIST);

    if (descriptor >= 0) output->stream = fdopen(descriptor, "wb");
    if (output->stream) return SNUG_OK;
    const snug_status status = fail_system("create a file in its directory");
    if (descriptor >= 0) {
        close(descriptor);
    } else {
        snug_free(output->temporary);
        output->temporary = NULL;
    }
    return status;
}

/* Where the old group cannot be kept, its rights must not pass to another. */
static snug_status copy_permissions(int descriptor, const struct stat *old) {
    const bool same_group = fchown(descriptor, old->st_uid, old->st_gid) == 0 ||
                            fchown(descriptor, (uid_t)-1, old->st_gid) == 0;
    const mode_t others_as_group = (old->st_mode & S_IRWXO) << 3;
    const mode_t kept = S_IRWXU | S_IRWXO | (same_group ? S_IRWXG : others_as_group);
    return fchmod(descriptor, old->st_mode & kept) == 0 ? SNUG_OK
                                                        : fail_system("keep its permissions");
}

snug_status snug_output_open(const char *path, snug_output *output) {
    *output = (snug_output){.path = snug_alloc_text(path, strlen(path))};
    if (!output->path) return SNUG_ERROR_MEMORY;
    SNUG_TRY(follow_links(output));

    struct stat old;
    if (stat(path, &old) != 0)
        return errno == ENOENT ? create_temporary(output, 0666) : fail_system("write");
    if (!S_ISREG(old.st_mode))
        return SNUG_FAIL(SNUG_ERROR_IO, "cannot write: it is %s",
                         S_ISDIR(old.st_mode) ? "a directory" : "not a regular file");
    if (access(path, W_OK) != 0) return fail_system("write");
    SNUG_TRY(create_temporary(output, 0600));
    return copy_permissions(fileno(output->stream), &old);
}

snug_status snug_output_write(snug_output *output, const void *data, int64_t bytes) {
    if (fwrite(data, 1, (size_t)bytes, output->stream) == (size_t)bytes) return SNUG_OK;
    return fail_system("write");
}

snug_status snug_output_seek(snug_output *output, int64_t offset, int whence) {
    return fseeko(output->stream, offset, whence) == 0 ? SNUG_OK : fail_system("write");
}

snug_status snug_output_map(snug_output *output, snug_buffer **written) {
    if (fflush(output->stream) != 0) return fail_system("write");
    return snug_buffer_map(output->temporary, written);
}

snug_status snug_output_commit(snug_output *output) {
    FILE *stream = output->stream;
    if (fflush(stream) != 0 || fsync(fileno(stream)) != 0) return fail_system("write");
    output->stream = NULL;
    if (fclose(stream) != 0) return fail_system("write");
    if (rename(output->temporary, output->path) != 0) return fail_system("put it in place");
    snug_free(output->temporary);
    output->temporary = NULL;
    return SNUG_OK;
}

void snug_output_close(snug_output *output) {
    if (output->stream) fclose(output->stream);
    if (output->temporary) unlink(output->temporary);
    snug_free(output->temporary);
    snug_free(output->path);
}
