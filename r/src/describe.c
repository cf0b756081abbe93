/* What R asks about an object, and the changes that touch none of its values. */
#include "arrange.h"
#include "base.h"
#include "entries.h"
#include "object.h"

static SEXP is_snug_object(SEXP value) { return Rf_ScalarLogical(is_snug(value)); }

static SEXP is_gpurcuda_object(SEXP value) { return Rf_ScalarLogical(is_gpurcuda(value)); }

static SEXP is_plain(SEXP value) { return Rf_ScalarLogical(is_plain_numbers(value)); }

static SEXP length_of(SEXP object) {
    const int64_t count = shape_count(node_of(object)->shape);
    return count <= INT_MAX ? Rf_ScalarInteger((int)count) : Rf_ScalarReal((double)count);
}

static SEXP dim_of(SEXP object) {
    const shape extent = node_of(object)->shape;
    if (extent.rank != 2) return R_NilValue;
    SEXP dim = Rf_allocVector(INTSXP, 2);
    INTEGER(dim)[0] = (int)shape_rows(extent);
    INTEGER(dim)[1] = (int)shape_columns(extent);
    return dim;
}

static SEXP mode_of(SEXP object) { return Rf_mkString(Rf_type2char(node_of(object)->traits.mode)); }

static SEXP type_of(SEXP object) {
    const node *x = node_of(object);
    return Rf_mkString(
        snug_type_describe(x->traits.mode == LGLSXP ? SNUG_BOOL : node_type(x))->name);
}

static SEXP compute_type_of(SEXP object) {
    return Rf_mkString(snug_type_describe(node_of(object)->traits.compute)->name);
}

static SEXP device_name_of(SEXP object) {
    return Rf_mkString(snug_device_describe(node_of(object)->device)->name);
}

static SEXP is_pending(SEXP object) { return Rf_ScalarLogical(node_is_pending(node_of(object))); }

static SEXP may_be_na(SEXP object) { return Rf_ScalarLogical(node_of(object)->traits.may_be_na); }

/* A pending object takes its operands' bytes. If its values would take no more, they are stored. */
static SEXP bytes_of(SEXP object) {
    node *x = node_of(object);
    if (node_bytes(x) <= node_recipe_size(x).bytes) node_force(x);
    return Rf_ScalarReal(node_recipe_size(x).bytes);
}

static SEXP live_bytes(SEXP device) {
    return Rf_ScalarReal((double)snug_device_live_bytes(device_argument(device)));
}

static SEXP values_of(SEXP object) { return base_of_node(node_of(object)); }

static SEXP force(SEXP object) {
    node *x = node_of(object);
    node_force(x);
    CHECK(snug_device_wait(x->device));
    return object;
}

/* `dim` is NULL or two integers, whose product is the length. The result has no labels. */
static SEXP reshape(SEXP object, SEXP dim) {
    node *x = node_of(object);
    const shape extent = Rf_isNull(dim) ? vector_shape(shape_count(x->shape))
                                        : matrix_shape(INTEGER_ELT(dim, 0), INTEGER_ELT(dim, 1));
    return new_object_with_attributes(node_reshape(x, extent), object, R_NilValue, object);
}

static SEXP transpose(SEXP object, SEXP labels) {
    node *x = node_of(object);
    x = x->shape.rank == 2 ? node_transpose(x)
                           : node_reshape(x, matrix_shape(1, shape_count(x->shape)));
    return new_object_with_attributes(x, object, labels, object);
}

/* The mode is that of `example`, and is no narrower than the object's. */
static SEXP widen_mode(SEXP object, SEXP example) {
    node *x = node_as_mode(node_of(object), TYPEOF(example));
    return new_object_with_attributes(x, object, labels_of(object), object);
}

/* The same values, in the family of classes that `like` has. */
static SEXP rewrap(SEXP object, SEXP like) {
    return new_object_with_attributes(node_of(object), like, labels_of(object), object);
}

static SEXP list_devices(SEXP unused) {
    (void)unused;
    int count = 0;
    while (snug_device_list(count)) count++;
    SEXP columns =
        PROTECT(Rf_mkNamed(VECSXP, (const char *[]){"name", "available", "description", ""}));
    SEXP names = SET_VECTOR_ELT(columns, 0, Rf_allocVector(STRSXP, count));
    SEXP available = SET_VECTOR_ELT(columns, 1, Rf_allocVector(LGLSXP, count));
    SEXP descriptions = SET_VECTOR_ELT(columns, 2, Rf_allocVector(STRSXP, count));
    for (int i = 0; i < count; i++) {
        const snug_device_info *info = snug_device_list(i);
        SET_STRING_ELT(names, i, Rf_mkChar(info->name));
        LOGICAL(available)[i] = info->available;
        SET_STRING_ELT(descriptions, i, Rf_mkChar(info->description));
    }
    UNPROTECT(1);
    return columns;
}

const entry describe_entries[] = {
    {"is_snug", .one = is_snug_object},
    {"is_gpurcuda", .one = is_gpurcuda_object},
    {"is_plain", .one = is_plain},
    {"length", .one = length_of},
    {"dim", .one = dim_of},
    {"mode", .one = mode_of},
    {"type", .one = type_of},
    {"compute_type", .one = compute_type_of},
    {"device", .one = device_name_of},
    {"is_pending", .one = is_pending},
    {"may_be_na", .one = may_be_na},
    {"bytes", .one = bytes_of},
    {"live_bytes", .one = live_bytes},
    {"values", .one = values_of},
    {"force", .one = force},
    {"reshape", .two = reshape},
    {"transpose", .two = transpose},
    {"widen_mode", .two = widen_mode},
    {"rewrap", .two = rewrap},
    {"devices", .one = list_devices},
    {0},
};
