/* How much memory a process may use. */
#ifndef CLI_ALLOWANCE_H
#define CLI_ALLOWANCE_H

#include <stdint.h>

/* In bytes: its equal share, among `sharers`, of what the machine has free and of its control
 * groups' limits, but no more than its own ulimits. /proc and /sys lie under `root`, usually "". */
int64_t memory_allowance(const char *root, int sharers);

#endif
