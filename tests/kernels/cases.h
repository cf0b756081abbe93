/* Checks of one instruction set's kernels, against the portable ones or against plain arithmetic.
 * They need no library, so that a cross compiler can build them. */
#ifndef SNUG_TESTS_KERNELS_CASES_H
#define SNUG_TESTS_KERNELS_CASES_H

#include "cpu/kernels.h"

#include "conformance/harness.h"
#include "snug/number.h"

extern snug_kernels portable, tested;

/* These lists have nothing to say of the portable kernels, which they compare with. */
extern const test_case conversion_kernel_cases[], operation_kernel_cases[], geometry_kernel_cases[];
extern const test_case search_kernel_cases[], matmul_kernel_cases[], fast_kernel_cases[],
    piece_kernel_cases[];

enum { GUARD = 0xA5 }; /* fills what a kernel must leave alone */

void fill_random(void *memory, int64_t bytes);
/* Any bit pattern, R's NA, a tie between integers, or an ordinary number. */
double any_real(void);
/* So small that every order of summing their products gives one answer. */
float small_integer(void);

/* The same bits, or both NaN. */
bool is_same(double a, double b);
/* That for each pair, and NA only where NA is wanted. */
void check_same_reals(const double *got, const double *wanted, int64_t count);

#endif
