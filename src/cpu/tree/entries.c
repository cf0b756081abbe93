#include "cpu/tree/entries.h"

void snug_entries_add(snug_entries *entries, const snug_chart *chart, const snug_row_reader *rows,
                      int64_t number, float *blur) {
    double row[SNUG_MAX_AXES];
    snug_entry_word *entry = snug_entry_at(*entries, entries->count);
    memset(entry + snug_entry_words(chart->axes) - 4, 0, 4 * sizeof *entry);
    snug_read_row(rows, number, chart->axes, row);
    entry[chart->axes].number = (uint32_t)number;
    entries->count += snug_chart_place(chart, row, &entry->coordinate, blur);
}

void snug_entries_bound(snug_entries entries, int64_t step, snug_bounds *bounds) {
    for (int group = 0; group < entries.axes; group += 4) {
        float low[4] = {0}, high[4], values[4];
        if (entries.count > 0) memcpy(low, entries.words + group, sizeof low);
        memcpy(high, low, sizeof high);
        for (int64_t place = step; place < entries.count; place += step) {
            memcpy(values, snug_entry_at(entries, place) + group, sizeof values);
            for (int i = 0; i < 4; i++) low[i] = values[i] < low[i] ? values[i] : low[i];
            for (int i = 0; i < 4; i++) high[i] = values[i] > high[i] ? values[i] : high[i];
        }
        memcpy(bounds->low + group, low, sizeof low);
        memcpy(bounds->high + group, high, sizeof high);
    }
}

/* ---- Cutting ---- */

static int widest_axis(snug_entries entries, const snug_chart *chart) {
    enum { SAMPLE = 128 };
    snug_bounds bounds;
    snug_entries_bound(entries, 1 + entries.count / SAMPLE, &bounds);
    int widest = 0;
    float most = 0;
    for (int axis = 0; axis < entries.axes; axis++) {
        const float width = (bounds.high[axis] - bounds.low[axis]) * chart->influence[axis];
        widest = width > most ? axis : widest;
        most = width > most ? width : most;
    }
    return widest;
}

static snug_cut cut_at(snug_entries entries, int64_t place, int axis) {
    const snug_entry_word *entry = snug_entry_at(entries, place);
    return (snug_cut){entry[axis].coordinate, entry[entries.axes].number, (uint8_t)axis};
}

SNUG_SPECIALISE void swap(snug_entry_word *a, snug_entry_word *b, int words) {
    for (int group = 0; group < words; group += 4) {
        snug_entry_word first[4], second[4];
        memcpy(first, a + group, sizeof first);
        memcpy(second, b + group, sizeof second);
        memcpy(a + group, second, sizeof second);
        memcpy(b + group, first, sizeof first);
    }
}

/* Puts the entry at `pivot` in its place in the order, which it returns. It has no branch that
 * depends on the data. */
SNUG_SPECIALISE int64_t partition(snug_entries entries, int64_t pivot, int axis, int words) {
    const snug_cut cut = cut_at(entries, pivot, axis);
    snug_entry_word *const last = snug_entry_at(entries, entries.count - 1),
                           *boundary = entries.words;
    swap(snug_entry_at(entries, pivot), last, words);
    for (snug_entry_word *entry = entries.words; entry < last; entry += words) {
        const ptrdiff_t goes_before = snug_is_before(entry, entries.axes, cut);
        swap(entry, boundary, words);
        boundary += goes_before * words;
    }
    swap(boundary, last, words);
    return (boundary - entries.words) / words;
}

/* The middle one of three, chosen at random so that no order of arrival is slow. */
static int64_t choose_pivot(snug_entries entries, int axis, uint64_t *random) {
    int64_t places[3];
    for (int i = 0; i < 3; i++) {
        *random = *random * 6364136223846793005U + 1442695040888963407U;
        places[i] = (int64_t)((*random >> 32) * (uint64_t)entries.count >> 32);
    }
    bool is_before_next[3];
    for (int i = 0; i < 3; i++)
        is_before_next[i] = snug_is_before(snug_entry_at(entries, places[i]), entries.axes,
                                           cut_at(entries, places[(i + 1) % 3], axis));
    return places[is_before_next[0] == is_before_next[1]   ? 1
                  : is_before_next[1] == is_before_next[2] ? 2
                                                           : 0];
}

snug_cut snug_entries_cut(snug_entries entries, const snug_chart *chart, int64_t count) {
    const int axis = widest_axis(entries, chart), words = snug_entry_words(entries.axes);
    for (uint64_t random = (uint64_t)entries.count;;) {
        const int64_t pivot = choose_pivot(entries, axis, &random);
        const int64_t place = words == 4   ? partition(entries, pivot, axis, 4)
                              : words == 8 ? partition(entries, pivot, axis, 8)
                                           : partition(entries, pivot, axis, words);
        if (place == count) return cut_at(entries, place, axis);
        entries = place > count ? snug_entries_part(entries, 0, place)
                                : snug_entries_part(entries, place + 1, entries.count);
        count -= place > count ? 0 : place + 1;
    }
}
