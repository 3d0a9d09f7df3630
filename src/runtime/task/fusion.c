/* Collects brief, dependent tasks into one StarPU job. */
#include "fusion.h"

#include "runtime/base/fork.h"
#include "runtime/future/order.h"
#include "runtime/machine/gpus.h"
#include "submit.h"

#include <math.h>
#include <stdlib.h>

/* A task's future is ready only when its whole job has ended. */
enum { MOST_TASKS = 64 };
static const double MOST_SECONDS = 3e-3;

static struct {
    struct starpu_task *_Atomic job;
    struct task *first, *last;
    int tasks;
    double seconds, bytes, largest_share;
} pending; /* the open job */

/* Jobs that others may follow are numbered. The open one is the next after those submitted. */
static _Atomic uint64_t jobs_submitted, jobs_ended;
static atomic_long long_operations;
atomic_long fused_tasks;
static struct task *_Atomic unconcluded[MAX_GPUS];

IN_FORKED_CHILD(forget_fusion)
{
    pending.job = NULL;
    long_operations = 0;
}

void fusion_note_operation(const struct plan *plan, int change)
{
    long_operations += plan->is_brief ? 0 : change;
}

bool fusion_is_due(void)
{
    return pending.job && jobs_ended >= jobs_submitted;
}

/* Its end must not bring news to the host, which the tasks after it would have to wait for. */
static bool can_be_fused(const struct task *task)
{
    const struct codelet *codelet = task->codelet;
    return task->op->plan.is_brief && task->sched.route == ON_GPU && !task->sched.host_driven &&
           !codelet->explain && !codelet->conclude && !task->gated;
}

static bool follows_latest_job(const struct task *task, const struct buffers *buffers)
{
    const uint64_t latest = larger(1, (int64_t)jobs_submitted);
    bool follows = false;
    for (const struct buffer *each = buffers->of; each < buffers->of + buffers->count; each++) {
        const struct tile *tile = each->tile;
        if ((each->mode & STARPU_R) && !(tile->expected_on & bit_of(task->sched.gpu)))
            return false;
        follows |= (each->mode & STARPU_W ? tile->used_in_job : tile->written_in_job) >= latest;
    }
    return follows;
}

static double share_with(const struct task *task, double bytes)
{
    return bytes / (double)larger(1, task->op->plan.spare_bytes) +
           fmax(pending.largest_share, task->sched.memory_share);
}

/* Operations differ in what they count as spare, and the job claims its share as its first task. */
static bool has_room(const struct task *task, const struct buffers *buffers)
{
    const struct task *first = pending.job ? pending.first : task;
    const double bytes = pending.bytes + buffers->bytes;
    return (pending.job ? pending.job->nbuffers : 0) + buffers->count <= MOST_FUSED_TILES &&
           first->sched.gpu == task->sched.gpu &&
           fmax(share_with(first, bytes), share_with(task, bytes)) < 0.5;
}

static void note_uses(const struct buffers *buffers, uint64_t job)
{
    for (const struct buffer *each = buffers->of; each < buffers->of + buffers->count; each++) {
        each->tile->used_in_job = job;
        if (each->mode & STARPU_W)
            each->tile->written_in_job = job;
    }
}

enum fusion fusion_choose(struct task *task, const struct buffers *buffers)
{
    const bool can_wait =
        can_be_fused(task) && long_operations == 0 && follows_latest_job(task, buffers);
    if (can_wait && pending.job && has_room(task, buffers))
        return JOINS_JOB;
    fusion_flush();
    if (can_wait && jobs_ended < jobs_submitted && has_room(task, buffers))
        return OPENS_JOB;
    if (can_be_fused(task))
        note_uses(buffers, task->job_number = ++jobs_submitted);
    return GOES_ALONE;
}

/* A tile that an earlier task of the job replaces need not be fetched for a later one. */
static void add_tile(struct starpu_task *job, const struct buffer *buffer, uint64_t number)
{
    struct tile *tile = buffer->tile;
    if (tile->used_in_job == number) {
        job->dyn_modes[tile->place_in_job] |= buffer->mode & STARPU_W;
        return;
    }
    tile->place_in_job = job->nbuffers++;
    job->dyn_handles[tile->place_in_job] = tile->handle;
    job->dyn_modes[tile->place_in_job] = buffer->mode;
    pending.bytes += (double)buffer->bytes;
}

void fusion_add(struct task *task, const struct buffers *buffers, struct starpu_task *job)
{
    const uint64_t number = jobs_submitted + 1;
    if (job) {
        job->nbuffers = 0;
        pending.job = job;
    }
    *(job ? &pending.first : &pending.last->next_fused) = task;
    pending.last = task;
    fused_tasks += !job;
    for (int i = 0; i < buffers->count; i++)
        add_tile(pending.job, &buffers->of[i], number);
    note_uses(buffers, number);
    for (int *buffer = task->numbers; buffer < buffers->nodes; buffer++)
        *buffer = buffers->of[*buffer].tile->place_in_job;
    submit_task_added(task->op, true);
    pending.largest_share = fmax(pending.largest_share, task->sched.memory_share);
    pending.seconds += task->op->plan.estimate.kernel_seconds / task->op->plan.estimate.tasks;
    if (++pending.tasks == MOST_TASKS || pending.seconds >= MOST_SECONDS)
        fusion_flush();
}

static void conclude_all(struct task *task)
{
    for (struct task *next; task; task = next) {
        next = task->next_fused;
        placement_note_ended(&task->sched);
        submit_task_ended(task->op, true);
        free(task);
    }
}

void fusion_flush(void)
{
    struct starpu_task *job = pending.job;
    struct task *first = pending.first;
    if (!job)
        return;
    first->sched.memory_share = share_with(first, pending.bytes);
    pending.job = NULL;
    pending.tasks = 0;
    pending.seconds = pending.bytes = pending.largest_share = 0;
    first->job_number = ++jobs_submitted;
    const int error = starpu_task_submit(job);
    if (!error)
        return;
    job->cl_arg_free = 0;
    submit_discard(job);
    for (const struct task *task = first; task; task = task->next_fused)
        submit_fail_refused(task->op, error);
    conclude_all(first);
    fusion_note_job_gone(jobs_submitted);
}

void fusion_note_job_gone(uint64_t number)
{
    for (uint64_t seen = jobs_ended;
         seen < number && !atomic_compare_exchange_weak(&jobs_ended, &seen, number);)
        continue;
    if (!fusion_is_due())
        return;
    pthread_mutex_lock(&order_lock);
    pthread_cond_signal(&work_for_planner);
    pthread_mutex_unlock(&order_lock);
}

/* Completing many futures takes as long as several kernels, so the GPU gets its next job first. */
void fusion_note_ended(const struct task *first)
{
    if (first->job_number)
        fusion_note_job_gone(first->job_number);
    if (!first->next_fused)
        return;
    const struct gpu *gpu = first->sched.gpu;
    conclude_all(atomic_exchange(&unconcluded[gpu->index], first->next_fused));
    if (!scheduler_has_task_for(gpu))
        fusion_note_launched(gpu);
}

void fusion_note_launched(const struct gpu *gpu)
{
    if (unconcluded[gpu->index])
        conclude_all(atomic_exchange(&unconcluded[gpu->index], NULL));
}
