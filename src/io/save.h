/* What a format's writer is given. */
#ifndef SNUG_IO_SAVE_H
#define SNUG_IO_SAVE_H

#include "io/gauge.h"
#include "io/output.h"

typedef struct {
    int64_t count;
    const snug_member *members; /* their names are distinct, UTF-8 and not empty */
    const snug_save_options *options;
    snug_output output;
    snug_gauge gauge; /* counts the bytes of codes, scales, offsets and tables */
} snug_saving;

/* Appends a tensor's codes, as a packer gives them, and reports progress. */
snug_status snug_save_codes(snug_saving *saving, const snug_tensor *tensor);

#endif
