/* When an index has a summary. Like the tree, it is a cache: a change that it cannot follow drops
 * it, and a search prepares it. */
#include "search/index.h"

#include "core/error.h"
#include "core/stage.h"
#include "cpu/prune/costs.h"
#include "cpu/prune/sketch.h"
#include "ops/devices.h"
#include "search/packing.h"

enum {
    LEAST_ROWS = 4096,    /* with fewer, a sample would meet itself */
    USUAL_SKETCH = 32,    /* a search that these would not speed does not pay towards a summary */
    SKETCHED_DIVISOR = 4, /* a tensor with more than this share of the rows calls for a new fit */
    COST_UNIT = 1024      /* cycles */
};

bool snug_summary_serves(int metric) {
    return metric == SNUG_L2 || metric == SNUG_SQEUCLIDEAN || snug_sums_products(metric);
}

static bool is_forced(const snug_index *index) {
    return index->structure == SNUG_STRUCTURE_SUMMARY;
}

static bool may_have_summary(const snug_index *index) {
    if (!snug_summary_serves(index->metric.metric) || index->has_device_rows) return false;
    if (is_forced(index)) return index->rows > 0;
    return index->structure == SNUG_STRUCTURE_AUTO && index->rows >= LEAST_ROWS;
}

/* A verdict on the rows, either way, holds until they have doubled. */
static bool is_judged(const snug_index *index) { return index->rows / 2 < index->judged_rows; }

/* Of all the rows, by queries that are like them. */
static snug_search whole_search(const snug_index *index) {
    return (snug_search){.metric = (snug_metric)index->metric.metric,
                         .shards = index->shards,
                         .shard_count = index->shard_count,
                         .row_count = index->rows,
                         .dimensions = index->metric.dimensions,
                         .queries = index->shards[0].rows,
                         .query_count = 1};
}

static snug_status prepare(snug_index *index, const snug_search *whole, const snug_run *run) {
    snug_sketches *sketches;
    SNUG_TRY(snug_sketches_new(whole, is_forced(index), run, &sketches));
    index->sketches = sketches;
    if (sketches || !is_forced(index)) index->judged_rows = index->rows;
    return SNUG_OK;
}

snug_status snug_index_prepare_summary(snug_index *index, const snug_run *run) {
    if (!may_have_summary(index) || index->sketches || is_judged(index)) return SNUG_OK;
    snug_search whole = whole_search(index);
    SNUG_TRY(snug_choose_packing(&whole));
    return prepare(index, &whole, run ? run : &(snug_run){0});
}

void snug_index_drop_summary(snug_index *index) {
    snug_sketches_free(index->sketches);
    index->sketches = NULL;
    index->judged_rows = 0;
    index->unpruned_cost = 0;
}

int64_t snug_index_summary_bytes(const snug_index *index) {
    return snug_sketches_bytes(index->sketches);
}

void snug_index_extend_summary(snug_index *index, int64_t first) {
    if (!index->sketches || first == index->rows) return;
    const snug_search whole = whole_search(index);
    if (index->rows - first > first / SKETCHED_DIVISOR || !is_judged(index) ||
        !may_have_summary(index) || !snug_sketches_extend(index->sketches, &whole))
        snug_index_drop_summary(index);
}

/* ---- Searching ---- */

static bool suits_summary(const snug_search *search, const snug_run *run) {
    return run->device == &snug_host && search->packing != SNUG_UNPACKED && search->row_count > 0 &&
           !snug_search_wants_all(search) && (search->goal != SNUG_FIND_NEAREST || search->k > 0);
}

/* Counts this search too, so one large batch is enough. */
static bool has_paid_for_summary(snug_index *index, const snug_search *search,
                                 const snug_search *whole) {
    const int64_t longest = snug_longest_sketch(whole);
    if (longest == 0 || is_forced(index)) return longest > 0;
    if (!snug_could_prune(search, (snug_sketch_lengths){snug_min(longest, USUAL_SKETCH), 0}))
        return false;
    const double price = fmin(snug_sketches_price(whole, longest) / COST_UNIT, 0x1p60);
    const int64_t cost = (int64_t)fmin(snug_scan_cost(search) / COST_UNIT, price + 1);
    const int64_t paid = atomic_fetch_add(&index->unpruned_cost, cost) + cost;
    return (double)paid >= price;
}

/* While one search prepares, any others scan. So does one that finds no memory for it. */
static snug_status prepare_if_paid(snug_index *index, const snug_search *search,
                                   const snug_run *run, double *progress) {
    snug_search whole = whole_search(index);
    whole.packing = search->packing;
    if (!has_paid_for_summary(index, search, &whole) || atomic_exchange(&index->is_building, true))
        return SNUG_OK;
    snug_stage stage;
    *progress = 0.2;
    const snug_status status =
        index->sketches ? SNUG_OK
                        : prepare(index, &whole, snug_stage_init(&stage, run, 0, *progress));
    index->unpruned_cost = 0;
    index->is_building = false;
    return status == SNUG_ERROR_MEMORY ? SNUG_OK : status;
}

snug_status snug_index_offer_summary(const snug_index *index, snug_search *search,
                                     const snug_run *run, double *progress) {
    if (!may_have_summary(index) || !suits_summary(search, run)) return SNUG_OK;
    snug_index *cache = (snug_index *)index;
    if (!cache->sketches && !is_judged(cache))
        SNUG_TRY(prepare_if_paid(cache, search, run, progress));
    snug_sketches *sketches = cache->sketches;
    if (sketches && (is_forced(index) || snug_could_prune(search, sketches->lengths)))
        search->sketches = sketches;
    return SNUG_OK;
}
