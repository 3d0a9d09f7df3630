/* The scheduling record of a task, and heaps of such records. */
#pragma once

#include "runtime/cost/batch_cost.h"

#include <sys/queue.h>

/* Lower goes first among an operation's ready tasks. */
struct priority {
    int64_t step;   /* how early the task comes on the critical path */
    int64_t result; /* how early the result that it works on can be complete */
    bool critical;  /* the next panel waits for it */
};

/* The StarPU task's cl_arg points to it. */
struct sched_task {
    enum route route;
    unsigned gpus;         /* that can run it */
    const struct gpu *gpu; /* that will, once that is known; NULL for the cores */
    int64_t booked;        /* see placement.c */
    double deadline;
    struct priority priority;
    int64_t sequence;
    bool prefetches; /* its tiles are not being uploaded ahead */
    yoke_type type;
    double flops;
    bool host_driven;    /* it is for the GPU, but a core's worker drives it */
    bool bulk;           /* see BULK in codelet.h */
    bool alone;          /* it takes all of the GPU, or all the cores, for a long time */
    double memory_share; /* of the device memory that is spare, if it goes to the GPU */

    bool offered; /* a chunk for whichever side asks; then these two are set */
    struct chunk_cost cost;
    int stagers;

    /* The policy's own. */
    struct starpu_task *job;
    enum processor processor;
    int64_t queued_nanoseconds;      /* as gpu_polling.c was told */
    double seconds[PROCESSOR_KINDS]; /* of one that either side may run */
    int64_t bytes;                   /* of one that is offered */
    TAILQ_ENTRY(sched_task) in_shared;
    struct sched_task *child, *sibling; /* in a heap; sibling also in the line of those held back */
};

bool sched_task_goes_before(const struct sched_task *a, const struct sched_task *b);

/* A heap is its most urgent task, or NULL. Both return the new one. */
struct sched_task *heap_with(struct sched_task *heap, struct sched_task *task);
struct sched_task *heap_without_top(struct sched_task *heap);

/* Foreign tasks are those that the program submits itself, to Yoke's StarPU. They have no
 * sched_task. From the first on, StarPU may have work that the policy never hears of. */
bool foreign_tasks_exist(void);
void foreign_tasks_expect(void);

void foreign_tasks_push(struct starpu_task *job);

/* The oldest that the worker can run, or NULL. */
struct starpu_task *foreign_tasks_take(int worker);
