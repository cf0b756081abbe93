/* What a walk through a tree does at a leaf: it estimates, notes rows, and scores them. */

static double pose_key(const snug_search *search, const double *query, const double *row) {
    return snug_pose_key(&search->pose, query, row);
}

/* ---- Scoring the rows that were noted ---- */

SNUG_SPECIALISE double key_of(space in, const snug_seeker *seeker, uint32_t number) {
    double row[SNUG_MAX_AXES];
    const double *query = seeker->query;
    snug_read_row(&seeker->reader, number, in.axes, row);
    if (in.geometry > SNUG_FLAT_L1) return pose_key(seeker->search, query, row);
    const int term = in.geometry == SNUG_FLAT_L1 ? SNUG_L1 : SNUG_L2;
    double sum;
    if (in.axes == 3) /* the definition's order, without the partial sums that stay 0 */
        sum = (snug_real_term(term, query[0], row[0]) + snug_real_term(term, query[2], row[2])) +
              snug_real_term(term, query[1], row[1]);
    else if (term == SNUG_L1)
        sum = seeker->kernels->sum_absolute_differences(query, row, in.axes);
    else
        sum = seeker->kernels->sum_squared_differences(query, row, in.axes);
    return snug_key_from_sum(seeker->search->metric, sum, 0, 0);
}

static inline void narrow_reach(snug_seeker *seeker, float reach) {
    seeker->reach = reach < seeker->reach ? reach : seeker->reach;
}

SNUG_SPECIALISE void offer(snug_seeker *seeker, int64_t row, double key) {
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
        for (int lane = 0; lane < LANES && first + lane < count; lane++)
            order[ranks[lane]] = (uint8_t)(tags[first + lane] & (SNUG_MAX_NOTED - 1));
    }
    return count;
}

SNUG_SPECIALISE void score_noted(space in, snug_seeker *seeker) {
    uint8_t order[SNUG_MAX_NOTED];
    const int count = order_noted(seeker, order);
    for (int i = 0; i < count; i++)
        snug_prefetch_row(&seeker->reader, seeker->noted_rows[order[i]]);
    for (int i = 0; i < count; i++) {
        const uint32_t row = seeker->noted_rows[order[i]];
        if (seeker->noted_measures[order[i]] <= seeker->reach)
            offer(seeker, row, key_of(in, seeker, row));
    }
    seeker->noted_count = 0;
}

/* ---- Estimates: the least measures so far, each at its highest ---- */

/* k rows are no farther than this, so no result lies much beyond it. */
static inline void reach_for(snug_seeker *seeker, float kth) {
    const float reach = kth * (1 + 4 * SNUG_MEASURE_ERROR) + 3 * seeker->probe.slack;
    if (reach < seeker->probe.chart->ceiling) narrow_reach(seeker, reach);
}

/* Puts a measure among ones that are in order. As integers they order the same, and sooner. */
static inline words merge(words least, words measure) {
    return least_words(least, greatest_words(shift_lanes_up(least), measure));
}

static inline int32_t falls_off(words least, words measure) {
    return greatest_words(least, measure)[LANES - 1];
}

/* What fell off the first vector of estimates goes on to the others. */
static inline void pass_on(snug_seeker *seeker, int32_t *fallen, int count) {
    for (int first = LANES; first < seeker->estimate_count; first += LANES) {
        words least = load_words(seeker->estimates + first);
        for (int i = 0; i < count; i++) {
            const words measure = repeat_word(fallen[i]);
            fallen[i] = falls_off(least, measure);
            least = merge(least, measure);
        }
        store_words(seeker->estimates + first, least);
    }
}

enum { COLUMNS = 16 };

/* The kth among the least measures of each column of a leaf. It is near the leaf's own kth, and
 * takes no loop over the rows. */
static inline float rough_kth(const float *measures, int count, int k) {
    int32_t least[COLUMNS];
    for (int first = 0; first < COLUMNS; first += LANES) {
        words lanes = repeat_word(INFINITY_BITS);
#pragma GCC unroll 4
        for (int row = first; row < SNUG_LEAF_ROWS; row += COLUMNS) {
            const words is_absent = lane_numbers() + row >= count;
            lanes = least_words(lanes, (load_words(measures + row) | is_absent) & INT32_MAX);
        }
        store_words(least + first, lanes);
    }
    words kth = repeat_word(INFINITY_BITS);
    for (int first = 0; first < COLUMNS; first += LANES) {
        const words mine = load_words(least + first);
        words above[2] = {0};
#pragma GCC unroll 16
        for (int i = 0; i < COLUMNS; i++) above[i % 2] -= mine < least[i];
        kth = least_words(kth, (mine | (above[0] + above[1] > COLUMNS - k)) & INT32_MAX);
    }
    return snug_f32_from_bits((uint32_t)least_lane(kth));
}

/* ---- Leaves ---- */

static inline uint64_t keep_allowed(const snug_seeker *seeker, const uint32_t *numbers,
                                    uint64_t rows) {
    for (uint64_t rest = rows; rest; rest &= rest - 1) {
        const int place = __builtin_ctzll(rest);
        const int64_t row = numbers[place];
        const bool is_allowed = row < seeker->end_row && snug_search_allows(seeker->search, row);
        rows ^= (uint64_t)!is_allowed << place;
    }
    return rows;
}

/* Rows that will likely be results are sent for at once. */
SNUG_SPECIALISE void note_rows(space in, snug_seeker *seeker, const float *measures, float error,
                               const uint32_t *numbers, uint64_t rows) {
    const float likely = 0.75f * seeker->reach;
    const int first = seeker->noted_count, k = seeker->estimate_count;
    const snug_row_reader reader = seeker->reader;
    int32_t fallen[SNUG_LEAF_ROWS];
    words least = load_words(seeker->estimates);
    int count = first;
    for (; rows; rows &= rows - 1, count++) {
        const int place = __builtin_ctzll(rows);
        const float measure = from_held(in, measures[place]);
        const uint32_t number = numbers[place];
        const words highest = (words)repeat_float(measure + error);
        if (k > LANES) fallen[count - first] = falls_off(least, highest);
        least = merge(least, highest);
        seeker->noted_measures[count] = measure - error;
        seeker->noted_rows[count] = number;
        snug_prefetch_row(&reader, (int64_t)number * (measure < likely));
    }
    seeker->noted_count = count;
    store_words(seeker->estimates, least);
    pass_on(seeker, fallen, count - first);
    if (k > 0) reach_for(seeker, seeker->estimates[k - 1]);
}

SNUG_SPECIALISE void meet_leaf(space in, snug_seeker *seeker, const snug_leaf *leaf) {
    _Alignas(SNUG_LINE_BYTES) float measures[SNUG_LEAF_ROWS];
    measure_leaf(in, &seeker->probe, leaf, measures);
    seeker->leaves_met++;
    const bool is_open =
        !seeker->search->allowed && seeker->end_row >= seeker->search->tree->end_row;
    const int k = seeker->estimate_count;
    if (seeker->reach == INFINITY && is_open && k > 0 && k <= COLUMNS)
        reach_for(seeker, from_held(in, rough_kth(measures, leaf->count, k)) + leaf->error);
    uint64_t rows = rows_within(in, leaf, measures, seeker->reach);
    const uint32_t *numbers = snug_leaf_numbers(leaf, in.axes);
    if (!is_open) rows = keep_allowed(seeker, numbers, rows);
    if (rows) note_rows(in, seeker, measures, leaf->error, numbers, rows);
}
