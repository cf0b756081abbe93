/* snug beside a caller who uses the driver too: its context, memory, streams and DLPack tensors.
 * The double aborts wherever two streams meet with no order between them. */
#include "cuda/support.h"

#include "ops/dlpack_abi.h"
#include "snug/dlpack.h"

#include <cuda.h>
#include <pthread.h>
#include <stdlib.h>

#define assert_cuda(call) assert_int_equal((call), CUDA_SUCCESS)

enum { LENGTH = 1000, BYTES = LENGTH * sizeof(float) };

static snug_device *device;
static CUcontext own_context;

static CUcontext enter_card(int ordinal) {
    CUdevice card;
    CUcontext context;
    assert_cuda(cuDeviceGet(&card, ordinal));
    assert_cuda(cuDevicePrimaryCtxRetain(&context, card));
    assert_cuda(cuCtxPushCurrent(context));
    return context;
}

static void leave_card(CUcontext expected) {
    CUcontext popped;
    assert_cuda(cuCtxPopCurrent(&popped));
    assert_ptr_equal(popped, expected);
}

static int set_up(void **state) {
    (void)state;
    device = device_named("cuda:0");
    own_context = enter_card(0);
    return 0;
}

static CUstream new_stream(void) {
    CUstream stream;
    assert_cuda(cuStreamCreate(&stream, CU_STREAM_NON_BLOCKING));
    return stream;
}

static void *pointer_to(CUdeviceptr address) {
    return (void *)(uintptr_t)address; /* NOLINT(performance-no-int-to-ptr) */
}

/* Queues a copy that waits for nothing. */
static void queue_counts(CUdeviceptr address, CUstream stream) {
    void *pinned;
    assert_cuda(cuMemAllocHost(&pinned, BYTES));
    for (int i = 0; i < LENGTH; i++) ((float *)pinned)[i] = (float)(i % 251);
    assert_cuda(cuMemcpyHtoDAsync(address, pinned, BYTES, stream));
}

static void assert_stream_sees_counts(const void *memory, CUstream stream) {
    float values[LENGTH];
    snug_tensor *tensor;
    assert_cuda(cuMemcpyDtoHAsync(values, (uintptr_t)memory, BYTES, stream));
    assert_ok(snug_tensor_wrap(values, SNUG_F32, 1, &(int64_t){LENGTH}, &tensor));
    assert_counts(tensor);
    snug_tensor_release(tensor);
}

/* Releases the source. The conversion is still queued when this returns. */
static snug_tensor *converted(snug_tensor *source, snug_type type) {
    snug_tensor *result;
    assert_ok(snug_convert(source, type, NULL, &result));
    assert_true(double_pending_work() > 0);
    snug_tensor_release(source);
    return result;
}

static snug_tensor *wrap(CUdeviceptr address, snug_buffer_options options) {
    snug_buffer *buffer;
    snug_layout layout;
    snug_tensor *tensor;
    options.device = device;
    assert_ok(snug_buffer_wrap(pointer_to(address), BYTES, &options, &buffer));
    assert_ok(snug_layout_dense(SNUG_F32, 1, &(int64_t){LENGTH}, &layout));
    assert_ok(snug_tensor_view(buffer, &layout, &tensor));
    snug_buffer_release(buffer);
    return tensor;
}

static void assert_counts_and_release(snug_tensor *tensor) {
    assert_counts(tensor);
    snug_tensor_release(tensor);
}

/* ---- Contexts ---- */

static void *convert_on_both_cards(void *argument) {
    CUcontext before, after;
    assert_cuda(cuCtxGetCurrent(&before));
    snug_tensor *first = counting_vector(device, SNUG_U8, LENGTH), *second, *result;
    assert_ok(snug_move(first, device_named("cuda:1"), &second));
    assert_ok(snug_convert(second, SNUG_F32, NULL, &result));
    assert_counts_and_release(result);
    snug_tensor_release(first);
    snug_tensor_release(second);
    assert_cuda(cuCtxGetCurrent(&after));
    assert_ptr_equal(before, after);
    return argument;
}

static void any_thread_keeps_its_own_context(void **state) {
    pthread_t threads[3];
    setenv("CMOCKA_TEST_ABORT", "1", 1); /* cmocka cannot go on from another thread's failure */
    for (int i = 0; i < 3; i++)
        assert_int_equal(pthread_create(&threads[i], NULL, convert_on_both_cards, NULL), 0);
    convert_on_both_cards(state);
    for (int i = 0; i < 3; i++) pthread_join(threads[i], NULL);
    unsetenv("CMOCKA_TEST_ABORT");
}

/* ---- Memory ---- */

static void a_long_upload_leaves_kernels_queued(void **state) {
    (void)state;
    snug_tensor *earlier = converted(counting_vector(device, SNUG_U8, LENGTH), SNUG_F32);
    snug_tensor *sent = counting_vector(device, SNUG_U8, (21 << 20) + 5);
    assert_true(double_pending_work() > 0);
    assert_counts_and_release(sent);
    assert_counts_and_release(earlier);
}

static void a_card_that_others_have_filled_is_an_error_to_go_on_from(void **state) {
    (void)state;
    CUdeviceptr hoard;
    snug_buffer *buffer;
    assert_cuda(cuMemAlloc(&hoard, (size_t)double_machine.memory_bytes / 4 * 3));
    assert_fails(snug_buffer_new(device, double_machine.memory_bytes / 2, &buffer),
                 SNUG_ERROR_MEMORY, "out of memory on cuda:0");
    assert_counts_and_release(counting_vector(device, SNUG_F32, LENGTH));
    assert_cuda(cuMemFree(hoard));
}

static void wrapped_memory_may_have_any_alignment(void **state) {
    (void)state;
    CUdeviceptr memory;
    assert_cuda(cuMemAlloc(&memory, 2 * (size_t)BYTES + 64));
    for (int skew = 0; skew < 20; skew++) {
        queue_counts(memory + skew, CU_STREAM_LEGACY);
        snug_tensor *source = wrap(memory + skew, (snug_buffer_options){0});
        snug_tensor *target = wrap(memory + BYTES + 40 - skew, (snug_buffer_options){0});
        assert_ptr_equal(snug_tensor_data(source), pointer_to(memory + skew));
        assert_ptr_equal(snug_tensor_device(source), device);
        snug_tensor *wide = converted(source, SNUG_F64);
        assert_ok(snug_convert_into(wide, target, NULL));
        assert_stream_sees_counts(snug_tensor_data(target), CU_STREAM_LEGACY);
        assert_counts_and_release(target);
        snug_tensor_release(wide);
    }
    assert_cuda(cuMemFree(memory));
}

static void free_memory(void *memory) { assert_cuda(cuMemFree((uintptr_t)memory)); }

static void wrapped_memory_is_released_after_the_work_on_it(void **state) {
    (void)state;
    CUdeviceptr memory;
    assert_cuda(cuMemAlloc(&memory, BYTES));
    queue_counts(memory, snug_device_stream(device));
    snug_tensor *source =
        wrap(memory,
             (snug_buffer_options){.release = free_memory, .release_context = pointer_to(memory)});
    snug_tensor *result = converted(snug_tensor_retain(source), SNUG_F64);
    const int64_t allocations = double_live.allocations;
    snug_tensor_release(source);
    assert_int_equal(double_live.allocations, allocations - 1);
    assert_counts_and_release(result);
}

/* ---- Streams ---- */

static void work_follows_from_stream_to_stream(void **state) {
    (void)state;
    void *own = snug_device_stream(device);
    CUstream first = new_stream(), second = new_stream();
    snug_tensor *tensor = converted(counting_vector(device, SNUG_U8, LENGTH), SNUG_F16);
    void *const route[] = {first, second, second, CU_STREAM_LEGACY, first};
    const snug_type types[] = {SNUG_F32, SNUG_F64};
    for (size_t i = 0; i < SNUG_COUNT_OF(route); i++) {
        assert_ok(snug_device_use_stream(device, route[i]));
        assert_ptr_equal(snug_device_stream(device), route[i]);
        tensor = converted(tensor, types[i % 2]);
    }
    assert_stream_sees_counts(snug_tensor_data(tensor), first);
    tensor = converted(tensor, SNUG_F64);
    assert_ok(snug_device_use_stream(device, NULL));
    assert_ptr_equal(snug_device_stream(device), own);
    assert_cuda(cuStreamDestroy(first));
    assert_cuda(cuStreamDestroy(second));
    assert_counts_and_release(tensor);
}

static void unfit_streams_are_refused(void **state) {
    (void)state;
    CUcontext other = enter_card(1);
    CUstream foreign = new_stream();
    void *own = snug_device_stream(device);
    assert_fails(snug_device_use_stream(device, foreign), SNUG_ERROR_ARGUMENT, "another device");
    assert_fails(snug_device_use_stream(device, CU_STREAM_PER_THREAD), SNUG_ERROR_ARGUMENT,
                 "cudaStreamPerThread");
    assert_ptr_equal(snug_device_stream(device), own);
    leave_card(other);
}

/* ---- DLPack ---- */

static void an_export_makes_its_consumer_wait(void **state) {
    (void)state;
    void *const consumers[] = {new_stream(), NULL, CU_STREAM_LEGACY};
    assert_ok(snug_device_use_stream(device, new_stream()));
    for (size_t i = 0; i < SNUG_COUNT_OF(consumers); i++) {
        snug_tensor *tensor = converted(counting_vector(device, SNUG_U8, LENGTH), SNUG_F32);
        dl_managed *managed;
        assert_ok(snug_to_dlpack(tensor, &(snug_dlpack_options){.stream = consumers[i]}, &managed));
        snug_tensor_release(tensor);
        assert_true(double_pending_work() > 0);
        assert_int_equal(managed->tensor.device_type, DL_CUDA);
        assert_stream_sees_counts(managed->tensor.data, consumers[i]);
        managed->deleter(managed);
    }
    assert_ok(snug_device_use_stream(device, NULL));
    assert_int_equal(snug_device_live_bytes(device), 0);
}

static void a_round_trip_keeps_the_card_and_the_memory(void **state) {
    (void)state;
    snug_device *second = device_named("cuda:1");
    snug_tensor *tensor = counting_vector(second, SNUG_BF16, LENGTH), *imported;
    dl_managed *managed;
    const snug_dlpack_options no_waiting = {.stream = pointer_to((CUdeviceptr)DL_NO_STREAM)};
    assert_ok(snug_to_dlpack(tensor, &no_waiting, &managed));
    assert_int_equal(managed->tensor.device_id, 1);
    assert_ok(snug_from_dlpack(managed, &imported));
    assert_ptr_equal(snug_tensor_device(imported), second);
    assert_ptr_equal(snug_tensor_data(imported), snug_tensor_data(tensor));

    assert_ok(snug_to_dlpack(tensor, NULL, &managed));
    managed->tensor.device_id = 2;
    assert_fails(snug_from_dlpack(managed, &(snug_tensor *){NULL}), SNUG_ERROR_DEVICE, "cuda:2");
    snug_tensor_release(tensor);
    assert_counts_and_release(converted(imported, SNUG_F32));
    assert_int_equal(snug_device_live_bytes(second), 0);
}

static void opencl_memory_is_not_exported(void **state) {
    (void)state;
    snug_device *opencl;
    if (snug_device_find("opencl", &opencl) != SNUG_OK) {
        print_message("%s\n", snug_error());
        skip();
    }
    snug_tensor *tensor = counting_vector(opencl, SNUG_U8, LENGTH);
    assert_fails(snug_to_dlpack(tensor, NULL, &(dl_managed *){NULL}), SNUG_ERROR_UNSUPPORTED,
                 "move the tensor to the CPU");
    snug_tensor_release(tensor);
}

static int tear_down(void **state) {
    (void)state;
    leave_card(own_context);
    return 0;
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(any_thread_keeps_its_own_context),
        cmocka_unit_test(a_long_upload_leaves_kernels_queued),
        cmocka_unit_test(a_card_that_others_have_filled_is_an_error_to_go_on_from),
        cmocka_unit_test(wrapped_memory_may_have_any_alignment),
        cmocka_unit_test(wrapped_memory_is_released_after_the_work_on_it),
        cmocka_unit_test(work_follows_from_stream_to_stream),
        cmocka_unit_test(unfit_streams_are_refused),
        cmocka_unit_test(an_export_makes_its_consumer_wait),
        cmocka_unit_test(a_round_trip_keeps_the_card_and_the_memory),
        cmocka_unit_test(opencl_memory_is_not_exported),
    };
    return cmocka_run_group_tests(tests, set_up, tear_down);
}
