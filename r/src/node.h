/* The values of an R object: a stored tensor, or an operation that is pending on other nodes.
 *
 * Axes run the other way from R's: a matrix has the shape [ncol, nrow], so that snug's row-major
 * order is R's own. A node's values never change, though how it holds them may: see sharing.h.
 * Every function that gives a node or a tensor has kept it for the call. */
#ifndef SNUG_R_NODE_H
#define SNUG_R_NODE_H

#include "call.h"

enum { MOST_OPERANDS = 3 };

typedef struct {
    int rank; /* 0 for a literal or a function of literals, 1 for a vector, 2 for a matrix */
    int64_t sizes[2];
} shape;

/* What is known of the values. They are always computed in floats, with NaN for NA. */
typedef struct {
    SEXPTYPE mode;     /* LGLSXP, INTSXP or REALSXP: what they decode to, in that order of width */
    snug_type compute; /* f32 or f64 */
    double bound;      /* on the magnitude of integers; infinite for doubles */
    bool may_be_na;
} traits;

typedef struct node node;
struct node {
    int64_t references;
    shape shape;
    traits traits;
    snug_device *device;

    snug_tensor *tensor; /* if it is stored */
    double literal;      /* if it is neither stored nor pending */
    /* If it is pending. An operand has its rank and is pending only if it has its shape too, or
     * else has rank 0. */
    snug_op op;
    node *operands[MOST_OPERANDS];
    int reads; /* passes that have computed it and stored nothing */

    /* If an assignment has taken over its buffer: its values are its successor's, but for these. */
    node *successor;
    struct overwritten *overwritten;
    double undo_bytes; /* that the nodes which it succeeds may hold */
    bool is_window;    /* it changes in place, so only its address ever sees it */
    node *next_sharer, **link_to_sharer;

    uint64_t visit; /* the latest walk that came by, and what it left */
    void *memo;
};

/* Its traits follow from the tensor, which is a vector or a matrix. */
node *node_of_tensor(const snug_tensor *tensor);
traits traits_of_tensor(const snug_tensor *tensor);
node *node_stored(const snug_tensor *tensor, traits known);
node *node_literal(double value, SEXPTYPE mode);
/* Operands that the operation does not take are NULL. */
node *node_pending(snug_op op, traits known, node *a, node *b, node *c);
/* From now on it holds its values in this tensor. */
void node_store(node *x, const snug_tensor *tensor);
/* Lets go of its tensor, once it has a successor. */
void node_unstore(node *x);
/* Goes through the stored nodes that view a buffer, from an `after` of NULL until it gives NULL.
 * They are not kept. */
node *next_sharer(const snug_buffer *buffer, const node *after);

node *node_retain(node *x);
void node_release(node *x);
node *keep_node(node *x);

static inline bool node_is_pending(const node *x) { return x->operands[0] != NULL; }
/* The type in which it is stored, or will be. */
snug_type node_type(const node *x);
/* The bytes that it takes once it is stored. */
double node_bytes(const node *x);

static inline shape vector_shape(int64_t length) { return (shape){1, {length, 1}}; }
static inline shape matrix_shape(int64_t rows, int64_t columns) {
    return (shape){2, {columns, rows}};
}
static inline int64_t shape_count(shape of) { return of.sizes[0] * of.sizes[1]; }
static inline int64_t shape_rows(shape of) { return of.sizes[of.rank == 2]; }
static inline int64_t shape_columns(shape of) { return of.rank == 2 ? of.sizes[0] : 1; }
static inline bool same_shape(shape a, shape b) {
    return a.rank == b.rank && a.sizes[0] == b.sizes[0] && a.sizes[1] == b.sizes[1];
}

/* The float that holds every integer up to a bound. */
static inline snug_type float_for_bound(double bound) {
    return bound <= 0x1p24 ? SNUG_F32 : SNUG_F64;
}

#endif
