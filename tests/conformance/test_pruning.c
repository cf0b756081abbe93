/* An index with a summary must find what sorting the scan's distance matrix gives. */
#include "problem.h"

enum { MOST_RANK = 12, MOST_PARTS = 3, ODD_ROWS = 12, MOST_DIMENSIONS = 200 };

static const snug_metric metrics[] = {SNUG_L2, SNUG_SQEUCLIDEAN, SNUG_COSINE, SNUG_DOT};

/* ---- Data ---------------------------------------------------------------------------------- */

/* Rows are scale * (centre + a mix of a few directions + noise). */
typedef struct {
    snug_metric metric;
    int64_t dimensions;
    int rank;
    double *directions;
    double centre, noise, scale;
    bool is_grid; /* the mix has few values, so distances tie */
} cloud;

static cloud cloud_of_rank(int64_t dimensions, int rank) {
    static const double noises[] = {0, 0, 1e-7, 0.01, 0.1, 3};
    cloud shape = {.metric = metrics[trial() % COUNT_OF(metrics)],
                   .dimensions = dimensions,
                   .rank = rank,
                   .directions = scratch(rank * dimensions, sizeof(double)),
                   .noise = PICK(noises),
                   .scale = 1,
                   .is_grid = one_in(4)};
    for (int64_t i = 0; i < rank * dimensions; i++)
        shape.directions[i] = shape.is_grid ? (double)random_in(-1, 1) : random_real(-1, 1);
    return shape;
}

static cloud random_cloud(int64_t dimensions) {
    return cloud_of_rank(dimensions, (int)random_in(0, MOST_RANK));
}

/* A quarter of the rows repeat an earlier one, or nearly. */
static double *draw_rows(const cloud *shape, int64_t count) {
    static const double nudges[] = {0, 1e-15, 1e-7, 1e-3};
    const int64_t length = shape->dimensions;
    double *values = scratch(count * length, sizeof *values);
    for (int64_t number = 0; number < count; number++) {
        double *row = values + number * length;
        if (number > 0 && one_in(4)) {
            memcpy(row, values + random_in(0, number - 1) * length, length * sizeof *row);
            row[random_in(0, length - 1)] *= 1 + PICK(nudges);
            continue;
        }
        for (int axis = 0; axis < shape->rank; axis++) {
            const double weight = shape->is_grid ? (double)random_in(-2, 2) : random_real(-1, 1);
            for (int64_t i = 0; i < length; i++)
                row[i] += weight * shape->directions[axis * length + i];
        }
        for (int64_t i = 0; i < length; i++)
            row[i] = (row[i] + shape->centre + shape->noise * random_real(-1, 1)) * shape->scale;
    }
    return values;
}

/* Too few for a sample to be sure of meeting them. */
static void add_odd_rows(const cloud *shape, double *values, int64_t count, int64_t odd_count) {
    static const double factors[] = {0, 0, -1, 1e-300, 1e-30, 1e3, 1e12, 1e30, 1e200};
    static const double specials[] = {NAN, INFINITY, -INFINITY, DBL_MAX};
    for (int64_t done = 0; done < odd_count; done++) {
        double *row = values + random_in(0, count - 1) * shape->dimensions;
        const double factor = PICK(factors);
        const int64_t place = random_in(0, shape->dimensions - 1), kind = random_in(0, 3);
        if (kind == 0) row[place] = PICK(specials);
        if (kind == 1) row[place] += 30 * shape->scale; /* outside the cloud's directions */
        for (int64_t i = 0; i < shape->dimensions && kind > 1; i++) row[i] *= factor;
    }
}

/* Some are rows, some lie among the rows, and some are unlike them. */
static double *draw_queries(const cloud *shape, const double *rows, int64_t row_count,
                            int64_t count) {
    const int64_t length = shape->dimensions;
    double *values = draw_rows(shape, count);
    for (double *query = values; query < values + count * length; query += length) {
        const int64_t kind = random_in(0, 5);
        if (kind < 2)
            memcpy(query, rows + random_in(0, row_count - 1) * length, length * sizeof *rows);
        for (int64_t i = 0; i < length && kind == 2; i++)
            query[i] = random_real(-3, 3) * shape->scale;
    }
    return values;
}

static snug_tensor *stored_as(snug_type type, double *values, int64_t count, int64_t dimensions) {
    const snug_tensor *host =
        MAKE(snug_tensor_wrap_const, values, SNUG_F64, SHAPE(count, dimensions));
    return MAKE(snug_convert, host, type, &(snug_convert_options){.run = {.threads = 1}});
}

/* ---- The check ----------------------------------------------------------------------------- */

/* The same rows twice. */
typedef struct {
    snug_metric metric;
    snug_index *pruned, *scanned;
} twins;

static twins new_twins(snug_metric metric) {
    if (is_resident()) skip("rows on a device have no summary");
    snug_index_options options = {.metric = metric, .structure = SNUG_STRUCTURE_SUMMARY};
    twins both = {.metric = metric};
    OK(snug_index_new(NULL, &options, &both.pruned));
    keep_index(both.pruned);
    options.structure = SNUG_STRUCTURE_SCAN;
    OK(snug_index_new(NULL, &options, &both.scanned));
    keep_index(both.scanned);
    return both;
}

static void append_to(twins both, const snug_tensor *rows) {
    OK(snug_index_append(both.pruned, rows));
    OK(snug_index_append(both.scanned, rows));
}

static void check_twins(twins both, const snug_tensor *queries) {
    const snug_run run = test_run();
    if (one_in(2)) OK(snug_index_prepare(both.pruned, &run));
    const snug_tensor *matrix =
        MAKE(snug_index_distances, both.scanned, queries, &(snug_search_options){.run = run});
    check_searches(both.pruned, both.metric, queries, SNUG_AS_INDEXED, host_data(matrix));
    OK(snug_index_prepare(both.pruned, &run));
    CHECK(snug_index_bytes(both.pruned) > snug_index_bytes(both.scanned));
}

static twins twins_over(const cloud *shape, snug_type type, double *rows, int64_t count) {
    const twins both = new_twins(shape->metric);
    note("rank %d, centre %g, noise %g, scale %g, %" PRId64 " dimensions of type %d", shape->rank,
         shape->centre, shape->noise, shape->scale, shape->dimensions, type);
    const int64_t parts = random_in(1, MOST_PARTS);
    for (int64_t part = 0; part < parts; part++) {
        const int64_t first = count * part / parts, end = count * (part + 1) / parts;
        append_to(both, stored_as(type, rows + first * shape->dimensions, end - first,
                                  shape->dimensions));
    }
    return both;
}

static void check_cloud(const cloud *shape, snug_type type, int64_t count, int64_t odd_count) {
    double *rows = draw_rows(shape, count);
    add_odd_rows(shape, rows, count, odd_count);
    const int64_t query_count = one_in(8) ? 50 : random_in(1, 9);
    double *queries = draw_queries(shape, rows, count, query_count);
    add_odd_rows(shape, queries, query_count, odd_count > 0 ? query_count / 4 : 0);
    check_twins(twins_over(shape, type, rows, count),
                stored_as(type, queries, query_count, shape->dimensions));
}

/* ---- Cases --------------------------------------------------------------------------------- */

static void pruning_is_exact_anywhere_and_at_any_scale(void) {
    static const double centres[] = {0, 0, 1, 1e4, 1e9, 1e15};
    static const double scales[] = {1, 1, 1, 1e-300, 1e-162, 1e-100, 1e-20, 1e20, 1e100, 1e153};
    cloud shape = random_cloud(random_in(24, 50));
    shape.centre = PICK(centres);
    shape.scale = PICK(scales);
    check_cloud(&shape, SNUG_F64, random_in(560, 700), one_in(2) ? ODD_ROWS : 0);
}

static void pruning_is_exact_for_long_rows(void) {
    cloud shape = random_cloud(random_in(130, MOST_DIMENSIONS));
    check_cloud(&shape, SNUG_F32, random_in(600, 900), ODD_ROWS);
}

/* These rows have more directions than a sketch's head can hold, so sketches have tails. */
static void pruning_is_exact_with_tails(void) {
    cloud shape = cloud_of_rank(MOST_DIMENSIONS, (int)random_in(130, 150));
    shape.noise = 0;
    shape.centre = one_in(2) ? 0 : 5;
    const double fading = one_in(2) ? 0 : 0.01;
    for (int64_t i = 0; i < shape.rank * shape.dimensions; i++)
        shape.directions[i] *= exp(-fading * (double)i / MOST_DIMENSIONS);
    check_cloud(&shape, SNUG_F64, 1100, one_in(2) ? ODD_ROWS : 0);
}

/* f64 cannot tell these integers apart, but their distances are exact. */
static void pruning_is_exact_for_huge_integers(void) {
    enum { ROWS = 500, QUERIES = 6, LENGTH = 32 };
    cloud shape = random_cloud(LENGTH);
    shape.scale = one_in(2) ? 100 : 1e4;
    const double *values = draw_rows(&shape, ROWS + QUERIES);
    int64_t *integers = scratch((int64_t)(ROWS + QUERIES) * LENGTH, sizeof *integers);
    for (int i = 0; i < (ROWS + QUERIES) * LENGTH; i++)
        integers[i] = ((int64_t)1 << 62) + (int64_t)values[i];
    const twins both = new_twins(shape.metric);
    append_to(both, MAKE(snug_tensor_wrap_const, integers, SNUG_I64, SHAPE(ROWS, LENGTH)));
    check_twins(both, MAKE(snug_tensor_wrap_const, integers + (int64_t)ROWS * LENGTH, SNUG_I64,
                           SHAPE(QUERIES, LENGTH)));
}

static void pruning_is_exact_for_narrow_types(void) {
    static const snug_type types[] = {SNUG_U8, SNUG_I8, SNUG_F16, SNUG_BF16, SNUG_Q8_0};
    cloud shape = random_cloud(160);
    const snug_type type = types[trial() % COUNT_OF(types)];
    shape.scale = 10;
    shape.centre = type == SNUG_U8 ? 12 : 0;
    check_cloud(&shape, type, 8600, 0);
}

/* Shards of any type, layout and mapping follow one that is large enough to hold the summary. */
static void pruning_is_exact_for_mapped_shards(void) {
    static const snug_type types[] = {SNUG_U1, SNUG_I4, SNUG_U8, SNUG_I8, SNUG_I16, SNUG_F16};
    const cloud shape = random_cloud(random_in(32, 50));
    const twins both = twins_over(&shape, SNUG_F64, draw_rows(&shape, 750), 750);
    sample part;
    for (int i = 0; i <= MOST_PARTS; i++) {
        const int64_t count = i < MOST_PARTS ? random_in(1, 60) : 5;
        const snug_type type = PICK(types);
        part = random_sample(type, SHAPE(count, shape.dimensions));
        const snug_mapping mapping = random_mapping(&part);
        if (!one_in(4)) part = mapped(&part, &mapping);
        describe("part", &part);
        append_to(both, part.tensor);
    }
    check_twins(both, part.tensor);
}

/* The later rows are unlike those that the summary was fitted to. */
static void pruning_follows_changes(void) {
    enum { FIRST_ROWS = 500, CHANGES = 60, QUERIES = 6 };
    const cloud shape = random_cloud(random_in(32, 50));
    const int64_t length = shape.dimensions;
    const twins both = twins_over(&shape, SNUG_F64, draw_rows(&shape, FIRST_ROWS), FIRST_ROWS);
    const snug_run run = test_run();
    OK(snug_index_prepare(both.pruned, &run));
    for (int round = 0; round < 3; round++) {
        cloud later = random_cloud(length);
        later.centre = (double)random_in(0, 3);
        const int64_t count = CHANGES + (one_in(4) ? FIRST_ROWS : CHANGES);
        double *rows = draw_rows(&later, count);
        add_odd_rows(&later, rows, count, 3);
        append_to(both, stored_as(SNUG_F64, rows + CHANGES * length, count - CHANGES, length));
        for (int i = 0; i < CHANGES; i++) {
            OK(snug_index_insert(both.pruned, rows + i * length, NULL));
            OK(snug_index_insert(both.scanned, rows + i * length, NULL));
            const int64_t number = random_in(0, snug_index_rows(both.pruned) - 1);
            if (!snug_index_contains(both.pruned, number)) continue;
            OK(snug_index_remove(both.pruned, number));
            OK(snug_index_remove(both.scanned, number));
        }
        check_twins(
            both, stored_as(SNUG_F64, draw_queries(&later, rows, count, QUERIES), QUERIES, length));
    }
}

static void pruning_serves_only_some_metrics(void) {
    const snug_index_options options = {.metric = SNUG_L1, .structure = SNUG_STRUCTURE_SUMMARY};
    snug_index *index;
    GIVES(SNUG_ERROR_UNSUPPORTED, snug_index_new(NULL, &options, &index));
    SAYS("no summary serves l1");
}

const test_case pruning_cases[] = {CASE(pruning_is_exact_anywhere_and_at_any_scale, 100),
                                   CASE(pruning_is_exact_for_long_rows, 8),
                                   CASE(pruning_is_exact_with_tails, 8),
                                   CASE(pruning_is_exact_for_huge_integers, 8),
                                   CASE(pruning_is_exact_for_narrow_types, 5),
                                   CASE(pruning_is_exact_for_mapped_shards, 16),
                                   CASE(pruning_follows_changes, 8),
                                   CASE(pruning_serves_only_some_metrics, 1),
                                   {0}};
