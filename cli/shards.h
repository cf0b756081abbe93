/* The tensors of a search's rows, numbered as one, and opened only where and while they are used.
 */
#ifndef CLI_SHARDS_H
#define CLI_SHARDS_H

#include "measure.h"

typedef struct row_range {
    int64_t first, end;
} row_range;

typedef struct shard {
    row_range rows;
    int64_t row_bytes;   /* that a row takes in its file */
    snug_tensor *tensor; /* NULL unless it is open */
} shard;

typedef struct shard_list {
    const invocation *call;
    word_list words;
    const measure *how;
    snug_metric metric;
    snug_structure structure;
    int64_t allowed_bytes; /* to the whole process */
    /* From survey_shards: */
    shard *shards;
    int64_t row_count, dimensions;
    snug_type pose_type;
} shard_list;

/* Bad usage if no index can have the list's metric and settings. */
outcome check_measure(const shard_list *list);
/* The whole team calls this. Each rank opens some of the files, and all learn their shapes. */
outcome survey_shards(shard_list *list);
/* Does nothing if it is open. */
outcome open_shard(const shard_list *list, int position);
void close_shard(const shard_list *list, int position);
/* Also after a failure. */
void release_shards(const shard_list *list);

/* An empty index that treats any of the rows as an index of them all would. */
outcome new_index_for(const shard_list *list, snug_index **index);

/* For rows or queries that `word` names. The second is as check, with a hint about layouts. */
void warn_of_codes(const shard_list *list, const snug_tensor *input, const char *word);
outcome check_rows(snug_status status, const shard_list *list, const char *word);

#endif
