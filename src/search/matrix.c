/* The distance from every query to every row. */
#include "core/error.h"
#include "search/index.h"

#include <math.h>

typedef struct {
    snug_collector collector;
    const snug_search *search;
    double *distances;
} matrix_collector;

static snug_status offer(snug_collector *collector, int64_t query, int64_t row, double key,
                         double *limit) {
    (void)limit;
    const matrix_collector *matrix = (matrix_collector *)collector;
    const snug_search *search = matrix->search;
    matrix->distances[query * search->row_count + row] = snug_flip_key(search->metric, key);
    return SNUG_OK;
}

snug_status snug_index_distances(const snug_index *index, const snug_tensor *queries,
                                 const snug_search_options *options, snug_tensor **distances) {
    SNUG_NEED_RESULT(distances);
    snug_request request;
    SNUG_TRY(snug_request_open(&request, index, queries, options));
    const int64_t shape[] = {request.search.query_count, request.search.row_count};
    snug_tensor *result;
    snug_status status = snug_tensor_new(NULL, SNUG_F64, 2, shape, &result);
    if (status == SNUG_OK) {
        matrix_collector matrix = {
            {INFINITY, true, offer}, &request.search, snug_tensor_data(result)};
        for (int64_t i = 0; i < result->count; i++) matrix.distances[i] = NAN;
        status = snug_request_run(&request, &matrix.collector, 1);
    }
    snug_request_close(&request);
    return snug_hand_over(status, result, distances);
}
