/* The fastest way known to move memory: the limit for a conversion. */
#ifndef BENCH_COPY_H
#define BENCH_COPY_H

#include <stddef.h>

/* Both addresses must be multiples of 64, and `bytes` a multiple of 256. It copies 1, 2 or 4 parts
 * side by side: some processors are faster with several `streams`, and others far slower. */
void stream_copy(void *to, const void *from, size_t bytes, size_t streams);
/* What it uses on this machine. */
const char *stream_copy_instructions(void);

#endif
