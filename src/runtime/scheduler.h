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

    /* The policy's own. */
    struct starpu_task *job;
    enum processor processor;
    double backlog_share;
    struct ticket *child, *sibling;
};

extern struct starpu_sched_policy scheduler_policy;

void scheduler_task_ended(const struct ticket *ticket);

/* The thread that drives the GPU polls while anyone needs it, and sleeps otherwise. */
void scheduler_need_gpu(void);
void scheduler_spare_gpu(void);

/* The calling worker's number among those of its kind. */
int scheduler_worker_index(void);

#endif
