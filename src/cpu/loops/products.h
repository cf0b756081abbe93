/* The loops of search's product kernels. Besides moments.h, the including file defines
 * lanes_not_above(a, b): a bit for each lane where a > b is false. */
#include "cpu/loops/tiles.h"

/* ---- Screening a tile ---- */

/* Only bytes have offsets, and a count of bits is its own bound. */
SNUG_SPECIALISE floats bound_of(snug_packing packing, words sums, const snug_row_terms *row,
                                const snug_panel_terms *queries, int64_t lane) {
    const floats sum =
        packing == SNUG_FLOATS ? (floats)sums : __builtin_convertvector(sums, floats);
    if (packing == SNUG_BITS) return sum;
    floats bound = repeat_float(row->bias);
    if (packing == SNUG_BYTES) {
        bound = multiply_add(repeat_float(row->first), load_floats(queries->first + lane), bound);
        bound = multiply_add(repeat_float(row->second), load_floats(queries->second + lane), bound);
    }
    return multiply_add(repeat_float(row->product), sum * load_floats(queries->product + lane),
                        bound);
}

SNUG_SPECIALISE bool screen_loop(recipe how, int64_t tile_rows, int64_t vectors,
                                 const int32_t *sums, const snug_row_terms *rows,
                                 const snug_panel_terms *queries, uint64_t *restrict survivors) {
    uint64_t any = 0;
    for (int64_t r = 0; r < tile_rows; r++) {
        uint64_t passed = 0;
#pragma GCC unroll 3
        for (int64_t lane = 0; lane < vectors * LANES; lane += LANES, sums += LANES) {
            const floats bound = bound_of(how.packing, load_words(sums), &rows[r], queries, lane);
            passed |= lanes_not_above(bound, load_floats(queries->limit + lane)) << lane;
        }
        survivors[r] = passed;
        any |= passed;
    }
    return any != 0;
}

/* ---- Streams ---- */

typedef struct {
    words sums;
    running_moments moments;
} running_row;

SNUG_SPECIALISE void take_vector(recipe how, running_row *running, words row, const float *centre,
                                 const int32_t *query, int64_t word) {
    if (how.packing == SNUG_FLOATS) row = (words)((floats)row - load_floats(centre + word));
    add_moments(how.packing, &running->moments, row);
    const words other = load_words(query + word);
    if (how.stream_step)
        running->sums = how.stream_step(running->sums, row, other);
    else if (how.widen)
        running->sums += how.widen(how.step((words){0}, row, other));
    else
        running->sums = how.step(running->sums, row, other);
}

SNUG_SPECIALISE void stream_loop(recipe how, const snug_stream *stream, const int32_t *query,
                                 double *restrict sums, snug_moments *restrict moments) {
    const int64_t vector_bytes = sizeof(words), last = (stream->row_bytes - 1) / vector_bytes;
    uint8_t in_row[sizeof(words)] = {0};
    memset(in_row, 0xFF, stream->row_bytes - last * vector_bytes);
    const words last_mask = load_words(in_row);
    const int64_t upcoming_step = stream->upcoming_bytes / snug_max(last, 1);
    for (int64_t r = 0; r < stream->count; r++) {
        const uint8_t *row = stream->rows + r * stream->row_bytes;
        uintptr_t upcoming = stream->upcoming + r * stream->upcoming_bytes;
        running_row running = {0};
        for (int64_t v = 0; v < last; v++, upcoming += upcoming_step) {
            /* NOLINTNEXTLINE(performance-no-int-to-ptr): it may lie past the data */
            __builtin_prefetch((const void *)upcoming);
            take_vector(how, &running, load_words(row + v * vector_bytes), stream->centre, query,
                        v * LANES);
        }
        take_vector(how, &running, load_words(row + last * vector_bytes) & last_mask,
                    stream->centre, query, last * LANES);
        if (how.raises_queries)
            running.sums =
                (words)((unsigned_words)running.sums - 128 * (unsigned_words)running.moments.sum);
        if (how.packing == SNUG_FLOATS)
            sums[r] = total_floats((floats)running.sums);
        else
            sums[r] = (int32_t)total_words(running.sums);
        moments[r] = total_moments(how.packing, running.moments);
    }
}

/* Declares `name`, a snug_product, with the loops above specialised for a shape and a recipe. */
#define SNUG_DEFINE_PRODUCT(name, tile_rows, vectors, row_spreader, query_spreader, ...)           \
    static void name##_tile(const int32_t *rows, int64_t stride, const int32_t *panel,             \
                            int64_t count, int32_t *sums) {                                        \
        tile_loop((recipe){__VA_ARGS__}, tile_rows, vectors, rows, stride, panel, count, sums);    \
    }                                                                                              \
    static bool name##_screen(const int32_t *sums, const snug_row_terms *rows,                     \
                              const snug_panel_terms *queries, uint64_t *survivors) {              \
        return screen_loop((recipe){__VA_ARGS__}, tile_rows, vectors, sums, rows, queries,         \
                           survivors);                                                             \
    }                                                                                              \
    static void name##_stream(const snug_stream *stream, const int32_t *query, double *sums,       \
                              snug_moments *moments) {                                             \
        stream_loop((recipe){__VA_ARGS__}, stream, query, sums, moments);                          \
    }                                                                                              \
    static const snug_product name = {tile_rows,   (vectors)*LANES, row_spreader, query_spreader,  \
                                      name##_tile, name##_screen,   name##_stream}
