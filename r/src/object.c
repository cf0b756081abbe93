#include "object.h"

#include "entries.h"
#include "serialise.h"
#include "sharing.h"

/* The order of the prototypes that R gives: plain, then each family's three types. Each is a vector
 * and then a matrix. */
enum { KINDS = 2, FAMILY_TYPES = 3, FAMILIES = 2 };
enum { FAMILY_SIZE = KINDS * FAMILY_TYPES, PROTOTYPES = KINDS + FAMILIES * FAMILY_SIZE };

static SEXP address_symbol, labels_symbol, tag_symbol, prototypes;

void object_setup(void) {
    address_symbol = Rf_install("address");
    labels_symbol = Rf_install("labels");
    tag_symbol = Rf_install("snug");
    prototypes = Rf_allocVector(VECSXP, PROTOTYPES);
    R_PreserveObject(prototypes);
}

static SEXP set_prototypes(SEXP given) {
    for (int i = 0; i < PROTOTYPES; i++) SET_VECTOR_ELT(prototypes, i, VECTOR_ELT(given, i));
    return R_NilValue;
}

/* ---- Addresses ---- */

static void finalise(SEXP address) {
    node_release(R_ExternalPtrAddr(address));
    R_ClearExternalPtr(address);
}

void point_at(SEXP address, node *x) {
    node *before = R_ExternalPtrAddr(address);
    if (!before) R_RegisterCFinalizer(address, finalise);
    R_SetExternalPtrAddr(address, node_retain(x));
    node_release(before);
}

node *node_at(SEXP address) {
    if (R_ExternalPtrTag(address) != tag_symbol)
        FAIL("this snug object has a dead pointer: it was not made by snug() or its kin");
    if (!R_ExternalPtrAddr(address)) point_at(address, restore_node(address));
    return node_to_read(R_ExternalPtrAddr(address));
}

static SEXP new_address(node *x) {
    SEXP address = PROTECT(R_MakeExternalPtr(NULL, tag_symbol, R_NilValue));
    make_serialisable(address);
    point_at(address, x);
    UNPROTECT(1);
    return address;
}

/* ---- Objects ---- */

bool is_snug(SEXP value) {
    return TYPEOF(value) == S4SXP && TYPEOF(Rf_getAttrib(value, address_symbol)) == EXTPTRSXP &&
           R_has_slot(value, labels_symbol);
}

SEXP address_of(SEXP object) {
    if (!is_snug(object))
        FAIL("a snug vector or matrix is needed, not %s", Rf_type2char(TYPEOF(object)));
    return Rf_getAttrib(object, address_symbol);
}

node *node_of(SEXP object) { return node_at(address_of(object)); }

SEXP labels_of(SEXP value) {
    if (!is_snug(value))
        return Rf_getAttrib(value, Rf_isMatrix(value) ? R_DimNamesSymbol : R_NamesSymbol);
    SEXP labels = R_do_slot(value, labels_symbol);
    const bool are_dimnames = TYPEOF(labels) == VECSXP && Rf_xlength(labels) == 2;
    if (!Rf_isNull(labels) && !Rf_isString(labels) && !are_dimnames)
        FAIL("a snug object's attribute 'labels' must hold its names or its dimnames");
    return labels;
}

static SEXP class_name(SEXP object) { return STRING_ELT(Rf_getAttrib(object, R_ClassSymbol), 0); }

/* From 0, or -1 for none of gpuRcuda's. */
static int family_of(SEXP like) {
    if (!is_snug(like)) return -1;
    SEXP name = class_name(like);
    for (int i = 0; i < PROTOTYPES; i++)
        if (name == class_name(VECTOR_ELT(prototypes, i)))
            return i < KINDS ? -1 : (i - KINDS) / FAMILY_SIZE;
    /* A user's own subclass. Asking R is slow. */
    static const char *families[] = {"cudaVector", "cudaMatrix", "nvVector", "nvMatrix", ""};
    const int found = R_check_class_etc(like, families);
    return found < 0 ? -1 : found / KINDS;
}

bool is_gpurcuda(SEXP value) { return family_of(value) >= 0; }

static SEXP prototype_for(const node *x, SEXP like) {
    const int kind = x->shape.rank - 1, family = family_of(like);
    if (family < 0 || x->traits.mode == LGLSXP) return VECTOR_ELT(prototypes, kind);
    const int type = x->traits.mode == INTSXP ? 0 : x->traits.compute == SNUG_F32 ? 1 : 2;
    return VECTOR_ELT(prototypes, KINDS + family * FAMILY_SIZE + type * KINDS + kind);
}

SEXP new_object_with_attributes(node *x, SEXP like, SEXP labels, SEXP from) {
    PROTECT(labels);
    SEXP prototype = prototype_for(x, like), object = PROTECT(Rf_shallow_duplicate(prototype));
    if (is_snug(from)) {
        Rf_copyMostAttrib(from, object);
        Rf_setAttrib(object, R_ClassSymbol, Rf_getAttrib(prototype, R_ClassSymbol));
    }
    R_do_slot_assign(object, labels_symbol, labels);
    R_do_slot_assign(object, address_symbol, PROTECT(new_address(x)));
    UNPROTECT(3);
    return object;
}

SEXP new_object(node *x, SEXP like, SEXP labels) {
    return new_object_with_attributes(x, like, labels, R_NilValue);
}

const entry object_entries[] = {{"set_prototypes", .one = set_prototypes}, {0}};
