#include "step.h"

#include "exchange.h"
#include "host.h"
#include "merge.h"
#include "progress.h"
#include "radii.h"
#include "team.h"
#include "window.h"

#include <limits.h>

enum { LEAST_QUERIES_OF_A_RANK = 256 }; /* to repay going through its rows in parts */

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

static outcome renumber(neighbours *found, int64_t first_row) {
    TRY(check(bring_to_host(&found->starts), NULL));
    TRY(check(bring_to_host(&found->indices), NULL));
    TRY(check(bring_to_host(&found->distances), NULL));
    int64_t *indices = snug_tensor_data(found->indices);
    const int64_t count = snug_tensor_count(found->indices);
    for (int64_t i = 0; i < count; i++) indices[i] += indices[i] < 0 ? 0 : first_row;
    return SUCCESS;
}

static outcome ask(const question *asked, const snug_tensor *radii, const step *now,
                   neighbours *found) {
    const snug_search_options options = {
        .run = with_part_of_progress(
            now->list->call->run, now->candidates ? "reranking" : "searching", now->from, now->to),
        .mask = now->mask,
        .radii = radii};
    snug_status status;
    if (now->candidates) {
        status = snug_index_rerank(now->index, asked->queries, now->candidates, asked->k, &options,
                                   &found->indices, &found->distances);
    } else if (asked->k) {
        status = snug_index_nearest(now->index, asked->queries, asked->k, &options, &found->indices,
                                    &found->distances);
    } else {
        status = snug_index_within(now->index, asked->queries, asked->radius, &options,
                                   &found->starts, &found->indices, &found->distances);
    }
    TRY(check(status, now->candidates ? "--rerank" : NULL));
    return renumber(found, now->window.first);
}

/* ---- A team's first windows ------------------------------------------------------------------
 * Each rank first answers its own share of the queries. Its kth distances then spare the other
 * ranks the rows that are farther, which a search that prunes would have had to score. */

static bool shares_radii(const question *asked) {
    return team_size() > 1 && asked->k && !asked->candidates &&
           snug_tensor_layout(asked->queries)->rank > 1 &&
           asked->query_count / team_size() >= LEAST_QUERIES_OF_A_RANK &&
           asked->query_count <= INT_MAX;
}

/* Fills in the neighbours of some queries, which come after `*done` others. */
static outcome ask_some(const question *asked, row_range some, const snug_tensor *radii, step *now,
                        int64_t *done) {
    const int64_t count = some.end - some.first;
    if (count == 0) return SUCCESS;
    const double pace = (now->to - now->from) / (double)asked->query_count;
    step part = {.list = now->list, .window = now->window, .index = now->index, .mask = now->mask};
    part.from = now->from + pace * (double)*done;
    part.to = part.from + pace * (double)count;
    *done += count;
    snug_tensor *queries = NULL, *own_radii = NULL;
    snug_status status = snug_slice(asked->queries, 0, some.first, count, 1, &queries);
    if (status == SNUG_OK && radii) status = snug_slice(radii, 0, some.first, count, 1, &own_radii);
    outcome result = check(status, NULL);
    const question fewer = {.queries = queries, .k = asked->k};
    if (result == SUCCESS) result = ask(&fewer, own_radii, &part, &part.found);
    if (result == SUCCESS) place_neighbours(&part.found, some.first, &now->found);
    release_neighbours(&part.found);
    snug_tensor_release(own_radii);
    snug_tensor_release(queries);
    return result;
}

static outcome ask_as_team(const question *asked, snug_tensor **radii, step *now) {
    const row_range own = share_of(asked->query_count);
    int64_t done = 0;
    TRY(new_neighbours((extent){false, asked->query_count, asked->k}, &now->found));
    TRY(check_alike(&now->found));
    TRY(ask_some(asked, own, NULL, now, &done));
    TRY(share_radii(&now->found, own, now->list->metric, radii));
    TRY(ask_some(asked, (row_range){0, own.first}, *radii, now, &done));
    return ask_some(asked, (row_range){own.end, asked->query_count}, *radii, now, &done);
}

/* ---- The step ------------------------------------------------------------------------------ */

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

outcome search_window(const question *asked, snug_tensor **radii, step *now) {
    TRY(new_index_for(now->list, &now->index));
    TRY(fill_index(now->list, now->window, now->index));
    TRY(cut_mask(asked, now));
    TRY(cut_candidates(asked, now));
    TRY(!*radii && shares_radii(asked) ? ask_as_team(asked, radii, now)
                                       : ask(asked, *radii, now, &now->found));
    return asked->allowed_rows ? count_allowed(now, asked->allowed_rows) : SUCCESS;
}

void release_step(const step *done) {
    snug_index_release(done->index);
    snug_tensor_drop_pages(done->mask);
    snug_tensor_release(done->mask);
    snug_tensor_release(done->candidates);
}
