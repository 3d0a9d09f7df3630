/* What the scheduling policy knows of a task, and heaps of such tickets. */
#ifndef YOKE_SCHED_TASK_H
#define YOKE_SCHED_TASK_H

#include "runtime/cost/batch_cost.h"

/* The StarPU task's cl_arg points to it. */
struct ticket {
    enum route route;
    unsigned gpus;         /* that can run it */
    const struct gpu *gpu; /* that will, once that is known; NULL for the cores */
    int64_t booked;        /* see placement.c */
    double deadline;
    struct rank rank;
    int64_t sequence;
    bool prefetches; /* its tiles are not being uploaded ahead */
    yoke_type type;
    double flops;
    bool driven;       /* it is for the GPU, but a core's worker drives it */
    bool alone;        /* it takes all of the GPU, or all the cores, for a long time */
    double room_share; /* of the device memory that is spare, if it goes to the GPU */

    bool offered; /* a chunk for whichever side asks; then these two are set */
    struct chunk_cost cost;
    int stagers;

    /* The policy's own. */
    struct starpu_task *job;
    enum processor processor;
    double backlog_share;
    double seconds[PROCESSOR_KINDS]; /* these two are of one that is offered */
    int64_t bytes;
    struct ticket *child, *sibling; /* in a heap; sibling also in the line of those held back */
};

bool ticket_goes_before(const struct ticket *a, const struct ticket *b);

/* A heap is its most urgent ticket, or NULL. Both return the new one. */
struct ticket *heap_with(struct ticket *heap, struct ticket *ticket);
struct ticket *heap_without_top(struct ticket *heap);

#endif
