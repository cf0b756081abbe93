/* When an index has a tree. The tree is a cache: a change that it cannot follow drops it, and a
 * search builds it. */
#include "search/index.h"

#include "core/error.h"
#include "cpu/tree/tree.h"
#include "ops/devices.h"

#include <inttypes.h>

enum {
    /* In more dimensions than these, a tree seldom beats the scan. */
    MOST_FLAT_DIMENSIONS = 8,
    MOST_POSE_DIMENSIONS = 16,
    /* In queries that join a scan: what its pass over the rows costs, and what a tree does. */
    PASS_COST = 64,
    TREE_COST = 1024,
    /* A tensor with more than this share of the rows is quicker to build in than to insert. */
    INSERTED_DIVISOR = 4
};

snug_status snug_index_check_structure(const snug_index *index, int64_t dimensions) {
    const int metric = index->metric.metric;
    if (index->structure == SNUG_STRUCTURE_SUMMARY && !snug_summary_serves(metric))
        return SNUG_FAIL(SNUG_ERROR_UNSUPPORTED,
                         "no summary serves %s: leave the structure to snug",
                         snug_metric_name((snug_metric)metric));
    if (index->structure != SNUG_STRUCTURE_TREE) return SNUG_OK;
    if (!snug_chart_serves(metric, 1))
        return SNUG_FAIL(SNUG_ERROR_UNSUPPORTED, "no tree serves %s: leave the structure to snug",
                         snug_metric_name((snug_metric)metric));
    if (dimensions <= SNUG_MAX_AXES) return SNUG_OK;
    return SNUG_FAIL(SNUG_ERROR_UNSUPPORTED, "a tree takes up to %d dimensions, not %" PRId64,
                     SNUG_MAX_AXES, dimensions);
}

static bool wants_tree(const snug_index *index) {
    const snug_pose_metric *metric = &index->metric;
    if (index->structure == SNUG_STRUCTURE_SCAN || index->structure == SNUG_STRUCTURE_SUMMARY ||
        index->has_device_rows || index->rows > SNUG_MAX_TREE_ROWS ||
        !snug_chart_serves(metric->metric, metric->dimensions))
        return false;
    return index->structure == SNUG_STRUCTURE_TREE ||
           metric->dimensions <=
               (snug_metric_is_pose(metric->metric) ? MOST_POSE_DIMENSIONS : MOST_FLAT_DIMENSIONS);
}

static snug_tree_rows rows_of(const snug_index *index) {
    return (snug_tree_rows){
        &index->metric,
        snug_row_reader_of(index->shards, index->shard_count, index->metric.dimensions),
        index->rows,
        index->removed,
        index->removed_bytes,
        index->removed_count};
}

static snug_status build(snug_index *index, bool expects_inserts, const snug_run *run) {
    const snug_tree_rows rows = rows_of(index);
    snug_tree *tree;
    SNUG_TRY(snug_tree_new(&rows, expects_inserts, run, &tree));
    index->tree = tree;
    return SNUG_OK;
}

void snug_index_drop_tree(snug_index *index) {
    snug_tree_free(index->tree);
    index->tree = NULL;
    index->scanning_cost = 0;
}

int64_t snug_index_tree_bytes(const snug_index *index) { return snug_tree_bytes(index->tree); }

snug_status snug_index_prepare(snug_index *index, const snug_run *run) {
    SNUG_NEED(index);
    if (run) SNUG_TRY(snug_run_check(run));
    if (!wants_tree(index)) return snug_index_prepare_summary(index, run);
    return index->tree ? SNUG_OK : build(index, false, run);
}

/* ---- Following changes ---- */

static bool insert_from(snug_index *index, int64_t first) {
    snug_tree_rows rows = rows_of(index);
    for (int64_t number = first; number < index->rows; number++) {
        rows.count = number + 1;
        if (snug_tree_insert(index->tree, &rows, number) != SNUG_OK) return false;
    }
    return true;
}

void snug_index_note_added(snug_index *index, int64_t first) {
    const int64_t count = index->rows - first;
    snug_index_extend_summary(index, first);
    if (first == 0 && count == 1 && !index->tree && wants_tree(index)) {
        build(index, true, NULL); /* if it fails, searches try again */
    } else if (index->tree) {
        const bool is_few = count <= SNUG_LEAF_ROWS + first / INSERTED_DIVISOR;
        if (!is_few || !wants_tree(index) || !insert_from(index, first))
            snug_index_drop_tree(index);
    }
}

void snug_index_note_removed(snug_index *index, int64_t number) {
    if (!index->tree) return;
    const snug_tree_rows rows = rows_of(index);
    snug_tree_remove(index->tree, &rows, number);
}

/* ---- Searching ---- */

static bool suits_tree(const snug_search *search, const snug_run *run) {
    if (run->device != &snug_host || search->candidates || snug_search_wants_all(search) ||
        search->query_count == 0)
        return false;
    for (int64_t i = 0; i < search->shard_count; i++)
        if (snug_comparison_for(search, search->shards[i].rows) != SNUG_AS_REALS) return false;
    return true;
}

/* Scanning until that has cost as much as a tree never costs over twice the better choice. */
static bool has_paid_for_tree(snug_index *index, const snug_search *search) {
    if (index->structure == SNUG_STRUCTURE_TREE) return true;
    const int64_t cost = PASS_COST + snug_min(search->query_count, TREE_COST);
    return atomic_fetch_add(&index->scanning_cost, cost) + cost > TREE_COST;
}

snug_status snug_index_offer_tree(const snug_index *index, snug_search *search, const snug_run *run,
                                  double *progress) {
    if (!wants_tree(index) || !suits_tree(search, run)) return SNUG_OK;
    snug_index *cache = (snug_index *)index;
    /* While one search builds, any others scan. */
    if (!cache->tree && has_paid_for_tree(cache, search) &&
        !atomic_exchange(&cache->is_building, true)) {
        snug_stage stage;
        *progress = 0.5;
        const snug_status status =
            cache->tree ? SNUG_OK : build(cache, false, snug_stage_init(&stage, run, 0, *progress));
        cache->is_building = false;
        if (status != SNUG_ERROR_MEMORY) SNUG_TRY(status);
    }
    search->tree = cache->tree;
    return SNUG_OK;
}
