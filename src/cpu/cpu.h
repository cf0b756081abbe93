/* The CPU as a device. */
#ifndef SNUG_CPU_CPU_H
#define SNUG_CPU_CPU_H

#include "core/backend.h"

extern const snug_backend snug_cpu_backend;
const snug_device_info *snug_cpu_describe(void);
/* The second-level cache that one thread can count on. */
int64_t snug_cpu_l2_bytes(void);

snug_status snug_cpu_transfer(const snug_transfer *transfer, const snug_run *run,
                              snug_tally *tally);
snug_status snug_cpu_find_ranges(const snug_tensor *source, const snug_tensor *grouped,
                                 const snug_run *run, double *lows, double *highs);
snug_status snug_cpu_search(const snug_search *search, const snug_run *run);

#endif
