/* Distances between rows. `metric` is "l2", "sqeuclidean" or "l1", and `has_gaps` says whether a
 * difference may be NaN. */
#ifndef SNUG_R_DISTANCE_H
#define SNUG_R_DISTANCE_H

#include "call.h"

/* The lower triangle, by columns, as a "dist" object holds it. */
SEXP distances_within(SEXP object, SEXP metric, SEXP has_gaps);
/* A matrix with a row for each row of the first, and a column for each row of the second. */
SEXP distances_between(SEXP first_object, SEXP second_object, SEXP metric, SEXP has_gaps);

#endif
