/* Submits jobs to StarPU, within a bounded window of tasks in flight. */
#include "submit.h"

#include "fusion.h"
#include "runtime/base/failure.h"
#include "runtime/base/fork.h"
#include "runtime/base/reserve.h"
#include "runtime/machine/gpus.h"
#include "runtime/operation/operation.h"
#include "runtime/operation/request.h"

#include <starpu.h>
#include <string.h>

enum {
    OPERATION_WINDOW = 8192,
    TOTAL_WINDOW = 32768,
    SHORT_WINDOW = 64, /* for all together, once memory has run short */
};

static pthread_mutex_t submission_lock = PTHREAD_MUTEX_INITIALIZER;
static atomic_long tasks_in_flight;

IN_FORKED_CHILD(forget_submissions)
{
    tasks_in_flight = 0;
    submission_lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
}

void submit_lock(void)
{
    pthread_mutex_lock(&submission_lock);
}

void submit_unlock(void)
{
    pthread_mutex_unlock(&submission_lock);
}

/* StarPU cannot be told that a copy failed, so any task may have been given bad data. */
void fail_if_copies_did(struct operation *op)
{
    if (gpus_fault())
        operation_fail(op, failure_new(YOKE_SYSTEM_ERROR, 0, op->request.function,
                                       "a copy to or from the GPU failed: %s", gpus_fault()));
}

static bool window_is_full(const struct dag *dag)
{
    const struct operation *op = dag->op;
    if (op->request.communicator) /* another's tasks may be waiting, through other ranks, for it */
        return op->pending > smaller(dag->window, OPERATION_WINDOW);
    if (reserve_is_drawn_on())
        return op->pending > 1 && tasks_in_flight > SHORT_WINDOW;
    /* Short operations may go beyond the window of the long ones, so that they can overtake. */
    return op->pending > OPERATION_WINDOW ||
           tasks_in_flight > (is_long(op) ? TOTAL_WINDOW : 2 * TOTAL_WINDOW);
}

void submit_wait_for_room(struct dag *dag)
{
    /* A full window is milliseconds of work at least, so polling costs nothing. Messages go on
     * after a failure. */
    while (window_is_full(dag) && (dag->request->communicator || !dag_stopped(dag)))
        nap(1000);
}

void submit_wait_for_tasks(struct dag *dag)
{
    for (long pause = 10; dag->op->computing > 1; pause = smaller(pause + 1, 200))
        nap(pause);
}

bool submit_drop_pending_error(struct dag *dag)
{
    return operation_drop_pending_error(dag->op);
}

void submit_discard(struct starpu_task *job)
{
    job->destroy = 0;
    starpu_task_destroy(job);
}

void submit_task_added(struct operation *op, bool computes)
{
    operation_task_added(op, computes);
    tasks_in_flight++;
}

void submit_fail_refused(struct operation *op, int error)
{
    operation_fail(op, failure_new(YOKE_SYSTEM_ERROR, 0, op->request.function,
                                   "StarPU refused a task: %s", strerror(-error)));
}

bool submit_job(struct operation *op, struct starpu_task *job, bool computes)
{
    fusion_flush();
    submit_task_added(op, computes);
    int error = starpu_task_submit(job);
    if (!error)
        return true;
    submit_discard(job);
    submit_fail_refused(op, error);
    submit_task_ended(op, computes);
    return false;
}

void submit_task_ended(struct operation *op, bool computes)
{
    if (op->plan.involves_gpu)
        fail_if_copies_did(op);
    tasks_in_flight--;
    operation_task_ended(op, computes);
}
