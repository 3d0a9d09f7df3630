/* Whether the calling thread is inside one of the user's tasks. */
#pragma once

#include "runtime/base/failure.h"

struct operation;

/* Counts the user's tasks that run and the yoke_afters that wait: see private_symbols.h. */
void user_task_count(int change);

/* Grows as this thread begins a task or a callback, each of which counts as a thread of its own for
 * yoke_submitted. */
extern _Thread_local uint64_t turn_on_thread;

/* Around the user's function. `fail` is operation_fail. */
struct task_context {
    struct operation *op;
    const char *function;
    void (*fail)(struct operation *op, struct failure *failure);
};
void user_task_enter(struct task_context context);
void user_task_leave(void);

/* In a task, and without order_lock: fails it because `function` would wait, and reports that. */
yoke_status user_task_refuse_wait(const char *function);
