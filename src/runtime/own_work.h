/* The user's own tasks, as the runtime sees them. */
#ifndef YOKE_OWN_WORK_H
#define YOKE_OWN_WORK_H

#include <yoke.h>

struct operation;

struct own_work {
    const char *name; /* it lasts for ever, and needs no quoting */
    yoke_split split;
    yoke_task_function *on_cores;
    yoke_cuda_function *on_gpu;
    void *argument;
    max_align_t copy[]; /* of the argument, if one was asked for */
};

/* This thread runs that operation's function from now on; NULL when it has returned. */
void own_work_enter(struct operation *op);

/* In a task, and without order_lock: fails it because `function` would wait, and reports that. */
yoke_status own_work_refuse_wait(const char *function);

#endif
