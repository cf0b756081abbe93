/* What the files of the index share. */
#ifndef SNUG_SEARCH_INDEX_H
#define SNUG_SEARCH_INDEX_H

#include "core/search.h"

struct snug_index {
    snug_pose_metric metric; /* of any kind; its dimensions may be -1, and it owns its arrays */
    snug_structure structure;
    int64_t rows;
    snug_shard *shards;
    int64_t shard_count, shard_capacity;

    /* The rows that the index holds itself. The type and the device are unset until some call
     * settles them. Once it has a row, `own` is the last shard, and it has room for more. */
    snug_type type;
    snug_device *device;
    snug_tensor *own;
    int64_t own_count;
    int64_t earlier_own_bytes; /* in shards that a caller's tensor has followed */

    uint8_t *removed; /* a bit for each row, as far as it reaches */
    int64_t removed_bytes, removed_count;
    bool has_device_rows;

    /* Searches that run at once may change these. */
    snug_tree *_Atomic tree;
    _Atomic int64_t scanning_cost;
    snug_sketches *_Atomic sketches;
    _Atomic int64_t unpruned_cost;
    _Atomic int64_t judged_rows; /* how many there were when a summary was last tried */
    atomic_bool is_building;
};

/* ---- metrics.c ---- */

/* Checks the options, and fills in the index's metric. `first` is its first tensor, or NULL. */
snug_status snug_index_take_metric(snug_index *index, const snug_index_options *options,
                                   const snug_tensor *first);

/* The metric of one search. */
snug_status snug_index_directed(const snug_index *index, snug_direction direction,
                                snug_pose_metric *metric);

/* ---- index.c ---- */

/* The values in a row, with the axes after the first flattened. */
int64_t snug_row_length(const snug_tensor *rows);

/* Whether the index can take these as rows or as queries. `role` names them in a message. */
snug_status snug_index_check_rows(const snug_index *index, const snug_tensor *rows,
                                  const char *role);

/* Fails unless the index has this row. */
snug_status snug_index_check_number(const snug_index *index, int64_t number);

/* Fails unless the index knows how long a row is. */
snug_status snug_index_need_dimensions(const snug_index *index);

/* The type of the index's own rows, were it settled by this tensor, or by none. */
snug_type snug_index_type(const snug_index *index, const snug_tensor *first);

/* ---- entry.c. `role` and `number` name a row in a message. ---- */

/* Stores a row as f32 or f64. A pose is checked, and its quaternion normalised. */
snug_status snug_enter_row(const snug_pose_metric *metric, const double *row, const char *role,
                           int64_t number, snug_type type, void *stored);

/* The same for each row of a tensor, into a new matrix on the host. */
snug_status snug_enter_rows(const snug_pose_metric *metric, const snug_tensor *rows,
                            const char *role, snug_type type, snug_tensor **stored);

/* One row, in any type, as a new matrix on the host. */
snug_status snug_enter_as_matrix(const snug_pose_metric *metric, const double *row,
                                 const char *role, int64_t number, snug_type type,
                                 snug_tensor **stored);

/* ---- structure.c ---- */

/* Whether the structure that was asked for can serve rows this long. */
snug_status snug_index_check_structure(const snug_index *index, int64_t dimensions);

/* After a change: the rows from `first` on are new, or this one is gone. */
void snug_index_note_added(snug_index *index, int64_t first);
void snug_index_note_removed(snug_index *index, int64_t number);
void snug_index_drop_tree(snug_index *index);
int64_t snug_index_tree_bytes(const snug_index *index);

/* Gives a search the tree, if it can use one and there is one or should be. Building it takes the
 * settled run's progress from 0 to *progress. */
snug_status snug_index_offer_tree(const snug_index *index, snug_search *search, const snug_run *run,
                                  double *progress);

/* ---- summary.c. Each does for the summary what structure.c does for the tree. ---- */

bool snug_summary_serves(int metric);
snug_status snug_index_prepare_summary(snug_index *index, const snug_run *run);
void snug_index_extend_summary(snug_index *index, int64_t first);
void snug_index_drop_summary(snug_index *index);
int64_t snug_index_summary_bytes(const snug_index *index);
/* The search has its packing and its mask. */
snug_status snug_index_offer_summary(const snug_index *index, snug_search *search,
                                     const snug_run *run, double *progress);

/* ---- request.c ---- */

/* Checks the options, and sets from them the search's metric and its count of rows. */
snug_status snug_index_aim(const snug_index *index, const snug_search_options *options,
                           snug_search *search);

#endif
