/* The conformance suite's harness: cases, checks, seeded randomness and clean-up. */
#ifndef SNUG_CONFORMANCE_HARNESS_H
#define SNUG_CONFORMANCE_HARNESS_H

#ifndef _GNU_SOURCE
#define _GNU_SOURCE /* NOLINT(bugprone-reserved-identifier): anonymous mappings */
#endif

#include "mirror.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#define COUNT_OF(array) ((int64_t)(sizeof(array) / sizeof((array)[0])))
/* A position, and a rank followed by a shape, as arguments. */
#define AT(...) ((const int64_t[]){__VA_ARGS__})
#define SHAPE(...) (int)COUNT_OF(AT(__VA_ARGS__)), AT(__VA_ARGS__)

/* ---- Cases --------------------------------------------------------------------------------- */

/* A case runs `trials` times, each seeded by its name and number. Lists end with a NULL name. */
typedef struct {
    const char *name;
    void (*run)(void);
    int trials;
} test_case;
#define CASE(function, trials)                                                                     \
    { #function, function, trials }

extern const test_case type_cases[], view_cases[], element_cases[], convert_cases[],
    rounding_cases[], block_cases[], block_view_cases[], mapping_cases[], quantize_cases[],
    threshold_cases[], search_cases[], search_example_cases[], expression_cases[], integer_cases[],
    target_cases[], reduction_cases[], reduction_limit_cases[], function_cases[],
    trigonometry_cases[], selection_cases[], matmul_cases[], fast_matmul_cases[], parse_cases[],
    move_cases[], transform_cases[], pose_cases[], index_cases[], pruning_cases[];

typedef struct {
    snug_device *device;
    bool is_resident; /* operands lie on the device, and no run names it */
    int most_trials;
} test_settings;

typedef enum { PASSED, FAILED, SKIPPED } verdict;

/* Runs one case, and prints why if it fails or is skipped. */
verdict run_case(const test_case *test, const test_settings *settings);
/* Ends a trial that cannot apply, as a call does that needs f64 on a device without it. A case is
 * skipped if all its trials are. */
_Noreturn void skip(const char *reason);
/* The number of the running trial, from 0. */
int trial(void);
snug_device *test_device(void);
bool on_gpu(void);
bool is_resident(void);
/* A run on the device under test, and on a random number of threads. */
snug_run test_run(void);

/* ---- Checks: a failure ends the case ------------------------------------------------------- */

#define FAIL(...) fail_at(__FILE__, __LINE__, __VA_ARGS__)
#define CHECK(...) ((__VA_ARGS__) ? (void)0 : FAIL("%s", #__VA_ARGS__))
/* GIVES and OK suit any call, and these only one that writes to no tensor that it is given. */
#define QUIETLY_GIVES(status, ...)                                                                 \
    (send_changes(), check_status((__VA_ARGS__), status, __FILE__, __LINE__))
#define QUIETLY_OK(...) QUIETLY_GIVES(SNUG_OK, __VA_ARGS__)
#define GIVES(status, ...) (QUIETLY_GIVES(status, __VA_ARGS__), receive_changes())
#define OK(...) GIVES(SNUG_OK, __VA_ARGS__)

/* For a function whose last parameter is a new tensor: MAKE(snug_reverse, tensor, 0) is the view,
 * kept until the trial ends. REFUSES expects `status` and a NULL result. */
#define MAKE(function, ...) (QUIETLY_OK(function(__VA_ARGS__, result_slot())), keep(*result_slot()))
#define REFUSES(status, function, ...)                                                             \
    (QUIETLY_GIVES(status, function(__VA_ARGS__, result_slot())), CHECK(!*result_slot()))
/* The same for a new expression. */
#define MAKE_EXPR(function, ...)                                                                   \
    (QUIETLY_OK(function(__VA_ARGS__, expr_slot())), keep_expr(*expr_slot()))
#define REFUSES_EXPR(status, function, ...)                                                        \
    (QUIETLY_GIVES(status, function(__VA_ARGS__, expr_slot())), CHECK(!*expr_slot()))
/* The latest error's message contains these words. */
#define SAYS(words)                                                                                \
    (strstr(snug_error(), words) ? (void)0 : FAIL("no \"%s\" in: %s", words, snug_error()))

_Noreturn void fail_at(const char *file, int line, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
void check_status(snug_status actual, snug_status expected, const char *file, int line);
snug_tensor **result_slot(void);
snug_expr **expr_slot(void);
/* Adds to the description of the trial that a failure prints. */
void note(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* ---- Things that last until the trial ends ------------------------------------------------- */

snug_tensor *keep(snug_tensor *tensor);
snug_buffer *keep_buffer(snug_buffer *buffer);
snug_expr *keep_expr(snug_expr *expr);
snug_index *keep_index(snug_index *index);
/* Zeroed memory. */
void *scratch(int64_t count, size_t item_bytes);
/* Bytes that end, or now and then start, at a page that faults when touched. */
uint8_t *fenced_bytes(int64_t count);

/* ---- Random numbers ------------------------------------------------------------------------ */

uint64_t random_bits(void);
/* From `low` to `high`, both included. */
int64_t random_in(int64_t low, int64_t high);
double random_real(double low, double high);
bool one_in(int n);
#define PICK(array) ((array)[random_in(0, COUNT_OF(array) - 1)])
/* The numbers below `count`, shuffled. */
void random_order(int count, int *order);

#endif
