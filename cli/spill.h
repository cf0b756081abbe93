/* A save needs all its tensors at once. Those that are not mapped, such as inflated .npz members,
 * are moved to unlinked files and mapped from there, so that they do not add up in memory. */
#ifndef CLI_SPILL_H
#define CLI_SPILL_H

#include "message.h"

/* Replaces the members' tensors with mapped copies, kept beside the file `neighbour`. */
outcome spill(snug_member *members, int64_t count, const char *neighbour, snug_run run);

#endif
