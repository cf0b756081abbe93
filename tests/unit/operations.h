/* Calls of every function that may allocate, for tests that hold them all to the same rule. */
#ifndef SNUG_TESTS_OPERATIONS_H
#define SNUG_TESTS_OPERATIONS_H

#include "unit/support.h"

/* The inputs, which operations only read. */
typedef struct {
    snug_tensor *floats, *bytes; /* [rows, SCENE_DIMENSIONS] */
    snug_tensor *packed;         /* the floats as u4, with a scale and an offset for each row */
    snug_tensor *blocks;         /* the floats as q4_0, two rows to a row */
    snug_tensor *queries, *byte_queries, *wide_queries, *mask, *candidates;
    snug_tensor *picks, *row_mask; /* some row numbers, and a bool for each row */
    snug_expr *formula;            /* floats * packed + bytes */
    snug_index *mixed_index;       /* over floats, bytes and packed */
    snug_index *byte_index, *hamming_index;
    /* The rest have one size in every scene. Searches have yet to build the trees and the summary,
     * and the archive's members are yet to be inflated. */
    snug_tensor *poses, *cloud, *points, *pose_queries;
    snug_index *tree_index, *summary_index, *point_index; /* over the first three of those */
    snug_file *archive;
} scene;
enum { SCENE_DIMENSIONS = 48, SCENE_POSE_VALUES = 7, SCENE_QUERIES = 40 };

scene scene_new(int64_t rows);
void scene_release(const scene *inputs);

typedef struct {
    snug_tensor *tensors[3];
} outcome;

/* Releases the tensors and returns a hash of their values. Safe on any thread. */
uint64_t outcome_consume(const outcome *results);
/* Ends an operation: passes on what it made, or releases that after a failure. */
snug_status outcome_hand_over(snug_status status, const outcome *made, outcome *results);

typedef struct {
    const char *name;
    snug_status (*call)(const scene *inputs, snug_run run, outcome *results);
    bool is_long; /* it takes a snug_run */
} operation;

/* Numbers count from 0, and NULL follows the last. */
const operation *operation_at(int number);
enum { MOST_OPERATIONS = 128 };

/* Runs an operation and returns the hash of its outcome, or 0 if it failed. */
uint64_t operation_hash(const operation *chosen, const scene *inputs, snug_run run);

/* Makes each allocation of an operation fail in turn: alone, or with all after it. The operation
 * must report that or give its usual answer, and leave no memory, descriptor or file behind. */
void fail_each_allocation(const operation *chosen, const scene *inputs, snug_run run,
                          void (*doom)(int64_t n));

#endif
