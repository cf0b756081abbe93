/* Chooses the kernels, once, for the processor at hand. */
#include "cpu/cpu.h"

#include "cpu/kernels.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

const snug_backend snug_cpu_backend = {
    .transfer = snug_cpu_transfer,
    .find_ranges = snug_cpu_find_ranges,
    .evaluate = snug_cpu_evaluate,
    .fold = snug_cpu_fold,
    .select = snug_cpu_select,
    .which = snug_cpu_which,
    .multiply = snug_cpu_multiply,
    .transform = snug_cpu_transform,
    .search = snug_cpu_search,
};

const snug_isa snug_isas[] = {
    {"portable", snug_fill_portable},
#if defined(__x86_64__)
    {"avx2", snug_fill_avx2},
    {"avx512", snug_fill_avx512},
    {"avx512-vnni", snug_fill_avx512_vnni},
    {"avx512-vpopcntdq", snug_fill_avx512_vpopcntdq},
#elif defined(__aarch64__)
    {"neon", snug_fill_neon},
    {"neon-dot", snug_fill_neon_dot},
#endif
    {NULL, NULL},
};

static snug_kernels chosen;
static int64_t l2_bytes = 512 << 10;
static char description[160];
static const snug_device_info info = {"cpu", description, true};
static pthread_once_t choice = PTHREAD_ONCE_INIT;

const char *snug_kernels_fill(snug_kernels *kernels, const char *cap) {
    const char *best = NULL;
    for (const snug_isa *isa = snug_isas; isa->name && isa->fill(kernels); isa++) {
        best = isa->name;
        if (cap && strcmp(cap, isa->name) == 0) break;
    }
    return best;
}

static void choose(void) {
#ifdef _SC_LEVEL2_CACHE_SIZE
    const int64_t reported = sysconf(_SC_LEVEL2_CACHE_SIZE);
    if (reported > 0) l2_bytes = snug_min(reported, 2 << 20); /* a larger one is shared */
#endif
    const char *cap = getenv("SNUG_ISA");
    bool understood = !cap || !cap[0];
    for (const snug_isa *isa = snug_isas; isa->name && !understood; isa++)
        understood = strcmp(cap, isa->name) == 0;
    snprintf(description, sizeof description, "%s kernels%s", snug_kernels_fill(&chosen, cap),
             understood ? "" : " (SNUG_ISA names no instruction set of this build)");
}

const snug_kernels *snug_cpu_kernels(void) {
    pthread_once(&choice, choose);
    return &chosen;
}

int64_t snug_cpu_l2_bytes(void) {
    pthread_once(&choice, choose);
    return l2_bytes;
}

const snug_device_info *snug_cpu_describe(void) {
    pthread_once(&choice, choose);
    return &info;
}
