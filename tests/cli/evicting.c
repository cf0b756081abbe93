/* Preloaded, it stands in for a machine with no memory to spare: pages that a program is done with
 * leave the system's cache at once, so that using them again means reading them again. */
#define _GNU_SOURCE /* NOLINT(bugprone-reserved-identifier): syscall */
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): libc's are reserved */
__attribute__((visibility("default"))) int madvise(void *start, size_t bytes, int advice) {
    return (int)syscall(SYS_madvise, start, bytes, advice == MADV_COLD ? MADV_PAGEOUT : advice);
}
