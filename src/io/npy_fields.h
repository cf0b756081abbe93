/* What the `descr` of a .npy header says: one plain type, or a record of named fields. */
#ifndef SNUG_IO_NPY_FIELDS_H
#define SNUG_IO_NPY_FIELDS_H

#include "io/literal.h"

typedef struct {
    snug_layout layout; /* inside one item, until the array's own axes are added */
    const char *problem;
    int element_bits;
    char descr[32]; /* NumPy's name for the type */
} snug_npy_field;

typedef struct {
    snug_type opaque_type; /* what opaque bytes mean, if the caller said */
    snug_draft path;       /* the name of what is being read; it starts as the array's */
    snug_npy_field *at;    /* a plain type is one field, with the array's name */
    int64_t count, capacity;
    snug_labels names;
    bool is_record;
    const char *unsized; /* why the size of an item is unknown, or NULL */
} snug_npy_fields;

snug_status snug_npy_fields_read(snug_literal *text, snug_npy_fields *fields, int64_t *item_bits);
/* Puts the axes of `outer` before those of the fields from `first` on, and multiplies *bits, the
 * size of what they repeat, by the number of repeats. */
snug_status snug_npy_fields_repeat(snug_npy_fields *fields, int64_t first, const snug_layout *outer,
                                   bool column_major, int64_t *bits);
void snug_npy_fields_close(snug_npy_fields *fields);

/* NumPy's name for a type, without its byte order. NULL if it has none. */
const char *snug_npy_code_of(snug_type type);

#endif
