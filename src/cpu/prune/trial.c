/* Some rows act as queries among others. For each length, the trial counts the pairs that the bound
 * fails to put beyond the query's nearest row. */
#include "cpu/prune/trial.h"

#include "core/error.h"
#include "core/memory.h"
#include "cpu/prune/costs.h"

enum { QUERIES = 48, LENGTHS = SNUG_MAX_SKETCH / SNUG_SKETCH_STEP, USUAL_K = 10 };

/* The errors of two sketches, relative to the points' norms, are about this in all. */
#define USUAL_ERROR 0.016f
/* Since limits start high, heads let through this many times what the last limit would. */
#define EARLY_SURVIVORS 1.5

typedef struct {
    const snug_search *search;
    int64_t lengths;
    snug_points points;
    snug_panels directions, queries, projected_queries;
    snug_matrix products;
    float query_squares[QUERIES], query_rests[LENGTHS][QUERIES];
    /* Keys and bounds leave out what depends on the query alone. */
    float nearest[QUERIES];
    float bounds[LENGTHS][SNUG_TRIAL_ROWS][QUERIES];
} trial;

static snug_status set_up(trial *run, snug_matrix basis, const snug_frame *frame) {
    SNUG_TRY(snug_points_init(&run->points, frame, SNUG_POINTS_AT_ONCE, basis.rows));
    SNUG_TRY(snug_matrix_init(&run->directions.room, basis.columns, basis.rows));
    SNUG_TRY(snug_matrix_init(&run->queries.room, basis.columns, QUERIES));
    SNUG_TRY(snug_matrix_init(&run->projected_queries.room, basis.rows, QUERIES));
    snug_panels_take_transposed(run->directions, basis);
    return snug_matrix_init(&run->products, SNUG_POINTS_AT_ONCE, QUERIES);
}

static void release(trial *run) {
    snug_points_free(&run->points);
    snug_matrix_free(&run->directions.room);
    snug_matrix_free(&run->queries.room);
    snug_matrix_free(&run->projected_queries.room);
    snug_matrix_free(&run->products);
    snug_free(run);
}

/* The norm of what a point has beyond its first components. */
static float rest_of(const snug_points *points, int64_t slot, int64_t step) {
    const float *projected = snug_matrix_row(points->projected, slot);
    const double kept = snug_dot_f32(projected, projected, (step + 1) * SNUG_SKETCH_STEP);
    return (float)sqrt(fmax(points->points[slot].squares - kept, 0));
}

static void take_queries(trial *run, int64_t first) {
    snug_points *points = &run->points;
    for (int64_t slot = 0; slot < QUERIES; slot++) {
        const int64_t row = snug_sampled_row(run->search, first + slot);
        const snug_shard *shard = snug_shard_of(run->search->shards, run->search->shard_count, row);
        snug_points_read_query(points, slot, shard->rows, row - shard->first_row);
    }
    snug_points_project(points, QUERIES, run->directions);
    snug_panels_take_transposed(run->queries, snug_first_rows(points->coordinates, QUERIES));
    snug_panels_take_transposed(run->projected_queries,
                                snug_first_rows(points->projected, QUERIES));
    for (int64_t query = 0; query < QUERIES; query++) {
        run->query_squares[query] = (float)points->points[query].squares;
        run->nearest[query] = INFINITY;
        for (int64_t step = 0; step < run->lengths; step++)
            run->query_rests[step][query] = rest_of(points, query, step);
    }
}

/* What a row adds to its keys, which are that less the product. */
static float own_part(const snug_points *points, int64_t slot) {
    const snug_point *point = &points->points[slot];
    if (point->kind != SNUG_POINT_ORDINARY) return INFINITY;
    return points->frame->metric == SNUG_DOT ? 0 : (float)point->squares / 2;
}

static void meet_rows(trial *run, int64_t first, int64_t done) {
    snug_points *points = &run->points;
    for (int64_t slot = 0; slot < SNUG_POINTS_AT_ONCE; slot++)
        snug_points_read_row(points, slot, run->search,
                             snug_sampled_row(run->search, first + done + slot));
    snug_points_project(points, SNUG_POINTS_AT_ONCE, run->directions);
    snug_matrix_clear(run->products);
    snug_add_product(points->coordinates, run->queries, run->products);
    for (int64_t slot = 0; slot < SNUG_POINTS_AT_ONCE; slot++) {
        const float own = own_part(points, slot), *products = snug_matrix_row(run->products, slot);
        for (int query = 0; query < QUERIES; query++)
            if (own - products[query] < run->nearest[query])
                run->nearest[query] = own - products[query];
    }
    snug_matrix_clear(run->products);
    for (int64_t step = 0; step < run->lengths; step++) {
        snug_add_terms(points->projected, run->projected_queries, step * SNUG_SKETCH_STEP,
                       (step + 1) * SNUG_SKETCH_STEP, run->products);
        for (int64_t slot = 0; slot < SNUG_POINTS_AT_ONCE; slot++) {
            const float own = own_part(points, slot), rest = rest_of(points, slot, step);
            const float *products = snug_matrix_row(run->products, slot);
            for (int query = 0; query < QUERIES; query++)
                run->bounds[step][done + slot][query] =
                    own - products[query] - rest * run->query_rests[step][query];
        }
    }
}

/* The query's nearest key, widened by the errors of sketches. */
static float limit_of(const trial *run, int query) {
    const float squares = run->query_squares[query], error = USUAL_ERROR * sqrtf(squares);
    if (run->search->metric == SNUG_DOT) return run->nearest[query] + error;
    const float reach = sqrtf(fmaxf(2 * run->nearest[query] + squares, 0)) + error;
    return (reach * reach - squares) / 2;
}

/* Neighbours are rarer among all the rows than in the trial, and survivors are taken to thin out
 * by the same power. */
static double surviving_share(const trial *run, int64_t step) {
    const double rarity = fmax((double)run->search->row_count / USUAL_K, SNUG_TRIAL_ROWS);
    const double power = log(rarity) / log(SNUG_TRIAL_ROWS);
    float limits[QUERIES];
    int survivors[QUERIES] = {0};
    for (int query = 0; query < QUERIES; query++) limits[query] = limit_of(run, query);
    for (int64_t row = 0; row < SNUG_TRIAL_ROWS; row++)
        for (int query = 0; query < QUERIES; query++)
            survivors[query] += run->bounds[step][row][query] <= limits[query];
    double share = 0;
    for (int query = 0; query < QUERIES; query++)
        share += pow(survivors[query] / (double)SNUG_TRIAL_ROWS, power) / QUERIES;
    return share;
}

static snug_verdict judge(const trial *run) {
    const double survivor_cost =
        snug_survivor_cost(run->search) + SNUG_LISTED_PER_MET * SNUG_LISTING_COST;
    snug_verdict verdict = {{SNUG_SKETCH_STEP, 0}, false};
    double least = INFINITY, shares[LENGTHS];
    for (int64_t last = 0; last < run->lengths; last++) {
        shares[last] = surviving_share(run, last);
        for (int64_t step = 0; step <= last && step < SNUG_MAX_HEAD / SNUG_SKETCH_STEP; step++) {
            const snug_sketch_lengths lengths = {(step + 1) * SNUG_SKETCH_STEP,
                                                 (last - step) * SNUG_SKETCH_STEP};
            const double cost = snug_sketch_pass(lengths).pair +
                                shares[step] * EARLY_SURVIVORS * snug_checking_cost(lengths) +
                                shares[last] * survivor_cost;
            if (cost < least) least = cost, verdict.lengths = lengths;
        }
    }
    verdict.helps = least < 0.8 * snug_scan_pass(run->search).pair;
    return verdict;
}

snug_status snug_try_sketches(snug_matrix basis, const snug_frame *frame, const snug_search *search,
                              int64_t fitted, snug_verdict *verdict) {
    trial *run = snug_alloc(1, sizeof *run);
    if (!run) return SNUG_ERROR_MEMORY;
    run->search = search;
    run->lengths = basis.rows / SNUG_SKETCH_STEP;
    const snug_status status = set_up(run, basis, frame);
    if (status == SNUG_OK) {
        take_queries(run, fitted);
        for (int64_t done = 0; done < SNUG_TRIAL_ROWS; done += SNUG_POINTS_AT_ONCE)
            meet_rows(run, fitted + QUERIES, done);
        *verdict = judge(run);
    }
    release(run);
    return status;
}
