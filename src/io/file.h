/* An open file: its bytes, and the list of tensors that a format's reader fills in. */
#ifndef SNUG_IO_FILE_H
#define SNUG_IO_FILE_H

#include "io/bytes.h"
#include "io/labels.h"
#include "io/text.h"

enum { SNUG_MAX_FILE_TENSORS = 1000000, SNUG_MAX_NESTING = 64, SNUG_LABELLED_AXES = 2 };

#define SNUG_UNSUPPORTED_TYPE "snug does not support this type"

/* A compressed member of an archive. */
typedef struct {
    snug_bytes packed; /* empty if the member is not compressed */
    int64_t inflated_bytes;
    uint32_t crc;
    /* The fields of a record share one inflated copy, which the first of them keeps. */
    bool is_shared;
    int64_t first_sharer;
} snug_deflated;

/* What a reader found out about one tensor. */
typedef struct {
    snug_layout layout; /* in the file's bytes, or in what `deflated` inflates to */
    snug_deflated deflated;
    snug_tensor *tensor; /* finished, unless it is a plain view of those bytes */
    const char *problem; /* a static string; with one, only the layout's shape counts */
    int64_t bytes;
} snug_listing;

typedef struct {
    snug_entry entry;
    snug_listing listing;
    _Atomic(snug_buffer *) inflated; /* see snug_deflated */
} snug_file_item;

typedef struct {
    char *key;
    char *value;     /* NULL unless it is text */
    snug_bytes gguf; /* its type and value in a GGUF file's bytes; empty in other formats */
} snug_metadata;

/* A PLY file's comments may be in any encoding. */
static inline bool snug_metadata_is_text(const snug_metadata *pair) {
    return pair->value && snug_is_utf8(pair->value, strlen(pair->value));
}

struct snug_file {
    char *path;
    snug_open_options options;
    snug_buffer *buffer; /* mapped, or inflated from gzip */
    snug_file_item *items;
    int64_t count, capacity;
    snug_name *names; /* sorted once the reader has finished */
    bool is_ply;
    bool first_is_default; /* for a caller that gives no name */
    snug_metadata *metadata;
    int64_t metadata_count, metadata_capacity;
    struct {
        int64_t alignment; /* 0 in other formats */
        bool big_endian;
    } gguf;
    snug_labels labels[SNUG_LABELLED_AXES]; /* of the rows and columns of a file's only tensor */
};

/* Adds a tensor, copying the strings and retaining `tensor`. `file_type` is the file's name for
 * the type, used if the layout has none. */
snug_status snug_file_list(snug_file *file, const char *name, const char *file_type,
                           const snug_listing *listing);
/* Lists a finished tensor as the nameless one, and retains it. */
snug_status snug_file_list_tensor(snug_file *file, const snug_tensor *tensor);
/* Lists a view of any buffer. `part_of` is as in snug_entry. */
snug_status snug_file_list_view(snug_file *file, const char *name, const char *part_of,
                                const snug_buffer *buffer, const snug_layout *layout);
/* Copies the key, and the value unless it is NULL. */
snug_status snug_file_add_metadata(snug_file *file, const char *key, const char *value);

/* Refuses counts past the limits. */
snug_status snug_check_tensor_count(int64_t count);
snug_status snug_check_file_rank(int64_t rank);
snug_status snug_check_nesting(int64_t depth);

/* The bits that a dense array takes, unless that overflows. */
snug_status snug_dense_bits(int bits, int rank, const int64_t *shape, int64_t *total);
/* The bytes that a layout's shape takes if each `block_length` elements of a row take `bits`. */
snug_status snug_dense_bytes(const snug_layout *layout, int block_length, int bits, int64_t *bytes);
/* Fails unless an array that takes `needed` bytes has just that many. */
snug_status snug_check_data_bytes(const char *type_name, const snug_layout *layout, int64_t needed,
                                  int64_t size);
/* Completes a listing whose layout has a type, rank and shape: the data is dense, row-major, and
 * takes exactly `size` bytes from `offset` on. */
snug_status snug_listing_place(snug_listing *listing, int64_t offset, int64_t size);

#endif
