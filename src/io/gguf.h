/* What the parts of GGUF, ggml's format, share. A file is a magic string, a version, two counts,
 * pairs of keys and values, a record for each tensor, padding, then the data. */
#ifndef SNUG_IO_GGUF_H
#define SNUG_IO_GGUF_H

#include "io/file.h"

#define SNUG_GGUF_MAGIC "GGUF"
#define SNUG_GGUF_ALIGNMENT_KEY "general.alignment"

enum {
    SNUG_GGUF_DEFAULT_ALIGNMENT = 32,
    SNUG_GGUF_MAX_ALIGNMENT = 1 << 20,
    SNUG_GGUF_MAX_HEADER_BYTES = 1 << 28,
    SNUG_GGUF_MAX_PAIRS = 1000000
};

/* ---- The types of tensors ------------------------------------------------------------------ */

typedef struct {
    uint32_t id;
    snug_type type;
    int file_type; /* general.file_type of a file that is mostly this; -1 if there is none */
} snug_gguf_type;

/* A block type that snug cannot decode. */
typedef struct {
    uint32_t id;
    const char *name;
    int block_length, block_bytes;
} snug_gguf_foreign_type;

/* Each gives NULL if there is none. */
const snug_gguf_type *snug_gguf_type_of(snug_type type);
const snug_gguf_type *snug_gguf_type_numbered(uint64_t id);
const snug_gguf_foreign_type *snug_gguf_foreign_type_numbered(uint64_t id);

/* ---- The values of a header ---------------------------------------------------------------- */

enum { SNUG_GGUF_U32 = 4, SNUG_GGUF_STRING = 8, SNUG_GGUF_ARRAY = 9 };

typedef struct {
    snug_bytes rest;
    bool big_endian;
    bool at_limit;    /* `rest` ends at the header's limit, and not at the end of the file */
    snug_draft *copy; /* if set, what is read is added to it, little-endian */
} snug_gguf_cursor;

snug_status snug_gguf_number(snug_gguf_cursor *cursor, int size, uint64_t *number);
/* A 64-bit count of items that follow, each of which takes `least_bytes` or more. */
snug_status snug_gguf_count(snug_gguf_cursor *cursor, int least_bytes, int64_t *count);
snug_status snug_gguf_string(snug_gguf_cursor *cursor, snug_bytes *string);
/* Checks and passes over a value, with the number of its type before it. */
snug_status snug_gguf_value(snug_gguf_cursor *cursor);

void snug_gguf_add_number(snug_draft *draft, uint64_t number, int size);
void snug_gguf_add_string(snug_draft *draft, const char *text);

#endif
