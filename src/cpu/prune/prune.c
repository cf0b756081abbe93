/* Divides a pruned search into tasks, and stops it when it is not paying. */
#include "cpu/prune/prune.h"

#include "core/error.h"
#include "core/memory.h"
#include "cpu/prune/costs.h"
#include "cpu/prune/sieve.h"

enum {
    MOST_BLOCK_QUERIES = 384,
    BLOCK_QUERY_BYTES = 2 << 20,
    TASKS_PER_THREAD = 12,
    LEAST_TASK_ROWS = 16384, /* to repay finding each query's limit again */
    /* In the thousandths of a query's scan that credit counts. Each query adds what may be wasted
     * on it, and little is carried from one search to the next. */
    WHOLE_SCAN = 1000,
    ALLOWANCE = 20,
    MOST_CARRIED = 4 * WHOLE_SCAN
};

typedef struct {
    snug_sieve_plan plan;
    _Atomic int64_t *credit;
    int64_t row_parts;
    double query_cost; /* of the scan */
    snug_sieve *sieves;
} prune_job;

/* ---- Credit ---- */

static void grant_allowance(prune_job *job, int64_t queries) {
    *job->credit = snug_min(*job->credit, MOST_CARRIED) + ALLOWANCE * queries;
}

static void account_for(prune_job *job, const snug_sieve *sieve) {
    double finished = 0, met = 0;
    for (int64_t query = 0; query < sieve->scanner.queries; query++) {
        finished += sieve->queries[query].is_active;
        met += (double)sieve->queries[query].met;
    }
    const snug_pass_cost pass = snug_sketch_pass(job->plan.sketches->lengths);
    const double cost = (double)sieve->rows_seen * pass.row + (double)sieve->pairs * pass.pair +
                        (double)sieve->checked * snug_checking_cost(job->plan.sketches->lengths) +
                        (double)sieve->listed * SNUG_LISTING_COST +
                        met * snug_survivor_cost(job->plan.scan.screen.search);
    *job->credit +=
        (int64_t)(WHOLE_SCAN * (finished / (double)job->row_parts - cost / job->query_cost));
}

/* ---- Tasks ---- */

static snug_status prune_task(void *context, int64_t task, const snug_worker *worker) {
    prune_job *job = context;
    const snug_sieve_plan *plan = &job->plan;
    const snug_search *search = plan->scan.screen.search;
    const int64_t first_query = task / job->row_parts * plan->scan.block_queries;
    const int64_t queries = snug_min(plan->scan.block_queries, search->query_count - first_query);
    if (*job->credit < 0 && !plan->sketches->is_forced) {
        for (int64_t query = 0; query < queries; query++)
            plan->given_up[first_query + query] = true;
        return SNUG_OK;
    }
    snug_sieve *sieve = &job->sieves[worker->number];
    if (!sieve->plan) SNUG_TRY(snug_sieve_init(sieve, plan));
    SNUG_TRY(snug_sieve_take_queries(sieve, first_query, queries));
    const int64_t part_rows = snug_divide_up(search->row_count, job->row_parts);
    const int64_t from = task % job->row_parts * part_rows;
    SNUG_TRY(snug_sieve_rows(sieve, from, snug_min(from + part_rows, search->row_count), worker));
    account_for(job, sieve);
    return SNUG_OK;
}

static snug_sieve_plan plan_for(const snug_search *search, snug_collector *collector, int workers) {
    const snug_product *product = &snug_cpu_kernels()->products[SNUG_BYTE_DOT];
    snug_sieve_plan plan = {.scan = {.screen = snug_screen_plan(search),
                                     .collector = collector,
                                     .method = SNUG_BY_STREAM,
                                     .block_rows = 1},
                            .sketches = search->sketches,
                            .product = product,
                            .words = search->sketches->lengths.head / (product->spread_row ? 2 : 4),
                            .promising =
                                search->goal == SNUG_FIND_NEAREST ? search->k + search->k / 4 : 0};
    const int64_t queries =
        snug_min(snug_min(MOST_BLOCK_QUERIES,
                          BLOCK_QUERY_BYTES / (plan.scan.screen.stride * 4 + 128 * plan.promising)),
                 search->query_count / workers / TASKS_PER_THREAD);
    plan.scan.block_queries = snug_max(queries / product->queries, 1) * product->queries;
    return plan;
}

static snug_status run_tasks(prune_job *job, int workers, const snug_run *run) {
    const snug_search *search = job->plan.scan.screen.search;
    const int64_t blocks = snug_divide_up(search->query_count, job->plan.scan.block_queries);
    job->row_parts = snug_max(snug_min(workers / blocks, search->row_count / LEAST_TASK_ROWS), 1);
    workers = (int)snug_min(workers, blocks * job->row_parts);
    job->sieves = snug_alloc(workers, sizeof(snug_sieve));
    if (!job->sieves) return SNUG_ERROR_MEMORY;
    const snug_work work = {prune_task, job, blocks * job->row_parts, workers,
                            (double)search->row_count * (double)search->query_count};
    const snug_status status = snug_parallel(&work, run);
    for (int i = 0; i < workers; i++) snug_sieve_free(&job->sieves[i]);
    snug_free(job->sieves);
    return status;
}

snug_status snug_prune(const snug_search *search, snug_collector *collector, const snug_run *run,
                       int64_t *left, int64_t *left_count) {
    const int workers = snug_worker_count(run, SNUG_MAX_WORKERS);
    const double query_cost = 1 + snug_scan_cost(search) / (double)search->query_count;
    prune_job job = {plan_for(search, collector, workers), &search->sketches->credit,
                     .query_cost = query_cost};
    job.plan.affordable = search->sketches->is_forced
                              ? INFINITY
                              : query_cost / snug_survivor_cost(search) /
                                    (double)snug_max(snug_allowed_rows(search), 1);
    job.plan.given_up = snug_alloc(search->query_count, sizeof(atomic_bool));
    if (!job.plan.given_up) return SNUG_ERROR_MEMORY;
    grant_allowance(&job, search->query_count);
    const snug_status status = run_tasks(&job, workers, run);
    *left_count = 0;
    for (int64_t query = 0; query < search->query_count; query++) {
        if (!job.plan.given_up[query]) continue;
        collector->forget(collector, query);
        left[(*left_count)++] = query;
    }
    snug_free(job.plan.given_up);
    return status;
}
