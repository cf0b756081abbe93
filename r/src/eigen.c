#define USE_FC_LEN_T
#include "eigen.h"

#include "object.h"
#include "recipe.h"

#include <R_ext/Lapack.h>

typedef struct {
    int order;
    double *matrix, *values, *vectors;
    int *support;
} problem;

/* Sizes of -1 ask for the best sizes, which come back in the work arrays. */
static void call_dsyevr(problem task, double *work, int work_size, int *integers,
                        int integer_count) {
    const double no_bound = 0, default_tolerance = 0;
    const int no_position = 0;
    int found, status;
    F77_CALL(dsyevr)
    ("V", "A", "L", &task.order, task.matrix, &task.order, &no_bound, &no_bound, &no_position,
     &no_position, &default_tolerance, &found, task.values, task.vectors, &task.order, task.support,
     work, &work_size, integers, &integer_count, &status FCONE FCONE FCONE);
    if (status != 0) FAIL("error code %d from LAPACK's dsyevr", status);
}

static void decompose(problem task) {
    double work_size;
    int integer_count;
    call_dsyevr(task, &work_size, -1, &integer_count, -1);
    call_dsyevr(task, (double *)R_alloc((size_t)work_size, sizeof(double)), (int)work_size,
                (int *)R_alloc(integer_count, sizeof(int)), integer_count);
}

static void reverse_columns(double *matrix, int64_t rows, int64_t columns) {
    for (int64_t column = 0; column < columns / 2; column++) {
        double *a = matrix + column * rows, *b = matrix + (columns - 1 - column) * rows;
        for (int64_t row = 0; row < rows; row++) {
            const double held = a[row];
            a[row] = b[row];
            b[row] = held;
        }
    }
}

static double *decoded(node *x) {
    snug_tensor *doubles = new_tensor(NULL, SNUG_F64, x->shape, false);
    const snug_evaluate_options options = {.run = run_on(x->device), .allow_partial = true};
    const snug_expr *values = node_expr(x);
    CHECK(snug_evaluate_into(values, doubles, &options));
    return snug_tensor_data(doubles);
}

SEXP symmetric_eigen(SEXP object) {
    node *x = node_of(object);
    const int order = (int)shape_rows(x->shape);
    SEXP result = PROTECT(Rf_mkNamed(VECSXP, (const char *[]){"values", "vectors", ""}));
    problem task = {.order = order, .matrix = decoded(x)};
    task.values = REAL(SET_VECTOR_ELT(result, 0, Rf_allocVector(REALSXP, order)));
    task.vectors = REAL(SET_VECTOR_ELT(result, 1, Rf_allocMatrix(REALSXP, order, order)));
    task.support = (int *)R_alloc(2 * (size_t)order, sizeof(int));
    decompose(task);
    reverse_columns(task.values, 1, order);
    reverse_columns(task.vectors, order, order);
    UNPROTECT(1);
    return result;
}
