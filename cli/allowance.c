#include "allowance.h"

#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

/* The number after `label` on a line of a file; infinity if there is none. */
static double number_in(const char *folder, const char *name, const char *label) {
    char text[2 * PATH_MAX], *rest;
    snprintf(text, sizeof text, "%s/%s", folder, name);
    FILE *file = fopen(text, "r");
    if (!file) return INFINITY;
    double number = INFINITY;
    const size_t length = strlen(label);
    while (isinf(number) && fgets(text, sizeof text, file)) {
        if (strncmp(text, label, length) != 0) continue;
        const double value = strtod(text + length, &rest);
        if (rest != text + length) number = value;
    }
    fclose(file);
    return number;
}

static double free_on_machine(const char *root) {
    const double available = 1024 * number_in(root, "proc/meminfo", "MemAvailable:");
    return fmin(available, (double)sysconf(_SC_PHYS_PAGES) * (double)sysconf(_SC_PAGESIZE));
}

/* A group is held to the limits of those above it too. */
static double limit_of_group(const char *root, const char *hierarchy, const char *group) {
    static const char *const names[] = {"memory.max", "memory.high", "memory.limit_in_bytes"};
    char folder[PATH_MAX];
    if (snprintf(folder, sizeof folder, "%s/sys/fs/cgroup%s%s/", root, hierarchy, group) >=
        PATH_MAX)
        return INFINITY;
    const size_t top = strlen(folder) - strlen(group) - 1;
    double limit = INFINITY;
    for (char *slash; (slash = strrchr(folder + top, '/'));) {
        *slash = '\0';
        for (size_t i = 0; i < sizeof names / sizeof *names; i++) {
            limit = fmin(limit, number_in(folder, names[i], ""));
        }
    }
    return limit;
}

/* Lines are "0::GROUP" in version 2 of control groups, and "N:memory:GROUP" in version 1. */
static double limit_of_groups(const char *root) {
    char line[PATH_MAX];
    snprintf(line, sizeof line, "%s/proc/self/cgroup", root);
    FILE *file = fopen(line, "r");
    if (!file) return INFINITY;
    double limit = INFINITY;
    while (fgets(line, sizeof line, file)) {
        line[strcspn(line, "\n")] = '\0';
        const char *group = line + strcspn(line, "/");
        if (strncmp(line, "0::", 3) == 0) limit = fmin(limit, limit_of_group(root, "", group));
        if (strstr(line, ":memory:")) limit = fmin(limit, limit_of_group(root, "/memory", group));
    }
    fclose(file);
    return limit;
}

static double own_limit(int resource) {
    struct rlimit limit;
    if (getrlimit(resource, &limit) != 0 || limit.rlim_cur == RLIM_INFINITY) return INFINITY;
    return (double)limit.rlim_cur;
}

int64_t memory_allowance(const char *root, int sharers) {
    const double shared = fmin(free_on_machine(root), limit_of_groups(root));
    return (int64_t)fmin(shared / sharers, fmin(own_limit(RLIMIT_AS), own_limit(RLIMIT_DATA)));
}
