/* Conversion to and from a dense f32 array, which runs at the speed of memory. */
#ifndef SNUG_CPU_FLOATS_H
#define SNUG_CPU_FLOATS_H

#include "cpu/values.h"

/* Does as much of a transfer's elements `from` up to `to` as suits it, and says where it stopped.
 */
int64_t snug_transfer_floats(const snug_transfer *transfer, int64_t from, int64_t to,
                             snug_encoder *encoder);

#endif
