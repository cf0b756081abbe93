/* A search on a GPU. Each batch of queries meets all the rows, a panel at a time. */
#ifndef SNUG_GPU_SEARCH_H
#define SNUG_GPU_SEARCH_H

#include "core/search.h"
#include "gpu/launch.h"

/* How pairs are screened. Under SNUG_UNPACKED they are not, and the rest is zero. */
typedef struct {
    snug_packing packing;
    bool sums_are_exact;
    bool is_streamed; /* rows meet a few queries as they are read, and are never stored packed */
    int width;        /* the bits of a packed element, before any spreading */
    int shift;        /* taken off every byte, where only differences matter */
    int term_count;   /* how many of the snug_row_terms vary among rows */
    int64_t chunks, row_bytes; /* of a packed row */
} snug_gpu_screen;

typedef struct {
    int64_t first, count;
    snug_tensor *queries, *packed;
    snug_buffer *candidates, *centre, *summaries;
    /* The allowed candidates of all these queries, in order, if any are to be gathered. */
    int64_t *wanted, wanted_count, passed;
    int64_t parts; /* that share each query, with a shortlist each */
    snug_buffer *list_keys, *list_rows, *list_counts;
} snug_query_batch;

typedef struct {
    int64_t first, count;
    int64_t stride; /* of the sums and the terms */
    snug_tensor *rows, *sums;
    snug_buffer *held; /* if `rows` are only some of those from the first on, their numbers */
    snug_buffer *terms, *moments;
} snug_row_panel;

/* The matches of one batch and one panel. */
typedef struct {
    snug_buffer *matches;
    int64_t count;
} snug_match_piece;

typedef struct {
    snug_match_piece *pieces;
    int64_t piece_count, piece_capacity, total;
    snug_buffer *query_counts;
    /* For the current panel. */
    snug_buffer *matches, *panel_count;
    int64_t room;
    bool is_retry;
} snug_match_store;

typedef struct {
    snug_gpu *gpu;
    const snug_search *search;
    const snug_run *run;
    snug_found *found;
    int64_t work;            /* pairs of elements */
    int64_t kept, list_room; /* in a shortlist: those that count, and the most that it holds */
    snug_buffer *allowed;
    snug_buffer *joint_weights, *joint_periods; /* of a torus */
    snug_gpu_screen screen;
    snug_query_batch batch;
    snug_row_panel panel;
    snug_match_store store;
} snug_search_job;

/* Defines a macro that is 0 where a specialised kernel does without some code. Unlike an option, it
 * rules that code out before anything is inlined, which saves most of the compiling. */
static inline void snug_launch_possibility(snug_launch *launch, const char *name, bool is_used) {
    snug_launch_source(launch, "#define %s %d\n", name, is_used || !launch->is_specialised);
}

/* ---- search_rows.c ---- */

/* How many rows to take at a time: about `wanted` or a slice, in even pieces that cut no block. */
int64_t snug_gpu_piece_rows(const snug_gpu *gpu, const snug_tensor *tensor, int64_t wanted);
/* With any more that share their last block. The caller releases the result, even after a failure.
 */
snug_status snug_gpu_take_rows(snug_gpu *gpu, const snug_tensor *tensor, int64_t first,
                               int64_t count, snug_tensor **resident);
/* Fills in the batch's candidates and wanted rows. */
snug_status snug_gpu_take_candidates(snug_search_job *job);
bool snug_gpu_gathers_from(const snug_search *search, const snug_shard *shard);
/* The caller frees the panel, even after a failure. */
snug_status snug_gpu_gather_panel(const snug_search_job *job, const snug_shard *shard,
                                  const int64_t *wanted, int64_t count, snug_row_panel *panel);

/* ---- search_screen.c ---- */

snug_gpu_screen snug_gpu_plan_screen(const snug_search *search, int64_t work);
/* Fills in the batch's packed queries, centre and summaries. */
snug_status snug_gpu_pack_queries(snug_search_job *job);
/* Fills in the panel's stride, sums, terms and moments. */
snug_status snug_gpu_sum_panel(snug_search_job *job);
/* Gives search_meet.cl all of those. */
void snug_launch_screen(snug_launch *launch, const snug_search_job *job);

/* ---- search_results.c ---- */

snug_status snug_gpu_open_results(snug_search_job *job);
snug_status snug_gpu_open_lists(snug_search_job *job);
snug_status snug_gpu_meet_panel(snug_search_job *job);
/* For a radius this waits, and meets the panel again if its matches did not fit. */
snug_status snug_gpu_keep_matches(snug_search_job *job);
snug_status snug_gpu_finish_lists(const snug_search_job *job);
snug_status snug_gpu_finish_matches(snug_search_job *job);
void snug_match_store_free(snug_match_store *store);

#endif
