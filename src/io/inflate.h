/* Decompression, in memory that grows with what comes out and never with what a header claims. */
#ifndef SNUG_IO_INFLATE_H
#define SNUG_IO_INFLATE_H

#include "io/bytes.h"

#define SNUG_MAX_INFLATED_BYTES (INT64_C(16) << 30)

typedef struct {
    snug_bytes input;
    bool is_gzip;        /* gzip members, which carry their checksums; else one bare stream */
    int64_t limit_bytes; /* stop after this much, leaving the caller to judge the size */
    const uint32_t *crc; /* of a bare stream that ends before the limit; NULL: unchecked */
    const snug_run *run; /* for progress; may be NULL */
} snug_inflation;

/* The result is read-only. */
snug_status snug_inflate(const snug_inflation *job, snug_buffer **output);
/* Replaces a gzip file's bytes with what they inflate to, unless that is past the limit. */
snug_status snug_gunzip(const snug_run *run, snug_buffer **buffer);

#endif
