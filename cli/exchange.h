/* How a team divides the rows, and passes on what it found. */
#ifndef CLI_EXCHANGE_H
#define CLI_EXCHANGE_H

#include "merge.h"
#include "shards.h"

/* This rank's rows, or queries. The shares follow one another, and differ by at most one. */
row_range share_of(int64_t rows);

/* Results must have one shape, which ranks whose files or arguments differ would not give. */
outcome check_alike(const neighbours *found);

/* Merges every rank's neighbours into the leader's. No rank holds more than three sets at once. */
outcome gather_neighbours(neighbours *found, snug_metric metric);
/* Follows that: gives every rank the leader's indices. */
outcome broadcast_indices(const neighbours *found);

#endif
