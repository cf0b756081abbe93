#include "sweep.h"

#include "host.h"
#include "merge.h"
#include "progress.h"
#include "window.h"

/* The search of one window, whose index numbers its rows from 0. */
typedef struct step {
    row_range window;
    snug_index *index;
    snug_tensor *mask, *candidates;
    neighbours found;
} step;

static outcome cut_mask(const question *asked, step *now) {
    const int64_t rows = now->window.end - now->window.first;
    if (!asked->mask) return SUCCESS;
    return check(snug_slice(asked->mask, 0, now->window.first, rows, 1, &now->mask), "--mask");
}

/* Those in other windows become -1. */
static outcome cut_candidates(const question *asked, step *now) {
    if (!asked->candidates) return SUCCESS;
    const int64_t *shape = snug_tensor_layout(asked->candidates)->shape;
    TRY(check(snug_tensor_new(NULL, SNUG_I64, 2, shape, &now->candidates), NULL));
    const int64_t *all = snug_tensor_data(asked->candidates);
    int64_t *own = snug_tensor_data(now->candidates);
    for (int64_t i = 0; i < shape[0] * shape[1]; i++) {
        const bool is_here = all[i] >= now->window.first && all[i] < now->window.end;
        own[i] = is_here ? all[i] - now->window.first : -1;
    }
    return SUCCESS;
}

static outcome ask(const question *asked, snug_run run, step *now) {
    const snug_search_options options = {.run = run, .mask = now->mask};
    neighbours *found = &now->found;
    if (now->candidates) {
        return check(snug_index_rerank(now->index, asked->queries, now->candidates, asked->k,
                                       &options, &found->indices, &found->distances),
                     "--rerank");
    }
    if (asked->k) {
        return check(snug_index_nearest(now->index, asked->queries, asked->k, &options,
                                        &found->indices, &found->distances),
                     NULL);
    }
    return check(snug_index_within(now->index, asked->queries, asked->radius, &options,
                                   &found->starts, &found->indices, &found->distances),
                 NULL);
}

static outcome renumber(neighbours *found, int64_t first_row) {
    TRY(check(bring_to_host(&found->starts), NULL));
    TRY(check(bring_to_host(&found->indices), NULL));
    TRY(check(bring_to_host(&found->distances), NULL));
    int64_t *indices = snug_tensor_data(found->indices);
    const int64_t count = snug_tensor_count(found->indices);
    for (int64_t i = 0; i < count; i++) indices[i] += indices[i] < 0 ? 0 : first_row;
    return SUCCESS;
}

static outcome count_allowed(const step *now, int64_t *count) {
    const int64_t rows = now->window.end - now->window.first;
    *count += rows;
    if (!now->mask) return SUCCESS;
    snug_tensor *bytes = NULL;
    TRY(check(snug_convert(now->mask, SNUG_U8, NULL, &bytes), "--mask"));
    const uint8_t *allowed = snug_tensor_data(bytes);
    for (int64_t row = 0; row < rows; row++) *count -= allowed[row] == 0;
    snug_tensor_release(bytes);
    return SUCCESS;
}

static double share_before(int64_t row, row_range rows) {
    return row > rows.first ? (double)(row - rows.first) / (double)(rows.end - rows.first) : 0;
}

static outcome search_window(const shard_list *list, row_range rows, const question *asked,
                             step *now) {
    TRY(new_index_for(list, &now->index));
    TRY(fill_index(list, now->window, now->index));
    TRY(cut_mask(asked, now));
    TRY(cut_candidates(asked, now));
    const snug_run run = with_part_of_progress(
        list->call->run, asked->candidates ? "reranking" : "searching",
        share_before(now->window.first, rows), share_before(now->window.end, rows));
    TRY(ask(asked, run, now));
    if (asked->allowed_rows) TRY(count_allowed(now, asked->allowed_rows));
    return renumber(&now->found, now->window.first);
}

/* Searches a window, and merges its neighbours into those found so far, if there are any. */
static outcome take_step(const shard_list *list, row_range rows, row_range window,
                         const question *asked, neighbours *found) {
    step now = {.window = window};
    outcome result = search_window(list, rows, asked, &now);
    snug_index_release(now.index);
    snug_tensor_drop_pages(now.mask);
    snug_tensor_release(now.mask);
    snug_tensor_release(now.candidates);
    if (!found->indices) {
        *found = now.found;
        return result;
    }
    if (result == SUCCESS) result = merge_neighbours(found, &now.found, list->metric);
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
                      neighbours *found) {
    const bool reads_every_row = reads_all_rows(list, asked);
    row_range window = first_window(list, rows);
    if (reads_every_row) TRY(read_ahead(list, window));
    while (window.first < rows.end) {
        const row_range next = first_window(list, (row_range){window.end, rows.end});
        if (reads_every_row) TRY(read_ahead(list, next));
        TRY(take_step(list, rows, window, asked, found));
        TRY(drop_window(list, window));
        window = next;
    }
    return SUCCESS;
}

outcome sweep(const shard_list *list, row_range rows, const question *asked, neighbours *found) {
    close_other_shards(list, rows); /* which the survey may have left open */
    const bool fits = first_window(list, rows).end == rows.end;
    TRY(fits ? take_step(list, rows, rows, asked, found) : stream(list, rows, asked, found));
    close_other_shards(list, (row_range){0, 0});
    return SUCCESS;
}
