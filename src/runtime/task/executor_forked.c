/* The executor of a forked child. Each worker takes the oldest task whose tiles are free. */
#include "executors.h"

#include "runtime/base/reserve.h"
#include "runtime/machine/resources.h"
#include "runtime/machine/threads.h"
#include "runtime/matrix/tile_grid.h"
#include "scratch.h"
#include "submit.h"
#include "task.h"

#include <stdlib.h>

enum { LOOK_AHEAD = 1024 }; /* tasks; it bounds the time of a search */

struct job {
    TAILQ_ENTRY(job) in_line;
    struct task *task;
    int count;
    void **copies;
    struct use {
        struct tile *tile;
        bool writes;
        struct access_counts before;
    } uses[];
};

static struct pool {
    pthread_mutex_t lock;
    pthread_cond_t changed;
    TAILQ_HEAD(, job) line;
    int workers_begun;
} pool;

static _Thread_local int worker_index;

static bool is_ready(const struct job *job)
{
    for (const struct use *use = job->uses; use < job->uses + job->count; use++)
        if (!access_is_unblocked(use->tile->passed, use->before, use->writes))
            return false;
    return true;
}

static struct job *take_ready(void)
{
    struct job *job = worker_index < allowed_workers() ? TAILQ_FIRST(&pool.line) : NULL;
    for (int i = 0; job && i < LOOK_AHEAD; i++, job = TAILQ_NEXT(job, in_line))
        if (is_ready(job)) {
            TAILQ_REMOVE(&pool.line, job, in_line);
            return job;
        }
    return NULL;
}

static void run(struct job *job)
{
    struct operation *op = job->task->op;
    task_run_on_cpu(job->copies, job->task);
    task_publish(job->task);
    pthread_mutex_lock(&pool.lock);
    for (const struct use *use = job->uses; use < job->uses + job->count; use++)
        access_counts_add(&use->tile->passed, use->writes);
    pthread_mutex_unlock(&pool.lock);
    pthread_cond_broadcast(&pool.changed);
    free(job->task);
    free(job);
    submit_task_ended(op, true);
}

static void *work(void *unused)
{
    pthread_mutex_lock(&pool.lock);
    worker_index = pool.workers_begun++;
    for (;;) {
        struct job *job = take_ready();
        if (!job) {
            pthread_cond_wait(&pool.changed, &pool.lock);
            continue;
        }
        pthread_mutex_unlock(&pool.lock);
        run(job);
        pthread_mutex_lock(&pool.lock);
    }
    return unused;
}

int forked_workers_start(int wanted)
{
    pool = (struct pool){PTHREAD_MUTEX_INITIALIZER, .changed = PTHREAD_COND_INITIALIZER};
    TAILQ_INIT(&pool.line);
    int count = 0;
    while (count < wanted && thread_start("yoke-worker", work, NULL))
        count++;
    return count;
}

static void enqueue(struct dag *dag, struct task *task, const struct buffers *buffers)
{
    const int count = buffers->count;
    struct job *job = reserve_malloc(sizeof *job + count * (sizeof(struct use) + sizeof(void *)));
    if (!job) {
        dag_fail_for_memory(dag);
        free(task);
        return;
    }
    *job = (struct job){.task = task, .count = count, .copies = (void **)(job->uses + count)};
    task->sched.alone = task->codelet->kind == ALONE;
    for (int i = 0; i < count; i++) {
        struct tile *tile = buffers->of[i].tile;
        job->copies[i] = &tile->on_host;
        job->uses[i] = (struct use){tile, buffers->of[i].mode & STARPU_W, tile->issued};
        access_counts_add(&tile->issued, job->uses[i].writes);
    }
    submit_task_added(task->op, true);
    pthread_mutex_lock(&pool.lock);
    TAILQ_INSERT_TAIL(&pool.line, job, in_line);
    pthread_mutex_unlock(&pool.lock);
    pthread_cond_broadcast(&pool.changed);
}

static void submit(struct dag *dag, const struct task_spec *spec)
{
    submit_wait_for_room(dag);
    submit_lock();
    struct buffers buffers;
    struct task *task = task_new(dag, spec, &buffers);
    if (task)
        enqueue(dag, task, &buffers);
    submit_unlock();
    free(buffers.of);
}

const struct executor forked_executor = {submit, scratch_in_tiles, submit_wait_for_tasks,
                                         .drop_pending_error = submit_drop_pending_error};

int forked_worker_index(void)
{
    return worker_index;
}
