/* The least and greatest finite value of each group. */
#include "cpu/cpu.h"

#include "core/mapping.h"
#include "cpu/pool.h"
#include "cpu/values.h"

#include <math.h>
#include <pthread.h>

enum { TASK_ELEMENTS = 64 * SNUG_TILE };

typedef struct {
    const snug_tensor *source, *grouped;
    pthread_mutex_t lock; /* over the ranges, since groups can span tasks */
    double *lows, *highs;
} range_job;

/* The ranges of some consecutive groups, kept until the scan moves on to others. */
typedef struct {
    int64_t first, count;
    double lows[SNUG_TILE], highs[SNUG_TILE];
} window;

static void move_window(range_job *job, window *ranges, int64_t first) {
    pthread_mutex_lock(&job->lock);
    for (int64_t i = 0; i < ranges->count; i++) {
        double *low = &job->lows[ranges->first + i], *high = &job->highs[ranges->first + i];
        *low = ranges->lows[i] < *low ? ranges->lows[i] : *low;
        *high = ranges->highs[i] > *high ? ranges->highs[i] : *high;
    }
    pthread_mutex_unlock(&job->lock);
    ranges->first = first;
    ranges->count = 0;
}

static void measure_run(range_job *job, window *ranges, snug_group_run run, const double *values) {
    if (run.first < ranges->first || run.first > ranges->first + ranges->count ||
        run.first + run.groups > ranges->first + SNUG_TILE)
        move_window(job, ranges, run.first);
    const int64_t start = run.first - ranges->first;
    for (; ranges->count < start + run.groups; ranges->count++) {
        ranges->lows[ranges->count] = INFINITY;
        ranges->highs[ranges->count] = -INFINITY;
    }
    snug_cpu_kernels()->widen_ranges(values, run.groups, run.length, ranges->lows + start,
                                     ranges->highs + start);
}

static snug_status range_task(void *context, int64_t task, const snug_worker *worker) {
    range_job *job = context;
    const int64_t from = task * TASK_ELEMENTS;
    const int64_t to = snug_min(from + TASK_ELEMENTS, job->source->count);
    window ranges = {0};
    snug_tile values;
    for (int64_t first = from; first < to; first += SNUG_TILE) {
        const int64_t count = snug_min(SNUG_TILE, to - first);
        snug_read_f64(job->source, first, count, values.f64);
        for (int64_t done = 0; done < count;) {
            const snug_group_run run = snug_group_run_at(job->grouped, first + done, count - done);
            measure_run(job, &ranges, run, values.f64 + done);
            done += run.groups * run.length;
        }
    }
    move_window(job, &ranges, 0);
    return snug_advance(worker, to - from);
}

snug_status snug_cpu_find_ranges(const snug_tensor *source, const snug_tensor *grouped,
                                 const snug_run *run, double *lows, double *highs) {
    range_job job = {source, grouped, PTHREAD_MUTEX_INITIALIZER, lows, highs};
    const int64_t tasks = snug_divide_up(source->count, TASK_ELEMENTS);
    const snug_work work = {range_task, &job, tasks, snug_worker_count(run, tasks),
                            (double)source->count};
    const snug_status status = snug_parallel(&work, run);
    pthread_mutex_destroy(&job.lock);
    return status;
}
