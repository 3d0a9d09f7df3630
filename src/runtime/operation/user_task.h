/* The user's own tasks, as the runtime sees them. */
#ifndef YOKE_USER_TASK_H
#define YOKE_USER_TASK_H

#include <signal.h>
#include <yoke.h>

struct operation;

struct user_task {
    const char *name; /* it lasts for ever, and needs no quoting */
    yoke_split split;
    yoke_task_function *on_cores;
    yoke_cuda_function *on_gpu;
    void *argument;
    sigset_t signals;   /* the caller's mask: programs that the function spawns inherit it */
    max_align_t copy[]; /* of the argument, if one was asked for */
};

/* The user's code takes up, or lets go of, something that Yoke's work may be waiting for. */
void user_task_count(int change);

/* Exported for the drop-in, which must not wait meanwhile: its caller may be that very code, or one
 * of its threads. */
__attribute__((visibility("default"))) bool yoke_private_waits_for_user(void);

/* This thread runs that operation's function from now on; NULL when it has returned. */
void user_task_enter(struct operation *op);

/* In a task, and without order_lock: fails it because `function` would wait, and reports that. */
yoke_status user_task_refuse_wait(const char *function);

#endif
