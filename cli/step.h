/* The search of one window, whose index numbers its rows from 0. */
#ifndef CLI_STEP_H
#define CLI_STEP_H

#include "sweep.h"

/* The caller sets the fields up to `to`, and zeroes the rest. */
typedef struct step {
    const shard_list *list;
    row_range window;
    double from, to; /* its part of the progress */
    snug_index *index;
    snug_tensor *mask, *candidates;
    neighbours found;
} step;

/* Leaves the neighbours in `found`, on the host and numbered across the list. It looks no farther
 * than the radii. In a first window they are NULL, and a team may then make them. */
outcome search_window(const question *asked, snug_tensor **radii, step *now);
/* Releases all but the neighbours. */
void release_step(const step *done);

#endif
