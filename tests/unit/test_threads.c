/* Progress, cancelling, fork, and threads that cannot be started. */
#include "unit/operations.h"

#include <pthread.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static scene inputs;
static uint64_t expected[MOST_OPERATIONS];

static int set_up(void **state) {
    (void)state;
    inputs = scene_new(3000);
    for (int i = 0; operation_at(i); i++) {
        assert_true(i < MOST_OPERATIONS);
        expected[i] = operation_hash(operation_at(i), &inputs, (snug_run){.threads = 1});
        if (expected[i] == 0) return -1;
    }
    return 0;
}

static int tear_down(void **state) {
    (void)state;
    scene_release(&inputs);
    return 0;
}

static bool all_answers_are_usual(const scene *chosen, int threads) {
    for (int i = 0; operation_at(i); i++)
        if (operation_hash(operation_at(i), chosen, (snug_run){.threads = threads}) != expected[i])
            return false;
    return true;
}

static void answers_do_not_depend_on_the_thread_count(void **state) {
    (void)state;
    const int counts[] = {0, 2, 7, 100000};
    for (size_t i = 0; i < SNUG_COUNT_OF(counts); i++)
        assert_true(all_answers_are_usual(&inputs, counts[i]));
}

/* ---- Progress ------------------------------------------------------------------------------ */

typedef struct {
    pthread_t caller;
    bool cancels, misbehaved;
    int calls;
    double done;
} watcher;

static bool watch(void *context, double done) {
    watcher *own = context;
    if (!pthread_equal(pthread_self(), own->caller) || !(done >= own->done && done <= 1))
        own->misbehaved = true;
    own->done = done;
    own->calls++;
    return !own->cancels;
}

static snug_run watched_by(watcher *own) {
    own->caller = pthread_self();
    return (snug_run){.progress = watch, .progress_context = own, .threads = 3};
}

static void progress_rises_to_one_and_changes_no_answer(void **state) {
    (void)state;
    for (int i = 0; operation_at(i); i++) {
        if (!operation_at(i)->is_long) continue;
        watcher own = {0};
        assert_int_equal(operation_hash(operation_at(i), &inputs, watched_by(&own)), expected[i]);
        assert_true(own.done == 1 && !own.misbehaved);
    }
}

static void a_cancelled_call_leaves_nothing_behind(void **state) {
    (void)state;
    assert_true(all_answers_are_usual(&inputs, 3));
    const int64_t allocations = live_allocations();
    for (int i = 0; operation_at(i); i++) {
        if (!operation_at(i)->is_long) continue;
        watcher own = {.cancels = true};
        outcome results = {0};
        assert_fails(operation_at(i)->call(&inputs, watched_by(&own), &results), SNUG_CANCELLED,
                     "cancel");
        assert_int_equal(own.calls, 1);
        assert_true(!results.tensors[0] && !results.tensors[1] && !results.tensors[2]);
        assert_false(own.misbehaved);
        assert_int_equal(live_allocations(), allocations);
    }
    assert_true(all_answers_are_usual(&inputs, 3));
}

static bool watch_five_times(void *context, double done) {
    return watch(context, done) && ((watcher *)context)->calls < 5;
}

/* The search has about 10^12 terms, so it ends only by being cancelled. */
static void a_long_search_reports_on_the_calling_thread_until_cancelled(void **state) {
    (void)state;
    snug_index *index;
    assert_ok(snug_index_new(NULL, &(snug_index_options){.metric = SNUG_L1}, &index));
    for (int i = 0; i < 2000; i++) assert_ok(snug_index_append(index, inputs.floats));
    watcher own = {0};
    snug_search_options options = {.run = watched_by(&own)};
    options.run.progress = watch_five_times;
    snug_tensor *indices, *distances;
    assert_fails(snug_index_nearest(index, inputs.bytes, 1, &options, &indices, &distances),
                 SNUG_CANCELLED, "cancel");
    assert_int_equal(own.calls, 5);
    assert_false(own.misbehaved);
    assert_true(!indices && !distances);
    snug_index_release(index);
}

/* The sum has about 10^12 terms. */
static void a_long_reduction_reports_on_the_calling_thread_until_cancelled(void **state) {
    (void)state;
    const int64_t shape[] = {7000000, snug_index_rows(inputs.byte_index), SCENE_DIMENSIONS};
    snug_tensor *repeated, *result;
    snug_expr *expr;
    assert_ok(snug_broadcast(inputs.packed, 3, shape, &repeated));
    assert_ok(snug_expr_parse("sum(sin(x))", 1, &(snug_binding){"x", repeated}, &expr));
    watcher own = {0};
    snug_evaluate_options options = {.run = watched_by(&own)};
    options.run.progress = watch_five_times;
    assert_fails(snug_evaluate(expr, &options, &result), SNUG_CANCELLED, "cancel");
    assert_int_equal(own.calls, 5);
    assert_true(!own.misbehaved && !result);
    snug_expr_release(expr);
    snug_tensor_release(repeated);
}

/* ---- Threads and processes ----------------------------------------------------------------- */

static void *fail_naming(void *name) {
    snug_type type;
    return snug_type_find(name, &type) != SNUG_OK && strstr(snug_error(), name) ? name : NULL;
}

static void each_thread_has_its_own_message(void **state) {
    (void)state;
    assert_non_null(fail_naming("first"));
    pthread_t thread;
    void *answer;
    assert_int_equal(pthread_create(&thread, NULL, fail_naming, "second"), 0);
    pthread_join(thread, &answer);
    assert_non_null(answer);
    assert_non_null(strstr(snug_error(), "first"));
}

static void assert_in_a_child(bool (*check)(void)) {
    const pid_t child = fork();
    assert_true(child >= 0);
    if (child == 0) {
        alarm(300); /* turns a deadlock into a failure */
        _exit(check() ? 0 : 1);
    }
    int status;
    assert_int_equal(waitpid(child, &status, 0), child);
    assert_int_equal(status, 0);
}

static bool is_usual_on_three_threads(void) { return all_answers_are_usual(&inputs, 3); }

static void a_forked_child_and_its_parent_both_carry_on(void **state) {
    (void)state;
    assert_true(is_usual_on_three_threads());
    assert_in_a_child(is_usual_on_three_threads);
    assert_true(is_usual_on_three_threads());
}

static bool is_usual_with_no_helper_and_with_one(void) {
    for (int helpers = 0; helpers <= 1; helpers++) {
        allow_threads(helpers);
        if (!is_usual_on_three_threads() || !threads_were_refused()) return false;
    }
    return true;
}

/* A child starts with an empty pool. */
static void calls_go_on_when_threads_cannot_be_started(void **state) {
    (void)state;
    assert_in_a_child(is_usual_with_no_helper_and_with_one);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_forked_child_and_its_parent_both_carry_on),
        cmocka_unit_test(progress_rises_to_one_and_changes_no_answer),
        cmocka_unit_test(a_cancelled_call_leaves_nothing_behind),
        cmocka_unit_test(a_long_search_reports_on_the_calling_thread_until_cancelled),
        cmocka_unit_test(a_long_reduction_reports_on_the_calling_thread_until_cancelled),
        cmocka_unit_test(calls_go_on_when_threads_cannot_be_started),
        cmocka_unit_test(each_thread_has_its_own_message),
        cmocka_unit_test(answers_do_not_depend_on_the_thread_count),
    };
    return cmocka_run_group_tests(tests, set_up, tear_down);
}
