/* Lists and finds devices, and passes the public calls on a GPU to its runtime. */
#include "gpu/devices.h"

#include "core/error.h"
#include "cpu/cpu.h"

#include <stdlib.h>
#include <string.h>

const snug_device_info *snug_device_describe(const snug_device *device) {
    return device && device != &snug_host ? &device->info : snug_cpu_describe();
}

const snug_device_info *snug_device_list(int64_t position) {
    if (position <= 0) return position == 0 ? snug_cpu_describe() : NULL;
    int64_t rest = position - 1;
    for (snug_family family = 0; family < SNUG_FAMILY_COUNT; family++) {
        const snug_gpu_list *list = snug_family_gpus(family);
        if (rest < list->count) return &list->gpus[rest].device.info;
        if (rest == 0) return &list->absence;
        rest -= snug_max(list->count, 1);
    }
    return NULL;
}

/* ---- Finding ---- */

static snug_device *best_device(void) {
    for (snug_family family = 0; family < SNUG_FAMILY_COUNT; family++) {
        snug_gpu *gpu = snug_family_real_gpu(family);
        if (gpu) return &gpu->device;
    }
    return &snug_host;
}

/* Whether `name` is FAMILY or FAMILY:N. */
static bool is_of_family(const char *name, const char *family) {
    if (strncmp(name, family, strlen(family)) != 0) return false;
    const char *rest = name + strlen(family);
    return !rest[0] || (rest[0] == ':' && rest[1] && !rest[1 + strspn(rest + 1, "0123456789")]);
}

/* A real GPU, else any device that is available, else the first. */
static int64_t default_number(snug_family family) {
    const snug_gpu_list *list = snug_family_gpus(family);
    const snug_gpu *real = snug_family_real_gpu(family);
    if (real) return real - list->gpus;
    for (int number = 0; number < list->count; number++)
        if (list->gpus[number].device.info.available) return number;
    return 0;
}

static snug_status find_in_family(const char *name, snug_family family, snug_device **device) {
    const snug_gpu_list *list = snug_family_gpus(family);
    const char *colon = strchr(name, ':');
    const int64_t number = colon ? strtoll(colon + 1, NULL, 10) : default_number(family);
    if (list->count > 0 && number >= list->count)
        return SNUG_FAIL(SNUG_ERROR_DEVICE, "there is no device %.40s: the last is %s", name,
                         list->gpus[list->count - 1].device.info.name);
    const snug_device_info *info = list->count ? &list->gpus[number].device.info : &list->absence;
    if (!info->available)
        return SNUG_FAIL(SNUG_ERROR_DEVICE, "device %.40s is unavailable: %s", name,
                         info->description);
    *device = &list->gpus[number].device;
    return SNUG_OK;
}

snug_status snug_device_find(const char *name, snug_device **device) {
    SNUG_NEED_RESULT(device);
    SNUG_NEED(name);
    for (snug_family family = 0; family < SNUG_FAMILY_COUNT; family++)
        if (is_of_family(name, snug_family_name(family)))
            return find_in_family(name, family, device);
    if (strcmp(name, "cpu") != 0 && strcmp(name, "auto") != 0)
        return SNUG_FAIL(SNUG_ERROR_ARGUMENT,
                         "unknown device '%.40s': use cpu, auto, cuda[:N] or opencl[:N]", name);
    *device = strcmp(name, "cpu") == 0 ? &snug_host : best_device();
    return SNUG_OK;
}

/* ---- Queues and pools ---- */

/* NULL for the CPU. */
static snug_gpu *as_gpu(snug_device *device) {
    return device && device != &snug_host ? (snug_gpu *)device : NULL;
}

static bool is_cuda(snug_device *device) { return as_gpu(device) && as_gpu(device)->is_cuda; }

snug_status snug_device_wait(snug_device *device) {
    return as_gpu(device) ? snug_gpu_wait(as_gpu(device)) : SNUG_OK;
}

snug_status snug_device_trim(snug_device *device) {
    return as_gpu(device) ? snug_gpu_trim(as_gpu(device)) : SNUG_OK;
}

snug_status snug_device_use_stream(snug_device *device, void *stream) {
    if (is_cuda(device)) return snug_gpu_use_stream(as_gpu(device), stream);
    return SNUG_FAIL(SNUG_ERROR_UNSUPPORTED, "only a CUDA device has streams, and this is %s",
                     snug_device_describe(device)->name);
}

void *snug_device_stream(snug_device *device) {
    return is_cuda(device) ? snug_gpu_stream(as_gpu(device)) : NULL;
}
