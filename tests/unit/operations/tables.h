/* What the tables of operations share. */
#ifndef SNUG_TESTS_OPERATIONS_TABLES_H
#define SNUG_TESTS_OPERATIONS_TABLES_H

#include "core/error.h"
#include "unit/operations.h"

/* Each ends with a NULL name. */
extern const operation tensor_operations[], transform_operations[], search_operations[],
    file_operations[];

#define OPERATION(name)                                                                            \
    static snug_status name(const scene *in __attribute__((unused)),                               \
                            snug_run run __attribute__((unused)), outcome *out)

/* Writes the files that file_operations read, unless they are there. */
void write_sample_files(void);

/* A copy of the floats to write to, and a view of it to read from. */
typedef struct {
    snug_tensor *target, *reversed;
} overlap;

static inline snug_status overlap_new(const snug_tensor *floats, snug_type type, overlap *views) {
    views->reversed = NULL;
    SNUG_TRY(snug_convert(floats, type, NULL, &views->target));
    return snug_reverse(views->target, 0, &views->reversed);
}

/* Releases the views. After a success the target is the outcome. */
static inline snug_status overlap_finish(snug_status status, const overlap *views, outcome *out) {
    if (status == SNUG_OK) out->tensors[0] = snug_tensor_retain(views->target);
    snug_tensor_release(views->reversed);
    snug_tensor_release(views->target);
    return status;
}

#endif
