/* The inner loops of pose search, and of the tree. */
#ifndef SNUG_CPU_TREE_KERNELS_H
#define SNUG_CPU_TREE_KERNELS_H

#include "core/backend.h"

typedef struct snug_leaf snug_leaf;     /* cpu/tree/leaf.h */
typedef struct snug_probe snug_probe;   /* cpu/tree/chart.h */
typedef struct snug_seeker snug_seeker; /* cpu/tree/seeker.h */

typedef struct {
    /* snug_pose_key, which is quick only where it is compiled with fused multiply-adds. */
    double (*key)(const snug_search *search, const double *query, const double *row);
    /* A bit for each of the leaf's rows that may be within `reach` of the probe. */
    uint64_t (*screen)(const snug_probe *probe, const snug_leaf *leaf, float reach);
    /* Shows the seeker every row of its tree that may be a result. */
    void (*walk)(snug_seeker *seeker);
} snug_pose_kernels;

#endif
