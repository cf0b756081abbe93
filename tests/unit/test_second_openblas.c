/* This program exports a function of OpenBLAS's, as one that had its own copy would. */
#include "unit/support.h"

#include "cpu/matmul/cblas.h"

#include <stdlib.h>

__attribute__((visibility("default"))) int openblas_get_parallel(void);

int openblas_get_parallel(void) { return 1; }

static void no_second_openblas_is_used(void **state) {
    (void)state;
    assert_false(snug_cblas_enter());
}

int main(void) {
#ifdef __x86_64__ /* leaves no other reason to pass OpenBLAS over */
    if (__builtin_cpu_supports("avx2")) setenv("OPENBLAS_CORETYPE", "Haswell", 0);
#endif
    const struct CMUnitTest tests[] = {cmocka_unit_test(no_second_openblas_is_used)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
