/* R saves an external pointer's protected field, but not its address. So that field holds a
 * carrier: an empty ALTREP vector, which R asks for its state. While the address is live, the
 * carrier's data1 is that address. Once it has been read back, its data2 is the state, until the
 * object is first used.
 *
 * The state is list(version, device, nodes). Each node follows its operands, and the last is the
 * object's. A pending object that is larger than its operands is thus saved without expanding. */
#include "serialise.h"

#include "arrange.h"
#include "object.h"
#include "serialise_tensor.h"
#include "sharing.h"

#include <R_ext/Altrep.h>

enum { FORMAT_VERSION = 1, MOST_NODES = 1000 };

static R_altrep_class_t carrier_class;

/* ---- Saving ---- */

typedef struct {
    node *nodes[MOST_NODES];
    int count;
} node_list;

/* From 1, or 0 if it is not there. */
static int number_in(const node_list *list, const node *x) {
    for (int i = 0; i < list->count; i++)
        if (list->nodes[i] == x) return i + 1;
    return 0;
}

/* NOLINTNEXTLINE(misc-no-recursion): recipes are kept small */
static void list_nodes(node *x, node_list *list) {
    if (number_in(list, x) > 0) return;
    node_restore(x);
    for (int i = 0; i < MOST_OPERANDS && x->operands[i]; i++) list_nodes(x->operands[i], list);
    if (list->count == MOST_NODES) FAIL("too much is pending to save: call snug_compute() first");
    list->nodes[list->count++] = keep_node(node_retain(x));
}

static SEXP save_operation(const node *x, const node_list *list) {
    int count = 0;
    while (count < MOST_OPERANDS && x->operands[count]) count++;
    SEXP saved = PROTECT(Rf_mkNamed(VECSXP, (const char *[]){"op", "operands", ""}));
    SET_VECTOR_ELT(saved, 0, Rf_ScalarInteger((int)x->op));
    SEXP operands = SET_VECTOR_ELT(saved, 1, Rf_allocVector(INTSXP, count));
    for (int i = 0; i < count; i++) INTEGER(operands)[i] = number_in(list, x->operands[i]);
    UNPROTECT(1);
    return saved;
}

static SEXP save_node(const node *x, const node_list *list) {
    const char *kind = x->tensor ? "tensor" : node_is_pending(x) ? "operation" : "literal";
    SEXP saved = PROTECT(
        Rf_mkNamed(VECSXP, (const char *[]){"mode", "compute", "bound", "may_be_na", kind, ""}));
    SET_VECTOR_ELT(saved, 0, Rf_mkString(Rf_type2char(x->traits.mode)));
    SET_VECTOR_ELT(saved, 1, Rf_mkString(snug_type_describe(x->traits.compute)->name));
    SET_VECTOR_ELT(saved, 2, Rf_ScalarReal(x->traits.bound));
    SET_VECTOR_ELT(saved, 3, Rf_ScalarLogical(x->traits.may_be_na));
    SET_VECTOR_ELT(saved, 4,
                   x->tensor            ? save_tensor(x->tensor)
                   : node_is_pending(x) ? save_operation(x, list)
                                        : Rf_ScalarReal(x->literal));
    UNPROTECT(1);
    return saved;
}

static SEXP save_state(void *address) {
    node *x = node_at(address);
    if (node_bytes(x) <= node_recipe_size(x).bytes) node_force(x);
    node_list list = {.count = 0};
    list_nodes(x, &list);
    SEXP state = PROTECT(Rf_mkNamed(VECSXP, (const char *[]){"version", "device", "nodes", ""}));
    SET_VECTOR_ELT(state, 0, Rf_ScalarInteger(FORMAT_VERSION));
    SET_VECTOR_ELT(state, 1, Rf_mkString(snug_device_describe(x->device)->name));
    SEXP nodes = SET_VECTOR_ELT(state, 2, Rf_allocVector(VECSXP, list.count));
    for (int i = 0; i < list.count; i++) SET_VECTOR_ELT(nodes, i, save_node(list.nodes[i], &list));
    UNPROTECT(1);
    return state;
}

/* ---- Restoring ---- */

static traits restore_traits(SEXP saved) {
    const traits known = {.mode = Rf_str2type(saved_string(saved, "mode")),
                          .compute = saved_type(saved, "compute"),
                          .bound = REAL_ELT(saved_field(saved, "bound", REALSXP, 1), 0),
                          .may_be_na = saved_flag(saved, "may_be_na")};
    if (known.mode != LGLSXP && known.mode != INTSXP && known.mode != REALSXP)
        FAIL_DAMAGED("its mode is %s", saved_string(saved, "mode"));
    if (known.compute != SNUG_F32 && known.compute != SNUG_F64)
        FAIL_DAMAGED("it is computed in %s", saved_string(saved, "compute"));
    if (!(known.bound >= 0)) FAIL_DAMAGED("its bound is %g", known.bound);
    return known;
}

static bool can_be_operand(const node *operand, shape result) {
    const shape own = operand->shape;
    if (own.rank == 0) return true;
    if (node_is_pending(operand)) return same_shape(own, result);
    for (int axis = 0; axis < own.rank; axis++)
        if (own.sizes[axis] != 1 && own.sizes[axis] != result.sizes[axis]) return false;
    return own.rank == result.rank;
}

static node *restore_operation(SEXP saved, traits known, const node_list *earlier) {
    const int op = INTEGER_ELT(saved_field(saved, "op", INTSXP, 1), 0);
    SEXP numbers = saved_field(saved, "operands", INTSXP, -1);
    const R_xlen_t count = Rf_xlength(numbers);
    if (count < 1 || count > MOST_OPERANDS) FAIL_DAMAGED("operation %d has wrong operands", op);
    node *operands[MOST_OPERANDS] = {NULL};
    for (R_xlen_t i = 0; i < count; i++) {
        const int number = INTEGER_ELT(numbers, i);
        if (number < 1 || number > earlier->count) FAIL_DAMAGED("it has no operand %d", number);
        operands[i] = earlier->nodes[number - 1];
    }
    node *x = node_pending((snug_op)op, known, operands[0], operands[1], operands[2]);
    for (R_xlen_t i = 0; i < count; i++)
        if (!can_be_operand(operands[i], x->shape))
            FAIL_DAMAGED("the operands of operation %d do not conform", op);
    return x;
}

static node *restore_one(SEXP saved, const node_list *earlier) {
    const traits known = restore_traits(saved);
    SEXP tensor = field(saved, "tensor"), operation = field(saved, "operation");
    if (!Rf_isNull(tensor)) return node_stored(restore_tensor(tensor), known);
    if (!Rf_isNull(operation)) return restore_operation(operation, known, earlier);
    node *x = node_literal(REAL_ELT(saved_field(saved, "literal", REALSXP, 1), 0), known.mode);
    x->traits = known;
    return x;
}

static node *restore_nodes(SEXP nodes) {
    const R_xlen_t count = Rf_xlength(nodes);
    if (count < 1 || count > MOST_NODES) FAIL_DAMAGED("it has %lld parts", (long long)count);
    node_list list = {.count = 0};
    for (; list.count < count; list.count++)
        list.nodes[list.count] = restore_one(VECTOR_ELT(nodes, list.count), &list);
    node *x = list.nodes[count - 1];
    if (x->shape.rank == 0) FAIL_DAMAGED("it has %d dimensions", x->shape.rank);
    return x;
}

static snug_device *device_or_cpu(SEXP name) {
    snug_device *device;
    if (snug_device_find(CHAR(STRING_ELT(name, 0)), &device) == SNUG_OK)
        return device_argument(name);
    SEXP text = PROTECT(Rf_mkString("a snug object will be on the CPU, as its device is absent: "));
    Rf_eval(PROTECT(Rf_lang3(Rf_install("message"), text, name)), R_BaseEnv);
    UNPROTECT(2);
    return NULL;
}

node *restore_node(SEXP address) {
    SEXP carrier = R_ExternalPtrProtected(address);
    if (TYPEOF(carrier) == RAWSXP && !ALTREP(carrier))
        FAIL("this snug object has a dead pointer: serialisation version 2 loses its values, so "
             "save it with version = 3");
    if (!R_altrep_inherits(carrier, carrier_class) || Rf_isNull(R_altrep_data2(carrier)))
        FAIL("this snug object has a dead pointer");
    SEXP state = PROTECT(R_altrep_data2(carrier));
    const int version = INTEGER_ELT(saved_field(state, "version", INTSXP, 1), 0);
    if (version != FORMAT_VERSION)
        FAIL("this snug object was saved in format %d, but this snug reads format %d: update snug",
             version, FORMAT_VERSION);
    node *x = restore_nodes(saved_field(state, "nodes", VECSXP, -1));
    x = node_move(x, device_or_cpu(saved_field(state, "device", STRSXP, 1)));
    make_serialisable(address);
    UNPROTECT(1);
    return x;
}

/* ---- The carrier ---- */

void make_serialisable(SEXP address) {
    R_SetExternalPtrProtected(address, R_new_altrep(carrier_class, address, R_NilValue));
}

static SEXP state_of(SEXP carrier) {
    SEXP address = R_altrep_data1(carrier);
    const bool is_live = !Rf_isNull(address) && R_ExternalPtrAddr(address);
    return is_live ? call_with_cleanup(save_state, address) : R_altrep_data2(carrier);
}

static SEXP carrier_of(SEXP class, SEXP state) {
    (void)class;
    return R_new_altrep(carrier_class, R_NilValue, state);
}

static R_xlen_t no_length(SEXP carrier) {
    (void)carrier;
    return 0;
}

static void *no_data(SEXP carrier, Rboolean is_written) {
    static Rbyte nothing;
    (void)carrier, (void)is_written;
    return &nothing;
}

void serialise_setup(DllInfo *library) {
    carrier_class = R_make_altraw_class("carrier", "snug", library);
    R_set_altrep_Serialized_state_method(carrier_class, state_of);
    R_set_altrep_Unserialize_method(carrier_class, carrier_of);
    R_set_altrep_Length_method(carrier_class, no_length);
    R_set_altvec_Dataptr_method(carrier_class, no_data);
}
