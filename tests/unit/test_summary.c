/* When an index gets a summary, its size, and how it meets failures and other threads. */
#include "unit/support.h"

#include "cpu/prune/sketch.h"
#include "search/index.h"

#include <pthread.h>

enum { K = 5, FEW_ROWS = 950, SHORT = 48, MANY_ROWS = 8192, LONG = 128, DIRECTIONS = 4 };

static const snug_search_options one_thread = {.run = {.threads = 1}};

/* ---- Rows that depend only on their number ---- */

typedef enum { FLAT, ISOTROPIC, MOSTLY_FLAT } spread;

static float noise(int64_t number, int64_t axis) {
    uint64_t bits = (uint64_t)(number * 1024 + axis + 1) * 0x9E3779B97F4A7C15U;
    bits = (bits ^ bits >> 31) * 0xBF58476D1CE4E5B9U;
    return (float)((bits ^ bits >> 29) >> 40) * 0x1p-23f - 1;
}

/* Flat rows lie near a space of a few directions. */
static snug_tensor *rows_from(spread shape, int64_t first, int64_t count, int64_t length) {
    snug_tensor *tensor;
    assert_ok(snug_tensor_new(NULL, SNUG_F32, 2, (int64_t[]){count, length}, &tensor));
    float *value = snug_tensor_data(tensor);
    for (int64_t row = first; row < first + count; row++) {
        const bool is_flat = shape == FLAT || (shape == MOSTLY_FLAT && row % 8 != 0);
        for (int64_t i = 0; i < length; i++)
            *value++ = is_flat ? noise(row, length + i % DIRECTIONS) + noise(row, i) / 100
                               : 100 * noise(row, i);
    }
    return tensor;
}

static snug_index *index_of(spread shape, int64_t count, int64_t length, snug_structure structure) {
    snug_tensor *rows = rows_from(shape, 0, count, length);
    snug_index *index;
    assert_ok(snug_index_new(rows, &(snug_index_options){.structure = structure}, &index));
    snug_tensor_release(rows);
    return index;
}

static snug_index *small_index(snug_structure structure) {
    return index_of(FLAT, FEW_ROWS, SHORT, structure);
}

/* ---- Searches ---- */

typedef struct {
    const snug_index *index;
    const snug_tensor *queries;
    snug_search_options options;
    snug_status status;
    snug_tensor *rows, *distances;
} search;

static void *run_search(void *context) {
    search *job = context;
    job->status =
        snug_index_nearest(job->index, job->queries, K, &job->options, &job->rows, &job->distances);
    return NULL;
}

static search searched(const snug_index *index, const snug_tensor *queries,
                       snug_search_options options) {
    search job = {index, queries, options, SNUG_OK, NULL, NULL};
    run_search(&job);
    return job;
}

static void release(search done) {
    snug_tensor_release(done.rows);
    snug_tensor_release(done.distances);
}

/* Releases `found`. */
static void assert_same(search found, search expected) {
    assert_ok(found.status);
    assert_ok(expected.status);
    const size_t bytes = (size_t)snug_tensor_bytes(expected.rows);
    assert_memory_equal(snug_tensor_data(found.rows), snug_tensor_data(expected.rows), bytes);
    assert_memory_equal(snug_tensor_data(found.distances), snug_tensor_data(expected.distances),
                        bytes);
    release(found);
}

/* What the scan finds among the rows that this index has. */
static search scanned(snug_index *index, const snug_tensor *queries) {
    const snug_structure structure = index->structure;
    index->structure = SNUG_STRUCTURE_SCAN;
    const search found = searched(index, queries, one_thread);
    index->structure = structure;
    return found;
}

static void assert_as_scanned(snug_index *index, spread shape, int64_t count) {
    snug_tensor *queries = rows_from(shape, MANY_ROWS, count, snug_index_dimensions(index));
    const search expected = scanned(index, queries);
    assert_same(searched(index, queries, (snug_search_options){.run = {.threads = 2}}), expected);
    release(expected);
    snug_tensor_release(queries);
}

/* ---- Cases ---- */

static void a_summary_comes_once_searches_have_paid_for_it(void **state) {
    (void)state;
    snug_index *index = index_of(FLAT, MANY_ROWS, LONG, SNUG_STRUCTURE_AUTO);
    snug_tensor *queries = rows_from(FLAT, MANY_ROWS, 480, LONG);
    const search expected = scanned(index, queries);
    assert_null(index->sketches);
    int searches = 0;
    for (; searches < 200 && !index->sketches; searches++)
        assert_same(searched(index, queries, one_thread), expected);
    assert_in_range(searches, 2, 199);
    assert_true(index->sketches->credit > 0);
    snug_index_clear(index);
    assert_null(index->sketches);
    release(expected);
    snug_tensor_release(queries);
    snug_index_release(index);
}

static void isotropic_rows_get_none(void **state) {
    (void)state;
    snug_index *index = index_of(ISOTROPIC, MANY_ROWS, LONG, SNUG_STRUCTURE_AUTO);
    assert_ok(snug_index_prepare(index, NULL));
    assert_null(index->sketches);
    assert_int_equal(index->judged_rows, MANY_ROWS);
    snug_index_release(index);
}

/* Far from the rows and outside their directions, a query has every row as a survivor. */
static void queries_that_no_bound_helps_are_left_to_the_scan(void **state) {
    (void)state;
    snug_index *index = index_of(FLAT, MANY_ROWS, LONG, SNUG_STRUCTURE_AUTO);
    assert_ok(snug_index_prepare(index, NULL));
    assert_non_null(index->sketches);
    assert_as_scanned(index, MOSTLY_FLAT, 200);
    assert_true(index->sketches->credit > 0);
    index->sketches->credit = INT32_MIN; /* as after much waste */
    assert_as_scanned(index, FLAT, 200);
    assert_true(index->sketches->credit < INT32_MIN / 2);
    snug_index_release(index);
}

static void a_summary_stays_within_a_quarter_of_the_rows(void **state) {
    (void)state;
    snug_index *index = index_of(FLAT, 1, SHORT, SNUG_STRUCTURE_SUMMARY);
    while (index->rows < 4 * (int64_t)FEW_ROWS) {
        snug_tensor *more = rows_from(FLAT, index->rows, 1 + index->rows / 10, SHORT);
        assert_ok(snug_index_append(index, more));
        snug_tensor_release(more);
        assert_ok(snug_index_prepare(index, NULL));
        assert_true(4 * snug_index_summary_bytes(index) <= index->rows * SHORT * 4);
        if (index->rows >= FEW_ROWS) assert_int_equal(index->sketches->count, index->rows);
    }
    assert_as_scanned(index, FLAT, 20);
    snug_index_release(index);
}

static void any_allocation_may_fail(void **state) {
    (void)state;
    snug_tensor *queries = rows_from(FLAT, MANY_ROWS, 3, SHORT);
    snug_tensor *more = rows_from(FLAT, FEW_ROWS, 30, SHORT);
    snug_index *whole = index_of(FLAT, FEW_ROWS + 30, SHORT, SNUG_STRUCTURE_SCAN);
    const search expected = scanned(whole, queries);
    const int64_t live = live_allocations();
    int64_t nth = 0;
    for (bool was_reached = true; was_reached;) {
        snug_index *index = small_index(SNUG_STRUCTURE_SUMMARY);
        fail_allocation(++nth);
        const search first = searched(index, queries, one_thread);
        const snug_status appended = snug_index_append(index, more);
        was_reached = stop_failing_allocations();
        assert_true(first.status == SNUG_OK || first.status == SNUG_ERROR_MEMORY);
        release(first);
        if (appended != SNUG_OK) assert_ok(snug_index_append(index, more));
        assert_same(searched(index, queries, one_thread), expected);
        assert_non_null(index->sketches);
        snug_index_release(index);
        assert_int_equal(live_allocations(), live);
    }
    assert_true(nth > 50);
    release(expected);
    snug_index_release(whole);
    snug_tensor_release(more);
    snug_tensor_release(queries);
}

static bool counts_down(void *context, double done) {
    (void)done;
    return --*(int *)context > 0;
}

static void any_report_may_cancel(void **state) {
    (void)state;
    snug_tensor *queries = rows_from(FLAT, MANY_ROWS, 30, SHORT);
    for (int nth = 1, left = 0; left == 0; nth++) {
        snug_index *index = small_index(SNUG_STRUCTURE_SUMMARY);
        left = nth;
        const snug_search_options options = {
            .run = {.threads = 1, .progress = counts_down, .progress_context = &left}};
        const int64_t live = live_allocations();
        const search done = searched(index, queries, options);
        assert_int_equal(done.status, left == 0 ? SNUG_CANCELLED : SNUG_OK);
        release(done);
        if (nth <= 4) assert_null(index->sketches); /* the trial, two fits and the sketching */
        if (!index->sketches) assert_int_equal(live_allocations(), live);
        assert_as_scanned(index, FLAT, 3);
        assert_non_null(index->sketches);
        snug_index_release(index);
    }
    snug_tensor_release(queries);
}

static void searches_share_an_index_while_one_prepares(void **state) {
    (void)state;
    enum { THREADS = 4, ROUNDS = 5 };
    snug_tensor *queries = rows_from(FLAT, MANY_ROWS, 30, SHORT);
    for (int round = 0; round < ROUNDS; round++) {
        snug_index *index = small_index(SNUG_STRUCTURE_SUMMARY);
        const search expected = scanned(index, queries);
        search jobs[THREADS];
        pthread_t threads[THREADS];
        for (int i = 0; i < THREADS; i++) {
            jobs[i] = (search){.index = index, .queries = queries};
            assert_int_equal(pthread_create(&threads[i], NULL, run_search, &jobs[i]), 0);
        }
        for (int i = 0; i < THREADS; i++) pthread_join(threads[i], NULL);
        for (int i = 0; i < THREADS; i++) assert_same(jobs[i], expected);
        assert_non_null(index->sketches);
        release(expected);
        snug_index_release(index);
    }
    snug_tensor_release(queries);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_summary_comes_once_searches_have_paid_for_it),
        cmocka_unit_test(isotropic_rows_get_none),
        cmocka_unit_test(queries_that_no_bound_helps_are_left_to_the_scan),
        cmocka_unit_test(a_summary_stays_within_a_quarter_of_the_rows),
        cmocka_unit_test(any_allocation_may_fail),
        cmocka_unit_test(any_report_may_cancel),
        cmocka_unit_test(searches_share_an_index_while_one_prepares)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
