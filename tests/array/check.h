/* The checks of a program that is both C and C++. */
#ifndef SNUG_TESTS_ARRAY_CHECK_H
#define SNUG_TESTS_ARRAY_CHECK_H

#include "snug/array.h"

#include <stdio.h>

static int failures, cases, failed_cases;
static const char *subject = "";

static void check(bool holds, const char *condition, int line) {
    if (holds) return;
    printf("line %d %s: %s\n", line, subject, condition);
    failures++;
}
#define CHECK(...) check(__VA_ARGS__, #__VA_ARGS__, __LINE__)

static void run(void (*test)(void)) {
    const int earlier = failures;
    test();
    cases++;
    failed_cases += failures > earlier;
}

/* Gives the exit status. */
static int summarise(void) {
    printf("%d passed, %d failed\n", cases - failed_cases, failed_cases);
    return failed_cases > 0;
}

#endif
