/* One queue of ready tasks for the cores and one for each GPU's streams, most urgent first. Unlike
 * StarPU's own policies it needs no calibration, treats the streams as one device, and lets idle
 * workers sleep, which leaves the cores to staging and to the program. */
#include "scheduler.h"

#include "chunk_queue.h"
#include "gpu_polling.h"
#include "runtime/base/exit_state.h"
#include "runtime/machine/binding.h"
#include "runtime/machine/gpu.h"
#include "runtime/machine/gpus.h"
#include "runtime/machine/resources.h"
#include "runtime/trace/fxt_trace.h"
#include "sched_task.h"
#include "shared_queue.h"
#include "work_group.h"

#include <math.h>
#include <sched.h>
#include <unistd.h>

pthread_mutex_t scheduler_lock = PTHREAD_MUTEX_INITIALIZER;
static struct queue {
    struct sched_task *_Atomic top; /* of a pairing heap; read without the lock only as a hint */
    pthread_cond_t wake;

    /* Tasks that hold many tiles each could wait for each other's memory for ever, and two that
     * each want a whole processor would only hold up the workers. They claim what they need first.
     */
    long memory_claimed;
    bool taken_alone;
    int bulk_tasks;
} cores = {.wake = PTHREAD_COND_INITIALIZER},
  on_gpus[MAX_GPUS] = {[0 ... MAX_GPUS - 1] = {.wake = PTHREAD_COND_INITIALIZER}};
static atomic_long gpu_needs;
static bool was_chosen;

const char yoke_codelet_name[] = "yoke_kernel";

/* The cores that are left to feed the GPUs sleep apart, so that work groups do not wake them. */
static pthread_cond_t wake_feeders = PTHREAD_COND_INITIALIZER;

/* So do those beyond the limit on cores. */
static pthread_cond_t limit_changed = PTHREAD_COND_INITIALIZER;

enum { ALL_MEMORY = 1 << 20 };
static struct sched_task *held_back; /* most urgent first */

/* Here and below, a NULL GPU stands for the cores. */
static struct queue *queue_of(const struct gpu *gpu)
{
    return gpu ? &on_gpus[gpu->index] : &cores;
}

static long memory_needed(const struct sched_task *task)
{
    return task->gpu && !task->offered ? (long)ceil(task->memory_share * ALL_MEMORY) : 0;
}

static bool claim(const struct sched_task *task)
{
    struct queue *queue = queue_of(task->gpu);
    if (queue->memory_claimed + memory_needed(task) > ALL_MEMORY ||
        (task->bulk && queue->bulk_tasks == BULK_STREAMS) ||
        (task->alone && queue->taken_alone && !exit_state.has_left_work))
        return false;
    queue->memory_claimed += memory_needed(task);
    queue->taken_alone |= task->alone;
    queue->bulk_tasks += task->bulk;
    return true;
}

static void hold_back(struct sched_task *task)
{
    struct sched_task **place = &held_back;
    while (*place && sched_task_goes_before(*place, task))
        place = &(*place)->sibling;
    task->sibling = *place;
    *place = task;
}

static struct queue *enqueue(struct sched_task *task)
{
    struct queue *queue = queue_of(task->host_driven ? NULL : task->gpu);
    queue->top = heap_with(queue->top, task);
    return queue;
}

static void wake(struct queue *queue)
{
    pthread_cond_signal(&queue->wake);
    if (queue == &cores)
        pthread_cond_signal(&wake_feeders);
    else
        gpu_polling_note_activity();
}

void scheduler_wake_cores(int64_t count)
{
    if (count >= allowed_workers() / 2)
        pthread_cond_broadcast(&cores.wake);
    else
        for (; count > 0; count--)
            pthread_cond_signal(&cores.wake);
}

void scheduler_wake_all(void)
{
    pthread_mutex_lock(&scheduler_lock);
    pthread_cond_broadcast(&cores.wake);
    pthread_cond_broadcast(&wake_feeders);
    pthread_cond_broadcast(&limit_changed);
    pthread_mutex_unlock(&scheduler_lock);
}

static void offer(struct sched_task *task)
{
    chunk_queue_appraise(task);
    pthread_mutex_lock(&scheduler_lock);
    chunk_queue_offer(task);
    starpu_push_task_end(task->job);
    pthread_mutex_unlock(&scheduler_lock);
    scheduler_wake_cores(1);
    gpu_polling_note_activity();
}

static bool is_shared(const struct sched_task *task)
{
    return task->route == ON_BOTH && !task->offered;
}

static void share(struct sched_task *task)
{
    pthread_mutex_lock(&scheduler_lock);
    shared_queue_add(task);
    starpu_push_task_end(task->job);
    pthread_mutex_unlock(&scheduler_lock);
    wake(&cores);
    gpu_polling_note_activity();
}

static int push(struct starpu_task *job)
{
    if (job->cl->name != yoke_codelet_name) {
        foreign_tasks_push(job);
        return 0;
    }
    struct sched_task *task = job->cl_arg;
    task->job = job;
    if (task->offered) {
        offer(task);
        return 0;
    }
    if (is_shared(task)) {
        share(task);
        return 0;
    }
    task->processor = task->gpu ? GPU : CPU;
    if (task->gpu && task->prefetches && task->memory_share == 0)
        starpu_prefetch_task_input_on_node_prio(job, task->gpu->node, job->priority);

    pthread_mutex_lock(&scheduler_lock);
    struct queue *queue = claim(task) ? enqueue(task) : NULL;
    if (!queue)
        hold_back(task);
    starpu_push_task_end(job);
    pthread_mutex_unlock(&scheduler_lock);
    if (queue)
        wake(queue);
    return 0;
}

static void admit_held_back(void)
{
    for (struct sched_task **place = &held_back; *place;) {
        struct sched_task *task = *place;
        if (claim(task)) {
            *place = task->sibling;
            wake(enqueue(task));
        } else {
            place = &task->sibling;
        }
    }
}

static void offered_task_ended(const struct sched_task *task)
{
    pthread_mutex_lock(&scheduler_lock);
    chunk_queue_ended(task);
    bool is_done = chunk_queue_gpu_is_done();
    pthread_mutex_unlock(&scheduler_lock);
    if (is_done)
        pthread_cond_broadcast(&wake_feeders);
    scheduler_wake_cores(1);
}

void scheduler_task_ended(const struct sched_task *task)
{
    if (task->queued_nanoseconds)
        gpu_polling_note_queued(task->gpu, -task->queued_nanoseconds);
    if (task->offered)
        offered_task_ended(task);
    bool claimed = task->alone || task->bulk || memory_needed(task) > 0;
    bool was_shared = is_shared(task) && task->gpu;
    if (!was_shared && !claimed)
        return;
    pthread_mutex_lock(&scheduler_lock);
    struct queue *queue = queue_of(task->gpu);
    if (was_shared)
        shared_queue_ended_on_gpu(task);
    queue->memory_claimed -= memory_needed(task);
    queue->taken_alone &= !task->alone;
    queue->bulk_tasks -= task->bulk;
    if (claimed)
        admit_held_back();
    pthread_mutex_unlock(&scheduler_lock);
}

void scheduler_submitting(bool at_work)
{
    chunk_queue_note_feeder(SUBMITTER, at_work);
    if (at_work)
        return;
    pthread_mutex_lock(&scheduler_lock);
    pthread_cond_broadcast(&wake_feeders);
    pthread_mutex_unlock(&scheduler_lock);
}

bool scheduler_has_task_for(const struct gpu *gpu)
{
    return queue_of(gpu)->top;
}

/* Waking a thread takes longer than many small tasks do. */
static void linger(void)
{
    const int64_t until = nanoseconds_now() + 20000;
    if (gpu_needs > 0 && cores_are_scarce())
        return;
    while (!cores.top && !work_group_may_want_help() && nanoseconds_now() < until)
        spin_pause();
}

static struct sched_task *take_top(struct queue *queue)
{
    struct sched_task *task = queue->top;
    if (task)
        queue->top = heap_without_top(task);
    return task;
}

/* The GPU takes chunks before a stream is free for them, so that their uploads never pause. */
static void take_offers_ahead(const struct gpu *gpu)
{
    while (chunk_queue_has_offer_for(gpu)) {
        chunk_queue_note_feeder(DRIVER, true);
        pthread_mutex_lock(&scheduler_lock);
        const struct sched_task *top = queue_of(gpu)->top;
        struct sched_task *task = chunk_queue_take(gpu, top && !top->offered ? top : NULL, false);
        pthread_mutex_unlock(&scheduler_lock);
        if (!task)
            break;
        starpu_prefetch_task_input_on_node_prio(task->job, gpu->node, task->job->priority);
        pthread_mutex_lock(&scheduler_lock);
        enqueue(task);
        pthread_mutex_unlock(&scheduler_lock);
    }
}

/* The GPU's thread also serves every copy, and must return while any could be asked for. */
static struct sched_task *wait_on_gpu(const struct gpu *gpu)
{
    struct queue *queue = queue_of(gpu);
    while (!queue->top && gpu_needs == 0)
        pthread_cond_wait(&queue->wake, &scheduler_lock);
    struct sched_task *shared = shared_queue_take_for_gpu(gpu, queue->top, claim);
    return shared ? shared : take_top(queue);
}

/* False if the worker should go back to StarPU, which may have a task of the program's for it. */
static bool rest(pthread_cond_t *until)
{
    if (!foreign_tasks_exist()) {
        pthread_cond_wait(until, &scheduler_lock);
        return true;
    }
    int64_t end = nanoseconds_now() + 1000000;
    pthread_cond_clockwait(until, &scheduler_lock, CLOCK_MONOTONIC,
                           &(struct timespec){end / 1000000000, end % 1000000000});
    return false;
}

static bool wait_until_allowed(int index)
{
    while (index >= allowed_workers())
        if (!rest(&limit_changed))
            return false;
    return true;
}

/* A chunk or a tile task that a GPU could have too, unless the cores' own queue goes first. */
static struct sched_task *take_from_either_side(void)
{
    struct sched_task *task = chunk_queue_take(NULL, cores.top, false);
    if (!task && (task = shared_queue_take_for_core(cores.top)))
        pthread_cond_signal(&cores.wake); /* there may be one for another core */
    return task;
}

/* StarPU asks a CPU worker for a task only when it has nothing else to do, so it may sleep here, or
 * help a work group. */
static struct sched_task *wait_on_core(int index)
{
    while (wait_until_allowed(index)) {
        bool computes = chunk_queue_leaves_free(index);
        struct sched_task *task = computes ? take_from_either_side() : NULL;
        task = task ? task : take_top(&cores);
        struct work_group *group =
            task ? NULL : work_group_join(computes ? 0 : chunk_queue_computing_cores());
        if (!task && !group && computes)
            task = chunk_queue_take(NULL, NULL, true);
        if (task)
            return task;
        if (group) {
            pthread_mutex_unlock(&scheduler_lock);
            binding_follow_program(index);
            work_group_help(group);
            linger();
            pthread_mutex_lock(&scheduler_lock);
            continue;
        }
        if (!computes) /* the signal that woke it may have been meant for an offer */
            pthread_cond_signal(&cores.wake);
        if (!rest(computes ? &cores.wake : &wake_feeders))
            break;
    }
    return NULL;
}

/* StarPU's trace shows a worker as sleeping only after it has once been given nothing. */
static bool should_seem_idle(void)
{
#ifdef STARPU_NON_BLOCKING_DRIVERS /* or it would really sleep, and nothing here wakes it */
    static _Thread_local bool just_did;
    just_did = !just_did && fxt_trace_is_on() && !cores.top;
    return just_did;
#else
    return false;
#endif
}

static struct sched_task *pop_for_core(void)
{
    static _Thread_local int index = -1;
    if (index < 0)
        index = scheduler_worker_index();
    if (should_seem_idle())
        return NULL;
    linger();
    starpu_worker_relax_on();
    pthread_mutex_lock(&scheduler_lock);
    struct sched_task *task = wait_on_core(index);
    pthread_mutex_unlock(&scheduler_lock);
    starpu_worker_relax_off();
    if (task && gpu_needs > 0) /* it may need tiles */
        gpu_polling_note_activity();
    if (task &&
        task->host_driven) /* it would wake on its core while the GPU's thread polls there */
        binding_loosen();
    else
        binding_follow_program(index);
    return task;
}

static struct sched_task *pop_for_gpu(const struct gpu *gpu)
{
    struct queue *queue = queue_of(gpu);
    while (exit_state.has_left_work) /* StarPU would abort once CUDA is torn down */
        pause();
    take_offers_ahead(gpu);
    if (gpu_needs > 0 && !queue->top && !shared_queue_has_tasks()) {
        if (gpu->is_processor) /* polling would take a core from its copies */
            sched_yield();
        return NULL;
    }
    starpu_worker_relax_on();
    pthread_mutex_lock(&scheduler_lock);
    struct sched_task *task = wait_on_gpu(gpu);
    pthread_mutex_unlock(&scheduler_lock);
    starpu_worker_relax_off();
    if (task) {
        task->queued_nanoseconds =
            1 + (int64_t)(1e9 * cost_of_task(gpu, task->type, task->flops, 0));
        gpu_polling_note_queued(gpu, task->queued_nanoseconds);
    }
    return task;
}

/* The workers ask before their GPUs are connected, when those are known only by number. */
static struct starpu_task *pop(unsigned context)
{
    (void)context;
    int worker = starpu_worker_get_id();
    enum starpu_worker_archtype kind = starpu_worker_get_type(worker);
    if (kind == STARPU_CPU_WORKER)
        gpu_polling_note_task_for_core();
    struct starpu_task *foreign = foreign_tasks_exist() ? foreign_tasks_take(worker) : NULL;
    if (foreign)
        return foreign;
    const struct gpu *gpu =
        kind == STARPU_CPU_WORKER
            ? NULL
            : gpu_numbered(kind == STARPU_CUDA_WORKER ? CUDA_BACK_END : OPENCL_BACK_END,
                           starpu_worker_get_devid(worker));
    struct sched_task *task = gpu ? pop_for_gpu(gpu) : pop_for_core();
    return task ? task->job : NULL;
}

void scheduler_need_gpu(void)
{
    pthread_mutex_lock(&scheduler_lock);
    gpu_needs++;
    pthread_mutex_unlock(&scheduler_lock);
    FOR_EACH_GPU (gpu, ALL_GPUS)
        pthread_cond_broadcast(&queue_of(gpu)->wake);
}

void scheduler_spare_gpu(void)
{
    gpu_needs--;
}

int scheduler_worker_index(void)
{
    /* StarPU numbers the cores' workers consecutively, and those of each GPU. */
    int worker = starpu_worker_get_id();
    const struct gpu *gpu = gpu_of_worker(worker);
    return worker - (gpu ? gpu->first_worker : starpu_worker_get_by_type(STARPU_CPU_WORKER, 0));
}

/* Such a task goes past the policy. Yoke has none. */
static void note_task_for_one_worker(struct starpu_task *job, int worker, int model,
                                     unsigned context)
{
    (void)job, (void)worker, (void)model, (void)context;
    foreign_tasks_expect();
}

static void note_use(unsigned context)
{
    (void)context;
    was_chosen = true;
}

bool scheduler_is_in_use(void)
{
    return was_chosen;
}

static void nothing_to_do(unsigned context)
{
    (void)context;
}

struct starpu_sched_policy scheduler_policy = {
    .init_sched = note_use,
    .deinit_sched = nothing_to_do,
    .push_task = push,
    .push_task_notify = note_task_for_one_worker,
    .pop_task = pop,
    .prefetches = 1,
    .policy_name = "yoke",
    .policy_description =
        "earliest deadline first, with one queue for the cores and one for each GPU",
    .worker_type = STARPU_WORKER_LIST,
};
