/* The index, and the checks that come before any search of it. */
#include "search/index.h"

#include "core/error.h"
#include "core/memory.h"
#include "ops/convert.h"
#include "ops/devices.h"

#include <inttypes.h>
#include <string.h>

static const char *const metric_names[] = {
    [SNUG_L2] = "l2",   [SNUG_SQEUCLIDEAN] = "sqeuclidean", [SNUG_L1] = "l1",
    [SNUG_DOT] = "dot", [SNUG_COSINE] = "cosine",           [SNUG_HAMMING] = "hamming"};

const char *snug_metric_name(snug_metric metric) {
    return (size_t)metric < SNUG_COUNT_OF(metric_names) ? metric_names[metric] : NULL;
}

snug_status snug_metric_find(const char *name, snug_metric *metric) {
    SNUG_NEED(name);
    SNUG_NEED(metric);
    for (size_t i = 0; i < SNUG_COUNT_OF(metric_names); i++) {
        if (strcmp(name, metric_names[i]) != 0) continue;
        *metric = (snug_metric)i;
        return SNUG_OK;
    }
    snug_set_error("unknown metric '%.40s': the metrics are", name);
    for (size_t i = 0; i < SNUG_COUNT_OF(metric_names); i++)
        snug_set_error("%s%s %s", snug_error(), i ? "," : "", metric_names[i]);
    return SNUG_ERROR_ARGUMENT;
}

static int64_t row_length(const snug_tensor *rows) {
    int64_t length = 1;
    for (int axis = 1; axis < rows->layout.rank; axis++) length *= rows->layout.shape[axis];
    return length;
}

static snug_status check_rows(const snug_index *index, const snug_tensor *rows, const char *role) {
    const snug_layout *layout = &rows->layout;
    if (layout->rank == 0)
        return SNUG_FAIL(SNUG_ERROR_SHAPE, "the %s are a single number, with no axis of rows",
                         role);
    if (index->dimensions >= 0 && row_length(rows) != index->dimensions)
        return SNUG_FAIL(
            SNUG_ERROR_SHAPE,
            "the %s have %" PRId64 " dimensions (shape %s), but the index has %" PRId64, role,
            row_length(rows), snug_shape_text(layout->rank, layout->shape).text, index->dimensions);
    if (index->metric == SNUG_HAMMING && !snug_type_is_integer(&rows->type->info))
        return SNUG_FAIL(SNUG_ERROR_ARGUMENT,
                         "hamming compares integer codes, but the %s are %s: threshold them to u1",
                         role, rows->type->info.name);
    return SNUG_OK;
}

snug_status snug_index_append(snug_index *index, const snug_tensor *rows) {
    SNUG_NEED(index);
    SNUG_NEED(rows);
    SNUG_TRY(check_rows(index, rows, "new rows"));
    const int64_t count = rows->layout.shape[0];
    if (count > SNUG_MAX_BITS - index->rows)
        return SNUG_FAIL(SNUG_ERROR_SHAPE, "the index's number of rows would overflow");
    if (count > 0) {
        snug_shard *shards = snug_grow(index->shards, &index->shard_capacity,
                                       index->shard_count + 1, sizeof *shards);
        if (!shards) return SNUG_ERROR_MEMORY;
        index->shards = shards;
        shards[index->shard_count++] = (snug_shard){snug_tensor_retain(rows), index->rows, count};
    }
    index->rows += count;
    index->dimensions = row_length(rows);
    return SNUG_OK;
}

snug_status snug_index_new(const snug_tensor *rows, const snug_index_options *options,
                           snug_index **index) {
    SNUG_NEED_RESULT(index);
    const snug_index_options chosen = options ? *options : (snug_index_options){0};
    SNUG_CHECK_RESERVED(&chosen);
    if (!snug_metric_name(chosen.metric))
        return SNUG_FAIL(SNUG_ERROR_ARGUMENT, "there is no metric with number %d",
                         (int)chosen.metric);
    snug_index *made = snug_alloc(1, sizeof *made);
    if (!made) return SNUG_ERROR_MEMORY;
    *made = (snug_index){.metric = chosen.metric, .dimensions = -1};
    const snug_status status = rows ? snug_index_append(made, rows) : SNUG_OK;
    if (status == SNUG_OK)
        *index = made;
    else
        snug_index_release(made);
    return status;
}

int64_t snug_index_rows(const snug_index *index) { return index ? index->rows : 0; }

int64_t snug_index_dimensions(const snug_index *index) { return index ? index->dimensions : -1; }

void snug_index_release(snug_index *index) {
    if (!index) return;
    for (int64_t i = 0; i < index->shard_count; i++) snug_tensor_release(index->shards[i].rows);
    snug_free(index->shards);
    snug_free(index);
}

/* ---- Requests ---- */

static snug_status take_queries(snug_request *request, const snug_index *index,
                                const snug_tensor *queries) {
    const bool is_one_query = queries->layout.rank == 1 && index->dimensions != 1;
    if (is_one_query)
        SNUG_TRY(snug_broadcast(queries, 2, (int64_t[]){1, queries->count}, &request->queries));
    else
        request->queries = snug_tensor_retain(queries);
    return check_rows(index, request->queries, "queries");
}

static snug_status take_mask(snug_request *request, const snug_index *index,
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

snug_status snug_request_open(snug_request *request, const snug_index *index,
                              const snug_tensor *queries, const snug_search_options *options) {
    if (!index || !queries)
        return SNUG_FAIL(SNUG_ERROR_ARGUMENT, "cannot search: %s is NULL",
                         index ? "queries" : "index");
    const snug_search_options chosen = options ? *options : (snug_search_options){0};
    SNUG_CHECK_RESERVED(&chosen);
    SNUG_TRY(snug_run_check(&chosen.run));
    *request = (snug_request){.run = chosen.run};
    snug_status status = take_queries(request, index, queries);
    if (status == SNUG_OK && chosen.mask) status = take_mask(request, index, chosen.mask);
    if (status != SNUG_OK) {
        snug_request_close(request);
        return status;
    }
    request->search = (snug_search){.metric = index->metric,
                                    .shards = index->shards,
                                    .shard_count = index->shard_count,
                                    .row_count = index->rows,
                                    .dimensions = row_length(request->queries),
                                    .queries = request->queries,
                                    .query_count = request->queries->layout.shape[0],
                                    .allowed = snug_tensor_data(request->allowed)};
    return SNUG_OK;
}

snug_status snug_request_run(snug_request *request, snug_collector *collector, double share) {
    snug_search *search = &request->search;
    if (search->row_count == 0) return SNUG_OK;
    search->collector = collector;
    snug_stage stage;
    const snug_run *run = snug_stage_init(&stage, &request->run, 0, share);
    return snug_backend_for(run, search->shards[0].rows)->search(search, run);
}

void snug_request_close(snug_request *request) {
    snug_tensor_release(request->queries);
    snug_tensor_release(request->allowed);
}
