/* The table of inner loops. Portable C fills every slot, and each instruction set that the
 * processor has then overrides what it can do faster. Kernels neither allocate nor fail. */
#ifndef SNUG_CPU_KERNELS_H
#define SNUG_CPU_KERNELS_H

#include "core/backend.h"
#include "core/bound.h"
#include "cpu/expression/kernels.h"
#include "cpu/matmul/fast_kernels.h"
#include "cpu/matmul/kernels.h"
#include "cpu/transform/kernels.h"
#include "cpu/tree/kernels.h"

/* Between dense little-endian codes, which start on a byte, and values. A codec needs the f32 pair
 * or the f64 pair. Encoders add to the tally, and zero the spare bits of their last byte. */
typedef struct {
    void (*decode_f32)(const snug_type_info *type, const uint8_t *codes, int64_t count,
                       float *values);
    void (*encode_f32)(const snug_type_info *type, const float *values, int64_t count,
                       uint8_t *codes, snug_tally *tally);
    void (*decode_f64)(const snug_type_info *type, const uint8_t *codes, int64_t count,
                       double *values);
    void (*encode_f64)(const snug_type_info *type, const double *values, int64_t count,
                       uint8_t *codes, snug_tally *tally);
    /* Optional: decode_f32 to a multiple of 16 bytes, without filling the caches. Other threads
     * see the values after fence_stores. */
    void (*decode_past_cache)(const snug_type_info *type, const uint8_t *codes, int64_t count,
                              float *values);
    float (*block_value)(const uint8_t *block, int place); /* for block types */
} snug_codec;

/* The most elements that a codec is given at once. */
enum { SNUG_TILE = 1024 };

/* How many bytes ahead a kernel prefetches: far if it reads one stream, near if it may be one of
 * several, which share the cache. */
enum { SNUG_FAR_AHEAD = 8192, SNUG_NEAR_AHEAD = 2048 };

/* What a product kernel sums over the elements of a row and a query. */
typedef enum {
    SNUG_FLOAT_DOT,  /* f32 * f32 */
    SNUG_FLOAT_MIN,  /* min(f32, f32) */
    SNUG_BYTE_DOT,   /* u8 row * i8 query */
    SNUG_NIBBLE_DOT, /* the same, for rows below 16 */
    SNUG_BYTE_MIN,   /* min(u8, u8) */
    SNUG_BIT_XOR,    /* differing bits */
    SNUG_PRODUCT_COUNT
} snug_product_id;

enum { SNUG_MAX_TILE_ROWS = 8, SNUG_MAX_TILE_QUERIES = 48, SNUG_LINE_BYTES = 64 };

/* Prefetches memory, which need not exist. */
SNUG_SPECIALISE void snug_ask_for(uintptr_t address, int64_t bytes) {
    for (int64_t byte = 0; byte < bytes; byte += SNUG_LINE_BYTES)
        __builtin_prefetch((const void *)(address + byte)); /* NOLINT(performance-no-int-to-ptr) */
}

/* The snug_query_terms of a panel, lane by lane. */
typedef struct {
    _Alignas(SNUG_LINE_BYTES) float product[SNUG_MAX_TILE_QUERIES];
    float first[SNUG_MAX_TILE_QUERIES], second[SNUG_MAX_TILE_QUERIES];
    float limit[SNUG_MAX_TILE_QUERIES];
} snug_panel_terms;

/* Of a row's elements: exact for bytes, summed in f32 for floats, and zero for bits. */
typedef struct {
    double sum, magnitudes, squares;
} snug_moments;

/* Rows that follow one another at any alignment, with a readable line after the last. */
typedef struct {
    const uint8_t *rows;
    int64_t count, row_bytes;
    const float *centre; /* taken from floats as they are read */
    /* Memory to ask for meanwhile: from address `upcoming`, this many bytes for each row. */
    uintptr_t upcoming;
    int64_t upcoming_bytes;
} snug_stream;

/* Packed operands are 32-bit words, in whole aligned lines that are padded with zeros. */
typedef struct {
    int rows, queries; /* the shape of a tile */
    /* If set, a tile wants its operands rewritten by these to twice their length. */
    void (*spread_row)(const uint8_t *bytes, int64_t count, uint8_t *spread);
    void (*spread_query)(const uint8_t *bytes, int64_t count, uint8_t *spread);
    /* sums[row][query], each an f32 or an i32, from rows[row][word] and panel[word][query]. */
    void (*tile)(const int32_t *rows, int64_t row_stride, const int32_t *panel, int64_t words,
                 int32_t *sums);
    /* Sets bit q of survivors[r] unless the pair's bound is above the query's limit, so NaN
     * survives. Returns whether any did. */
    bool (*screen)(const int32_t *sums, const snug_row_terms *rows, const snug_panel_terms *queries,
                   uint64_t *survivors);
    /* Each row's sum with one packed query, and its moments, in one pass. */
    void (*stream)(const snug_stream *stream, const int32_t *query, double *sums,
                   snug_moments *moments);
} snug_product;

typedef struct {
    /* Conversion */
    snug_codec codecs[SNUG_CODEC_COUNT];
    /* Both optional, and for use as decode_past_cache is. */
    void (*copy_past_cache)(uint8_t *target, const uint8_t *source, int64_t bytes);
    void (*fence_stores)(void);
    void (*unpack_bytes)(int bits, const uint8_t *codes, int64_t count, uint8_t *bytes);
    void (*widen)(const float *values, int64_t count, double *wide);
    void (*narrow)(const double *values, int64_t count, float *narrow);
    void (*narrow_to_odd)(const double *values, int64_t count, float *narrow);
    /* values = fma(values, scale, offset), for `groups` scales of `length` values each. */
    void (*scale_f32)(float *values, int64_t groups, int64_t length, const float *scales,
                      const float *offsets);
    void (*scale_f64)(double *values, int64_t groups, int64_t length, const double *scales,
                      const double *offsets);
    void (*unscale)(double *values, int64_t groups, int64_t length, const double *scales,
                    const double *offsets);
    /* Widens the range of each group to take in its finite values. */
    void (*widen_ranges)(const double *values, int64_t groups, int64_t length, double *lows,
                         double *highs);

    /* The sums that define distances. They give the same bits on every instruction set. */
    double (*sum_squared_differences)(const double *a, const double *b, int64_t count);
    double (*sum_absolute_differences)(const double *a, const double *b, int64_t count);
    double (*sum_products)(const double *a, const double *b, int64_t count);

    /* Screening */
    snug_product products[SNUG_PRODUCT_COUNT];
    /* These take whole aligned lines. The first subtracts the centre in place. */
    snug_moments (*centre_floats)(float *values, const float *centre, int64_t count);
    snug_moments (*measure_bytes)(const uint8_t *bytes, int64_t count);
    /* Of up to 256 pairs, in multiples of 16. The factors hold signed bytes. */
    int32_t (*bytes_dot_shorts)(const uint8_t *bytes, const int16_t *factors, int64_t count);

    snug_expression_kernels expression;
    snug_matmul_kernels matmul;
    snug_fast_kernels fast;
    snug_transform_kernels transform;
    snug_pose_kernels poses;
} snug_kernels;

/* `fill` returns false, and does nothing, if the processor lacks the instruction set. */
typedef struct {
    const char *name;
    bool (*fill)(snug_kernels *kernels);
} snug_isa;

/* Each builds on those before it. A NULL name ends the list. */
extern const snug_isa snug_isas[];
bool snug_fill_portable(snug_kernels *kernels);
bool snug_fill_avx2(snug_kernels *kernels);
bool snug_fill_avx512(snug_kernels *kernels);
bool snug_fill_avx512_vnni(snug_kernels *kernels);
bool snug_fill_avx512_vpopcntdq(snug_kernels *kernels);
bool snug_fill_neon(snug_kernels *kernels);
bool snug_fill_neon_dot(snug_kernels *kernels);

/* The parts of those that are compiled by themselves. */
#define SNUG_KERNEL_FAMILIES(X)                                                                    \
    X(operations) X(trigonometry) X(functions) X(matmul) X(fast_matmul) X(transform) X(poses)
#define SNUG_DECLARE_FILLS(family)                                                                 \
    void snug_fill_portable_##family(snug_kernels *kernels);                                       \
    void snug_fill_avx2_##family(snug_kernels *kernels);                                           \
    void snug_fill_avx512_##family(snug_kernels *kernels);                                         \
    void snug_fill_neon_##family(snug_kernels *kernels);
SNUG_KERNEL_FAMILIES(SNUG_DECLARE_FILLS)
void snug_fill_neon_dot_fast_matmul(snug_kernels *kernels);

/* Fills a table with the sets up to the one named `cap`, and names the last that it used. */
const char *snug_kernels_fill(snug_kernels *kernels, const char *cap);

/* The table in use. SNUG_ISA in the environment is its cap. */
const snug_kernels *snug_cpu_kernels(void);

#endif
