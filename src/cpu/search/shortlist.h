/* Survivors of the screen that wait to be scored. Most are pushed out by nearer ones before the
 * scan ends, and are then never scored. */
#ifndef SNUG_CPU_SEARCH_SHORTLIST_H
#define SNUG_CPU_SEARCH_SHORTLIST_H

#include "core/search.h"

enum { SNUG_LONGEST_SHORTLIST = 32 };

typedef struct {
    int64_t row;
    double ceiling; /* its key is at most this */
    float bound;    /* as the screen computes it */
} snug_waiting_row;

/* A list has k places, lowest ceiling first. */
static const snug_waiting_row snug_empty_place = {-1, INFINITY, INFINITY};

/* Returns what no longer has a place: the last row, or the newcomer. */
static inline snug_waiting_row snug_shortlist_admit(snug_waiting_row *list, int64_t places,
                                                    snug_waiting_row newcomer) {
    const snug_waiting_row last = list[places - 1];
    if (!(newcomer.ceiling < last.ceiling)) return newcomer;
    int64_t place = places - 1;
    for (; place > 0 && newcomer.ceiling < list[place - 1].ceiling; place--)
        list[place] = list[place - 1];
    list[place] = newcomer;
    return last;
}

/* What core/bound.h takes off the bound for one side. */
static inline double snug_share_of_margin(const snug_bound *bound, const snug_summary *side) {
    if (bound->metric == SNUG_COSINE) return bound->margin * side->size / side->squares;
    const bool is_squared = bound->metric == SNUG_L2 || bound->metric == SNUG_SQEUCLIDEAN;
    return bound->margin * (is_squared ? snug_floored_size(side) : sqrt(snug_floored_size(side)));
}

/* The screen errs by no more upwards than downwards, so its bound plus twice the margin is above
 * the key. A pair that cannot be bounded gets NaN. */
static inline double snug_key_ceiling(const snug_bound *bound, const snug_summary *query,
                                      const snug_summary *row, float screened) {
    const double with_row = screened + 2 * snug_share_of_margin(bound, row);
    if (bound->metric == SNUG_DOT) return with_row / snug_query_weight(SNUG_DOT, query);
    const double ceiling =
        with_row + snug_own_part(bound, query) + 2 * snug_share_of_margin(bound, query);
    return bound->metric == SNUG_L2 ? sqrt(ceiling) : ceiling;
}

#endif
