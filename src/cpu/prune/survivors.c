#include "cpu/prune/survivors.h"

#include "core/memory.h"

#include <float.h>

snug_status snug_survivors_expect(snug_survivors *list, int64_t more) {
    snug_survivor *grown = snug_grow(list->at, &list->capacity, list->count + more, sizeof *grown);
    if (!grown) return SNUG_ERROR_MEMORY;
    list->at = grown;
    list->due = list->count + more;
    return SNUG_OK;
}

/* ---- Choosing the least bounds, by histograms. It need not be exact. ---- */

enum { BINS = 128, MOST_HISTOGRAMS = 4 };

typedef struct {
    float low, high;
} range;

static range range_of(const snug_survivors *list) {
    range all = {FLT_MAX, -FLT_MAX};
    for (int64_t i = 0; i < list->count; i++) {
        const float bound = list->at[i].fixed;
        if (!isfinite(bound)) continue;
        all.low = bound < all.low ? bound : all.low;
        all.high = bound > all.high ? bound : all.high;
    }
    return all;
}

/* Narrows the range to the bin that has the wanted-th bound, and counts the bounds up to its end.
 */
static int64_t narrow_range(const snug_survivors *list, int64_t wanted, range *bounds) {
    const float low = bounds->low, width = (bounds->high - low) / BINS, per_width = 1 / width;
    int64_t counts[BINS + 1] = {0};
    for (int64_t i = 0; i < list->count; i++) {
        const float place = (list->at[i].fixed - low) * per_width;
        const float not_below = place > 0 ? place : 0;
        counts[(int)(not_below < BINS ? not_below : BINS)]++;
    }
    int64_t bin = 0, total = counts[0];
    while (total < wanted && bin < BINS) total += counts[++bin];
    *bounds = (range){low + (float)bin * width, low + (float)(bin + 1) * width};
    return total;
}

int64_t snug_survivors_put_least_first(snug_survivors *list, int64_t wanted) {
    if (wanted == 0 || list->count <= wanted) return snug_min(wanted, list->count);
    range cut = range_of(list);
    for (int i = 0; i < MOST_HISTOGRAMS && cut.low < cut.high; i++)
        if (narrow_range(list, wanted, &cut) <= wanted + wanted / 2) break;
    int64_t moved = 0;
    for (int64_t i = 0; i < list->count && moved < 2 * wanted; i++) {
        const snug_survivor survivor = list->at[i];
        if (survivor.fixed > cut.high) continue;
        list->at[i] = list->at[moved];
        list->at[moved++] = survivor;
    }
    return moved;
}

void snug_survivors_strike(snug_survivors *list, int64_t done, snug_query_terms terms) {
    int64_t kept = 0;
    for (int64_t i = done, count = list->count; i < count; i++) {
        const snug_survivor survivor = list->at[i];
        list->at[kept] = survivor;
        kept += snug_still_survives(survivor, terms);
    }
    list->count = kept;
}
