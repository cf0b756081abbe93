/* One thread's scan of a block of queries over a range of rows. */
#ifndef SNUG_CPU_SEARCH_SCAN_H
#define SNUG_CPU_SEARCH_SCAN_H

#include "cpu/pool.h"
#include "cpu/search/collector.h"
#include "cpu/search/distance.h"
#include "cpu/search/pack.h"
#include "cpu/search/shortlist.h"
#include "cpu/tree/leaf.h"

typedef enum {
    SNUG_BY_TILES,     /* screened as a matrix product: for many queries */
    SNUG_BY_STREAM,    /* screened as the rows come from memory: for a few */
    SNUG_BY_CHART,     /* poses are packed and screened as a tree's leaves are */
    SNUG_UNSCREENED,   /* every pair is scored */
    SNUG_BY_CANDIDATES /* each query's own rows are scored */
} snug_scan_method;

typedef struct {
    snug_screen screen;
    snug_collector *collector;
    snug_scan_method method;
    const int64_t *chosen; /* if set, the queries to scan, which the scanner then numbers from 0 */
    int64_t block_queries; /* packed at once; under SNUG_BY_TILES, whole panels */
    int64_t block_rows;    /* packed at once; under SNUG_BY_TILES, whole tiles */
    int64_t shortlist;     /* places for each query: k, or 0 to score survivors at once */
    snug_chart chart;      /* these two under SNUG_BY_CHART */
    snug_row_reader rows;
} snug_scan_plan;

typedef struct {
    const snug_shard *shard;
    int64_t number;
} snug_listed_row;

typedef struct {
    const snug_scan_plan *plan;
    snug_scorer scorer;
    snug_packer packer;
    int64_t first_query, queries;
    double *limits;
    snug_summary *query_summaries;
    snug_panel_terms *query_terms;
    int32_t *query_words; /* panels for tiles, and one query after another for streams */
    snug_waiting_row *shortlists;
    snug_listed_row *rows;
    snug_summary *row_summaries;
    snug_row_terms *row_terms;
    int32_t *row_words;
    snug_probe *probes;
    snug_leaf *leaf;
} snug_scanner;

/* A zeroed scanner, or one whose set-up failed, can be freed. */
snug_status snug_scanner_init(snug_scanner *scanner, const snug_scan_plan *plan);
void snug_scanner_free(snug_scanner *scanner);

void snug_scanner_take_queries(snug_scanner *scanner, int64_t first_query, int64_t queries);

/* Meets rows, or candidates, `from` up to `to`. Advances by one unit a pair. */
snug_status snug_scan(snug_scanner *scanner, int64_t from, int64_t to, const snug_worker *worker);

/* Scores the rows that still wait. It must come before other queries are taken, and at the end. */
snug_status snug_scanner_finish(snug_scanner *scanner);

/* Under SNUG_BY_STREAM: meets one row with one query of the block, and asks for another row. */
snug_status snug_scan_pair(snug_scanner *scanner, int64_t query, int64_t row, int64_t upcoming);

static inline void snug_set_lane(snug_panel_terms *panel, int lane, snug_query_terms terms) {
    panel->product[lane] = terms.product;
    panel->first[lane] = terms.first;
    panel->second[lane] = terms.second;
    panel->limit[lane] = terms.limit;
}

#endif
