/* Buffers, tensors, views and mappings. Include snug/snug.h for these. */
#ifndef SNUG_API_TENSOR_H
#define SNUG_API_TENSOR_H

/* ---- Buffers: counted bytes ---------------------------------------------------------------- */

typedef struct snug_buffer_options {
    bool read_only;
    /* Called once, on whichever thread lets go of the bytes last. If wrapping fails, they stay the
     * caller's and it is not called. */
    void (*release)(void *context);
    void *release_context;
    snug_device *device; /* a CUDA device, if the pointer is into its memory */
    uint64_t reserved[6];
} snug_buffer_options;

/* Borrows the caller's bytes, which may have any alignment. */
snug_status snug_buffer_wrap(void *data, int64_t bytes, const snug_buffer_options *options,
                             snug_buffer **buffer);
/* Zeroed bytes, aligned to 64. */
snug_status snug_buffer_new(snug_device *device, int64_t bytes, snug_buffer **buffer);
/* Maps a regular file, read-only. The file must not shrink while it is mapped. */
snug_status snug_buffer_map(const char *path, snug_buffer **buffer);
/* An address in its device's memory; NULL on an OpenCL device, which has none to give. */
void *snug_buffer_data(const snug_buffer *buffer);
int64_t snug_buffer_bytes(const snug_buffer *buffer);
snug_buffer *snug_buffer_retain(const snug_buffer *buffer);
void snug_buffer_release(snug_buffer *buffer);

/* ---- Tensors: typed views of a buffer ------------------------------------------------------ */

/* Element (i, j, ...) starts at bit offset_bits + i * strides_bits[0] + j * strides_bits[1] + ...
 * where bit 0 is the lowest bit of byte 0. For a block type the shape still counts elements, but
 * `block_axis` holds whole blocks, which start on a byte, and its stride steps from block to block.
 */
typedef struct snug_layout {
    snug_type type;
    int rank;
    int64_t shape[SNUG_MAX_RANK];
    int64_t strides_bits[SNUG_MAX_RANK];
    int64_t offset_bits;
    int block_axis;  /* ignored for the other types */
    bool big_endian; /* only for elements of whole bytes that start on a byte */
    uint64_t reserved[4];
} snug_layout;

/* Row-major with no padding, at offset 0. Blocks run along the last axis. */
snug_status snug_layout_dense(snug_type type, int rank, const int64_t *shape, snug_layout *layout);

/* A new row-major tensor of zero codes. */
snug_status snug_tensor_new(snug_device *device, snug_type type, int rank, const int64_t *shape,
                            snug_tensor **tensor);
/* Borrows a row-major array, which must outlive the tensor, its views and any index over them. */
snug_status snug_tensor_wrap(void *data, snug_type type, int rank, const int64_t *shape,
                             snug_tensor **tensor);
snug_status snug_tensor_wrap_const(const void *data, snug_type type, int rank, const int64_t *shape,
                                   snug_tensor **tensor);
/* Any layout inside the buffer. A view whose elements may overlap is read-only. */
snug_status snug_tensor_view(const snug_buffer *buffer, const snug_layout *layout,
                             snug_tensor **tensor);
/* The same codes and mapping on a device: the tensor itself if it is there, else a dense copy. */
snug_status snug_move(const snug_tensor *tensor, snug_device *device, snug_tensor **moved);
snug_tensor *snug_tensor_retain(const snug_tensor *tensor);
void snug_tensor_release(snug_tensor *tensor);

/* What these return belongs to the tensor. */
const snug_layout *snug_tensor_layout(const snug_tensor *tensor);
const snug_buffer *snug_tensor_buffer(const snug_tensor *tensor);
snug_device *snug_tensor_device(const snug_tensor *tensor);
int64_t snug_tensor_count(const snug_tensor *tensor);
/* The bytes that its codes, scales, offsets and table take when stored densely. */
int64_t snug_tensor_bytes(const snug_tensor *tensor);
bool snug_tensor_is_read_only(const snug_tensor *tensor);
/* The first code, as snug_buffer_data gives addresses, if all are row-major, unpadded,
 * little-endian and start on a byte; else NULL. */
void *snug_tensor_data(const snug_tensor *tensor);

/* One element, at a position with one entry per axis. A set rounds as a conversion does, but a
 * value that would be clipped is an error, as is getting an integer that the value is not,
 * or setting one element of a block. */
snug_status snug_get_f64(const snug_tensor *tensor, const int64_t *position, double *value);
snug_status snug_get_i64(const snug_tensor *tensor, const int64_t *position, int64_t *value);
snug_status snug_get_u64(const snug_tensor *tensor, const int64_t *position, uint64_t *value);
snug_status snug_set_f64(snug_tensor *tensor, const int64_t *position, double value);
snug_status snug_set_i64(snug_tensor *tensor, const int64_t *position, int64_t value);
snug_status snug_set_u64(snug_tensor *tensor, const int64_t *position, uint64_t value);

/* Views share their tensor's bytes and never copy. Mappings follow them, and so does a block axis;
 * a view that would cut into blocks is an error. */

/* Positions start, start + step, ... along an axis, `count` in all. The step may be negative. */
snug_status snug_slice(const snug_tensor *tensor, int axis, int64_t start, int64_t count,
                       int64_t step, snug_tensor **view);
snug_status snug_reverse(const snug_tensor *tensor, int axis, snug_tensor **view);
/* Axis i of the view is axis order[i] of the tensor. A NULL order reverses the axes. */
snug_status snug_transpose(const snug_tensor *tensor, const int *order, snug_tensor **view);
/* One size may be -1, to be worked out. Fails where the strides or the scales cannot follow. */
snug_status snug_reshape(const snug_tensor *tensor, int rank, const int64_t *shape,
                         snug_tensor **view);
/* Repeats axes of size 1 and adds leading ones, as NumPy does. */
snug_status snug_broadcast(const snug_tensor *tensor, int rank, const int64_t *shape,
                           snug_tensor **view);
/* The same bits as another type, without the mapping. Another width needs a last axis without
 * gaps, and changes its size. */
snug_status snug_reinterpret(const snug_tensor *tensor, snug_type type, snug_tensor **view);

/* ---- Mappings: what the codes mean --------------------------------------------------------- */

/* value = fma(table[code], scale, offset), computed in `type`. */
typedef struct snug_mapping {
    snug_type type; /* SNUG_F32 (the default) or SNUG_F64 */
    /* In place of a table, UNORM or SNORM: max(code / highest code, -1). */
    bool normalized;
    /* The bit pattern `missing_code` decodes to NaN or, with has_fill, to `fill`. */
    bool has_missing, has_fill;
    uint64_t missing_code;
    double fill;
    /* One entry for each bit pattern of a type of up to 8 bits. NULL: the code's own value. */
    const snug_tensor *table;
    /* Unmapped tensors with one entry for each group, or that broadcast to that. NULL: 1 and 0. */
    const snug_tensor *scale, *offset;
    /* How many elements along each axis share a scale; 0 is the whole axis. For a matrix, {1, 0}
     * is a scale for each row, {0, 1} for each column, and {128, 128} for each square. */
    int64_t group[SNUG_MAX_RANK];
    /* Position i is in group (phase + i * step) / group, where a step of 0 means 1. Slices that
     * cut across groups set these. */
    int64_t phase[SNUG_MAX_RANK], step[SNUG_MAX_RANK];
    uint64_t reserved[4];
} snug_mapping;

/* The tensor's codes under a mapping, which replaces any that it had. */
snug_status snug_map(const snug_tensor *tensor, const snug_mapping *mapping, snug_tensor **view);
/* The tensor's codes without their mapping. */
snug_status snug_codes(const snug_tensor *tensor, snug_tensor **view);
/* NULL if there is none. Its scale and offset have the tensor's rank and one entry per group. */
const snug_mapping *snug_tensor_mapping(const snug_tensor *tensor);

#endif
