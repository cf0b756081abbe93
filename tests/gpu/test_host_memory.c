/* Failed allocations on the host, while a GPU is found and while it works. */
#include "gpu/support.h"

#include "unit/operations.h"

#include <sys/wait.h>
#include <unistd.h>

enum { NOT_REACHED = 3 };
static int64_t doomed;

static void find_the_device(void) {
    snug_device *device;
    fail_allocation(doomed);
    const snug_status status = snug_device_find("opencl", &device);
    if (!stop_failing_allocations()) _exit(NOT_REACHED);
    if (status != SNUG_OK) assert_fails(status, SNUG_ERROR_DEVICE, "out of memory");
}

static void a_driver_that_lacked_memory_says_so(void) {
    int status = 0;
    for (doomed = 1; status == 0; doomed++) waitpid(start_process(find_the_device), &status, 0);
    assert_true(WIFEXITED(status) && WEXITSTATUS(status) == NOT_REACHED && doomed > 2);
}

static void every_allocation_of_a_long_call_may_fail(void) {
    const scene inputs = scene_new(30);
    const snug_run run = {.device = &opencl()->device, .threads = 1};
    for (int i = 0; operation_at(i); i++)
        if (operation_at(i)->is_long)
            fail_each_allocation(operation_at(i), &inputs, run, fail_allocation);
    scene_release(&inputs);
}

int main(void) {
    need_opencl();
    const struct CMUnitTest tests[] = {
        ISOLATED(a_driver_that_lacked_memory_says_so),
        ISOLATED(every_allocation_of_a_long_call_may_fail),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
