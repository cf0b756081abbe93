/* Search on problems small enough to work out on paper, and what it refuses. */
#include "problem.h"

static void check_nearest(const snug_index *index, const snug_tensor *query, int64_t k,
                          const exact *rows, const exact *distances) {
    const snug_search_options options = {.run = test_run()};
    snug_tensor *found, *measured;
    OK(snug_index_nearest(index, query, k, &options, &found, &measured));
    check_shape(keep(found), SHAPE(1, k));
    check_values(keep(measured), distances);
    check_values(found, rows);
}

static void search_a_vector_under_each_metric(void) {
    const snug_tensor *rows = literal(SNUG_I8, SHAPE(3, 2), VALUES(0, 0, 6, 8, -3, -4)).tensor;
    const snug_tensor *query = literal(SNUG_U4, SHAPE(2), VALUES(3, 4)).tensor;
    const exact none = INFINITY;
    check_nearest(new_index(rows, SNUG_L2), query, 4, VALUES(0, 1, 2, -1), VALUES(5, 5, 10, none));
    check_nearest(new_index(rows, SNUG_SQEUCLIDEAN), query, 1, VALUES(0), VALUES(25));
    check_nearest(new_index(rows, SNUG_L1), query, 3, VALUES(0, 1, 2), VALUES(7, 7, 14));
    check_nearest(new_index(rows, SNUG_DOT), query, 4, VALUES(1, 0, 2, -1),
                  VALUES(50, 0, -25, none));
    check_nearest(new_index(rows, SNUG_COSINE), query, 3, VALUES(1, 2, -1), VALUES(0, 2, none));
    check_nearest(new_index(rows, SNUG_HAMMING), query, 3, VALUES(0, 1, 2), VALUES(3, 4, 12));
}

/* The squares are 2^52 + 1 and 2^52, whose roots round to the same number. */
static void search_ranks_l2_after_the_square_root(void) {
    const exact side = 0x1p26;
    const snug_tensor *rows =
        literal(trial() % 2 ? SNUG_I32 : SNUG_F32, SHAPE(2, 2), VALUES(side, 1, side, 0)).tensor;
    const snug_tensor *origin = literal(SNUG_I32, SHAPE(2), VALUES(0, 0)).tensor;
    check_nearest(new_index(rows, SNUG_L2), origin, 1, VALUES(0), VALUES(side));
    check_nearest(new_index(rows, SNUG_SQEUCLIDEAN), origin, 1, VALUES(1), VALUES(side * side));
}

/* The sum is 2^128 + 2^75 + 1, and its last bit alone breaks a tie. */
static void search_rounds_a_wide_integer_sum_once(void) {
    const exact big = 0x1p63;
    const snug_tensor *row =
        literal(SNUG_U64, SHAPE(1, 6), VALUES(big, big, big, big, big, 1)).tensor;
    const snug_tensor *query =
        literal(SNUG_U64, SHAPE(6), VALUES(big, big, big, big, 4096, trial())).tensor;
    check_nearest(new_index(row, SNUG_DOT), query, 1, VALUES(0),
                  VALUES(0x1p128 + trial() * 0x1p76));
}

static void search_sees_rows_appended_after_a_query(void) {
    const snug_tensor *query = literal(SNUG_F32, SHAPE(2), VALUES(1, 1)).tensor;
    snug_index *index = new_index(NULL, SNUG_L1);
    CHECK(snug_index_rows(index) == 0 && snug_index_dimensions(index) == -1);
    OK(snug_index_append(index, literal(SNUG_U8, SHAPE(1, 2), VALUES(5, 5)).tensor));
    check_nearest(index, query, 2, VALUES(0, -1), VALUES(8, INFINITY));
    OK(snug_index_append(index, literal(SNUG_F16, SHAPE(1, 2), VALUES(1, 1.5)).tensor));
    check_nearest(index, query, 2, VALUES(1, 0), VALUES(0.5, 8));
}

static void search_gives_indices_without_distances(void) {
    const snug_tensor *query = literal(SNUG_F32, SHAPE(1), VALUES(6)).tensor;
    const snug_index *index =
        new_index(literal(SNUG_U8, SHAPE(3, 1), VALUES(0, 9, 5)).tensor, SNUG_L2);
    const snug_search_options options = {.run = test_run()};
    snug_tensor *nearest, *best, *starts, *within;
    OK(snug_index_nearest(index, query, 2, &options, &nearest, NULL));
    check_values(keep(nearest), VALUES(2, 1));
    OK(snug_index_rerank(index, query, nearest, 1, &options, &best, NULL));
    check_values(keep(best), VALUES(2));
    OK(snug_index_within(index, query, 3, &options, &starts, &within, NULL));
    check_values(keep(starts), VALUES(0, 2));
    check_values(keep(within), VALUES(2, 1));
}

static void search_metrics_are_found_by_name(void) {
    static const char *const names[] = {"l2", "sqeuclidean", "l1", "dot", "cosine", "hamming"};
    snug_metric metric;
    for (int i = 0; i < COUNT_OF(names); i++) {
        OK(snug_metric_find(names[i], &metric));
        CHECK((int)metric == i && strcmp(snug_metric_name(metric), names[i]) == 0);
    }
    GIVES(SNUG_ERROR_ARGUMENT, snug_metric_find("l3", &metric));
    CHECK(!snug_metric_name((snug_metric)999));
}

static void search_refuses_other_dimensions(void) {
    const snug_tensor *longer = dense_sample(SNUG_U8, SHAPE(2, 4)).tensor;
    snug_index *index = new_index(dense_sample(SNUG_U8, SHAPE(5, 3)).tensor, SNUG_L2);
    GIVES(SNUG_ERROR_SHAPE, snug_index_append(index, longer));
    CHECK(snug_index_rows(index) == 5);
    REFUSES(SNUG_ERROR_SHAPE, snug_index_distances, index, longer, NULL);
    REFUSES(SNUG_ERROR_SHAPE, snug_index_distances, index, dense_sample(SNUG_U8, SHAPE(6)).tensor,
            NULL);
}

static void search_refuses_floats_under_hamming(void) {
    const snug_tensor *floats = literal(random_wide_float_type(), SHAPE(1, 2), VALUES(0, 1)).tensor;
    snug_index *index = new_index(dense_sample(SNUG_U1, SHAPE(3, 2)).tensor, SNUG_HAMMING);
    snug_tensor *distances;
    CHECK(snug_index_append(index, floats) != SNUG_OK && snug_index_rows(index) == 3);
    CHECK(snug_index_distances(index, floats, NULL, &distances) != SNUG_OK && !distances);
}

static void search_refuses_bad_masks(void) {
    const snug_tensor *rows = dense_sample(SNUG_U8, SHAPE(3, 2)).tensor;
    const sample masks[] = {literal(SNUG_U8, SHAPE(3), VALUES(0, 1, 2)),
                            literal(SNUG_I64, SHAPE(3), VALUES(-1, 1, 0)),
                            literal(SNUG_I64, SHAPE(3), VALUES(0x1p32, 1, 0)),
                            literal(SNUG_F32, SHAPE(3), VALUES(0, 1, 1)),
                            literal(SNUG_BOOL, SHAPE(2), VALUES(1, 1)),
                            literal(SNUG_BOOL, SHAPE(4), VALUES(1, 1, 1, 1))};
    for (int i = 0; i < COUNT_OF(masks); i++) {
        const snug_search_options options = {.run = test_run(), .mask = masks[i].tensor};
        snug_tensor *indices, *distances;
        CHECK(snug_index_nearest(new_index(rows, SNUG_L2), rows, 1, &options, &indices,
                                 &distances) != SNUG_OK);
        CHECK(!indices && !distances);
    }
}

static void search_refuses_bad_counts_radii_and_candidates(void) {
    const snug_tensor *rows = dense_sample(SNUG_U8, SHAPE(2, 3)).tensor;
    const snug_index *index = new_index(rows, SNUG_L2);
    snug_tensor *starts, *indices, *distances;
    GIVES(SNUG_ERROR_ARGUMENT, snug_index_nearest(index, rows, -1, NULL, &indices, &distances));
    CHECK(snug_index_nearest(index, rows, INT64_MAX, NULL, &indices, &distances) != SNUG_OK);
    GIVES(SNUG_ERROR_ARGUMENT,
          snug_index_within(index, rows, NAN, NULL, &starts, &indices, &distances));
    snug_search_options options = {.radii = literal(SNUG_F32, SHAPE(2), VALUES(1, NAN)).tensor};
    GIVES(SNUG_ERROR_ARGUMENT, snug_index_nearest(index, rows, 1, &options, &indices, &distances));
    SAYS("query 1");
    options.radii = literal(SNUG_U8, SHAPE(3), VALUES(1, 2, 3)).tensor;
    GIVES(SNUG_ERROR_SHAPE, snug_index_nearest(index, rows, 1, &options, &indices, &distances));
    REFUSES(SNUG_ERROR_ARGUMENT, snug_index_distances, index, rows, &options);
    const sample candidates[] = {literal(SNUG_I64, SHAPE(2, 1), VALUES(0, 2)),
                                 literal(SNUG_I64, SHAPE(2, 1), VALUES(0, -2)),
                                 literal(SNUG_U64, SHAPE(2, 1), VALUES(0, UINT64_MAX)),
                                 literal(SNUG_I64, SHAPE(3, 1), VALUES(0, 0, 0)),
                                 literal(SNUG_F64, SHAPE(2, 1), VALUES(0, 0.5))};
    for (int i = 0; i < COUNT_OF(candidates); i++) {
        if (snug_index_rerank(index, rows, candidates[i].tensor, 1, NULL, &indices, &distances) ==
            SNUG_OK)
            FAIL("candidates %d were taken", i);
        CHECK(!indices && !distances);
    }
}

static void search_refuses_shards_on_two_devices(void) {
    if (!on_gpu()) skip("it needs a second device");
    const uint8_t codes[] = {1, 2, 7};
    const snug_tensor *host = MAKE(snug_tensor_wrap_const, codes, SNUG_U8, SHAPE(3, 1));
    const snug_tensor *moved = MAKE(snug_move, host, test_device());
    snug_index *index = new_index(moved, SNUG_L1);
    REFUSES(SNUG_ERROR_DEVICE, snug_index_distances, index, host, NULL);
    OK(snug_index_append(index, host));
    REFUSES(SNUG_ERROR_DEVICE, snug_index_distances, index, moved, NULL);
    SAYS("snug_move");
    const snug_search_options options = {.run.device = test_device()};
    check_values(MAKE(snug_index_distances, index, host, &options),
                 VALUES(0, 1, 6, 0, 1, 6, 1, 0, 5, 1, 0, 5, 6, 5, 0, 6, 5, 0));
}

static bool stop_half_way(void *context, double done) {
    double *latest = context;
    const bool goes_on = done > *latest && done < 0.5;
    *latest = done;
    return goes_on;
}

static void search_can_be_cancelled_between_shards(void) {
    if (!on_gpu()) skip("the CPU tells its progress by the clock");
    const snug_tensor *rows = dense_sample(SNUG_U8, SHAPE(5, 3)).tensor;
    snug_index *index = new_index(NULL, SNUG_L2);
    for (int i = 0; i < 8; i++) OK(snug_index_append(index, rows));
    double done = 0;
    snug_search_options options = {.run = test_run()};
    options.run.progress = stop_half_way;
    options.run.progress_context = &done;
    const int64_t live_bytes = snug_device_live_bytes(test_device());
    snug_tensor *starts = NULL, *indices, *distances;
    GIVES(SNUG_CANCELLED,
          trial() % 2 ? snug_index_within(index, rows, 300, &options, &starts, &indices, &distances)
                      : snug_index_nearest(index, rows, 2, &options, &indices, &distances));
    CHECK(done >= 0.5 && done < 1 && !starts && !indices && !distances);
    CHECK(snug_device_live_bytes(test_device()) == live_bytes);
}

const test_case search_example_cases[] = {
    CASE(search_a_vector_under_each_metric, 10),
    CASE(search_ranks_l2_after_the_square_root, 4),
    CASE(search_rounds_a_wide_integer_sum_once, 2),
    CASE(search_sees_rows_appended_after_a_query, 4),
    CASE(search_gives_indices_without_distances, 1),
    CASE(search_metrics_are_found_by_name, 1),
    CASE(search_refuses_other_dimensions, 1),
    CASE(search_refuses_floats_under_hamming, 8),
    CASE(search_refuses_bad_masks, 1),
    CASE(search_refuses_bad_counts_radii_and_candidates, 1),
    CASE(search_refuses_shards_on_two_devices, 1),
    CASE(search_can_be_cancelled_between_shards, 2),
    {0},
};
