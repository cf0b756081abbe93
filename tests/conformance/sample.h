/* A tensor beside the oracle's own account of it. Elements are numbered in row-major order, and
 * are read and written a bit at a time. */
#ifndef SNUG_CONFORMANCE_SAMPLE_H
#define SNUG_CONFORMANCE_SAMPLE_H

#include "block.h"

/* A mapping, with its tensors decoded. */
typedef struct {
    snug_mapping mapping;
    const exact *table, *scales, *offsets;
} meaning;

typedef struct {
    snug_tensor *tensor;
    snug_layout layout;
    int64_t count;
    const meaning *meaning; /* NULL without a mapping */
    uint8_t *bytes;         /* the whole buffer */
    int64_t byte_count;
} sample;

/* ---- Making samples ------------------------------------------------------------------------ */

/* Random codes, row-major and unpadded. */
sample dense_sample(snug_type type, int rank, const int64_t *shape);
/* Random codes among random guard bits. The layout may have padding, gaps, an odd offset, axes in
 * any order and direction, and big-endian elements. */
sample random_sample(snug_type type, int rank, const int64_t *shape);
/* The same with up to four axes and a few hundred elements, now and then none. */
sample small_sample(snug_type type);
/* The same, with the shape of another sample. */
sample sample_like(const sample *model, snug_type type);
/* A sample of a block type, with up to three axes. The blocks may run along any of them. */
sample small_block_sample(snug_type type);
/* Gives each block random bytes whose values are finite and of an everyday size. */
void tame_blocks(const sample *blocks);
/* Values in a random layout: literal(SNUG_U8, SHAPE(3), VALUES(1, 2, 3)). */
sample literal(snug_type type, int rank, const int64_t *shape, const exact *values);
#define VALUES(...) ((const exact[]){__VA_ARGS__})
/* The sample's codes under a mapping. */
sample mapped(const sample *codes, const snug_mapping *mapping);
/* Any mapping that the type allows, with modest scales and offsets. */
snug_mapping random_mapping(const sample *codes);
/* A tensor that the library made, going by the layout and the mapping that it reports. */
sample inspect(const snug_tensor *tensor);

/* ---- Elements ------------------------------------------------------------------------------ */

int64_t count_of(int rank, const int64_t *shape);
void position_of(int rank, const int64_t *shape, int64_t element, int64_t *position);
/* For a block type, that of the element's block. */
int64_t first_bit(const snug_layout *layout, int64_t element);
uint64_t code_at(const sample *from, int64_t element);
void set_code(const sample *to, int64_t element, uint64_t code);
/* Stores the code nearest to a value, whatever the mapping. */
void set_value(const sample *to, int64_t element, exact value);
exact value_at(const sample *from, int64_t element);
exact *values_of(const sample *from);

/* An element's place in its block, and that block. */
int place_in_block(const snug_layout *layout, int64_t element);
uint8_t *block_at(const sample *from, int64_t element);

/* The steps of a mapping. */
bool is_missing(const sample *from, uint64_t code);
exact unscaled_value(const sample *from, uint64_t code);
double scale_at(const sample *from, int64_t element);
double offset_at(const sample *from, int64_t element);

/* ---- Checks -------------------------------------------------------------------------------- */

/* Notes the sample's type, layout and mapping, for the report of a failure. */
void describe(const char *role, const sample *subject);
void check_shape(const snug_tensor *tensor, int rank, const int64_t *shape);
/* The tensor holds these values, in row-major order. */
void check_values(const snug_tensor *tensor, const exact *expected);
/* The library's conversion to f64 gives these values, rounded. */
void check_decodes_to(const snug_tensor *tensor, const exact *expected);
/* An unmapped target holds what became of these values, down to the sign of zero and the report. */
void check_converted(const exact *values, const sample *target,
                     const snug_convert_options *options);
/* A mapped target holds the codes that encoding these values must give. */
void check_encoded(const sample *target, const exact *values);
/* A copy of the whole buffer. */
uint8_t *snapshot(const sample *subject);
/* No bit outside the sample's elements differs from the snapshot. */
void check_guards(const sample *subject, const uint8_t *before);

#endif
