/* GPUs as devices. Any tensor that these are given may lie on the host. */
#ifndef SNUG_GPU_GPU_H
#define SNUG_GPU_GPU_H

#include "core/backend.h"

extern const snug_backend snug_gpu_backend;

snug_status snug_gpu_transfer(const snug_transfer *transfer, const snug_run *run,
                              snug_tally *tally);
snug_status snug_gpu_find_ranges(const snug_tensor *source, const snug_tensor *grouped,
                                 const snug_run *run, double *lows, double *highs);
snug_status snug_gpu_evaluate(const snug_evaluation *evaluation, const snug_run *run,
                              snug_tally *tally);
snug_status snug_gpu_fold(const snug_folding *folding, const snug_run *run, snug_tally *tally);
snug_status snug_gpu_select(const snug_selection *selection, const snug_run *run,
                            snug_tally *tally);
snug_status snug_gpu_which(const snug_tensor *mask, const snug_run *run, snug_tensor **positions);
snug_status snug_gpu_multiply(const snug_multiplication *multiplication, const snug_run *run,
                              snug_tally *tally);
snug_status snug_gpu_transform(const snug_transformation *job, const snug_run *run,
                               snug_tally *tally);
snug_status snug_gpu_search(const snug_search *search, const snug_run *run, snug_found *found);

#endif
