/* The directions in which the rows vary most, found from a sample by subspace iteration. A basis is
 * a matrix of orthonormal rows, roughly the most important first. */
#ifndef SNUG_CPU_PRUNE_BASIS_H
#define SNUG_CPU_PRUNE_BASIS_H

#include "cpu/prune/frame.h"

/* Starts from the first rows of the sample. */
snug_status snug_basis_start(snug_matrix basis, const snug_frame *frame, const snug_search *search);

/* One step towards the principal components of about `sample` rows of the sample. */
snug_status snug_basis_improve(snug_matrix basis, const snug_frame *frame,
                               const snug_search *search, int64_t sample, const snug_run *run);

/* Mixes the basis's first rows into those of `mixed`, W, in two blocks: `head` rows and the others.
 * A block of m rows mixes m - 1. Each of them then sees a like share of the variance, so that bytes
 * lose little, and W W' is near P, whose blocks are I - 1/m.
 *
 * *defect bounds the 2-norm of W - U, for a U with U U' = P exactly. It is measured on W as stored,
 * so no bound rests on how well the basis was made. */
snug_status snug_basis_mix(snug_matrix basis, int64_t head, snug_panels mixed, double *defect);

#endif
