/* Yoke's scheduling policy inside StarPU. */
#ifndef YOKE_SCHEDULER_H
#define YOKE_SCHEDULER_H

#include "cost.h"

#include <starpu.h>

/* What the policy knows of a task. The StarPU task's cl_arg points to it. */
struct ticket {
    enum route route;
    double deadline;
    struct rank rank;
    int64_t sequence;
    bool prefetches; /* its tiles are not being uploaded ahead */
    yoke_type type;
    double flops;
    bool driven;       /* it is for the GPU, but a core's worker drives it */
    bool alone;        /* it takes all of the GPU, or all the cores, for a long time */
    double room_share; /* of the device memory that is spare, if it goes to the GPU */

    /* The policy's own. */
    struct starpu_task *job;
    enum processor processor;
    double backlog_share;
    struct ticket *child, *sibling; /* in a queue; sibling also in the line of those held back */
};

extern struct starpu_sched_policy scheduler_policy;

void scheduler_task_ended(const struct ticket *ticket);

/* The thread that drives the GPU polls while anyone needs it, and sleeps otherwise. */
void scheduler_need_gpu(void);
void scheduler_spare_gpu(void);

/* The calling worker's number among those of its kind. */
int scheduler_worker_index(void);

#endif
