/* The files that a command line names. */
#ifndef CLI_FILES_H
#define CLI_FILES_H

#include "command.h"

/* The tensors that FILE or FILE:NAME stands for: `count` entries of the file, from `first`. */
typedef struct selection {
    const char *word;
    snug_file *file;
    int64_t first, count;
    bool is_named;    /* FILE:NAME, not the whole file */
    snug_tensor *raw; /* for raw bytes, in place of the file */
    snug_entry raw_entry;
} selection;

/* Either part may have colons of its own: FILE is the longest prefix that names a file. */
outcome open_selection(const char *word, const invocation *call, selection *selected);
/* Narrows a whole trajectory or mesh to the tensor of that name, and leaves any other selection. */
outcome select_usual(selection *selected, const char *name);
/* Also after a failure. */
void release_selection(const selection *selected);
/* Whether a tensor is part of another that is selected too; how many are not. */
bool is_part(const selection *selected, int64_t position);
int64_t whole_count(const selection *selected);
const snug_entry *selected_entry(const selection *selected, int64_t position);
outcome load_entry(const selection *selected, const snug_entry *entry, snug_tensor **tensor);

bool has_extension(const char *path, const char *extension);
bool is_table(const char *path);
/* Refuses, ahead of the work, a path whose format or folder cannot take this many tensors. */
outcome check_output(const char *path, int64_t tensors);

#endif
