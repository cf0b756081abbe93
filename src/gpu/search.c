/* Cuts a search into batches of queries and panels of rows, so that it works in bounded memory. */
#include "gpu/search.h"

#include "core/error.h"
#include "core/memory.h"
#include "gpu/gpu.h"

#include <math.h>

enum {
    MOST_BATCH_QUERIES = 1 << 14,
    MOST_PANEL_BYTES = 1 << 30,
    SLICES_IN_A_PANEL = 16, /* so a device with small slices has small panels */
    ROW_TERM_BYTES = 24,
    MOST_LISTED = 1 << 30
};

/* For a panel's sums and packed rows. A batch's lists and packed queries get a quarter of it. */
static int64_t panel_bytes(const snug_gpu *gpu) {
    return snug_min(snug_min(MOST_PANEL_BYTES, gpu->largest_buffer / 4),
                    SLICES_IN_A_PANEL * gpu->streaming_bytes);
}

/* ---- Panels ---- */

static void free_panel(snug_row_panel *panel) {
    snug_tensor_release(panel->rows);
    snug_tensor_release(panel->sums);
    snug_buffer_release(panel->held);
    snug_buffer_release(panel->terms);
    snug_buffer_release(panel->moments);
    *panel = (snug_row_panel){0};
}

static double share_done(const snug_search_job *job) {
    const double row_share =
        (double)(job->panel.first + job->panel.count) / (double)job->search->row_count;
    return ((double)job->batch.first + row_share * (double)job->batch.count) /
           (double)job->search->query_count;
}

/* Unless there are matches to count or progress to tell, this does not wait for the device. */
static snug_status close_panel(snug_search_job *job) {
    if (!job->panel.rows) return SNUG_OK;
    SNUG_TRY(snug_gpu_keep_matches(job));
    if (job->run->progress) SNUG_TRY(snug_gpu_wait(job->gpu));
    return snug_gpu_progress(job->run, share_done(job));
}

/* `next` was sent, with this status, while the device still worked on the panel before it. */
static snug_status go_on_to(snug_search_job *job, snug_status status, snug_row_panel next) {
    if (status == SNUG_OK) status = close_panel(job);
    free_panel(&job->panel);
    job->panel = next;
    SNUG_TRY(status);
    if (job->screen.packing != SNUG_UNPACKED) SNUG_TRY(snug_gpu_sum_panel(job));
    return snug_gpu_meet_panel(job);
}

/* Panels that are not screened have the same size, which keeps each launch short. */
static snug_status meet_shard(snug_search_job *job, const snug_shard *shard) {
    const int64_t row_bytes = job->batch.count * (int64_t)sizeof(float) + ROW_TERM_BYTES +
                              (job->screen.is_streamed ? 0 : job->screen.row_bytes);
    const int64_t step = snug_gpu_piece_rows(
        job->gpu, shard->rows,
        job->search->candidates ? shard->row_count : panel_bytes(job->gpu) / row_bytes);
    for (int64_t first = 0; first < shard->row_count; first += step) {
        snug_row_panel next = {.first = shard->first_row + first,
                               .count = snug_min(step, shard->row_count - first)};
        const snug_status status =
            snug_gpu_take_rows(job->gpu, shard->rows, first, next.count, &next.rows);
        SNUG_TRY(go_on_to(job, status, next));
    }
    return SNUG_OK;
}

/* Sends only the rows that some query wants. */
static snug_status meet_candidates_in(snug_search_job *job, const snug_shard *shard) {
    snug_query_batch *batch = &job->batch;
    while (batch->passed < batch->wanted_count && batch->wanted[batch->passed] < shard->first_row)
        batch->passed++;
    const int64_t step = snug_gpu_piece_rows(job->gpu, shard->rows, shard->row_count);
    for (;;) {
        const int64_t *wanted = batch->wanted + batch->passed;
        const int64_t most = snug_min(step, batch->wanted_count - batch->passed);
        int64_t count = 0;
        while (count < most && wanted[count] < shard->first_row + shard->row_count) count++;
        if (count == 0) return SNUG_OK;
        batch->passed += count;
        snug_row_panel next;
        const snug_status status = snug_gpu_gather_panel(job, shard, wanted, count, &next);
        SNUG_TRY(go_on_to(job, status, next));
    }
}

/* ---- Batches ---- */

static void free_batch(snug_query_batch *batch) {
    snug_buffer *buffers[] = {batch->candidates, batch->centre,    batch->summaries,
                              batch->list_keys,  batch->list_rows, batch->list_counts};
    for (size_t i = 0; i < SNUG_COUNT_OF(buffers); i++) snug_buffer_release(buffers[i]);
    snug_tensor_release(batch->queries);
    snug_tensor_release(batch->packed);
    snug_free(batch->wanted);
}

static snug_status meet_rows(snug_search_job *job) {
    const snug_search *search = job->search;
    snug_query_batch *batch = &job->batch;
    SNUG_TRY(
        snug_gpu_take_rows(job->gpu, search->queries, batch->first, batch->count, &batch->queries));
    if (search->candidates) SNUG_TRY(snug_gpu_take_candidates(job));
    if (job->screen.packing != SNUG_UNPACKED) SNUG_TRY(snug_gpu_pack_queries(job));
    for (int64_t i = 0; i < search->shard_count; i++) {
        const snug_shard *shard = &search->shards[i];
        SNUG_TRY(snug_gpu_gathers_from(search, shard) ? meet_candidates_in(job, shard)
                                                      : meet_shard(job, shard));
    }
    return close_panel(job);
}

static snug_status search_batch(snug_search_job *job) {
    SNUG_TRY(snug_gpu_open_lists(job));
    if (snug_search_span(job->search) > 0) SNUG_TRY(meet_rows(job));
    return snug_gpu_finish_lists(job);
}

/* What every batch shares. */
static snug_status send_settings(snug_search_job *job) {
    const snug_search *search = job->search;
    if (search->row_count == 0) return SNUG_OK;
    if (search->allowed)
        SNUG_TRY(snug_gpu_send(job->gpu, search->allowed, snug_divide_up(search->row_count, 8),
                               &job->allowed));
    const int64_t bytes = search->dimensions * (int64_t)sizeof(double);
    if (search->pose.weights)
        SNUG_TRY(snug_gpu_send(job->gpu, search->pose.weights, bytes, &job->joint_weights));
    if (search->pose.periods)
        SNUG_TRY(snug_gpu_send(job->gpu, search->pose.periods, bytes, &job->joint_periods));
    return SNUG_OK;
}

static snug_status search_batches(snug_search_job *job) {
    const snug_search *search = job->search;
    if (search->query_count == 0 || (search->goal == SNUG_FIND_NEAREST && search->k == 0))
        return SNUG_OK;
    SNUG_TRY(send_settings(job));
    const int64_t query_bytes = 16 * job->list_room + 8 * search->candidate_count +
                                job->screen.row_bytes + (int64_t)sizeof(snug_summary);
    const int64_t step =
        snug_gpu_piece_rows(job->gpu, search->queries,
                            snug_min(MOST_BATCH_QUERIES, panel_bytes(job->gpu) / 4 / query_bytes));
    snug_status status = SNUG_OK;
    for (int64_t first = 0; first < search->query_count && status == SNUG_OK; first += step) {
        job->batch = (snug_query_batch){.first = first,
                                        .count = snug_min(step, search->query_count - first)};
        status = search_batch(job);
        free_panel(&job->panel);
        free_batch(&job->batch);
    }
    return status;
}

snug_status snug_gpu_search(const snug_search *search, const snug_run *run, snug_found *found) {
    snug_search_job job = {.gpu = snug_gpu_for(run, search->queries, NULL),
                           .search = search,
                           .run = run,
                           .found = found};
    SNUG_TRY(snug_gpu_need_f64(job.gpu, "search"));
    const int64_t span = snug_search_span(search);
    if (search->goal == SNUG_FIND_NEAREST) {
        job.kept = snug_max(snug_min(search->k, span), 1);
        job.list_room = snug_max(snug_min(2 * job.kept + SNUG_GPU_GROUP, span), 1);
    }
    if (snug_max(job.kept, search->candidate_count) > MOST_LISTED)
        return SNUG_FAIL(SNUG_ERROR_UNSUPPORTED,
                         "a GPU takes at most 2^30 neighbours or candidates for a query");
    job.work = (int64_t)fmin((double)span * (double)search->queries->count, 0x1p62);
    job.screen = snug_gpu_plan_screen(search, job.work);

    snug_status status = snug_gpu_open_results(&job);
    if (status == SNUG_OK) status = search_batches(&job);
    if (status == SNUG_OK) status = snug_gpu_finish_matches(&job);
    snug_match_store_free(&job.store);
    snug_buffer_release(job.allowed);
    snug_buffer_release(job.joint_weights);
    snug_buffer_release(job.joint_periods);
    return status;
}
