/* The memory and the device that a rank takes. The library is left out: its devices are made up. */
#include "allowance.h"
#include "own_device.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <string.h>

#include <cmocka.h>

static const snug_device_info devices[] = {
    {"cpu", "avx2", true},       {"cuda:0", "large", true},   {"cuda:1", "too old", false},
    {"cuda:2", "small", true},   {"cuda:3", "large", true},   {"opencl:0", "a CPU", true},
    {"opencl:1", "large", true}, {"opencl:2", "large", true},
};
enum { DEVICES = sizeof devices / sizeof *devices };

const snug_device_info *snug_device_list(int64_t position) {
    return position < DEVICES ? &devices[position] : NULL;
}

const snug_device_info *snug_device_describe(const snug_device *device) {
    return (const snug_device_info *)device;
}

snug_status snug_device_find(const char *name, snug_device **device) {
    for (int i = 0; i < DEVICES; i++) {
        if (strcmp(devices[i].name, name) != 0) continue;
        *device = (snug_device *)&devices[i];
        return SNUG_OK;
    }
    return SNUG_ERROR_DEVICE;
}

static const char *device_of_rank(const char *usual, int rank) {
    snug_device *device = NULL;
    assert_int_equal(snug_device_find(usual, &device), SNUG_OK);
    assert_int_equal(move_to_own_device(rank, &device), SNUG_OK);
    return snug_device_describe(device)->name;
}

static void ranks_take_devices_in_turn(void **unused) {
    (void)unused;
    static const char *const cuda[] = {"cuda:0", "cuda:2", "cuda:3"};
    for (int rank = 0; rank < 7; rank++) {
        assert_string_equal(device_of_rank("cuda:0", rank), cuda[rank % 3]);
        assert_string_equal(device_of_rank("opencl:1", rank), rank % 2 ? "opencl:2" : "opencl:1");
        assert_string_equal(device_of_rank("opencl:0", rank), "opencl:0");
        assert_string_equal(device_of_rank("cpu", rank), "cpu");
    }
}

static void the_tightest_limit_is_shared(void **unused) {
    (void)unused;
    assert_int_equal(memory_allowance("tests/cli/machines/bare", 1), 48000 * 1024);
    assert_int_equal(memory_allowance("tests/cli/machines/bare", 4), 12000 * 1024);
    assert_int_equal(memory_allowance("tests/cli/machines/v1", 1), 3000000);
    assert_int_equal(memory_allowance("tests/cli/machines/v2", 2), 1000000);
    assert_int_equal(memory_allowance("tests/cli/machines/container", 1), 4000000);
    assert_in_range(memory_allowance("tests/cli/machines/absent", 1), 1 << 26, INT64_C(1) << 50);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(ranks_take_devices_in_turn),
                                       cmocka_unit_test(the_tightest_limit_is_shared)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
