#include "distance.h"

#include "arrange.h"
#include "base.h"
#include "formula.h"
#include "object.h"
#include "slab.h"

#include <math.h>

typedef struct {
    snug_metric metric; /* l2, sqeuclidean or l1 */
    bool has_gaps;      /* some difference may be NaN */
    snug_device *device;
} measure;

static measure measure_of(SEXP metric, SEXP has_gaps, snug_device *device) {
    measure how = {.has_gaps = Rf_asLogical(has_gaps), .device = device};
    CHECK(snug_metric_find(string_argument(metric, "metric"), &how.metric));
    return how;
}

static const snug_tensor *turned(const snug_tensor *tensor, const int *order) {
    snug_tensor *view;
    CHECK(snug_transpose(tensor, order, &view));
    return keep_tensor(view);
}

static void release_index(void *index) { snug_index_release(index); }

static const snug_tensor *by_index(const snug_tensor *from, const snug_tensor *to, measure how) {
    const snug_tensor *rows = turned(to, NULL), *queries = turned(from, NULL);
    snug_index *index;
    CHECK(snug_index_new(rows, &(snug_index_options){.metric = how.metric}, &index));
    keep(index, release_index);
    snug_tensor *distances;
    const snug_search_options options = {.run = run_on(how.device)};
    CHECK(snug_index_distances(index, queries, &options, &distances));
    return keep_tensor(distances);
}

/* Base R's rule: a difference that is NaN counts as the mean of the others. */
static const snug_expr *across_gaps(const snug_tensor *from, const snug_tensor *to, measure how) {
    const int64_t *sizes = snug_tensor_layout(from)->shape;
    snug_tensor *stacked;
    CHECK(snug_broadcast(from, 3, (int64_t[]){1, sizes[COLUMN_AXIS], sizes[ROW_AXIS]}, &stacked));
    const snug_expr *queries = expr_of_tensor(turned(keep_tensor(stacked), NULL));
    const snug_expr *gaps = expr_of(SNUG_SUBTRACT, expr_in_f64(expr_of_tensor(to)), queries, NULL);
    const snug_expr *terms = how.metric == SNUG_L1 ? expr_of(SNUG_ABS, gaps, NULL, NULL)
                                                   : expr_of(SNUG_MULTIPLY, gaps, gaps, NULL);
    snug_expr *mean, *columns;
    CHECK(
        snug_expr_reduce(SNUG_MEAN, terms, 1, &(snug_reduce_options){.skip_missing = true}, &mean));
    keep_expr(mean);
    CHECK(snug_expr_integer(sizes[COLUMN_AXIS], &columns));
    const snug_expr *sum = expr_of(SNUG_MULTIPLY, mean, keep_expr(columns), NULL);
    return how.metric == SNUG_L2 ? expr_of(SNUG_SQRT, sum, NULL, NULL) : sum;
}

/* For each row of `from`, its distance to every row of `to`. They are kept for the call. */
static const double *distances_of(const snug_tensor *from, const snug_tensor *to, measure how) {
    const int64_t queries = snug_tensor_layout(from)->shape[ROW_AXIS];
    const int64_t rows = snug_tensor_layout(to)->shape[ROW_AXIS];
    const snug_expr *expr =
        how.has_gaps ? across_gaps(from, to, how) : expr_of_tensor(by_index(from, to, how));
    snug_tensor *target = new_tensor(NULL, SNUG_F64, matrix_shape(rows, queries), false);
    const snug_evaluate_options options = {.run = run_on(how.device), .allow_partial = true};
    CHECK(snug_evaluate_into(expr, target, &options));
    return snug_tensor_data(target);
}

static double *put(double *place, const double *distances, int64_t count) {
    for (int64_t i = 0; i < count; i++) place[i] = isnan(distances[i]) ? NA_REAL : distances[i];
    return place + count;
}

static slab rows_from(int64_t first, int64_t rows, int64_t most) {
    return (slab){ROW_AXIS, first, rows - first < most ? rows - first : most};
}

SEXP distances_within(SEXP object, SEXP metric, SEXP has_gaps) {
    node *x = node_of(object);
    const measure how = measure_of(metric, has_gaps, x->device);
    const int64_t rows = shape_rows(x->shape);
    SEXP result = PROTECT(Rf_allocVector(REALSXP, rows * (rows - 1) / 2));
    double *place = REAL(result);
    const snug_tensor *values = node_packed_briefly(x);
    for (int64_t first = 0; first < rows; first += SLAB_STEP) {
        const size_t before = kept_count();
        const slab some = rows_from(first, rows, SLAB_STEP), rest = rows_from(first, rows, rows);
        const double *found =
            distances_of(tensor_slab(values, some), tensor_slab(values, rest), how);
        for (int64_t i = 0; i < some.count; i++)
            place = put(place, found + i * rest.count + i + 1, rest.count - i - 1);
        release_kept_since(before);
    }
    UNPROTECT(1);
    return result;
}

SEXP distances_between(SEXP first_object, SEXP second_object, SEXP metric, SEXP has_gaps) {
    node *x = node_of(first_object), *y = node_of(second_object);
    const measure how = measure_of(metric, has_gaps, common_device(x->device, y->device));
    const int64_t rows = shape_rows(x->shape), columns = shape_rows(y->shape);
    SEXP result = PROTECT(Rf_allocMatrix(REALSXP, (int)rows, (int)columns));
    double *place = REAL(result);
    const snug_tensor *to = node_packed_briefly(node_move(x, how.device));
    const snug_tensor *from = node_packed_briefly(node_move(y, how.device));
    for (int64_t first = 0; first < columns; first += SLAB_STEP) {
        const size_t before = kept_count();
        const slab some = rows_from(first, columns, SLAB_STEP);
        place = put(place, distances_of(tensor_slab(from, some), to, how), some.count * rows);
        release_kept_since(before);
    }
    UNPROTECT(1);
    return result;
}
