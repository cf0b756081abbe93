#include "files.h"

#include "progress.h"
#include "raw.h"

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

static outcome select_raw(const char *path, const char *description, selection *selected) {
    TRY(load_raw(path, description, &selected->raw));
    const snug_layout *layout = snug_tensor_layout(selected->raw);
    selected->count = 1;
    selected->raw_entry = (snug_entry){.name = "",
                                       .type_name = snug_type_describe(layout->type)->name,
                                       .type = layout->type,
                                       .rank = layout->rank,
                                       .bytes = snug_tensor_bytes(selected->raw)};
    memcpy(selected->raw_entry.shape, layout->shape, sizeof layout->shape);
    return SUCCESS;
}

static bool select_named(selection *selected, const char *name) {
    for (int64_t i = 0; i < selected->count; i++) {
        if (strcmp(snug_file_entry(selected->file, i)->name, name) != 0) continue;
        selected->is_named = true;
        selected->first = i;
        selected->count = 1;
        return true;
    }
    return false;
}

static bool has_parts_of(const selection *selected, const char *name) {
    for (int64_t i = 0; i < selected->count; i++) {
        const char *whole = selected_entry(selected, i)->part_of;
        if (whole && strcmp(whole, name) == 0) return true;
    }
    return false;
}

outcome select_usual(selection *selected, const char *name) {
    const bool is_trajectory = has_parts_of(selected, "pose");
    if (selected->is_named || (!is_trajectory && !has_parts_of(selected, "position")))
        return SUCCESS;
    if (select_named(selected, name) || !is_trajectory || strcmp(name, "planar") != 0)
        return SUCCESS;
    return FAIL("%s has poses in space, and its layout does not say which way is ahead, so they "
                "have no heading: use se3, or give rows of x, y and heading",
                selected->word);
}

static outcome select_tensors(const char *path, const char *name, const invocation *call,
                              selection *selected) {
    if (name && is_raw_description(name)) return select_raw(path, name, selected);
    snug_open_options options = call->reading;
    options.run = with_progress(call->run, "reading");
    TRY(check(snug_file_open(path, &options, &selected->file), NULL));
    selected->count = snug_file_count(selected->file);
    if (!name || select_named(selected, name)) return SUCCESS;
    return FAIL("%s has no tensor named '%s'; 'snug info' lists those it has", path, name);
}

outcome open_selection(const char *word, const invocation *call, selection *selected) {
    *selected = (selection){.word = word};
    char *path = strdup(word);
    if (!path) return FAIL("out of memory");
    const outcome result = select_tensors(path, cut_name(path), call, selected);
    free(path);
    return result;
}

void release_selection(const selection *selected) {
    snug_file_release(selected->file);
    snug_tensor_release(selected->raw);
}

const snug_entry *selected_entry(const selection *selected, int64_t position) {
    if (selected->raw) return &selected->raw_entry;
    return snug_file_entry(selected->file, selected->first + position);
}

bool is_part(const selection *selected, int64_t position) {
    return selected->count > 1 && selected_entry(selected, position)->part_of;
}

int64_t whole_count(const selection *selected) {
    int64_t count = 0;
    for (int64_t i = 0; i < selected->count; i++) count += !is_part(selected, i);
    return count;
}

outcome load_entry(const selection *selected, const snug_entry *entry, snug_tensor **tensor) {
    if (selected->raw) {
        *tensor = snug_tensor_retain(selected->raw);
        return SUCCESS;
    }
    start_progress("reading"); /* a compressed member is inflated only now */
    return check(snug_file_tensor(selected->file, entry->name, tensor), NULL);
}

bool has_extension(const char *path, const char *extension) {
    const char *dot = strrchr(path, '.');
    return dot && strcmp(dot, extension) == 0;
}

bool is_table(const char *path) {
    return has_extension(path, ".csv") || has_extension(path, ".tsv");
}

static outcome check_folder(const char *path) {
    char *copy = strdup(path);
    if (!copy) return FAIL("out of memory");
    const int cause = access(dirname(copy), W_OK) == 0 ? 0 : errno;
    free(copy);
    return cause ? FAIL("cannot write %s: %s", path, strerror(cause)) : SUCCESS;
}

outcome check_output(const char *path, int64_t tensors) {
    const bool holds_many = has_extension(path, ".npz") || has_extension(path, ".safetensors") ||
                            has_extension(path, ".gguf") || has_extension(path, ".ply") ||
                            is_table(path);
    if (!holds_many && tensors != 1) {
        return MISUSE(
            "%s must end in .npz, .safetensors, .gguf, .ply, .csv or .tsv, to hold %" PRId64
            " tensors",
            path, tensors);
    }
    if (!holds_many && !has_extension(path, ".npy")) {
        return MISUSE("%s must end in .npy, .npz, .safetensors, .gguf, .ply, .csv or .tsv", path);
    }
    return check_folder(path);
}
