/* Failed allocations, and who frees what and when. */
#include "unit/operations.h"

#include <string.h>

static void fail_allocations_everywhere(int64_t rows, int threads, void (*doom)(int64_t n)) {
    const scene inputs = scene_new(rows);
    for (int i = 0; operation_at(i); i++)
        if (threads == 1 || operation_at(i)->is_long)
            fail_each_allocation(operation_at(i), &inputs, (snug_run){.threads = threads}, doom);
    scene_release(&inputs);
}

static void every_allocation_may_fail(void **state) {
    (void)state;
    fail_allocations_everywhere(30, 1, fail_allocation);
}

static void every_allocation_may_fail_on_several_threads(void **state) {
    (void)state;
    fail_allocations_everywhere(700, 3, fail_allocation);
}

static void memory_may_run_out_for_good(void **state) {
    (void)state;
    fail_allocations_everywhere(30, 1, fail_allocations_from);
}

static void a_failed_append_leaves_the_index_as_it_was(void **state) {
    (void)state;
    const scene inputs = scene_new(30);
    const int64_t appends = 20;
    for (int64_t done = 0, n = 1; done < appends;) {
        fail_allocation(n);
        const snug_status status = snug_index_append(inputs.byte_index, inputs.packed);
        stop_failing_allocations();
        n = status == SNUG_OK ? 1 : n + 1;
        if (status != SNUG_OK) assert_fails(status, SNUG_ERROR_MEMORY, "memory");
        done += status == SNUG_OK;
        assert_int_equal(snug_index_rows(inputs.byte_index), 30 * (done + 1));
    }
    scene_release(&inputs);
}

static void a_tensor_too_large_for_memory_is_an_error(void **state) {
    (void)state;
    snug_tensor *tensor;
    assert_fails(snug_tensor_new(NULL, SNUG_U8, 1, (int64_t[]){INT64_C(1) << 50}, &tensor),
                 SNUG_ERROR_MEMORY, "memory");
    assert_null(tensor);
}

static void count_call(void *calls) { ++*(int *)calls; }

static void bytes_are_handed_back_after_their_last_user(void **state) {
    (void)state;
    uint8_t bytes[] = {1, 2, 3, 4};
    int calls = 0;
    const snug_buffer_options options = {.release = count_call, .release_context = &calls};
    snug_buffer *buffer;
    snug_layout layout;
    snug_tensor *tensor, *view, *mapped;
    snug_index *index;
    assert_ok(snug_buffer_wrap(bytes, 4, &options, &buffer));
    assert_ok(snug_layout_dense(SNUG_U8, 2, (int64_t[]){2, 2}, &layout));
    assert_ok(snug_tensor_view(buffer, &layout, &tensor));
    assert_ok(snug_transpose(tensor, NULL, &view));
    assert_ok(snug_map(view, &(snug_mapping){.scale = tensor, .group = {1, 1}}, &mapped));
    assert_ok(snug_index_new(mapped, NULL, &index));
    snug_buffer_release(snug_buffer_retain(buffer));
    snug_buffer_release(buffer);
    snug_tensor_release(tensor);
    snug_tensor_release(view);
    snug_tensor_release(mapped);
    assert_int_equal(calls, 0);
    snug_index_release(index);
    assert_int_equal(calls, 1);
}

static void bytes_are_not_handed_back_if_wrapping_fails(void **state) {
    (void)state;
    int calls = 0;
    const snug_buffer_options options = {.release = count_call, .release_context = &calls};
    snug_buffer *buffer;
    assert_int_not_equal(snug_buffer_wrap(&calls, -1, &options, &buffer), SNUG_OK);
    fail_allocation(1);
    assert_fails(snug_buffer_wrap(&calls, 1, &options, &buffer), SNUG_ERROR_MEMORY, "memory");
    assert_true(stop_failing_allocations());
    assert_null(buffer);
    assert_int_equal(calls, 0);
}

static void live_bytes_count_owned_buffers_only(void **state) {
    (void)state;
    const int64_t before = snug_device_live_bytes(NULL);
    snug_tensor *owner, *view, *borrower;
    assert_ok(snug_tensor_new(NULL, SNUG_U4, 1, (int64_t[]){2000}, &owner));
    assert_ok(snug_reverse(owner, 0, &view));
    assert_ok(snug_tensor_wrap(snug_tensor_data(owner), SNUG_U8, 1, (int64_t[]){9}, &borrower));
    snug_tensor_release(owner);
    assert_int_equal(snug_device_live_bytes(NULL), before + 1000);
    snug_tensor_release(borrower);
    snug_tensor_release(view);
    assert_int_equal(snug_device_live_bytes(NULL), before);
}

static void new_buffers_are_zeroed_and_aligned(void **state) {
    (void)state;
    for (int64_t bytes = 1; bytes < 10000000; bytes *= 7) {
        snug_buffer *buffer;
        assert_ok(snug_buffer_new(NULL, bytes, &buffer));
        uint8_t *data = snug_buffer_data(buffer);
        assert_int_equal(snug_buffer_bytes(buffer), bytes);
        assert_int_equal((uintptr_t)data % 64, 0);
        assert_true(data[0] == 0 && memcmp(data, data + 1, bytes - 1) == 0);
        memset(data, 0xff, bytes);
        snug_buffer_release(buffer);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_allocation_may_fail),
        cmocka_unit_test(every_allocation_may_fail_on_several_threads),
        cmocka_unit_test(memory_may_run_out_for_good),
        cmocka_unit_test(a_failed_append_leaves_the_index_as_it_was),
        cmocka_unit_test(a_tensor_too_large_for_memory_is_an_error),
        cmocka_unit_test(bytes_are_handed_back_after_their_last_user),
        cmocka_unit_test(bytes_are_not_handed_back_if_wrapping_fails),
        cmocka_unit_test(live_bytes_count_owned_buffers_only),
        cmocka_unit_test(new_buffers_are_zeroed_and_aligned),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
