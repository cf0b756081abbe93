/* One thread's pruned search of a block of queries over a range of rows.
 *
 * Heads are screened as a matrix product. A pair that survives the tails too waits in its query's
 * list, since the limit will fall before the end. Whenever a list has doubled, its most promising
 * rows are met, which lowers the limit, and those that are then beyond it are struck off. */
#ifndef SNUG_CPU_PRUNE_SIEVE_H
#define SNUG_CPU_PRUNE_SIEVE_H

#include "cpu/prune/bound.h"
#include "cpu/prune/survivors.h"
#include "cpu/search/scan.h"

typedef struct {
    snug_scan_plan scan; /* for meeting single pairs; its block of queries is whole panels */
    const snug_sketches *sketches;
    const snug_product *product;
    int64_t words;         /* of a head in a tile */
    int64_t promising;     /* rows of a list that are met early */
    double affordable;     /* the share of the rows that a query may meet, before it is given up */
    atomic_bool *given_up; /* for each query */
} snug_sieve_plan;

typedef struct {
    snug_sketch sketch;
    snug_query_terms terms; /* of the whole sketch */
    snug_survivors list;
    int64_t met;
    bool is_active;
} snug_sieved_query;

typedef struct {
    const snug_sieve_plan *plan;
    snug_scanner scanner;
    snug_points points;
    snug_sieved_query *queries;
    snug_panel_terms *query_terms;
    int32_t *query_words;
    int16_t *query_tails;
    int64_t *row_numbers;
    snug_sketch_rows rows;
    int32_t *spread_heads;
    struct snug_pair *pending;      /* of the panel at hand */
    int64_t rows_seen;              /* by this block of queries */
    int64_t pairs, checked, listed; /* by this block: what it has cost */
} snug_sieve;

/* A zeroed sieve, or one whose set-up failed, can be freed. */
snug_status snug_sieve_init(snug_sieve *sieve, const snug_sieve_plan *plan);
void snug_sieve_free(snug_sieve *sieve);

snug_status snug_sieve_take_queries(snug_sieve *sieve, int64_t first_query, int64_t queries);

/* Finishes each query on rows `from` up to `to`, or gives it up. Advances by one unit a pair. */
snug_status snug_sieve_rows(snug_sieve *sieve, int64_t from, int64_t to, const snug_worker *worker);

#endif
