#include "raw.h"

#include "files.h"
#include "options.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { FROM_FILE = -1 }; /* as the first size: as many as the file holds */

typedef struct description {
    snug_layout layout;
    int stride_count; /* 0: dense */
} description;

/* The text after `prefix`, or NULL if it does not start so. */
static const char *after(const char *text, const char *prefix) {
    return strncmp(text, prefix, strlen(prefix)) == 0 ? text + strlen(prefix) : NULL;
}

bool is_raw_description(const char *text) { return after(text, "raw="); }

/* ---- Parsing ------------------------------------------------------------------------------- */

/* A scanner returns the text after its number, or NULL. */
typedef const char *scanner(const char *text, int64_t *value);

static const char *scan_integer(const char *text, int64_t *value) {
    char *rest;
    errno = 0;
    *value = strtoll(text, &rest, 10);
    return isdigit((unsigned char)text[*text == '-']) && errno == 0 ? rest : NULL;
}

/* 12 is in bytes, and 12bit in bits. */
static const char *scan_bits(const char *text, int64_t *bits) {
    const char *rest = scan_integer(text, bits);
    if (!rest) return NULL;
    if (after(rest, "bit")) return after(rest, "bit");
    return __builtin_mul_overflow(*bits, 8, bits) ? NULL : rest;
}

/* Reads AxBxC. Returns how many numbers there are, or 0 if it is no such list. */
static int parse_list(const char *text, scanner *scan, int64_t *values, int most) {
    for (int count = 0; count < most; text++) {
        text = scan(text, &values[count++]);
        if (text && !*text) return count;
        if (!text || *text != 'x') break;
    }
    return 0;
}

static outcome parse_field(const char *field, description *raw) {
    snug_layout *layout = &raw->layout;
    const char *type = after(field, "raw="), *shape = after(field, "shape=");
    const char *offset = after(field, "offset="), *strides = after(field, "strides=");
    if (type) return parse_type(type, &layout->type);
    bool valid = strcmp(field, "endian=little") == 0;
    if (strcmp(field, "endian=big") == 0) valid = layout->big_endian = true;
    if (offset) valid = parse_list(offset, scan_bits, &layout->offset_bits, 1);
    if (shape) {
        layout->rank = parse_list(shape, scan_integer, layout->shape, SNUG_MAX_RANK);
        valid = layout->rank > 0;
    }
    if (strides) {
        raw->stride_count = parse_list(strides, scan_bits, layout->strides_bits, SNUG_MAX_RANK);
        valid = raw->stride_count > 0;
    }
    if (valid && layout->offset_bits >= 0) return SUCCESS;
    return MISUSE("cannot read '%s'; raw bytes are described as in "
                  "FILE:raw=f32,shape=-1x3,offset=12,strides=32x4,endian=big",
                  field);
}

static outcome parse_description(const char *text, description *raw) {
    *raw = (description){.layout = {.rank = 1, .shape = {FROM_FILE}}};
    char *fields = strdup(text), *rest;
    if (!fields) return FAIL("out of memory");
    outcome result = SUCCESS;
    for (const char *field = strtok_r(fields, ",", &rest); field && result == SUCCESS;
         field = strtok_r(NULL, ",", &rest)) {
        result = parse_field(field, raw);
    }
    free(fields);
    TRY(result);
    raw->layout.block_axis = raw->layout.rank - 1;
    if (raw->stride_count == 0 || raw->stride_count == raw->layout.rank) return SUCCESS;
    return MISUSE("%s: give one stride for each axis of the shape", text);
}

/* ---- Fitting the description to the file --------------------------------------------------- */

static outcome use_dense_strides(const char *path, snug_layout *layout) {
    snug_layout dense;
    TRY(check(snug_layout_dense(layout->type, layout->rank, layout->shape, &dense), path));
    memcpy(layout->strides_bits, dense.strides_bits, sizeof dense.strides_bits);
    return SUCCESS;
}

/* How far a row reaches past its start. The layout has one row, and is a valid view. */
static int64_t row_bits(const snug_layout *layout) {
    const snug_type_info *type = snug_type_describe(layout->type);
    int64_t bits = type->bits;
    for (int axis = 1; axis < layout->rank; axis++) {
        const int64_t steps =
            layout->shape[axis] / (axis == layout->block_axis ? type->block_length : 1) - 1;
        if (layout->strides_bits[axis] > 0) bits += steps * layout->strides_bits[axis];
    }
    return bits;
}

/* Turns a layout of one row into one of all the rows in the file. */
static outcome count_rows(const char *path, const snug_buffer *bytes, description *raw) {
    snug_layout *layout = &raw->layout;
    snug_tensor *first_row;
    TRY(check(snug_tensor_view(bytes, layout, &first_row), path));
    const int64_t stride = snug_tensor_count(first_row) ? layout->strides_bits[0] : 0;
    snug_tensor_release(first_row);
    if (stride <= 0) return MISUSE("%s: a size of -1 needs rows that follow one another", path);

    const int64_t spare = 8 * snug_buffer_bytes(bytes) - layout->offset_bits - row_bits(layout);
    layout->shape[0] *= spare / stride + 1;
    if (raw->stride_count || spare % stride < 8) return SUCCESS;
    return FAIL("%s: %" PRId64 " bytes are left over; check the type, shape and offset, or give "
                "the first size",
                path, spare % stride / 8);
}

static outcome view_bytes(const char *path, const snug_buffer *bytes, description *raw,
                          snug_tensor **tensor) {
    snug_layout *layout = &raw->layout;
    const bool open_ended = layout->shape[0] == FROM_FILE;
    if (open_ended) {
        layout->shape[0] = layout->rank == 1 ? snug_type_describe(layout->type)->block_length : 1;
    }
    if (raw->stride_count == 0) TRY(use_dense_strides(path, layout));
    if (open_ended) TRY(count_rows(path, bytes, raw));
    return check(snug_tensor_view(bytes, layout, tensor), path);
}

outcome load_raw(const char *path, const char *text, snug_tensor **tensor) {
    description raw;
    TRY(parse_description(text, &raw));
    if (has_extension(path, ".gz")) return FAIL("%s: raw bytes are not inflated; gunzip it", path);
    snug_buffer *bytes;
    TRY(check(snug_buffer_map(path, &bytes), NULL));
    const outcome result = view_bytes(path, bytes, &raw, tensor);
    snug_buffer_release(bytes);
    return result;
}
