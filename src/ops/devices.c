#include "ops/devices.h"

#include "core/error.h"
#include "cpu/cpu.h"

#include <string.h>

static const snug_device_info absent_backends[] = {
    {"cuda", "this build of snug has no CUDA back end", false},
    {"opencl", "this build of snug has no OpenCL back end", false},
};

const snug_device_info *snug_device_describe(const snug_device *device) {
    return device && device != &snug_host ? &device->info : snug_cpu_describe();
}

const snug_device_info *snug_device_list(int position) {
    if (position == 0) return snug_cpu_describe();
    const bool listed = position > 0 && position <= (int)SNUG_COUNT_OF(absent_backends);
    return listed ? &absent_backends[position - 1] : NULL;
}

/* Whether `name` is FAMILY or FAMILY:N. */
static bool is_of_family(const char *name, const char *family) {
    if (strncmp(name, family, strlen(family)) != 0) return false;
    const char *rest = name + strlen(family);
    return !rest[0] || (rest[0] == ':' && rest[1] && !rest[1 + strspn(rest + 1, "0123456789")]);
}

snug_status snug_device_find(const char *name, snug_device **device) {
    SNUG_NEED_RESULT(device);
    SNUG_NEED(name);
    if (strcmp(name, "cpu") == 0 || strcmp(name, "auto") == 0) {
        *device = &snug_host;
        return SNUG_OK;
    }
    for (size_t i = 0; i < SNUG_COUNT_OF(absent_backends); i++)
        if (is_of_family(name, absent_backends[i].name))
            return SNUG_FAIL(SNUG_ERROR_DEVICE, "device %.40s is unavailable: %s", name,
                             absent_backends[i].description);
    return SNUG_FAIL(SNUG_ERROR_ARGUMENT,
                     "unknown device '%.40s': use cpu, auto, cuda[:N] or opencl[:N]", name);
}

const snug_backend *snug_backend_for(const snug_run *run, const snug_tensor *operand) {
    const snug_device *device = run->device ? run->device : operand->buffer->device;
    return device->backend ? device->backend : &snug_cpu_backend;
}

snug_status snug_run_check(const snug_run *run) {
    SNUG_CHECK_RESERVED(run);
    if (run->threads < 0)
        return SNUG_FAIL(SNUG_ERROR_ARGUMENT, "cannot run on %d threads", run->threads);
    return SNUG_OK;
}

static bool report_stage(void *context, double done) {
    const snug_stage *stage = context;
    return stage->whole->progress(stage->whole->progress_context,
                                  stage->from + done * (stage->to - stage->from));
}

const snug_run *snug_stage_init(snug_stage *stage, const snug_run *whole, double from, double to) {
    *stage = (snug_stage){*whole, whole, from, to};
    stage->run.progress = whole->progress ? report_stage : NULL;
    stage->run.progress_context = stage;
    return &stage->run;
}
