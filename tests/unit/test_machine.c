/* runtime/machine: the limits of a cgroup. */
#include "../support/support.h"

#include "runtime/machine/topology.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

START_TEST(the_tightest_cgroup_quota_counts)
{
    static const struct {
        const char *script;
        int quota;
        int64_t memory; /* 0 for all */
    } cases[] = {
        {"echo 0::/a/b >self; mkdir -p a/b; echo max 100000 >a/b/cpu.max;"
         "echo max >a/b/memory.max",
         0, 0},
        {"echo 0::/a/b >self; mkdir -p a/b; echo 800000 100000 >a/b/cpu.max;"
         "echo 150000 100000 >a/cpu.max; echo 5000 >a/memory.max; echo 7000 >a/b/memory.max",
         2, 5000},
        {"echo 0::/ >self; echo 200000 100000 >cpu.max; echo 9223372036854771712 >memory.max", 2,
         0},
        {"echo 4:cpu,cpuacct:/outside >self; mkdir cpu,cpuacct; cd cpu,cpuacct;"
         "echo 300000 >cpu.cfs_quota_us; echo 100000 >cpu.cfs_period_us",
         3, 0},
        {"echo 7:memory:/job >self; mkdir -p memory/job; echo 4096 "
         ">memory/job/memory.limit_in_bytes",
         0, 4096},
    };
    char folder[] = "/tmp/yoke-test-XXXXXX", command[64];
    ck_assert(mkdtemp(folder) && chdir(folder) == 0 && system(cases[_i].script) == 0);
    ck_assert_int_eq(cgroup_cpu_quota("self", "."), cases[_i].quota);
    ck_assert_int_eq(memory_allowed("self", "."),
                     cases[_i].memory ? cases[_i].memory : sysconf(_SC_PHYS_PAGES) * getpagesize());
    snprintf(command, sizeof command, "rm -r %s", folder);
    ck_assert_int_eq(system(command), 0);
}
END_TEST

SUITE(machine, DEFAULT_MODE, TIMES(the_tightest_cgroup_quota_counts, 5));
