/* The distance from every query to every row. */
#include "core/error.h"
#include "cpu/search/collector.h"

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

snug_status snug_collect_all(const snug_search *search, const snug_run *run, snug_found *found) {
    const int64_t shape[] = {search->query_count, search->row_count};
    SNUG_TRY(snug_tensor_new(NULL, SNUG_F64, 2, shape, &found->distances));
    matrix_collector matrix = {{.offer = offer}, search, snug_tensor_data(found->distances)};
    for (int64_t i = 0; i < found->distances->count; i++) matrix.distances[i] = NAN;
    return snug_collect(search, &matrix.collector, run, 1);
}
