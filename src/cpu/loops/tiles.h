/* The register tile that search and matrix products share. Kernels differ only in their innermost
 * step. */

enum { MAX_TILE_VECTORS = 3 };

/* Adds, in each lane, what a word of a row and a word of a query contribute. */
typedef words (*product_step)(words sums, words row, words query);

static inline words float_dot_step(words sums, words row, words query) {
    return (words)multiply_add((floats)row, (floats)query, (floats)sums);
}

typedef struct {
    snug_packing packing;
    product_step step;
    /* If set, `step` keeps narrow sums, which this totals in each lane after `period` steps. */
    words (*widen)(words sums);
    int period;
    bool unrolls; /* a whole period is straight-line code: worth it for a short one */
    /* With full sums, where `step` needs spread operands or a row that is alike in every lane. */
    product_step stream_step;
    bool raises_queries; /* the steps add 128 to a query's bytes, and the loops make up for it */
    bool wide;           /* a step takes two words of a row, and pairs of lanes */
    bool in_fours;       /* steps go four at a time: in a small tile, counting them shows */
} recipe;

/* A row's word is repeated across a vector of queries, so rows need no rearranging. */
SNUG_SPECIALISE void tile_step(recipe how, int64_t tile_rows, int64_t vectors, const int32_t *rows,
                               int64_t row_stride, const int32_t *panel, words *partial) {
    SNUG_UNROLL_TILE
    for (int64_t r = 0; r < tile_rows; r++) {
        const words row = repeat_unit(how.wide, rows + r * row_stride);
        SNUG_UNROLL_TILE
        for (int64_t v = 0; v < vectors; v++)
            partial[r * vectors + v] =
                how.step(partial[r * vectors + v], row, load_words(panel + v * LANES));
    }
}

/* What raising the queries adds to each sum of a row, negated. */
static inline words less_the_raise(const int32_t *row, int64_t count) {
    words sums = {0};
    int64_t word = 0;
    for (; word + LANES <= count; word += LANES) sums = add_bytes(sums, load_words(row + word));
    for (; word < count; word++) sums = add_bytes(sums, (words){row[word]});
    return repeat_word((int32_t)(0 - 128 * total_words(sums)));
}

/* Sums a stretch of one word or more for a tile, whose sums all stay in registers. The first step
 * stands apart so that its additions to zero are compiled away. */
SNUG_SPECIALISE void tile_stretch(recipe how, int64_t tile_rows, int64_t vectors,
                                  const int32_t *rows, int64_t row_stride, const int32_t *panel,
                                  int64_t count, int32_t *sums) {
    words partial[SNUG_MAX_TILE_ROWS * MAX_TILE_VECTORS];
    SNUG_UNROLL_TILE
    for (int i = 0; i < tile_rows * vectors; i++)
        partial[i] = !how.raises_queries ? (words){0}
                     : i % vectors       ? partial[i - 1]
                                         : less_the_raise(rows + i / vectors * row_stride, count);
    tile_step(how, tile_rows, vectors, rows, row_stride, panel, partial);
    if (how.unrolls) {
        SNUG_UNROLL_TILE
        for (int64_t word = 1; word < how.period; word++)
            tile_step(how, tile_rows, vectors, rows + word, row_stride,
                      panel + word * vectors * LANES, partial);
    }
    int64_t word = how.unrolls ? count : 1;
    for (; how.in_fours && word + 4 <= count; word += 4) {
        SNUG_UNROLL_TILE
        for (int64_t i = 0; i < 4; i++)
            tile_step(how, tile_rows, vectors, rows + (word << how.wide) + (i << how.wide),
                      row_stride, panel + (word + i) * vectors * LANES, partial);
    }
    for (; word < count; word++)
        tile_step(how, tile_rows, vectors, rows + (word << how.wide), row_stride,
                  panel + word * vectors * LANES, partial);
    SNUG_UNROLL_TILE
    for (int i = 0; i < tile_rows * vectors; i++, sums += LANES) {
        if (how.widen) partial[i] = load_words(sums) + how.widen(partial[i]);
        store_words(sums, partial[i]);
    }
}

SNUG_SPECIALISE void tile_loop(recipe how, int64_t tile_rows, int64_t vectors, const int32_t *rows,
                               int64_t row_stride, const int32_t *panel, int64_t count,
                               int32_t *sums) {
    if (!how.widen) {
        tile_stretch(how, tile_rows, vectors, rows, row_stride, panel, count, sums);
        return;
    }
    SNUG_UNROLL_TILE
    for (int64_t i = 0; i < tile_rows * vectors; i++) store_words(sums + i * LANES, (words){0});
    int64_t done = 0;
    for (; how.unrolls && done + how.period <= count; done += how.period) {
        atomic_signal_fence(memory_order_seq_cst); /* stops the compiler from copying `sums` */
        __asm__("" : "+r"(row_stride));            /* and from keeping each word's address */
        tile_stretch(how, tile_rows, vectors, rows + done, row_stride,
                     panel + done * vectors * LANES, how.period, sums);
    }
    for (how.unrolls = false; done < count; done += how.period) {
        atomic_signal_fence(memory_order_seq_cst);
        tile_stretch(how, tile_rows, vectors, rows + done, row_stride,
                     panel + done * vectors * LANES, snug_min(how.period, count - done), sums);
    }
}
