/* Which PLY element and properties each member of a save becomes. */
#ifndef SNUG_IO_PLY_PLAN_H
#define SNUG_IO_PLY_PLAN_H

#include "io/ply.h"
#include "io/save.h"

/* One member's share of every record of an element. */
typedef struct {
    int64_t member;
    int64_t lengths; /* the member that has the length of each list, or -1 */
    int element;
    int64_t width;         /* numbers in a record, unless there are lengths */
    snug_type held, type;  /* the member's and the file's, which differ only for 64-bit faces */
    snug_type length_type; /* SNUG_NO_TYPE unless it is a list */
} snug_ply_share;

typedef struct {
    char name[SNUG_PLY_NAME_BYTES];
    int64_t records;
    snug_draft declarations;
} snug_ply_planned_element;

typedef struct {
    snug_ply_planned_element elements[SNUG_PLY_MAX_ELEMENTS]; /* the vertices are first */
    int element_count;
    snug_ply_share *shares; /* in the order of their elements */
    int64_t share_count;
} snug_ply_plan;

/* Call snug_ply_plan_close afterwards, whether or not this succeeds. */
snug_status snug_ply_make_plan(snug_saving *saving, snug_ply_plan *plan);
void snug_ply_plan_close(snug_ply_plan *plan);

#endif
