#include "gpu/devices.h"

#include "core/error.h"
#include "core/memory.h"
#include "gpu/gpu.h"
#include "gpu/runtime_state.h"
#include "gpu/settings.h"

#include <stdio.h>
#include <string.h>

static atomic_bool is_forked;

bool snug_gpu_is_forked(void) { return is_forked; }
static void note_fork(void) { is_forked = true; }
static void watch_for_forks(void) { pthread_atfork(NULL, NULL, note_fork); }

static snug_status wait_for_device(snug_device *device) {
    return snug_gpu_wait((snug_gpu *)device);
}

static snug_status examine(snug_gpu *gpu) {
    snug_gpu_state *state = gpu->state;
    SNUG_TRY(state->driver->describe(state->number, &state->facts));
    gpu->units = state->facts.units;
    return snug_gpu_apply_settings(gpu);
}

static void set_up(snug_gpu *gpu, snug_gpu_state *state, const snug_driver *driver, int number) {
    state->driver = driver;
    state->number = number;
    pthread_mutex_init(&state->lock, NULL);
    pthread_mutex_init(&state->streaming.lock, NULL);
    pthread_mutex_init(&state->pool.lock, NULL);
    pthread_mutex_init(&state->kernels.lock, NULL);
    gpu->state = state;
    gpu->is_cuda = driver == &snug_cuda_driver;
    gpu->device.allocate = snug_gpu_allocate;
    gpu->device.deallocate = snug_gpu_deallocate;
    gpu->device.wait = wait_for_device;
    gpu->device.uses_handles = !gpu->is_cuda;
    gpu->device.backend = &snug_gpu_backend;

    const bool available = examine(gpu) == SNUG_OK;
    snprintf(state->name, sizeof state->name, "%s:%d", driver->family, number);
    snprintf(state->description, sizeof state->description, "%s%s",
             available ? state->facts.description : snug_error(),
             available && !gpu->has_f64 ? ", no f64" : "");
    gpu->device.info = (snug_device_info){state->name, state->description, available};
}

static snug_status find_gpus(const snug_driver *driver, snug_gpu_list *list) {
    int count = 0;
    SNUG_TRY(driver->load(&count));
    if (count == 0) return SNUG_FAIL(SNUG_ERROR_DEVICE, "the driver finds no device");
    snug_gpu *gpus = snug_alloc(count, sizeof *gpus);
    snug_gpu_state *states = snug_alloc(count, sizeof *states);
    if (!gpus || !states) {
        snug_free(gpus);
        snug_free(states);
        return SNUG_ERROR_MEMORY;
    }
    for (int number = 0; number < count; number++)
        set_up(&gpus[number], &states[number], driver, number);
    list->gpus = gpus;
    list->count = count;
    return SNUG_OK;
}

static snug_gpu_list lists[SNUG_FAMILY_COUNT];
static const snug_driver *const drivers[] = {&snug_cuda_driver, &snug_opencl_driver};

/* A device's absence is no failure of the call that lists it, so the message stays as it was. */
static void load(snug_family family) {
    static char reasons[SNUG_FAMILY_COUNT][SNUG_MESSAGE_BYTES];
    char message[SNUG_MESSAGE_BYTES];
    snprintf(message, sizeof message, "%s", snug_error());
    if (find_gpus(drivers[family], &lists[family]) != SNUG_OK)
        snprintf(reasons[family], sizeof reasons[family], "%s", snug_error());
    lists[family].absence = (snug_device_info){snug_family_name(family), reasons[family], false};
    snug_set_error("%s", message);
}

static void load_cuda(void) { load(SNUG_FAMILY_CUDA); }

static pthread_once_t loadings[] = {PTHREAD_ONCE_INIT, PTHREAD_ONCE_INIT};

/* Someone who is given an NVIDIA card through OpenCL will want to know why. */
static void explain_missing_cuda(snug_gpu_state *state) {
    if (!strstr(state->facts.description, "NVIDIA")) return;
    pthread_once(&loadings[SNUG_FAMILY_CUDA], load_cuda);
    const snug_gpu_list *cuda = &lists[SNUG_FAMILY_CUDA];
    const snug_device_info *info = cuda->count ? &cuda->gpus[0].device.info : &cuda->absence;
    const size_t used = strlen(state->description);
    if (!info->available)
        snprintf(state->description + used, sizeof state->description - used,
                 "; CUDA is unavailable: %s", info->description);
}

static void load_opencl(void) {
    load(SNUG_FAMILY_OPENCL);
    for (int number = 0; number < lists[SNUG_FAMILY_OPENCL].count; number++)
        explain_missing_cuda(lists[SNUG_FAMILY_OPENCL].gpus[number].state);
}

const char *snug_family_name(snug_family family) { return drivers[family]->family; }

const snug_gpu_list *snug_family_gpus(snug_family family) {
    static const snug_gpu_list after_fork[] = {{.absence = {"cuda", SNUG_FORKED_REASON, false}},
                                               {.absence = {"opencl", SNUG_FORKED_REASON, false}}};
    static pthread_once_t watching = PTHREAD_ONCE_INIT;
    if (is_forked) return &after_fork[family];
    pthread_once(&watching, watch_for_forks);
    pthread_once(&loadings[family], family == SNUG_FAMILY_CUDA ? load_cuda : load_opencl);
    return &lists[family];
}

snug_gpu *snug_family_real_gpu(snug_family family) {
    const snug_gpu_list *list = snug_family_gpus(family);
    for (int number = 0; number < list->count; number++) {
        snug_gpu *gpu = &list->gpus[number];
        if (gpu->device.info.available && !gpu->state->facts.is_cpu) return gpu;
    }
    return NULL;
}
