/* The loops of the product kernels, which differ only in their innermost step. The including file
 * defines LANES, the words in one vector register. */

typedef int32_t words __attribute__((vector_size(LANES * 4), may_alias));
typedef float floats __attribute__((vector_size(LANES * 4), may_alias));

enum { MAX_TILE_VECTORS = 3, LINE_WORDS = SNUG_LINE_BYTES / 4 };

typedef struct {
    /* Adds, in each lane, what a word of a row and a word of a query contribute. */
    words (*step)(words sums, words row, words query);
    /* If set, `step` keeps narrow sums, which this totals in each lane after `period` steps. */
    words (*widen)(words sums);
    int period;
    bool sums_floats;
} recipe;

static inline words load_words(const void *memory) { return *(const words *)memory; }
static inline words repeat_word(int32_t word) { return (words){0} + word; }

static inline float total_floats(floats lanes) {
#pragma GCC unroll 4
    for (int half = LANES / 2; half > 0; half /= 2)
#pragma GCC unroll 8
        for (int lane = 0; lane < half; lane++) lanes[lane] += lanes[lane + half];
    return lanes[0];
}

static inline uint32_t total_words(words lanes) {
    uint32_t total = 0;
    for (int lane = 0; lane < LANES; lane++) total += (uint32_t)lanes[lane];
    return total;
}

/* Sums a stretch of words for a tile, whose sums all stay in registers. A row's word is repeated
 * across a vector of queries, so rows need no rearranging. */
SNUG_SPECIALISE void tile_stretch(recipe how, int tile_rows, int vectors, const int32_t *rows,
                                  int64_t row_stride, const words *panel, int64_t count,
                                  words *sums) {
    words partial[SNUG_MAX_TILE_ROWS * MAX_TILE_VECTORS];
#pragma GCC unroll 24
    for (int i = 0; i < tile_rows * vectors; i++) partial[i] = (words){0};
    for (int64_t word = 0; word < count; word++, panel += vectors) {
#pragma GCC unroll 8
        for (int r = 0; r < tile_rows; r++) {
            const words row = repeat_word(rows[r * row_stride + word]);
#pragma GCC unroll 3
            for (int v = 0; v < vectors; v++)
                partial[r * vectors + v] = how.step(partial[r * vectors + v], row, panel[v]);
        }
    }
#pragma GCC unroll 24
    for (int i = 0; i < tile_rows * vectors; i++) {
        if (how.widen) partial[i] = sums[i] + how.widen(partial[i]);
        sums[i] = partial[i];
    }
}

SNUG_SPECIALISE void tile_loop(recipe how, int tile_rows, int vectors, const int32_t *rows,
                               int64_t row_stride, const int32_t *panel, int64_t count,
                               int32_t *sums) {
    const int64_t period = how.widen ? how.period : count;
    if (how.widen) memset(sums, 0, sizeof(words) * tile_rows * vectors);
    int64_t done = 0;
    do {
        tile_stretch(how, tile_rows, vectors, rows + done, row_stride,
                     (const words *)panel + done * vectors, snug_min(period, count - done),
                     (words *)sums);
        done += period;
    } while (done < count);
}

SNUG_SPECIALISE words add_step(recipe how, words sums, const int32_t *row, const int32_t *query) {
    if (!how.widen) return how.step(sums, load_words(row), load_words(query));
    return sums + how.widen(how.step((words){0}, load_words(row), load_words(query)));
}

/* Two chains of sums hide some of each step's latency. */
SNUG_SPECIALISE double pair_loop(recipe how, const int32_t *row, const int32_t *query,
                                 int64_t count) {
    words even = {0}, odd = {0};
    int64_t word = 0;
    for (; word + LANES < count; word += (int64_t)2 * LANES) {
        even = add_step(how, even, row + word, query + word);
        odd = add_step(how, odd, row + word + LANES, query + word + LANES);
    }
    if (word < count) even = add_step(how, even, row + word, query + word);
    if (how.sums_floats) return total_floats((floats)even + (floats)odd);
    return (int32_t)total_words(even + odd);
}

/* Declares `name`, a snug_product, and its two entry points. */
#define SNUG_PRODUCT(name, tile_rows, vectors, row_spreader, query_spreader, ...)                  \
    static void name##_tile(const int32_t *rows, int64_t row_stride, const int32_t *panel,         \
                            int64_t count, int32_t *sums) {                                        \
        tile_loop((recipe){__VA_ARGS__}, tile_rows, vectors, rows, row_stride, panel, count,       \
                  sums);                                                                           \
    }                                                                                              \
    static double name##_pair(const int32_t *row, const int32_t *query, int64_t count) {           \
        return pair_loop((recipe){__VA_ARGS__}, row, query, count);                                \
    }                                                                                              \
    static const snug_product name = {tile_rows,      (vectors)*LANES, row_spreader,               \
                                      query_spreader, name##_tile,     name##_pair}
