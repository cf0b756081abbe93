/* Adding rows and removing them. Each call first gets all that it needs, and then cannot fail. */
#include "search/index.h"

#include "core/error.h"
#include "core/memory.h"

#include <inttypes.h>
#include <string.h>

enum {
    LEAST_ROOM = 16,
    GROWTH_DIVISOR = 8 /* a small step keeps the spare rows within the index's promised memory */
};

static snug_device *home_of(const snug_index *index, const snug_tensor *first) {
    return index->device ? index->device : first ? first->buffer->device : &snug_host;
}

static snug_status make_shard_room(snug_index *index, int64_t new_rows) {
    if (new_rows > SNUG_MAX_BITS - index->rows)
        return SNUG_FAIL(SNUG_ERROR_SHAPE, "the index's number of rows would overflow");
    snug_shard *shards =
        snug_grow(index->shards, &index->shard_capacity, index->shard_count + 1, sizeof *shards);
    if (!shards) return SNUG_ERROR_MEMORY;
    index->shards = shards;
    return SNUG_OK;
}

static void add_shard(snug_index *index, const snug_tensor *rows, int64_t count) {
    index->shards[index->shard_count++] =
        (snug_shard){snug_tensor_retain(rows), index->rows, count};
    index->rows += count;
    index->has_device_rows |= rows->buffer->device != &snug_host;
}

/* ---- The index's own rows ---- */

/* The source is on the host, or with the target. */
static snug_status copy_rows(const snug_tensor *source, int64_t count, snug_tensor *target,
                             int64_t first) {
    const snug_convert_options options = {.run = {.device = target->buffer->device, .threads = 1}};
    snug_tensor *from = NULL, *to = NULL;
    snug_status status = snug_slice(source, 0, 0, count, 1, &from);
    if (status == SNUG_OK) status = snug_slice(target, 0, first, count, 1, &to);
    if (status == SNUG_OK) status = snug_convert_into(from, to, &options);
    snug_tensor_release(from);
    snug_tensor_release(to);
    return status;
}

static int64_t own_room(const snug_index *index) {
    return index->own ? index->own->layout.shape[0] : 0;
}

static snug_status resize_own(snug_index *index, int64_t room, snug_type type, snug_device *home) {
    snug_tensor *larger;
    SNUG_TRY(snug_tensor_new(home, type, 2, (int64_t[]){room, index->metric.dimensions}, &larger));
    if (index->own_count > 0) {
        SNUG_TRY(
            snug_hand_over(copy_rows(index->own, index->own_count, larger, 0), larger, &larger));
        snug_shard *last = &index->shards[index->shard_count - 1];
        snug_tensor_release(last->rows);
        last->rows = snug_tensor_retain(larger);
    }
    snug_tensor_release(index->own);
    index->own = larger;
    return SNUG_OK;
}

static snug_status make_own_room(snug_index *index, int64_t new_rows, snug_type type,
                                 snug_device *home) {
    SNUG_TRY(make_shard_room(index, new_rows));
    const int64_t needed = index->own_count + new_rows, room = own_room(index);
    if (needed <= room) return SNUG_OK;
    return resize_own(index, snug_max(needed, room + LEAST_ROOM + room / GROWTH_DIVISOR), type,
                      home);
}

/* Takes in rows that have been written after the own ones. */
static void add_own(snug_index *index, int64_t count) {
    if (index->own_count == 0) add_shard(index, index->own, 0);
    index->shards[index->shard_count - 1].row_count += count;
    index->own_count += count;
    index->rows += count;
}

/* `entered` is a new matrix on the host, which may become the own rows. */
static snug_status add_entered(snug_index *index, const snug_tensor *entered, snug_device *home) {
    const int64_t count = entered->layout.shape[0];
    if (count == 0) return SNUG_OK;
    if (index->own) {
        SNUG_TRY(make_own_room(index, count, entered->layout.type, home));
        SNUG_TRY(copy_rows(entered, count, index->own, index->own_count));
    } else {
        SNUG_TRY(make_shard_room(index, count));
        SNUG_TRY(snug_move(entered, home, &index->own));
    }
    add_own(index, count);
    return SNUG_OK;
}

/* ---- Appending ---- */

static snug_status append_poses(snug_index *index, const snug_tensor *rows) {
    snug_tensor *entered;
    SNUG_TRY(snug_enter_rows(&index->metric, rows, "row", snug_index_type(index, rows), &entered));
    const snug_status status = add_entered(index, entered, home_of(index, rows));
    snug_tensor_release(entered);
    return status;
}

static snug_status append_shard(snug_index *index, const snug_tensor *rows) {
    const int64_t count = rows->layout.shape[0];
    if (count == 0) return SNUG_OK;
    SNUG_TRY(make_shard_room(index, count));
    if (index->own_count > 0) {
        index->earlier_own_bytes += snug_tensor_bytes(index->own);
        snug_tensor_release(index->own);
        index->own = NULL;
        index->own_count = 0;
    }
    add_shard(index, rows, count);
    return SNUG_OK;
}

static void settle(snug_index *index, const snug_tensor *first) {
    index->type = snug_index_type(index, first);
    index->device = home_of(index, first);
}

snug_status snug_index_append(snug_index *index, const snug_tensor *rows) {
    SNUG_NEED(index);
    SNUG_NEED(rows);
    SNUG_TRY(snug_index_check_rows(index, rows, "new rows"));
    SNUG_TRY(snug_index_check_structure(index, snug_row_length(rows)));
    const int64_t first = index->rows;
    SNUG_TRY(
        (snug_metric_is_pose(index->metric.metric) ? append_poses : append_shard)(index, rows));
    index->metric.dimensions = snug_row_length(rows);
    settle(index, rows);
    snug_index_note_added(index, first);
    return SNUG_OK;
}

/* ---- One row ---- */

static bool takes_row_in_place(const snug_index *index) {
    return index->own && index->device == &snug_host && snug_is_f32_or_f64(index->type);
}

static snug_status insert_in_place(snug_index *index, const double *row) {
    SNUG_TRY(make_own_room(index, 1, index->type, index->device));
    const int64_t row_bytes = index->metric.dimensions * index->own->type->info.bits / 8;
    SNUG_TRY(snug_enter_row(&index->metric, row, "row", index->rows, index->type,
                            index->own->buffer->data + index->own_count * row_bytes));
    add_own(index, 1);
    return SNUG_OK;
}

static snug_status insert_by_copy(snug_index *index, const double *row) {
    snug_tensor *entered;
    SNUG_TRY(snug_enter_as_matrix(&index->metric, row, "row", index->rows,
                                  snug_index_type(index, NULL), &entered));
    const snug_status status = add_entered(index, entered, home_of(index, NULL));
    snug_tensor_release(entered);
    return status;
}

snug_status snug_index_insert(snug_index *index, const double *row, int64_t *number) {
    if (number) *number = -1;
    SNUG_NEED(index);
    SNUG_NEED(row);
    SNUG_TRY(snug_index_need_dimensions(index));
    SNUG_TRY((takes_row_in_place(index) ? insert_in_place : insert_by_copy)(index, row));
    settle(index, NULL);
    snug_index_note_added(index, index->rows - 1);
    if (number) *number = index->rows - 1;
    return SNUG_OK;
}

snug_status snug_index_reserve(snug_index *index, int64_t rows) {
    SNUG_NEED(index);
    if (rows < 0) return SNUG_FAIL(SNUG_ERROR_ARGUMENT, "cannot reserve %" PRId64 " rows", rows);
    SNUG_TRY(snug_index_need_dimensions(index));
    const int64_t room = rows - index->rows + index->own_count;
    if (room <= own_room(index)) return SNUG_OK;
    SNUG_TRY(resize_own(index, room, snug_index_type(index, NULL), home_of(index, NULL)));
    settle(index, NULL);
    return SNUG_OK;
}

snug_status snug_index_remove(snug_index *index, int64_t number) {
    SNUG_NEED(index);
    SNUG_TRY(snug_index_check_number(index, number));
    const int64_t old_bytes = index->removed_bytes;
    uint8_t *removed = snug_grow(index->removed, &index->removed_bytes, number / 8 + 1, 1);
    if (!removed) return SNUG_ERROR_MEMORY;
    memset(removed + old_bytes, 0, index->removed_bytes - old_bytes);
    index->removed = removed;
    removed[number / 8] |= 1 << number % 8;
    index->removed_count++;
    snug_index_note_removed(index, number);
    return SNUG_OK;
}
