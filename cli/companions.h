/* Checkpoints keep the scales of FP8 weights in tensors of their own, which only a name ties to
 * the weight: `a.weight` has `a.weight_scale`, `a.weight_scale_inv` or `a.scale_weight`. */
#ifndef CLI_COMPANIONS_H
#define CLI_COMPANIONS_H

#include "scale.h"

typedef struct scale_options {
    bool ignore;
    scale_block block; /* settles the last two axes wherever it fits them; 0x0 if not given */
} scale_options;

/* What one entry of a file has to do with the others. */
typedef struct kinship {
    bool is_companion; /* a scale or a zero point, of a weight or of its activations */
    /* A weight of up to 8 bits whose values depend on companions, and the position of one. */
    bool is_scaled;
    int64_t scale;
    bool can_apply;    /* that one is the only one, and scaled_weight can take it */
    bool is_ambiguous; /* it could, but `other_group` fits as well as `group` */
    int64_t group[SNUG_MAX_RANK], other_group[SNUG_MAX_RANK]; /* as in snug_mapping */
    bool lacks_scale; /* a float of up to 8 bits, among other tensors, with no companion */
} kinship;

/* One kinship for each entry of the file, and at least one. The caller frees them. */
outcome find_companions(const snug_file *file, scale_options options, kinship **kin);

/* The weight's codes, with the scale as their mapping. */
snug_status scaled_weight(const snug_tensor *codes, const snug_tensor *scale, const kinship *kin,
                          snug_tensor **weight);

typedef struct group_text {
    char text[SNUG_MAX_RANK * 21];
} group_text;

/* The size of a group along each axis of the weight, such as 1x32. */
group_text spell_groups(const snug_entry *weight, const int64_t *group);

#endif
