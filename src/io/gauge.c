#include "io/gauge.h"

#include <time.h>

static const double seconds_between_reports = 0.05;

static double now_seconds(void) {
    struct timespec time = {0};
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

snug_status snug_gauge_advance(snug_gauge *gauge, int64_t bytes) {
    if (!gauge->run || !gauge->run->progress) return SNUG_OK;
    gauge->done_bytes += (double)bytes;
    const bool finished = gauge->done_bytes >= gauge->total_bytes;
    const double now = now_seconds();
    if (!finished && now < gauge->quiet_until_seconds) return SNUG_OK;
    gauge->quiet_until_seconds = now + seconds_between_reports;
    const double done = finished ? 1 : gauge->done_bytes / gauge->total_bytes;
    if (gauge->run->progress(gauge->run->progress_context, done)) return SNUG_OK;
    return SNUG_FAIL(SNUG_CANCELLED, "cancelled");
}

bool snug_gauge_follow(void *step, double done) {
    snug_gauge_step *self = step;
    const int64_t before = self->done_bytes;
    self->done_bytes = snug_min((int64_t)(done * (double)self->bytes), self->bytes);
    return snug_gauge_advance(self->gauge, self->done_bytes - before) == SNUG_OK;
}
