/* Reads R's subscripts. */
#include "subscript_place.h"

#include "arrange.h"
#include "base.h"
#include "object.h"

#include <math.h>

enum { CHUNK = 512, BETWEEN_INTERRUPTS = CHUNK << 16 };

static bool is_number_vector(SEXP values) {
    return TYPEOF(values) == INTSXP || TYPEOF(values) == REALSXP;
}

/* Gives how many it read. An integer NA comes out negative. */
static R_xlen_t read_chunk(SEXP values, R_xlen_t first, double *chunk) {
    if (first > 0 && first % BETWEEN_INTERRUPTS == 0) R_CheckUserInterrupt();
    if (TYPEOF(values) == REALSXP) return REAL_GET_REGION(values, first, CHUNK, chunk);
    int integers[CHUNK];
    const R_xlen_t count = INTEGER_GET_REGION(values, first, CHUNK, integers);
    for (R_xlen_t i = 0; i < count; i++) chunk[i] = integers[i];
    return count;
}

bool are_positions(SEXP values, int64_t size) {
    if (!is_number_vector(values)) return false;
    const double limit = (double)size + 1;
    double chunk[CHUNK];
    bool are_inside = true;
    for (R_xlen_t first = 0; are_inside && first < Rf_xlength(values); first += CHUNK)
        for (R_xlen_t i = 0, count = read_chunk(values, first, chunk); i < count; i++)
            are_inside &= chunk[i] >= 1 && chunk[i] < limit;
    return are_inside;
}

double plain_count(shape whole, SEXP subscripts) {
    double count = Rf_length(subscripts) == whole.rank;
    for (int i = 0; count > 0 && i < whole.rank; i++) {
        SEXP values = VECTOR_ELT(subscripts, i);
        if (Rf_isObject(values) || !are_positions(values, whole.sizes[whole.rank - 1 - i]))
            return 0;
        count *= (double)Rf_xlength(values);
    }
    return count;
}

/* If so, it sets the start and the step. One pass also shows that all are positions. */
static bool are_evenly_spaced(SEXP values, int64_t size, positions *found) {
    double chunk[CHUNK] = {0};
    if (!is_number_vector(values) || read_chunk(values, 0, chunk) == 0) return false;
    const double start = trunc(chunk[0]), step = found->count > 1 ? chunk[1] - start : 1;
    const double last = start + step * (double)(found->count - 1);
    bool is_even = step != 0 && step == trunc(step) && fmin(start, last) >= 1 &&
                   fmax(start, last) <= (double)size;
    for (R_xlen_t first = 0; is_even && first < found->count; first += CHUNK) {
        const double origin = start + step * (double)first;
        const int count = (int)read_chunk(values, first, chunk);
        int misses = 0;
        for (int i = 0; i < count; i++) misses += chunk[i] != origin + step * i;
        is_even = misses == 0;
    }
    if (is_even) *found = (positions){(int64_t)start - 1, (int64_t)step, found->count, NULL};
    return is_even;
}

static positions new_list(int64_t count) {
    return (positions){.count = count,
                       .list = new_tensor(NULL, SNUG_I64, vector_shape(count), false)};
}

static positions read_positions(SEXP values, int64_t size) {
    if (Rf_isNull(values)) return (positions){.step = 1, .count = size};
    positions found = {.step = 1, .count = Rf_xlength(values)};
    if (are_evenly_spaced(values, size, &found)) return found;
    if (!are_positions(values, size)) FAIL("subscript out of bounds");
    found = new_list(found.count);
    int64_t *list = snug_tensor_data(found.list);
    double chunk[CHUNK];
    for (R_xlen_t first = 0; first < found.count; first += CHUNK)
        for (R_xlen_t i = 0, count = read_chunk(values, first, chunk); i < count; i++)
            list[first + i] = (int64_t)chunk[i] - 1;
    return found;
}

/* ---- Masks ---- */

node *node_is_true(node *logical) {
    const traits known = {LGLSXP, logical->traits.compute, 1, false};
    if (!logical->traits.may_be_na) return logical;
    return node_pending(SNUG_GREATER, known, logical, node_literal(0, INTSXP), NULL);
}

const snug_tensor *mask_tensor(node *logical) {
    const snug_tensor *stored = node_force(node_is_true(logical));
    if (!snug_tensor_mapping(stored)) return stored;
    snug_tensor *plain;
    CHECK(snug_convert(stored, SNUG_U1, &(snug_convert_options){.run = run_on(logical->device)},
                       &plain));
    return keep_tensor(plain);
}

static place place_of_mask(const node *x, node *logical) {
    const snug_tensor *mask = mask_tensor(node_move(logical, x->device));
    mask = node_reshape(node_of_tensor(mask), x->shape)->tensor;
    snug_expr *truths, *total;
    CHECK(snug_expr_tensor(mask, &truths));
    keep_expr(truths);
    CHECK(snug_expr_reduce(SNUG_COUNT, truths, SNUG_ALL_AXES, NULL, &total));
    const double count = REAL(doubles_of_expr(keep_expr(total), x->device))[0];
    return (place){BY_MASK, x->shape, vector_shape((int64_t)count),
                   .mask = keep_tensor(snug_tensor_retain(mask))};
}

/* ---- Places ---- */

static place place_by_axes(shape whole, positions outer, positions inner) {
    const shape part = {whole.rank, {outer.count, inner.count}};
    return (place){BY_AXES, whole, part, {outer, inner}, NULL};
}

place place_of_slab(shape whole, int64_t start, int64_t count) {
    return place_by_axes(whole, (positions){start, 1, count, NULL},
                         read_positions(R_NilValue, whole.sizes[1]));
}

static positions listed(positions given) {
    if (given.list) return given;
    const positions all = new_list(given.count);
    int64_t *list = snug_tensor_data(all.list);
    for (int64_t i = 0; i < given.count; i++) list[i] = given.start + i * given.step;
    return all;
}

static place place_by_points(shape whole, positions points) {
    return (place){BY_POINTS, whole, vector_shape(points.count), {listed(points)}, NULL};
}

place place_in(const node *x, SEXP subscripts) {
    const shape whole = x->shape;
    SEXP first = VECTOR_ELT(subscripts, 0);
    if (Rf_length(subscripts) == 2)
        return place_by_axes(whole, read_positions(VECTOR_ELT(subscripts, 1), whole.sizes[0]),
                             read_positions(first, whole.sizes[1]));
    if (is_snug(first)) return place_of_mask(x, node_of(first));
    if (Rf_isNull(first)) return place_of_slab(whole, 0, whole.sizes[0]);
    const positions chosen = read_positions(first, shape_count(whole));
    if (whole.rank == 2) return place_by_points(whole, chosen);
    return place_by_axes(whole, chosen, read_positions(R_NilValue, 1));
}

place place_as_points(const place *where, snug_device *device) {
    if (where->kind == BY_POINTS) return *where;
    const positions points = new_list(shape_count(where->part));
    if (where->kind == BY_MASK) {
        const snug_convert_options options = {.run = run_on(device)};
        snug_tensor *found;
        CHECK(snug_which(where->mask, &options, &found));
        keep_tensor(found);
        CHECK(snug_convert_into(found, points.list, &options));
        return place_by_points(where->whole, points);
    }
    const int64_t *outer = snug_tensor_data(listed(where->along[0]).list);
    const int64_t *inner = snug_tensor_data(listed(where->along[1]).list);
    int64_t *next = snug_tensor_data(points.list);
    for (int64_t i = 0; i < where->along[0].count; i++)
        for (int64_t j = 0; j < where->along[1].count; j++)
            *next++ = outer[i] * where->whole.sizes[1] + inner[j];
    return place_by_points(where->whole, points);
}
