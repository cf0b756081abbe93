#include "cpu/tree/seeker.h"

#include "core/error.h"
#include "cpu/pool.h"

#include <math.h>

void snug_seeker_init(snug_seeker *seeker, const snug_search *search) {
    seeker->search = search;
    seeker->kernels = snug_cpu_kernels();
    seeker->reader = snug_row_reader_of(search->shards, search->shard_count, search->dimensions);
    seeker->collector = NULL;
    seeker->leaves_met = 0;
}

snug_status snug_seek(snug_seeker *seeker, const double *query) {
    const snug_search *search = seeker->search;
    const snug_tree *tree = search->tree;
    snug_probe_init(&seeker->probe, &tree->chart, search->metric, query, tree->blur);
    const bool can_estimate = search->goal == SNUG_FIND_NEAREST &&
                              seeker->list.places <= SNUG_MAX_ESTIMATES &&
                              !snug_metric_is_car(search->metric);
    seeker->status = SNUG_OK;
    seeker->query = query;
    seeker->reach = snug_probe_reach(&seeker->probe, search->farthest_key);
    seeker->end_row = (int32_t)search->row_count;
    seeker->estimate_count = can_estimate ? (int)seeker->list.places : 0;
    seeker->noted_count = 0;
    seeker->list.met = 0;
    seeker->kernels->poses.walk(seeker);
    if (!seeker->collector) snug_shortlist_sort(&seeker->list);
    return seeker->status;
}

/* ---- Batches ---- */

enum { TASK_QUERIES = 32 };

typedef struct {
    const snug_search *search;
    snug_collector *collector;
    snug_neighbours all; /* without a collector: k places for each query */
} batch_job;

static snug_status seek_task(void *context, int64_t task, const snug_worker *worker) {
    const batch_job *job = context;
    const snug_search *search = job->search;
    const int64_t first = task * TASK_QUERIES, length = search->dimensions;
    const int64_t count = snug_min(TASK_QUERIES, search->query_count - first);
    double queries[TASK_QUERIES * SNUG_MAX_AXES];
    snug_read_f64(search->queries, first * length, count * length, queries);
    snug_seeker seeker;
    snug_seeker_init(&seeker, search);
    seeker.collector = job->collector;
    for (int64_t i = 0, unreported = 1; i < count; i++, unreported++) {
        seeker.query_number = first + i;
        const int64_t start = seeker.query_number * search->k;
        if (!job->collector)
            seeker.list =
                (snug_shortlist){job->all.rows + start, job->all.keys + start, search->k, 0};
        SNUG_TRY(snug_seek(&seeker, queries + i * length));
        enum { REPORTED_LEAVES = 1024 };
        if (seeker.leaves_met < REPORTED_LEAVES && i < count - 1) continue;
        SNUG_TRY(snug_advance(worker, unreported));
        unreported = seeker.leaves_met = 0;
    }
    return SNUG_OK;
}

static snug_status seek_batch(batch_job job, const snug_run *run) {
    const int64_t queries = job.search->query_count, tasks = snug_divide_up(queries, TASK_QUERIES);
    const snug_work work = {seek_task, &job, tasks, snug_worker_count(run, tasks), (double)queries};
    return snug_parallel(&work, run);
}

snug_status snug_seek_nearest(const snug_search *search, const snug_run *run, snug_neighbours all) {
    return seek_batch((batch_job){.search = search, .all = all}, run);
}

snug_status snug_seek_into(const snug_search *search, snug_collector *collector,
                           const snug_run *run) {
    return seek_batch((batch_job){.search = search, .collector = collector}, run);
}
