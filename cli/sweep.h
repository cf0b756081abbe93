/* Searches a range of rows in one pass, a window at a time, with every query meeting each window.
 */
#ifndef CLI_SWEEP_H
#define CLI_SWEEP_H

#include "neighbours.h"
#include "shards.h"

typedef struct question {
    const snug_tensor *queries;
    int64_t query_count; /* -1 if they are not as long as the rows */
    int64_t k;           /* 0: every row within the radius */
    double radius;
    /* Each of these may be NULL. Rows are numbered across the whole list. */
    const snug_tensor *mask;       /* a vector */
    const snug_tensor *candidates; /* dense i64 on the host: the only rows that each query meets */
    int64_t *allowed_rows;         /* grows by the rows that the mask allows */
} question;

/* The neighbours are on the host. The caller releases them, even after a failure. Every rank
 * sweeps at once, and may leave out rows that cannot be among the team's nearest. */
outcome sweep(const shard_list *list, row_range rows, const question *asked, neighbours *found);

#endif
