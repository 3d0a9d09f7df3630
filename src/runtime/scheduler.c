/* One queue of ready tasks for the cores and one for the GPU's streams, most urgent first. Unlike
 * StarPU's own policies it needs no calibration, treats the streams as one device, and lets idle
 * workers sleep, which leaves the cores to staging and to the program. */
#include "scheduler.h"

#include "binding.h"
#include "engine.h"
#include "sharing.h"
#include "starpu_trace.h"
#include "team.h"

#include <math.h>

pthread_mutex_t scheduler_lock = PTHREAD_MUTEX_INITIALIZER;
static struct queue {
    struct ticket *_Atomic top; /* of a pairing heap; read without the lock only as a hint */
    double backlog;             /* seconds of work queued or running */
    pthread_cond_t wake;
} queues[PROCESSOR_KINDS] = {{.wake = PTHREAD_COND_INITIALIZER},
                             {.wake = PTHREAD_COND_INITIALIZER}};
static atomic_long gpu_needs;

/* The cores that are left to feed the GPU sleep apart, so that teams do not wake them. */
static pthread_cond_t wake_feeders = PTHREAD_COND_INITIALIZER;

/* Tasks that hold many tiles each could wait for each other's memory for ever, and two that each
 * want a whole processor would only hold up the workers. Such tasks claim what they need first. */
enum { ALL_ROOM = 1 << 20 };
static long room_claimed;
static bool taken_alone[PROCESSOR_KINDS];
static struct ticket *held_back; /* most urgent first */

static double seconds_on(enum processor processor, const struct ticket *ticket)
{
    const struct starpu_task *job = ticket->job;
    unsigned node = processor == GPU ? engine.gpu_node : STARPU_MAIN_RAM;
    double bytes = 0, moving = 0;
    for (int i = 0; i < job->nbuffers; i++) {
        starpu_data_handle_t handle = STARPU_TASK_GET_HANDLE(job, i);
        double size = (double)starpu_data_get_size(handle);
        bytes += size;
        if ((STARPU_TASK_GET_MODE(job, i) & STARPU_R) && !starpu_data_is_on_node(handle, node))
            moving += cost_of_transfer(size);
    }
    return cost_of_task(processor, ticket->type, ticket->flops, bytes) + moving;
}

/* A task that either side may run goes where it would end first. */
static enum processor share_out(struct ticket *ticket)
{
    double on_cpu = seconds_on(CPU, ticket), on_gpu = seconds_on(GPU, ticket);
    pthread_mutex_lock(&scheduler_lock);
    enum processor processor =
        queues[GPU].backlog + on_gpu < queues[CPU].backlog + on_cpu ? GPU : CPU;
    ticket->backlog_share = processor == GPU ? on_gpu : on_cpu / cost_model.cores;
    queues[processor].backlog += ticket->backlog_share;
    pthread_mutex_unlock(&scheduler_lock);
    return processor;
}

static long room_needed(const struct ticket *ticket)
{
    return ticket->processor == GPU ? (long)ceil(ticket->room_share * ALL_ROOM) : 0;
}

static bool claim(const struct ticket *ticket)
{
    if (room_claimed + room_needed(ticket) > ALL_ROOM ||
        (ticket->alone && taken_alone[ticket->processor]))
        return false;
    room_claimed += room_needed(ticket);
    taken_alone[ticket->processor] |= ticket->alone;
    return true;
}

static void hold_back(struct ticket *ticket)
{
    struct ticket **place = &held_back;
    while (*place && ticket_goes_before(*place, ticket))
        place = &(*place)->sibling;
    ticket->sibling = *place;
    *place = ticket;
}

static struct queue *enqueue(struct ticket *ticket)
{
    struct queue *queue = &queues[ticket->driven ? CPU : ticket->processor];
    queue->top = heap_with(queue->top, ticket);
    return queue;
}

static void wake(struct queue *queue)
{
    pthread_cond_signal(&queue->wake);
    if (queue == &queues[CPU])
        pthread_cond_signal(&wake_feeders);
}

void scheduler_wake_cores(int64_t count)
{
    if (count >= engine.cpu_workers / 2)
        pthread_cond_broadcast(&queues[CPU].wake);
    else
        for (; count > 0; count--)
            pthread_cond_signal(&queues[CPU].wake);
}

static void offer(struct ticket *ticket)
{
    sharing_appraise(ticket);
    pthread_mutex_lock(&scheduler_lock);
    sharing_offer(ticket);
    starpu_push_task_end(ticket->job);
    pthread_mutex_unlock(&scheduler_lock);
    scheduler_wake_cores(1);
}

static int push(struct starpu_task *job)
{
    struct ticket *ticket = job->cl_arg;
    ticket->job = job;
    if (ticket->offered) {
        offer(ticket);
        return 0;
    }
    ticket->processor =
        ticket->route == ON_BOTH ? share_out(ticket) : (ticket->route == ON_GPU ? GPU : CPU);
    if (ticket->processor == GPU && ticket->prefetches && ticket->room_share == 0)
        starpu_prefetch_task_input_on_node_prio(job, engine.gpu_node, job->priority);

    pthread_mutex_lock(&scheduler_lock);
    struct queue *queue = claim(ticket) ? enqueue(ticket) : NULL;
    if (!queue)
        hold_back(ticket);
    starpu_push_task_end(job);
    pthread_mutex_unlock(&scheduler_lock);
    if (queue)
        wake(queue);
    return 0;
}

static void admit_held_back(void)
{
    for (struct ticket **place = &held_back; *place;) {
        struct ticket *ticket = *place;
        if (claim(ticket)) {
            *place = ticket->sibling;
            wake(enqueue(ticket));
        } else {
            place = &ticket->sibling;
        }
    }
}

static void offered_task_ended(const struct ticket *ticket)
{
    pthread_mutex_lock(&scheduler_lock);
    sharing_ended(ticket);
    bool is_done = sharing_gpu_is_done();
    pthread_mutex_unlock(&scheduler_lock);
    if (is_done)
        pthread_cond_broadcast(&wake_feeders);
    scheduler_wake_cores(1);
}

void scheduler_task_ended(const struct ticket *ticket)
{
    if (ticket->offered)
        offered_task_ended(ticket);
    bool claimed = ticket->alone || room_needed(ticket) > 0;
    if (ticket->backlog_share == 0 && !claimed)
        return;
    pthread_mutex_lock(&scheduler_lock);
    queues[ticket->processor].backlog -= ticket->backlog_share;
    room_claimed -= room_needed(ticket);
    taken_alone[ticket->processor] &= !ticket->alone;
    if (claimed)
        admit_held_back();
    pthread_mutex_unlock(&scheduler_lock);
}

void scheduler_submitting(bool at_work)
{
    sharing_note_feeder(SUBMITTER, at_work);
    if (at_work)
        return;
    pthread_mutex_lock(&scheduler_lock);
    pthread_cond_broadcast(&wake_feeders);
    pthread_mutex_unlock(&scheduler_lock);
}

bool scheduler_has_task_for_cores(void)
{
    return queues[CPU].top;
}

/* Waking a thread takes longer than many small tasks do. */
static void linger(void)
{
    const int64_t until = nanoseconds_now() + 20000;
    while (!queues[CPU].top && !team_may_want_help() && nanoseconds_now() < until)
        spin_pause();
}

static struct ticket *take_top(struct queue *queue)
{
    struct ticket *ticket = queue->top;
    if (ticket)
        queue->top = heap_without_top(ticket);
    return ticket;
}

/* The GPU takes chunks before a stream is free for them, so that their uploads never pause. */
static void take_offers_ahead(void)
{
    while (sharing_has_offer_for_gpu()) {
        sharing_note_feeder(DRIVER, true);
        pthread_mutex_lock(&scheduler_lock);
        const struct ticket *top = queues[GPU].top;
        struct ticket *ticket = sharing_take(GPU, top && !top->offered ? top : NULL, false);
        pthread_mutex_unlock(&scheduler_lock);
        if (!ticket)
            break;
        starpu_prefetch_task_input_on_node_prio(ticket->job, engine.gpu_node,
                                                ticket->job->priority);
        pthread_mutex_lock(&scheduler_lock);
        enqueue(ticket);
        pthread_mutex_unlock(&scheduler_lock);
    }
}

/* The GPU's thread also serves every copy, and must return while any could be asked for. */
static struct ticket *wait_on_gpu(void)
{
    while (!queues[GPU].top && gpu_needs == 0)
        pthread_cond_wait(&queues[GPU].wake, &scheduler_lock);
    return take_top(&queues[GPU]);
}

/* StarPU asks a CPU worker for a task only when it has nothing else to do, so it may sleep here, or
 * help a team. */
static struct ticket *wait_on_core(int index)
{
    for (;;) {
        bool computes = sharing_leaves_free(index);
        struct ticket *ticket = computes ? sharing_take(CPU, queues[CPU].top, false) : NULL;
        ticket = ticket ? ticket : take_top(&queues[CPU]);
        struct team *team = ticket ? NULL : team_join(computes ? 0 : sharing_computing_cores());
        if (!ticket && !team && computes)
            ticket = sharing_take(CPU, NULL, true);
        if (ticket)
            return ticket;
        if (team) {
            pthread_mutex_unlock(&scheduler_lock);
            binding_follow_program(index);
            team_help(team);
            linger();
            pthread_mutex_lock(&scheduler_lock);
            continue;
        }
        if (!computes) /* the signal that woke it may have been meant for an offer */
            pthread_cond_signal(&queues[CPU].wake);
        pthread_cond_wait(computes ? &queues[CPU].wake : &wake_feeders, &scheduler_lock);
    }
}

/* StarPU's trace shows a worker as sleeping only after it has once been given nothing. */
static bool should_seem_idle(void)
{
#ifdef STARPU_NON_BLOCKING_DRIVERS /* or it would really sleep, and nothing here wakes it */
    static _Thread_local bool just_did;
    just_did = !just_did && starpu_trace_is_on() && !queues[CPU].top;
    return just_did;
#else
    return false;
#endif
}

static struct starpu_task *pop(unsigned context)
{
    (void)context;
    static _Thread_local int index = -1;
    bool on_gpu = starpu_worker_get_type(starpu_worker_get_id()) == STARPU_CUDA_WORKER;
    if (on_gpu)
        take_offers_ahead();
    if (on_gpu && gpu_needs > 0 && !queues[GPU].top)
        return NULL;
    if (index < 0)
        index = scheduler_worker_index();
    if (!on_gpu && should_seem_idle())
        return NULL;
    if (!on_gpu)
        linger();

    starpu_worker_relax_on();
    pthread_mutex_lock(&scheduler_lock);
    struct ticket *ticket = on_gpu ? wait_on_gpu() : wait_on_core(index);
    pthread_mutex_unlock(&scheduler_lock);
    starpu_worker_relax_off();
    if (!on_gpu)
        binding_follow_program(index);
    return ticket ? ticket->job : NULL;
}

void scheduler_need_gpu(void)
{
    pthread_mutex_lock(&scheduler_lock);
    gpu_needs++;
    pthread_mutex_unlock(&scheduler_lock);
    pthread_cond_broadcast(&queues[GPU].wake);
}

void scheduler_spare_gpu(void)
{
    gpu_needs--;
}

int scheduler_worker_index(void)
{
    /* StarPU numbers the workers of one kind consecutively. */
    int worker = starpu_worker_get_id();
    return worker - starpu_worker_get_by_type(starpu_worker_get_type(worker), 0);
}

static void nothing_to_do(unsigned context)
{
    (void)context;
}

struct starpu_sched_policy scheduler_policy = {
    .init_sched = nothing_to_do,
    .deinit_sched = nothing_to_do,
    .push_task = push,
    .pop_task = pop,
    .prefetches = 1,
    .policy_name = "yoke",
    .policy_description = "earliest deadline first, with one queue for each kind of processor",
    .worker_type = STARPU_WORKER_LIST,
};
