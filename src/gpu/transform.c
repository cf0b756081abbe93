/* Batched geometry. Tensors on the host are sent a slice of their first axis at a time. */
#include "gpu/gpu.h"

#include "core/error.h"
#include "core/transformation.h"
#include "gpu/kernels/write_form.h"
#include "gpu/launch.h"

#include <stdlib.h>

enum { CHAIN_TENSORS = SNUG_STEP_OPERANDS + 1, MOST_TENSORS = SNUG_MOST_CHAINS * CHAIN_TENSORS };

static const snug_tensor **tensor_of(snug_transformation *job, int number) {
    snug_step_chain *chain = &job->chains[number / CHAIN_TENSORS];
    const int place = number % CHAIN_TENSORS;
    return place < SNUG_STEP_OPERANDS ? &chain->operands[place] : &chain->target;
}

static bool is_on_host(const snug_tensor *tensor) {
    return tensor && tensor->buffer->device == &snug_host;
}

/* ---- The kernel ---- */

typedef void (*definer)(snug_launch *launch, const char *name, const snug_tensor *tensor);

/* Defines NAME, NAME_ROWS and NAME_COLUMNS. */
static void launch_items(snug_launch *launch, const char *name, const snug_tensor *tensor, int rank,
                         definer define) {
    const snug_item_shape shape = snug_item_shape_of(tensor, rank);
    define(launch, name, tensor);
    snug_launch_source(launch, "#define %s_ROWS ", name);
    snug_launch_put_option(launch, shape.rows);
    snug_launch_source(launch, "\n#define %s_COLUMNS ", name);
    snug_launch_put_option(launch, shape.columns);
    snug_launch_source(launch, "\n");
}

static int packed_steps(const snug_step_chain *chain) {
    return chain->steps[0] | chain->steps[1] << 8 | chain->steps[2] << 16;
}

/* A dry run brings nothing back. */
static void launch_dry_target(snug_launch *launch, const char *name, const snug_tensor *tensor) {
    snug_launch_target(launch, name, tensor);
    snug_tensor_release(launch->device_target);
    launch->host_target = launch->device_target = NULL;
}

/* A second chain is of normals, under the first one's matrices. */
static snug_status launch_chains(snug_gpu *gpu, const snug_transformation *job,
                                 const snug_step_chain *chain, const snug_step_chain *normals,
                                 snug_tally *tally) {
    const definer define_target = job->dry_run ? launch_dry_target : snug_launch_target;
    snug_launch launch;
    snug_launch_begin(&launch, gpu, "gpu/kernels/transform.cl", "transform",
                      (chain->target ? chain->target : chain->operands[0])->count);
    snug_launch_source(&launch, "#define IN_F64 %d\n", job->compute == SNUG_F64);
    launch_items(&launch, "FIRST", chain->operands[0], job->rank, snug_launch_operand);
    launch_items(&launch, "SECOND", chain->operands[1], job->rank, snug_launch_operand);
    launch_items(&launch, "THIRD", chain->operands[2], job->rank, snug_launch_operand);
    launch_items(&launch, "TARGET", chain->target, job->rank, define_target);
    launch_items(&launch, "NORMALS", normals->operands[1], job->rank, snug_launch_operand);
    launch_items(&launch, "NORMAL_TARGET", normals->target, job->rank, define_target);
    snug_launch_option(&launch, "STEPS", packed_steps(chain));
    snug_launch_option(&launch, "NORMAL_STEPS", packed_steps(normals));
    snug_launch_option(&launch, "HOW", WRITE_RAGGED | (job->dry_run ? WRITE_DRY : 0));
    snug_launch_number(&launch, "COUNT", job->count);
    return snug_launch_run(&launch, snug_gpu_groups(gpu, job->count),
                           job->tally_is_unread ? NULL : tally);
}

/* One launch brings back at most one target. */
static snug_status launch_job(snug_gpu *gpu, const snug_transformation *job, snug_tally *tally) {
    const snug_step_chain *chains = job->chains, none = {0};
    if (!is_on_host(chains[0].target) || !is_on_host(chains[1].target))
        return launch_chains(gpu, job, &chains[0], &chains[1], tally);
    SNUG_TRY(launch_chains(gpu, job, &chains[0], &none, tally));
    return launch_chains(gpu, job, &chains[1], &none, tally);
}

/* ---- Slices ---- */

/* Whether slices of the first axis lie one after another, so that no byte is sent twice. */
static bool lies_in_slices(const snug_tensor *tensor) {
    snug_layout slice = tensor->layout;
    slice.shape[0] = 1;
    int64_t first, end;
    snug_layout_extent(&slice, &first, &end);
    return slice.strides_bits[0] == 0 || end - first <= llabs(slice.strides_bits[0]);
}

/* How much of the first axis to take at a time; 0 for all. */
static int64_t slice_length(const snug_gpu *gpu, snug_transformation job) {
    int64_t bytes = 0;
    for (int i = 0; i < MOST_TENSORS && job.rank > 0; i++) {
        const snug_tensor *tensor = *tensor_of(&job, i);
        if (tensor && snug_block_axis(&tensor->layout) == 0) return 0;
        if (!is_on_host(tensor)) continue;
        if (!lies_in_slices(tensor)) return 0;
        bytes += snug_divide_up(llabs(tensor->layout.strides_bits[0]), 8);
    }
    return bytes > 0 ? snug_divide_up(gpu->streaming_bytes, bytes) : 0;
}

static snug_status launch_slice(snug_gpu *gpu, snug_transformation job, int64_t start,
                                int64_t length, snug_tally *tally) {
    snug_tensor *slices[MOST_TENSORS] = {0};
    snug_status status = SNUG_OK;
    job.count = job.count / job.chains[0].operands[0]->layout.shape[0] * length;
    for (int i = 0; i < MOST_TENSORS && status == SNUG_OK; i++) {
        const snug_tensor **tensor = tensor_of(&job, i);
        if (*tensor) status = snug_slice(*tensor, 0, start, length, 1, &slices[i]);
        *tensor = slices[i];
    }
    if (status == SNUG_OK) status = launch_job(gpu, &job, tally);
    for (int i = 0; i < MOST_TENSORS; i++) snug_tensor_release(slices[i]);
    return status;
}

snug_status snug_gpu_transform(const snug_transformation *job, const snug_run *run,
                               snug_tally *tally) {
    const snug_tensor *first = job->chains[0].operands[0];
    snug_gpu *gpu = snug_gpu_for(run, first, NULL);
    *tally = (snug_tally){0};
    if (job->compute == SNUG_F64) SNUG_TRY(snug_gpu_need_f64(gpu, "a transform in f64"));
    const int64_t length = slice_length(gpu, *job), size = first->layout.shape[0];
    const bool is_whole = length == 0 || length >= size;
    for (int64_t start = 0; start < size; start += is_whole ? size : length) {
        SNUG_TRY(snug_gpu_progress(run, (double)start / (double)size));
        SNUG_TRY(is_whole ? launch_job(gpu, job, tally)
                          : launch_slice(gpu, *job, start, snug_min(length, size - start), tally));
    }
    return snug_gpu_progress(run, 1);
}
