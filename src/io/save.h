/* What a format's writer is given. */
#ifndef SNUG_IO_SAVE_H
#define SNUG_IO_SAVE_H

#include "io/gauge.h"
#include "io/output.h"
#include "io/packer.h"

typedef struct {
    int64_t count;
    /* Their names are distinct, UTF-8 and not empty. The tensor of one that is converted
     * is a placeholder, and its codes come from the functions below. */
    const snug_member *members;
    snug_conversion *conversions; /* one for each member */
    const snug_save_options *options;
    int64_t metadata_handled; /* entries of metadata_from that were kept, or had become false */
    snug_output output;
    snug_gauge gauge; /* counts the bytes of codes, scales, offsets and tables */
} snug_saving;

/* The name of one of `size` rows (axis 0) or columns of a member: its own, or that in
 * metadata_from. Either all of them have one, or none has. */
const char *snug_member_label(const snug_saving *saving, int64_t member, int axis, int64_t size,
                              int64_t position);

/* Gives a member's codes, converted if it asked for that. */
snug_packer snug_member_packer(const snug_saving *saving, int64_t member);
/* Each appends codes, as a packer gives them, and reports progress. */
snug_status snug_save_member(snug_saving *saving, int64_t member);
snug_status snug_save_codes(snug_saving *saving, const snug_tensor *tensor);

/* Fits the scales and offsets of a member that is being quantised, and writes them at those places
 * in the file. This must come before its codes. */
snug_status snug_save_scales(snug_saving *saving, int64_t member, int64_t scale_at,
                             int64_t offset_at);
/* What that adds to the gauge, besides the bytes that it writes. */
double snug_fitting_work(const snug_conversion *conversion);

#endif
