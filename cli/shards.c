#include "shards.h"

#include "team.h"
#include "weights.h"

#include <inttypes.h>
#include <stdlib.h>

enum { KEPT_SHARE = 4 }; /* files stay open after the survey in one part in so many of the memory */

/* What the ranks tell each other of a file. All are i64, to be added to the others' zeros. */
typedef struct facts {
    int64_t rows, dimensions, row_bytes, fits_f32;
} facts;

void warn_of_codes(const shard_list *list, const snug_tensor *input, const char *word) {
    if (list->metric != SNUG_HAMMING || !snug_tensor_mapping(input)) return;
    say("warning: %s has a mapping, but hamming compares stored codes, not values", word);
}

/* Rows of the wrong length may be a trajectory that was read as a table. */
outcome check_rows(snug_status status, const shard_list *list, const char *word) {
    const outcome result = check(status, word);
    const bool is_text = is_table(word) || has_extension(word, ".txt");
    if (status == SNUG_ERROR_SHAPE && is_text && !list->call->reading.trajectory &&
        snug_metric_dimensions(list->metric) > 0) {
        say("if it is a trajectory, add --trajectory tum, kitti or euroc");
    }
    return result;
}

outcome new_index_for(const shard_list *list, snug_index **index) {
    const snug_index_options options = {.metric = list->metric,
                                        .structure = list->structure,
                                        .type = list->pose_type,
                                        .dimensions = list->dimensions};
    return new_index(list->how, options, index);
}

outcome check_measure(const shard_list *list) {
    snug_index *index;
    TRY(new_index_for(list, &index));
    snug_index_release(index);
    return SUCCESS;
}

/* ---- One file ------------------------------------------------------------------------------ */

static bool fits_f32(const snug_tensor *tensor) {
    const snug_mapping *mapping = snug_tensor_mapping(tensor);
    const snug_type_info *type = snug_type_describe(snug_tensor_layout(tensor)->type);
    if (mapping) return mapping->type == SNUG_F32;
    if (type->kind == SNUG_KIND_FLOAT) return type->bits <= 32;
    return type->kind == SNUG_KIND_BLOCK || type->highest < 0x1p24;
}

static facts facts_of(const snug_tensor *tensor) {
    const snug_layout *layout = snug_tensor_layout(tensor);
    facts known = {.rows = layout->shape[0], .dimensions = 1, .fits_f32 = fits_f32(tensor)};
    for (int axis = 1; axis < layout->rank; axis++) known.dimensions *= layout->shape[axis];
    /* The rows may be one field of wider records. */
    const int64_t stride_bytes = llabs(layout->strides_bits[0]) / 8;
    const int64_t own_bytes = known.rows ? snug_tensor_bytes(tensor) / known.rows : 0;
    known.row_bytes = 1 + (own_bytes > stride_bytes ? own_bytes : stride_bytes);
    return known;
}

/* In a vector of blocks, rows could not be parted where they lie. */
static snug_status decode_if_uncuttable(snug_tensor **tensor) {
    snug_tensor *stored = *tensor;
    const snug_layout *layout = snug_tensor_layout(stored);
    if (layout->rank != 1 || snug_type_describe(layout->type)->block_length == 1) return SNUG_OK;
    const snug_status status = snug_convert(stored, SNUG_F32, NULL, tensor);
    snug_tensor_release(stored);
    return status;
}

/* Whether an index would take rows of this shape and type, without reading any. */
static outcome check_form(const shard_list *list, const snug_tensor *tensor, const char *word) {
    snug_index *index;
    TRY(new_index_for(list, &index));
    snug_tensor *none = NULL;
    snug_status status = snug_slice(tensor, 0, 0, 0, 1, &none);
    if (status == SNUG_OK) status = snug_index_append(index, none);
    if (status != SNUG_OK) status = snug_index_append(index, tensor); /* to report its true shape */
    snug_tensor_release(none);
    snug_index_release(index);
    return check_rows(status, list, word);
}

static outcome load_shard(const shard_list *list, int position, bool is_quiet) {
    const char *word = list->words.words[position];
    snug_tensor **tensor = &list->shards[position].tensor;
    invocation call = *list->call;
    call.is_quiet = is_quiet;
    call.reading.defer_checks = true;
    TRY(load_usual_tensor(word, usual_tensor(list->metric), &call, tensor));
    if (!is_quiet) warn_of_codes(list, *tensor, word);
    TRY(check(decode_if_uncuttable(tensor), word));
    snug_tensor_drop_pages(*tensor); /* those around its header */
    return check_form(list, *tensor, word);
}

outcome open_shard(const shard_list *list, int position) {
    const shard *wanted = &list->shards[position];
    if (!wanted->tensor) TRY(load_shard(list, position, true));
    const facts known = facts_of(wanted->tensor);
    const int64_t rows = wanted->rows.end - wanted->rows.first;
    if (known.rows == rows && known.dimensions == list->dimensions) return SUCCESS;
    return FAIL("%s is %" PRId64 "x%" PRId64 ", but was %" PRId64 "x%" PRId64 " when first opened: "
                "it has changed, or is not the same file on every machine",
                list->words.words[position], known.rows, known.dimensions, rows, list->dimensions);
}

void close_shard(const shard_list *list, int position) {
    snug_tensor_release(list->shards[position].tensor);
    list->shards[position].tensor = NULL;
}

void release_shards(const shard_list *list) {
    for (int i = 0; list->shards && i < list->words.count; i++) close_shard(list, i);
    free(list->shards);
}

/* ---- The survey ---------------------------------------------------------------------------- */

/* A rank opens the files that it would search if all were equally long. The lowest rank to open a
 * file speaks for it. */
static outcome open_likely_files(const shard_list *list, facts *known) {
    const int64_t files = list->words.count, rank = team_rank(), ranks = team_size();
    const int first = (int)(rank * files / ranks);
    int64_t room = list->allowed_bytes / KEPT_SHARE;
    for (int i = first; i * ranks < (rank + 1) * files; i++) {
        const bool speaks = i * ranks / files == rank;
        TRY(load_shard(list, i, !speaks));
        const snug_tensor *tensor = list->shards[i].tensor;
        if (speaks) known[i] = facts_of(tensor);
        if (room >= 0) room -= snug_buffer_bytes(snug_tensor_buffer(tensor));
        if (room < 0 && i > first) close_shard(list, i);
    }
    return SUCCESS;
}

static outcome number_rows(shard_list *list, const facts *known) {
    const char *const *words = list->words.words;
    for (int i = 0; i < list->words.count; i++) {
        if (known[i].dimensions != known[0].dimensions) {
            return FAIL("%s: its rows have %" PRId64 " dimensions, but those of %s have %" PRId64,
                        words[i], known[i].dimensions, words[0], known[0].dimensions);
        }
        list->shards[i].rows.first = list->row_count;
        if (__builtin_add_overflow(list->row_count, known[i].rows, &list->row_count)) {
            return FAIL("%s: the number of rows would overflow", words[i]);
        }
        list->shards[i].rows.end = list->row_count;
        list->shards[i].row_bytes = known[i].row_bytes;
    }
    list->dimensions = known[0].dimensions;
    if (compares_poses(list->metric)) list->pose_type = known[0].fits_f32 ? SNUG_F32 : SNUG_F64;
    return SUCCESS;
}

outcome survey_shards(shard_list *list) {
    const int files = list->words.count;
    list->shards = calloc(files, sizeof *list->shards);
    facts *known = calloc(files, sizeof *known);
    outcome result = list->shards && known ? open_likely_files(list, known) : FAIL("out of memory");
    const int values = files * (int)(sizeof *known / sizeof(int64_t));
    if (result == SUCCESS) result = team_add((int64_t *)known, values);
    if (result == SUCCESS) result = number_rows(list, known);
    free(known);
    return result;
}
