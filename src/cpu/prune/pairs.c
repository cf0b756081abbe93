#include "cpu/prune/pairs.h"

int64_t snug_screen_heads(const snug_sieve *sieve, int64_t first_query, uint64_t active,
                          int64_t top, int64_t rows, snug_pair *pairs) {
    const snug_product *product = sieve->plan->product;
    const int64_t words = sieve->plan->words, width = product->queries;
    const int32_t *heads = product->spread_row ? sieve->spread_heads : (int32_t *)sieve->rows.heads;
    const int32_t *panel = sieve->query_words + first_query * words;
    const snug_panel_terms *terms = &sieve->query_terms[first_query / width];
    _Alignas(SNUG_LINE_BYTES) int32_t sums[SNUG_STRIP_ROWS * SNUG_MAX_TILE_QUERIES];
    uint64_t survivors[SNUG_STRIP_ROWS];
    for (int64_t r = 0; r < rows; r += product->rows)
        product->tile(heads + (top + r) * words, words, panel, words, sums + r * width);
    for (int64_t r = 0; r < rows; r += product->rows)
        product->screen(sums + r * width, &sieve->rows.terms[top + r], terms, survivors + r);

    uint64_t with_survivors = 0;
    for (int64_t r = rows - 1; r >= 0; r--)
        with_survivors = 2 * with_survivors + ((survivors[r] &= active) != 0);
    int64_t count = 0;
    while (with_survivors) { /* one pair from each row that has any left */
        for (uint64_t left = with_survivors; left; left &= left - 1) {
            const int r = __builtin_ctzll(left), lane = __builtin_ctzll(survivors[r]);
            pairs[count++] = (snug_pair){
                .slot = (int16_t)(top + r), .lane = (int16_t)lane, .sum = sums[r * width + lane]};
            survivors[r] &= survivors[r] - 1;
            with_survivors ^= (uint64_t)(survivors[r] == 0) << r;
        }
    }
    return count;
}

int64_t snug_screen_tails(const snug_sieve *sieve, int64_t first_query, snug_pair *pairs,
                          int64_t count) {
    const snug_sketch_lengths lengths = sieve->plan->sketches->lengths;
    const snug_sketch_rows rows = sieve->rows;
    const snug_kernels *kernels = snug_cpu_kernels();
    const snug_panel_terms *panel =
        &sieve->query_terms[first_query / sieve->plan->product->queries];
    const snug_sieved_query *queries = sieve->queries + first_query;
    const int16_t *query_tails = sieve->query_tails + first_query * lengths.tail;
    for (snug_pair *pair = pairs; pair < pairs + count && lengths.tail > 0; pair++)
        pair->tail_sum =
            kernels->bytes_dot_shorts(snug_tail_at(&rows, lengths, pair->slot)->codes,
                                      query_tails + pair->lane * lengths.tail, lengths.tail);
    int64_t kept = 0;
    for (int64_t i = 0; i < count; i++) {
        const snug_pair pair = pairs[i];
        const snug_query_terms *query = &queries[pair.lane].terms;
        const snug_row_terms *head = &rows.terms[pair.slot];
        const snug_row_terms *whole =
            lengths.tail > 0 ? &snug_tail_at(&rows, lengths, pair.slot)->terms : head;
        float fixed = whole->bias + whole->first * panel->first[pair.lane] +
                      head->product * ((float)pair.sum * panel->product[pair.lane]);
        if (lengths.tail > 0)
            fixed += whole->product *
                     ((float)pair.tail_sum * query->product - SNUG_RAISED_BY * query->first);
        pairs[kept] = (snug_pair){pair.slot, pair.lane, .fixed = fixed, .slack = whole->second};
        kept += snug_still_survives((snug_survivor){fixed, whole->second, 0}, *query);
    }
    return kept;
}
