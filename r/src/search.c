/* snug_knn() and the changing index. R has checked the arguments that are not snug's to check. */
#include "arrange.h"
#include "base.h"
#include "entries.h"
#include "fields.h"
#include "object.h"

#include <math.h>
#include <stdio.h>

/* The library numbers rows and coordinates from 0, and R from 1. */
static snug_status counted_from_one(snug_status status) {
    if (status == SNUG_OK || status == SNUG_CANCELLED) return status;
    static const char *const counted[] = {"row ", "query ", "weight ", "period "};
    const char *text = snug_error();
    for (size_t i = 0; i < sizeof counted / sizeof *counted; i++) {
        const size_t length = strlen(counted[i]);
        if (strncmp(text, counted[i], length) != 0) continue;
        char *rest;
        const long long number = strtoll(text + length, &rest, 10);
        if (rest > text + length) FAIL("%s%lld%s", counted[i], number + 1, rest);
    }
    return status;
}

static double number_or(SEXP options, const char *name, double otherwise) {
    return Rf_isNull(field(options, name)) ? otherwise : Rf_asReal(field(options, name));
}

static const snug_tensor *converted(const snug_tensor *tensor, snug_type type) {
    make_room(NULL, (double)snug_tensor_count(tensor) * snug_type_describe(type)->bits / 8);
    snug_tensor *copy;
    CHECK(snug_convert(tensor, type, &(snug_convert_options){.run = run_on(NULL)}, &copy));
    return keep_tensor(copy);
}

/* ---- Operands ---- */

static bool holds(const snug_type_info *type, SEXP numbers) {
    const bool is_double = TYPEOF(numbers) == REALSXP;
    const double *doubles = is_double ? REAL_RO(numbers) : NULL;
    const int *integers = is_double                   ? NULL
                          : TYPEOF(numbers) == LGLSXP ? LOGICAL_RO(numbers)
                                                      : INTEGER_RO(numbers);
    const double lowest = fmax(type->lowest, -INT_MAX), highest = fmin(type->highest, 0x1p53);
    for (R_xlen_t i = 0, count = Rf_xlength(numbers); i < count; i++) {
        const double value = is_double ? doubles[i] : integers[i];
        if (!(value >= lowest && value <= highest) || value != (double)(int64_t)value) return false;
    }
    return true;
}

/* The type for a base operand, if that holds it exactly. Small integers are searched much faster,
 * and hamming needs the same type on both sides. */
static snug_type narrow_type(snug_metric metric, SEXP base, SEXP queries) {
    if (metric > SNUG_HAMMING) return SNUG_NO_TYPE;
    if (!is_snug(base) && !is_snug(queries)) {
        const snug_type_info *bytes = snug_type_describe(SNUG_U8);
        if (holds(bytes, queries) && holds(bytes, base)) return SNUG_U8;
        return metric == SNUG_HAMMING ? SNUG_I32 : SNUG_NO_TYPE;
    }
    const snug_type type = node_type(node_of(is_snug(base) ? base : queries));
    const snug_type_info *info = snug_type_describe(type);
    if (info->kind == SNUG_KIND_FLOAT || info->kind == SNUG_KIND_BLOCK) return SNUG_NO_TYPE;
    return info->bits <= 8 || metric == SNUG_HAMMING ? type : SNUG_NO_TYPE;
}

/* A matrix as [rows, columns]. What is on the host stays there, since a GPU can be sent it. */
static const snug_tensor *rows_of(SEXP matrix, snug_device *device, snug_type narrow) {
    if (!is_snug(matrix)) {
        const snug_tensor *rows = transpose_tensor(borrow_base(matrix));
        const bool fits = narrow != SNUG_NO_TYPE && holds(snug_type_describe(narrow), matrix);
        return fits ? converted(rows, narrow) : rows;
    }
    node *x = node_of(matrix);
    if (x->device) x = node_move(x, device);
    /* A table would hide the codes of integers, which hamming compares. */
    return transpose_tensor(x->traits.mode == REALSXP ? node_packed(x) : node_force(x));
}

static snug_device *device_for(SEXP options, SEXP base, SEXP queries) {
    if (!Rf_isNull(field(options, "device"))) return device_argument(field(options, "device"));
    return common_device(is_snug(base) ? node_of(base)->device : NULL,
                         is_snug(queries) ? node_of(queries)->device : NULL);
}

static snug_metric metric_of(SEXP options) {
    snug_metric metric;
    CHECK(snug_metric_find(string_argument(field(options, "metric"), "metric"), &metric));
    return metric;
}

static const double *per_coordinate(SEXP options, const char *name, int64_t dimensions) {
    SEXP values = field(options, name);
    if (Rf_isNull(values)) return NULL;
    if (TYPEOF(values) != REALSXP || Rf_xlength(values) != dimensions)
        FAIL("'%s' needs a number for each of the %lld columns", name, (long long)dimensions);
    return REAL_RO(values);
}

static snug_index_options index_options(SEXP given, int64_t dimensions) {
    const double turn_radius = number_or(given, "turn_radius", 1);
    if (turn_radius == 0) FAIL("the turn radius is 0, but must be finite and above 0");
    return (snug_index_options){.metric = metric_of(given),
                                .has_weight = true,
                                .weight = number_or(given, "weight", 1),
                                .turn_radius = turn_radius,
                                .dimensions = dimensions,
                                .weights = per_coordinate(given, "weights", dimensions),
                                .periods = per_coordinate(given, "periods", dimensions)};
}

/* ---- Results ---- */

/* Query q has the entries from starts[q] up to starts[q + 1], or else `width` of them. */
typedef struct {
    int64_t queries, width;
    const int64_t *starts, *indices;
    const double *distances;
} neighbours;

static const void *on_host(snug_tensor *result) {
    snug_tensor *moved;
    CHECK(snug_move(result, NULL, &moved));
    return snug_tensor_data(keep_tensor(moved));
}

/* Neighbours beyond the radius are left out, if there is one. */
static SEXP matrices_of(neighbours found, double radius, bool largest_is_nearest) {
    for (int64_t q = 0; found.starts && q < found.queries; q++)
        if (found.starts[q + 1] - found.starts[q] > found.width)
            found.width = found.starts[q + 1] - found.starts[q];
    const int rows = (int)found.queries, columns = (int)found.width;
    SEXP result = PROTECT(Rf_mkNamed(VECSXP, (const char *[]){"index", "distance", ""}));
    int *index = INTEGER(SET_VECTOR_ELT(result, 0, Rf_allocMatrix(INTSXP, rows, columns)));
    double *distance = REAL(SET_VECTOR_ELT(result, 1, Rf_allocMatrix(REALSXP, rows, columns)));
    for (int64_t q = 0; q < rows; q++) {
        const int64_t start = found.starts ? found.starts[q] : q * columns;
        const int64_t end = found.starts ? found.starts[q + 1] : start + columns;
        for (int64_t at = start, to = q; at < start + columns; at++, to += rows) {
            const bool is_kept =
                at < end && found.indices[at] >= 0 &&
                !(largest_is_nearest ? found.distances[at] < radius : found.distances[at] > radius);
            index[to] = is_kept ? (int)found.indices[at] + 1 : NA_INTEGER;
            distance[to] = is_kept ? found.distances[at] : NA_REAL;
        }
    }
    UNPROTECT(1);
    return result;
}

static snug_direction direction_of(SEXP request) {
    if (Rf_isNull(field(request, "direction"))) return SNUG_AS_INDEXED;
    const char *name = string_argument(field(request, "direction"), "direction");
    return strcmp(name, "to") == 0 ? SNUG_TO_QUERY : SNUG_FROM_QUERY;
}

static SEXP search(const snug_index *index, const snug_tensor *queries, SEXP request,
                   snug_device *device) {
    SEXP mask = field(request, "mask"), candidates = field(request, "candidates");
    const snug_search_options options = {.run = run_on(device),
                                         .mask = Rf_isNull(mask) ? NULL : borrow_base(mask),
                                         .first_rows = (int64_t)number_or(request, "first", 0),
                                         .has_first_rows = !Rf_isNull(field(request, "first")),
                                         .direction = direction_of(request)};
    const int64_t k = (int64_t)number_or(request, "k", -1);
    const double radius = number_or(request, "radius", NAN);
    const snug_tensor *among =
        Rf_isNull(candidates) ? NULL : transpose_tensor(borrow_base(candidates));
    snug_tensor *starts = NULL, *indices, *distances;
    CHECK(counted_from_one(
        among ? snug_index_rerank(index, queries, among, k, &options, &indices, &distances)
        : k >= 0
            ? snug_index_nearest(index, queries, k, &options, &indices, &distances)
            : snug_index_within(index, queries, radius, &options, &starts, &indices, &distances)));
    keep_tensor(starts), keep_tensor(indices), keep_tensor(distances);
    const neighbours found = {.queries = snug_tensor_layout(queries)->shape[0],
                              .width = starts ? 0 : k,
                              .starts = starts ? on_host(starts) : NULL,
                              .indices = on_host(indices),
                              .distances = on_host(distances)};
    return matrices_of(found, radius, metric_of(request) == SNUG_DOT);
}

/* ---- A search of a matrix ---- */

static void release_index(void *index) { snug_index_release(index); }

static SEXP search_matrix(SEXP base, SEXP queries, SEXP request) {
    const snug_index_options options = index_options(request, shape_columns(shape_of(base)));
    snug_device *device = device_for(request, base, queries);
    const snug_type narrow = narrow_type(options.metric, base, queries);
    const snug_tensor *rows = rows_of(base, device, narrow);
    snug_index *index;
    CHECK(counted_from_one(snug_index_new(rows, &options, &index)));
    keep(index, release_index);
    return search(index, rows_of(queries, device, narrow), request, device);
}

/* ---- The changing index ---- */

static void finalise_index(SEXP pointer) {
    snug_index_release(R_ExternalPtrAddr(pointer));
    R_ClearExternalPtr(pointer);
}

static SEXP is_live_index(SEXP pointer) {
    return Rf_ScalarLogical(TYPEOF(pointer) == EXTPTRSXP && R_ExternalPtrAddr(pointer) &&
                            R_ExternalPtrTag(pointer) == Rf_install("snug_index"));
}

static snug_index *index_at(SEXP pointer) {
    if (!Rf_asLogical(is_live_index(pointer))) FAIL("this snug index has a dead pointer");
    return R_ExternalPtrAddr(pointer);
}

static SEXP new_index(SEXP given) {
    snug_index_options options = index_options(given, (int64_t)number_or(given, "columns", 0));
    options.type = type_argument(field(given, "type"));
    options.device = device_argument(field(given, "device"));
    SEXP pointer = PROTECT(R_MakeExternalPtr(NULL, Rf_install("snug_index"), R_NilValue));
    R_RegisterCFinalizer(pointer, finalise_index);
    snug_index *index;
    CHECK(counted_from_one(snug_index_new(NULL, &options, &index)));
    R_SetExternalPtrAddr(pointer, index);
    UNPROTECT(1);
    return pointer;
}

/* `rows` is a base matrix of doubles. Either all of them go in, or none. */
static SEXP insert_rows(SEXP pointer, SEXP rows, SEXP given) {
    snug_index *index = index_at(pointer);
    if (Rf_nrows(rows) == 1 && Rf_ncols(rows) == snug_index_dimensions(index)) {
        CHECK(counted_from_one(snug_index_insert(index, REAL_RO(rows), NULL)));
        return R_NilValue;
    }
    const snug_tensor *copy =
        converted(transpose_tensor(borrow_base(rows)), type_argument(field(given, "type")));
    snug_tensor *moved;
    CHECK(snug_move(copy, device_argument(field(given, "device")), &moved));
    keep_tensor(moved);
    CHECK(counted_from_one(snug_index_append(index, moved)));
    return R_NilValue;
}

/* The numbers are distinct integers, from 1. */
static SEXP remove_rows(SEXP pointer, SEXP numbers) {
    snug_index *index = index_at(pointer);
    for (R_xlen_t i = 0; i < Rf_xlength(numbers); i++)
        if (!snug_index_contains(index, (int64_t)INTEGER_ELT(numbers, i) - 1))
            FAIL("the index has no row %d", INTEGER_ELT(numbers, i));
    for (R_xlen_t i = 0; i < Rf_xlength(numbers); i++)
        CHECK(snug_index_remove(index, INTEGER_ELT(numbers, i) - 1));
    return R_NilValue;
}

/* The numbers given out, and the rows that remain. */
static SEXP count_rows(SEXP pointer) {
    const snug_index *index = index_at(pointer);
    SEXP counts = Rf_allocVector(INTSXP, 2);
    INTEGER(counts)[0] = (int)snug_index_rows(index);
    INTEGER(counts)[1] = (int)snug_index_count(index);
    return counts;
}

static SEXP search_index(SEXP pointer, SEXP queries, SEXP request) {
    snug_device *device = device_argument(field(request, "device"));
    return search(index_at(pointer), rows_of(queries, device, SNUG_NO_TYPE), request, device);
}

const entry search_entries[] = {
    {"search_matrix", .three = search_matrix}, {"new_index", .one = new_index},
    {"is_live_index", .one = is_live_index},   {"insert_rows", .three = insert_rows},
    {"remove_rows", .two = remove_rows},       {"count_rows", .one = count_rows},
    {"search_index", .three = search_index},   {0}};
