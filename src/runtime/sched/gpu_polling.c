/* Paces the threads that poll a GPU. StarPU polls without a pause, which takes a whole core from
 * staging, from locking or from the program when cores are scarce. */
#include "gpu_polling.h"

#include "runtime/machine/gpus.h"
#include "runtime/machine/resources.h"
#include "runtime/machine/threads.h"

#include <pthread.h>
#include <starpu.h>
#include <stdatomic.h>

enum { SHORTEST_PAUSE = 10000, LONGEST_PAUSE = 400000 }; /* nanoseconds */

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t stirred = PTHREAD_COND_INITIALIZER;
static _Atomic int64_t last_activity, queued[MAX_GPUS];
static atomic_int sleepers;
static _Thread_local int idle_rounds;
atomic_long gpu_polling_pauses[PROCESSOR_KINDS];

void gpu_polling_note_activity(void)
{
    last_activity = nanoseconds_now();
    if (sleepers == 0)
        return;
    pthread_mutex_lock(&lock);
    pthread_mutex_unlock(&lock);
    pthread_cond_broadcast(&stirred);
}

void gpu_polling_note_queued(const struct gpu *gpu, int64_t nanoseconds)
{
    queued[gpu->index] += nanoseconds;
    gpu_polling_note_activity();
}

void gpu_polling_note_task_for_core(void)
{
    idle_rounds = 0;
}

/* StarPU calls this in each round of a worker, and over and over while a core waits for a tile.
 * What one round finds, the next few may have to act on. The pause is short beside the kernels that
 * are queued, or else beside the time for which nothing has happened. */
static unsigned pause_if_idle(void *unused)
{
    enum { ROUNDS_TO_ACT = 3 };
    static _Thread_local int64_t activity_seen;
    (void)unused;
    idle_rounds = activity_seen == last_activity ? (int)smaller(idle_rounds + 1, ROUNDS_TO_ACT) : 0;
    activity_seen = last_activity;
    const int worker = idle_rounds == ROUNDS_TO_ACT ? starpu_worker_get_id() : -1;
    if (worker < 0 || !cores_are_scarce())
        return true;
    const struct gpu *gpu = gpu_of_worker(worker);
    gpu_polling_pauses[gpu ? GPU : CPU]++;
    static _Thread_local bool has_slept;
    if (gpu && !has_slept)
        thread_ask_for_short_turns();
    has_slept = true;
    int64_t now = nanoseconds_now();
    int64_t pause = larger(gpu ? queued[gpu->index] / 8 : 0, (now - activity_seen) / 2);
    int64_t until = now + smaller(SHORTEST_PAUSE + pause, LONGEST_PAUSE);
    pthread_mutex_lock(&lock);
    sleepers++;
    if (activity_seen == last_activity)
        pthread_cond_clockwait(&stirred, &lock, CLOCK_MONOTONIC,
                               &(struct timespec){until / 1000000000, until % 1000000000});
    sleepers--;
    pthread_mutex_unlock(&lock);
    idle_rounds = 1;
    return true;
}

void gpu_polling_install(void)
{
    starpu_progression_hook_register(pause_if_idle, NULL);
}
