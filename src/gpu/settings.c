#include "gpu/settings.h"

#include "core/error.h"
#include "gpu/runtime_state.h"

#include <stdlib.h>
#include <string.h>

#define MEBIBYTES(count) ((int64_t)(count) << 20)

/* Leaves *bytes alone if the variable is unset. */
static snug_status read_bytes(const char *variable, int64_t *bytes) {
    static const char units[] = "KMG";
    const char *text = getenv(variable);
    if (!text || !*text) return SNUG_OK;
    char *end;
    const long long count = strtoll(text, &end, 10);
    const char *unit = *end ? strchr(units, *end) : NULL;
    const int shift = unit ? 10 * (int)(unit - units + 1) : 0;
    if (end[unit != NULL] || count <= 0 || count > SNUG_MAX_BITS >> shift)
        return SNUG_FAIL(SNUG_ERROR_ARGUMENT, "%s is '%.40s', not a size such as 4096, 64M or 2G",
                         variable, text);
    *bytes = count << shift;
    return SNUG_OK;
}

typedef enum { UNSET, YES, NO } choice;

static snug_status read_choice(const char *variable, const char *yes, const char *no,
                               choice *chosen) {
    const char *text = getenv(variable);
    *chosen = UNSET;
    if (!text || !*text) return SNUG_OK;
    if (strcmp(text, yes) != 0 && strcmp(text, no) != 0)
        return SNUG_FAIL(SNUG_ERROR_ARGUMENT, "%s is '%.40s', not %s or %s", variable, text, yes,
                         no);
    *chosen = strcmp(text, yes) == 0 ? YES : NO;
    return SNUG_OK;
}

static snug_status set_sizes(snug_gpu *gpu) {
    snug_gpu_state *state = gpu->state;
    int64_t memory = state->facts.memory_bytes;
    SNUG_TRY(read_bytes("SNUG_DEVICE_MEMORY", &memory));
    memory = snug_min(memory, state->facts.memory_bytes);
    state->pool.most_held_bytes = memory;
    /* What a CPU device keeps idle, it takes from the program itself. */
    state->pool.most_idle_bytes = state->facts.is_cpu ? MEBIBYTES(256) : memory / 4;
    gpu->largest_buffer = snug_min(state->facts.largest_buffer, memory) / 256 * 256;
    gpu->streaming_bytes = snug_max(snug_min(MEBIBYTES(128), memory / 16), 256);
    state->cache_bytes = MEBIBYTES(512);
    SNUG_TRY(read_bytes("SNUG_STREAMING_BYTES", &gpu->streaming_bytes));
    return read_bytes("SNUG_CACHE_BYTES", &state->cache_bytes);
}

static snug_status set_choices(snug_gpu *gpu) {
    const snug_device_facts *facts = &gpu->state->facts;
    choice f64, specialise;
    SNUG_TRY(read_choice("SNUG_F64", "on", "off", &f64));
    SNUG_TRY(read_choice("SNUG_SPECIALISE", "always", "never", &specialise));
    gpu->has_f64 = facts->has_f64 && f64 != NO;
    gpu->specialised_work = (int64_t)1 << (facts->is_cpu ? 26 : 20);
    if (specialise != UNSET) gpu->specialised_work = specialise == YES ? 0 : INT64_MAX;
    return SNUG_OK;
}

snug_status snug_gpu_apply_settings(snug_gpu *gpu) {
    SNUG_TRY(set_sizes(gpu));
    return set_choices(gpu);
}
