/* Reads the limits of a control group, in either version of their files. The streams' mode has a
 * `c`, so that a thread cannot be cancelled here while it holds a lock. */
#include "topology.h"

#include "runtime/base/base.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

const char *cgroup_membership = "/proc/self/cgroup", *cgroup_mount = "/sys/fs/cgroup";

/* The first two numbers of a file; 0 for one that is missing, such as "max". */
static void read_numbers(const char *directory, const char *name, int64_t numbers[2])
{
    char path[2 * PATH_MAX], line[64] = "";
    snprintf(path, sizeof path, "%s/%s", directory, name);
    FILE *file = fopen(path, "rec");
    if (file) {
        if (!fgets(line, sizeof line, file))
            line[0] = '\0';
        fclose(file);
    }
    char *rest;
    numbers[0] = strtoll(line, &rest, 10);
    numbers[1] = strtoll(rest, NULL, 10);
}

static int64_t quota_in(const char *directory)
{
    int64_t quota[2], period[2];
    read_numbers(directory, "cpu.max", quota);
    if (quota[1] <= 0) { /* version 1 keeps them in two files */
        read_numbers(directory, "cpu.cfs_quota_us", quota);
        read_numbers(directory, "cpu.cfs_period_us", period);
        quota[1] = period[0];
    }
    return quota[0] > 0 && quota[1] > 0 ? smaller(divide_up(quota[0], quota[1]), INT_MAX) : 0;
}

static int64_t memory_limit_in(const char *directory)
{
    int64_t limit[2];
    read_numbers(directory, "memory.max", limit);
    if (limit[0] <= 0)
        read_numbers(directory, "memory.limit_in_bytes", limit);
    return larger(0, limit[0]);
}

/* Of the group and those above it, or 0. */
static int64_t tightest_limit(const char *membership, const char *mount, const char *controller,
                              int64_t (*limit_in)(const char *directory))
{
    FILE *file = fopen(membership, "rec");
    if (!file)
        return 0;
    int64_t tightest = 0;
    char line[PATH_MAX];
    while (fgets(line, sizeof line, file)) {
        char *rest = line;
        strsep(&rest, ":");
        const char *controllers = strsep(&rest, ":");
        if (!rest || (*controllers && !strstr(controllers, controller)))
            continue;
        rest[strcspn(rest, "\n")] = '\0';
        for (char *end = rest + strlen(rest); end; end = strrchr(rest, '/')) {
            *end = '\0';
            char directory[PATH_MAX];
            snprintf(directory, sizeof directory, "%s/%s%s", mount, controllers, rest);
            int64_t limit = limit_in(directory);
            if (limit && (!tightest || limit < tightest))
                tightest = limit;
        }
    }
    fclose(file);
    return tightest;
}

int cgroup_cpu_quota(const char *membership, const char *mount)
{
    return (int)tightest_limit(membership, mount, "cpu", quota_in);
}

int64_t memory_allowed(const char *membership, const char *mount)
{
    const int64_t present = sysconf(_SC_PHYS_PAGES) * getpagesize();
    const int64_t limit = tightest_limit(membership, mount, "memory", memory_limit_in);
    return limit ? smaller(limit, present) : present;
}
