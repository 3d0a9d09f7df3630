/* One thread takes operations in turn. When an operation proves long, its thread stays with it and
 * starts a successor, so algorithms can be plain loops and still never hold up unrelated work. */
#include "submitter.h"

#include "engine.h"
#include "grid.h"
#include "operation.h"
#include "threads.h"
#include "transfers.h"

#include <starpu.h>
#include <string.h>

enum {
    SHORT_OPERATION = 64, /* tasks */
    MAX_THREADS = 16,
    OPERATION_WINDOW = 8192, /* tasks in flight */
    TOTAL_WINDOW = 32768,
};

/* Under order_lock. */
static struct operation *first_queued, *last_queued;
static struct grid *retired;
static int threads;
static bool has_taker; /* a thread that is not tied to a long operation */
static bool forked;
static pthread_cond_t work_arrived = PTHREAD_COND_INITIALIZER;

static _Thread_local bool is_taker;
static pthread_mutex_t submission_lock = PTHREAD_MUTEX_INITIALIZER;
static atomic_long tasks_in_flight;

void submitter_lock(void)
{
    pthread_mutex_lock(&submission_lock);
}

void submitter_unlock(void)
{
    pthread_mutex_unlock(&submission_lock);
}

static void unroll(struct operation *op)
{
    const char *why_not = engine_start();
    if (why_not)
        operation_fail(op, failure_new(YOKE_SYSTEM_ERROR, 0, op->request.function,
                                       "the engine could not start: %s", why_not));
    submitter_lock();
    bool planned = !operation_stopped(op) && plan_make(op);
    submitter_unlock();
    if (planned) {
        op->request.unroll(op, &op->request.arguments);
        submitter_lock();
        transfers_write_back(op);
        submitter_unlock();
    }
    operation_unrolled(op);
}

static void *take_work(void *unused)
{
    is_taker = true;
    pthread_mutex_lock(&order_lock);
    while (is_taker) {
        struct grid *grid = retired;
        struct operation *op = first_queued;
        if (grid) { /* first, so that the next operation reuses its device memory */
            retired = grid->next_to_retire;
            pthread_mutex_unlock(&order_lock);
            grid_free(grid);
            pthread_mutex_lock(&order_lock);
        } else if (op) {
            first_queued = op->next_to_unroll;
            pthread_mutex_unlock(&order_lock);
            unroll(op);
            pthread_mutex_lock(&order_lock);
        } else {
            pthread_cond_wait(&work_arrived, &order_lock);
        }
        if (!has_taker)
            is_taker = has_taker = true;
    }
    threads--;
    pthread_mutex_unlock(&order_lock);
    return unused;
}

static void find_taker(void)
{
    if (has_taker) {
        pthread_cond_signal(&work_arrived);
    } else if (threads < MAX_THREADS && thread_start("yoke-submitter", take_work, NULL)) {
        threads++;
        has_taker = true;
    }
}

bool submitter_enqueue(struct operation *op)
{
    engine_watch_process();
    find_taker();
    if (threads == 0)
        return false;
    *(first_queued ? &last_queued->next_to_unroll : &first_queued) = op;
    last_queued = op;
    return true;
}

void submitter_retire(struct grid *grid)
{
    if (forked)
        return;
    grid->next_to_retire = retired;
    retired = grid;
    find_taker();
}

void submitter_after_fork(void)
{
    forked = true;
}

static bool window_is_full(const struct operation *op)
{
    /* Short operations have room of their own beyond that of the long ones. */
    long total = op->plan.tasks_submitted < SHORT_OPERATION ? 2 * TOTAL_WINDOW : TOTAL_WINDOW;
    return op->pending > OPERATION_WINDOW || tasks_in_flight > total;
}

void submitter_wait_for_room(struct operation *op)
{
    if (is_taker && op->plan.tasks_submitted >= SHORT_OPERATION) {
        pthread_mutex_lock(&order_lock);
        is_taker = has_taker = false;
        find_taker();
        pthread_mutex_unlock(&order_lock);
    }
    /* A full window is milliseconds of work at least, so polling costs nothing. */
    while (window_is_full(op) && !operation_stopped(op))
        nap(1000);
}

bool submitter_submit(struct operation *op, struct starpu_task *job, bool computes)
{
    operation_task_added(op, computes);
    tasks_in_flight++;
    int error = starpu_task_submit(job);
    if (!error)
        return true;
    job->destroy = 0;
    starpu_task_destroy(job);
    operation_fail(op, failure_new(YOKE_SYSTEM_ERROR, 0, op->request.function,
                                   "StarPU refused a task: %s", strerror(-error)));
    submitter_task_ended(op, computes);
    return false;
}

void submitter_task_ended(struct operation *op, bool computes)
{
    tasks_in_flight--;
    operation_task_ended(op, computes);
}
