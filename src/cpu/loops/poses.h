/* The kernels of pose search: the walk through a tree, and the screen of a scan. */
#include "cpu/loops/measures.h"

static double pose_key(const snug_search *search, const double *query, const double *row) {
    return snug_pose_key(&search->pose, query, row);
}

/* ---- Scoring the rows that were noted ---- */

SNUG_SPECIALISE double key_of(space in, const snug_seeker *seeker, uint32_t number) {
    double row[SNUG_MAX_AXES], sums[SNUG_PARTIAL_SUMS] = {0};
    snug_read_row(&seeker->reader, number, in.axes, row);
    if (in.geometry > SNUG_FLAT_L1) return pose_key(seeker->search, seeker->query, row);
    const int term = in.geometry == SNUG_FLAT_L1 ? SNUG_L1 : SNUG_L2;
#pragma GCC unroll 3
    for (int i = 0; i < in.axes; i++)
        sums[i % SNUG_PARTIAL_SUMS] += snug_real_term(term, seeker->query[i], row[i]);
    return snug_key_from_sum(seeker->search->metric, snug_fold_partial_sums(sums), 0, 0);
}

static inline void narrow_reach(snug_seeker *seeker, float reach) {
    seeker->reach = reach < seeker->reach ? reach : seeker->reach;
}

static inline void offer(snug_seeker *seeker, int64_t row, double key) {
    double limit = seeker->search->farthest_key;
    if (!(key <= limit) || seeker->status != SNUG_OK) return;
    snug_shortlist *list = &seeker->list;
    if (seeker->collector) {
        seeker->status =
            seeker->collector->offer(seeker->collector, seeker->query_number, row, key, &limit);
        return;
    }
    snug_shortlist_offer(list, row, key);
    if (seeker->search->goal != SNUG_FIND_NEAREST || list->met < list->places) return;
    const int64_t farthest = snug_shortlist_farthest(list);
    narrow_reach(seeker, snug_probe_reach(&seeker->probe, list->keys[farthest]));
    /* Only an earlier copy can now get in, which spares a visit to thousands of later ones. */
    if (list->keys[farthest] == 0) seeker->end_row = (int32_t)list->rows[farthest];
}

/* A measure that is not negative, rounded down to make room for a place among `count`. Such tags
 * order as their measures do, and no two are equal. */
static inline words tags_of(floats measures, words places, int count) {
    return ((words)measures & -count) | places;
}

/* Lists the places of the noted rows that are still within reach, nearest first. */
static inline int order_noted(const snug_seeker *seeker, uint8_t *order) {
    int32_t tags[SNUG_MAX_NOTED + LANES];
    int count = 0;
    for (int place = 0; place < seeker->noted_count; place++) {
        const float measure = seeker->noted_measures[place];
        tags[count] = ((int32_t)snug_f32_bits(measure) & -SNUG_MAX_NOTED) | place;
        count += measure <= seeker->reach;
    }
    for (int first = 0; first < count; first += LANES) {
        store_words(tags + count, (words){0});
        const words mine = load_words(tags + first);
        words ranks = {0};
        for (int i = 0; i < count; i++) ranks -= mine > tags[i];
        for (int lane = 0; lane < snug_min(LANES, count - first); lane++)
            order[ranks[lane]] = (uint8_t)(tags[first + lane] & (SNUG_MAX_NOTED - 1));
    }
    return count;
}

SNUG_SPECIALISE void score_noted(space in, snug_seeker *seeker) {
    uint8_t order[SNUG_MAX_NOTED];
    const int count = order_noted(seeker, order);
    for (int i = 0; i < count; i++) {
        const uint32_t row = seeker->noted_rows[order[i]];
        if (seeker->noted_measures[order[i]] <= seeker->reach)
            offer(seeker, row, key_of(in, seeker, row));
    }
    seeker->noted_count = 0;
}

/* ---- Leaves ---- */

static inline uint64_t keep_allowed(const snug_seeker *seeker, const uint32_t *numbers,
                                    uint64_t rows) {
    for (uint64_t rest = rows; rest; rest &= rest - 1) {
        const int place = __builtin_ctzll(rest);
        const int64_t number = numbers[place];
        const bool is_allowed =
            number < seeker->end_row && snug_search_allows(seeker->search, number);
        rows ^= (uint64_t)!is_allowed << place;
    }
    return rows;
}

/* Merges these rows' measures, at their highest, into the estimates. What falls off the end of one
 * vector goes on to the next. The kth estimate then bounds the kth true measure. */
static inline void estimate(snug_seeker *seeker, const float *measures, uint64_t rows,
                            float error) {
    float passed_on[SNUG_LEAF_ROWS];
    int count = 0;
    floats least = load_floats(seeker->estimates);
    for (; rows; rows &= rows - 1) {
        const floats measure = repeat_float(measures[__builtin_ctzll(rows)] + error);
        if (seeker->estimate_count > LANES)
            passed_on[count++] = greater_floats(least, measure)[LANES - 1];
        least = lesser_floats(least, greater_floats(shift_lanes_up(least), measure));
    }
    store_words(seeker->estimates, (words)least);
    for (int first = LANES; first < seeker->estimate_count; first += LANES) {
        least = load_floats(seeker->estimates + first);
        for (int i = 0; i < count; i++) {
            const floats measure = repeat_float(passed_on[i]);
            passed_on[i] = greater_floats(least, measure)[LANES - 1];
            least = lesser_floats(least, greater_floats(shift_lanes_up(least), measure));
        }
        store_words(seeker->estimates + first, (words)least);
    }
    const float kth = seeker->estimates[seeker->estimate_count - 1];
    const float reach = kth * (1 + 4 * SNUG_MEASURE_ERROR) + 3 * seeker->probe.slack;
    if (reach < seeker->probe.chart->ceiling) narrow_reach(seeker, reach);
}

SNUG_SPECIALISE void meet_leaf(space in, snug_seeker *seeker, const snug_leaf *leaf) {
    _Alignas(SNUG_LINE_BYTES) float measures[SNUG_LEAF_ROWS];
    uint64_t rows = measure_leaf(in, &seeker->probe, leaf, seeker->reach, measures);
    seeker->leaves_met++;
    if (!rows) return;
    const uint32_t *numbers = snug_leaf_numbers(leaf, in.axes);
    if (seeker->search->allowed || seeker->end_row < seeker->search->tree->end_row)
        rows = keep_allowed(seeker, numbers, rows);
    if (seeker->estimate_count > 0) {
        estimate(seeker, measures, rows, leaf->error);
        const floats limit = repeat_float(seeker->reach + leaf->error);
        uint64_t still_within = 0;
        for (int first = 0; first < leaf->count; first += LANES)
            still_within |= lanes_not_above(load_floats(measures + first), limit) << first;
        rows &= still_within;
    }
    int count = seeker->noted_count;
    for (; rows; rows &= rows - 1, count++) {
        const int place = __builtin_ctzll(rows);
        const float lowest = measures[place] - leaf->error;
        seeker->noted_measures[count] = lowest > 0 ? lowest : 0;
        seeker->noted_rows[count] = numbers[place];
        snug_prefetch_row(&seeker->reader, numbers[place]);
    }
    seeker->noted_count = count;
}

/* ---- Nodes ---- */

enum { NODE_VECTORS = SNUG_NODE_WIDTH / LANES, NO_CHILD = INT32_MAX };

/* A node on the way down, with a tag for each child that has not had its turn. */
typedef struct {
    words tags[NODE_VECTORS];
    const snug_node *node;
} level;

SNUG_SPECIALISE void prefetch_child(space in, const void *child, int height) {
    const int64_t from = height > 0 ? (int64_t)offsetof(snug_node, first_rows) : 0;
    const int64_t to = height > 0 ? snug_node_bytes(in.axes) : snug_leaf_bytes(in.axes);
#pragma GCC unroll 20
    for (int64_t byte = from; byte < to; byte += SNUG_LINE_BYTES) prefetch_past(child, byte);
}

SNUG_SPECIALISE void open_node(space in, const snug_seeker *seeker, const snug_node *node,
                               level *opened) {
    opened->node = node;
    for (int i = 0; i < NODE_VECTORS; i++) {
        const int first = i * LANES;
        const floats bounds =
            measure(in.geometry, (targets){&seeker->probe, NULL, node, false, in.axes, first});
        const words is_too_late = load_words(node->first_rows + first) >= seeker->end_row;
        opened->tags[i] =
            (tags_of(bounds, lane_numbers() + first, SNUG_NODE_WIDTH) | is_too_late) & NO_CHILD;
    }
}

static inline int32_t least_tag(const level *opened) {
    words least = opened->tags[0];
    for (int i = 1; i < NODE_VECTORS; i++) least = least_words(least, opened->tags[i]);
    return least_lane(least);
}

/* NO_CHILD reads as NaN, which is within no reach. */
static inline bool is_within(int32_t tag, float reach) {
    return snug_f32_from_bits((uint32_t)(tag & -SNUG_NODE_WIDTH)) <= reach;
}

SNUG_SPECIALISE void walk_in(space in, snug_seeker *seeker) {
    const snug_tree *tree = seeker->search->tree;
    for (int first = 0; first < seeker->estimate_count; first += LANES)
        store_words(seeker->estimates + first, repeat_word(INFINITY_BITS));
    level levels[SNUG_MAX_TREE_HEIGHT]; /* by the height of their children */
    const snug_node *unopened = tree->root;
    for (int height = tree->height - 1;;) {
        const bool is_done = height == tree->height;
        if (is_done || seeker->noted_count > SNUG_MAX_NOTED - SNUG_LEAF_ROWS)
            score_noted(in, seeker);
        if (is_done) return;
        level *here = &levels[height];
        if (unopened) open_node(in, seeker, unopened, here);
        unopened = NULL;
        const int32_t tag = least_tag(here);
        if (!is_within(tag, seeker->reach)) {
            height++;
            continue;
        }
        for (int i = 0; i < NODE_VECTORS; i++) here->tags[i] |= (here->tags[i] == tag) & NO_CHILD;
        const int place = tag & (SNUG_NODE_WIDTH - 1);
        if (here->node->first_rows[place] >= seeker->end_row) continue;
        const void *child = here->node->children[place];
        prefetch_child(in, child, height);
        const int32_t next = least_tag(here);
        if (is_within(next, seeker->reach))
            prefetch_child(in, here->node->children[next & (SNUG_NODE_WIDTH - 1)], height);
        if (height == 0) {
            meet_leaf(in, seeker, child);
        } else {
            unopened = child;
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
    return measure_leaf((space){probe->chart->geometry, probe->chart->axes}, probe, leaf, reach,
                        measures);
}

static void fill_poses(snug_pose_kernels *kernels) {
    *kernels = (snug_pose_kernels){pose_key, screen, walk};
}
