/* The CPU as a device. */
#ifndef SNUG_CPU_CPU_H
#define SNUG_CPU_CPU_H

#include "core/backend.h"

extern const snug_backend snug_cpu_backend;
const snug_device_info *snug_cpu_describe(void);
/* The second-level cache that one thread can count on. */
int64_t snug_cpu_l2_bytes(void);

/* Elements `from` up to `to` of a transfer, on the calling thread. It adds to the tally. */
void snug_transfer_range(const snug_transfer *transfer, int64_t from, int64_t to,
                         snug_tally *tally);

snug_status snug_cpu_transfer(const snug_transfer *transfer, const snug_run *run,
                              snug_tally *tally);
snug_status snug_cpu_find_ranges(const snug_tensor *source, const snug_tensor *grouped,
                                 const snug_run *run, double *lows, double *highs);
snug_status snug_cpu_evaluate(const snug_evaluation *evaluation, const snug_run *run,
                              snug_tally *tally);
snug_status snug_cpu_fold(const snug_folding *folding, const snug_run *run, snug_tally *tally);
snug_status snug_cpu_select(const snug_selection *selection, const snug_run *run,
                            snug_tally *tally);
snug_status snug_cpu_which(const snug_tensor *mask, const snug_run *run, snug_tensor **positions);
snug_status snug_cpu_multiply(const snug_multiplication *multiplication, const snug_run *run,
                              snug_tally *tally);
snug_status snug_cpu_transform(const snug_transformation *job, const snug_run *run,
                               snug_tally *tally);
snug_status snug_cpu_search(const snug_search *search, const snug_run *run, snug_found *found);

#endif
