#include "cpu/search/scan.h"

#include "core/error.h"
#include "core/memory.h"

/* ---- Set-up ---- */

/* Queries share a snug_panel_terms in groups of this many. */
static int panel_width(const snug_scan_plan *plan) {
    return plan->method == SNUG_BY_TILES ? plan->screen.product->queries : SNUG_MAX_TILE_QUERIES;
}

static bool is_screened(const snug_scan_plan *plan) {
    return plan->method == SNUG_BY_TILES || plan->method == SNUG_BY_STREAM;
}

snug_status snug_scanner_init(snug_scanner *scanner, const snug_scan_plan *plan) {
    *scanner = (snug_scanner){.plan = plan};
    const int64_t queries = plan->block_queries, rows = plan->block_rows;
    SNUG_TRY(snug_scorer_init(&scanner->scorer, plan->screen.search));
    scanner->limits = snug_alloc(queries, sizeof(double));
    scanner->rows = snug_alloc(rows, sizeof(snug_listed_row));
    if (!scanner->limits || !scanner->rows) return SNUG_ERROR_MEMORY;
    if (plan->method == SNUG_BY_CHART) {
        scanner->probes = snug_alloc(queries, sizeof(snug_probe));
        scanner->leaf = snug_alloc_aligned(snug_leaf_bytes(plan->chart.axes), 1);
        if (!scanner->probes || !scanner->leaf) return SNUG_ERROR_MEMORY;
    }
    if (!is_screened(plan)) return SNUG_OK;

    SNUG_TRY(snug_packer_init(&scanner->packer, &plan->screen));
    const size_t row_bytes = plan->screen.stride * sizeof(int32_t);
    scanner->query_summaries = snug_alloc(queries, sizeof(snug_summary));
    scanner->query_terms =
        snug_alloc_aligned(snug_divide_up(queries, panel_width(plan)), sizeof(snug_panel_terms));
    scanner->query_words = snug_alloc_aligned(queries, row_bytes);
    scanner->row_terms = snug_alloc(rows, sizeof(snug_row_terms));
    scanner->row_summaries = snug_alloc(rows, sizeof(snug_summary));
    scanner->row_words = snug_alloc_aligned(rows + 1, row_bytes); /* a stream reads on a little */
    scanner->shortlists = snug_alloc(queries * plan->shortlist, sizeof(snug_waiting_row));
    const bool allocated = scanner->shortlists && scanner->query_summaries &&
                           scanner->query_terms && scanner->query_words && scanner->row_terms &&
                           scanner->row_summaries && scanner->row_words;
    return allocated ? SNUG_OK : SNUG_ERROR_MEMORY;
}

void snug_scanner_free(snug_scanner *scanner) {
    snug_scorer_free(&scanner->scorer);
    snug_packer_free(&scanner->packer);
    snug_free(scanner->limits);
    snug_free(scanner->rows);
    snug_free(scanner->query_summaries);
    snug_free_aligned(scanner->query_terms);
    snug_free_aligned(scanner->query_words);
    snug_free(scanner->shortlists);
    snug_free(scanner->row_terms);
    snug_free(scanner->row_summaries);
    snug_free_aligned(scanner->row_words);
    snug_free(scanner->probes);
    snug_free_aligned(scanner->leaf);
}

/* ---- Queries. `query` counts within the block. ---- */

static int64_t number_of(const snug_scanner *scanner, int64_t query) {
    const int64_t *chosen = scanner->plan->chosen, place = scanner->first_query + query;
    return chosen ? chosen[place] : place;
}

static snug_query_terms terms_of(const snug_scanner *scanner, int64_t query) {
    const int width = panel_width(scanner->plan), lane = (int)query % width;
    const snug_panel_terms *panel = &scanner->query_terms[(int)query / width];
    return (snug_query_terms){panel->product[lane], panel->first[lane], panel->second[lane],
                              panel->limit[lane]};
}

static void lower_limit(snug_scanner *scanner, int64_t query, double key) {
    if (!(key < scanner->limits[query])) return;
    scanner->limits[query] = key;
    if (!is_screened(scanner->plan)) return;
    const int width = panel_width(scanner->plan);
    scanner->query_terms[query / width].limit[query % width] =
        snug_query_limit(&scanner->plan->screen.bound, &scanner->query_summaries[query], key);
}

static void pack_query(snug_scanner *scanner, int64_t query) {
    const snug_screen *screen = &scanner->plan->screen;
    const int width = panel_width(scanner->plan), lane = (int)(query % width);
    const bool in_panel = scanner->plan->method == SNUG_BY_TILES;
    int32_t *words = in_panel ? scanner->row_words : scanner->query_words + query * screen->stride;
    snug_summary *summary = &scanner->query_summaries[query];
    *summary = snug_pack_query(&scanner->packer, number_of(scanner, query), in_panel, words);
    snug_set_lane(&scanner->query_terms[query / width], lane,
                  snug_query_terms_of(&screen->bound, summary, scanner->limits[query]));
    if (!in_panel) return;
    int32_t *column = scanner->query_words + (query - lane) * screen->stride + lane;
    screen->kernels->matmul.transpose_32(words, screen->stride, 1, screen->words, column, width);
}

static void place_query(snug_scanner *scanner, int64_t query) {
    const snug_search *search = scanner->plan->screen.search;
    double values[SNUG_MAX_AXES];
    snug_read_f64(search->queries, number_of(scanner, query) * search->dimensions,
                  search->dimensions, values);
    snug_probe_init(&scanner->probes[query], &scanner->plan->chart, search->metric, values, 0);
}

void snug_scanner_take_queries(snug_scanner *scanner, int64_t first_query, int64_t queries) {
    const snug_scan_plan *plan = scanner->plan;
    scanner->first_query = first_query;
    scanner->queries = queries;
    const snug_search *search = plan->screen.search;
    for (int64_t query = 0; query < queries; query++)
        scanner->limits[query] = search->farthest_keys
                                     ? search->farthest_keys[number_of(scanner, query)]
                                     : search->farthest_key;
    for (int64_t query = 0; query < queries && plan->method == SNUG_BY_CHART; query++)
        place_query(scanner, query);
    if (!is_screened(plan)) return;
    const int64_t samples[] = {number_of(scanner, 0), number_of(scanner, queries / 2),
                               number_of(scanner, queries - 1)};
    snug_packer_centre_on(&scanner->packer, samples);
    for (int64_t query = 0; query < queries; query++) pack_query(scanner, query);
    for (int64_t i = 0; i < queries * plan->shortlist; i++)
        scanner->shortlists[i] = snug_empty_place;
}

/* ---- Pairs ---- */

static const snug_shard *shard_of(const snug_search *search, int64_t row) {
    return snug_shard_of(search->shards, search->shard_count, row);
}

static snug_status offer(snug_scanner *scanner, int64_t query, int64_t row, double key) {
    double limit = scanner->limits[query];
    if (!(key <= limit)) return SNUG_OK;
    snug_collector *collector = scanner->plan->collector;
    SNUG_TRY(collector->offer(collector, number_of(scanner, query), row, key, &limit));
    lower_limit(scanner, query, limit);
    return SNUG_OK;
}

static snug_status score(snug_scanner *scanner, int64_t query, const snug_shard *shard,
                         int64_t row) {
    return offer(scanner, query, row,
                 snug_score(&scanner->scorer, number_of(scanner, query), shard, row));
}

static snug_status score_if_still_near(snug_scanner *scanner, int64_t query,
                                       snug_waiting_row waiting) {
    if (waiting.row < 0 || waiting.bound > terms_of(scanner, query).limit) return SNUG_OK;
    return score(scanner, query, shard_of(scanner->plan->screen.search, waiting.row), waiting.row);
}

/* A full list has k rows at or below its last ceiling, so that is a limit too. */
static snug_status shortlist(snug_scanner *scanner, int64_t query, int64_t slot, float sum) {
    const int64_t places = scanner->plan->shortlist;
    const snug_row_terms row = scanner->row_terms[slot];
    const snug_query_terms terms = terms_of(scanner, query);
    const float bound = row.bias + row.first * terms.first + row.second * terms.second +
                        row.product * (sum * terms.product);
    const double ceiling =
        snug_key_ceiling(&scanner->plan->screen.bound, &scanner->query_summaries[query],
                         &scanner->row_summaries[slot], bound);
    snug_waiting_row *list = scanner->shortlists + query * places;
    const snug_waiting_row pushed_out = snug_shortlist_admit(
        list, places, (snug_waiting_row){scanner->rows[slot].number, ceiling, bound});
    lower_limit(scanner, query, list[places - 1].ceiling);
    return score_if_still_near(scanner, query, pushed_out);
}

snug_status snug_scanner_finish(snug_scanner *scanner) {
    for (int64_t query = 0; query < scanner->queries; query++)
        for (int64_t places = scanner->plan->shortlist, i = 0; i < places; i++)
            SNUG_TRY(score_if_still_near(scanner, query, scanner->shortlists[query * places + i]));
    scanner->queries = 0;
    return SNUG_OK;
}

static snug_status score_survivor(snug_scanner *scanner, int64_t query, int64_t slot, double sum) {
    if (scanner->plan->shortlist) return shortlist(scanner, query, slot, (float)sum);
    const snug_screen *screen = &scanner->plan->screen;
    const snug_listed_row *row = &scanner->rows[slot];
    if (!screen->search->sums_are_exact) return score(scanner, query, row->shard, row->number);
    return offer(scanner, query, row->number,
                 snug_exact_key(&screen->bound, &scanner->query_summaries[query],
                                &scanner->row_summaries[slot], sum));
}

/* ---- Rows ---- */

/* Lists the next allowed rows before `to`, up to a block of them, and moves *next past them. */
static int64_t list_rows(snug_scanner *scanner, int64_t *next, int64_t to) {
    const snug_search *search = scanner->plan->screen.search;
    const snug_shard *shard = shard_of(search, *next);
    int64_t count = 0, row = *next;
    for (; row < to && count < scanner->plan->block_rows; row++) {
        if (row == shard->first_row + shard->row_count) shard++;
        if (!snug_search_allows(search, row)) continue;
        scanner->rows[count].shard = shard;
        scanner->rows[count++].number = row;
    }
    *next = row;
    return count;
}

/* ---- The methods. Each meets the `count` listed rows. ---- */

/* Goes query by query, since the scorer remembers a tile's rows but only one query. Lanes and rows
 * past the real ones hold stale words, and what survives there is passed over. */
static snug_status score_tile(snug_scanner *scanner, int64_t first_query, int64_t top,
                              int64_t count, const int32_t *sums, const uint64_t *survivors) {
    const snug_product *product = scanner->plan->screen.product;
    const int64_t real_rows = snug_min(product->rows, count - top);
    const uint64_t real_lanes =
        ((uint64_t)1 << snug_min(product->queries, scanner->queries - first_query)) - 1;
    const bool has_floats = scanner->plan->screen.search->packing == SNUG_FLOATS;
    uint64_t lanes = 0;
    for (int r = 0; r < real_rows; r++) lanes |= survivors[r] & real_lanes;
    for (; lanes; lanes &= lanes - 1) {
        const int lane = __builtin_ctzll(lanes);
        uint32_t rows = 0;
        for (int r = 0; r < real_rows; r++) rows |= (uint32_t)(survivors[r] >> lane & 1) << r;
        for (; rows; rows &= rows - 1) {
            const int r = __builtin_ctz(rows);
            const int32_t sum = sums[r * product->queries + lane];
            SNUG_TRY(score_survivor(scanner, first_query + lane, top + r,
                                    has_floats ? (double)snug_f32_from_bits((uint32_t)sum) : sum));
        }
    }
    return SNUG_OK;
}

/* The panels are too many for L2, so each tile asks for its share of the next one. */
static void ask_for_next_panel(const snug_scanner *scanner, int64_t first_query, int64_t from,
                               int64_t words) {
    const snug_screen *screen = &scanner->plan->screen;
    const int64_t next = first_query + screen->product->queries;
    if (next >= scanner->queries) return;
    const int64_t end = snug_min(from + words, screen->product->queries * screen->stride);
    for (int64_t word = from; word < end; word += SNUG_LINE_BYTES / sizeof(int32_t))
        __builtin_prefetch(scanner->query_words + next * screen->stride + word, 0, 2);
}

static snug_status meet_panel(snug_scanner *scanner, int64_t first_query, int64_t count) {
    const snug_screen *screen = &scanner->plan->screen;
    const snug_product *product = screen->product;
    const int32_t *panel = scanner->query_words + first_query * screen->stride;
    const snug_panel_terms *terms = &scanner->query_terms[first_query / product->queries];
    _Alignas(SNUG_LINE_BYTES) int32_t sums[SNUG_MAX_TILE_ROWS * SNUG_MAX_TILE_QUERIES];
    uint64_t survivors[SNUG_MAX_TILE_ROWS];
    const int64_t share =
        snug_divide_up(product->queries * screen->stride * product->rows, snug_max(count, 1));
    for (int64_t top = 0, asked = 0; top < count; top += product->rows, asked += share) {
        ask_for_next_panel(scanner, first_query, asked, share);
        product->tile(scanner->row_words + top * screen->stride, screen->stride, panel,
                      screen->words, sums);
        if (product->screen(sums, &scanner->row_terms[top], terms, survivors))
            SNUG_TRY(score_tile(scanner, first_query, top, count, sums, survivors));
    }
    return SNUG_OK;
}

static snug_status meet_by_tiles(snug_scanner *scanner, int64_t count) {
    const snug_screen *screen = &scanner->plan->screen;
    for (int64_t slot = 0; slot < count; slot++) {
        const snug_listed_row *row = &scanner->rows[slot];
        scanner->row_summaries[slot] =
            snug_pack_row(&scanner->packer, row->shard->rows, row->number - row->shard->first_row,
                          scanner->row_words + slot * screen->stride);
        scanner->row_terms[slot] = snug_row_terms_of(&screen->bound, &scanner->row_summaries[slot]);
    }
    for (int64_t query = 0; query < scanner->queries; query += screen->product->queries)
        SNUG_TRY(meet_panel(scanner, query, count));
    return SNUG_OK;
}

/* The rows in slots `top` up to `end` follow one another in one shard. */
static snug_status meet_run(snug_scanner *scanner, int64_t top, int64_t end) {
    const snug_screen screen = scanner->plan->screen;
    const snug_listed_row *row = &scanner->rows[top];
    snug_summary *summaries = &scanner->row_summaries[top];
    const snug_stream stream =
        snug_pack_stream(&scanner->packer, row->shard->rows, row->number - row->shard->first_row,
                         end - top, (uint8_t *)scanner->row_words, summaries);
    const bool has_summaries = screen.search->packing != SNUG_BITS;
    double sums[SNUG_MAX_STREAM_ROWS];
    snug_moments moments[SNUG_MAX_STREAM_ROWS];
    for (int query = 0; query < scanner->queries; query++) {
        screen.product->stream(&stream, scanner->query_words + query * screen.stride, sums,
                               moments);
        for (int64_t r = 0; r < stream.count; r++) {
            if (query == 0) {
                if (has_summaries) snug_summarise(&screen, moments[r], &summaries[r]);
                scanner->row_terms[r] = snug_row_terms_of(&screen.bound, &summaries[r]);
            }
            if (snug_survives(scanner->row_terms[r], terms_of(scanner, query), (float)sums[r]))
                SNUG_TRY(score_survivor(scanner, query, top + r, sums[r]));
        }
    }
    return SNUG_OK;
}

static snug_status meet_by_stream(snug_scanner *scanner, int64_t count) {
    const snug_listed_row *rows = scanner->rows;
    for (int64_t top = 0, end = 1; end <= count; end++) {
        if (end < count && rows[end].number == rows[end - 1].number + 1 &&
            rows[end].shard == rows[top].shard)
            continue;
        SNUG_TRY(meet_run(scanner, top, end));
        top = end;
    }
    return SNUG_OK;
}

snug_status snug_scan_pair(snug_scanner *scanner, int64_t query, int64_t row, int64_t upcoming) {
    const snug_screen *screen = &scanner->plan->screen;
    const snug_shard *shard = shard_of(screen->search, row);
    const snug_shard *later = shard_of(screen->search, upcoming);
    snug_summary *summary = scanner->row_summaries;
    scanner->rows[0] = (snug_listed_row){shard, row};
    snug_stream stream = snug_pack_stream(&scanner->packer, shard->rows, row - shard->first_row, 1,
                                          (uint8_t *)scanner->row_words, summary);
    snug_stream_ask_for(&stream, &scanner->packer, later->rows, upcoming - later->first_row);
    double sum;
    snug_moments moments;
    screen->product->stream(&stream, scanner->query_words + query * screen->stride, &sum, &moments);
    snug_summarise(screen, moments, summary);
    if (!snug_survives(snug_row_terms_of(&screen->bound, summary), terms_of(scanner, query),
                       (float)sum))
        return SNUG_OK;
    return score_survivor(scanner, query, 0, sum);
}

static snug_status meet_by_chart(snug_scanner *scanner, int64_t count) {
    if (count == 0) return SNUG_OK;
    const snug_scan_plan *plan = scanner->plan;
    snug_entry_word words[SNUG_LEAF_ROWS * SNUG_MAX_ENTRY_WORDS];
    snug_entries entries = {words, 0, plan->chart.axes};
    float blur = 0;
    for (int64_t slot = 0; slot < count; slot++)
        snug_entries_add(&entries, &plan->chart, &plan->rows, scanner->rows[slot].number, &blur);
    snug_leaf_fill(scanner->leaf, &plan->chart, entries, &(snug_bounds){0});
    scanner->leaf->error += blur;
    for (int64_t query = 0; query < scanner->queries; query++) {
        const snug_probe *probe = &scanner->probes[query];
        uint64_t survivors = plan->screen.kernels->poses.screen(
            probe, scanner->leaf, snug_probe_reach(probe, scanner->limits[query]));
        for (; survivors; survivors &= survivors - 1) {
            const snug_listed_row *row = &scanner->rows[__builtin_ctzll(survivors)];
            SNUG_TRY(score(scanner, query, row->shard, row->number));
        }
    }
    return SNUG_OK;
}

static snug_status meet_unscreened(snug_scanner *scanner, int64_t count) {
    for (int64_t query = 0; query < scanner->queries; query++)
        for (const snug_listed_row *row = scanner->rows; row < scanner->rows + count; row++)
            SNUG_TRY(score(scanner, query, row->shard, row->number));
    return SNUG_OK;
}

static snug_status scan_candidates(snug_scanner *scanner, int64_t from, int64_t to,
                                   const snug_worker *worker) {
    const snug_search *search = scanner->plan->screen.search;
    for (int64_t query = 0; query < scanner->queries; query++) {
        const int64_t *rows =
            search->candidates + number_of(scanner, query) * search->candidate_count;
        for (int64_t i = from; i < to; i++)
            if (rows[i] >= 0 && snug_search_allows(search, rows[i]))
                SNUG_TRY(score(scanner, query, shard_of(search, rows[i]), rows[i]));
        SNUG_TRY(snug_advance(worker, to - from));
    }
    return SNUG_OK;
}

snug_status snug_scan(snug_scanner *scanner, int64_t from, int64_t to, const snug_worker *worker) {
    static snug_status (*const meet[])(snug_scanner *,
                                       int64_t) = {[SNUG_BY_TILES] = meet_by_tiles,
                                                   [SNUG_BY_STREAM] = meet_by_stream,
                                                   [SNUG_BY_CHART] = meet_by_chart,
                                                   [SNUG_UNSCREENED] = meet_unscreened};
    const snug_scan_method method = scanner->plan->method;
    if (method == SNUG_BY_CANDIDATES) return scan_candidates(scanner, from, to, worker);
    for (int64_t next = from; next < to; from = next) {
        const int64_t count = list_rows(scanner, &next, to);
        SNUG_TRY(meet[method](scanner, count));
        SNUG_TRY(snug_advance(worker, (next - from) * scanner->queries));
    }
    return SNUG_OK;
}
