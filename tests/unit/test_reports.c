/* What long calls tell their caller, and what they do when told to stop. */
#include "unit/support.h"

#include <dirent.h>

/* Asks to stop exactly once, as an interrupt check that consumes its signal does. */
typedef struct {
    int calls, refused_call;
    double done;
} one_refusal;

static bool refuse_once(void *context, double done) {
    one_refusal *state = context;
    state->done = done;
    return state->calls++ != state->refused_call;
}

static snug_status quantize_or_search(int which, const snug_tensor *rows, const snug_index *index,
                                      snug_run run) {
    snug_tensor *results[3] = {0};
    const snug_search_options search = {.run = run};
    const snug_status status =
        which == 0 ? snug_quantize(rows, SNUG_U4, &(snug_quantize_options){.run = run}, results)
        : which == 1
            ? snug_index_nearest(index, rows, 2, &search, results, results + 1)
            : snug_index_within(index, rows, 9, &search, results, results + 1, results + 2);
    for (int i = 0; i < 3; i++) snug_tensor_release(results[i]);
    return status;
}

static void no_request_to_stop_is_lost(void **state) {
    (void)state;
    snug_tensor *rows;
    snug_index *index;
    assert_ok(snug_tensor_new(NULL, SNUG_F32, 2, (int64_t[]){5, 3}, &rows));
    assert_ok(snug_index_new(rows, NULL, &index));
    for (int which = 0; which < 3; which++) {
        one_refusal progress = {0};
        const snug_run run = {.progress = refuse_once, .progress_context = &progress};
        snug_status status;
        while (status = quantize_or_search(which, rows, index, run),
               progress.calls > progress.refused_call) {
            assert_int_equal(status, SNUG_CANCELLED);
            progress = (one_refusal){.refused_call = progress.refused_call + 1};
        }
        assert_ok(status);
        assert_true(progress.calls >= 4 && progress.done == 1); /* both ends of two passes */
    }
    snug_index_release(index);
    snug_tensor_release(rows);
}

static void flattening_wide_integers_is_reported(void **state) {
    (void)state;
    const int64_t values[] = {((int64_t)1 << 60) + 1, ((int64_t)1 << 60) + 2};
    snug_tensor *source, *result;
    snug_report report;
    assert_ok(snug_tensor_wrap_const(values, SNUG_I64, 1, (int64_t[]){2}, &source));
    assert_ok(snug_convert(source, SNUG_F32, &(snug_convert_options){.report = &report}, &result));
    assert_true(report.flattened);
    snug_tensor_release(source);
    snug_tensor_release(result);
}

static int thread_count(void) {
    DIR *tasks = opendir("/proc/self/task");
    int count = 0;
    while (tasks && readdir(tasks)) count++;
    if (tasks) closedir(tasks);
    return count;
}

/* It runs first, while the pool has no helpers. */
static void reranking_on_one_thread_starts_no_other(void **state) {
    (void)state;
    const int before = thread_count();
    if (before == 0) skip();
    snug_tensor *rows, *candidates, *indices, *distances;
    snug_index *index;
    assert_ok(snug_tensor_new(NULL, SNUG_U8, 2, (int64_t[]){2000, 1}, &rows));
    assert_ok(snug_tensor_new(NULL, SNUG_I32, 2, (int64_t[]){2000, 100}, &candidates));
    assert_ok(snug_index_new(rows, NULL, &index));
    assert_ok(snug_index_rerank(index, rows, candidates, 20,
                                &(snug_search_options){.run.threads = 1}, &indices, &distances));
    assert_int_equal(thread_count(), before);
    snug_index_release(index);
    snug_tensor *tensors[] = {rows, candidates, indices, distances};
    for (size_t i = 0; i < SNUG_COUNT_OF(tensors); i++) snug_tensor_release(tensors[i]);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(reranking_on_one_thread_starts_no_other),
        cmocka_unit_test(no_request_to_stop_is_lost),
        cmocka_unit_test(flattening_wide_integers_is_reported),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
