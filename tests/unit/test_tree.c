/* The tree's shape, its memory, when it is built, and how it meets failures and other threads. */
#include "unit/support.h"

#include "cpu/tree/seeker.h"
#include "search/index.h"

#include <math.h>
#include <pthread.h>

enum { K = 10, MOST_VALUES = 7 };

/* ---- Rows that depend only on their number ---- */

typedef enum { SCATTERED, ALONG_A_PATH, ALONG_A_FAR_PATH, ALL_EQUAL } order;

static double noise(int64_t number, int axis) {
    uint64_t bits = (uint64_t)(number * 64 + axis + 1) * 0x9E3779B97F4A7C15U;
    bits = (bits ^ bits >> 31) * 0xBF58476D1CE4E5B9U;
    return (double)((bits ^ bits >> 29) >> 11) * 0x1p-52 - 1;
}

static const double *row_at(order arrival, int64_t number, double *row) {
    for (int axis = 0; axis < MOST_VALUES; axis++)
        row[axis] = arrival == ALL_EQUAL   ? 1
                    : arrival == SCATTERED ? 3 * noise(number, axis)
                    : axis == 0 ? (arrival == ALONG_A_FAR_PATH) * 4e6 + (double)number / 1000
                                : 2 + sin((double)(number * axis) / 3000);
    return row;
}
#define ROW(arrival, number) row_at(arrival, number, (double[MOST_VALUES]){0})

static snug_index *index_of(snug_metric metric, snug_type type, snug_structure structure) {
    const snug_index_options options = {.metric = metric,
                                        .type = type,
                                        .structure = structure,
                                        .dimensions = snug_metric_dimensions(metric) ? 0 : 3};
    snug_index *index;
    assert_ok(snug_index_new(NULL, &options, &index));
    return index;
}

static void insert_until(snug_index *index, order arrival, int64_t rows) {
    for (int64_t number = index->rows; number < rows; number++)
        assert_ok(snug_index_insert(index, ROW(arrival, number), NULL));
}

static snug_tensor *scattered_points(int64_t rows) {
    snug_tensor *tensor;
    assert_ok(snug_tensor_new(NULL, SNUG_F64, 2, (int64_t[]){rows, 3}, &tensor));
    double *values = snug_tensor_data(tensor);
    for (int64_t i = 0; i < rows * 3; i++) values[i] = 3 * noise(i / 3, (int)(i % 3));
    return tensor;
}

static snug_index *appended_points(int64_t rows) {
    snug_index *index = index_of(SNUG_L2, SNUG_F64, SNUG_STRUCTURE_AUTO);
    snug_tensor *points = scattered_points(rows);
    assert_ok(snug_index_append(index, points));
    snug_tensor_release(points);
    return index;
}

static int64_t nearest_to(const snug_index *index, const double *query) {
    int64_t row = -2;
    return snug_index_nearest_one(index, query, 1, NULL, &row, NULL, NULL) == SNUG_OK ? row : -2;
}

/* ---- Balance ---- */

/* The mean over queries at rows from `first` up to the last, among the first `searched` rows. */
static double leaves_met(const snug_index *index, order arrival, int64_t first, int64_t searched) {
    enum { QUERIES = 100 };
    const snug_search search = {.goal = SNUG_FIND_NEAREST,
                                .farthest_key = INFINITY,
                                .metric = (snug_metric)index->metric.metric,
                                .pose = index->metric,
                                .shards = index->shards,
                                .shard_count = index->shard_count,
                                .row_count = searched,
                                .dimensions = index->metric.dimensions,
                                .tree = index->tree};
    assert_non_null(search.tree);
    int64_t rows[K];
    double keys[K], query[SNUG_MAX_AXES];
    snug_seeker seeker;
    snug_seeker_init(&seeker, &search);
    for (int i = 0; i < QUERIES; i++) {
        const int64_t number = first + (index->rows - first) * i / QUERIES;
        assert_ok(
            snug_enter_row(&index->metric, ROW(arrival, number), "query", 0, SNUG_F64, query));
        seeker.list = (snug_shortlist){rows, keys, K, 0};
        assert_ok(snug_seek(&seeker, query));
        assert_true(seeker.list.met >= K);
    }
    return (double)seeker.leaves_met / QUERIES;
}

/* 20,000 rows take some 450 leaves. */
static void any_order_of_arrival_leaves_it_shallow(void **state) {
    (void)state;
    for (order arrival = SCATTERED; arrival <= ALL_EQUAL; arrival++) {
        snug_index *index = index_of(SNUG_L2, SNUG_F64, SNUG_STRUCTURE_AUTO);
        insert_until(index, arrival, 20000);
        assert_in_range(index->tree->height, 3, 4);
        assert_in_range(leaves_met(index, arrival, 0, index->rows), 1, 6);
        snug_index_release(index);
    }
}

/* A car that cannot reverse is left off the path, where its poses are whole loops apart. */
static void every_metric_rules_out_most_leaves(void **state) {
    (void)state;
    for (snug_metric metric = SNUG_SO3; metric <= SNUG_SE2_PSEUDO; metric++)
        for (order arrival = SCATTERED; arrival <= ALONG_A_PATH; arrival++) {
            const bool is_dubins = metric == SNUG_DUBINS_FROM || metric == SNUG_DUBINS_TO;
            if (arrival == ALONG_A_PATH && is_dubins) continue;
            snug_index *index = index_of(metric, SNUG_F64, SNUG_STRUCTURE_AUTO);
            insert_until(index, arrival, 20000);
            assert_in_range(leaves_met(index, arrival, 0, index->rows), 1, 45);
            snug_index_release(index);
        }
}

static void later_rows_cost_a_search_of_the_first_ones_nothing(void **state) {
    (void)state;
    snug_index *index = index_of(SNUG_SE3, SNUG_F64, SNUG_STRUCTURE_AUTO);
    insert_until(index, ALONG_A_PATH, 20000);
    assert_in_range(leaves_met(index, ALONG_A_PATH, 19000, 1000), 1, 6);
    snug_index_release(index);
}

static void a_sliding_window_keeps_the_tree_small(void **state) {
    (void)state;
    enum { WINDOW = 1000 };
    snug_index *index = index_of(SNUG_SE3, SNUG_F64, SNUG_STRUCTURE_AUTO);
    insert_until(index, ALONG_A_PATH, WINDOW);
    const int64_t bytes = snug_tree_bytes(index->tree);
    for (int64_t oldest = 0; oldest < 30000; oldest++) {
        insert_until(index, ALONG_A_PATH, index->rows + 1);
        assert_ok(snug_index_remove(index, oldest));
        assert_in_range(snug_tree_bytes(index->tree), 0, 2 * bytes);
    }
    assert_in_range(leaves_met(index, ALONG_A_PATH, 30000, index->rows), 1, 4);
    snug_index_release(index);
}

/* ---- Memory ---- */

static void memory_stays_within_twice_the_rows_and_16_bytes(void **state) {
    (void)state;
    static const snug_metric metrics[] = {SNUG_SE3, SNUG_SO3, SNUG_SE2};
    for (size_t i = 0; i < 2 * SNUG_COUNT_OF(metrics); i++) {
        snug_index *index = index_of(metrics[i / 2], SNUG_F32, SNUG_STRUCTURE_AUTO);
        const int64_t most = 2 * index->metric.dimensions * (int64_t)sizeof(float) + 16;
        for (int64_t rows = 3000; rows < 70000; rows += 50) {
            insert_until(index, i % 2 ? SCATTERED : ALONG_A_PATH, rows);
            assert_in_range(snug_index_bytes(index), most / 2 * rows, most * rows);
        }
        snug_index_release(index);
    }
}

static void memory_stays_within_that_for_many_joints(void **state) {
    (void)state;
    for (int joints = 14; joints <= SNUG_MAX_AXES; joints += 9) {
        const snug_index_options options = {.metric = SNUG_TORUS,
                                            .structure = SNUG_STRUCTURE_TREE,
                                            .type = SNUG_F32,
                                            .dimensions = joints};
        snug_index *index;
        assert_ok(snug_index_new(NULL, &options, &index));
        double row[SNUG_MAX_AXES];
        for (int64_t rows = 1; rows < 25000; rows++) {
            for (int axis = 0; axis < joints; axis++) row[axis] = 3 * noise(rows, axis);
            assert_ok(snug_index_insert(index, row, NULL));
            if (rows > 3000) assert_in_range(snug_index_bytes(index), 0, (8 * joints + 16) * rows);
            if (rows % 1000 == 0) assert_int_equal(nearest_to(index, row), rows - 1);
        }
        snug_index_release(index);
    }
}

static void reserved_rows_do_not_move(void **state) {
    (void)state;
    snug_index *index = index_of(SNUG_SE2, SNUG_F32, SNUG_STRUCTURE_SCAN);
    insert_until(index, SCATTERED, 5);
    assert_ok(snug_index_reserve(index, 1000));
    const int64_t before = requested_bytes();
    insert_until(index, SCATTERED, 1000);
    assert_int_equal(requested_bytes(), before);
    snug_index_release(index);
}

static void one_query_of_a_tree_allocates_nothing(void **state) {
    (void)state;
    snug_index *index = index_of(SNUG_DUBINS_TO, SNUG_F32, SNUG_STRUCTURE_AUTO);
    insert_until(index, SCATTERED, 1000);
    const int64_t before = requested_bytes();
    assert_int_equal(nearest_to(index, ROW(SCATTERED, 77)), 77);
    assert_int_equal(requested_bytes(), before);
    snug_index_release(index);
}

/* Fails each of a change's first few allocations in turn. */
static void a_failed_change_leaves_the_index_as_it_was(void **state) {
    (void)state;
    const int64_t allocations = live_allocations();
    for (int64_t failing = 1; failing <= 5; failing++) {
        snug_index *index = index_of(SNUG_SE3, SNUG_F32, SNUG_STRUCTURE_TREE);
        int refusals = 0;
        for (int64_t step = 0; step < 1500; step++) {
            const bool removes = step % 3 == 2;
            const int64_t number = removes ? step / 3 : index->rows,
                          count = snug_index_count(index);
            for (int64_t n = failing;; n = INT32_MAX) {
                fail_allocation(n);
                const snug_status status =
                    removes ? snug_index_remove(index, number)
                            : snug_index_insert(index, ROW(SCATTERED, number), NULL);
                stop_failing_allocations();
                const bool is_there = (status == SNUG_OK) != removes;
                assert_int_equal(nearest_to(index, ROW(SCATTERED, number)) == number, is_there);
                if (status == SNUG_OK) break;
                assert_fails(status, SNUG_ERROR_MEMORY, "memory");
                assert_int_equal(snug_index_count(index), count);
                refusals++;
            }
        }
        assert_int_not_equal(refusals, 0);
        snug_index_release(index);
    }
    assert_int_equal(live_allocations(), allocations);
}

/* ---- When it is built ---- */

static void a_tensor_gets_a_tree_once_searches_have_paid(void **state) {
    (void)state;
    snug_index *index = appended_points(5000);
    for (int search = 1; search <= 20; search++) {
        assert_int_equal(nearest_to(index, ROW(SCATTERED, search)), search);
        assert_int_equal(snug_index_bytes(index) > 5000, search >= 16);
    }
    snug_index_release(index);
}

static void a_search_with_no_memory_for_a_tree_scans(void **state) {
    (void)state;
    int scans = 0;
    for (int64_t n = 1, reached = true; reached; n++) {
        snug_index *index = appended_points(500);
        for (int search = 1; search < 16; search++) nearest_to(index, ROW(SCATTERED, 0));
        fail_allocation(n);
        const int64_t nearest = nearest_to(index, ROW(SCATTERED, 7));
        reached = stop_failing_allocations();
        assert_true(nearest == 7 || (reached && nearest == -2));
        scans += nearest == 7 && !index->tree;
        snug_index_release(index);
    }
    assert_int_not_equal(scans, 0);
}

typedef struct {
    double done, last_allowed;
} watcher;

static bool watch(void *context, double done) {
    watcher *seen = context;
    assert_true(done >= seen->done && done <= 1);
    seen->done = done;
    return done <= seen->last_allowed;
}

static void a_large_batch_builds_one_and_can_be_cancelled(void **state) {
    (void)state;
    snug_index *index = appended_points(5000);
    snug_tensor *queries = scattered_points(2000), *indices, *distances;
    watcher seen = {0, -1};
    const snug_search_options options = {
        .run = {.progress = watch, .progress_context = &seen, .threads = 3}};
    assert_fails(snug_index_nearest(index, queries, 1, &options, &indices, &distances),
                 SNUG_CANCELLED, "");
    assert_null(index->tree);
    seen = (watcher){0, 1};
    assert_ok(snug_index_nearest(index, queries, 1, &options, &indices, &distances));
    assert_true(index->tree && seen.done == 1);
    for (int64_t i = 0; i < 2000; i++)
        assert_int_equal(((int64_t *)snug_tensor_data(indices))[i], i);
    snug_tensor_release(indices);
    snug_tensor_release(distances);
    seen = (watcher){0, -1};
    assert_fails(snug_index_nearest(index, queries, 1, &options, &indices, &distances),
                 SNUG_CANCELLED, "");
    snug_tensor_release(queries);
    snug_index_release(index);
}

/* Returns NULL unless an answer is wrong. */
static void *query_each_row(void *index) {
    for (int64_t number = 0; number < 1000; number++)
        if (nearest_to(index, ROW(SCATTERED, number)) != number) return index;
    return NULL;
}

static void threads_search_while_one_of_them_builds(void **state) {
    (void)state;
    snug_index *index = appended_points(20000);
    pthread_t threads[4];
    for (size_t i = 0; i < SNUG_COUNT_OF(threads); i++)
        assert_int_equal(pthread_create(&threads[i], NULL, query_each_row, index), 0);
    for (size_t i = 0; i < SNUG_COUNT_OF(threads); i++) {
        void *wrong;
        pthread_join(threads[i], &wrong);
        assert_null(wrong);
    }
    assert_non_null(index->tree);
    snug_index_release(index);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(any_order_of_arrival_leaves_it_shallow),
        cmocka_unit_test(every_metric_rules_out_most_leaves),
        cmocka_unit_test(later_rows_cost_a_search_of_the_first_ones_nothing),
        cmocka_unit_test(a_sliding_window_keeps_the_tree_small),
        cmocka_unit_test(memory_stays_within_twice_the_rows_and_16_bytes),
        cmocka_unit_test(memory_stays_within_that_for_many_joints),
        cmocka_unit_test(reserved_rows_do_not_move),
        cmocka_unit_test(one_query_of_a_tree_allocates_nothing),
        cmocka_unit_test(a_failed_change_leaves_the_index_as_it_was),
        cmocka_unit_test(a_tensor_gets_a_tree_once_searches_have_paid),
        cmocka_unit_test(a_search_with_no_memory_for_a_tree_scans),
        cmocka_unit_test(a_large_batch_builds_one_and_can_be_cancelled),
        cmocka_unit_test(threads_search_while_one_of_them_builds),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
