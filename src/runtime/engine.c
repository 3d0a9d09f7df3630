/* Start-up, exit and fork. */
#include "engine.h"

#include "cost.h"
#include "operation.h"
#include "scheduler.h"
#include "starpu_setup.h"
#include "submitter.h"
#include "threads.h"
#include "trace.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum {
    MAX_CPU_WORKERS = 128, /* OpenBLAS, as Debian builds it, has buffers for no more */
    MAX_STAGING_THREADS = 16,
};

struct engine engine;

static pthread_mutex_t start_lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t start_ended = PTHREAD_COND_INITIALIZER;
static bool starting, forked;
static atomic_bool started;
static const char *why_not_started;

static void go_without_gpu(const char *why)
{
    engine.gpu.usable = false;
    engine.gpu.why_not = why;
}

static const char *start_starpu(void)
{
    engine.cpu_workers = (int)smaller(engine.topology.cores, smaller(MAX_CPU_WORKERS, STARPU_MAXCPUS));
    /* One processor is for the thread that drives the GPU, and one for the program. */
    engine.staging_threads =
        (int)larger(1, smaller(engine.topology.hardware_threads - 2, MAX_STAGING_THREADS));
    gpu_open(&engine.gpu, engine.staging_threads);
    const char *why_not = starpu_setup_and_start(&engine);
    if (why_not)
        return why_not;
    int gpu_worker = starpu_worker_get_by_type(STARPU_CUDA_WORKER, 0);
    if (gpu_worker >= 0)
        engine.gpu_node = (int)starpu_worker_get_memory_node(gpu_worker);
    else if (engine.gpu.usable)
        go_without_gpu("StarPU started no CUDA worker");
    return NULL;
}

static const char *join_starpu(void)
{
    engine.joined = true;
    engine.cpu_workers = (int)starpu_cpu_worker_get_count();
    go_without_gpu("the program started StarPU itself, and then Yoke uses only its CPU workers");
    if (starpu_memory_nodes_get_numa_count() > 1)
        return "the program started StarPU itself, with several NUMA memory nodes";
    return engine.cpu_workers ? NULL : "the program started StarPU itself, with no CPU worker";
}

/* The workers are left asleep. What matters is that none is inside CUDA or OpenBLAS when those are
 * torn down. */
static void at_exit(void)
{
    operations_stop();
    trace_to("");
}

static void *start(void *unused)
{
    starpu_get_version(&engine.starpu_version[0], &engine.starpu_version[1],
                       &engine.starpu_version[2]);
    if (!topology_discover(&engine.topology)) {
        why_not_started = "hwloc could not read the machine's topology";
    } else {
        topology_unbind_thread();
        why_not_started = starpu_is_initialized() ? join_starpu() : start_starpu();
    }
    cost_set_up(engine.cpu_workers, &engine.gpu);
    /* Again, because handlers run in reverse and CUDA has registered its own meanwhile. */
    atexit(at_exit);

    pthread_mutex_lock(&start_lock);
    started = true;
    pthread_cond_broadcast(&start_ended);
    pthread_mutex_unlock(&start_lock);
    return unused;
}

const char *engine_start(void)
{
    if (forked)
        return "this process was forked after the engine had started";
    if (started)
        return why_not_started;
    engine_watch_process();
    /* On a thread of Yoke's, since StarPU's workers inherit its signal mask and affinity. */
    pthread_mutex_lock(&start_lock);
    if (!starting)
        starting = thread_start("yoke-start", start, NULL);
    while (starting && !started)
        pthread_cond_wait(&start_ended, &start_lock);
    pthread_mutex_unlock(&start_lock);
    return started ? why_not_started : "no thread could be started";
}

const char *engine_why_no_gpu(void)
{
    return engine.gpu.usable ? gpu_fault() : engine.gpu.why_not;
}

static void before_fork(void)
{
    pthread_mutex_lock(&order_lock);
}

static void after_fork_in_parent(void)
{
    pthread_mutex_unlock(&order_lock);
}

static void after_fork_in_child(void)
{
    forked = true;
    operations_refuse_after_fork();
    submitter_after_fork();
    trace_forget();
    pthread_mutex_unlock(&order_lock);
}

static void register_handlers(void)
{
    atexit(at_exit);
    pthread_atfork(before_fork, after_fork_in_parent, after_fork_in_child);
}

void engine_watch_process(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, register_handlers);
}

/* cuBLAS registers exit handlers whenever it first uses a part of itself, and those would run before
 * Yoke's. The main thread's own destructors run before all of them, and only at exit. */
// NOLINTBEGIN(bugprone-reserved-identifier): glibc's hook for thread-local destructors
extern void *__dso_handle;
int __cxa_thread_atexit_impl(void (*destructor)(void *), void *argument, void *library);
// NOLINTEND(bugprone-reserved-identifier)

static void before_exit_handlers(void *unused)
{
    (void)unused;
    operations_stop();
}

__attribute__((constructor)) static void watch_main_thread(void)
{
    if (gettid() == getpid())
        __cxa_thread_atexit_impl(before_exit_handlers, NULL, &__dso_handle);
}
