/* One thread plans operations in turn, and submits the task graphs of the short ones. Long ones go
 * to a thread pool, so that an algorithm can be a plain loop that blocks on a full window, and
 * still delay nothing short. While the planner is busy with direct dispatch, a second one takes
 * over. */
#include "planner.h"

#include "admission.h"
#include "engine.h"
#include "residents.h"
#include "runtime/base/fork.h"
#include "runtime/device/staging.h"
#include "runtime/machine/gpu_memory.h"
#include "runtime/machine/threads.h"
#include "runtime/matrix/tile_grid.h"
#include "runtime/operation/operation.h"
#include "runtime/operation/stages.h"
#include "runtime/task/fusion.h"
#include "runtime/task/submit.h"

#include <math.h>

enum {
    MAX_THREADS = 16,              /* in a pool */
    IDLE_NANOSECONDS = 1500000000, /* before the GPUs' spare memory is given back */
};

struct queue {
    struct operation *first, *last;
};

/* Threads that submit one task graph each, and the operations that wait for one of them. */
struct thread_pool {
    int threads;
    struct queue queue;
};

/* Under order_lock. Short operations that wait for their own tasks are not held up by long ones. */
static struct thread_pool for_long_ones, for_short_ones;
static struct queue to_plan;
static int planners;
static bool planning, left_gpu;
static bool in_driver; /* the planner may be calling a GPU's driver, so exit waits for it */
static uint64_t trims_asked, trims_done;

/* Under order_lock. Small operations do not put off the return of what a large one has left. */
static int64_t spare_memory_due = FOREVER;
static double most_bytes_on_gpu;

IN_FORKED_CHILD(forget_planners)
{
    for_long_ones = for_short_ones = (struct thread_pool){0};
    to_plan = (struct queue){0};
    planners = 0;
    planning = in_driver = left_gpu = false;
    trims_done = trims_asked;
    spare_memory_due = FOREVER;
}

static void queue_add(struct queue *queue, struct operation *op)
{
    op->next_in_queue = NULL;
    *(queue->first ? &queue->last->next_in_queue : &queue->first) = op;
    queue->last = op;
}

static struct operation *queue_take(struct queue *queue)
{
    struct operation *op = queue->first;
    if (op)
        queue->first = op->next_in_queue;
    return op;
}

static void submit_graph(struct operation *op)
{
    dag_submit(op);
    operation_graph_submitted(op);
}

static void *submit_in_turn(void *argument)
{
    struct thread_pool *pool = argument;
    pthread_mutex_lock(&order_lock);
    for (struct operation *op; (op = queue_take(&pool->queue));) {
        pthread_mutex_unlock(&order_lock);
        submit_graph(op);
        pthread_mutex_lock(&order_lock);
    }
    pool->threads--;
    pthread_mutex_unlock(&order_lock);
    return NULL;
}

static bool hand_to_pool(struct operation *op)
{
    struct thread_pool *pool = is_long(op) ? &for_long_ones : &for_short_ones;
    pthread_mutex_lock(&order_lock);
    if (pool->threads < MAX_THREADS && thread_start("yoke-submit", submit_in_turn, pool))
        pool->threads++;
    bool taken = pool->threads > 0;
    if (taken)
        queue_add(&pool->queue, op);
    pthread_mutex_unlock(&order_lock);
    return taken;
}

static void *submit_alone(void *op)
{
    submit_graph(op);
    return NULL;
}

/* A collective one must not queue for a pool, since the queue's order may differ between ranks. */
static bool hand_over(struct operation *op)
{
    if (op->request.communicator)
        return thread_start("yoke-submit", submit_alone, op);
    return (is_long(op) || op->plan.waits) && hand_to_pool(op);
}

/* Returns the operation if it is for direct dispatch, which the caller then submits; else NULL. */
static struct operation *plan_and_submit(struct operation *op)
{
    const char *why_not = engine_start_as_prepared();
    if (why_not)
        operation_fail(
            op, failure_new(why_not == NO_ROOM || why_not == NO_THREAD ? YOKE_OUT_OF_MEMORY
                                                                       : YOKE_SYSTEM_ERROR,
                            0, op->request.function, "the engine could not start: %s", why_not));
    submit_lock();
    bool planned = !operation_stopped(op) && plan_make(op);
    submit_unlock();
    if (!planned && !op->request.communicator) {
        operation_graph_submitted(op);
        return NULL;
    }
    if (op->plan.route == ON_GPU) /* the cores would fault them in as they compute */
        prefault_outputs(op);
    if (op->plan.is_direct)
        return op;
    if (!hand_over(op))
        submit_graph(op);
    return NULL;
}

static void note_gpu_use(double bytes)
{
    bool was_unarmed = spare_memory_due == FOREVER || spare_memory_due <= nanoseconds_now();
    if (8 * bytes >= most_bytes_on_gpu)
        spare_memory_due = nanoseconds_now() + IDLE_NANOSECONDS;
    most_bytes_on_gpu = fmax(most_bytes_on_gpu, bytes);
    if (was_unarmed)
        pthread_cond_signal(&work_for_planner);
}

static bool spare_memory_is_due(void)
{
    return spare_memory_due != FOREVER && !left_gpu && plan_gpus_are_idle() &&
           nanoseconds_now() >= spare_memory_due;
}

enum chore { FREE_GRID, SEND_RESIDENTS_HOME, RETURN_SPARE_MEMORY };

/* It lets go of order_lock meanwhile. */
static void call_driver(enum chore chore, struct grid *grid)
{
    in_driver = !left_gpu || chore == FREE_GRID;
    pthread_mutex_unlock(&order_lock);
    if (chore == FREE_GRID)
        grid_free(grid);
    else if (chore == SEND_RESIDENTS_HOME)
        residents_send_home();
    else
        FOR_EACH_GPU (gpu, ALL_GPUS)
            gpu_memory_trim(gpu);
    pthread_mutex_lock(&order_lock);
    in_driver = false;
    if (left_gpu || chore == SEND_RESIDENTS_HOME) /* for exit, or yoke_trim */
        wake_all(&order_progress);
}

static void free_retired_grid(void)
{
    struct grid *grid = retired_grids;
    retired_grids = grid->next_to_retire;
    if (left_gpu && grid->has_met_gpu)
        return; /* CUDA may be gone, and the process is about to be */
    if (grid->has_met_gpu && spare_memory_due == FOREVER) /* a kept matrix may go much later */
        note_gpu_use(0);
    call_driver(FREE_GRID, grid);
}

static bool needs_planner(void)
{
    return !planning && (fusion_is_due() || retired_grids || trims_done < trims_asked ||
                         to_plan.first || spare_memory_is_due());
}

static void call_planner(void)
{
    if (needs_planner())
        pthread_cond_signal(&work_for_planner);
}

/* Returns what plan_and_submit does, or NULL. */
static struct operation *do_next_chore(void)
{
    struct operation *direct = NULL;
    if (fusion_is_due()) {
        pthread_mutex_unlock(&order_lock);
        submit_lock();
        fusion_flush();
        submit_unlock();
        pthread_mutex_lock(&order_lock);
    } else if (retired_grids) { /* early, so that the next operation reuses the device memory */
        free_retired_grid();
    } else if (trims_done < trims_asked) {
        uint64_t asked = trims_asked;
        call_driver(SEND_RESIDENTS_HOME, NULL);
        trims_done = asked;
    } else if (spare_memory_is_due()) {
        spare_memory_due = FOREVER;
        most_bytes_on_gpu = 0;
        call_driver(RETURN_SPARE_MEMORY, NULL);
    } else {
        struct operation *op = queue_take(&to_plan);
        pthread_mutex_unlock(&order_lock);
        direct = plan_and_submit(op);
        pthread_mutex_lock(&order_lock);
    }
    return direct;
}

static void *plan_in_turn(void *unused)
{
    pthread_mutex_lock(&order_lock);
    for (;;) {
        while (!needs_planner())
            order_wait(&work_for_planner,
                       spare_memory_due > nanoseconds_now() ? spare_memory_due : FOREVER);
        planning = true;
        struct operation *direct = do_next_chore();
        planning = false;
        if (!direct)
            continue;
        planners += planners == 1 && thread_start("yoke-plan", plan_in_turn, NULL);
        call_planner();
        pthread_mutex_unlock(&order_lock);
        submit_graph(direct);
        pthread_mutex_lock(&order_lock);
    }
    return unused;
}

static bool enqueue(struct operation *op)
{
    if (!planners)
        planners = thread_start("yoke-plan", plan_in_turn, NULL);
    if (planners)
        queue_add(&to_plan, op);
    else
        stages_fail(op, failure_new(YOKE_OUT_OF_MEMORY, 0, op->request.function, "%s", NO_THREAD));
    call_planner();
    return planners;
}

static void conclude(struct operation *op)
{
    plan_conclude(op);
    if (op->plan.admitted && op->plan.route != ON_CPU) {
        staging_end_flushes(); /* the caller is about to have its memory back */
        note_gpu_use(op->plan.estimate.bytes);
    }
}

yoke_future *planner_submit(const struct request *request)
{
    static const struct operation_hooks hooks = {enqueue, conclude};
    if (request->algorithm && !order_is_stuck)
        engine_prepare();
    return operation_submit(request, &hooks);
}

void planner_trim(void)
{
    if (order_is_stuck)
        return;
    pthread_mutex_lock(&order_lock);
    uint64_t asked = planners ? ++trims_asked : 0;
    call_planner();
    while (trims_done < asked)
        order_wait_as_caller(&order_progress, FOREVER);
    pthread_mutex_unlock(&order_lock);
}

bool planner_leave_gpu(int64_t deadline)
{
    left_gpu = true;
    while (in_driver && order_wait_for(&order_progress, deadline))
        continue;
    return !in_driver;
}
