/* The rows that one query's bound has not yet ruled out. */
#ifndef SNUG_CPU_PRUNE_SURVIVORS_H
#define SNUG_CPU_PRUNE_SURVIVORS_H

#include "core/base.h"

#include "core/bound.h"

/* Its bound is `fixed + slack * query.second`, of which only the last changes with the limit. */
typedef struct {
    float fixed, slack;
    int64_t row;
} snug_survivor;

/* There is room until the count is due. */
typedef struct {
    snug_survivor *at;
    int64_t count, due, capacity;
} snug_survivors;

static inline bool snug_still_survives(snug_survivor survivor, snug_query_terms terms) {
    return !(survivor.fixed + survivor.slack * terms.second > terms.limit);
}

/* Makes the list due after this many more. */
snug_status snug_survivors_expect(snug_survivors *list, int64_t more);

/* Moves to the front about `wanted` of those with the least bounds, and says how many. */
int64_t snug_survivors_put_least_first(snug_survivors *list, int64_t wanted);

/* Removes the first `done`, and all that do not survive these terms. */
void snug_survivors_strike(snug_survivors *list, int64_t done, snug_query_terms terms);

#endif
