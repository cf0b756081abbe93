/* Centring and scaling the columns of a matrix, and the sums that tell by how much. */
#include "arrange.h"
#include "base.h"
#include "entries.h"
#include "formula.h"
#include "object.h"
#include "slab.h"

#include <math.h>

enum { MOST_MAPPED_BITS = 8 };

/* One double for each column, as a matrix of one row. */
static node *row_of(SEXP doubles, snug_device *device, snug_type type) {
    node *values = node_of_base(doubles, device, type, false);
    return node_reshape(values, matrix_shape(1, Rf_xlength(doubles)));
}

/* A reduction in f64 of the values less `centre`, which is NULL, one double, or one for each
 * column. `margin` is R's: 1 gives a double for each row, 2 for each column, and 0 one for all. */
static SEXP moment(SEXP object, SEXP name, SEXP margin, SEXP centre, SEXP na_rm) {
    node *x = node_of(object);
    const snug_expr *values = expr_in_f64(node_expr(x));
    if (!Rf_isNull(centre)) {
        node *shift = Rf_xlength(centre) == 1 ? node_literal(Rf_asReal(centre), REALSXP)
                                              : row_of(centre, x->device, SNUG_F64);
        shift->traits.compute = SNUG_F64;
        values = expr_of(SNUG_SUBTRACT, values, node_expr(shift), NULL);
    }
    const int axis = Rf_asInteger(margin) == 0 ? SNUG_ALL_AXES : Rf_asInteger(margin) - 1;
    const snug_reduce_options options = {.skip_missing = flag_argument(na_rm, "na.rm")};
    snug_expr *folded;
    CHECK(snug_expr_reduce(reduction_argument(name), values, axis, &options, &folded));
    return doubles_of_expr(keep_expr(folded), x->device);
}

/* ---- By a mapping ---- */

static bool is_by_columns(const snug_mapping *mapping, const snug_tensor *factors) {
    if (!factors || snug_tensor_count(factors) == 1) return true;
    return snug_tensor_layout(factors)->shape[ROW_AXIS] == 1 && mapping->group[COLUMN_AXIS] == 1 &&
           mapping->phase[COLUMN_AXIS] == 0 && llabs(mapping->step[COLUMN_AXIS] * 2 - 1) == 1;
}

static snug_mapping mapping_of(const node *x) {
    const snug_mapping *mapping = snug_tensor_mapping(x->tensor);
    return mapping ? *mapping : (snug_mapping){0};
}

static SEXP doubles_of(const snug_tensor *factors, double otherwise) {
    if (!factors) return Rf_ScalarReal(otherwise);
    return doubles_of_expr(expr_of_tensor(factors), device_of(factors));
}

/* The scale and the offset, each for all columns or for each. NULL unless the matrix is narrow
 * codes whose mapping, if any, another by columns can replace. */
static SEXP column_mapping(SEXP object) {
    const node *x = node_of(object);
    const snug_type_info *type = snug_type_describe(node_type(x));
    if (node_is_pending(x) || type->bits > MOST_MAPPED_BITS || type->block_length > 1)
        return R_NilValue;
    const snug_mapping mapping = mapping_of(x);
    if (mapping.has_fill || !is_by_columns(&mapping, mapping.scale) ||
        !is_by_columns(&mapping, mapping.offset))
        return R_NilValue;
    SEXP result = PROTECT(Rf_mkNamed(VECSXP, (const char *[]){"scale", "offset", ""}));
    SET_VECTOR_ELT(result, 0, doubles_of(mapping.scale, 1));
    SET_VECTOR_ELT(result, 1, doubles_of(mapping.offset, 0));
    UNPROTECT(1);
    return result;
}

/* What each bit pattern means before it is scaled. */
static const snug_tensor *table_of(const node *x, const snug_mapping *mapping) {
    if (mapping->table) return mapping->table;
    const int bits = snug_type_describe(node_type(x))->bits;
    snug_tensor *table = new_tensor(NULL, SNUG_UINT(bits), vector_shape(1 << bits), false), *next;
    for (int64_t code = 0; code < 1 << bits; code++) CHECK(snug_set_i64(table, &code, code));
    CHECK(snug_reinterpret(table, node_type(x), &next));
    table = keep_tensor(next);
    CHECK(snug_map(table, &(snug_mapping){.normalized = mapping->normalized}, &next));
    table = keep_tensor(next);
    CHECK(snug_convert(table, x->traits.compute, NULL, &next));
    return node_move(node_of_tensor(keep_tensor(next)), x->device)->tensor;
}

/* The same codes under another scale and offset for each column. The table marks them as exact, so
 * that `[<-` does not round a new value to a code. */
static SEXP map_columns(SEXP object, SEXP scale, SEXP offset) {
    const node *x = node_of(object);
    const snug_mapping before = mapping_of(x);
    const snug_mapping mapping = {.type = x->traits.compute,
                                  .has_missing = before.has_missing,
                                  .missing_code = before.missing_code,
                                  .table = table_of(x, &before),
                                  .scale = row_of(scale, x->device, x->traits.compute)->tensor,
                                  .offset = row_of(offset, x->device, x->traits.compute)->tensor,
                                  .group = {[COLUMN_AXIS] = 1}};
    snug_tensor *mapped;
    CHECK(snug_map(x->tensor, &mapping, &mapped));
    node *result = node_of_tensor(keep_tensor(mapped));
    return new_object_with_attributes(result, object, labels_of(object), object);
}

/* ---- By arithmetic ---- */

static node *sweep(snug_op op, node *x, SEXP doubles) {
    const traits known = {REALSXP, x->traits.compute, INFINITY, true};
    return node_pending(op, known, x, row_of(doubles, x->device, known.compute), NULL);
}

/* What each centre loses when it is rounded to f32. */
static SEXP rounding_of(SEXP centre) {
    SEXP lost = Rf_allocVector(REALSXP, Rf_xlength(centre));
    for (R_xlen_t i = 0; i < Rf_xlength(centre); i++) {
        const double exact = REAL_ELT(centre, i);
        REAL(lost)[i] = isfinite((float)exact) ? exact - (float)exact : 0;
    }
    return lost;
}

/* A pending (x - centre) / scale. Far from zero, f32 needs the centre in two parts. */
static SEXP sweep_columns(SEXP object, SEXP centre, SEXP scale) {
    node *x = sweep(SNUG_SUBTRACT, node_of(object), centre);
    if (x->traits.compute == SNUG_F32) {
        x = sweep(SNUG_SUBTRACT, x, PROTECT(rounding_of(centre)));
        UNPROTECT(1);
    }
    x = sweep(SNUG_DIVIDE, x, scale);
    node_limit_recipe(x);
    return new_object_with_attributes(x, object, labels_of(object), object);
}

const entry scale_entries[] = {{"moment", .five = moment},
                               {"column_mapping", .one = column_mapping},
                               {"map_columns", .three = map_columns},
                               {"sweep_columns", .three = sweep_columns},
                               {0}};
