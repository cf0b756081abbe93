/* The index: making it, emptying it, and asking about it. */
#include "search/index.h"

#include "core/error.h"
#include "core/memory.h"
#include "ops/fetch.h"

#include <inttypes.h>

/* ---- Checks ---- */

int64_t snug_row_length(const snug_tensor *rows) {
    int64_t length = 1;
    for (int axis = 1; axis < rows->layout.rank; axis++) length *= rows->layout.shape[axis];
    return length;
}

snug_status snug_index_check_rows(const snug_index *index, const snug_tensor *rows,
                                  const char *role) {
    const snug_layout *layout = &rows->layout;
    const snug_metric metric = (snug_metric)index->metric.metric;
    if (layout->rank == 0)
        return SNUG_FAIL(SNUG_ERROR_SHAPE, "the %s are a single number, with no axis of rows",
                         role);
    if (index->metric.dimensions >= 0 && snug_row_length(rows) != index->metric.dimensions)
        return SNUG_FAIL(SNUG_ERROR_SHAPE,
                         "the %s have %" PRId64 " dimensions (shape %s), but %s has %" PRId64, role,
                         snug_row_length(rows), snug_shape_text(layout->rank, layout->shape).text,
                         snug_metric_dimensions(metric) ? snug_metric_name(metric) : "the index",
                         index->metric.dimensions);
    if (metric == SNUG_HAMMING && !snug_type_is_integer(&rows->type->info))
        return SNUG_FAIL(SNUG_ERROR_ARGUMENT,
                         "hamming compares integer codes, but the %s are %s: threshold them to u1",
                         role, rows->type->info.name);
    return SNUG_OK;
}

snug_status snug_index_check_number(const snug_index *index, int64_t number) {
    if (snug_index_contains(index, number)) return SNUG_OK;
    if (number >= 0 && number < index->rows)
        return SNUG_FAIL(SNUG_ERROR_BOUNDS, "row %" PRId64 " has been removed", number);
    return SNUG_FAIL(SNUG_ERROR_BOUNDS, "row %" PRId64 " is outside the index's %" PRId64 " rows",
                     number, index->rows);
}

snug_status snug_index_need_dimensions(const snug_index *index) {
    if (index->metric.dimensions >= 0) return SNUG_OK;
    return SNUG_FAIL(SNUG_ERROR_SHAPE, "the index does not know how long a row is: give it "
                                       "dimensions in its options, or a first tensor");
}

static snug_status check_type(int metric, snug_type type) {
    if (type == SNUG_NO_TYPE) return SNUG_OK;
    const snug_type_info *info = snug_type_describe(type);
    if (!info) return SNUG_FAIL(SNUG_ERROR_ARGUMENT, "there is no type with number %d", (int)type);
    if (snug_metric_is_pose(metric) && !snug_is_f32_or_f64(type))
        return SNUG_FAIL(SNUG_ERROR_ARGUMENT, "an index holds poses as f32 or f64, not as %s",
                         info->name);
    if (metric == SNUG_HAMMING && !snug_type_is_integer(info))
        return SNUG_FAIL(SNUG_ERROR_ARGUMENT, "hamming compares integer codes, not %s", info->name);
    if (info->kind == SNUG_KIND_BLOCK)
        return SNUG_FAIL(SNUG_ERROR_UNSUPPORTED,
                         "an index cannot insert rows as %s: convert them, and append the tensor",
                         info->name);
    return SNUG_OK;
}

/* ---- Making and emptying ---- */

static snug_status set_up(snug_index *index, const snug_tensor *rows,
                          const snug_index_options *options) {
    SNUG_TRY(snug_index_take_metric(index, options, rows));
    SNUG_TRY(check_type(index->metric.metric, options->type));
    index->type = options->type;
    index->device = options->device;
    index->structure = options->structure;
    if ((unsigned)index->structure > SNUG_STRUCTURE_SUMMARY)
        return SNUG_FAIL(SNUG_ERROR_ARGUMENT, "there is no structure with number %d",
                         (int)index->structure);
    SNUG_TRY(snug_index_check_structure(index, index->metric.dimensions));
    return rows ? snug_index_append(index, rows) : SNUG_OK;
}

snug_status snug_index_new(const snug_tensor *rows, const snug_index_options *options,
                           snug_index **index) {
    SNUG_NEED_RESULT(index);
    const snug_index_options chosen = options ? *options : (snug_index_options){0};
    SNUG_CHECK_RESERVED(&chosen);
    snug_index *made = snug_alloc(1, sizeof *made);
    if (!made) return SNUG_ERROR_MEMORY;
    const snug_status status = set_up(made, rows, &chosen);
    if (status == SNUG_OK)
        *index = made;
    else
        snug_index_release(made);
    return status;
}

void snug_index_clear(snug_index *index) {
    if (!index) return;
    for (int64_t i = 0; i < index->shard_count; i++) snug_tensor_release(index->shards[i].rows);
    snug_free(index->shards);
    snug_tensor_release(index->own);
    snug_free(index->removed);
    snug_index_drop_tree(index);
    snug_index_drop_summary(index);
    *index = (snug_index){.metric = index->metric,
                          .structure = index->structure,
                          .type = index->type,
                          .device = index->device};
}

void snug_index_release(snug_index *index) {
    if (!index) return;
    snug_index_clear(index);
    snug_free((void *)index->metric.weights);
    snug_free(index);
}

/* ---- Asking ---- */

int64_t snug_index_rows(const snug_index *index) { return index ? index->rows : 0; }

int64_t snug_index_count(const snug_index *index) {
    return index ? index->rows - index->removed_count : 0;
}

int64_t snug_index_dimensions(const snug_index *index) {
    return index ? index->metric.dimensions : -1;
}

int64_t snug_index_bytes(const snug_index *index) {
    if (!index) return 0;
    const int64_t joints = index->metric.weights ? 2 * index->metric.dimensions : 0;
    return (int64_t)sizeof *index + joints * (int64_t)sizeof(double) +
           index->shard_capacity * (int64_t)sizeof(snug_shard) + snug_tensor_bytes(index->own) +
           index->earlier_own_bytes + index->removed_bytes + snug_index_tree_bytes(index) +
           snug_index_summary_bytes(index);
}

bool snug_index_contains(const snug_index *index, int64_t number) {
    if (!index || number < 0 || number >= index->rows) return false;
    return number / 8 >= index->removed_bytes || !(index->removed[number / 8] >> number % 8 & 1);
}

snug_status snug_index_get(const snug_index *index, int64_t number, double *row) {
    SNUG_NEED(index);
    SNUG_NEED(row);
    SNUG_TRY(snug_index_check_number(index, number));
    const snug_shard *shard = snug_shard_of(index->shards, index->shard_count, number);
    const int64_t length = index->metric.dimensions;
    if (length == 0) return SNUG_OK;
    return snug_fetch(shard->rows, (number - shard->first_row) * length, length, SNUG_F64, row,
                      &(snug_tally){0});
}

snug_type snug_index_type(const snug_index *index, const snug_tensor *first) {
    if (index->type != SNUG_NO_TYPE) return index->type;
    if (index->metric.metric == SNUG_HAMMING) return first ? first->layout.type : SNUG_U8;
    return first && snug_tensor_fits_f32(first) ? SNUG_F32 : SNUG_F64;
}
