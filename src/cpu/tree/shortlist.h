/* The nearest rows that one query has met, in the caller's arrays. */
#ifndef SNUG_CPU_TREE_SHORTLIST_H
#define SNUG_CPU_TREE_SHORTLIST_H

#include "cpu/search/neighbours.h"

/* Up to this many are kept in order. More are a heap once they fill their places. */
enum { SNUG_ORDERED_ROWS = 64 };

typedef struct {
    int64_t *rows;
    double *keys;
    int64_t places;
    int64_t met; /* rows offered, of which the nearest `places` are kept */
} snug_shortlist;

static inline void snug_shortlist_offer(snug_shortlist *list, int64_t row, double key) {
    const snug_neighbours all = {list->rows, list->keys, list->places};
    int64_t place = snug_min(list->met++, list->places);
    if (place == list->places && place > SNUG_ORDERED_ROWS) {
        snug_neighbours_offer(all, row, key);
        return;
    }
    for (; place > 0 && place <= SNUG_ORDERED_ROWS &&
           snug_is_nearer(key, row, all.keys[place - 1], all.rows[place - 1]);
         place--) {
        if (place == list->places) continue;
        all.keys[place] = all.keys[place - 1];
        all.rows[place] = all.rows[place - 1];
    }
    if (place == list->places) return;
    all.keys[place] = key;
    all.rows[place] = row;
    if (list->met == list->places && list->places > SNUG_ORDERED_ROWS) snug_neighbours_heapify(all);
}

/* The place of the farthest row in a list that is full. */
static inline int64_t snug_shortlist_farthest(const snug_shortlist *list) {
    return list->places > SNUG_ORDERED_ROWS ? 0 : list->places - 1;
}

static inline void snug_shortlist_sort(const snug_shortlist *list) {
    const snug_neighbours kept = {list->rows, list->keys, snug_min(list->met, list->places)};
    if (kept.count > SNUG_ORDERED_ROWS) snug_neighbours_sort(kept);
}

#endif
