/* Brings rows to the device, a piece at a time. */
#include "gpu/search.h"

#include "core/error.h"
#include "core/memory.h"
#include "gpu/product.h"
#include "gpu/resident.h"

#include <string.h>

enum { ALIGNED_ROWS = 128 }; /* of any type, fill multiples of 16 bytes */

static bool is_on_host(const snug_tensor *tensor) { return tensor->buffer->device == &snug_host; }

static int64_t rows_in_a_block(const snug_tensor *tensor) {
    return snug_block_axis(&tensor->layout) == 0 ? tensor->type->info.block_length : 1;
}

int64_t snug_gpu_piece_rows(const snug_gpu *gpu, const snug_tensor *tensor, int64_t wanted) {
    const int64_t rows = tensor->layout.shape[0];
    if (is_on_host(tensor))
        wanted = snug_min(wanted, gpu->streaming_bytes / (snug_tensor_bytes(tensor) / rows + 1));
    const int64_t even = snug_divide_up(rows, snug_divide_up(rows, snug_max(wanted, 1)));
    const int64_t unit = even > ALIGNED_ROWS ? ALIGNED_ROWS : 1;
    return snug_round_up(even, snug_max(unit, rows_in_a_block(tensor)));
}

snug_status snug_gpu_take_rows(snug_gpu *gpu, const snug_tensor *tensor, int64_t first,
                               int64_t count, snug_tensor **resident) {
    SNUG_TRY(
        snug_slice(tensor, 0, first, snug_round_up(count, rows_in_a_block(tensor)), 1, resident));
    return snug_send_slice(gpu, resident);
}

/* ---- Candidates ---- */

/* Gathering may decode mapped rows, and hamming needs their codes. */
bool snug_gpu_gathers_from(const snug_search *search, const snug_shard *shard) {
    return search->candidates && is_on_host(shard->rows) &&
           !(search->metric == SNUG_HAMMING && shard->rows->mapped);
}

static snug_status list_wanted_rows(const snug_search *search, const int64_t *candidates,
                                    int64_t count, snug_query_batch *batch) {
    int64_t *rows = batch->wanted = snug_alloc(count, sizeof *rows);
    if (!rows) return SNUG_ERROR_MEMORY;
    memcpy(rows, candidates, count * sizeof *rows);
    snug_sort_rows(rows, count);
    for (int64_t i = 0, previous = -1; i < count; i++) {
        if (rows[i] == previous || !snug_search_allows(search, rows[i])) continue;
        rows[batch->wanted_count++] = previous = rows[i];
    }
    return SNUG_OK;
}

snug_status snug_gpu_take_candidates(snug_search_job *job) {
    const snug_search *search = job->search;
    snug_query_batch *batch = &job->batch;
    const int64_t *candidates = search->candidates + batch->first * search->candidate_count;
    const int64_t count = batch->count * search->candidate_count;
    for (int64_t i = 0; i < search->shard_count && !batch->wanted; i++)
        if (snug_gpu_gathers_from(search, &search->shards[i]))
            SNUG_TRY(list_wanted_rows(search, candidates, count, batch));
    return snug_gpu_send(job->gpu, candidates, count * (int64_t)sizeof *candidates,
                         &batch->candidates);
}

snug_status snug_gpu_gather_panel(const snug_search_job *job, const snug_shard *shard,
                                  const int64_t *wanted, int64_t count, snug_row_panel *panel) {
    *panel = (snug_row_panel){.first = wanted[0], .count = wanted[count - 1] + 1 - wanted[0]};
    snug_tensor *gathered;
    SNUG_TRY(job->search->gather(shard, wanted, count, job->run->threads, &gathered));
    const snug_status status = snug_gpu_resident(job->gpu, gathered, &panel->rows);
    snug_tensor_release(gathered);
    SNUG_TRY(status);
    return snug_gpu_send(job->gpu, wanted, count * (int64_t)sizeof *wanted, &panel->held);
}
