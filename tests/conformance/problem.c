#include "problem.h"

#include "distance.h"

typedef struct {
    double distance;
    double key; /* the distance, negated where the largest is the nearest */
    int64_t row;
} neighbour;

/* A query's rows that have a distance, nearest first. */
typedef struct {
    neighbour *entries;
    int64_t count;
} ranking;

typedef struct {
    const snug_index *index;
    snug_metric metric;
    const snug_tensor *query_rows;
    int64_t rows, queries;
    int64_t columns; /* the rows that are searched */
    snug_search_options options;
    bool *excluded;
    ranking *rankings;
} search;

static snug_search_options options_of(const search *state) {
    snug_search_options options = state->options;
    options.run = test_run();
    return options;
}

static bool same_bits(double a, double b) {
    return isnan(a) ? isnan(b) : a == b && !signbit(a) == !signbit(b);
}

/* Keeps a result, checks its type and shape, and returns its elements. */
static const void *elements_of(snug_tensor *result, snug_type type, int rank,
                               const int64_t *shape) {
    check_shape(keep(result), rank, shape);
    CHECK(snug_tensor_layout(result)->type == type);
    CHECK(snug_tensor_device(result) == test_device());
    return host_data(result);
}

/* ---- Setting up ---------------------------------------------------------------------------- */

snug_index *new_index(const snug_tensor *rows, snug_metric metric) {
    snug_index *index;
    OK(snug_index_new(rows, &(snug_index_options){.metric = metric}, &index));
    return keep_index(index);
}

static snug_index *index_for(const problem *task) {
    int64_t rows = 0;
    const int given_at_once = one_in(2);
    snug_index *index = new_index(given_at_once ? task->shards[0].tensor : NULL, task->metric);
    for (int i = 0; i < task->shard_count; i++) {
        describe("shard", &task->shards[i]);
        if (i >= given_at_once) OK(snug_index_append(index, task->shards[i].tensor));
        rows += task->shards[i].layout.shape[0];
    }
    CHECK(snug_index_rows(index) == rows);
    CHECK(snug_index_dimensions(index) == task->dimensions);
    return index;
}

static void choose_mask(search *state) {
    static const snug_type types[] = {SNUG_BOOL, SNUG_BOOL, SNUG_U1, SNUG_U8, SNUG_I32, SNUG_I64};
    static const double allowed_shares[] = {0, 0.02, 0.5, 0.5, 0.95, 1};
    state->excluded = scratch(state->rows, sizeof *state->excluded);
    if (!one_in(3)) return;
    const sample mask = random_sample(PICK(types), SHAPE(state->rows));
    const double share = PICK(allowed_shares);
    for (int64_t row = 0; row < state->rows; row++) {
        state->excluded[row] = random_real(0, 1) >= share;
        set_code(&mask, row, !state->excluded[row]);
    }
    describe("mask", &mask);
    state->options.mask = mask.tensor;
}

static search open_search(const snug_index *index, snug_metric metric, const snug_tensor *queries) {
    search state = {.index = index,
                    .metric = metric,
                    .query_rows = queries,
                    .rows = snug_index_rows(index),
                    .columns = snug_index_rows(index),
                    .queries = snug_tensor_layout(queries)->shape[0]};
    note("metric %s", snug_metric_name(metric));
    choose_mask(&state);
    if (one_in(4)) {
        state.options.first_rows = state.columns = random_in(0, state.rows);
        state.options.has_first_rows = true;
        note("the first %" PRId64 " rows", state.columns);
    }
    return state;
}

/* ---- The distance matrix ------------------------------------------------------------------- */

static const point *decode_shards(const search *state, const problem *task) {
    point *points = scratch(state->rows, sizeof *points), *next = points;
    for (int i = 0; i < task->shard_count; i++) {
        decode_points(&task->shards[i], task->dimensions, next);
        next += task->shards[i].layout.shape[0];
    }
    return points;
}

/* The textbook loop is slow, so it judges a pair only when asked, or when nothing else can. */
static bool is_right(snug_metric metric, const point *a, const point *b, double distance,
                     bool ask_textbook) {
    const bool matches = same_bits(distance, defined_distance(metric, a, b));
    if (matches && !ask_textbook && !isnan(distance)) return true;
    return (matches || !is_pinned_down(metric, a, b)) && is_near_textbook(metric, a, b, distance);
}

static const double *matrix_of(const search *state) {
    const snug_search_options options = options_of(state);
    snug_tensor *result;
    OK(snug_index_distances(state->index, state->query_rows, &options, &result));
    return elements_of(result, SNUG_F64, SHAPE(state->queries, state->columns));
}

static const double *checked_matrix(const search *state, const problem *task) {
    const snug_metric metric = state->metric;
    const point *rows = decode_shards(state, task);
    point *queries = scratch(state->queries, sizeof *queries);
    decode_points(&task->queries, task->dimensions, queries);

    const double *matrix = matrix_of(state);
    for (int64_t pair = 0; pair < state->queries * state->columns; pair++) {
        const int64_t query = pair / state->columns, row = pair % state->columns;
        const point *a = &rows[row], *b = &queries[query];
        const bool right = state->excluded[row] ? isnan(matrix[pair])
                                                : is_right(metric, a, b, matrix[pair], query == 0);
        if (!right)
            FAIL("query %" PRId64 ", row %" PRId64 ": distance %.17g, defined as %.17g", query, row,
                 matrix[pair], state->excluded[row] ? NAN : defined_distance(metric, a, b));
    }
    return matrix;
}

static int nearer_first(const void *left, const void *right) {
    const neighbour *a = left, *b = right;
    if (a->key != b->key) return a->key < b->key ? -1 : 1;
    return a->row < b->row ? -1 : 1;
}

static double key_of(const search *state, double distance) {
    return state->metric == SNUG_DOT ? -distance : distance;
}

static void rank_rows(search *state, const double *matrix) {
    state->rankings = scratch(state->queries, sizeof *state->rankings);
    for (int64_t query = 0; query < state->queries; query++) {
        ranking *own = &state->rankings[query];
        own->entries = scratch(state->rows, sizeof *own->entries);
        for (int64_t row = 0; row < state->columns; row++) {
            const double distance = matrix[query * state->columns + row];
            if (!isnan(distance))
                own->entries[own->count++] = (neighbour){distance, key_of(state, distance), row};
        }
        qsort(own->entries, own->count, sizeof *own->entries, nearer_first);
    }
}

/* ---- Queries ------------------------------------------------------------------------------- */

/* Results must be the first `count` of the ranking, padded. */
static void check_results(int64_t query, ranking expected, int64_t count, const int64_t *rows,
                          const double *distances) {
    const neighbour padding = {.distance = INFINITY, .row = -1};
    for (int64_t i = 0; i < count; i++) {
        const neighbour wanted = i < expected.count ? expected.entries[i] : padding;
        if (rows[i] != wanted.row || !same_bits(distances[i], wanted.distance))
            FAIL("query %" PRId64 ", place %" PRId64 ": row %" PRId64
                 " at %.17g, expected row %" PRId64 " at %.17g",
                 query, i, rows[i], distances[i], wanted.row, wanted.distance);
    }
}

static void check_top(const search *state, const ranking *rankings, int64_t k, snug_tensor *indices,
                      snug_tensor *distances) {
    const int64_t *rows = elements_of(indices, SNUG_I64, SHAPE(state->queries, k));
    const double *values = elements_of(distances, SNUG_F64, SHAPE(state->queries, k));
    for (int64_t query = 0; query < state->queries && k > 0; query++)
        check_results(query, rankings[query], k, rows + query * k, values + query * k);
}

static void check_nearest(const search *state, int64_t k) {
    const snug_search_options options = options_of(state);
    note("nearest %" PRId64 " on %d threads", k, options.run.threads);
    snug_tensor *indices, *distances;
    OK(snug_index_nearest(state->index, state->query_rows, k, &options, &indices, &distances));
    check_top(state, state->rankings, k, indices, distances);
}

/* Usually a distance that occurs, or the number just short of it. */
static double random_radius(const search *state) {
    static const double fixed[] = {0, -1, INFINITY, -INFINITY};
    if (state->queries == 0 || one_in(8)) return PICK(fixed);
    const ranking *own = &state->rankings[random_in(0, state->queries - 1)];
    if (own->count == 0) return 1;
    const double radius = own->entries[random_in(0, (own->count - 1) / 8)].distance;
    return one_in(4) ? nextafter(radius, key_of(state, -INFINITY)) : radius;
}

static void check_nearest_in_radii(const search *state, int64_t k) {
    const int64_t count = one_in(3) ? 1 : state->queries;
    const sample radii = dense_sample(SNUG_F64, SHAPE(count));
    for (int64_t i = 0; i < count; i++) set_value(&radii, i, random_radius(state));
    ranking *rankings = scratch(state->queries, sizeof *rankings);
    for (int64_t query = 0; query < state->queries; query++) {
        const double farthest = key_of(state, (double)value_at(&radii, query % count));
        ranking *own = &rankings[query];
        *own = state->rankings[query];
        while (own->count > 0 && own->entries[own->count - 1].key > farthest) own->count--;
    }
    snug_search_options options = options_of(state);
    options.radii = radii.tensor;
    note("nearest %" PRId64 " in %" PRId64 " radii", k, count);
    snug_tensor *indices, *distances;
    OK(snug_index_nearest(state->index, state->query_rows, k, &options, &indices, &distances));
    check_top(state, rankings, k, indices, distances);
}

static void check_within(const search *state, double radius) {
    const snug_search_options options = options_of(state);
    note("within %.17g on %d threads", radius, options.run.threads);
    snug_tensor *start_list, *indices, *distances;
    OK(snug_index_within(state->index, state->query_rows, radius, &options, &start_list, &indices,
                         &distances));
    const int64_t *starts = elements_of(start_list, SNUG_I64, SHAPE(state->queries + 1));
    const int64_t *rows = elements_of(indices, SNUG_I64, SHAPE(starts[state->queries]));
    const double *values = elements_of(distances, SNUG_F64, SHAPE(starts[state->queries]));
    CHECK(starts[0] == 0);
    for (int64_t query = 0; query < state->queries; query++) {
        const ranking own = state->rankings[query];
        const int64_t first = starts[query], found = starts[query + 1] - first;
        int64_t count = 0;
        while (count < own.count && own.entries[count].key <= key_of(state, radius)) count++;
        if (found != count)
            FAIL("query %" PRId64 ": %" PRId64 " rows, expected %" PRId64, query, found, count);
        if (count > 0) check_results(query, own, count, rows + first, values + first);
    }
}

/* Draws a query's candidates, with repeats and gaps, and returns their ranking. */
static ranking draw_candidates(const search *state, const sample *candidates, int64_t query) {
    const int64_t count = candidates->layout.shape[1];
    bool *drawn = scratch(state->rows, sizeof *drawn);
    for (int64_t i = 0; i < count; i++) {
        const int64_t row = one_in(10) ? -1 : random_in(-1, state->rows - 1);
        set_value(candidates, query * count + i, row);
        if (row >= 0) drawn[row] = true;
    }
    const ranking all = state->rankings[query];
    ranking kept = {.entries = scratch(count, sizeof *kept.entries)};
    for (int64_t i = 0; i < all.count; i++)
        if (drawn[all.entries[i].row]) kept.entries[kept.count++] = all.entries[i];
    return kept;
}

static void check_rerank(const search *state, int64_t candidate_count, int64_t k) {
    const sample candidates =
        random_sample(one_in(3) ? SNUG_I32 : SNUG_I64, SHAPE(state->queries, candidate_count));
    ranking *rankings = scratch(state->queries, sizeof *rankings);
    for (int64_t query = 0; query < state->queries; query++)
        rankings[query] = draw_candidates(state, &candidates, query);
    const snug_search_options options = options_of(state);
    note("rerank %" PRId64 " of %" PRId64, k, candidate_count);
    snug_tensor *indices, *distances;
    OK(snug_index_rerank(state->index, state->query_rows, candidates.tensor, k, &options, &indices,
                         &distances));
    check_top(state, rankings, k, indices, distances);
}

static void check_goals(search *state, const double *matrix) {
    rank_rows(state, matrix);
    const int64_t edges[] = {0, 1, 1, 100, state->rows / 7, state->rows, state->rows + 3};
    check_nearest(state, random_in(1, 12));
    check_nearest(state, PICK(edges));
    if (one_in(2)) check_nearest_in_radii(state, random_in(0, 12));
    check_within(state, random_radius(state));
    const int64_t candidate_count = random_in(0, 40);
    check_rerank(state, candidate_count, random_in(0, 12));
}

void check_problem(const problem *task) {
    describe("queries", &task->queries);
    search state = open_search(index_for(task), task->metric, task->queries.tensor);
    check_goals(&state, checked_matrix(&state, task));
}

void check_searches(const snug_index *index, snug_metric metric, const snug_tensor *queries,
                    snug_direction direction, const double *expected) {
    search state = open_search(index, metric, queries);
    state.options.direction = direction;
    const double *matrix = matrix_of(&state);
    for (int64_t pair = 0; pair < state.queries * state.columns; pair++) {
        const int64_t query = pair / state.columns, row = pair % state.columns;
        const double wanted = state.excluded[row] ? NAN : expected[query * state.rows + row];
        if (!same_bits(matrix[pair], wanted))
            FAIL("query %" PRId64 ", row %" PRId64 ": distance %.17g, expected %.17g", query, row,
                 matrix[pair], wanted);
    }
    check_goals(&state, matrix);
}
