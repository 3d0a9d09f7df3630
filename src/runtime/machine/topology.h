/* The processors that this process may use. */
#pragma once

#include "local_ranks.h"
#include <stdbool.h>

struct topology {
    int cores; /* usable: within the affinity mask and the cgroup's quota, and not another rank's */
    int hardware_threads;          /* likewise */
    int all_cores, all_numa_nodes; /* as StarPU will count them */
    struct local_ranks ranks;
    const char *model;
    const char *why_fewer; /* why fewer cores are usable than there are; or NULL */
};

/* Called once, by the engine's start-up. */
bool topology_discover(struct topology *topology, void (*on_plug_ins_loaded)(void));

/* Instead, in the child of a fork. It takes what the parent had found, if anything. */
void topology_inherit(struct topology *topology);

/* For StarPU. Returns 0 or -1, as hwloc does. */
struct hwloc_topology;
int topology_duplicate(struct hwloc_topology **copy);

/* Binds the calling thread to the index-th usable core, unless a quota or a shared mask leaves the
 * choice open. */
void topology_bind_thread(int index);

/* Which of those the calling thread is on just now; 0 if none, or before discovery. */
int topology_current_core(void);

/* Binds it to the usable processors nearest a device such as "0000:3B:00.0", if there are any. */
enum { PCI_ADDRESS_BYTES = 32 };
void topology_bind_thread_near(const char *pci_address);

/* Lets the calling thread run on every usable processor. Does nothing before discovery. */
void topology_unbind_thread(void);

/* The tightest CPU quota, in whole processors, on the way from a cgroup to the root; 0 if none.
 * `membership` has the form of /proc/self/cgroup, and `mount` that of /sys/fs/cgroup. */
int cgroup_cpu_quota(const char *membership, const char *mount);

/* In bytes: the machine's memory, or the cgroup's limit if that is less, as in a batch job. */
int64_t memory_allowed(const char *membership, const char *mount);
extern const char *cgroup_membership, *cgroup_mount; /* only tests change them */
