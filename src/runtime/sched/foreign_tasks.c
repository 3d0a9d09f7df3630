/* One queue of the program's StarPU tasks, for all the workers. */
#include "sched_task.h"

#include "scheduler.h"

#include <stdatomic.h>

static atomic_bool about;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct starpu_task_list line;

bool foreign_tasks_exist(void)
{
    return about;
}

void foreign_tasks_expect(void)
{
    if (!atomic_exchange(&about, true))
        scheduler_need_gpu(); /* for good, since their data may stay there */
    scheduler_wake_all();
}

void foreign_tasks_push(struct starpu_task *job)
{
    pthread_mutex_lock(&lock);
    starpu_task_list_push_back(&line, job);
    starpu_push_task_end(job);
    pthread_mutex_unlock(&lock);
    foreign_tasks_expect();
}

struct starpu_task *foreign_tasks_take(int worker)
{
    unsigned version = 0;
    pthread_mutex_lock(&lock);
    struct starpu_task *job = starpu_task_list_begin(&line);
    while (job && !starpu_worker_can_execute_task_first_impl(worker, job, &version))
        job = starpu_task_list_next(job);
    if (job) {
        starpu_task_list_erase(&line, job);
        starpu_task_set_implementation(job, version);
    }
    pthread_mutex_unlock(&lock);
    return job;
}
