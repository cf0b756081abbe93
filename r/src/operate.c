/* Lines up the operands of an element-wise operator as R does: recycled, and with their names. */
#include "arrange.h"
#include "base.h"
#include "entries.h"
#include "object.h"
#include "operators.h"

#include <string.h>

typedef struct {
    int count;
    SEXP values[MOST_OPERANDS];
    shape shapes[MOST_OPERANDS];
    SEXP first_snug;
    snug_device *device;
    snug_type compute; /* that the snug operands call for: base ones have no say */
    bool has_double;
} operand_list;

/* False if an operand is not for snug: text, an array, an empty vector. */
static bool read_operands(SEXP values, operand_list *all) {
    *all = (operand_list){.count = Rf_length(values), .compute = SNUG_F32};
    if (all->count > MOST_OPERANDS) return false;
    for (int i = 0; i < all->count; i++) {
        SEXP value = all->values[i] = VECTOR_ELT(values, i);
        if (is_snug(value)) {
            const node *x = node_of(value);
            if (!all->first_snug) all->first_snug = value;
            if (x->traits.compute == SNUG_F64) all->compute = SNUG_F64;
            all->device = common_device(all->device, x->device);
            all->has_double |= x->traits.mode == REALSXP;
            all->shapes[i] = x->shape;
        } else if (is_plain_numbers(value)) {
            all->has_double |= TYPEOF(value) == REALSXP;
            all->shapes[i] = shape_of(value);
        } else {
            return false;
        }
        if (shape_count(all->shapes[i]) == 0) return false;
    }
    return all->first_snug != NULL;
}

/* Which operand gives the result its shape and its names. */
typedef enum {
    AS_ARITHMETIC, /* a matrix, or else the longer vector; the other may still lend its names */
    AS_FIRST,      /* as in ifelse() */
    AS_LONGEST     /* as in atan2() */
} shape_rule;

static shape_rule rule_for(const char *name, int operands) {
    if (strcmp(name, "ifelse") == 0) return AS_FIRST;
    const bool is_function = name[0] >= 'a' && name[0] <= 'z';
    return is_function || operands == 1 ? AS_LONGEST : AS_ARITHMETIC;
}

/* False if a vector is longer than the matrix. */
static bool arithmetic_shape(const operand_list *all, shape *result) {
    const shape a = all->shapes[0], b = all->shapes[all->count - 1];
    if (a.rank == 2 && b.rank == 2 && !same_shape(a, b))
        FAIL("non-conformable arrays: %lld x %lld and %lld x %lld", (long long)shape_rows(a),
             (long long)shape_columns(a), (long long)shape_rows(b), (long long)shape_columns(b));
    const bool first_decides = a.rank == b.rank ? shape_count(a) >= shape_count(b) : a.rank == 2;
    *result = first_decides ? a : b;
    const int64_t other = shape_count(first_decides ? b : a);
    if (other > shape_count(*result)) return false;
    if (shape_count(*result) % other != 0)
        WARN("longer object length is not a multiple of shorter object length");
    return true;
}

/* One value, or one column, repeats without a copy. */
static node *fit(node *x, shape extent) {
    const int64_t count = shape_count(x->shape);
    const bool is_column = extent.rank == 2 && count == shape_rows(extent);
    if (count == shape_count(extent) || (count > 1 && !is_column)) return node_recycle(x, extent);
    node_force(x);
    return node_reshape(x, extent.rank == 2 ? matrix_shape(count, 1) : vector_shape(1));
}

static node *operand_node(const operand_list *all, int i, shape extent) {
    SEXP value = all->values[i];
    if (is_snug(value)) return fit(node_move(node_of(value), all->device), extent);
    if (Rf_xlength(value) == 1) return node_literal(Rf_asReal(value), TYPEOF(value));
    return fit(node_of_base(value, all->device, all->compute, !all->has_double), extent);
}

static SEXP arithmetic_labels(const operand_list *all, shape extent) {
    for (int i = 0; i < all->count; i++) {
        SEXP labels = labels_of(all->values[i]);
        if (same_shape(all->shapes[i], extent) && !Rf_isNull(labels)) return labels;
    }
    return R_NilValue;
}

/* Gives NULL where base R must do the work. */
static SEXP operate(SEXP name, SEXP values) {
    operand_list all;
    if (!read_operands(values, &all)) return R_NilValue;
    const r_operator chosen = find_operator(string_argument(name, "operator"), all.count);
    const shape_rule rule = rule_for(chosen.name, all.count);
    const int last = all.count - 1;
    const int leader =
        rule == AS_LONGEST && shape_count(all.shapes[last]) > shape_count(all.shapes[0]) ? last : 0;
    shape extent = all.shapes[leader];
    if (rule == AS_ARITHMETIC && !arithmetic_shape(&all, &extent)) return R_NilValue;

    node *operands[MOST_OPERANDS] = {NULL};
    for (int i = 0; i < all.count; i++) operands[i] = operand_node(&all, i, extent);
    node *result = chosen.make(chosen.op, operands);
    node_limit_recipe(result);
    SEXP labels =
        rule == AS_ARITHMETIC ? arithmetic_labels(&all, extent) : labels_of(all.values[leader]);
    const bool keeps_attributes = result->traits.mode != LGLSXP && rule != AS_FIRST &&
                                  shape_count(shape_of(all.first_snug)) == shape_count(extent);
    return new_object_with_attributes(result, all.first_snug, labels,
                                      keeps_attributes ? all.first_snug : R_NilValue);
}

const entry operate_entries[] = {{"operate", .two = operate}, {0}};
