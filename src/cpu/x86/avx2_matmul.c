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

/* ---- 16-bit floats times a vector ---- */

SNUG_SPECIALISE void dot_four(decode_step step, const uint8_t *const *lines, int64_t count,
                              const float *vector, double *totals) {
    enum { STEP = 4 * LANES, AHEAD_BYTES = 512 };
    floats sums[4][2] = {{{0}}};
    for (int64_t done = 0; done < count; done += STEP) {
        SNUG_UNROLL_TILE
        for (int i = 0; i < STEP; i += LANES) {
            SNUG_UNROLL_TILE
            for (int line = 0; line < 4; line++) {
                const uint8_t *codes = lines[line] + 2 * done;
                if (i == 0) prefetch_past(codes, AHEAD_BYTES);
                floats *sum = &sums[line][i / LANES % 2];
                *sum = multiply_add(step((coded){codes, i, 16, 0}, NULL),
                                    load_floats(vector + done + i), *sum);
            }
        }
    }
    SNUG_UNROLL_TILE
    for (int line = 0; line < 4; line++)
        totals[line] =
            total_of(false, (words[RUNNING_SUMS]){(words)sums[line][0], (words)sums[line][1]});
}

static void dot_four_f16(const uint8_t *const *lines, int64_t count, const float *vector,
                         double *totals) {
    dot_four(f16_values, lines, count, vector, totals);
}

static void dot_four_bf16(const uint8_t *const *lines, int64_t count, const float *vector,
                          double *totals) {
    dot_four(bf16_values, lines, count, vector, totals);
}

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
    kernels->matmul.lines[SNUG_CODEC_F16].dot_four = dot_four_f16;
    kernels->matmul.lines[SNUG_CODEC_BF16].dot_four = dot_four_bf16;
    kernels->matmul.shorts = (snug_tiler){SHORT_TILE_ROWS, SHORT_TILE_VECTORS * LANES, short_tile};
}
#endif
