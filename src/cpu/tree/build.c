#include "cpu/tree/build.h"

#include "core/error.h"
#include "core/memory.h"
#include "cpu/pool.h"

#include <math.h>

/* NOLINTBEGIN(misc-no-recursion): no deeper than the tree, and than the forks in each node */

/* The most that new leaves and nodes hold. A growing tree has room to double. */
typedef struct {
    int rows, children;
} fill;
static const fill FULL = {SNUG_LEAF_ROWS, SNUG_NODE_WIDTH}, GROWING = {56, SNUG_NODE_WIDTH / 2};

typedef struct {
    int64_t leaves, nodes;
} block_count;

/* ---- The shape, which does not depend on where the rows are ---- */

static double rows_in_new(fill most, int height) { return most.rows * pow(most.children, height); }

/* As many as its children will have, so that every level has the same room. */
static int children_for(fill most, int64_t rows, int height) {
    const double even = ceil(pow((double)rows / most.rows, 1.0 / height));
    return even < 1 ? 1 : even > SNUG_NODE_WIDTH ? SNUG_NODE_WIDTH : (int)even;
}

/* Where a child's share of the rows starts. */
static int64_t share_start(int64_t rows, int children, int child) {
    return rows * child / children;
}

static void count_blocks(fill most, int64_t rows, int children, int height, block_count *count) {
    *(height == 0 ? &count->leaves : &count->nodes) += children;
    for (int child = 0; child < children && height > 0; child++) {
        const int64_t share =
            share_start(rows, children, child + 1) - share_start(rows, children, child);
        count_blocks(most, share, children_for(most, share, height), height - 1, count);
    }
}

static snug_status reserve(snug_tree *tree, block_count needed) {
    SNUG_TRY(snug_slabs_reserve(&tree->leaves, needed.leaves));
    return snug_slabs_reserve(&tree->nodes, needed.nodes);
}

/* ---- Building, from blocks that have been reserved ---- */

typedef struct {
    snug_tree *tree;
    fill most;
    const snug_worker *worker; /* if set, it is told of each leaf's rows, and may cancel */
} builder;

/* Some entries, and the children of one node that will share them. */
typedef struct {
    snug_node *node;
    snug_entries entries;
    int children, height; /* that of the children */
} division;

static snug_status build_node(const builder *build, snug_entries entries, int height,
                              snug_node **node);

static void bound_node(const snug_node *node, int axes, snug_bounds *bounds, int32_t *first_row) {
    for (int axis = 0; axis < axes; axis++) {
        bounds->low[axis] = INFINITY;
        bounds->high[axis] = -INFINITY;
        for (int child = 0; child < node->count; child++) {
            bounds->low[axis] = fminf(bounds->low[axis], node->boxes[axis].low[child]);
            bounds->high[axis] = fmaxf(bounds->high[axis], node->boxes[axis].high[child]);
        }
    }
    for (int child = 0; child < node->count; child++)
        *first_row = (int32_t)snug_min(*first_row, node->first_rows[child]);
}

static snug_status build_child(const builder *build, snug_entries entries, int height,
                               snug_node *parent, int place) {
    snug_tree *tree = build->tree;
    snug_bounds bounds;
    int32_t first_row = SNUG_MAX_TREE_ROWS;
    if (height > 0) {
        snug_node *node;
        SNUG_TRY(build_node(build, entries, height, &node));
        bound_node(node, entries.axes, &bounds, &first_row);
        parent->children[place] = node;
    } else {
        for (int64_t i = 0; i < entries.count; i++)
            first_row =
                (int32_t)snug_min(first_row, snug_entry_at(entries, i)[entries.axes].number);
        parent->children[place] = snug_slabs_take(&tree->leaves);
        snug_leaf_fill(parent->children[place], &tree->chart, entries, &bounds);
        if (build->worker) SNUG_TRY(snug_advance(build->worker, entries.count));
    }
    parent->first_rows[place] = first_row;
    for (int axis = 0; axis < entries.axes; axis++) {
        parent->boxes[axis].low[place] = bounds.low[axis];
        parent->boxes[axis].high[place] = bounds.high[axis];
    }
    return SNUG_OK;
}

/* Builds the children `from` up to `to`, the first of them in `place`, and points *link at them. */
static snug_status divide(const builder *build, const division *shared, int from, int to, int place,
                          snug_link *link) {
    const int64_t rows = shared->entries.count, start = share_start(rows, shared->children, from);
    const snug_entries entries =
        snug_entries_part(shared->entries, start, share_start(rows, shared->children, to));
    snug_node *node = shared->node;
    if (to - from == 1) {
        *link = (snug_link)~place;
        return build_child(build, entries, shared->height, node, place);
    }
    const int middle = (from + to) / 2, new_place = node->count++;
    const snug_cut cut = snug_entries_cut(entries, &build->tree->chart,
                                          share_start(rows, shared->children, middle) - start);
    *link = (snug_link)(new_place - 1);
    snug_fork *fork = &node->forks[new_place - 1];
    *fork = (snug_fork){cut.coordinate, cut.number, cut.axis, 0, 0};
    SNUG_TRY(divide(build, shared, from, middle, place, &fork->before));
    return divide(build, shared, middle, to, new_place, &fork->after);
}

static snug_status build_node(const builder *build, snug_entries entries, int height,
                              snug_node **node) {
    snug_node *made = *node = snug_slabs_take(&build->tree->nodes);
    memset(made, 0, build->tree->nodes.block_bytes);
    made->count = 1;
    for (int place = 0; place < SNUG_NODE_WIDTH; place++)
        made->first_rows[place] = SNUG_MAX_TREE_ROWS;
    const division shared = {made, entries, children_for(build->most, entries.count, height),
                             height - 1};
    return divide(build, &shared, 0, shared.children, 0, &made->top);
}

static snug_status new_entries(int axes, int64_t room, snug_entries *entries) {
    const size_t entry_bytes = snug_entry_words(axes) * sizeof(snug_entry_word);
    *entries = (snug_entries){snug_alloc_aligned(room, entry_bytes), 0, axes};
    return entries->words ? SNUG_OK : SNUG_ERROR_MEMORY;
}

/* ---- The whole tree ---- */

typedef struct {
    snug_tree *tree;
    const snug_tree_rows *rows;
    snug_entries entries;
    fill most;
} whole_job;

static bool is_removed(const snug_tree_rows *rows, int64_t number) {
    return number / 8 < rows->removed_bytes && rows->removed[number / 8] >> number % 8 & 1;
}

static snug_status build_whole(void *context, int64_t task, const snug_worker *worker) {
    enum { REPORTED_ROWS = 1 << 12 };
    (void)task;
    whole_job *job = context;
    snug_tree *tree = job->tree;
    const snug_tree_rows *rows = job->rows;
    for (int64_t number = 0; number < rows->count; number++) {
        if (number % REPORTED_ROWS == 0) SNUG_TRY(snug_advance(worker, 0));
        if (!is_removed(rows, number))
            snug_entries_add(&job->entries, &tree->chart, &rows->reader, number, &tree->blur);
    }
    const int64_t count = job->entries.count;
    tree->height = 1;
    while (rows_in_new(job->most, tree->height) < (double)count) tree->height++;
    tree->changes_left = count + SNUG_LEAF_ROWS;
    block_count needed = {0};
    count_blocks(job->most, count, 1, tree->height, &needed);
    SNUG_TRY(reserve(tree, needed));
    return build_node(&(builder){tree, job->most, worker}, job->entries, tree->height, &tree->root);
}

snug_status snug_tree_rebuild(snug_tree *tree, const snug_tree_rows *rows, bool expects_inserts,
                              const snug_run *run) {
    const int axes = (int)rows->metric->dimensions;
    snug_tree made = {.end_row = rows->count,
                      .built_rows = rows->count,
                      .leaves.block_bytes = snug_leaf_bytes(axes),
                      .nodes.block_bytes = snug_node_bytes(axes)};
    snug_chart_fit(&made.chart, rows->metric, &rows->reader, rows->count);
    whole_job job = {&made, rows, .most = expects_inserts ? GROWING : FULL};
    SNUG_TRY(new_entries(axes, rows->count - rows->removed_count, &job.entries));
    const snug_work work = {build_whole, &job, 1, 1, (double)(rows->count - rows->removed_count)};
    const snug_status status = snug_parallel(&work, run ? run : &(snug_run){0});
    snug_free_aligned(job.entries.words);
    snug_tree *unwanted = status == SNUG_OK ? tree : &made;
    snug_slabs_free(&unwanted->leaves);
    snug_slabs_free(&unwanted->nodes);
    if (status == SNUG_OK) *tree = made;
    return status;
}

/* ---- One child ---- */

void snug_tree_list_leaf(snug_tree *tree, const snug_tree_rows *rows, const snug_leaf *leaf,
                         snug_entries *entries) {
    const uint32_t *numbers = snug_leaf_numbers(leaf, entries->axes);
    for (int i = 0; i < leaf->count; i++) snug_prefetch_row(&rows->reader, numbers[i]);
    for (int i = 0; i < leaf->count; i++)
        snug_entries_add(entries, &tree->chart, &rows->reader, numbers[i], &tree->blur);
}

/* Gives the count of rows, and takes the blocks off those that are needed. */
static int64_t survey(const void *block, int height, block_count *needed) {
    if (height == 0) {
        needed->leaves--;
        return ((const snug_leaf *)block)->count;
    }
    const snug_node *node = block;
    int64_t rows = 0;
    for (int i = 0; i < node->count; i++) rows += survey(node->children[i], height - 1, needed);
    needed->nodes--;
    return rows;
}

static void take_apart(snug_tree *tree, const snug_tree_rows *rows, void *block, int height,
                       snug_entries *entries) {
    const snug_node *node = block;
    if (height == 0) snug_tree_list_leaf(tree, rows, block, entries);
    for (int i = 0; height > 0 && i < node->count; i++)
        take_apart(tree, rows, node->children[i], height - 1, entries);
    snug_slabs_give_back(height == 0 ? &tree->leaves : &tree->nodes, block);
}

static snug_link *link_to(snug_node *node, int child) {
    for (snug_fork *fork = node->forks; fork < node->forks + node->count - 1; fork++) {
        if (fork->before == ~child) return &fork->before;
        if (fork->after == ~child) return &fork->after;
    }
    return &node->top;
}

snug_status snug_tree_split(snug_tree *tree, const snug_tree_rows *rows, snug_node *parent,
                            int child, int height) {
    block_count needed = {0};
    const int64_t count = survey(parent->children[child], height, &needed);
    const bool is_heavy = (double)count > rows_in_new(GROWING, height) / 2;
    division shared = {.node = parent, .children = is_heavy ? 2 : 1, .height = height};
    count_blocks(GROWING, count, shared.children, height, &needed);
    SNUG_TRY(reserve(tree, needed));
    SNUG_TRY(new_entries(tree->chart.axes, count, &shared.entries));
    take_apart(tree, rows, parent->children[child], height, &shared.entries);
    const snug_status status = divide(&(builder){tree, GROWING, NULL}, &shared, 0, shared.children,
                                      child, link_to(parent, child));
    snug_free_aligned(shared.entries.words);
    return status;
}

/* NOLINTEND(misc-no-recursion) */
