/* Matrix products, for AVX2. */
#include "cpu/loops/includes.h"

#ifdef __x86_64__
#include "cpu/x86/target.h"

SNUG_TARGET_BEGIN(SNUG_AVX2)

#include "cpu/x86/avx2.h"

enum { F64_TILE_ROWS = 6, F64_TILE_VECTORS = 2 };

static inline words multiply_add_f64(words a, words b, words c) {
    return (words)_mm256_fmadd_pd((__m256d)a, (__m256d)b, (__m256d)c);
}

static inline words load_i32_as_f64(const uint8_t *bytes) {
    return (words)_mm256_cvtepi32_pd(_mm_loadu_si128((const void *)bytes));
}

SNUG_SPECIALISE void zip(bool wide, words a, words b, words *zipped) {
    const __m256i x = (__m256i)a, y = (__m256i)b;
    const __m256i low = wide ? _mm256_unpacklo_epi64(x, y) : _mm256_unpacklo_epi32(x, y);
    const __m256i high = wide ? _mm256_unpackhi_epi64(x, y) : _mm256_unpackhi_epi32(x, y);
    zipped[0] = (words)_mm256_permute2x128_si256(low, high, 0x20);
    zipped[1] = (words)_mm256_permute2x128_si256(low, high, 0x31);
}

#include "cpu/loops/tiles.h"

#include "cpu/loops/panels.h"

#include "cpu/loops/lines.h"

#include "cpu/loops/coded_lines.h"

/* ---- Floats of 16 or 32 bits times a vector, four lines at a time ---- */

enum { STEP = 4 * LANES, AHEAD = 256 };

/* Values i and on of a step's. At the start of a cache line it asks for a later one. */
SNUG_SPECIALISE floats stream_values(decode_step step, int64_t bytes, const uint8_t *codes, int i) {
    if (i * bytes % SNUG_LINE_BYTES == 0) prefetch_past(codes + i * bytes, bytes * AHEAD);
    return step((coded){codes, i, 8 * (int)bytes, 0}, NULL);
}

SNUG_SPECIALISE void dot_four(decode_step step, int64_t bytes, const uint8_t *const *lines,
                              int64_t count, const float *vector, double *totals) {
    floats sums[4][2] = {{{0}}};
    for (int64_t done = 0; done < count; done += STEP) {
        SNUG_UNROLL_TILE
        for (int i = 0; i < STEP; i += LANES) {
            SNUG_UNROLL_TILE
            for (int line = 0; line < 4; line++) {
                floats *sum = &sums[line][i / LANES % 2];
                *sum = multiply_add(stream_values(step, bytes, lines[line] + bytes * done, i),
                                    load_floats(vector + done + i), *sum);
            }
        }
    }
    SNUG_UNROLL_TILE
    for (int line = 0; line < 4; line++)
        totals[line] =
            total_of(false, (words[RUNNING_SUMS]){(words)sums[line][0], (words)sums[line][1]});
}

SNUG_SPECIALISE void add_four(decode_step step, int64_t bytes, const uint8_t *const *lines,
                              int64_t count, const float *factors, float *restrict sums) {
    for (int64_t done = 0; done < count; done += STEP) {
        SNUG_UNROLL_TILE
        for (int i = 0; i < STEP; i += LANES) {
            floats sum = load_floats(sums + done + i);
            SNUG_UNROLL_TILE
            for (int line = 0; line < 4; line++)
                sum = multiply_add(repeat_float(factors[line]),
                                   stream_values(step, bytes, lines[line] + bytes * done, i), sum);
            store_words(sums + done + i, (words)sum);
        }
    }
}

SNUG_SPECIALISE floats f32_values(coded from, words *special) {
    (void)special;
    return (floats)load_words(from.bytes + 4 * from.first);
}

/* X(codec, name, bytes) */
#define WIDE_CODES(X) X(F32, f32, 4) X(F16, f16, 2) X(BF16, bf16, 2)
#define DEFINE_FOUR_LINES(CODEC, name, bytes)                                                      \
    static void dot_four_##name(const uint8_t *const *lines, int64_t count, const float *vector,   \
                                double *totals) {                                                  \
        dot_four(name##_values, bytes, lines, count, vector, totals);                              \
    }                                                                                              \
    static void add_four_##name(const uint8_t *const *lines, int64_t count, const float *factors,  \
                                float *sums) {                                                     \
        add_four(name##_values, bytes, lines, count, factors, sums);                               \
    }
WIDE_CODES(DEFINE_FOUR_LINES)

/* ---- Integers of a few bits ---- */

enum { SHORT_TILE_ROWS = 6, SHORT_TILE_VECTORS = 2 };

static void short_tile(const int32_t *rows, int64_t row_stride, const int32_t *panel, int64_t count,
                       int32_t *sums) {
    tile_loop((recipe){.step = add_short_products, .in_fours = true}, SHORT_TILE_ROWS,
              SHORT_TILE_VECTORS, rows, row_stride, panel, count, sums);
    SNUG_UNROLL_TILE
    for (int i = 0; i < SHORT_TILE_ROWS * SHORT_TILE_VECTORS; i++, sums += LANES)
        store_words(sums, widen_shorts(load_words(sums)));
}

SNUG_TARGET_END

void snug_fill_avx2_matmul(snug_kernels *kernels) {
    fill_panels(&kernels->matmul);
    fill_lines(&kernels->matmul);
    fill_coded_lines(&kernels->matmul);
#define FILL_FOUR_LINES(CODEC, name, bytes)                                                        \
    kernels->matmul.lines[SNUG_CODEC_##CODEC].dot_four = dot_four_##name;                          \
    kernels->matmul.lines[SNUG_CODEC_##CODEC].add_four = add_four_##name;
    WIDE_CODES(FILL_FOUR_LINES)
    kernels->matmul.shorts = (snug_tiler){SHORT_TILE_ROWS, SHORT_TILE_VECTORS * LANES, short_tile};
}
#endif
