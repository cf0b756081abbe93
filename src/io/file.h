/* An open file: its bytes, and the list of tensors that a format's reader fills in. */
#ifndef SNUG_IO_FILE_H
#define SNUG_IO_FILE_H

#include "io/bytes.h"
#include "io/labels.h"
#include "io/text.h"

enum { SNUG_MAX_FILE_TENSORS = 1000000, SNUG_LABELLED_AXES = 2 };

/* A compressed member of an archive. */
typedef struct {
    snug_bytes packed; /* empty if the member is not compressed */
    int64_t inflated_bytes;
    uint32_t crc;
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
} snug_file_item;

typedef struct {
    char *key, *value;
} snug_metadata;

struct snug_file {
    char *path;
    snug_open_options options;
    snug_buffer *buffer; /* mapped, or inflated from gzip */
    snug_file_item *items;
    int64_t count, capacity;
    snug_name *names; /* sorted once the reader has finished */
    snug_metadata *metadata;
    int64_t metadata_count, metadata_capacity;
    snug_labels labels[SNUG_LABELLED_AXES]; /* of the rows and columns of a file's only tensor */
};

/* Adds a tensor, copying the strings and retaining `tensor`. `file_type` is the file's name for
 * the type, used if the layout has none. */
snug_status snug_file_list(snug_file *file, const char *name, const char *file_type,
                           const snug_listing *listing);
/* Lists a finished tensor as the nameless one, and retains it. */
snug_status snug_file_list_tensor(snug_file *file, const snug_tensor *tensor);
snug_status snug_file_add_metadata(snug_file *file, const char *key, const char *value);

/* Refuses counts past the limits. */
snug_status snug_check_tensor_count(int64_t count);
snug_status snug_check_file_rank(int64_t rank);

/* The bits that a dense array takes, unless that overflows. */
snug_status snug_dense_bits(int bits, int rank, const int64_t *shape, int64_t *total);
/* Completes a listing whose layout has a type, rank and shape: the data is dense, row-major, and
 * takes exactly `size` bytes from `offset` on. */
snug_status snug_listing_place(snug_listing *listing, int64_t offset, int64_t size);

#endif
