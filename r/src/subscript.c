/* `[` and which(), once R has turned each subscript into positions or a mask. */
#include "arrange.h"
#include "base.h"
#include "entries.h"
#include "object.h"
#include "subscript_place.h"

static SEXP check_positions(SEXP values, SEXP size) {
    return Rf_ScalarLogical(!Rf_isObject(values) && !Rf_isArray(values) &&
                            are_positions(values, (int64_t)Rf_asReal(size)));
}

/* As a base vector without attributes. */
static SEXP take_values(SEXP object, SEXP subscripts) {
    node *x = node_of(object);
    const place where = place_in(x, subscripts);
    if (shape_count(where.part) == 0) return Rf_allocVector(x->traits.mode, 0);
    return base_of_node(node_take(x, &where));
}

/* The subscripts choose one element at least. */
static SEXP take(SEXP object, SEXP subscripts, SEXP labels) {
    node *x = node_of(object);
    const place where = place_in(x, subscripts);
    return new_object(node_take(x, &where), object, labels);
}

/* The commonest forms, without the cost of R's checks. NULL for any other. */
static SEXP take_if_plain(SEXP object, SEXP subscripts) {
    const shape whole = node_of(object)->shape;
    const double count = Rf_isNull(labels_of(object)) ? plain_count(whole, subscripts) : 0;
    if (count == 1) return take_values(object, subscripts);
    return count > 1 && whole.rank == 1 ? take(object, subscripts, R_NilValue) : R_NilValue;
}

static SEXP which_true(SEXP object) {
    node *x = node_of(object);
    const snug_tensor *mask = mask_tensor(x);
    snug_tensor *found;
    CHECK(snug_which(mask, &(snug_convert_options){.run = run_on(x->device)}, &found));
    const SEXPTYPE mode = shape_count(x->shape) > INT_MAX ? REALSXP : INTSXP;
    node *from_zero = node_stored(keep_tensor(found), (traits){mode, SNUG_F64, R_PosInf, false});
    if (snug_tensor_count(found) == 0) return Rf_allocVector(mode, 0);
    node *one = node_literal(1, INTSXP);
    return base_of_node(node_pending(SNUG_ADD, from_zero->traits, from_zero, one, NULL));
}

/* As rep_len() does. Neither length is 0. */
static SEXP recycle(SEXP object, SEXP length) {
    const shape extent = vector_shape((int64_t)Rf_asReal(length));
    return new_object(node_recycle(node_of(object), extent), object, R_NilValue);
}

/* The copy has an address of its own, so that it is no alias of the object. */
static SEXP relabel(SEXP object, SEXP labels) {
    return new_object_with_attributes(node_of(object), object, labels, object);
}

const entry subscript_entries[] = {{"are_positions", .two = check_positions},
                                   {"take_values", .two = take_values},
                                   {"take", .three = take},
                                   {"take_if_plain", .two = take_if_plain},
                                   {"which", .one = which_true},
                                   {"recycle", .two = recycle},
                                   {"relabel", .two = relabel},
                                   {0}};
