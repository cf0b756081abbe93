/* The public searches: each checks its arguments, and hands a snug_search to a back end. */
#include "core/error.h"
#include "core/memory.h"
#include "ops/devices.h"
#include "ops/fetch.h"
#include "ops/placement.h"
#include "search/index.h"
#include "search/packing.h"
#include "search/radii.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

/* A search, and what it borrows. */
typedef struct {
    snug_search search;
    snug_run run;
    double progress; /* made before the back end starts */
    snug_tensor *queries, *allowed;
    int64_t *candidates;
    double *farthest_keys;
    snug_shard *first_shards;
} search_request;

static snug_status take_queries(search_request *request, const snug_index *index,
                                const snug_tensor *queries) {
    const bool is_one_query = queries->layout.rank == 1 && index->metric.dimensions != 1;
    if (is_one_query)
        SNUG_TRY(snug_broadcast(queries, 2, (int64_t[]){1, queries->count}, &request->queries));
    else
        request->queries = snug_tensor_retain(queries);
    return snug_index_check_rows(index, request->queries, "queries");
}

static snug_status enter_poses(search_request *request, const snug_index *index) {
    snug_tensor *entered;
    SNUG_TRY(snug_enter_rows(&index->metric, request->queries, "query",
                             snug_index_type(index, NULL), &entered));
    snug_tensor_release(request->queries);
    request->queries = entered;
    return SNUG_OK;
}

/* The search sees an index that ends at its row count. */
static snug_status take_shards(search_request *request, const snug_index *index) {
    snug_search *search = &request->search;
    search->shards = index->shards;
    search->shard_count = search->row_count > 0 ? index->shard_count : 0;
    if (search->row_count == index->rows || search->row_count == 0) return SNUG_OK;
    const int64_t last =
        snug_shard_of(index->shards, index->shard_count, search->row_count - 1) - index->shards;
    snug_shard *shards = request->first_shards = snug_alloc(last + 1, sizeof *shards);
    if (!shards) return SNUG_ERROR_MEMORY;
    memcpy(shards, index->shards, (last + 1) * sizeof *shards);
    shards[last].row_count = search->row_count - shards[last].first_row;
    search->shards = shards;
    search->shard_count = last + 1;
    return SNUG_OK;
}

static snug_status forbid_removed(search_request *request, const snug_index *index) {
    const bool has_mask = request->allowed;
    if (!has_mask) SNUG_TRY(snug_tensor_new(NULL, SNUG_U1, 1, &index->rows, &request->allowed));
    uint8_t *allowed = snug_tensor_data(request->allowed);
    const int64_t bytes = snug_divide_up(index->rows, 8);
    if (!has_mask) memset(allowed, 0xFF, bytes);
    for (int64_t i = 0; i < snug_min(bytes, index->removed_bytes); i++)
        allowed[i] &= (uint8_t)~index->removed[i];
    return SNUG_OK;
}

static snug_status take_mask(search_request *request, const snug_index *index,
                             const snug_tensor *mask) {
    if (mask->layout.rank == 0 || mask->count != index->rows)
        return SNUG_FAIL(SNUG_ERROR_SHAPE,
                         "the mask has shape %s, but it needs one value for each of %" PRId64
                         " rows",
                         snug_shape_text(mask->layout.rank, mask->layout.shape).text, index->rows);
    if (!snug_tensor_is_integer(mask))
        return SNUG_FAIL(SNUG_ERROR_ARGUMENT, "a mask is bool or integers, not %s%s",
                         mask->mapped ? "mapped " : "", mask->type->info.name);
    snug_tally tally;
    SNUG_TRY(snug_tensor_new(NULL, SNUG_U1, 1, &index->rows, &request->allowed));
    SNUG_TRY(snug_fetch(mask, 0, index->rows, SNUG_U1, snug_tensor_data(request->allowed), &tally));
    if (tally.clipped > 0)
        return SNUG_FAIL(SNUG_ERROR_VALUE,
                         "a mask holds only 0 and 1, but %" PRId64 " of its values are neither",
                         tally.clipped);
    return SNUG_OK;
}

/* Checks one query's candidates, and replaces repeats and those past the first rows with -1. */
static snug_status tidy_candidates(int64_t *rows, int64_t count, int64_t row_count,
                                   int64_t first_rows) {
    snug_sort_rows(rows, count);
    for (int64_t i = count - 1; i >= 0; i--) {
        if (rows[i] < -1 || rows[i] >= row_count)
            return SNUG_FAIL(SNUG_ERROR_BOUNDS,
                             "candidate %" PRId64 " is outside the index's %" PRId64 " rows",
                             rows[i], row_count);
        if (rows[i] >= first_rows || (i > 0 && rows[i] == rows[i - 1])) rows[i] = -1;
    }
    return SNUG_OK;
}

static snug_status gather_rows(const snug_shard *shard, const int64_t *numbers, int64_t count,
                               int threads, snug_tensor **rows) {
    snug_tensor *places;
    SNUG_TRY(snug_tensor_new(NULL, SNUG_I64, 1, &count, &places));
    int64_t *place = snug_tensor_data(places);
    for (int64_t i = 0; i < count; i++) place[i] = numbers[i] - shard->first_row;
    const snug_convert_options options = {.run.threads = threads};
    const snug_status status = snug_gather(shard->rows, 0, places, &options, rows);
    snug_tensor_release(places);
    return status;
}

static snug_status take_candidates(search_request *request, const snug_index *index,
                                   const snug_tensor *candidates) {
    snug_search *search = &request->search;
    const snug_layout *layout = &candidates->layout;
    if (layout->rank != 2 || layout->shape[0] != search->query_count)
        return SNUG_FAIL(SNUG_ERROR_SHAPE,
                         "the candidates have shape %s, but need a row for each of %" PRId64
                         " queries",
                         snug_shape_text(layout->rank, layout->shape).text, search->query_count);
    if (!snug_tensor_is_integer(candidates))
        return SNUG_FAIL(SNUG_ERROR_ARGUMENT, "candidates are integer row numbers, not %s%s",
                         candidates->mapped ? "mapped " : "", candidates->type->info.name);
    int64_t *rows = request->candidates = snug_alloc(candidates->count, sizeof *rows);
    if (!rows) return SNUG_ERROR_MEMORY;
    snug_tally tally; /* a clipped number is out of bounds anyway */
    SNUG_TRY(snug_fetch(candidates, 0, candidates->count, SNUG_I64, rows, &tally));
    search->candidates = rows;
    search->candidate_count = layout->shape[1];
    search->gather = gather_rows;
    for (int64_t first = 0; first < candidates->count; first += search->candidate_count)
        SNUG_TRY(
            tidy_candidates(rows + first, search->candidate_count, index->rows, search->row_count));
    return SNUG_OK;
}

static snug_status settle_device(search_request *request, const snug_index *index,
                                 const snug_tensor *mask, const snug_tensor *candidates) {
    const snug_tensor *first = index->shard_count > 0 ? index->shards[0].rows : NULL;
    for (int64_t i = 1; i < index->shard_count; i++)
        SNUG_TRY(snug_check_together(&request->run, first, index->shards[i].rows));
    return SNUG_RUN_SETTLE(&request->run, first, request->queries, mask, candidates);
}

snug_status snug_index_aim(const snug_index *index, const snug_search_options *options,
                           snug_search *search) {
    SNUG_CHECK_RESERVED(options);
    if (options->first_rows < 0)
        return SNUG_FAIL(SNUG_ERROR_ARGUMENT, "first_rows is %" PRId64 ", and cannot be negative",
                         options->first_rows);
    const bool is_cut = options->first_rows > 0 || options->has_first_rows;
    search->row_count = is_cut ? snug_min(options->first_rows, index->rows) : index->rows;
    SNUG_TRY(snug_index_directed(index, options->direction, &search->pose));
    search->metric = (snug_metric)search->pose.metric;
    return SNUG_OK;
}

/* Completes a request that has its goal. */
static snug_status take_arguments(search_request *request, const snug_index *index,
                                  const snug_tensor *queries, const snug_tensor *candidates,
                                  const snug_search_options *options) {
    if (!index || !queries)
        return SNUG_FAIL(SNUG_ERROR_ARGUMENT, "cannot search: %s is NULL",
                         index ? "queries" : "index");
    const snug_search_options chosen = options ? *options : (snug_search_options){0};
    SNUG_TRY(snug_index_aim(index, &chosen, &request->search));
    request->run = chosen.run;
    SNUG_TRY(take_queries(request, index, queries));
    SNUG_TRY(settle_device(request, index, chosen.mask, candidates));
    if (chosen.mask) SNUG_TRY(take_mask(request, index, chosen.mask));
    if (snug_metric_is_pose(index->metric.metric)) SNUG_TRY(enter_poses(request, index));
    SNUG_TRY(take_shards(request, index));
    snug_search *search = &request->search;
    search->dimensions = search->pose.dimensions = snug_row_length(request->queries);
    search->queries = request->queries;
    search->query_count = request->queries->layout.shape[0];
    if (candidates) SNUG_TRY(take_candidates(request, index, candidates));
    if (chosen.radii) SNUG_TRY(snug_radii_as_keys(search, chosen.radii, &request->farthest_keys));
    search->farthest_keys = request->farthest_keys;
    SNUG_TRY(snug_index_offer_tree(index, search, &request->run, &request->progress));
    if (index->removed_count > 0 && !search->tree) SNUG_TRY(forbid_removed(request, index));
    search->allowed = snug_tensor_data(request->allowed);
    if (search->tree) return SNUG_OK;
    SNUG_TRY(snug_choose_packing(search));
    return snug_index_offer_summary(index, search, &request->run, &request->progress);
}

/* `aim` has a goal, a k and a farthest key. After a failure, nothing is found. */
static snug_status find(snug_search aim, const snug_index *index, const snug_tensor *queries,
                        const snug_tensor *candidates, const snug_search_options *options,
                        snug_found *found) {
    search_request request = {.search = aim};
    snug_found made = {0};
    snug_status status = take_arguments(&request, index, queries, candidates, options);
    snug_stage stage;
    const snug_run *run = snug_stage_init(&stage, &request.run, request.progress, 1);
    if (status == SNUG_OK)
        status = snug_backend_for(run, queries)->search(&request.search, run, &made);
    if (status == SNUG_OK && request.farthest_keys)
        status = snug_drop_beyond_radii(&request.search, &made);
    snug_free(request.farthest_keys);
    snug_tensor_release(request.queries);
    snug_tensor_release(request.allowed);
    snug_free(request.candidates);
    snug_free(request.first_shards);
    *found = (snug_found){0};
    snug_hand_over(status, made.starts, &found->starts);
    snug_hand_over(status, made.indices, &found->indices);
    return snug_hand_over(status, made.distances, &found->distances);
}

static void give_neighbours(const snug_found *found, snug_tensor **indices,
                            snug_tensor **distances) {
    *indices = found->indices;
    if (distances)
        *distances = found->distances;
    else
        snug_tensor_release(found->distances);
}

static snug_status find_nearest(const snug_index *index, const snug_tensor *queries,
                                const snug_tensor *candidates, int64_t k,
                                const snug_search_options *options, snug_tensor **indices,
                                snug_tensor **distances) {
    if (k < 0) return SNUG_FAIL(SNUG_ERROR_ARGUMENT, "k is %" PRId64 ", and cannot be negative", k);
    const snug_search aim = {.goal = SNUG_FIND_NEAREST, .k = k, .farthest_key = INFINITY};
    snug_found found;
    const snug_status status = find(aim, index, queries, candidates, options, &found);
    give_neighbours(&found, indices, distances);
    return status;
}

snug_status snug_index_nearest(const snug_index *index, const snug_tensor *queries, int64_t k,
                               const snug_search_options *options, snug_tensor **indices,
                               snug_tensor **distances) {
    if (distances) *distances = NULL;
    SNUG_NEED_RESULT(indices);
    return find_nearest(index, queries, NULL, k, options, indices, distances);
}

snug_status snug_index_rerank(const snug_index *index, const snug_tensor *queries,
                              const snug_tensor *candidates, int64_t k,
                              const snug_search_options *options, snug_tensor **indices,
                              snug_tensor **distances) {
    if (distances) *distances = NULL;
    SNUG_NEED_RESULT(indices);
    SNUG_NEED(candidates);
    return find_nearest(index, queries, candidates, k, options, indices, distances);
}

snug_status snug_index_within(const snug_index *index, const snug_tensor *queries, double radius,
                              const snug_search_options *options, snug_tensor **starts,
                              snug_tensor **indices, snug_tensor **distances) {
    if (indices) *indices = NULL;
    if (distances) *distances = NULL;
    SNUG_NEED_RESULT(starts);
    SNUG_NEED(indices);
    if (isnan(radius)) return SNUG_FAIL(SNUG_ERROR_ARGUMENT, "the radius is NaN");
    const snug_search aim = {.goal = SNUG_FIND_WITHIN,
                             .farthest_key =
                                 index ? snug_flip_key(index->metric.metric, radius) : radius};
    snug_found found;
    const snug_status status = find(aim, index, queries, NULL, options, &found);
    *starts = found.starts;
    give_neighbours(&found, indices, distances);
    return status;
}

snug_status snug_index_distances(const snug_index *index, const snug_tensor *queries,
                                 const snug_search_options *options, snug_tensor **distances) {
    SNUG_NEED_RESULT(distances);
    const snug_search aim = {.goal = SNUG_FIND_ALL, .farthest_key = INFINITY};
    snug_found found;
    const snug_status status = find(aim, index, queries, NULL, options, &found);
    *distances = found.distances;
    return status;
}
