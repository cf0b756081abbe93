/* Packs queries and rows, and sums their products, for the bound of core/bound.h. */
#include "gpu/search.h"

#include "core/error.h"
#include "core/multiplication.h"
#include "gpu/gpu.h"
#include "gpu/resident.h"

#include <string.h>

enum {
    LEAST_SCREENED_WORK = 1 << 22, /* to repay the further launches */
    MOST_STREAMED_QUERIES = 4,
    ROW_MULTIPLE = 16, /* which tensor cores want */
    CHUNKS_FOR_A_LANE = 4,
    MOST_LANES = 32
};

/* ---- Planning ---- */

static bool is_worth_screening(const snug_search *search, int64_t work) {
    if (search->packing == SNUG_UNPACKED || search->metric == SNUG_L1) return false;
    if (snug_search_wants_all(search) && !search->sums_are_exact) return false;
    const char *forced = getenv("SNUG_SCREEN");
    return work >= LEAST_SCREENED_WORK || (forced && strcmp(forced, "always") == 0);
}

/* Products take signed bytes. */
static int lowered_by(const snug_gpu_screen *screen, const snug_tensor *tensor) {
    return screen->packing == SNUG_BYTES && tensor->type->info.highest > 127 ? 128 : 0;
}

static int code_offset(const snug_gpu_screen *screen, const snug_tensor *tensor) {
    return lowered_by(screen, tensor) - screen->shift;
}

static int count_terms(const snug_gpu_screen *screen, const snug_search *search) {
    int count = search->metric == SNUG_COSINE ? 2 : 1;
    for (int64_t i = -1; i < search->shard_count && screen->packing == SNUG_BYTES; i++) {
        const snug_tensor *tensor = i < 0 ? search->queries : search->shards[i].rows;
        if (tensor->mapping.offset || code_offset(screen, tensor) != 0) return 4;
        if (tensor->mapping.scale) count = 2;
    }
    return count;
}

static int chunk_length(const snug_gpu_screen *screen) {
    return screen->packing == SNUG_FLOATS ? 8 : 128 / screen->width;
}

static bool spreads_bits(const snug_gpu_screen *screen) {
    return screen->packing == SNUG_BITS && !screen->is_streamed;
}

snug_gpu_screen snug_gpu_plan_screen(const snug_search *search, int64_t work) {
    if (!is_worth_screening(search, work)) return (snug_gpu_screen){.packing = SNUG_UNPACKED};
    snug_gpu_screen screen = {.packing = search->packing,
                              .sums_are_exact = search->sums_are_exact,
                              .is_streamed = search->query_count <= MOST_STREAMED_QUERIES,
                              .width = search->packing == SNUG_FLOATS  ? 32
                                       : search->packing == SNUG_BYTES ? 8
                                                                       : 1};
    while (screen.packing == SNUG_BITS && screen.width < search->queries->type->info.bits)
        screen.width *= 2;
    if (screen.sums_are_exact && !snug_sums_products(search->metric))
        screen.shift = lowered_by(&screen, search->queries);
    screen.term_count = count_terms(&screen, search);
    screen.chunks = snug_divide_up(search->dimensions, chunk_length(&screen));
    screen.row_bytes =
        screen.chunks * chunk_length(&screen) * screen.width / (spreads_bits(&screen) ? 1 : 8);
    return screen;
}

/* ---- Packing ---- */

/* Between rows of zeros and ones, the differing bits are the squared distance. */
static void launch_bound(snug_launch *launch, const snug_search_job *job) {
    const snug_metric metric = job->search->metric;
    snug_launch_option(launch, "BOUNDED_METRIC",
                       metric == SNUG_HAMMING ? SNUG_SQEUCLIDEAN : (int)metric);
    snug_launch_option(launch, "PACKING", job->screen.packing);
    snug_launch_number(launch, "DIMENSIONS", job->search->dimensions);
    snug_launch_buffer(launch, "SUMMARIES", "snug_summary", job->batch.summaries);
    snug_launch_array(launch, "SUMS", "uint32_t", job->panel.sums);
}

void snug_launch_screen(snug_launch *launch, const snug_search_job *job) {
    launch_bound(launch, job);
    snug_launch_option(launch, "TERM_COUNT", job->screen.term_count);
    snug_launch_option(launch, "SUMS_ARE_EXACT", job->screen.sums_are_exact);
    snug_launch_number(launch, "STRIDE", job->panel.stride);
    snug_launch_real(launch, "ROW_OFFSET", code_offset(&job->screen, job->panel.rows));
    snug_launch_buffer(launch, "TERMS", "uint32_t", job->panel.terms);
    snug_launch_buffer(launch, "MOMENTS", "int32_t", job->panel.moments);
}

static snug_status new_packed(const snug_search_job *job, int64_t rows, snug_tensor **packed) {
    const bool has_floats = job->screen.packing == SNUG_FLOATS;
    const int64_t shape[] = {rows, job->screen.row_bytes / (has_floats ? 4 : 1)};
    return snug_gpu_scratch_tensor(job->gpu, has_floats ? SNUG_F32 : SNUG_I8, 2, shape, packed);
}

/* Packs the batch's queries, or else the panel's rows. */
static snug_status pack(const snug_search_job *job, bool is_of_queries, const snug_tensor *packed) {
    const snug_gpu_screen *screen = &job->screen;
    const snug_tensor *source = is_of_queries ? job->batch.queries : job->panel.rows;
    const int64_t stride = is_of_queries ? job->batch.count : job->panel.stride;
    const int streamed = screen->is_streamed && !is_of_queries ? (int)job->batch.count : 0;
    int lanes = 1;
    while (lanes < MOST_LANES && (int64_t)lanes * CHUNKS_FOR_A_LANE < screen->chunks) lanes *= 2;

    snug_launch launch;
    snug_launch_begin(&launch, job->gpu, "gpu/kernels/search_pack.cl", "search_pack",
                      is_of_queries ? job->search->queries->count : job->work);
    launch_bound(&launch, job);
    snug_launch_operand(&launch, "SOURCE", source);
    const bool has_floats = screen->packing == SNUG_FLOATS;
    snug_launch_possibility(&launch, "MAY_PACK_FLOATS", has_floats);
    snug_launch_possibility(&launch, "MAY_PACK_CODES", !has_floats);
    snug_launch_possibility(&launch, "MAY_NEED_F64", job->search->needs_f64);
    snug_launch_option(&launch, "LANES", lanes);
    snug_launch_option(&launch, "WIDTH", screen->width);
    snug_launch_option(&launch, "LOWERED", lowered_by(screen, source));
    snug_launch_option(&launch, "HAS_WHOLE_CHUNKS",
                       job->search->dimensions % chunk_length(screen) == 0);
    snug_launch_option(&launch, "IS_CENTRED", job->batch.centre != NULL);
    snug_launch_option(&launch, "NEEDS_F64", job->search->needs_f64);
    snug_launch_option(&launch, "STREAMED", streamed);
    snug_launch_option(&launch, "SPREADS_BITS", spreads_bits(screen));
    snug_launch_option(&launch, "TERM_COUNT", is_of_queries ? 0 : screen->term_count);
    snug_launch_option(&launch, "KEEPS_MOMENTS", !is_of_queries && screen->sums_are_exact);
    snug_launch_real(&launch, "CODE_OFFSET", code_offset(screen, source));
    snug_launch_number(&launch, "ROW_COUNT", is_of_queries ? job->batch.count : job->panel.count);
    snug_launch_number(&launch, "STRIDE", stride);
    snug_launch_number(&launch, "CHUNKS", screen->chunks);
    snug_launch_number(&launch, "PACKED_QUADS", screen->row_bytes / 16);
    snug_launch_array(&launch, "PACKED", "uint4", packed);
    snug_launch_buffer(&launch, "CENTRE", "double", job->batch.centre);
    snug_launch_buffer(&launch, "TERMS", "float", job->panel.terms);
    snug_launch_buffer(&launch, "MOMENTS", "uint32_t", job->panel.moments);
    return snug_launch_run(&launch,
                           snug_gpu_groups(job->gpu, stride * lanes * snug_max(streamed, 1)), NULL);
}

static snug_status find_centre(snug_search_job *job) {
    const int64_t depth = job->screen.row_bytes / (int64_t)sizeof(float);
    SNUG_TRY(snug_gpu_scratch(job->gpu, depth * (int64_t)sizeof(double), &job->batch.centre));
    snug_launch launch;
    snug_launch_begin(&launch, job->gpu, "gpu/kernels/search_centre.cl", "search_centre", depth);
    snug_launch_operand(&launch, "QUERIES", job->batch.queries);
    snug_launch_option(&launch, "IS_WIDE", job->search->needs_f64);
    snug_launch_number(&launch, "ARE_INTEGERS", snug_tensor_is_integer(job->search->queries));
    snug_launch_number(&launch, "QUERY_COUNT", job->batch.count);
    snug_launch_number(&launch, "DIMENSIONS", job->search->dimensions);
    snug_launch_number(&launch, "DEPTH", depth);
    snug_launch_buffer(&launch, "CENTRE", "double", job->batch.centre);
    return snug_launch_run(&launch, snug_gpu_groups(job->gpu, depth), NULL);
}

snug_status snug_gpu_pack_queries(snug_search_job *job) {
    snug_query_batch *batch = &job->batch;
    if (job->screen.packing == SNUG_FLOATS && !snug_sums_products(job->search->metric))
        SNUG_TRY(find_centre(job));
    SNUG_TRY(new_packed(job, batch->count, &batch->packed));
    SNUG_TRY(snug_gpu_scratch(job->gpu, batch->count * (int64_t)sizeof(snug_summary),
                              &batch->summaries));
    return pack(job, true, batch->packed);
}

static snug_status multiply(const snug_search_job *job, const snug_tensor *packed_rows) {
    const snug_multiplication multiplication = {
        .left = job->batch.packed,
        .right = packed_rows,
        .target = job->panel.sums,
        .batches = 1,
        .rows = job->batch.count,
        .columns = job->panel.stride,
        .depth = packed_rows->layout.shape[1],
        .compute = job->screen.packing == SNUG_FLOATS ? SNUG_F32 : SNUG_I64,
        .alpha = 1,
        .tally_is_unread = true};
    snug_tally unread = {0};
    return snug_gpu_multiply(&multiplication, &(snug_run){.device = &job->gpu->device}, &unread);
}

snug_status snug_gpu_sum_panel(snug_search_job *job) {
    const snug_gpu_screen *screen = &job->screen;
    snug_row_panel *panel = &job->panel;
    panel->stride = snug_round_up(panel->count, ROW_MULTIPLE);
    SNUG_TRY(snug_gpu_scratch_tensor(job->gpu, screen->packing == SNUG_FLOATS ? SNUG_F32 : SNUG_I32,
                                     2, (int64_t[]){job->batch.count, panel->stride},
                                     &panel->sums));
    SNUG_TRY(snug_gpu_scratch(job->gpu, panel->stride * screen->term_count * (int64_t)sizeof(float),
                              &panel->terms));
    if (screen->sums_are_exact)
        SNUG_TRY(snug_gpu_scratch(job->gpu, panel->stride * 2 * (int64_t)sizeof(int32_t),
                                  &panel->moments));
    if (screen->is_streamed) return pack(job, false, job->batch.packed);
    snug_tensor *packed;
    SNUG_TRY(new_packed(job, panel->stride, &packed));
    snug_status status = pack(job, false, packed);
    if (status == SNUG_OK) status = multiply(job, packed);
    snug_tensor_release(packed);
    return status;
}
