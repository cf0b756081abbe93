/* Runs an operation with too little memory. */
#include "unit/operations/tables.h"

#include <fcntl.h>
#include <glob.h>
#include <string.h>
#include <unistd.h>

/* What a call might leave behind. */
typedef struct {
    int64_t allocations, bytes, descriptors, files;
} holdings;

static int64_t count_descriptors(void) {
    enum { LOOKED_AT = 32 };
    int64_t count = 0;
    for (int descriptor = 0; descriptor < LOOKED_AT; descriptor++)
        count += fcntl(descriptor, F_GETFD) >= 0;
    return count;
}

static int64_t count_files(void) {
    glob_t found;
    assert_int_equal(glob(temporary_path("*").text, GLOB_PERIOD | GLOB_NOSORT, NULL, &found), 0);
    const int64_t count = (int64_t)found.gl_pathc;
    globfree(&found);
    return count;
}

static holdings take_stock(snug_device *device) {
    assert_ok(snug_device_trim(device));
    return (holdings){live_allocations(), snug_device_live_bytes(device), count_descriptors(),
                      count_files()};
}

static bool is_refusal(snug_status status, const outcome *results) {
    return status == SNUG_ERROR_MEMORY && strstr(snug_error(), "memory") && !results->tensors[0] &&
           !results->tensors[1] && !results->tensors[2];
}

void fail_each_allocation(const operation *chosen, const scene *inputs, snug_run run,
                          void (*doom)(int64_t n)) {
    const uint64_t expected = operation_hash(chosen, inputs, run); /* also starts the threads */
    if (expected == 0) fail_msg("%s: %s", chosen->name, snug_error());
    const holdings before = take_stock(run.device);
    int refusals = 0;
    for (int n = 1, reached = true; reached; n++) {
        outcome results = {0};
        snug_set_error("no message");
        doom(n);
        const snug_status status = chosen->call(inputs, run, &results);
        reached = stop_failing_allocations();
        if (status == SNUG_OK ? outcome_consume(&results) != expected
                              : !reached || !is_refusal(status, &results))
            fail_msg("%s without allocation %d: status %d, %s", chosen->name, n, status,
                     snug_error());
        const holdings after = take_stock(run.device);
        if (memcmp(&after, &before, sizeof before) != 0)
            fail_msg("%s without allocation %d leaves %d allocations, %d descriptors and %d files",
                     chosen->name, n, (int)(after.allocations - before.allocations),
                     (int)(after.descriptors - before.descriptors),
                     (int)(after.files - before.files));
        refusals += status != SNUG_OK;
    }
    assert_int_not_equal(refusals, 0);
}
