#include "cpu/prune/sieve.h"

#include "core/error.h"
#include "core/memory.h"
#include "cpu/prune/pairs.h"

enum {
    RUN_ROWS = 48,
    BLOCK_ROWS = 20 * RUN_ROWS,
    ENOUGH_PAIRS = 128, /* to take through the tails together */
    LEAST_DUE = 96,
    MOST_WAITING = 1024, /* in a list that has been thinned */
    FAIR_TRIAL = 384,    /* rows, besides the promising ones, before a query may be given up */
    AHEAD = 4            /* how many survivors early a row is asked for */
};

/* ---- Set-up ---- */

snug_status snug_sieve_init(snug_sieve *sieve, const snug_sieve_plan *plan) {
    *sieve = (snug_sieve){.plan = plan};
    const int64_t queries = plan->scan.block_queries;
    const snug_sketch_lengths lengths = plan->sketches->lengths;
    const int64_t tile_bytes = plan->words * (int64_t)sizeof(int32_t);
    const int64_t rows = BLOCK_ROWS + SNUG_MAX_TILE_ROWS;
    SNUG_TRY(snug_scanner_init(&sieve->scanner, &plan->scan));
    SNUG_TRY(
        snug_points_init(&sieve->points, &plan->sketches->frame,
                         snug_min(plan->product->queries, plan->scan.screen.search->query_count),
                         lengths.head + lengths.tail));
    SNUG_TRY(snug_sketch_rows_init(&sieve->rows, lengths, rows));
    sieve->queries = snug_alloc(queries, sizeof *sieve->queries);
    sieve->query_terms =
        snug_alloc_aligned(queries / plan->product->queries, sizeof *sieve->query_terms);
    sieve->query_words = snug_alloc_aligned(queries, tile_bytes);
    sieve->row_numbers = snug_alloc(rows, sizeof(int64_t));
    sieve->query_tails = snug_alloc_aligned(queries * lengths.tail, sizeof(int16_t));
    sieve->spread_heads = snug_alloc_aligned(plan->product->spread_row ? rows : 1, tile_bytes);
    sieve->pending =
        snug_alloc(ENOUGH_PAIRS + SNUG_STRIP_ROWS * plan->product->queries, sizeof(snug_pair));
    const bool allocated = sieve->pending && sieve->queries && sieve->query_terms &&
                           sieve->query_words && sieve->row_numbers && sieve->query_tails &&
                           sieve->spread_heads;
    return allocated ? SNUG_OK : SNUG_ERROR_MEMORY;
}

void snug_sieve_free(snug_sieve *sieve) {
    snug_scanner_free(&sieve->scanner);
    snug_points_free(&sieve->points);
    for (int64_t i = 0; sieve->queries && i < sieve->plan->scan.block_queries; i++)
        snug_free(sieve->queries[i].list.at);
    snug_free(sieve->queries);
    snug_free_aligned(sieve->query_terms);
    snug_free_aligned(sieve->query_words);
    snug_free(sieve->pending);
    snug_free(sieve->row_numbers);
    snug_free_aligned(sieve->query_tails);
    snug_sketch_rows_free(&sieve->rows);
    snug_free_aligned(sieve->spread_heads);
}

/* ---- Queries. `query` counts within the block. ---- */

static void follow_limit(snug_sieve *sieve, int64_t query) {
    const int width = sieve->plan->product->queries;
    const snug_frame *frame = &sieve->plan->sketches->frame;
    const snug_sketch *sketch = &sieve->queries[query].sketch;
    const double key = sieve->scanner.limits[query];
    snug_set_lane(&sieve->query_terms[query / width], (int)(query % width),
                  snug_sketch_terms(frame, &sketch->point, &sketch->head, key));
    sieve->queries[query].terms = snug_sketch_terms(frame, &sketch->point, &sketch->whole, key);
}

static void give_up(snug_sieve *sieve, int64_t query) {
    sieve->queries[query].is_active = false;
    sieve->plan->given_up[sieve->scanner.first_query + query] = true;
}

static snug_status take_query(snug_sieve *sieve, int64_t query, int lane) {
    const snug_sieve_plan *plan = sieve->plan;
    _Alignas(SNUG_LINE_BYTES) uint8_t codes[SNUG_MAX_SKETCH] = {0}, spread[2 * SNUG_MAX_SKETCH];
    const snug_sketch_lengths lengths = plan->sketches->lengths;
    snug_sieved_query *taken = &sieve->queries[query];
    *taken = (snug_sieved_query){
        snug_sketch_query(plan->sketches, &sieve->points, lane, (int8_t *)codes),
        .list = {.at = taken->list.at, .capacity = taken->list.capacity}, .is_active = true};
    for (int64_t i = 0; i < lengths.tail; i++)
        sieve->query_tails[query * lengths.tail + i] = (int16_t)(int8_t)codes[lengths.head + i];
    if (plan->product->spread_query) plan->product->spread_query(codes, sizeof codes, spread);
    snug_cpu_kernels()->matmul.transpose_32(
        plan->product->spread_query ? spread : codes, plan->words, 1, plan->words,
        sieve->query_words + (query - lane) * plan->words + lane, plan->product->queries);
    if (taken->sketch.point.kind == SNUG_POINT_ORDINARY)
        follow_limit(sieve, query);
    else
        give_up(sieve, query);
    return snug_survivors_expect(&taken->list, LEAST_DUE + 2 * plan->promising);
}

snug_status snug_sieve_take_queries(snug_sieve *sieve, int64_t first_query, int64_t queries) {
    const snug_sieve_plan *plan = sieve->plan;
    snug_scanner_take_queries(&sieve->scanner, first_query, queries);
    sieve->rows_seen = sieve->pairs = sieve->checked = sieve->listed = 0;
    for (int64_t first = 0; first < queries; first += plan->product->queries) {
        const int lanes = (int)snug_min(plan->product->queries, queries - first);
        for (int lane = 0; lane < lanes; lane++)
            snug_points_read_query(&sieve->points, lane, plan->scan.screen.search->queries,
                                   first_query + first + lane);
        snug_points_project(&sieve->points, lanes, plan->sketches->directions);
        for (int lane = 0; lane < lanes; lane++) SNUG_TRY(take_query(sieve, first + lane, lane));
    }
    return SNUG_OK;
}

/* ---- A query's list ---- */

/* Meets the first `count` of the list, and strikes off them and all that no longer survive. */
static snug_status meet_first(snug_sieve *sieve, int64_t query, int64_t count) {
    snug_sieved_query *sieved = &sieve->queries[query];
    const snug_survivor *list = sieved->list.at;
    for (int64_t i = 0; i < count; i++) {
        if (!snug_still_survives(list[i], sieved->terms)) continue;
        const double limit = sieve->scanner.limits[query];
        SNUG_TRY(snug_scan_pair(&sieve->scanner, query, list[i].row,
                                list[snug_min(i + AHEAD, count - 1)].row));
        sieved->met++;
        if (sieve->scanner.limits[query] < limit) follow_limit(sieve, query);
    }
    snug_survivors_strike(&sieved->list, count, sieved->terms);
    return SNUG_OK;
}

/* Whether meeting so many of the rows seen would cost more than scanning them. */
static bool is_too_many(const snug_sieve *sieve, int64_t count) {
    return (double)count > sieve->plan->affordable * (double)sieve->rows_seen;
}

static bool is_hopeless(const snug_sieve *sieve, int64_t waiting) {
    return sieve->rows_seen >= FAIR_TRIAL + 8 * sieve->plan->promising &&
           waiting > sieve->rows_seen / 2;
}

static snug_status thin(snug_sieve *sieve, int64_t query, bool is_last) {
    snug_sieved_query *sieved = &sieve->queries[query];
    const int64_t promising = sieve->plan->promising;
    SNUG_TRY(meet_first(sieve, query, snug_survivors_put_least_first(&sieved->list, promising)));
    const int64_t waiting = sieved->list.count;
    const bool must_meet = is_last || waiting > MOST_WAITING + promising;
    if ((must_meet || is_hopeless(sieve, waiting)) &&
        is_too_many(sieve, waiting + (is_last ? 0 : sieved->met)))
        give_up(sieve, query);
    else if (must_meet)
        SNUG_TRY(meet_first(sieve, query, waiting));
    return snug_survivors_expect(&sieved->list, sieved->list.count + LEAST_DUE + 2 * promising);
}

/* ---- Rows ---- */

/* Rows are taken in short runs, in a scattered order. However they were sorted, those seen so far
 * are then a fair sample, so limits fall early and a query is not given up by mistake. */
typedef struct {
    int64_t from, to;
    int64_t runs, step; /* these have no common divisor */
    int64_t next, done;
} row_tour;

static bool are_coprime(int64_t a, int64_t b) {
    while (b != 0) {
        const int64_t remainder = a % b;
        a = b, b = remainder;
    }
    return a == 1;
}

static row_tour tour_of(int64_t from, int64_t to) {
    const int64_t runs = snug_max(snug_divide_up(to - from, RUN_ROWS), 1);
    int64_t step = (int64_t)(0.618034 * (double)runs);
    while (!are_coprime(runs, step)) step++;
    return (row_tour){from, to, runs, step, 0, 0};
}

/* Copies the sketches of the allowed rows in the next run to the slots from `count` on. */
static int64_t gather_run(snug_sieve *sieve, row_tour *tour, int64_t count) {
    const snug_search *search = sieve->plan->scan.screen.search;
    const snug_sketches *sketches = sieve->plan->sketches;
    const int64_t start = tour->from + tour->next * RUN_ROWS;
    const int64_t end = snug_min(start + RUN_ROWS, tour->to);
    for (int64_t first = start, row = start; first < end; first = ++row) {
        int64_t *numbers = sieve->row_numbers + count;
        for (; row < end && snug_search_allows(search, row); row++) numbers[row - first] = row;
        snug_sketch_rows_copy(sketches->lengths, row - first, &sketches->rows, first, &sieve->rows,
                              count);
        count += row - first;
    }
    tour->next = (tour->next + tour->step) % tour->runs;
    tour->done += end - start;
    return count;
}

static int64_t gather_block(snug_sieve *sieve, row_tour *tour) {
    const snug_sieve_plan *plan = sieve->plan;
    int64_t count = 0;
    while (tour->done < tour->to - tour->from && count + RUN_ROWS <= BLOCK_ROWS)
        count = gather_run(sieve, tour, count);
    if (plan->product->spread_row)
        plan->product->spread_row(
            sieve->rows.heads, snug_round_up(count * plan->sketches->lengths.head, SNUG_LINE_BYTES),
            (uint8_t *)sieve->spread_heads);
    return count;
}

static uint64_t active_lanes(const snug_sieve *sieve, int64_t first_query) {
    const int64_t width =
        snug_min(sieve->plan->product->queries, sieve->scanner.queries - first_query);
    uint64_t lanes = 0;
    for (int lane = 0; lane < width; lane++)
        lanes |= (uint64_t)sieve->queries[first_query + lane].is_active << lane;
    return lanes;
}

/* Adds the pending pairs that survive the tails to their queries' lists. */
static snug_status list_pairs(snug_sieve *sieve, int64_t first_query, int64_t count) {
    const int64_t kept = snug_screen_tails(sieve, first_query, sieve->pending, count);
    sieve->checked += count;
    sieve->listed += kept;
    for (const snug_pair *pair = sieve->pending; pair < sieve->pending + kept; pair++) {
        snug_sieved_query *sieved = &sieve->queries[first_query + pair->lane];
        if (!sieved->is_active) continue;
        sieved->list.at[sieved->list.count++] =
            (snug_survivor){pair->fixed, pair->slack, sieve->row_numbers[pair->slot]};
        if (sieved->list.count == sieved->list.due)
            SNUG_TRY(thin(sieve, first_query + pair->lane, false));
    }
    return SNUG_OK;
}

static snug_status sieve_panel(snug_sieve *sieve, int64_t first_query, int64_t seen,
                               int64_t count) {
    uint64_t active = active_lanes(sieve, first_query);
    for (int64_t top = 0, pending = 0; top < count && active; top += SNUG_STRIP_ROWS) {
        const int64_t rows = snug_min(SNUG_STRIP_ROWS, count - top);
        pending +=
            snug_screen_heads(sieve, first_query, active, top, rows, sieve->pending + pending);
        sieve->pairs += rows * sieve->plan->product->queries;
        sieve->rows_seen = seen + top + rows;
        if (pending < ENOUGH_PAIRS && top + rows < count) continue;
        SNUG_TRY(list_pairs(sieve, first_query, pending));
        pending = 0;
        active = active_lanes(sieve, first_query);
    }
    return SNUG_OK;
}

static bool has_active_queries(const snug_sieve *sieve) {
    for (int64_t query = 0; query < sieve->scanner.queries; query++)
        if (sieve->queries[query].is_active) return true;
    return false;
}

snug_status snug_sieve_rows(snug_sieve *sieve, int64_t from, int64_t to,
                            const snug_worker *worker) {
    const int64_t queries = sieve->scanner.queries;
    for (row_tour tour = tour_of(from, to); tour.done < to - from && has_active_queries(sieve);) {
        const int64_t seen = sieve->rows_seen, done = tour.done;
        const int64_t count = gather_block(sieve, &tour);
        for (int64_t query = 0; query < queries; query += sieve->plan->product->queries) {
            SNUG_TRY(sieve_panel(sieve, query, seen, count));
            SNUG_TRY(snug_advance(worker, 0));
        }
        sieve->rows_seen = seen + count;
        SNUG_TRY(snug_advance(worker, (tour.done - done) * queries));
    }
    for (int64_t query = 0; query < queries; query++) {
        if (sieve->queries[query].is_active) SNUG_TRY(thin(sieve, query, true));
        SNUG_TRY(snug_advance(worker, 0));
    }
    return SNUG_OK;
}
