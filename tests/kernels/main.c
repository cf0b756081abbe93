/* Usage: kernels [SET]...
 * Checks the named instruction sets, and fails if the processor lacks one. With no name it checks
 * every set of the build, and skips those that the processor lacks. */
#include "cases.h"

#include <limits.h>
#include <stdio.h>

static int verdicts[SKIPPED + 1];

static void run_list(const char *set, bool is_present, const test_case *list) {
    const test_settings settings = {.most_trials = INT_MAX};
    for (const test_case *test = list; test->name; test++) {
        const verdict outcome = is_present ? run_case(test, &settings) : SKIPPED;
        if (outcome != SKIPPED)
            printf("%s %s on %s\n", outcome == PASSED ? "ok" : "  in", test->name, set);
        verdicts[outcome]++;
    }
}

static bool check_set(const char *set) {
    tested = (snug_kernels){0};
    const bool is_present = strcmp(snug_kernels_fill(&tested, set), set) == 0;
    if (!is_present) printf("skipped: this machine lacks %s\n", set);
    run_list(set, is_present, search_kernel_cases);
    run_list(set, is_present, matmul_kernel_cases);
    run_list(set, is_present, fast_kernel_cases);
    run_list(set, is_present, piece_kernel_cases);
    if (strcmp(set, "portable") == 0) return true;
    run_list(set, is_present, conversion_kernel_cases);
    run_list(set, is_present, operation_kernel_cases);
    run_list(set, is_present, geometry_kernel_cases);
    return is_present;
}

int main(int argc, char **argv) {
    setvbuf(stdout, NULL, _IOLBF, 0); /* so that a crash shows how far it came */
    snug_kernels_fill(&portable, "portable");
    for (int i = 1; i < argc; i++) verdicts[FAILED] += !check_set(argv[i]);
    for (const snug_isa *isa = snug_isas; argc < 2 && isa->name; isa++) check_set(isa->name);
    printf("%d passed, %d failed, %d skipped\n", verdicts[PASSED], verdicts[FAILED],
           verdicts[SKIPPED]);
    return verdicts[FAILED] > 0;
}
