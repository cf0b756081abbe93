/* Divides a search into tasks, each a block of queries and a range of rows, that fit the caches
 * and keep every thread busy. */
#include "cpu/cpu.h"

#include "core/error.h"
#include "core/memory.h"
#include "core/stage.h"
#include "cpu/prune/prune.h"
#include "cpu/search/scan.h"
#include "cpu/tree/seeker.h"

#include <math.h>

enum {
    QUERY_BYTES = 32 << 20,       /* of packed queries, over all threads */
    THREAD_QUERY_BYTES = 4 << 20, /* and in one */
    MAX_BLOCK_QUERIES = 4096,
    STREAMED_ROW_BYTES = 16 << 10, /* of packed rows, which stay in L1 */
    MAX_BLOCK_ROWS = 512,
    MIN_TILED_QUERIES = 8,
    TASKS_PER_THREAD = 8,
    MIN_TASK_ROWS = 2048,     /* to repay packing the queries */
    MIN_THREAD_WORK = 1 << 19 /* pairs of elements, to repay waking a thread */
};

typedef struct {
    snug_scan_plan plan;
    int64_t span;      /* rows, or candidates, that each query meets */
    int64_t row_parts; /* into which the span is cut */
    snug_scanner *scanners;
} search_job;

static snug_scan_method choose_method(const snug_screen *screen) {
    const snug_search *search = screen->search;
    if (search->candidates) return SNUG_BY_CANDIDATES;
    if (snug_metric_is_pose(search->metric) && !snug_search_wants_all(search) &&
        snug_chart_serves(search->metric, search->dimensions))
        return SNUG_BY_CHART;
    if (!screen->product || (snug_search_wants_all(search) && !search->sums_are_exact))
        return SNUG_UNSCREENED;
    const int64_t width = screen->product->queries;
    const bool panel_fits = width * screen->stride * 4 <= THREAD_QUERY_BYTES;
    return search->query_count >= MIN_TILED_QUERIES && panel_fits ? SNUG_BY_TILES : SNUG_BY_STREAM;
}

/* How many items fit in some bytes, in multiples of `unit`, from one unit up to `most`. */
static int64_t fitting(int64_t bytes, int64_t item_bytes, int64_t unit, int64_t most) {
    return snug_max(snug_min(bytes / item_bytes, most) / unit, 1) * unit;
}

/* Waiting pays where scoring takes longer than keeping a list, which is then no larger than the
 * packed query. */
static int64_t shortlist_for(const snug_screen *screen) {
    const snug_search *search = screen->search;
    if (search->goal != SNUG_FIND_NEAREST || search->sums_are_exact) return 0;
    const int64_t most = screen->row_bytes / (int64_t)sizeof(snug_waiting_row);
    return search->k <= snug_min(most, SNUG_LONGEST_SHORTLIST) ? search->k : 0;
}

static void size_blocks(search_job *job, int workers) {
    snug_scan_plan *plan = &job->plan;
    const snug_search *search = plan->screen.search;
    const int64_t row_bytes = plan->screen.stride * 4;
    const int64_t query_bytes = snug_min(QUERY_BYTES / workers, THREAD_QUERY_BYTES);
    int64_t query_unit = 1, most_queries = 256;
    plan->block_rows = SNUG_MAX_CACHED_ROWS;
    if (plan->method == SNUG_BY_TILES) {
        const snug_product *tile = plan->screen.product;
        query_unit = tile->queries;
        plan->shortlist = shortlist_for(&plan->screen);
        most_queries =
            fitting(query_bytes, row_bytes + plan->shortlist * (int64_t)sizeof(snug_waiting_row),
                    query_unit, MAX_BLOCK_QUERIES);
        /* The rows stay in L2 while the panels pass. */
        plan->block_rows = fitting(snug_cpu_l2_bytes() / 2, row_bytes, tile->rows,
                                   snug_min(MAX_BLOCK_ROWS, job->span + tile->rows));
    } else if (plan->method == SNUG_BY_STREAM) {
        most_queries = fitting(query_bytes, row_bytes, 1, SNUG_MAX_TILE_QUERIES);
        plan->block_rows =
            fitting(STREAMED_ROW_BYTES, plan->screen.row_bytes, 1, SNUG_MAX_STREAM_ROWS);
    } else if (plan->method == SNUG_BY_CHART) {
        most_queries = MAX_BLOCK_QUERIES / 4;
        plan->block_rows = SNUG_LEAF_ROWS;
    }

    /* Cutting the rows comes first, since each block of queries packs all the rows again. */
    const int64_t tasks = workers > 1 ? (int64_t)workers * TASKS_PER_THREAD : 1;
    const int64_t least_rows = search->query_count > query_unit ? MIN_TASK_ROWS : plan->block_rows;
    job->row_parts = snug_max(snug_min(tasks, job->span / least_rows), 1);
    const int64_t blocks = snug_max(snug_divide_up(search->query_count, most_queries),
                                    job->row_parts < workers ? tasks / job->row_parts : 1);
    plan->block_queries = snug_round_up(snug_divide_up(search->query_count, blocks), query_unit);
}

static snug_status search_task(void *context, int64_t task, const snug_worker *worker) {
    const search_job *job = context;
    const snug_scan_plan *plan = &job->plan;
    snug_scanner *scanner = &job->scanners[worker->number];
    if (!scanner->plan) SNUG_TRY(snug_scanner_init(scanner, plan));
    const int64_t first_query = task / job->row_parts * plan->block_queries;
    const int64_t queries_left = plan->screen.search->query_count - first_query;
    if (scanner->queries == 0 || scanner->first_query != first_query) {
        SNUG_TRY(snug_scanner_finish(scanner));
        snug_scanner_take_queries(scanner, first_query,
                                  snug_min(plan->block_queries, queries_left));
    }
    const int64_t part_rows = snug_divide_up(job->span, job->row_parts);
    const int64_t from = task % job->row_parts * part_rows;
    return snug_scan(scanner, snug_min(from, job->span), snug_min(from + part_rows, job->span),
                     worker);
}

static snug_status finish_task(void *context, int64_t task, const snug_worker *worker) {
    (void)worker;
    return snug_scanner_finish(&((search_job *)context)->scanners[task]);
}

/* With `chosen`, the search's count of queries is that of the list. */
static snug_status scan(const snug_search *search, const int64_t *chosen, snug_collector *collector,
                        const snug_run *run) {
    search_job job = {.plan = {.collector = collector, .chosen = chosen},
                      .span = snug_search_span(search)};
    const double pairs = (double)job.span * (double)search->query_count;
    const double useful = pairs * (double)(search->dimensions + 16) / MIN_THREAD_WORK;
    const int workers = snug_worker_count(run, (int64_t)fmin(useful, SNUG_MAX_WORKERS));
    job.plan.screen = snug_screen_plan(search);
    job.plan.method = choose_method(&job.plan.screen);
    if (job.plan.method == SNUG_BY_CHART) {
        job.plan.rows = snug_row_reader_of(search->shards, search->shard_count, search->dimensions);
        snug_chart_fit(&job.plan.chart, &search->pose, &job.plan.rows, search->row_count);
    }
    size_blocks(&job, workers);

    job.scanners = snug_alloc(workers, sizeof(snug_scanner));
    if (!job.scanners) return SNUG_ERROR_MEMORY;
    const int64_t blocks = snug_divide_up(search->query_count, job.plan.block_queries);
    const snug_work work = {search_task, &job, blocks * job.row_parts, workers, pairs};
    snug_status status = snug_parallel(&work, run);
    if (status == SNUG_OK && job.plan.shortlist)
        status = snug_parallel(&(snug_work){finish_task, &job, workers, workers, 1},
                               &(snug_run){.threads = workers});
    for (int i = 0; i < workers; i++) snug_scanner_free(&job.scanners[i]);
    snug_free(job.scanners);
    return status;
}

static snug_status prune_and_scan(const snug_search *search, snug_collector *collector,
                                  const snug_run *run) {
    const double pruned = 0.6; /* of the progress */
    int64_t *left = snug_alloc(search->query_count, sizeof *left);
    if (!left) return SNUG_ERROR_MEMORY;
    snug_search rest = *search;
    snug_stage stage;
    snug_status status = snug_prune(search, collector, snug_stage_init(&stage, run, 0, pruned),
                                    left, &rest.query_count);
    if (status == SNUG_OK && rest.query_count > 0)
        status = scan(&rest, left, collector, snug_stage_init(&stage, run, pruned, 1));
    snug_free(left);
    return status;
}

snug_status snug_collect(const snug_search *search, snug_collector *collector, const snug_run *run,
                         double share) {
    if (snug_search_span(search) == 0 || search->row_count == 0 || search->query_count == 0)
        return SNUG_OK;
    snug_stage stage;
    run = snug_stage_init(&stage, run, 0, share);
    if (search->tree) return snug_seek_into(search, collector, run);
    return search->sketches ? prune_and_scan(search, collector, run)
                            : scan(search, NULL, collector, run);
}

snug_status snug_cpu_search(const snug_search *search, const snug_run *run, snug_found *found) {
    if (search->goal == SNUG_FIND_NEAREST) return snug_collect_nearest(search, run, found);
    if (search->goal == SNUG_FIND_WITHIN) return snug_collect_within(search, run, found);
    return snug_collect_all(search, run, found);
}
