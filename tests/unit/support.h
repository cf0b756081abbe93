/* Linked into every unit test: cmocka, a temporary folder, and allocations that fail on demand. */
#ifndef SNUG_TESTS_SUPPORT_H
#define SNUG_TESTS_SUPPORT_H

#include "core/base.h"

/* cmocka.h needs these first. */
#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

/* Fails the test, showing snug_error(), unless the call succeeds. */
#define assert_ok(call) expect_status((call), SNUG_OK, "", __FILE__, __LINE__)
/* Fails the test unless the call gives `status` and a message that contains `words`. */
#define assert_fails(call, status, words) expect_status((call), status, words, __FILE__, __LINE__)
void expect_status(snug_status actual, snug_status expected, const char *words, const char *file,
                   int line);

/* An empty folder, made on first use and removed with its contents when the program exits. */
const char *temporary_folder(void);

/* A path in that folder. temporary_path("a.npy").text lasts until the end of the statement. */
typedef struct {
    char text[1024];
} test_path;
test_path temporary_path(const char *name);

/* The hooks below see malloc, calloc, realloc, mmap and pthread_create in snug and in the test, on
 * every thread, but not inside shared libraries. */

/* Makes the n-th allocation from now fail, counting from 1. The others succeed. */
void fail_allocation(int64_t n);
/* Makes that one fail, and all after it. */
void fail_allocations_from(int64_t n);
/* Ends either, and says whether the n-th allocation was reached. */
bool stop_failing_allocations(void);
/* For a test's own hook: counts an allocation, and sets errno if it is to fail. */
bool allocation_is_refused(void);
/* Allocations less frees. Compare two readings: the thread pool keeps some for good. */
int64_t live_allocations(void);
/* The bytes asked for so far, whether freed since or not. */
int64_t requested_bytes(void);

/* From now on, only so many more threads can be started. */
void allow_threads(int64_t count);
bool threads_were_refused(void);

#endif
