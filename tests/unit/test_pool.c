/* The thread pool, beneath the public API. */
#include "unit/support.h"

#include "core/error.h"
#include "cpu/pool.h"

#include <sched.h>
#include <stdatomic.h>

enum { TASKS = 1000, WORKERS = 5 };

typedef struct {
    _Atomic int runs[TASKS], inside[WORKERS], clashes;
} ledger;

static snug_status record(void *context, int64_t task, const snug_worker *worker) {
    ledger *book = context;
    book->clashes += ++book->inside[worker->number] != 1;
    book->runs[task]++;
    sched_yield();
    book->inside[worker->number]--;
    return SNUG_OK;
}

static void runs_each_task_once_under_distinct_numbers(void **state) {
    (void)state;
    for (int workers = 1; workers <= WORKERS; workers++) {
        ledger book = {0};
        assert_ok(snug_parallel(&(snug_work){record, &book, TASKS, workers, 0}, &(snug_run){0}));
        for (int task = 0; task < TASKS; task++) assert_int_equal(book.runs[task], 1);
        assert_int_equal(book.clashes, 0);
    }
}

/* The caller holds its task until the job stops, so the failure has to come from a helper. */
static snug_status fail_in_a_helper(void *context, int64_t task, const snug_worker *worker) {
    (void)context, (void)task;
    if (worker->number > 0) return SNUG_FAIL(SNUG_ERROR_VALUE, "a helper's own words");
    snug_status status;
    while ((status = snug_advance(worker, 0)) == SNUG_OK) sched_yield();
    return status;
}

static void brings_back_a_helpers_failure(void **state) {
    (void)state;
    const snug_work work = {fail_in_a_helper, NULL, TASKS, 2, 0};
    assert_fails(snug_parallel(&work, &(snug_run){0}), SNUG_ERROR_VALUE, "a helper's own words");
}

#ifdef __linux__
static snug_status note_helpers_cpus(void *context, int64_t task, const snug_worker *worker) {
    if (worker->number > 0) sched_getaffinity(0, sizeof(cpu_set_t), context);
    return fail_in_a_helper(NULL, task, worker);
}

static void follows_the_callers_affinity(void **state) {
    (void)state;
    cpu_set_t before, one, helpers;
    assert_int_equal(sched_getaffinity(0, sizeof before, &before), 0);
    assert_int_equal(snug_worker_count(&(snug_run){0}, TASKS),
                     snug_min(CPU_COUNT(&before), SNUG_MAX_WORKERS));
    CPU_ZERO(&one);
    CPU_SET(sched_getcpu(), &one);
    assert_int_equal(sched_setaffinity(0, sizeof one, &one), 0);
    const int workers = snug_worker_count(&(snug_run){0}, TASKS);
    snug_parallel(&(snug_work){note_helpers_cpus, &helpers, TASKS, 2, 0}, &(snug_run){0});
    assert_int_equal(sched_setaffinity(0, sizeof before, &before), 0);
    assert_int_equal(workers, 1);
    assert_true(CPU_EQUAL(&helpers, &one));
}
#else
static void follows_the_callers_affinity(void **state) {
    (void)state;
    skip();
}
#endif

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(runs_each_task_once_under_distinct_numbers),
        cmocka_unit_test(brings_back_a_helpers_failure),
        cmocka_unit_test(follows_the_callers_affinity),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
