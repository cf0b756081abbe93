/* The thread pool. It serves several callers at once, and starts afresh in a forked child. */
#ifndef SNUG_CPU_POOL_H
#define SNUG_CPU_POOL_H

#include "core/base.h"

enum { SNUG_MAX_WORKERS = 256 };

/* One thread's part in a job. */
typedef struct {
    struct snug_job *job;
    int number; /* from 0, which is the calling thread, to below the job's `workers` */
} snug_worker;

typedef struct {
    snug_status (*run_task)(void *context, int64_t task, const snug_worker *worker);
    void *context;
    int64_t tasks; /* started in order */
    int workers;   /* the most threads that take part */
    double units;  /* what all calls of snug_advance add up to */
} snug_work;

/* How many threads `run` allows, and no more than `useful`; at least 1. */
int snug_worker_count(const snug_run *run, int64_t useful);

/* Runs the tasks until all are done or one fails, and gives that failure with its message. */
snug_status snug_parallel(const snug_work *work, const snug_run *run);

/* Counts finished work. Tasks call it often, and return at once if it does not give SNUG_OK. */
snug_status snug_advance(const snug_worker *worker, int64_t units);

#endif
