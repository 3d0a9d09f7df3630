/* The ranks of one job on this machine, as their launcher describes them. No MPI is needed. */
#pragma once

#include "runtime/base/geometry.h"

#include <stdbool.h>
#include <sys/types.h>

struct local_ranks {
    int rank, count; /* 0 and 1 for a process that is by itself */
    pid_t launcher;  /* the nearest ancestor that is no rank; 0 if unknown */
    bool are_slurms; /* tasks of srun, and not of an mpirun within a job */
};

struct local_ranks local_ranks_find(void);

/* How many GPUs the launcher has given to this rank and to no other; 0 if that is not certain. */
int local_ranks_own_gpus(struct local_ranks ranks);

/* Its number among all the job's ranks; 0 for a process that is by itself. */
long local_ranks_rank_in_job(void);

/* This rank's part of that many things in a row. If they are fewer than the ranks, it is one. */
struct span local_ranks_part(struct local_ranks ranks, int things);

/* How many ranks have that same part. */
int local_ranks_sharing(struct local_ranks ranks, int things);
