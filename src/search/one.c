/* One query into the caller's arrays. */
#include "search/index.h"

#include "core/error.h"
#include "cpu/tree/seeker.h"
#include "ops/devices.h"
#include "ops/fetch.h"

#include <inttypes.h>
#include <math.h>

typedef struct {
    int goal;
    double radius;
    int64_t places; /* in the arrays, either of which may be NULL */
    int64_t *indices;
    double *distances;
} one_request;

/* ---- Straight to the tree, with nothing allocated ---- */

enum { SPARE_PLACES = 256 }; /* in place of an array that the caller does not want */

static bool is_plain(const one_request *request, const snug_search_options *options) {
    const bool has_arrays = request->indices && request->distances;
    const bool has_goal =
        request->goal == SNUG_FIND_NEAREST ? request->places > 0 : !isnan(request->radius);
    if (!has_goal || (!has_arrays && request->places > SPARE_PLACES)) return false;
    return !options || (!options->mask && !options->radii && !options->run.progress &&
                        (!options->run.device || options->run.device == &snug_host));
}

static snug_status enter_pose(const snug_index *index, const double *query, double *entered) {
    if (index->type != SNUG_F32)
        return snug_enter_row(&index->metric, query, "query", 0, SNUG_F64, entered);
    float narrow[SNUG_MAX_AXES];
    SNUG_TRY(snug_enter_row(&index->metric, query, "query", 0, SNUG_F32, narrow));
    for (int64_t i = 0; i < index->metric.dimensions; i++) entered[i] = narrow[i];
    return SNUG_OK;
}

static snug_status ask_tree(const one_request *request, const snug_index *index,
                            const double *query, const snug_search_options *options,
                            int64_t *count) {
    snug_search search = {.goal = request->goal,
                          .farthest_key = request->radius,
                          .metric = (snug_metric)index->metric.metric,
                          .pose = index->metric,
                          .row_count = index->rows,
                          .shards = index->shards,
                          .shard_count = index->shard_count,
                          .dimensions = index->metric.dimensions,
                          .tree = index->tree};
    if (options) SNUG_TRY(snug_index_aim(index, options, &search));
    if (options) SNUG_TRY(snug_run_check(&options->run));
    const bool is_pose = snug_metric_is_pose(search.metric);
    double entered[SNUG_MAX_AXES], spare_keys[SPARE_PLACES];
    int64_t spare_rows[SPARE_PLACES];
    if (is_pose) SNUG_TRY(enter_pose(index, query, entered));
    snug_seeker seeker;
    snug_seeker_init(&seeker, &search);
    seeker.list =
        (snug_shortlist){request->indices ? request->indices : spare_rows,
                         request->distances ? request->distances : spare_keys, request->places, 0};
    SNUG_TRY(snug_seek(&seeker, is_pose ? entered : query));
    *count = request->goal == SNUG_FIND_WITHIN ? seeker.list.met
                                               : snug_min(seeker.list.met, request->places);
    return SNUG_OK;
}

/* ---- As a batch of one ---- */

static snug_status count_found(const snug_tensor *indices, int64_t *count) {
    int64_t low = 0, high = indices->count; /* the padding comes last */
    while (low < high) {
        const int64_t middle = (low + high) / 2;
        int64_t row;
        SNUG_TRY(snug_fetch(indices, middle, 1, SNUG_I64, &row, &(snug_tally){0}));
        if (row < 0)
            high = middle;
        else
            low = middle + 1;
    }
    *count = low;
    return SNUG_OK;
}

static snug_status copy_out(const one_request *request, const snug_found *results, int64_t *count) {
    const int64_t stored = snug_min(request->places, results->indices->count);
    snug_tally tally;
    if (stored > 0 && request->indices)
        SNUG_TRY(snug_fetch(results->indices, 0, stored, SNUG_I64, request->indices, &tally));
    if (stored > 0 && request->distances)
        SNUG_TRY(snug_fetch(results->distances, 0, stored, SNUG_F64, request->distances, &tally));
    return count_found(results->indices, count);
}

/* Under hamming a query is codes of the rows' type. Elsewhere the search does any rounding. */
static snug_status ask_as_batch(const one_request *request, const snug_index *index,
                                const double *query, const snug_search_options *given,
                                int64_t *count) {
    snug_search_options options = given ? *given : (snug_search_options){0};
    const bool is_codes = index->metric.metric == SNUG_HAMMING;
    snug_tensor *queries;
    SNUG_TRY(is_codes ? snug_enter_as_matrix(&index->metric, query, "query", 0,
                                             snug_index_type(index, NULL), &queries)
                      : snug_tensor_wrap_const(query, SNUG_F64, 2,
                                               (int64_t[]){1, index->metric.dimensions}, &queries));
    if (!options.run.device) options.run.device = index->device;
    snug_found results = {0};
    snug_status status =
        request->goal == SNUG_FIND_NEAREST
            ? snug_index_nearest(index, queries, snug_min(request->places, index->rows), &options,
                                 &results.indices, &results.distances)
            : snug_index_within(index, queries, request->radius, &options, &results.starts,
                                &results.indices, &results.distances);
    if (status == SNUG_OK) status = copy_out(request, &results, count);
    snug_tensor *made[] = {queries, results.starts, results.indices, results.distances};
    for (size_t i = 0; i < SNUG_COUNT_OF(made); i++) snug_tensor_release(made[i]);
    return status;
}

/* ---- Either way ---- */

static snug_status ask(const one_request *request, const snug_index *index, const double *query,
                       const snug_search_options *options, int64_t *found) {
    if (found) *found = 0;
    if (!index || !query)
        return SNUG_FAIL(SNUG_ERROR_ARGUMENT, "cannot search: %s is NULL",
                         index ? "query" : "index");
    const bool is_nearest = request->goal == SNUG_FIND_NEAREST;
    if (request->places < 0)
        return SNUG_FAIL(SNUG_ERROR_ARGUMENT, "%s is %" PRId64 ", and cannot be negative",
                         is_nearest ? "k" : "the capacity", request->places);
    SNUG_TRY(snug_index_need_dimensions(index));
    int64_t count = 0;
    SNUG_TRY(index->tree && is_plain(request, options)
                 ? ask_tree(request, index, query, options, &count)
                 : ask_as_batch(request, index, query, options, &count));
    for (int64_t i = count; is_nearest && i < request->places; i++) {
        if (request->indices) request->indices[i] = -1;
        if (request->distances) request->distances[i] = INFINITY;
    }
    if (found) *found = count;
    return SNUG_OK;
}

snug_status snug_index_nearest_one(const snug_index *index, const double *query, int64_t k,
                                   const snug_search_options *options, int64_t *indices,
                                   double *distances, int64_t *found) {
    const one_request request = {SNUG_FIND_NEAREST, INFINITY, k, indices, distances};
    return ask(&request, index, query, options, found);
}

snug_status snug_index_within_one(const snug_index *index, const double *query, double radius,
                                  int64_t capacity, const snug_search_options *options,
                                  int64_t *indices, double *distances, int64_t *found) {
    const one_request request = {SNUG_FIND_WITHIN, radius, capacity, indices, distances};
    return ask(&request, index, query, options, found);
}
