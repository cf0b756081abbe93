/* Gathering, scattering and joining. Include snug/snug.h for these. */
#ifndef SNUG_API_GATHER_H
#define SNUG_API_GATHER_H

/* `indices` is a vector of integers that count from 0 along the axis, and may repeat. A `mask` has
 * a bool, or an integer that is 0 or 1, for each position along the axis; with SNUG_ALL_AXES it has
 * the tensor's shape. A report counts only what was clipped. */

/* A new dense tensor with the chosen codes as they are, and the mapping that follows them. Its axes
 * lie in memory in the source's order. It holds f32 or f64 values instead where blocks would be
 * cut, or where elements that shared a scale would each need their own. */
snug_status snug_gather(const snug_tensor *source, int axis, const snug_tensor *indices,
                        const snug_convert_options *options, snug_tensor **result);
snug_status snug_gather_where(const snug_tensor *source, int axis, const snug_tensor *mask,
                              const snug_convert_options *options, snug_tensor **result);
/* Stores the source's values, broadcast to the shape that a gather would give, as snug_convert_into
 * does. Where an index repeats, the last wins. It cannot cut into blocks. */
snug_status snug_scatter(const snug_tensor *source, int axis, const snug_tensor *indices,
                         snug_tensor *target, const snug_convert_options *options);
snug_status snug_scatter_where(const snug_tensor *source, int axis, const snug_tensor *mask,
                               snug_tensor *target, const snug_convert_options *options);
/* The row-major positions at which a mask of any shape is 1, as an i64 vector. */
snug_status snug_which(const snug_tensor *mask, const snug_convert_options *options,
                       snug_tensor **positions);
/* Joins tensors whose other axes agree. With SNUG_NO_TYPE, parts of one type keep their codes if
 * one mapping can serve them all; otherwise the result has a plain type that holds every part. */
snug_status snug_concatenate(int64_t count, const snug_tensor *const *parts, int axis,
                             snug_type type, const snug_convert_options *options,
                             snug_tensor **result);

#endif
