/* Compiling and calling kernels, from threads, across a fork and at exit. */
#include "gpu/support.h"

#include "core/memory.h"
#include "gpu/source.h"

#include <semaphore.h>

static int occurrences(const char *words, const char *file, const char *prelude) {
    char *source;
    assert_ok(snug_gpu_source(file, prelude, true, &source));
    int count = 0;
    for (const char *rest = strstr(source, words); rest; rest = strstr(rest + 1, words)) count++;
    snug_free(source);
    return count;
}

static void includes_are_expanded_as_often_as_they_can_matter(void) {
    assert_int_equal(occurrences("#include \"", "snug/math.h", ""), 0);
    assert_int_equal(occurrences("#line 1 \"snug/math/formulas.h\"", "snug/math.h", ""), 2);
    assert_int_equal(occurrences("#define SNUG_NUMBER_H", "snug/block.h", ""), 1);
    const char *guard = "#define SNUG_TARGET_H";
    assert_int_equal(occurrences(guard, "snug/number.h", "#include \"snug/target.h\""), 1);
    assert_int_equal(
        occurrences(guard, "snug/target.h", "#if 0\n#include \"snug/target.h\"\n#endif\n"), 2);
    assert_int_equal(occurrences("#error \"absent.h", "absent.h", ""), 1);
}

static void a_compile_error_names_its_line(void) {
    snug_gpu *gpu = opencl();
    snug_buffer *buffer = send_counting(gpu, 256, 0);
    const char *statement = "#if 0\n#include \"snug/math.h\"\n#endif\nx[i] = undeclared;";
    assert_fails(for_each_word(gpu, buffer, statement), SNUG_ERROR_DEVICE, "undeclared");
    assert_fails(for_each_word(gpu, buffer, statement), SNUG_ERROR_DEVICE, "prelude:8:");
    assert_works(gpu);
}

static void f64_can_be_switched_off(void) {
    setenv("SNUG_F64", "off", 1);
    snug_gpu *gpu = opencl();
    assert_non_null(strstr(gpu->device.info.description, "no f64"));
    snug_buffer *buffer = send_counting(gpu, 256, 0);
    assert_ok(for_each_word(gpu, buffer, "x[i] += 5 + SNUG_HAS_F64;"));
    assert_counting(gpu, buffer, 5);

    const snug_run run = {.device = &gpu->device};
    double wide[2] = {1, 2};
    float narrow[2] = {0};
    snug_tensor *source, *target;
    assert_ok(snug_tensor_wrap(wide, SNUG_F64, 1, (int64_t[]){2}, &source));
    assert_ok(snug_tensor_wrap(narrow, SNUG_F32, 1, (int64_t[]){2}, &target));
    assert_fails(snug_convert_into(source, target, &(snug_convert_options){.run = run}),
                 SNUG_ERROR_UNSUPPORTED, "needs f64");
}

static void only_cuda_has_streams(void) {
    snug_device *devices[] = {NULL, &opencl()->device};
    for (size_t i = 0; i < SNUG_COUNT_OF(devices); i++) {
        assert_fails(snug_device_use_stream(devices[i], NULL), SNUG_ERROR_UNSUPPORTED, "CUDA");
        assert_null(snug_device_stream(devices[i]));
        assert_ok(snug_device_wait(devices[i]));
        assert_ok(snug_device_trim(devices[i]));
    }
}

/* ---- Threads ---- */

static void *send_and_check(void *first_word) {
    snug_gpu *gpu = opencl();
    for (uint32_t round = 0; round < 100; round++) {
        const uint32_t first = *(uint32_t *)first_word + round;
        const int64_t words = round % 3 ? 512 : 1 << 16;
        snug_buffer *abandoned = send_counting(gpu, words, 0);
        assert_ok(for_each_word(gpu, abandoned, ADD_ONE));
        snug_buffer_release(abandoned);
        snug_buffer *buffer = send_counting(gpu, words, first);
        assert_ok(for_each_word(gpu, buffer, ADD_ONE));
        if (round % 16 == 0) assert_ok(snug_device_trim(&gpu->device));
        assert_counting(gpu, buffer, first + 1);
        snug_buffer_release(buffer);
    }
    return NULL;
}

static void threads_share_a_device(void) {
    pthread_t threads[4];
    uint32_t firsts[] = {1000, 2000, 3000, 4000};
    for (int i = 0; i < 4; i++)
        assert_int_equal(pthread_create(&threads[i], NULL, send_and_check, &firsts[i]), 0);
    for (int i = 0; i < 4; i++) pthread_join(threads[i], NULL);
    assert_int_equal(snug_device_live_bytes(&opencl()->device), 0);
}

static sem_t compiling, may_finish;

static snug_status compile_slowly(snug_context *context, const char *source, uint8_t **binary,
                                  int64_t *bytes) {
    (void)context, (void)source, (void)binary, (void)bytes;
    sem_post(&compiling);
    sem_wait(&may_finish);
    return snug_gpu_compile_failure("a warning\nfirst: error: too slow\n");
}

static void *call_new_kernel(void *buffer) {
    assert_fails(for_each_word(opencl(), buffer, "never compiled"), SNUG_ERROR_DEVICE,
                 "says: first: error: too slow");
    return NULL;
}

static void work_goes_on_during_a_compilation(void) {
    snug_gpu *gpu = opencl();
    assert_works(gpu);
    sem_init(&compiling, 0, 0);
    sem_init(&may_finish, 0, 0);
    intercept_driver(gpu)->compile = compile_slowly;
    pthread_t thread;
    assert_int_equal(pthread_create(&thread, NULL, call_new_kernel, send_counting(gpu, 256, 0)), 0);
    sem_wait(&compiling);
    assert_works(gpu);
    sem_post(&may_finish);
    pthread_join(thread, NULL);
}

/* ---- Fork and exit ---- */

static snug_gpu *inherited_gpu;
static snug_buffer *inherited;

static void use_inherited(void) {
    static const uint8_t large[1 << 20];
    snug_gpu *gpu = inherited_gpu;
    snug_device *device;
    snug_buffer *buffer;
    uint32_t word;
    assert_fails(snug_device_wait(&gpu->device), SNUG_ERROR_DEVICE, "forked");
    assert_fails(snug_device_trim(&gpu->device), SNUG_ERROR_DEVICE, "forked");
    assert_fails(snug_buffer_new(&gpu->device, 1, &buffer), SNUG_ERROR_DEVICE, "forked");
    assert_fails(snug_gpu_send(gpu, large, 4, &buffer), SNUG_ERROR_DEVICE, "forked");
    assert_fails(snug_gpu_send(gpu, large, sizeof large, &buffer), SNUG_ERROR_DEVICE, "forked");
    assert_fails(snug_gpu_receive(gpu, inherited, 0, 4, &word), SNUG_ERROR_DEVICE, "forked");
    assert_fails(for_each_word(gpu, inherited, ADD_ONE), SNUG_ERROR_DEVICE, "forked");
    assert_fails(snug_device_find("opencl", &device), SNUG_ERROR_DEVICE, "forked");
    assert_ok(snug_device_find("auto", &device));
    assert_string_equal(snug_device_describe(device)->name, "cpu");
    snug_buffer_release(inherited);
}

/* Other threads of the parent may hold any lock at the moment of a fork. */
static void use_after_a_fork_is_an_error(void) {
    inherited_gpu = opencl();
    inherited = send_counting(inherited_gpu, 256, 0);
    assert_ok(for_each_word(inherited_gpu, inherited, ADD_ONE));
    snug_gpu_state *state = inherited_gpu->state;
    pthread_mutex_t *locks[] = {&state->lock, &state->pool.lock, &state->streaming.lock,
                                &state->kernels.lock};
    for (size_t i = 0; i < SNUG_COUNT_OF(locks); i++) pthread_mutex_lock(locks[i]);
    in_process(use_inherited);
    for (size_t i = 0; i < SNUG_COUNT_OF(locks); i++) pthread_mutex_unlock(locks[i]);
    assert_counting(inherited_gpu, inherited, 1);
}

static void release_inherited(void) { snug_buffer_release(inherited); }

/* The handler runs after those of the driver, since it is registered before them. */
static void a_program_may_exit_with_work_queued(void) {
    atexit(release_inherited);
    snug_gpu *gpu = opencl();
    inherited = send_counting(gpu, 1 << 20, 0);
    for (int i = 0; i < 50; i++) assert_ok(for_each_word(gpu, inherited, ADD_ONE));
    exit(0);
}

int main(void) {
    need_opencl();
    const struct CMUnitTest tests[] = {
        ISOLATED(includes_are_expanded_as_often_as_they_can_matter),
        ISOLATED(a_compile_error_names_its_line),
        ISOLATED(f64_can_be_switched_off),
        ISOLATED(only_cuda_has_streams),
        ISOLATED(threads_share_a_device),
        ISOLATED(work_goes_on_during_a_compilation),
        ISOLATED(use_after_a_fork_is_an_error),
        ISOLATED(a_program_may_exit_with_work_queued),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
