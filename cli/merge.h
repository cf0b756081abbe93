/* Joins the neighbours found in separate rows, be they a process's windows or a team's shares. */
#ifndef CLI_MERGE_H
#define CLI_MERGE_H

#include "neighbours.h"

/* `places` is how many each query has or, in a search within a radius, how many all have. */
typedef struct extent {
    int64_t is_within, queries, places;
} extent;

extent extent_of(const neighbours *found);
/* After a failure too, the caller releases them. */
outcome new_neighbours(extent size, neighbours *made);

/* Copies the k nearest of some queries to their place among those of all. */
void place_neighbours(const neighbours *some, int64_t first_query, const neighbours *all);

/* Leaves in `found` what one search of both sets of rows would give. They are on the host, answer
 * the same question and number the rows alike. */
outcome merge_neighbours(neighbours *found, const neighbours *more, snug_metric metric);

#endif
