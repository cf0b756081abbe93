#include "own_device.h"

#include <string.h>

/* OpenCL lists CPUs and several makers' GPUs together, so there the model must be the same. */
static bool is_alike(const snug_device_info *a, const snug_device_info *b) {
    const size_t family = strcspn(a->name, ":") + 1;
    if (!b->available || strncmp(a->name, b->name, family) != 0) return false;
    return strncmp(a->name, "cuda:", family) == 0 || strcmp(a->description, b->description) == 0;
}

snug_status move_to_own_device(int steps, snug_device **device) {
    const snug_device_info *usual = snug_device_describe(*device), *own = usual;
    if (steps == 0 || !strchr(usual->name, ':')) return SNUG_OK;
    int position = 0;
    while (strcmp(snug_device_list(position)->name, usual->name) != 0) position++;
    while (steps > 0) {
        position = snug_device_list(position + 1) ? position + 1 : 0;
        own = snug_device_list(position);
        steps -= is_alike(usual, own);
    }
    return snug_device_find(own->name, device);
}
