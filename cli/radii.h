/* A query that has k neighbours somewhere needs no row that is farther than the last of them. Radii
 * are a vector of f64 on the host, with one such distance for each query. */
#ifndef CLI_RADII_H
#define CLI_RADII_H

#include "neighbours.h"
#include "shards.h"

/* Brings the radii in to the neighbours found. If they are NULL, it makes them. */
outcome tighten_radii(const neighbours *found, snug_metric metric, snug_tensor **radii);

/* New radii for all the queries, from each rank's neighbours of its `own`. Every rank calls it. */
outcome share_radii(const neighbours *found, row_range own, snug_metric metric,
                    snug_tensor **radii);

#endif
