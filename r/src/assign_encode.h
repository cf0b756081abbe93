/* Whether a way of storing holds some values, and which wider one does. */
#ifndef SNUG_R_ASSIGN_ENCODE_H
#define SNUG_R_ASSIGN_ENCODE_H

#include "subscript_place.h"

/* A snug object's node on a device, or a copy there of plain numbers, which are not rounded. */
node *node_of_value(SEXP value, snug_device *device);
/* Recycles a value so that it broadcasts to a shape. */
node *node_spread(node *value, shape extent);

/* Floats and scaled codes round what is assigned to them. Integers and tables must be exact. */
bool rounds_values(const snug_tensor *tensor);
/* The values, broadcast to `extent`, in the type and under the mapping of `model`. NULL if one is
 * clipped, is an NA that has no code, or is rounded without leave. The model is not of a block
 * type, and if its scales vary it has that extent. */
const snug_tensor *try_to_encode(const snug_tensor *model, shape extent, const snug_tensor *values,
                                 bool may_round);
/* Of the finite values. */
double largest_magnitude(const snug_tensor *values);

/* What holds for values of either kind. Its compute type is f32 for as long as that will do. */
traits traits_of_both(traits a, traits b);
/* Zeros in the type that holds anything with these traits: u1, u2, i32, f32 or f64. */
snug_tensor *new_plain_tensor(snug_device *device, traits known, shape extent);

/* A formula over `a` and `b`, which may be NULL, as a tensor. */
const snug_tensor *evaluate_formula(const char *formula, const snug_tensor *a,
                                    const snug_tensor *b);
/* The one value of a formula that ends in a reduction. */
double formula_value(const char *formula, const snug_tensor *a, const snug_tensor *b);

/* `x[is.na(x)] <- value` by setting a mapping's fill. NULL where that cannot be done. */
node *node_fill_missing(node *x, const node *mask, double value, traits known);

#endif
