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

#endif
