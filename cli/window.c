#include "window.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Rows take up to half the memory. The rest is for the queries, the results and the program. */
static const double rows_share = 0.5;
/* Nothing is searched until the first window has been read, and longer ones gain nothing. */
static const double most_streamed_bytes = 0x1p29;
static const double least_streamed_bytes = 0x1p10;

enum { MOST_TREE_DIMENSIONS = 16, TREE_ROW_BYTES = 32 };

static int64_t least(int64_t a, int64_t b) { return a < b ? a : b; }

/* The part of the rows that lies in a shard, in the shard's own numbers. It may be empty. */
static row_range part_in(const shard *part, row_range rows) {
    const int64_t first = rows.first > part->rows.first ? rows.first : part->rows.first;
    return (row_range){first - part->rows.first,
                       least(rows.end, part->rows.end) - part->rows.first};
}

/* ---- Sizes --------------------------------------------------------------------------------- */

/* What an index may add for a row: a copy of a pose, a place in a tree or a summary. */
static double index_bytes(const shard_list *list, const shard *part) {
    const double wide_bytes = (double)list->dimensions * sizeof(double);
    const double copies = compares_poses(list->metric) ? 3 * wide_bytes : 0; /* as it grows */
    const bool may_have_tree =
        list->structure == SNUG_STRUCTURE_TREE || list->dimensions <= MOST_TREE_DIMENSIONS;
    if (!may_have_tree) return copies + (double)part->row_bytes / 2;
    return copies + 2 * wide_bytes + TREE_ROW_BYTES;
}

/* Where the first rows end that fit in `room`, if each is held `times` over. */
static int64_t end_of_fitting(const shard_list *list, row_range rows, double room, int times) {
    for (int i = 0; i < list->words.count; i++) {
        const shard *part = &list->shards[i];
        const row_range own = part_in(part, rows);
        if (own.end <= own.first) continue;
        const double each = times * (double)part->row_bytes + index_bytes(list, part);
        const double bytes = each * (double)(own.end - own.first);
        if (bytes > room) return part->rows.first + own.first + (int64_t)(room / each);
        room -= bytes;
    }
    return rows.end;
}

row_range first_window(const shard_list *list, row_range left) {
    const double room = fmax(rows_share * (double)list->allowed_bytes, least_streamed_bytes);
    if (end_of_fitting(list, left, room, 1) == left.end) return left;
    /* The next window is read while this one is searched. */
    const int64_t end = end_of_fitting(list, left, fmin(room, most_streamed_bytes), 2);
    return (row_range){left.first, end > left.first ? end : left.first + 1};
}

/* ---- Pieces -------------------------------------------------------------------------------- */

/* The rows of one shard that are in a window. */
typedef struct piece {
    const shard_list *list;
    int position;
    row_range rows; /* in the shard's own numbers */
    snug_tensor *view;
} piece;

static outcome for_each_piece(const shard_list *list, row_range window,
                              outcome (*act)(const piece *, void *), void *context) {
    for (int i = 0; i < list->words.count; i++) {
        piece each = {list, i, part_in(&list->shards[i], window), NULL};
        const int64_t count = each.rows.end - each.rows.first;
        if (count <= 0) continue;
        TRY(open_shard(list, i));
        TRY(check(snug_slice(list->shards[i].tensor, 0, each.rows.first, count, 1, &each.view),
                  NULL));
        const outcome result = act(&each, context);
        snug_tensor_release(each.view);
        TRY(result);
    }
    return SUCCESS;
}

static outcome request_piece(const piece *next, void *unused) {
    (void)unused;
    snug_tensor_read_ahead(next->view);
    return SUCCESS;
}

/* An index counts a bad pose's row from the start of the piece, and a user from that of the file.
 */
static outcome append_piece(const piece *next, void *index) {
    static const char row[] = "row ";
    const char *word = next->list->words.words[next->position];
    TRY(check(snug_tensor_check_file(next->view), word));
    const snug_status status = snug_index_append(index, next->view);
    if (status != SNUG_ERROR_VALUE || strncmp(snug_error(), row, strlen(row)) != 0) {
        return check(status, word);
    }
    char *fault;
    const int64_t number = strtoll(snug_error() + strlen(row), &fault, 10);
    return FAIL("%s: row %" PRId64 "%s", word, next->rows.first + number, fault);
}

static outcome drop_piece(const piece *done, void *unused) {
    (void)unused;
    const row_range all = done->list->shards[done->position].rows;
    snug_tensor_drop_pages(done->view);
    if (all.first + done->rows.end == all.end) close_shard(done->list, done->position);
    return SUCCESS;
}

outcome read_ahead(const shard_list *list, row_range window) {
    return for_each_piece(list, window, request_piece, NULL);
}

outcome fill_index(const shard_list *list, row_range window, snug_index *index) {
    return for_each_piece(list, window, append_piece, index);
}

outcome drop_window(const shard_list *list, row_range window) {
    return for_each_piece(list, window, drop_piece, NULL);
}
