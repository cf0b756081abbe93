/* Inserting into a tree, and removing from it. */
#include "cpu/tree/build.h"

#include "core/error.h"
#include "core/memory.h"

snug_status snug_tree_new(const snug_tree_rows *rows, bool expects_inserts, const snug_run *run,
                          snug_tree **tree) {
    snug_tree *made = snug_alloc(1, sizeof *made);
    if (!made) return SNUG_ERROR_MEMORY;
    const snug_status status = snug_tree_rebuild(made, rows, expects_inserts, run);
    if (status == SNUG_OK)
        *tree = made;
    else
        snug_tree_free(made);
    return status;
}

void snug_tree_free(snug_tree *tree) {
    if (!tree) return;
    snug_slabs_free(&tree->leaves);
    snug_slabs_free(&tree->nodes);
    snug_free(tree);
}

int64_t snug_tree_bytes(const snug_tree *tree) {
    return tree ? (int64_t)sizeof *tree + tree->leaves.bytes + tree->nodes.bytes : 0;
}

/* ---- The way to a row's leaf ---- */

typedef struct {
    snug_entry_word entry[SNUG_MAX_ENTRY_WORDS];
    /* By the height of the child: its parent, and its place there. */
    snug_node *parents[SNUG_MAX_TREE_HEIGHT];
    int places[SNUG_MAX_TREE_HEIGHT];
    snug_leaf *leaf;
} route;

/* False if the row has no position. */
static bool place_row(snug_tree *tree, const snug_tree_rows *rows, int64_t number, route *way) {
    snug_entries one = {way->entry, 0, tree->chart.axes};
    snug_entries_add(&one, &tree->chart, &rows->reader, number, &tree->blur);
    return one.count == 1;
}

static void descend(const snug_tree *tree, route *way) {
    void *block = tree->root;
    for (int height = tree->height - 1; height >= 0; height--) {
        snug_node *node = block;
        snug_link link = node->top;
        while (link >= 0) {
            const snug_fork *fork = &node->forks[link];
            const snug_cut cut = {fork->coordinate, fork->number, fork->axis};
            link = snug_is_before(way->entry, tree->chart.axes, cut) ? fork->before : fork->after;
        }
        way->parents[height] = node;
        way->places[height] = ~link;
        block = node->children[~link];
    }
    way->leaf = block;
}

/* ---- Inserting ---- */

static void widen_box(snug_node *node, int place, const snug_entry_word *entry, int axes) {
    const bool is_empty = node->first_rows[place] == SNUG_MAX_TREE_ROWS;
    if (is_empty) node->first_rows[place] = (int32_t)entry[axes].number;
    for (int axis = 0; axis < axes; axis++) {
        float *low = &node->boxes[axis].low[place], *high = &node->boxes[axis].high[place];
        const float coordinate = entry[axis].coordinate;
        *low = is_empty || coordinate < *low ? coordinate : *low;
        *high = is_empty || coordinate > *high ? coordinate : *high;
    }
}

static void add_on_new_grid(snug_tree *tree, const snug_tree_rows *rows, const route *way) {
    snug_entry_word words[SNUG_LEAF_ROWS * SNUG_MAX_ENTRY_WORDS];
    snug_entries entries = {words, 1, tree->chart.axes};
    memcpy(words, way->entry, snug_entry_words(entries.axes) * sizeof *words);
    snug_tree_list_leaf(tree, rows, way->leaf, &entries);
    snug_bounds bounds;
    snug_leaf_fill(way->leaf, &tree->chart, entries, &bounds);
}

/* An index promises twice its rows' bytes and 16 more for each, and the rows take an eighth more
 * than their own. Long rows of f32 can break that while many leaves have just been cut in two. */
static bool is_worth_packing(const snug_tree *tree) {
    enum { FEW_ROWS = 2048 };
    const int64_t rows = tree->end_row, share = tree->chart.axes * 7 / 2 + 15;
    return snug_tree_bytes(tree) > share * rows && rows > FEW_ROWS &&
           rows > tree->built_rows + tree->built_rows / 16;
}

snug_status snug_tree_insert(snug_tree *tree, const snug_tree_rows *rows, int64_t number) {
    if (--tree->changes_left < 0) return snug_tree_rebuild(tree, rows, true, NULL);
    tree->end_row = rows->count;
    route way;
    if (!place_row(tree, rows, number, &way)) return SNUG_OK;
    for (descend(tree, &way); way.leaf->count == SNUG_LEAF_ROWS; descend(tree, &way)) {
        int height = 0;
        while (height < tree->height && way.parents[height]->count == SNUG_NODE_WIDTH) height++;
        if (height == tree->height) return snug_tree_rebuild(tree, rows, true, NULL);
        SNUG_TRY(snug_tree_split(tree, rows, way.parents[height], way.places[height], height));
    }
    const int axes = tree->chart.axes;
    if (!snug_leaf_add(way.leaf, axes, way.entry)) add_on_new_grid(tree, rows, &way);
    for (int height = 0; height < tree->height; height++)
        widen_box(way.parents[height], way.places[height], way.entry, axes);
    /* Without the memory for a new tree, this one is still right. */
    if (is_worth_packing(tree)) snug_tree_rebuild(tree, rows, true, NULL);
    return SNUG_OK;
}

/* ---- Removing ---- */

static bool has_no_rows(const snug_node *node) {
    bool is_empty = true;
    for (int i = 0; i < node->count; i++) is_empty &= node->first_rows[i] == SNUG_MAX_TREE_ROWS;
    return is_empty;
}

void snug_tree_remove(snug_tree *tree, const snug_tree_rows *rows, int64_t number) {
    route way;
    if (!place_row(tree, rows, number, &way)) return;
    descend(tree, &way);
    snug_leaf_remove(way.leaf, tree->chart.axes, (uint32_t)number);
    bool is_empty = way.leaf->count == 0;
    for (int height = 0; is_empty && height < tree->height; height++) {
        way.parents[height]->first_rows[way.places[height]] = SNUG_MAX_TREE_ROWS;
        is_empty = has_no_rows(way.parents[height]);
    }
    tree->changes_left -= 2;
    /* Without the memory for a new tree, this one is still right. */
    if (tree->changes_left < 0) snug_tree_rebuild(tree, rows, true, NULL);
}
