/* Tells a caller's progress callback how far reading or writing has come. */
#ifndef SNUG_IO_GAUGE_H
#define SNUG_IO_GAUGE_H

#include "core/error.h"

typedef struct {
    const snug_run *run;
    double total_bytes, done_bytes;
    double quiet_until_seconds;
} snug_gauge;

/* Counts bytes as done. The first and the last call always report; either may be cancelled. */
snug_status snug_gauge_advance(snug_gauge *gauge, int64_t bytes);

/* A call that reports its own progress, and counts as `bytes` of a gauge. */
typedef struct {
    snug_gauge *gauge;
    int64_t bytes, done_bytes;
} snug_gauge_step;

/* A snug_progress whose context is a step. */
bool snug_gauge_follow(void *step, double done);

#endif
