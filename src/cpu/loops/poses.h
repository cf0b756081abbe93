/* The kernels of pose search: the walk through a tree, and the screen of a scan. */
#include "cpu/loops/measures.h"
#include "cpu/loops/tree_leaves.h"

/* ---- Nodes ---- */

enum {
    NODE_VECTORS = SNUG_NODE_WIDTH / LANES,
    NO_CHILD = INT32_MAX,
    COLD_HEIGHTS = 2 /* the blocks above these stay in the cache */
};

/* A node on the way down, with a tag for each child that has not had its turn. A tag is the least
 * measure in the child's box, with the child's place in its lowest bits. */
typedef struct {
    words tags[NODE_VECTORS];
    int32_t nearest; /* of those */
    const snug_node *node;
} level;

/* NO_CHILD reads as NaN, which is within no reach. */
SNUG_SPECIALISE bool is_within(space in, int32_t tag, float reach) {
    const float bound = snug_f32_from_bits((uint32_t)(tag & -SNUG_NODE_WIDTH));
    return bound <= to_held(in, reach);
}

static inline int place_of(int32_t tag) { return tag & (SNUG_NODE_WIDTH - 1); }

static inline void find_nearest(level *here) {
    words least = here->tags[0];
    for (int i = 1; i < NODE_VECTORS; i++) least = least_words(least, here->tags[i]);
    here->nearest = least_lane(least);
}

SNUG_SPECIALISE void open_node(space in, const snug_seeker *seeker, const snug_node *node,
                               level *here) {
    here->node = node;
    for (int i = 0; i < NODE_VECTORS; i++) {
        const targets boxes = {&seeker->probe, NULL, node, false, in.axes, i * LANES};
        const floats bounds = measure(in.geometry, boxes);
        const words is_too_late = load_words(node->first_rows + boxes.first) >= seeker->end_row;
        const words places = lane_numbers() + boxes.first;
        here->tags[i] = (((words)bounds & -SNUG_NODE_WIDTH) | places | is_too_late) & NO_CHILD;
    }
    find_nearest(here);
}

SNUG_SPECIALISE void prefetch_child(space in, const level *here, int height) {
    const void *child = here->node->children[place_of(here->nearest)];
    const int64_t from = height > 0 ? (int64_t)offsetof(snug_node, first_rows) : 0;
    const int64_t to = height > 0 ? snug_node_bytes(in.axes) : snug_leaf_numbers_offset(in.axes);
#pragma GCC unroll 20
    for (int64_t byte = from; byte < to; byte += SNUG_LINE_BYTES) prefetch_past(child, byte);
}

/* Gives the nearest child's place, and sends for the one after it. */
SNUG_SPECIALISE int take_nearest(space in, level *here, int height, float reach) {
    const int32_t tag = here->nearest;
    for (int i = 0; i < NODE_VECTORS; i++) here->tags[i] |= (here->tags[i] == tag) & NO_CHILD;
    find_nearest(here);
    if (is_within(in, here->nearest, reach)) prefetch_child(in, here, height);
    return place_of(tag);
}

/* Depth first, and nearest first among each node's children. */
SNUG_SPECIALISE void walk_in(space in, snug_seeker *seeker) {
    const snug_tree *tree = seeker->search->tree;
    for (int first = 0; first <= seeker->estimate_count; first += LANES)
        store_words(seeker->estimates + first, repeat_word(INFINITY_BITS));
    level levels[SNUG_MAX_TREE_HEIGHT]; /* by the height of their children */
    const snug_node *unopened = tree->root;
    for (int height = tree->height - 1;;) {
        const bool is_done = height == tree->height;
        if (is_done || seeker->noted_count > SNUG_MAX_NOTED - SNUG_LEAF_ROWS)
            score_noted(in, seeker);
        if (is_done) return;
        level *here = &levels[height];
        if (unopened) {
            open_node(in, seeker, unopened, here);
            if (height < COLD_HEIGHTS && is_within(in, here->nearest, seeker->reach))
                prefetch_child(in, here, height);
            unopened = NULL;
        }
        if (!is_within(in, here->nearest, seeker->reach)) {
            height++;
            continue;
        }
        const int place = take_nearest(in, here, height, seeker->reach);
        if (here->node->first_rows[place] >= seeker->end_row) continue;
        if (height == 0) {
            meet_leaf(in, seeker, here->node->children[place]);
        } else {
            unopened = here->node->children[place];
            height--;
        }
    }
}

/* ---- The kernels. The commonest spaces have a walk of their own. ---- */

static void walk(snug_seeker *seeker) {
    const space in = {seeker->probe.chart->geometry, seeker->probe.chart->axes};
    if (in.geometry == SNUG_FLAT_L2 && in.axes == 3)
        walk_in((space){SNUG_FLAT_L2, 3}, seeker);
    else if (in.geometry == SNUG_SPACE_AND_ANGLE)
        walk_in((space){SNUG_SPACE_AND_ANGLE, 7}, seeker);
    else
        walk_in(in, seeker);
}

static uint64_t screen(const snug_probe *probe, const snug_leaf *leaf, float reach) {
    float measures[SNUG_LEAF_ROWS];
    const space in = {probe->chart->geometry, probe->chart->axes};
    measure_leaf(in, probe, leaf, measures);
    return rows_within(in, leaf, measures, reach);
}

static void fill_poses(snug_pose_kernels *kernels) {
    *kernels = (snug_pose_kernels){pose_key, screen, walk};
}
