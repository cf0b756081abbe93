/* Decodes and encodes a tensor's values, whatever its type, layout and mapping. Positions count
 * elements in row-major order. Every operation reads and writes through here. */
#ifndef SNUG_CPU_VALUES_H
#define SNUG_CPU_VALUES_H

#include "cpu/kernels.h"

/* Room for a tile in any form. */
typedef union {
    _Alignas(SNUG_LINE_BYTES) float f32[SNUG_TILE];
    double f64[SNUG_TILE];
    uint64_t u64[SNUG_TILE];
    uint8_t bytes[SNUG_TILE * 8];
} snug_tile;

/* Reads take any count. Values that do not fit are rounded to nearest. */
void snug_read_f32(const snug_tensor *tensor, int64_t first, int64_t count, float *values);
void snug_read_f64(const snug_tensor *tensor, int64_t first, int64_t count, double *values);
/* Bit patterns, ignoring any mapping: in 64 bits or, for types of up to 8, in a byte each. */
void snug_read_codes(const snug_tensor *tensor, int64_t first, int64_t count, uint64_t *codes);
void snug_read_bytes(const snug_tensor *tensor, int64_t first, int64_t count, uint8_t *codes);

/* The values of integers of up to 8 bits, plus `added`, cut to a byte each. */
void snug_read_byte_values(const snug_tensor *tensor, int64_t first, int64_t count, int added,
                           uint8_t *bytes);
/* The values of an integer tensor, in a type that holds both i64 and u64. */
__extension__ typedef __int128 snug_wide_integer;
void snug_read_integers(const snug_tensor *tensor, int64_t first, int64_t count,
                        snug_wide_integer *values);

/* The scale or the offset of some groups, in the mapping's type: `absent` if it has none. */
void snug_read_per_group(const snug_mapping *mapping, const snug_tensor *per_group, double absent,
                         int64_t first, int64_t count, double *values);
/* The same for up to a tile of groups of an f32 mapping. */
void snug_read_per_group_f32(const snug_tensor *per_group, float absent, int64_t first,
                             int64_t count, float *values);

/* Encoders take up to a tile, and give the dense codes for the elements from `first`. */
typedef struct {
    const snug_tensor *target;
    const snug_codec *codec;
    bool truncate;
    snug_tally tally;
} snug_encoder;
void snug_encode_f32(snug_encoder *encoder, int64_t first, int64_t count, const float *values,
                     uint8_t *codes);
void snug_encode_f64(snug_encoder *encoder, int64_t first, int64_t count, const double *values,
                     uint8_t *codes);

#endif
