/* `[<-`, once R has checked the lengths and turned each subscript into positions or a mask. */
#include "arrange.h"
#include "assign_encode.h"
#include "base.h"
#include "entries.h"
#include "object.h"
#include "sharing.h"
#include "sharing_window.h"

#include <float.h>
#include <math.h>

/* A base double has no say in the compute type, unless f32 would lose a whole number among whole
 * numbers, or overflow. */
static traits traits_after(const node *x, SEXP given, const snug_tensor *values) {
    traits theirs = traits_of(given);
    const bool is_float = x->traits.mode == REALSXP && (!x->tensor || rounds_values(x->tensor));
    if (!is_snug(given) || theirs.mode != REALSXP) theirs.compute = SNUG_F32;
    traits known = traits_of_both(x->traits, theirs);
    if (known.mode == REALSXP && known.compute == SNUG_F32 &&
        largest_magnitude(values) > (is_float ? FLT_MAX : 0x1p24))
        known.compute = SNUG_F64;
    return known;
}

/* Of values that stay in the way that `x` is stored. */
static traits within_storage(traits known, const node *x) {
    const traits storage = traits_of_tensor(x->tensor);
    if (known.mode != REALSXP) known.bound = fmin(known.bound, storage.bound);
    if (storage.compute == SNUG_F32) known.compute = x->traits.compute;
    known.may_be_na &= storage.may_be_na;
    return known;
}

/* The codes that the values take at a place, or NULL if the storage does not hold them. It may
 * restate the place as points, which keep the scales that other places lose. */
static const snug_tensor *codes_for(const node *x, place *where, node *value) {
    if (has_blocks(x->tensor)) return NULL;
    const bool may_round = rounds_values(x->tensor);
    if (!scales_vary(x->tensor)) {
        const node *spread = node_spread(value, where->part);
        return try_to_encode(x->tensor, spread->shape, spread->tensor, may_round);
    }
    const snug_tensor *model = where->kind == BY_MASK ? NULL : take_tensor(x->tensor, where);
    if (!model || !snug_tensor_mapping(model)) {
        *where = place_as_points(where, x->device);
        model = take_tensor(x->tensor, where);
    }
    return try_to_encode(model, where->part, node_spread(value, where->part)->tensor, may_round);
}

static node *widen_and_assign(node *x, const place *where, node *value, traits known) {
    const snug_convert_options options = {.run = run_on(x->device), .allow_partial = true};
    const node *spread = node_spread(value, where->part);
    snug_tensor *wide = new_plain_tensor(x->device, known, x->shape);
    snug_tensor *part = new_plain_tensor(x->device, known, spread->shape);
    CHECK(snug_convert_into(x->tensor, wide, &options));
    CHECK(snug_convert_into(spread->tensor, part, &options));
    put_codes(wide, where, part);
    return node_stored(wide, known);
}

static node *select_pending(node *x, node *mask, double value, traits known) {
    node *condition = node_is_true(node_reshape(node_move(mask, x->device), x->shape));
    node *result = node_pending(SNUG_SELECT, known, condition, node_literal(value, known.mode), x);
    node_limit_recipe(result);
    return result;
}

/* One value where a mask is true, without touching any code. NULL where codes should change. */
static node *assign_lazily(node *x, node *mask, const snug_tensor *values, traits known) {
    double value;
    CHECK(snug_get_f64(values, (const int64_t[]){0, 0}, &value));
    node *filled = node_fill_missing(x, mask, value, known);
    if (filled) return filled;
    const bool would_widen = !x->tensor || has_blocks(x->tensor) ||
                             (scales_vary(x->tensor) && !rounds_values(x->tensor));
    return would_widen ? select_pending(x, mask, value, known) : NULL;
}

static node *assign_stored(node *x, SEXP subscripts, node *value, traits known) {
    place where = place_in(x, subscripts);
    if (shape_count(where.part) == 0) return node_as_mode(x, known.mode);
    node_force(x);
    const snug_tensor *codes = codes_for(x, &where, value);
    if (!codes) return widen_and_assign(x, &where, value, known);
    return node_overwrite(x, &where, codes, within_storage(known, x));
}

/* The value is not empty, and is recycled. */
static SEXP assign(SEXP object, SEXP subscripts, SEXP given) {
    node *x = node_of(object), *value = node_of_value(given, x->device), *result = NULL;
    const traits known = traits_after(x, given, node_force(value));
    SEXP first = VECTOR_ELT(subscripts, 0);
    if (is_snug(first) && shape_count(value->shape) == 1)
        result = assign_lazily(x, node_of(first), value->tensor, known);
    if (!result) result = assign_stored(x, subscripts, value, known);
    return new_object_with_attributes(result, object, labels_of(object), object);
}

/* The commonest forms, without the cost of R's checks. NULL for any other. */
static SEXP assign_if_plain(SEXP object, SEXP subscripts, SEXP given) {
    const double count = is_plain_numbers(given) ? plain_count(shape_of(object), subscripts) : 0;
    const bool fits = count > 0 && (Rf_xlength(given) == 1 || (double)Rf_xlength(given) == count);
    return fits ? assign(object, subscripts, given) : R_NilValue;
}

const entry assign_entries[] = {{"assign", .three = assign},
                                {"assign_if_plain", .three = assign_if_plain},
                                {"block", .three = block_of},
                                {"update", .two = update_in_place},
                                {0}};
