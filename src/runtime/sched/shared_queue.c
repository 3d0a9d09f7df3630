/* Each side takes a task when it is free, so the shares follow the real rates. A GPU is many times
 * faster than one core, so it takes the most urgent task and a core the least urgent, as in
 * HeteroPrio. They thus work from opposite ends of the matrix, and few tiles change sides. */
#include "shared_queue.h"

#include "runtime/machine/gpus.h"

#include <starpu.h>
#include <stdatomic.h>

static TAILQ_HEAD(tasks, sched_task) ready = TAILQ_HEAD_INITIALIZER(ready); /* most urgent first */
static atomic_bool has_tasks;
static long tasks_for[MAX_GPUS]; /* that it is able to run */

/* Of the tasks that are ready or on a GPU, as estimated for the first GPU. */
static double seconds_queued;

/* How much faster the GPUs together have been than that estimate, while they had such tasks. */
static struct {
    double estimated, measured; /* recent seconds */
    int64_t until;
    int tasks;
} on_gpus;

static double speed_of_gpus(void)
{
    const double prior = 1e-3; /* seconds */
    return (on_gpus.estimated + prior * gpus.count) / (on_gpus.measured + prior);
}

bool shared_queue_has_tasks(void)
{
    return has_tasks;
}

/* A new task mostly follows one that a side has just done, so it belongs near one of the ends. */
void shared_queue_add(struct sched_task *task)
{
    double bytes = 0;
    for (int i = 0; i < task->job->nbuffers; i++)
        bytes += (double)starpu_data_get_size(STARPU_TASK_GET_HANDLE(task->job, i));
    task->seconds[CPU] = cost_of_task(NULL, task->type, task->flops, bytes);
    task->seconds[GPU] = cost_of_task(gpus.used[0], task->type, task->flops, bytes);
    task->processor = GPU; /* whose order this is */
    seconds_queued += task->seconds[GPU];
    has_tasks = true;
    FOR_EACH_GPU (gpu, task->gpus)
        tasks_for[gpu->index]++;
    struct sched_task *front = TAILQ_FIRST(&ready), *back = TAILQ_LAST(&ready, tasks);
    while (front && !sched_task_goes_before(task, front) && sched_task_goes_before(task, back)) {
        front = TAILQ_NEXT(front, in_shared);
        back = TAILQ_PREV(back, tasks, in_shared);
    }
    if (!front)
        TAILQ_INSERT_TAIL(&ready, task, in_shared);
    else if (sched_task_goes_before(task, front))
        TAILQ_INSERT_BEFORE(front, task, in_shared);
    else
        TAILQ_INSERT_AFTER(&ready, back, task, in_shared);
}

static struct sched_task *take(struct sched_task *task)
{
    TAILQ_REMOVE(&ready, task, in_shared);
    has_tasks = !TAILQ_EMPTY(&ready);
    FOR_EACH_GPU (gpu, task->gpus)
        tasks_for[gpu->index]--;
    return task;
}

/* Whether the GPU takes the urgent end. Its streams share it, so if it has the rate of only a few
 * cores, each of its tasks takes over twice a core's time. Then the ends are swapped. */
static bool gpu_should_lead(void)
{
    const struct sched_task *task = TAILQ_FIRST(&ready);
    return cost_rate(GPU, task->type) > GPU_STREAMS / 2.0 * cost_rate(CPU, task->type);
}

struct sched_task *shared_queue_take_for_gpu(const struct gpu *gpu, const struct sched_task *rival,
                                             bool (*claim)(const struct sched_task *task))
{
    if (tasks_for[gpu->index] == 0)
        return NULL;
    bool leads = gpu_should_lead();
    for (struct sched_task *task = leads ? TAILQ_FIRST(&ready) : TAILQ_LAST(&ready, tasks);
         task && !(rival && sched_task_goes_before(rival, task));
         task = leads ? TAILQ_NEXT(task, in_shared) : TAILQ_PREV(task, tasks, in_shared)) {
        task->gpu = gpu;
        if ((task->gpus & bit_of(gpu)) && claim(task)) {
            if (on_gpus.tasks++ == 0)
                on_gpus.until = nanoseconds_now();
            return take(task);
        }
        task->gpu = NULL;
    }
    return NULL;
}

void shared_queue_ended_on_gpu(const struct sched_task *task)
{
    const double kept = 1 - 1.0 / (4 * GPU_STREAMS);
    int64_t now = nanoseconds_now();
    on_gpus.estimated = kept * on_gpus.estimated + task->seconds[GPU];
    on_gpus.measured = kept * on_gpus.measured + 1e-9 * (double)(now - on_gpus.until);
    on_gpus.until = now;
    seconds_queued = --on_gpus.tasks > 0 || has_tasks ? seconds_queued - task->seconds[GPU] : 0;
}

/* Whether the GPUs have enough else to do while a core runs it. Half is enough, since their tasks
 * make others ready. */
static bool has_slack(const struct sched_task *task)
{
    return seconds_queued / speed_of_gpus() >= task->seconds[CPU] / 2;
}

struct sched_task *shared_queue_take_for_core(const struct sched_task *rival)
{
    if (!has_tasks)
        return NULL;
    bool follows = gpu_should_lead();
    struct sched_task *task = follows ? TAILQ_LAST(&ready, tasks) : TAILQ_FIRST(&ready);
    if ((rival && rival->deadline <= task->deadline) || (follows && !has_slack(task)))
        return NULL;
    seconds_queued -= task->seconds[GPU];
    task->processor = CPU;
    return take(task);
}
