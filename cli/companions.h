/* Checkpoints keep the scales of FP8 weights in tensors of their own, which only a name ties to
 * the weight: `a.weight` has `a.weight_scale`, `a.weight_scale_inv` or `a.scale_weight`. */
#ifndef CLI_COMPANIONS_H
#define CLI_COMPANIONS_H

#include "message.h"

/* What one entry of a file has to do with the others. */
typedef struct kinship {
    bool is_companion; /* a scale or a zero point, of a weight or of its activations */
    /* A weight of up to 8 bits whose values depend on companions, and the position of one. */
    bool is_scaled;
    int64_t scale;
    bool can_apply; /* that one is the only one, and scaled_weight can take it */
} kinship;

/* Fills in one zeroed kinship for each entry of the file. */
outcome find_companions(const snug_file *file, kinship *kin);

/* The weight's codes, with the scale as their mapping. */
snug_status scaled_weight(const snug_tensor *codes, const snug_tensor *scale, snug_tensor **weight);

#endif
