/* The allocation hooks of support.h, which the linker's --wrap puts in place. */
#include "unit/support.h"

#include <errno.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/mman.h>

static atomic_llong attempts, first_doomed, last_doomed, live, requested;
static atomic_llong threads_left = INT64_MAX;

void fail_allocation(int64_t n) { last_doomed = first_doomed = attempts + n; }

void fail_allocations_from(int64_t n) {
    first_doomed = attempts + n;
    last_doomed = INT64_MAX;
}

bool stop_failing_allocations(void) {
    return atomic_exchange(&last_doomed, 0) && attempts >= first_doomed;
}

bool allocation_is_refused(void) {
    const long long attempt = ++attempts;
    if (attempt < first_doomed || attempt > last_doomed) return false;
    errno = ENOMEM;
    return true;
}

int64_t live_allocations(void) { return live; }

int64_t requested_bytes(void) { return requested; }

void allow_threads(int64_t count) { threads_left = count; }

bool threads_were_refused(void) { return threads_left < 0; }

static bool attempt_fails(size_t bytes) {
    requested += (long long)bytes;
    return allocation_is_refused();
}

static void *counted(void *memory) {
    if (memory) live++;
    return memory;
}

/* NOLINTBEGIN(bugprone-reserved-identifier): the linker chooses these names */
#define WRAPPED(name) __typeof__(name) __real_##name, __wrap_##name
WRAPPED(malloc);
WRAPPED(calloc);
WRAPPED(realloc);
WRAPPED(free);
WRAPPED(mmap);
WRAPPED(munmap);
WRAPPED(pthread_create);

void *__wrap_malloc(size_t bytes) {
    return attempt_fails(bytes) ? NULL : counted(__real_malloc(bytes));
}

void *__wrap_calloc(size_t count, size_t bytes) {
    return attempt_fails(count * bytes) ? NULL : counted(__real_calloc(count, bytes));
}

void *__wrap_realloc(void *memory, size_t bytes) {
    if (attempt_fails(bytes)) return NULL;
    return memory ? __real_realloc(memory, bytes) : counted(__real_realloc(NULL, bytes));
}

void __wrap_free(void *memory) {
    if (memory) live--;
    __real_free(memory);
}

void *__wrap_mmap(void *place, size_t bytes, int rights, int flags, int descriptor, off_t offset) {
    if (allocation_is_refused()) return MAP_FAILED;
    void *memory = __real_mmap(place, bytes, rights, flags, descriptor, offset);
    live += memory != MAP_FAILED;
    return memory;
}

int __wrap_munmap(void *memory, size_t bytes) {
    live--;
    return __real_munmap(memory, bytes);
}

int __wrap_pthread_create(pthread_t *thread, const pthread_attr_t *attributes,
                          void *(*body)(void *), void *argument) {
    return --threads_left < 0 ? EAGAIN : __real_pthread_create(thread, attributes, body, argument);
}
/* NOLINTEND(bugprone-reserved-identifier) */
