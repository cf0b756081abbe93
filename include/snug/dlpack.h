/* Tensors to and from DLPack 1.x, without a copy. The conventions are those of snug.h.
 *
 * This header may be included beside DLPack's own, which defines the struct. */
#ifndef SNUG_DLPACK_H
#define SNUG_DLPACK_H

#include "snug/snug.h"

#ifdef __cplusplus
extern "C" {
#endif

struct DLManagedTensorVersioned;

#ifdef __GNUC__
#pragma GCC visibility push(default)
#endif

/* Unlike snug_buffer_wrap, it always takes ownership: the deleter is called once, when nothing uses
 * the bytes any more or, if the call fails, before it returns. Lanes lengthen the last axis; where
 * it has gaps or there is none, they become a new one. CUDA memory must be ready on
 * snug_device_stream, so name that stream to the producer. */
snug_status snug_from_dlpack(struct DLManagedTensorVersioned *managed, snug_tensor **tensor);

typedef struct snug_dlpack_options {
    /* How many neighbours along the last axis make one DLPack element; 0 is 1. torch takes e2m1
     * only with 2. */
    int lanes;
    /* The cudaStream_t on which the consumer will use CUDA memory, which is made to wait for snug's
     * work so far. As in DLPack, NULL is the legacy default stream, and -1 asks for no waiting. */
    void *stream;
    uint64_t reserved[6];
} snug_dlpack_options;

/* The result keeps the bytes alive until its consumer calls its deleter, on any thread. A view that
 * DLPack cannot describe is SNUG_ERROR_UNSUPPORTED. Mind that torch ignores the read-only flag, and
 * aborts the process on a negative stride. */
snug_status snug_to_dlpack(const snug_tensor *tensor, const snug_dlpack_options *options,
                           struct DLManagedTensorVersioned **managed);

#ifdef __GNUC__
#pragma GCC visibility pop
#endif
#ifdef __cplusplus
}
#endif
#endif
