/* Conversion. Include snug/snug.h for these. */
#ifndef SNUG_API_CONVERT_H
#define SNUG_API_CONVERT_H

typedef struct snug_report {
    int64_t clipped;    /* values that saturated, or overflowed to infinity */
    bool flattened;     /* a conversion's input varied and its output is constant */
    int64_t overflowed; /* integers that became missing, under overflow_to_missing */
    uint64_t reserved[4];
} snug_report;

typedef enum snug_rounding {
    SNUG_ROUND_NEAREST = 0,
    SNUG_ROUND_UP = 1,
    SNUG_ROUND_DOWN = 2
} snug_rounding;

/* Narrowing rounds once, to nearest even; blocks are encoded as ggml does it. f16, bf16 and f32
 * overflow to infinity and the other types saturate. NaN is an error for a type with neither NaN
 * nor a missing code, and so is infinity for a block type. Between equal types without mappings,
 * codes are copied as they are, unless blocks must change axis. */
typedef struct snug_convert_options {
    snug_run run;
    snug_report *report;         /* filled in on success */
    snug_rounding e8m0_rounding; /* its nearest takes ties up */
    bool truncate;               /* round integer codes towards zero */
    bool no_saturation;          /* e4m3fn overflows to NaN, and e5m2 to infinity */
    /* snug_convert_into looks for NaN before it writes, so that bad data leaves the target as it
     * was. This saves that pass. */
    bool allow_partial;
    uint64_t reserved[6];
} snug_convert_options;

/* The source's values as a new row-major tensor with no mapping. */
snug_status snug_convert(const snug_tensor *source, snug_type type,
                         const snug_convert_options *options, snug_tensor **result);
/* Stores the source's values, broadcast, in the target's type and mapping. They may overlap, and
 * one may be on the host while the other is on a GPU. */
snug_status snug_convert_into(const snug_tensor *source, snug_tensor *target,
                              const snug_convert_options *options);

typedef struct snug_quantize_options {
    snug_run run;
    snug_report *report;
    int64_t group[SNUG_MAX_RANK]; /* as in snug_mapping: zeros give one scale for the tensor */
    snug_type mapping_type;       /* the default is f64 for a source that f32 cannot hold */
    bool keep_missing;            /* sets one code aside for NaN, in a type that has none */
    uint64_t reserved[6];
} snug_quantize_options;

/* Fits a mapping to each group's finite values and encodes under it: from minimum to maximum for
 * unsigned types, symmetrically about zero for the others. */
snug_status snug_quantize(const snug_tensor *source, snug_type type,
                          const snug_quantize_options *options, snug_tensor **result);

typedef struct snug_threshold_options {
    snug_run run;
    snug_report *report;
    double cut;
    const snug_tensor *cuts; /* in place of `cut`, broadcast: one for each column, say */
    uint64_t reserved[6];
} snug_threshold_options;

/* A u1 tensor that is 1 where the source is above the cut. NaN is an error. */
snug_status snug_threshold(const snug_tensor *source, const snug_threshold_options *options,
                           snug_tensor **result);

#endif
