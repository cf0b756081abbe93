/* The result of a search, and the two ways to put it out. */
#ifndef CLI_NEIGHBOURS_H
#define CLI_NEIGHBOURS_H

#include "message.h"

typedef struct neighbours {
    snug_tensor *starts; /* from a search within a radius; NULL for the k nearest */
    snug_tensor *indices, *distances;
} neighbours;

int64_t query_count(const neighbours *found);
/* How many neighbours a query has, without padding, and where they start. */
int64_t neighbours_of(const neighbours *found, int64_t query, int64_t *first);

/* A line for each neighbour, and none for padding. It stops at a failed write. */
void print_neighbours(const neighbours *found);
/* Warns of queries with fewer neighbours than `expected`, or with none. */
void warn_of_shortfall(const neighbours *found, int64_t expected);
outcome save_neighbours(const neighbours *found, const char *path, snug_run run);
void release_neighbours(const neighbours *found);

#endif
