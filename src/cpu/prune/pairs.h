/* The pairs of a panel of queries and a block of rows that survive the heads, and then the tails.
 * Each step is a loop of its own with no branch on the data, so that many pairs overlap. */
#ifndef SNUG_CPU_PRUNE_PAIRS_H
#define SNUG_CPU_PRUNE_PAIRS_H

#include "cpu/prune/sieve.h"

/* Screened at once: whole tiles of every shape, and a bit each in a word. */
enum { SNUG_STRIP_ROWS = 48 };

typedef struct snug_pair {
    int16_t slot, lane;
    int32_t sum, tail_sum; /* of the products of the heads' codes, and the tails' */
    float fixed, slack;    /* as in snug_survivor */
} snug_pair;

/* Writes the survivors among up to a strip of rows, from slot `top`, and the `active` lanes of the
 * panel that starts at `first_query`. Returns how many there are. */
int64_t snug_screen_heads(const snug_sieve *sieve, int64_t first_query, uint64_t active,
                          int64_t top, int64_t rows, snug_pair *pairs);

/* Bounds those pairs by their whole sketches, and keeps the ones that still survive. */
int64_t snug_screen_tails(const snug_sieve *sieve, int64_t first_query, snug_pair *pairs,
                          int64_t count);

#endif
