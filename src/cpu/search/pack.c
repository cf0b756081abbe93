#include "cpu/search/pack.h"

#include "core/mapping.h"
#include "core/memory.h"
#include "cpu/codes.h"
#include "cpu/values.h"

#include <float.h>
#include <math.h>

snug_status snug_packer_init(snug_packer *packer, const snug_screen *screen) {
    *packer =
        (snug_packer){.screen = screen, .unspread = snug_alloc_aligned(screen->padded_bytes, 1)};
    if (!packer->unspread) return SNUG_ERROR_MEMORY;
    if (screen->search->packing != SNUG_FLOATS) return SNUG_OK;
    packer->centre = snug_alloc(screen->search->dimensions, sizeof(double));
    packer->narrow_centre = snug_alloc_aligned(screen->padded_bytes, 1);
    return packer->centre && packer->narrow_centre ? SNUG_OK : SNUG_ERROR_MEMORY;
}

void snug_packer_free(snug_packer *packer) {
    snug_free_aligned(packer->unspread);
    snug_free(packer->centre);
    snug_free_aligned(packer->narrow_centre);
}

/* Only differences can be centred. Integers beyond 2^53 lose bits before the centre is taken off,
 * and the margin covers that only if they are far from it. */
void snug_packer_centre_on(snug_packer *packer, const int64_t samples[3]) {
    const snug_screen *screen = packer->screen;
    const snug_search *search = screen->search;
    if (search->packing != SNUG_FLOATS || snug_sums_products(search->metric)) return;
    const int64_t dimensions = search->dimensions;
    const double farthest = snug_tensor_is_integer(search->queries) ? 0x1p52 : DBL_MAX;
    snug_tile values[3];
    for (int64_t done = 0; done < dimensions; done += SNUG_TILE) {
        const int64_t count = snug_min(SNUG_TILE, dimensions - done);
        for (int i = 0; i < 3; i++)
            snug_read_f64(search->queries, samples[i] * dimensions + done, count, values[i].f64);
        for (int64_t i = 0; i < count; i++) {
            const double a = values[0].f64[i], b = values[1].f64[i], c = values[2].f64[i];
            const double median = fmax(fmin(a, b), fmin(fmax(a, b), c));
            packer->centre[done + i] = fabs(median) <= farthest ? median : 0;
        }
    }
    if (!screen->search->needs_f64)
        screen->kernels->narrow(packer->centre, dimensions, packer->narrow_centre);
}

/* ---- Reading `count` rows, with no padding between them ---- */

static void read_centred_f64(const snug_packer *packer, const snug_tensor *tensor, int64_t row,
                             float *values) {
    const int64_t dimensions = packer->screen->search->dimensions;
    snug_tile wide;
    for (int64_t done = 0; done < dimensions; done += SNUG_TILE) {
        const int64_t count = snug_min(SNUG_TILE, dimensions - done);
        snug_read_f64(tensor, row * dimensions + done, count, wide.f64);
        for (int64_t i = 0; i < count; i++)
            values[done + i] = (float)(wide.f64[i] - packer->centre[done + i]);
    }
}

/* What is added to codes to make them unsigned. A minimum needs every type raised alike. */
static int raised_by(const snug_screen *screen, const snug_tensor *tensor) {
    if (screen->search->packing != SNUG_BYTES) return 0;
    const int lowest = (int)tensor->type->info.lowest;
    return lowest < 0 && screen->search->metric == SNUG_L1 ? 128 : -lowest;
}

static void read_rows(const snug_packer *packer, const snug_tensor *tensor, int64_t row,
                      int64_t count, void *packed) {
    const snug_screen *screen = packer->screen;
    const int64_t dimensions = screen->search->dimensions;
    if (screen->search->packing == SNUG_BYTES)
        snug_read_byte_values(tensor, row * dimensions, count * dimensions,
                              raised_by(screen, tensor), packed);
    else if (screen->search->packing == SNUG_FLOATS && !screen->search->needs_f64)
        snug_read_f32(tensor, row * dimensions, count * dimensions, packed);
    else if (screen->search->packing == SNUG_FLOATS)
        for (int64_t r = 0; r < count; r++)
            read_centred_f64(packer, tensor, row + r, (float *)packed + r * dimensions);
    else
        for (int64_t r = 0; r < count; r++)
            snug_codes_gather(tensor, (row + r) * dimensions, dimensions,
                              (uint8_t *)packed + r * screen->row_bytes);
}

/* Sets each summary's scale and offset to what gives the row's values from its codes plus `raised`.
 */
static void read_scales(const snug_screen *screen, const snug_tensor *tensor, int raised,
                        int64_t row, int64_t count, snug_summary *summaries) {
    if (screen->search->packing != SNUG_BYTES || !tensor->mapped) {
        for (int64_t r = 0; r < count; r++) summaries[r].scale = 1, summaries[r].offset = -raised;
        return;
    }
    const snug_mapping *mapping = &tensor->mapping;
    const int64_t dimensions = screen->search->dimensions;
    double scales[SNUG_MAX_STREAM_ROWS], offsets[SNUG_MAX_STREAM_ROWS];
    for (int64_t r = 0; r < count;) {
        const snug_group_run run =
            snug_group_run_at(tensor, (row + r) * dimensions, (count - r) * dimensions);
        snug_read_per_group(mapping, mapping->scale, 1, run.first, run.groups, scales);
        snug_read_per_group(mapping, mapping->offset, 0, run.first, run.groups, offsets);
        for (int64_t g = 0; g < run.groups; g++)
            for (int64_t done = 0; done < run.length; done += dimensions, r++) {
                summaries[r].scale = scales[g];
                summaries[r].offset = offsets[g] - scales[g] * raised;
            }
    }
}

/* ---- One padded row ---- */

/* What is taken off a query's unsigned bytes, since dot products take signed ones. */
static int lowered_by(const snug_screen *screen, const snug_tensor *queries) {
    if (screen->search->packing != SNUG_BYTES || screen->search->metric == SNUG_L1) return 0;
    return queries->type->info.highest > 127 ? 128 : raised_by(screen, queries);
}

static void lower_bytes(uint8_t *bytes, int64_t count, int lowered, snug_moments *codes) {
    for (int64_t i = 0; i < count; i++) bytes[i] = (uint8_t)(bytes[i] - lowered);
    codes->squares += lowered * ((double)count * lowered - 2 * codes->sum);
    codes->sum -= (double)count * lowered;
}

static snug_summary pack(snug_packer *packer, const snug_tensor *tensor, int64_t row, int lowered,
                         void (*spread)(const uint8_t *, int64_t, uint8_t *), int32_t *words) {
    const snug_screen *screen = packer->screen;
    void *packed = spread ? (void *)packer->unspread : words;
    snug_summary summary = {0};
    snug_moments codes = {0};
    read_rows(packer, tensor, row, 1, packed);
    read_scales(screen, tensor, raised_by(screen, tensor) - lowered, row, 1, &summary);
    if (screen->search->packing == SNUG_FLOATS)
        codes =
            screen->kernels->centre_floats(packed, packer->narrow_centre, screen->padded_bytes / 4);
    if (screen->search->packing == SNUG_BYTES)
        codes = screen->kernels->measure_bytes(packed, screen->padded_bytes);
    if (lowered) lower_bytes(packed, screen->search->dimensions, lowered, &codes);
    snug_summarise(screen, codes, &summary);
    if (spread) spread(packed, screen->padded_bytes, (uint8_t *)words);
    return summary;
}

snug_summary snug_pack_query(snug_packer *packer, int64_t query, bool for_tiles, int32_t *words) {
    const snug_screen *screen = packer->screen;
    const snug_tensor *queries = screen->search->queries;
    return pack(packer, queries, query, lowered_by(screen, queries),
                for_tiles ? screen->product->spread_query : NULL, words);
}

snug_summary snug_pack_row(snug_packer *packer, const snug_tensor *rows, int64_t row,
                           int32_t *words) {
    return pack(packer, rows, row, 0, packer->screen->product->spread_row, words);
}

/* ---- Streams ---- */

static bool is_packed_already(const snug_screen *screen, const snug_tensor *rows) {
    const snug_type type = rows->layout.type;
    if (screen->search->packing == SNUG_FLOATS)
        return type == SNUG_F32 && !rows->mapped && !screen->search->needs_f64;
    if (screen->search->packing == SNUG_BYTES) return type == SNUG_U8;
    return screen->search->dimensions * rows->type->info.bits % 8 == 0;
}

/* Where `count` rows lie, if they are dense, start on a byte, and have a line after them. */
static const uint8_t *stored_rows(snug_packer *packer, const snug_tensor *rows, int64_t row,
                                  int64_t count) {
    const int64_t dimensions = packer->screen->search->dimensions;
    const snug_type_info *type = &rows->type->info;
    if (packer->latest != rows) {
        const bool has_whole_rows =
            type->kind != SNUG_KIND_BLOCK && dimensions * type->bits % 8 == 0;
        packer->latest = rows;
        packer->latest_rows = has_whole_rows ? snug_codes_in_place(rows, 0, rows->count) : NULL;
    }
    const int64_t first = row * dimensions, after = rows->count - first - count * dimensions;
    if (packer->latest_rows && after >= (int64_t)8 * SNUG_LINE_BYTES)
        return packer->latest_rows + first * type->bits / 8;
    const int64_t line = snug_divide_up((int64_t)8 * SNUG_LINE_BYTES, type->bits);
    return line <= after ? snug_codes_in_place(rows, first, count * dimensions + line) : NULL;
}

snug_stream snug_pack_stream(snug_packer *packer, const snug_tensor *rows, int64_t row,
                             int64_t count, uint8_t *scratch, snug_summary *summaries) {
    enum { AHEAD_BYTES = 4096 };
    const snug_screen *screen = packer->screen;
    const int64_t dimensions = screen->search->dimensions;
    const uint8_t *stored = stored_rows(packer, rows, row, count);
    const int64_t stored_bytes = snug_type_bits(&rows->type->info, dimensions) / 8;
    snug_stream stream = {stored,
                          count,
                          screen->row_bytes,
                          packer->narrow_centre,
                          (uintptr_t)stored + AHEAD_BYTES,
                          stored_bytes};
    if (!stored || !is_packed_already(screen, rows)) {
        read_rows(packer, rows, row, count, scratch);
        stream.rows = scratch;
        stream.upcoming = (uintptr_t)(stored ? stored + count * stored_bytes : scratch);
    }
    read_scales(screen, rows, raised_by(screen, rows), row, count, summaries);
    return stream;
}

void snug_stream_ask_for(snug_stream *stream, snug_packer *packer, const snug_tensor *rows,
                         int64_t row) {
    const int64_t dimensions = packer->screen->search->dimensions;
    const uint8_t *stored = stored_rows(packer, rows, row, 1);
    stream->upcoming = (uintptr_t)(stored ? stored : stream->rows);
    stream->upcoming_bytes = stored ? snug_type_bits(&rows->type->info, dimensions) / 8 : 0;
}
