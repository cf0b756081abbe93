#include "sweep.h"

#include "merge.h"
#include "radii.h"
#include "step.h"
#include "window.h"

static double share_before(int64_t row, row_range rows) {
    return row > rows.first ? (double)(row - rows.first) / (double)(rows.end - rows.first) : 0;
}

/* What the windows so far have given. The radii are NULL until some are known. */
typedef struct harvest {
    neighbours *found;
    snug_tensor *radii;
} harvest;

/* Searches a window, and merges its neighbours into those found so far, if there are any. */
static outcome take_step(const shard_list *list, row_range rows, row_range window,
                         const question *asked, harvest *so_far) {
    step now = {.list = list,
                .window = window,
                .from = share_before(window.first, rows),
                .to = share_before(window.end, rows)};
    outcome result = search_window(asked, &so_far->radii, &now);
    release_step(&now);
    if (!so_far->found->indices) {
        *so_far->found = now.found;
        return result;
    }
    if (result == SUCCESS) result = merge_neighbours(so_far->found, &now.found, list->metric);
    release_neighbours(&now.found);
    return result;
}

static void close_other_shards(const shard_list *list, row_range rows) {
    for (int i = 0; i < list->words.count; i++) {
        const row_range own = list->shards[i].rows;
        if (own.end <= rows.first || own.first >= rows.end) close_shard(list, i);
    }
}

/* Reranking reads only its candidates, unless that takes longer than reading on past them. */
static bool reads_all_rows(const shard_list *list, const question *asked) {
    const double bytes_in_time_of_seek = 64 << 10;
    if (!asked->candidates || compares_poses(list->metric)) return true;
    const double bytes = (double)list->row_count * (double)list->shards[0].row_bytes;
    return (double)snug_tensor_count(asked->candidates) * bytes_in_time_of_seek > bytes;
}

static outcome stream(const shard_list *list, row_range rows, const question *asked,
                      harvest *so_far) {
    const bool reads_every_row = reads_all_rows(list, asked);
    row_range window = first_window(list, rows);
    if (reads_every_row) TRY(read_ahead(list, window));
    while (window.first < rows.end) {
        const row_range next = first_window(list, (row_range){window.end, rows.end});
        if (reads_every_row) TRY(read_ahead(list, next));
        TRY(take_step(list, rows, window, asked, so_far));
        if (asked->k) TRY(tighten_radii(so_far->found, list->metric, &so_far->radii));
        TRY(drop_window(list, window));
        window = next;
    }
    return SUCCESS;
}

outcome sweep(const shard_list *list, row_range rows, const question *asked, neighbours *found) {
    close_other_shards(list, rows); /* which the survey may have left open */
    const bool fits = first_window(list, rows).end == rows.end;
    harvest so_far = {.found = found};
    const outcome result =
        fits ? take_step(list, rows, rows, asked, &so_far) : stream(list, rows, asked, &so_far);
    snug_tensor_release(so_far.radii);
    TRY(result);
    close_other_shards(list, (row_range){0, 0});
    return SUCCESS;
}
