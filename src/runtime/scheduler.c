/* One queue of ready tasks for the cores and one for the GPU's streams, most urgent first. Unlike
 * StarPU's own policies it needs no calibration, treats the streams as one device, and lets idle
 * workers sleep, which leaves the cores to staging and to the program. */
#include "scheduler.h"

#include "engine.h"
#include "topology.h"

#include <math.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct queue {
    struct ticket *_Atomic top; /* of a pairing heap; read without the lock only as a hint */
    double backlog;             /* seconds of work queued or running */
    pthread_cond_t wake;
} queues[PROCESSOR_KINDS] = {{.wake = PTHREAD_COND_INITIALIZER},
                             {.wake = PTHREAD_COND_INITIALIZER}};
static atomic_long gpu_needs;

/* Tasks that hold many tiles each could wait for each other's memory for ever, and two that each
 * want a whole processor would only hold up the workers. Such tasks claim what they need first. */
enum { ALL_ROOM = 1 << 20 };
static long room_claimed;
static bool taken_alone[PROCESSOR_KINDS];
static struct ticket *held_back; /* most urgent first */

static bool goes_before(const struct ticket *a, const struct ticket *b)
{
    if (a->deadline != b->deadline)
        return a->deadline < b->deadline;
    if (a->driven != b->driven)
        return a->driven;
    /* Many cores need the critical path kept ahead. One GPU is kept busy by any ready task, and
     * gains from finishing results early, so that they leave while it computes. */
    int64_t first = a->processor == CPU ? a->rank.step : a->rank.result;
    int64_t second = a->processor == CPU ? b->rank.step : b->rank.result;
    return first != second ? first < second : a->sequence < b->sequence;
}

static struct ticket *meld(struct ticket *a, struct ticket *b)
{
    if (!a || !b)
        return a ? a : b;
    struct ticket *parent = goes_before(b, a) ? b : a, *child = parent == a ? b : a;
    child->sibling = parent->child;
    parent->child = child;
    return parent;
}

static struct ticket *meld_siblings(struct ticket *siblings)
{
    struct ticket *pairs = NULL, *top = NULL;
    while (siblings) {
        struct ticket *a = siblings, *b = a->sibling;
        siblings = b ? b->sibling : NULL;
        struct ticket *pair = meld(a, b);
        pair->sibling = pairs;
        pairs = pair;
    }
    while (pairs) {
        struct ticket *pair = pairs;
        pairs = pair->sibling;
        top = meld(top, pair);
    }
    return top;
}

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
    pthread_mutex_lock(&lock);
    enum processor processor =
        queues[GPU].backlog + on_gpu < queues[CPU].backlog + on_cpu ? GPU : CPU;
    ticket->backlog_share = processor == GPU ? on_gpu : on_cpu / cost_model.cores;
    queues[processor].backlog += ticket->backlog_share;
    pthread_mutex_unlock(&lock);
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
    while (*place && goes_before(*place, ticket))
        place = &(*place)->sibling;
    ticket->sibling = *place;
    *place = ticket;
}

static struct queue *enqueue(struct ticket *ticket)
{
    struct queue *queue = &queues[ticket->driven ? CPU : ticket->processor];
    queue->top = meld(queue->top, ticket);
    return queue;
}

static int push(struct starpu_task *job)
{
    struct ticket *ticket = job->cl_arg;
    ticket->job = job;
    ticket->processor =
        ticket->route == ON_BOTH ? share_out(ticket) : (ticket->route == ON_GPU ? GPU : CPU);
    if (ticket->processor == GPU && ticket->prefetches && ticket->room_share == 0)
        starpu_prefetch_task_input_on_node_prio(job, engine.gpu_node, job->priority);

    pthread_mutex_lock(&lock);
    struct queue *queue = claim(ticket) ? enqueue(ticket) : NULL;
    if (!queue)
        hold_back(ticket);
    starpu_push_task_end(job);
    pthread_mutex_unlock(&lock);
    if (queue)
        pthread_cond_signal(&queue->wake);
    return 0;
}

static void admit_held_back(void)
{
    for (struct ticket **place = &held_back; *place;) {
        struct ticket *ticket = *place;
        if (claim(ticket)) {
            *place = ticket->sibling;
            pthread_cond_signal(&enqueue(ticket)->wake);
        } else {
            place = &ticket->sibling;
        }
    }
}

void scheduler_task_ended(const struct ticket *ticket)
{
    bool claimed = ticket->alone || room_needed(ticket) > 0;
    if (ticket->backlog_share == 0 && !claimed)
        return;
    pthread_mutex_lock(&lock);
    queues[ticket->processor].backlog -= ticket->backlog_share;
    room_claimed -= room_needed(ticket);
    taken_alone[ticket->processor] &= !ticket->alone;
    if (claimed)
        admit_held_back();
    pthread_mutex_unlock(&lock);
}

/* Waking a thread takes longer than many small tasks do. */
static void linger(const struct queue *queue)
{
    const int64_t until = nanoseconds_now() + 20000;
    while (!queue->top && nanoseconds_now() < until)
        spin_pause();
}

/* StarPU asks a CPU worker for a task only when it has nothing else to do, so it may sleep here.
 * The GPU's thread also serves every copy, and must return while any could be asked for. */
static struct starpu_task *pop(unsigned context)
{
    (void)context;
    static _Thread_local bool bound;
    bool on_gpu = starpu_worker_get_type(starpu_worker_get_id()) == STARPU_CUDA_WORKER;
    struct queue *queue = &queues[on_gpu ? GPU : CPU];
    if (on_gpu && gpu_needs > 0 && !queue->top)
        return NULL;
    if (!on_gpu && !bound) {
        bound = true;
        topology_bind_thread(scheduler_worker_index());
    }
    if (!on_gpu)
        linger(queue);

    starpu_worker_relax_on();
    pthread_mutex_lock(&lock);
    while (!queue->top && !(on_gpu && gpu_needs > 0))
        pthread_cond_wait(&queue->wake, &lock);
    struct ticket *ticket = queue->top;
    if (ticket)
        queue->top = meld_siblings(ticket->child);
    pthread_mutex_unlock(&lock);
    starpu_worker_relax_off();
    return ticket ? ticket->job : NULL;
}

void scheduler_need_gpu(void)
{
    pthread_mutex_lock(&lock);
    gpu_needs++;
    pthread_mutex_unlock(&lock);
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
