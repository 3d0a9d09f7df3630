/* The cores and GPUs that the engine has, and how many of the cores may be busy. */
#pragma once

#include "topology.h"

#include <stdbool.h>
#include <stdint.h>

/* The engine fills it in as it starts. It is constant from then on. */
extern struct resources {
    struct topology topology;
    int cpu_workers, staging_threads;
    int version_of_starpu[3];
    bool joined; /* the program had started StarPU itself */
} resources;

/* NULL if there is a GPU to use. */
const char *why_no_gpu(void);

/* For the setting cores, which is 0 for no limit. Operations that overlap share the highest of
 * their limits. Setting it needs order_lock, and says whether it has changed. */
bool core_limit_equals(int64_t cores);
bool core_limit_set(int64_t cores, bool may_lower);

/* How many of the workers and of the staging threads may be busy. */
int allowed_workers(void);
int allowed_staging_threads(void);

/* The processors that may be busy, of all kinds of thread. */
int allowed_threads(void);

/* There are few, or they have other work. Then no thread spins while it waits for a GPU. */
enum { FEW_CORES = 8 };
bool cores_are_scarce(void);

/* An operation that computes on all the cores beside a GPU begins (1) or ends (-1). */
void cores_note_shared_call(int change);

/* The cores that compute while that many threads stage, and one more polls the GPU. */
int cores_beside_staging(int staging_threads);
