/* A set of elements of a vector or a matrix, and how to take them out and put them back. */
#ifndef SNUG_R_SUBSCRIPT_PLACE_H
#define SNUG_R_SUBSCRIPT_PLACE_H

#include "recipe.h"

/* They count from 0, and are evenly spaced unless they are listed. */
typedef struct {
    int64_t start, step, count;
    snug_tensor *list; /* i64, on the host */
} positions;

typedef enum {
    BY_AXES,   /* positions along each axis */
    BY_POINTS, /* along[0] lists positions in R's order */
    BY_MASK
} place_kind;

typedef struct {
    place_kind kind;
    shape whole, part; /* the part is a vector unless it is taken by axes */
    positions along[2];
    snug_tensor *mask; /* has the whole's shape */
} place;

/* Whether plain numbers are all positions from 1 to `size`. A compact 1:n is not expanded. */
bool are_positions(SEXP values, int64_t size);
/* How many elements the user's own subscripts choose, if there is one for each axis and each holds
 * only such positions. Otherwise 0. */
double plain_count(shape whole, SEXP subscripts);
/* `subscripts` is a list of a matrix's rows and columns, or of one subscript. Each holds positions
 * from 1, or is NULL for all. A single one may be a snug logical of the same length as `x`. */
place place_in(const node *x, SEXP subscripts);
/* Columns of a matrix, or elements of a vector. */
place place_of_slab(shape whole, int64_t start, int64_t count);
place place_as_points(const place *where, snug_device *device);
/* A tensor of 0 and 1 in which NA is 0. */
const snug_tensor *mask_tensor(node *logical);
/* Where a logical node is TRUE: it is never NA. */
node *node_is_true(node *logical);

/* A view where it can be one. It holds values in place of codes if blocks, or groups that share a
 * scale, were cut; points keep any codes but those of blocks. */
const snug_tensor *take_tensor(const snug_tensor *whole, const place *where);
/* A pending node stays pending, over the parts of its leaves. */
node *node_take(node *x, const place *where);
/* False for a read-only tensor, and for some that are not dense. */
bool can_put_codes(const snug_tensor *whole, const place *where);
/* Overwrites codes, whatever their mapping. The part is broadcast, and is not of a block type. */
void put_codes(const snug_tensor *whole, const place *where, const snug_tensor *part);

const snug_tensor *codes_of(const snug_tensor *tensor);
/* The codes under a mapping, if it is not NULL. */
snug_tensor *under_mapping(const snug_tensor *codes, const snug_mapping *mapping);
bool has_blocks(const snug_tensor *tensor);
bool scales_vary(const snug_tensor *tensor);

#endif
