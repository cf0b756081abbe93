/* Gives the ranks on one machine different GPUs. */
#ifndef CLI_OWN_DEVICE_H
#define CLI_OWN_DEVICE_H

#include "snug/snug.h"

/* Replaces the device that a process would take by the one `steps` further on among those of its
 * kind, starting again after the last. */
snug_status move_to_own_device(int steps, snug_device **device);

#endif
