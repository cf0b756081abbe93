/* %*%, crossprod() and tcrossprod(), by base R's rules. */
#include "arrange.h"
#include "base.h"
#include "distance.h"
#include "eigen.h"
#include "entries.h"
#include "object.h"
#include "slab.h"

#include <math.h>
#include <string.h>

enum { SLAB_BYTES = 8 << 20 };

/* ---- Multiplying nodes ---- */

/* target = left * t(right): both have the summed axis as their columns. They are one node if the
 * product is symmetric. */
typedef struct {
    node *left, *right;
    const snug_tensor *target;
    bool adds;       /* to what the target holds */
    bool wide_whole; /* the operands are integers, whose sums f32 might not hold */
} product;

/* The library multiplies bare integers exactly, in 64 bits that the widest could overflow. */
static bool needs_f64(const snug_tensor *tensor, bool wide_whole) {
    const snug_type_info *type = snug_type_describe(snug_tensor_layout(tensor)->type);
    const bool is_float = type->kind == SNUG_KIND_FLOAT || type->kind == SNUG_KIND_BLOCK;
    if (is_float || snug_tensor_mapping(tensor)) return wide_whole;
    return type->bits > 16;
}

static const snug_tensor *factor_of(node *x, bool wide_whole) {
    const snug_tensor *tensor = node_packed_briefly(x);
    if (!needs_f64(tensor, wide_whole)) return tensor;
    snug_mapping mapping = {0};
    if (snug_tensor_mapping(tensor)) mapping = *snug_tensor_mapping(tensor);
    mapping.type = SNUG_F64;
    snug_tensor *wide;
    CHECK(snug_map(tensor, &mapping, &wide));
    return keep_tensor(wide);
}

static void multiply_at_once(product job) {
    const snug_tensor *left = factor_of(job.left, job.wide_whole);
    const snug_tensor *right = job.right == job.left ? left : factor_of(job.right, job.wide_whole);
    const snug_matmul_options options = {
        .run = run_on(job.left->device), .transpose_a = true, .allow_partial = true};
    CHECK(snug_matmul_into(1, right, left, job.adds, (snug_tensor *)job.target, &options));
}

static bool is_too_large_to_compute(const node *x, const product *job) {
    return node_is_pending(x) && node_bytes(x) > SLAB_BYTES &&
           node_bytes(x) > (double)snug_tensor_bytes(job->target);
}

/* The share of a product that a slab of one operand, `cut`, takes part in. */
static product share_of(product job, const node *cut, slab part) {
    const bool is_symmetric = job.left == job.right;
    if (part.axis == COLUMN_AXIS) {
        job.left = node_slab(job.left, part);
        job.right = is_symmetric ? job.left : node_slab(job.right, part);
        job.adds |= part.first > 0;
    } else if (cut == job.left) {
        job.left = node_slab(job.left, part);
        job.target = tensor_slab(job.target, part);
    } else {
        job.right = node_slab(job.right, part);
        job.target = tensor_slab(job.target, (slab){COLUMN_AXIS, part.first, part.count});
    }
    return job;
}

/* Halves a large pending operand across its longer side until a part is small enough to compute.
 * NOLINTNEXTLINE(misc-no-recursion): each level halves the work */
static void multiply_in_slabs(product job) {
    const node *cut = is_too_large_to_compute(job.left, &job)    ? job.left
                      : is_too_large_to_compute(job.right, &job) ? job.right
                                                                 : NULL;
    if (!cut) {
        multiply_at_once(job);
        return;
    }
    const int axis = shape_rows(cut->shape) > shape_columns(cut->shape) ? ROW_AXIS : COLUMN_AXIS;
    const int64_t size = cut->shape.sizes[axis], half = size / 2 / SLAB_STEP * SLAB_STEP;
    const slab halves[] = {{axis, 0, half}, {axis, half, size - half}};
    for (int i = 0; i < 2; i++) {
        const size_t before = kept_count();
        multiply_in_slabs(share_of(job, cut, halves[i]));
        release_kept_since(before);
    }
}

/* ---- Base R's rules ---- */

typedef struct {
    SEXP value;
    bool is_turned; /* its columns are what is summed over, in place of its rows */
    shape shape;
    traits traits;
} operand;

static int64_t depth_of(const operand *x) {
    return x->is_turned ? shape_columns(x->shape) : shape_rows(x->shape);
}

/* Its other dimension, which the product keeps. */
static int64_t size_of(const operand *x) {
    return x->is_turned ? shape_rows(x->shape) : shape_columns(x->shape);
}

/* A vector lies along the summed axis or, if that has length 1, across it. */
static void stand_vector(operand *x, int64_t depth) {
    const int64_t length = shape_count(x->shape), across = depth == 1 ? length : 1;
    if (length > INT_MAX) FAIL("a vector in a product cannot be longer than %d", INT_MAX);
    x->shape = x->is_turned ? matrix_shape(across, length / across)
                            : matrix_shape(length / across, across);
}

/* Makes matrices of vectors. One that is to be transposed is less free than one that is not. */
static void stand_vectors(operand *x, operand *y) {
    const bool is_crossprod = !x->is_turned, is_tcrossprod = y->is_turned;
    const int64_t x_length = shape_count(x->shape), y_length = shape_count(y->shape);
    if (x->shape.rank == 1 && y->shape.rank == 1) {
        const bool is_outer = is_tcrossprod || x_length == 1;
        stand_vector(x, is_outer ? 1 : x_length);
        stand_vector(y, is_outer ? 1 : y_length);
    } else if (x->shape.rank == 1) {
        stand_vector(x, is_crossprod ? x_length : depth_of(y));
    } else if (y->shape.rank == 1) {
        stand_vector(y, !is_tcrossprod ? depth_of(x) : shape_rows(x->shape) == 1 ? y_length : 1);
    }
}

static SEXP labels_of_product(const operand *x, const operand *y) {
    const operand *sides[] = {x, y};
    SEXP labels = PROTECT(Rf_allocVector(VECSXP, 2)), titles = PROTECT(Rf_allocVector(STRSXP, 2));
    bool has_labels = false, has_titles = false;
    for (int i = 0; i < 2; i++) {
        SEXP given = labels_of(sides[i]->value);
        if (TYPEOF(given) != VECSXP) continue;
        const int kept_side = !sides[i]->is_turned;
        has_labels |= !Rf_isNull(VECTOR_ELT(given, kept_side));
        SET_VECTOR_ELT(labels, i, VECTOR_ELT(given, kept_side));
        SEXP given_titles = Rf_getAttrib(given, R_NamesSymbol);
        has_titles |= !Rf_isNull(given_titles);
        if (!Rf_isNull(given_titles))
            SET_STRING_ELT(titles, i, STRING_ELT(given_titles, kept_side));
    }
    if (has_titles) Rf_setAttrib(labels, R_NamesSymbol, titles);
    UNPROTECT(2);
    return has_labels ? labels : R_NilValue;
}

/* ---- Types ---- */

/* On the magnitude of the sums, if they are of integers; else infinite. */
static double bound_of_product(const operand *x, const operand *y) {
    if (x->traits.mode == REALSXP || y->traits.mode == REALSXP) return INFINITY;
    return x->traits.bound * y->traits.bound * (double)depth_of(x);
}

static bool calls_for_f64(const operand *x) {
    return is_snug(x->value) && x->traits.compute == SNUG_F64;
}

static node *operand_node(const operand *x, snug_device *device, snug_type compute) {
    node *values = is_snug(x->value) ? node_of(x->value) : NULL;
    if (values) node_expr(values); /* counts as a reading, after which it may be stored */
    values = values ? node_move(values, device) : node_of_base(x->value, device, compute, false);
    if (values->shape.rank == 1) return node_reshape(values, matrix_shape(size_of(x), depth_of(x)));
    return x->is_turned ? values : node_transpose(values);
}

static snug_device *device_of_operand(const operand *x) {
    return is_snug(x->value) ? node_of(x->value)->device : NULL;
}

static node *multiply_operands(const operand *x, const operand *y, bool in_f64) {
    const double bound = bound_of_product(x, y);
    product job = {.wide_whole = isfinite(bound) && float_for_bound(bound) == SNUG_F64};
    const bool is_wide = in_f64 || job.wide_whole || calls_for_f64(x) || calls_for_f64(y);
    const snug_type compute = is_wide ? SNUG_F64 : SNUG_F32;
    snug_device *device = common_device(device_of_operand(x), device_of_operand(y));
    const bool is_symmetric = x->value == y->value && x->is_turned == y->is_turned;
    job.left = operand_node(x, device, compute);
    job.right = is_symmetric ? job.left : operand_node(y, device, compute);
    const shape extent = matrix_shape(shape_rows(job.left->shape), shape_rows(job.right->shape));
    job.target = new_tensor(device, compute, extent, false);
    multiply_in_slabs(job);
    return node_of_tensor(job.target);
}

/* gpuRcuda's integer matrices have integer products. */
static node *as_integers(node *x, double bound) {
    const traits known = {INTSXP, x->traits.compute, bound, true};
    node *whole = node_pending(SNUG_ADD, known, x, node_literal(0, INTSXP), NULL);
    if (node_force_counting(whole) > 0) WARN("NAs produced by integer overflow");
    whole->traits.compute = SNUG_F64;
    return whole;
}

/* ---- The entry ---- */

static bool read_operand(SEXP value, bool is_turned, operand *x) {
    if (!is_snug(value) && !is_plain_numbers(value)) return false;
    *x = (operand){value, is_turned, shape_of(value), traits_of(value)};
    return shape_count(x->shape) > 0;
}

static bool is_matrix_by_base_vector(const operand *x, const operand *y) {
    return x->shape.rank == 2 && y->shape.rank == 1 && !is_snug(y->value);
}

static SEXP base_matrix(node *x, SEXP labels) {
    SEXP values = PROTECT(base_of_node(x)), dim = PROTECT(Rf_allocVector(INTSXP, 2));
    INTEGER(dim)[0] = (int)shape_rows(x->shape);
    INTEGER(dim)[1] = (int)shape_columns(x->shape);
    Rf_setAttrib(values, R_DimSymbol, dim);
    Rf_setAttrib(values, R_DimNamesSymbol, labels);
    UNPROTECT(2);
    return values;
}

/* Gives NULL where base R must do the work. A product that is to be a base matrix takes its base
 * operand unrounded, and `as_base` asks for one. */
static SEXP multiply(SEXP name, SEXP first, SEXP second, SEXP as_base) {
    SEXP family = is_gpurcuda(first) ? first : is_gpurcuda(second) ? second : R_NilValue;
    const char *function = string_argument(name, "function");
    operand x, y;
    if (!read_operand(first, strcmp(function, "crossprod") != 0, &x) ||
        !read_operand(second, strcmp(function, "tcrossprod") == 0, &y))
        return R_NilValue;
    const bool has_base_vector =
        is_matrix_by_base_vector(&x, &y) || is_matrix_by_base_vector(&y, &x);
    stand_vectors(&x, &y);
    if (depth_of(&x) != depth_of(&y))
        FAIL("non-conformable arguments to %s: %lld x %lld and %lld x %lld", function,
             (long long)shape_rows(x.shape), (long long)shape_columns(x.shape),
             (long long)shape_rows(y.shape), (long long)shape_columns(y.shape));
    const bool is_single = size_of(&x) == 1 && size_of(&y) == 1;
    const bool is_base =
        Rf_asLogical(as_base) || (Rf_isNull(family) && (has_base_vector || is_single));

    node *result = multiply_operands(&x, &y, is_base);
    const double bound = bound_of_product(&x, &y);
    if (!is_base && !Rf_isNull(family) && isfinite(bound)) result = as_integers(result, bound);
    SEXP labels = PROTECT(labels_of_product(&x, &y));
    SEXP object = is_base ? base_matrix(result, labels) : new_object(result, family, labels);
    UNPROTECT(1);
    return object;
}

const entry multiply_entries[] = {{"multiply", .four = multiply},
                                  {"distances_within", .three = distances_within},
                                  {"distances_between", .four = distances_between},
                                  {"symmetric_eigen", .one = symmetric_eigen},
                                  {0}};
