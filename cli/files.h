/* The files that a command line names. */
#ifndef CLI_FILES_H
#define CLI_FILES_H

#include "message.h"

/* The tensors that FILE or FILE:NAME stands for: `count` entries of the file, from `first`. */
typedef struct selection {
    snug_file *file; /* the caller releases it, also after a failure */
    int64_t first, count;
} selection;

/* Either part may have colons of its own: FILE is the longest prefix that names a file. */
outcome open_selection(const char *word, snug_run run, selection *selected);
const snug_entry *selected_entry(const selection *selected, int64_t position);
outcome load_entry(const selection *selected, const snug_entry *entry, snug_tensor **tensor);
/* For a word that must stand for exactly one tensor. */
outcome load_tensor(const char *word, snug_run run, snug_tensor **tensor);

/* Refuses, ahead of the work, a path whose format or folder cannot take this many tensors. */
outcome check_output(const char *path, int64_t tensors);

#endif
