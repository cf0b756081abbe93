/* Lists of rows with their positions, from which leaves and nodes are made. */
#ifndef SNUG_CPU_TREE_ENTRIES_H
#define SNUG_CPU_TREE_ENTRIES_H

#include "cpu/tree/chart.h"

/* An entry is a position and then a row's number, in whole groups of four words. */
typedef union {
    float coordinate;
    uint32_t number;
} snug_entry_word;

enum { SNUG_MAX_ENTRY_WORDS = SNUG_MAX_AXES + 4 };

typedef struct {
    snug_entry_word *words;
    int64_t count;
    int axes;
} snug_entries;

static inline int snug_entry_words(int axes) { return (axes + 4) & ~3; }

static inline snug_entry_word *snug_entry_at(snug_entries entries, int64_t place) {
    return entries.words + place * snug_entry_words(entries.axes);
}

static inline snug_entries snug_entries_part(snug_entries entries, int64_t from, int64_t to) {
    return (snug_entries){snug_entry_at(entries, from), to - from, entries.axes};
}

/* Adds a row to a list that has room for it, unless it has no position. */
void snug_entries_add(snug_entries *entries, const snug_chart *chart, const snug_row_reader *rows,
                      int64_t number, float *blur);

typedef struct {
    float low[SNUG_MAX_ENTRY_WORDS], high[SNUG_MAX_ENTRY_WORDS];
} snug_bounds;

/* The bounds of every `step`th entry. They are 0 if there is none. */
void snug_entries_bound(snug_entries entries, int64_t step, snug_bounds *bounds);

/* Orders entries by one coordinate and then by number, so that even equal rows divide evenly. */
typedef struct {
    float coordinate;
    uint32_t number;
    uint8_t axis;
} snug_cut;

static inline bool snug_is_before(const snug_entry_word *entry, int axes, snug_cut cut) {
    const float coordinate = entry[cut.axis].coordinate;
    return (coordinate < cut.coordinate) |
           ((coordinate == cut.coordinate) & (entry[axes].number < cut.number));
}

/* Cuts across the widest axis, and moves the `count` entries that are before the cut to the front.
 * At least one is left behind. */
snug_cut snug_entries_cut(snug_entries entries, const snug_chart *chart, int64_t count);

#endif
