/* A file that appears whole or not at all: written beside its place, then renamed into it. */
#ifndef SNUG_IO_OUTPUT_H
#define SNUG_IO_OUTPUT_H

#include "core/error.h"

#include <stdio.h>

typedef struct {
    FILE *stream;
    char *path;      /* with symbolic links followed */
    char *temporary; /* NULL unless it exists */
} snug_output;

/* Call snug_output_close afterwards, whether or not this succeeds. */
snug_status snug_output_open(const char *path, snug_output *output);
snug_status snug_output_write(snug_output *output, const void *data, int64_t bytes);
snug_status snug_output_seek(snug_output *output, int64_t offset, int whence);
/* Maps what has been written so far. */
snug_status snug_output_map(snug_output *output, snug_buffer **written);
/* Puts the file on disk and in its place. */
snug_status snug_output_commit(snug_output *output);
/* Removes whatever was not committed. */
void snug_output_close(snug_output *output);

#endif
