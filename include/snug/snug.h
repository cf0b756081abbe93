/* snug: compute on numbers in the width and the place they are stored in.
 *
 * Conventions
 * - A call that can fail returns a snug_status, and snug_error() then names the cause. Results
 *   come last; after a failure, result handles are NULL.
 * - The caller releases each handle it is given, once. Releasing NULL does nothing. A handle keeps
 *   alive whatever it needs, so handles can be released in any order.
 * - An options pointer may be NULL, and a zeroed struct is the default. Fields named `reserved`
 *   must stay zero: later versions put new fields there.
 * - A struct that only snug allocates, such as a snug_entry, may grow at its end.
 * - A call that computes gives a new tensor, and its `_into` form stores in the caller's, a
 *   `target` that follows the operands. Bad data leaves a target as it was, but a cancelled call
 *   may have written part of it.
 * - Sizes and positions are int64_t. Positions and axes count from 0, and never from the end.
 * - Calls that only read may share handles between threads. */
#ifndef SNUG_SNUG_H
#define SNUG_SNUG_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif
#ifdef __GNUC__
#pragma GCC visibility push(default)
#endif

#define SNUG_VERSION "1.0.0"
#define SNUG_VERSION_MAJOR 1
#define SNUG_VERSION_MINOR 0
#define SNUG_VERSION_PATCH 0
#define SNUG_MAX_RANK 16
/* In place of an axis: all the elements, in row-major order. */
#define SNUG_ALL_AXES 0x7FFF

typedef struct snug_device snug_device;
typedef struct snug_buffer snug_buffer;
typedef struct snug_tensor snug_tensor;
typedef struct snug_expr snug_expr;
typedef struct snug_index snug_index;
typedef struct snug_file snug_file;

/* The version of the linked library, which may be later than SNUG_VERSION. */
const char *snug_version(void);

/* Each part builds on those before it. */
/* clang-format off */
#include "snug/api/base.h"       /* errors, types, devices */
#include "snug/api/tensor.h"     /* buffers, tensors, views, mappings */
#include "snug/api/convert.h"    /* conversion and quantising */
#include "snug/api/gather.h"     /* gathering, scattering, joining */
#include "snug/api/expression.h" /* element-wise arithmetic and reductions */
#include "snug/api/matmul.h"     /* matrix products */
#include "snug/api/transform.h"  /* points, normals, matrices and quaternions in batches */
#include "snug/api/search.h"     /* nearest rows and poses */
#include "snug/api/file.h"       /* reading and writing */
/* clang-format on */

#ifdef __GNUC__
#pragma GCC visibility pop
#endif
#ifdef __cplusplus
}
#endif
#endif
