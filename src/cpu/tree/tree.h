/* A k-d tree in the shape of a B-tree: wide nodes, and every leaf at the same depth.
 *
 * A full leaf is cut in two at its median. If its parent has no place for the second half, then the
 * parent's rows are cut in two instead and both halves built anew, and so on upwards. The whole
 * tree is built anew whenever it has doubled or halved. So no order of changes unbalances it.
 *
 * The tree keeps only rough positions. The rows stay in their shards, which each call is shown. */
#ifndef SNUG_CPU_TREE_TREE_H
#define SNUG_CPU_TREE_TREE_H

#include "cpu/tree/leaf.h"
#include "cpu/tree/slabs.h"

enum { SNUG_NODE_WIDTH = 16, SNUG_MAX_TREE_HEIGHT = 12 };
#define SNUG_MAX_TREE_ROWS INT32_MAX

/* A fork's number, or the complement of a child's. */
typedef int8_t snug_link;

/* A snug_cut, and what lies on each side of it. */
typedef struct {
    float coordinate;
    uint32_t number;
    uint8_t axis;
    snug_link before, after;
} snug_fork;

typedef struct {
    /* Changes find their child through the forks, from `top`. Searches look only at the boxes. */
    snug_fork forks[SNUG_NODE_WIDTH - 1];
    snug_link top;
    int32_t count;
    /* A child has no row with a lower number. It is SNUG_MAX_TREE_ROWS where there is no child. */
    _Alignas(SNUG_LINE_BYTES) int32_t first_rows[SNUG_NODE_WIDTH];
    void *children[SNUG_NODE_WIDTH]; /* leaves at height 1, and nodes above it */
    struct {
        float low[SNUG_NODE_WIDTH], high[SNUG_NODE_WIDTH];
    } boxes[]; /* for each axis */
} snug_node;

static inline int64_t snug_node_bytes(int axes) {
    return (int64_t)(sizeof(snug_node) + axes * sizeof(float[2][SNUG_NODE_WIDTH]));
}

struct snug_tree {
    snug_node *root;
    int height;           /* of the root; a leaf's is 0 */
    float blur;           /* as snug_chart_place gives it, for all the rows */
    int64_t end_row;      /* above every number that it holds */
    int64_t changes_left; /* until it is built anew */
    int64_t built_rows;   /* end_row when it was last built */
    snug_slabs leaves, nodes;
    snug_chart chart;
};

/* The rows of an index, of which a tree holds those that are not removed and have no NaN. */
typedef struct {
    const snug_pose_metric *metric;
    snug_row_reader reader;
    int64_t count;
    const uint8_t *removed; /* a bit for each row, as far as it reaches */
    int64_t removed_bytes, removed_count;
} snug_tree_rows;

/* A tree that expects inserts has more room in its nodes. `run` may be NULL. */
snug_status snug_tree_new(const snug_tree_rows *rows, bool expects_inserts, const snug_run *run,
                          snug_tree **tree);
void snug_tree_free(snug_tree *tree);
int64_t snug_tree_bytes(const snug_tree *tree);

/* `rows` has the row already, and no later one. A failure leaves the tree without it. */
snug_status snug_tree_insert(snug_tree *tree, const snug_tree_rows *rows, int64_t number);
/* `rows` has it as removed already. */
void snug_tree_remove(snug_tree *tree, const snug_tree_rows *rows, int64_t number);

#endif
