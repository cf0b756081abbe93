#include "files.h"

#include "progress.h"

#include <errno.h>
#include <inttypes.h>
#include <libgen.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static bool is_file(const char *path) {
    struct stat status;
    return stat(path, &status) == 0 && !S_ISDIR(status.st_mode);
}

/* Cuts FILE:NAME down to FILE and returns NAME; or leaves the word whole and returns NULL. */
static const char *cut_name(char *word) {
    if (is_file(word)) return NULL;
    for (size_t i = strlen(word); i-- > 0;) {
        if (word[i] != ':') continue;
        word[i] = '\0';
        if (is_file(word)) return &word[i + 1];
        word[i] = ':';
    }
    return NULL;
}

static outcome select_tensors(const char *path, const char *name, snug_run run,
                              selection *selected) {
    const snug_open_options options = {.run = with_progress(run, "reading")};
    TRY(check(snug_file_open(path, &options, &selected->file), NULL));
    selected->count = snug_file_count(selected->file);
    if (!name) return SUCCESS;
    for (int64_t i = 0; i < selected->count; i++) {
        if (strcmp(snug_file_entry(selected->file, i)->name, name) != 0) continue;
        selected->first = i;
        selected->count = 1;
        return SUCCESS;
    }
    return FAIL("%s has no tensor named '%s'; 'snug info' lists those it has", path, name);
}

outcome open_selection(const char *word, snug_run run, selection *selected) {
    *selected = (selection){0};
    char *path = strdup(word);
    if (!path) return FAIL("out of memory");
    const outcome result = select_tensors(path, cut_name(path), run, selected);
    free(path);
    return result;
}

const snug_entry *selected_entry(const selection *selected, int64_t position) {
    return snug_file_entry(selected->file, selected->first + position);
}

outcome load_entry(const selection *selected, const snug_entry *entry, snug_tensor **tensor) {
    start_progress("reading"); /* a compressed member is inflated only now */
    return check(snug_file_tensor(selected->file, entry->name, tensor), NULL);
}

static outcome take_only_tensor(const char *word, const selection *selected, snug_tensor **tensor) {
    if (selected->count == 0) return FAIL("%s holds no tensors", word);
    const snug_entry *first = selected_entry(selected, 0);
    if (selected->count > 1) {
        return FAIL("%s holds %" PRId64 " tensors; name one, as in %s:%s", word, selected->count,
                    word, first->name);
    }
    return load_entry(selected, first, tensor);
}

outcome load_tensor(const char *word, snug_run run, snug_tensor **tensor) {
    selection selected;
    outcome result = open_selection(word, run, &selected);
    if (result == SUCCESS) result = take_only_tensor(word, &selected, tensor);
    snug_file_release(selected.file);
    return result;
}

static bool has_extension(const char *path, const char *extension) {
    const char *dot = strrchr(path, '.');
    return dot && strcmp(dot, extension) == 0;
}

static outcome check_folder(const char *path) {
    char *copy = strdup(path);
    if (!copy) return FAIL("out of memory");
    const int cause = access(dirname(copy), W_OK) == 0 ? 0 : errno;
    free(copy);
    return cause ? FAIL("cannot write %s: %s", path, strerror(cause)) : SUCCESS;
}

outcome check_output(const char *path, int64_t tensors) {
    const bool holds_many = has_extension(path, ".npz") || has_extension(path, ".safetensors");
    if (!holds_many && tensors != 1) {
        return MISUSE("%s must end in .npz or .safetensors, to hold %" PRId64 " tensors", path,
                      tensors);
    }
    if (!holds_many && !has_extension(path, ".npy")) {
        return MISUSE("%s must end in .npy, .npz or .safetensors", path);
    }
    return check_folder(path);
}
