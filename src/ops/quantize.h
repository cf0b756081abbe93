#ifndef SNUG_OPS_QUANTIZE_H
#define SNUG_OPS_QUANTIZE_H

#include "core/base.h"

/* The first half of snug_quantize, for encoding a piece at a time: a tensor of the source's shape
 * that has the fitted mapping, over one repeated code. No argument may be NULL. */
snug_status snug_fit(const snug_tensor *source, snug_type type,
                     const snug_quantize_options *options, snug_tensor **fitted);

#endif
