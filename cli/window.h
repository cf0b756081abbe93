/* Consecutive rows of a list of shards, few enough to be in memory together. */
#ifndef CLI_WINDOW_H
#define CLI_WINDOW_H

#include "shards.h"

/* The window that starts the rows that are `left`: all of them if they fit. */
row_range first_window(const shard_list *list, row_range left);

/* Starts reading a window from the disk. */
outcome read_ahead(const shard_list *list, row_range window);
/* Appends a window's rows to an index. */
outcome fill_index(const shard_list *list, row_range window, snug_index *index);
/* Gives back a window's pages, and closes the files that have no rows after it. */
outcome drop_window(const shard_list *list, row_range window);

#endif
