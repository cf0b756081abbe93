#include "sharing_window.h"

#include "arrange.h"
#include "assign_encode.h"
#include "object.h"
#include "sharing.h"
#include "slab.h"

enum {
    CHECKED_AT_ONCE = 1 << 20,
    WORTH_A_COLLECTION = 16 << 20 /* bytes of copies that garbage may be asking for */
};

static bool is_in_read_only_buffer(const snug_tensor *tensor) {
    snug_tensor *empty;
    CHECK(snug_tensor_view(snug_tensor_buffer(tensor), &(snug_layout){SNUG_U8, .rank = 1}, &empty));
    return snug_tensor_is_read_only(keep_tensor(empty));
}

/* A window's traits hold for anything that may be written to it. */
static node *new_window(const snug_tensor *tensor, traits present) {
    traits known = traits_of_tensor(tensor);
    known.mode = present.mode;
    if (known.mode != INTSXP) known.bound = present.bound;
    if (known.mode == LGLSXP) known.compute = SNUG_F32;
    if (known.mode == INTSXP && known.bound > INT_MAX)
        known = (traits){INTSXP, SNUG_F64, INT_MAX, true};
    node *window = node_stored(tensor, known);
    window->is_window = true;
    return window;
}

/* If the buffer is mostly another's, or already has windows, the object moves out of it. */
static bool needs_own_buffer(const node *x) {
    if (is_in_read_only_buffer(x->tensor)) return false;
    const double buffer_bytes = (double)snug_buffer_bytes(snug_tensor_buffer(x->tensor));
    return sharers_of(x).has_window || snug_tensor_is_read_only(x->tensor) ||
           2 * node_bytes(x) < buffer_bytes;
}

/* It belongs to the object's address. */
static node *window_of(SEXP object) {
    const size_t before = kept_count();
    node *x = node_of(object);
    SEXP address = address_of(object);
    if (!((node *)R_ExternalPtrAddr(address))->is_window) {
        const snug_tensor *tensor = node_force(x);
        point_at(address, new_window(needs_own_buffer(x) ? copy_codes(tensor) : tensor, x->traits));
    }
    release_kept_since(before);
    return R_ExternalPtrAddr(address);
}

SEXP block_of(SEXP object, SEXP subscripts, SEXP labels) {
    const node *whole = window_of(object);
    const place where = place_in(whole, subscripts);
    if (shape_count(where.part) == 0) FAIL("a block cannot be empty");
    if (where.along[0].list || where.along[1].list)
        FAIL("a block's rows and columns must be evenly spaced, and cannot repeat");
    const snug_tensor *view = take_tensor(whole->tensor, &where);
    if (snug_tensor_buffer(view) != snug_tensor_buffer(whole->tensor))
        FAIL("a block cannot cut into the groups of values that %s stores together",
             snug_type_describe(node_type(whole))->name);
    return new_object(new_window(view, whole->traits), object, labels);
}

/* ---- Updating ---- */

static const snug_tensor *slab_of(node *x, shape whole, int64_t first, int64_t count) {
    const place columns = place_of_slab(whole, first, count);
    return node_force(node_take(x, &columns));
}

static bool holds_slab(const snug_tensor *model, shape extent, const snug_tensor *values) {
    if (!has_blocks(model)) return try_to_encode(model, extent, values, rounds_values(model));
    return formula_value("all(abs(a) <= 65504)", values, NULL) != 0; /* a block's scale is f16 */
}

/* In slabs, so that it takes little memory. */
static void check_holds(node *window, node *value) {
    const snug_type type = node_type(window);
    const shape whole = window->shape;
    const bool is_plain = !snug_tensor_mapping(window->tensor);
    if (window->traits.mode == LGLSXP && value->traits.mode != LGLSXP)
        FAIL("a logical object can be updated only with logical values");
    if (is_plain && (type == SNUG_F64 || (type == SNUG_F32 && value->traits.compute == SNUG_F32)))
        return;
    int64_t width = CHECKED_AT_ONCE / whole.sizes[1] + 1;
    if (has_blocks(window->tensor)) width = (width / SLAB_STEP + 1) * SLAB_STEP;
    for (int64_t first = 0; first < whole.sizes[0]; first += width) {
        const size_t before = kept_count();
        const int64_t count = first + width < whole.sizes[0] ? width : whole.sizes[0] - first;
        if (!holds_slab(slab_of(window, whole, first, count),
                        (shape){whole.rank, {count, whole.sizes[1]}},
                        slab_of(value, whole, first, count)))
            FAIL("%s cannot hold these values: one is NA, out of its range, or between its codes",
                 snug_type_describe(type)->name);
        release_kept_since(before);
    }
}

/* The expression holds tensors but no node, so the value's own operands need no copies. */
static snug_expr *checked_values(node *window, SEXP given) {
    const size_t before = kept_count();
    node *value = node_spread(node_of_value(given, window->device), window->shape);
    check_holds(window, value);
    value->reads = 0;
    snug_expr *values = snug_expr_retain(node_expr(value));
    release_kept_since(before);
    return keep_expr(values);
}

SEXP update_in_place(SEXP object, SEXP box) {
    SEXP name = Rf_install("value");
    node *window = window_of(object);
    if (snug_tensor_is_read_only(window->tensor))
        FAIL("this object is read-only, as a mapped file is: assign with `[<-`, which copies it");
    const snug_expr *values = checked_values(window, Rf_eval(name, box));
    Rf_defineVar(name, R_NilValue, box);
    if (sharers_of(window).bytes > WORTH_A_COLLECTION) R_gc();
    separate_sharers(window);
    snug_evaluate_options options = {.run = run_on(window->device), .allow_partial = true};
    options.run.progress = NULL; /* an interrupt would leave it half written */
    CHECK(snug_evaluate_into(values, window->tensor, &options));
    return object;
}
