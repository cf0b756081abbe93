/* Chooses where a call runs. */
#ifndef SNUG_OPS_DEVICES_H
#define SNUG_OPS_DEVICES_H

#include "core/backend.h"

/* The back end of the device that `run` names or, failing that, of the operand's. */
const snug_backend *snug_backend_for(const snug_run *run, const snug_tensor *operand);

snug_status snug_run_check(const snug_run *run);

/* One of several passes that share a caller's progress bar. It must not move once set up. */
typedef struct {
    snug_run run;
    const snug_run *whole;
    double from, to;
} snug_stage;
const snug_run *snug_stage_init(snug_stage *stage, const snug_run *whole, double from, double to);

#endif
