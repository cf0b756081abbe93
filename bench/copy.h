/* The fastest way known to move memory: the limit for a conversion. */
#ifndef BENCH_COPY_H
#define BENCH_COPY_H

#include <stddef.h>

/* Both addresses must be multiples of 64, and `bytes` a multiple of 256. */
void stream_copy(void *to, const void *from, size_t bytes);
/* What it uses on this machine. */
const char *stream_copy_instructions(void);

#endif
