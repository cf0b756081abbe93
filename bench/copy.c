#include "copy.h"

#include <string.h>

#ifdef __x86_64__
#include <immintrin.h>

/* Streaming stores skip the read of each target line. */
__attribute__((target("avx"))) static void copy_256(__m256i *to, const __m256i *from, size_t count,
                                                    size_t streams) {
    const size_t length = count / streams;
    for (size_t i = 0; i < length; i += 2) {
        for (size_t line = i; line < count; line += length) {
            _mm256_stream_si256(&to[line], from[line]);
            _mm256_stream_si256(&to[line + 1], from[line + 1]);
        }
    }
    _mm_sfence();
}
#endif

void stream_copy(void *to, const void *from, size_t bytes, size_t streams) {
#ifdef __x86_64__
    if (__builtin_cpu_supports("avx")) {
        copy_256(to, from, bytes / sizeof(__m256i), streams);
        return;
    }
#endif
    (void)streams;
    memcpy(to, from, bytes);
}

const char *stream_copy_instructions(void) {
#ifdef __x86_64__
    if (__builtin_cpu_supports("avx")) return "256-bit streaming stores";
#endif
    return "memcpy";
}
