/* Meets panels, and turns what that leaves into results: shortlists, matches, or the matrix. */
#include "gpu/search.h"

#include "core/error.h"
#include "core/memory.h"
#include "gpu/resident.h"

enum {
    GROUPS_FOR_A_UNIT = 4,
    LEAST_PART_SPAN = 1024,
    MATCH_BYTES = 24, /* of a `match` in kernels/search_list.h */
    LEAST_MATCH_ROOM = 256
};

snug_status snug_gpu_open_results(snug_search_job *job) {
    const snug_search *search = job->search;
    snug_found *found = job->found;
    if (search->goal == SNUG_FIND_WITHIN)
        return snug_buffer_new(&job->gpu->device, search->query_count * (int64_t)sizeof(uint32_t),
                               &job->store.query_counts);
    const bool is_matrix = search->goal == SNUG_FIND_ALL;
    const int64_t shape[] = {search->query_count, is_matrix ? search->row_count : search->k};
    if (!is_matrix)
        SNUG_TRY(snug_gpu_scratch_tensor(job->gpu, SNUG_I64, 2, shape, &found->indices));
    return snug_gpu_scratch_tensor(job->gpu, SNUG_F64, 2, shape, &found->distances);
}

static void launch_results(snug_launch *launch, const snug_search_job *job) {
    snug_launch_array(launch, "STARTS", "int64_t", job->found->starts);
    snug_launch_array(launch, "INDICES", "int64_t", job->found->indices);
    snug_launch_array(launch, "DISTANCES", "double", job->found->distances);
}

/* ---- Shortlists ---- */

/* A few queries are each shared among groups, as far as merging their lists stays a small job. */
snug_status snug_gpu_open_lists(snug_search_job *job) {
    snug_query_batch *batch = &job->batch;
    const int64_t wanted = (int64_t)job->gpu->units * GROUPS_FOR_A_UNIT / batch->count;
    const int64_t repaid = snug_search_span(job->search) / (LEAST_PART_SPAN + 8 * job->kept);
    batch->parts = snug_max(snug_min(wanted, repaid), 1);
    if (job->search->goal != SNUG_FIND_NEAREST) return SNUG_OK;
    const int64_t lists = batch->count * batch->parts, bytes = lists * job->list_room * 8;
    SNUG_TRY(snug_gpu_scratch(job->gpu, bytes, &batch->list_keys));
    SNUG_TRY(snug_gpu_scratch(job->gpu, bytes, &batch->list_rows));
    return snug_buffer_new(&job->gpu->device, lists * (int64_t)sizeof(uint32_t),
                           &batch->list_counts);
}

static void launch_lists(snug_launch *launch, const snug_search_job *job) {
    snug_launch_number(launch, "FIRST_QUERY", job->batch.first);
    snug_launch_number(launch, "PARTS", job->batch.parts);
    snug_launch_number(launch, "KEPT", job->kept);
    snug_launch_number(launch, "LIST_ROOM", job->list_room);
    snug_launch_buffer(launch, "LIST_KEYS", "double", job->batch.list_keys);
    snug_launch_buffer(launch, "LIST_ROWS", "int64_t", job->batch.list_rows);
    snug_launch_buffer(launch, "LIST_COUNTS", "uint32_t", job->batch.list_counts);
    launch_results(launch, job);
}

snug_status snug_gpu_finish_lists(const snug_search_job *job) {
    if (job->search->goal != SNUG_FIND_NEAREST) return SNUG_OK;
    snug_launch launch;
    snug_launch_begin(&launch, job->gpu, "gpu/kernels/search_finish.cl", "search_finish", 0);
    launch_lists(&launch, job);
    snug_launch_number(&launch, "METRIC", job->search->metric);
    snug_launch_number(&launch, "WANTED", job->search->k);
    return snug_launch_run(&launch, job->batch.count, NULL);
}

/* ---- Meeting a panel ---- */

static snug_status make_room_for_matches(snug_search_job *job) {
    snug_match_store *store = &job->store;
    snug_buffer_release(store->matches);
    snug_buffer_release(store->panel_count);
    store->matches = store->panel_count = NULL;
    SNUG_TRY(snug_gpu_scratch(job->gpu, store->room * MATCH_BYTES, &store->matches));
    return snug_buffer_new(&job->gpu->device, sizeof(uint32_t), &store->panel_count);
}

static void launch_matches(snug_launch *launch, const snug_match_store *store) {
    snug_launch_buffer(launch, "MATCHES", "match", store->matches);
    snug_launch_buffer(launch, "PANEL_COUNT", "uint32_t", store->panel_count);
    snug_launch_buffer(launch, "QUERY_COUNTS", "uint32_t", store->query_counts);
    snug_launch_number(launch, "MATCH_ROOM", store->room);
    snug_launch_number(launch, "IS_RETRY", store->is_retry);
}

static void begin_meeting_vectors(snug_launch *launch, const snug_search_job *job) {
    snug_launch_begin(launch, job->gpu, "gpu/kernels/search_vectors.cl", "search_meet", job->work);
    const int comparison = snug_comparison_for(job->search, job->panel.rows);
    const bool scores = !job->screen.sums_are_exact;
    snug_launch_option(launch, "COMPARISON", comparison);
    snug_launch_possibility(launch, "MAY_SCORE_REALS", scores && comparison == SNUG_AS_REALS);
    snug_launch_possibility(launch, "MAY_SCORE_CODES", scores && comparison != SNUG_AS_REALS);
    snug_launch_operand(launch, "QUERIES", job->batch.queries);
    snug_launch_operand(launch, "ROWS", job->panel.rows);
}

static void begin_meeting_poses(snug_launch *launch, const snug_search_job *job) {
    const snug_pose_metric *metric = &job->search->pose;
    const int fixed_length = snug_metric_is_torus(metric->metric) ? 0 : (int)metric->dimensions;
    snug_launch_begin(launch, job->gpu, "gpu/kernels/search_poses.cl", "search_meet", job->work);
    snug_launch_option(launch, "POSE_LENGTH", fixed_length);
    snug_launch_option(launch, "IS_WIDE", job->panel.rows->layout.type == SNUG_F64);
    snug_launch_real(launch, "WEIGHT", metric->weight);
    snug_launch_real(launch, "TURN_RADIUS", metric->turn_radius);
    snug_launch_option(launch, "HAS_WEIGHTS", job->joint_weights != NULL);
    snug_launch_option(launch, "HAS_PERIODS", job->joint_periods != NULL);
    snug_launch_buffer(launch, "JOINT_WEIGHTS", "double", job->joint_weights);
    snug_launch_buffer(launch, "JOINT_PERIODS", "double", job->joint_periods);
    snug_launch_array(launch, "QUERIES", "float", job->batch.queries);
    snug_launch_array(launch, "ROWS", "float", job->panel.rows);
}

snug_status snug_gpu_meet_panel(snug_search_job *job) {
    const snug_search *search = job->search;
    const snug_query_batch *batch = &job->batch;
    const snug_row_panel *panel = &job->panel;
    const int64_t span = search->candidates ? search->candidate_count : panel->count;
    if (search->goal == SNUG_FIND_WITHIN) SNUG_TRY(make_room_for_matches(job));

    snug_launch launch;
    if (snug_metric_is_pose(search->metric))
        begin_meeting_poses(&launch, job);
    else
        begin_meeting_vectors(&launch, job);
    snug_launch_option(&launch, "GOAL", search->goal);
    snug_launch_option(&launch, "METRIC", search->metric);
    snug_launch_option(&launch, "HAS_CANDIDATES", search->candidates != NULL);
    snug_launch_option(&launch, "HAS_MASK", search->allowed != NULL);
    snug_launch_buffer(&launch, "CANDIDATES", "int64_t", batch->candidates);
    snug_launch_buffer(&launch, "ALLOWED", "uint8_t", job->allowed);
    snug_launch_number(&launch, "FIRST_ROW", panel->first);
    snug_launch_number(&launch, "ROW_COUNT", panel->count);
    snug_launch_buffer(&launch, "HELD", "int64_t", panel->held);
    snug_launch_number(&launch, "HELD_COUNT", panel->held ? panel->rows->layout.shape[0] : 0);
    snug_launch_number(&launch, "SPAN", span);
    snug_launch_number(&launch, "PART_SPAN", snug_round_up(snug_divide_up(span, batch->parts), 4));
    snug_launch_number(&launch, "MATRIX_COLUMNS",
                       search->goal == SNUG_FIND_ALL ? search->row_count : 0);
    snug_launch_real(&launch, "FARTHEST_KEY", search->farthest_key);
    snug_launch_screen(&launch, job);
    launch_lists(&launch, job);
    launch_matches(&launch, &job->store);
    return snug_launch_run(&launch, batch->count * batch->parts, NULL);
}

/* ---- Matches. Each panel gets room for twice as many as the one before it had. ---- */

snug_status snug_gpu_keep_matches(snug_search_job *job) {
    snug_match_store *store = &job->store;
    if (job->search->goal != SNUG_FIND_WITHIN) return SNUG_OK;
    uint32_t count;
    SNUG_TRY(snug_gpu_receive(job->gpu, store->panel_count, 0, sizeof count, &count));
    store->total += count;
    if (store->total > UINT32_MAX)
        return SNUG_FAIL(SNUG_ERROR_UNSUPPORTED,
                         "a GPU finds fewer than 2^32 rows within a radius in one call");
    if (count > store->room) {
        store->room = count;
        store->is_retry = true;
        SNUG_TRY(snug_gpu_meet_panel(job));
        store->is_retry = false;
    }
    store->room = 2 * (int64_t)count + LEAST_MATCH_ROOM;
    if (count == 0) return SNUG_OK;
    snug_match_piece *pieces =
        snug_grow(store->pieces, &store->piece_capacity, store->piece_count + 1, sizeof *pieces);
    if (!pieces) return SNUG_ERROR_MEMORY;
    store->pieces = pieces;
    pieces[store->piece_count++] = (snug_match_piece){snug_buffer_retain(store->matches), count};
    return SNUG_OK;
}

/* `counts` and `starts` are zeroed, with room for each query and one more. */
static snug_status find_starts(snug_search_job *job, uint32_t *counts, int64_t *starts) {
    const int64_t queries = job->search->query_count;
    if (job->store.total > 0)
        SNUG_TRY(snug_gpu_receive(job->gpu, job->store.query_counts, 0,
                                  queries * (int64_t)sizeof *counts, counts));
    for (int64_t query = 0; query < queries; query++)
        starts[query + 1] = starts[query] + counts[query];
    snug_local_vector local;
    return snug_gpu_resident(job->gpu,
                             snug_local_vector_init(&local, starts, SNUG_I64, queries + 1),
                             &job->found->starts);
}

static snug_status place_matches(const snug_search_job *job) {
    snug_buffer *placed;
    SNUG_TRY(snug_buffer_new(&job->gpu->device, job->store.query_counts->bytes, &placed));
    snug_status status = SNUG_OK;
    for (int64_t i = 0; i < job->store.piece_count && status == SNUG_OK; i++) {
        const snug_match_piece *piece = &job->store.pieces[i];
        snug_launch launch;
        snug_launch_begin(&launch, job->gpu, "gpu/kernels/search_place.cl", "search_place", 0);
        launch_results(&launch, job);
        snug_launch_buffer(&launch, "MATCHES", "match", piece->matches);
        snug_launch_buffer(&launch, "PLACED", "uint32_t", placed);
        snug_launch_number(&launch, "MATCH_COUNT", piece->count);
        status = snug_launch_run(&launch, snug_gpu_groups(job->gpu, piece->count), NULL);
    }
    snug_buffer_release(placed);
    return status;
}

snug_status snug_gpu_finish_matches(snug_search_job *job) {
    const snug_search *search = job->search;
    if (search->goal != SNUG_FIND_WITHIN) return SNUG_OK;
    uint32_t *counts = snug_alloc(search->query_count + 1, sizeof *counts);
    int64_t *starts = snug_alloc(search->query_count + 1, sizeof *starts);
    const snug_status status =
        counts && starts ? find_starts(job, counts, starts) : SNUG_ERROR_MEMORY;
    snug_free(counts);
    snug_free(starts);
    SNUG_TRY(status);
    const int64_t total = job->store.total;
    SNUG_TRY(snug_gpu_scratch_tensor(job->gpu, SNUG_I64, 1, &total, &job->found->indices));
    SNUG_TRY(snug_gpu_scratch_tensor(job->gpu, SNUG_F64, 1, &total, &job->found->distances));
    if (total == 0) return SNUG_OK;
    SNUG_TRY(place_matches(job));
    snug_launch launch;
    snug_launch_begin(&launch, job->gpu, "gpu/kernels/search_sort.cl", "search_sort", 0);
    launch_results(&launch, job);
    snug_launch_number(&launch, "METRIC", search->metric);
    return snug_launch_run(&launch, search->query_count, NULL);
}

void snug_match_store_free(snug_match_store *store) {
    for (int64_t i = 0; i < store->piece_count; i++) snug_buffer_release(store->pieces[i].matches);
    snug_free(store->pieces);
    snug_buffer_release(store->query_counts);
    snug_buffer_release(store->matches);
    snug_buffer_release(store->panel_count);
}
