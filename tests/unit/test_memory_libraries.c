/* Failed allocations inside libzip, cJSON and the C library's streams, which --wrap does not reach.
 * This program replaces the allocator for the whole process, as glibc lets it and sanitizers do
 * not. zlib and libcsv are given snug's allocator, so test_memory.c covers them. */
#include "unit/operations/tables.h"

#include <stdio.h>
#include <stdlib.h>

#if defined(__GLIBC__) && !defined(SNUG_SANITIZED)

/* NOLINTBEGIN(bugprone-reserved-identifier): glibc's names for its own */
__typeof__(malloc) __libc_malloc;
__typeof__(calloc) __libc_calloc;
__typeof__(realloc) __libc_realloc;
/* NOLINTEND(bugprone-reserved-identifier) */

#pragma GCC visibility push(default)
void *malloc(size_t size) { return allocation_is_refused() ? NULL : __libc_malloc(size); }

void *calloc(size_t nmemb, size_t size) {
    return allocation_is_refused() ? NULL : __libc_calloc(nmemb, size);
}

void *realloc(void *ptr, size_t size) {
    return allocation_is_refused() ? NULL : __libc_realloc(ptr, size);
}
#pragma GCC visibility pop

static void the_hooks_reach_shared_libraries(void **state) {
    (void)state;
    fail_allocation(1);
    assert_null(tmpfile());
    assert_true(stop_failing_allocations());
}

static void every_allocation_for_a_file_may_fail(void **state) {
    (void)state;
    const scene inputs = scene_new(30);
    for (const operation *chosen = file_operations; chosen->name; chosen++) {
        fail_each_allocation(chosen, &inputs, (snug_run){.threads = 1}, fail_allocation);
        fail_each_allocation(chosen, &inputs, (snug_run){.threads = 1}, fail_allocations_from);
    }
    scene_release(&inputs);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_hooks_reach_shared_libraries),
        cmocka_unit_test(every_allocation_for_a_file_may_fail),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

#else

static void the_allocator_cannot_be_replaced(void **state) {
    (void)state;
    skip();
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(the_allocator_cannot_be_replaced)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}

#endif
