/* How many processors the control groups of this process allow it. */
#pragma once

/* The tightest CPU quota, in whole processors, on the way from a cgroup to the root; 0 if none.
 * `membership` has the form of /proc/self/cgroup, and `mount` that of /sys/fs/cgroup. */
int cgroup_cpu_quota(const char *membership, const char *mount);

/* The two that discovery reads. Only tests change them. */
extern const char *cgroup_membership, *cgroup_mount;
