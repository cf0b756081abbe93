/* Measures what this machine can do at most: the rate of each kernel's innermost instructions with
 * no loads and no bookkeeping, and the rates of reading and copying memory.
 *
 * Usage: bench_limits THREADS. Prints lines of measure, units a second, and instructions. SNUG_ISA
 * caps the instruction set, as it does for the library. */
#include "copy.h"

#include <pthread.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { CHAINS = 12, STEPS = 1 << 14, ROUNDS = 5, MAX_THREADS = 64 };
enum { BYTES_PER_THREAD = 256 << 20 }; /* far more than a cache holds */
static const double round_seconds = 0.08;

/* Instruction sets, as bits. */
enum { AVX2 = 1, AVX512 = 2, VNNI = 4, VPOPCNT = 8 };

typedef struct probe {
    const char *measure, *instructions;
    unsigned needs;
    double (*run)(void *memory); /* returns the units of work that it did */
} probe;

static double read_portable(void *memory) {
    const uint64_t *words = memory;
    uint64_t sum = 0;
    for (size_t i = 0; i < BYTES_PER_THREAD / sizeof *words; i++) sum ^= words[i];
    __asm__ volatile("" : : "r"(sum));
    return BYTES_PER_THREAD;
}

/* Counts the bytes read and those written. */
static double copy_half(void *memory, size_t streams) {
    stream_copy((char *)memory + BYTES_PER_THREAD / 2, memory, BYTES_PER_THREAD / 2, streams);
    return BYTES_PER_THREAD;
}

static double copy_in_one_stream(void *memory) { return copy_half(memory, 1); }
static double copy_in_four_streams(void *memory) { return copy_half(memory, 4); }

#ifdef __x86_64__
#include <immintrin.h>

#define TARGET(features) __attribute__((target(features)))
/* Hides a register from the compiler, which can then neither hoist nor drop work on it. */
#define OPAQUE(vector) __asm__ volatile("" : "+v"(vector))
/* Defines a probe of one update of `sum` from `a` and `b`, worth `units`. It runs in enough
 * independent chains to hide its latency. */
#define PROBE(name, features, vector, units, update)                                               \
    TARGET(features) static double name(void *memory) {                                            \
        vector a = *(const vector *)memory, b = a, sums[CHAINS] = {0};                             \
        OPAQUE(b);                                                                                 \
        for (int step = 0; step < STEPS; step++) {                                                 \
            _Pragma("GCC unroll 12") for (int chain = 0; chain < CHAINS; chain++) {                \
                vector sum = sums[chain];                                                          \
                OPAQUE(a);                                                                         \
                sum = (update);                                                                    \
                OPAQUE(sum);                                                                       \
                sums[chain] = sum;                                                                 \
            }                                                                                      \
        }                                                                                          \
        return (double)(units)*STEPS * CHAINS;                                                     \
    }

PROBE(fma_512, "avx512f", __m512, 16, _mm512_fmadd_ps(a, b, sum))
PROBE(fma_256, "avx2,fma", __m256, 8, _mm256_fmadd_ps(a, b, sum))
PROBE(vnni_512, "avx512vnni", __m512i, 64, _mm512_dpbusd_epi32(sum, a, b))
PROBE(madd_512, "avx512bw", __m512i, 32, _mm512_add_epi32(sum, _mm512_madd_epi16(a, b)))
PROBE(madd_256, "avx2", __m256i, 16, _mm256_add_epi32(sum, _mm256_madd_epi16(a, b)))
PROBE(maddubs_512, "avx512bw", __m512i, 64, _mm512_add_epi16(sum, _mm512_maddubs_epi16(a, b)))
PROBE(maddubs_256, "avx2", __m256i, 32, _mm256_add_epi16(sum, _mm256_maddubs_epi16(a, b)))
PROBE(popcount_512, "avx512vpopcntdq", __m512i, 512,
      _mm512_add_epi32(sum, _mm512_popcnt_epi32(_mm512_xor_si512(a, b))))
/* A table look-up counts one nibble in each byte. */
PROBE(nibbles_512, "avx512bw", __m512i, 256,
      _mm512_add_epi8(sum, _mm512_shuffle_epi8(b, _mm512_xor_si512(a, b))))
PROBE(nibbles_256, "avx2", __m256i, 128,
      _mm256_add_epi8(sum, _mm256_shuffle_epi8(b, _mm256_xor_si256(a, b))))

/* Several streams at once keep more cache misses in flight than one does. */
TARGET("avx2") static double read_256(void *memory) {
    enum { STREAMS = 4, LENGTH = BYTES_PER_THREAD / sizeof(__m256i) / STREAMS };
    const __m256i *vectors = memory;
    __m256i sum = _mm256_setzero_si256();
    for (size_t i = 0; i < LENGTH; i += 2) {
#pragma GCC unroll 4
        for (size_t stream = 0; stream < STREAMS; stream++) {
            sum ^= vectors[stream * LENGTH + i] ^ vectors[stream * LENGTH + i + 1];
        }
    }
    OPAQUE(sum);
    return BYTES_PER_THREAD;
}

static unsigned machine_features(void) {
    return (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") ? AVX2 : 0) |
           (__builtin_cpu_supports("avx512bw") ? AVX512 : 0) |
           (__builtin_cpu_supports("avx512vnni") ? VNNI : 0) |
           (__builtin_cpu_supports("avx512vpopcntdq") ? VPOPCNT : 0);
}
#else
static unsigned machine_features(void) { return 0; }
#endif

/* The first probe of each measure that the machine can run is the one that counts. */
static const probe probes[] = {
#ifdef __x86_64__
    {"f32", "512-bit vfmadd", AVX512, fma_512},
    {"f32", "256-bit vfmadd", AVX2, fma_256},
    {"dot8", "512-bit vpdpbusd", VNNI, vnni_512},
    {"dot8", "512-bit vpmaddwd", AVX512, madd_512},
    {"dot8", "256-bit vpmaddwd", AVX2, madd_256},
    {"dot4", "512-bit vpmaddubsw", AVX512, maddubs_512},
    {"dot4", "256-bit vpmaddubsw", AVX2, maddubs_256},
    {"popcount", "512-bit vpopcntd", VPOPCNT, popcount_512},
    {"popcount", "512-bit vpshufb", AVX512, nibbles_512},
    {"popcount", "256-bit vpshufb", AVX2, nibbles_256},
    {"read", "256-bit loads", AVX2, read_256},
#endif
    {"read", "64-bit loads", 0, read_portable},
};

static unsigned allowed_features(void) {
    const char *cap = getenv("SNUG_ISA");
    if (cap && strcmp(cap, "portable") == 0) return 0;
    return cap && strcmp(cap, "avx2") == 0 ? machine_features() & AVX2 : machine_features();
}

static double now_seconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

typedef struct worker {
    pthread_t thread;
    const probe *task;
    void *memory;
    double deadline, units;
} worker;

static void *work(void *argument) {
    worker *self = argument;
    while (now_seconds() < self->deadline) self->units += self->task->run(self->memory);
    return NULL;
}

static double measure_once(const probe *task, int threads, char *memory) {
    worker workers[MAX_THREADS];
    const double start = now_seconds();
    for (int i = 0; i < threads; i++) {
        workers[i] = (worker){.task = task,
                              .memory = memory + (size_t)i * BYTES_PER_THREAD,
                              .deadline = start + round_seconds};
        if (pthread_create(&workers[i].thread, NULL, work, &workers[i]) == 0) continue;
        fputs("cannot start a thread\n", stderr);
        exit(1);
    }
    double units = 0;
    for (int i = 0; i < threads; i++) {
        pthread_join(workers[i].thread, NULL);
        units += workers[i].units;
    }
    return units / (now_seconds() - start);
}

static double best_rate(const probe *task, int threads, char *memory) {
    double best = 0;
    for (int round = 0; round < ROUNDS; round++) {
        const double rate = measure_once(task, threads, memory);
        if (rate > best) best = rate;
    }
    return best;
}

int main(int argc, char **argv) {
    const long threads = argc == 2 ? strtol(argv[1], NULL, 10) : 0;
    if (threads < 1 || threads > MAX_THREADS) {
        fprintf(stderr, "usage: bench_limits THREADS (1 to %d)\n", MAX_THREADS);
        return 2;
    }
    const size_t bytes = (size_t)threads * BYTES_PER_THREAD;
    char *memory = aligned_alloc(64, bytes);
    if (!memory) {
        perror("bench_limits");
        return 1;
    }
    memset(memory, 0x3F, bytes); /* an ordinary float, and every page is real */

    const unsigned features = allowed_features();
    const char *measured = "";
    for (const probe *task = probes; task < probes + sizeof probes / sizeof *probes; task++) {
        if ((task->needs & ~features) || strcmp(task->measure, measured) == 0) continue;
        measured = task->measure;
        printf("%s\t%.4g\t%s\n", measured, best_rate(task, (int)threads, memory),
               task->instructions);
    }
    const double one = best_rate(&(probe){.run = copy_in_one_stream}, (int)threads, memory);
    const double four = best_rate(&(probe){.run = copy_in_four_streams}, (int)threads, memory);
    printf("copy\t%.4g\t%s\n", one > four ? one : four, stream_copy_instructions());
    free(memory);
    return 0;
}
