/* Starting the engine, and whether it has a GPU. */
#include "engine.h"

#include "operation.h"
#include "process.h"
#include "profile_figures.h"
#include "scheduler.h"
#include "starpu_setup.h"
#include "threads.h"
#include "trace_folder.h"
#include "tuning.h"

#include <stdio.h>
#include <stdlib.h>

struct engine engine;

static pthread_cond_t start_ended = PTHREAD_COND_INITIALIZER;
static bool starting;
static atomic_bool started, exiting;
static const char *why_not_started;

static const char *join_starpu(void)
{
    engine.joined = true;
    gpus_do_without("the program started StarPU itself, and then Yoke uses only its CPU workers");
    if (!starpu_setup_join(&engine))
        return "starpu_init failed";
    engine.cpu_workers = (int)starpu_cpu_worker_get_count();
    if (starpu_memory_nodes_get_numa_count() > 1)
        return "the program started StarPU itself, with several NUMA memory nodes";
    return engine.cpu_workers ? NULL : "the program started StarPU itself, with no CPU worker";
}

static const char *start_starpu(void)
{
    engine.cpu_workers =
        (int)smaller(engine.topology.cores, smaller(MAX_CPU_WORKERS, STARPU_MAXCPUS));
    gpus_open(engine.topology.hardware_threads, engine.topology.neighbours);
    FOR_EACH_GPU (gpu, ALL_GPUS)
        engine.staging_threads += gpu->staging_threads;
    engine.staging_threads = (int)larger(1, engine.staging_threads);
    /* OpenBLAS would wait for ever for its buffer, under a limit on the address space. */
    engine.cpu_workers = threads_available(engine.cpu_workers, OPENBLAS_THREAD_BYTES);
    if (engine.cpu_workers == 0)
        return "the limits on memory or threads leave no room for a worker";
    /* The program goes on meanwhile, and may get there first. */
    const char *why_not = starpu_is_initialized() ? NULL : starpu_setup_and_start(&engine);
    if (why_not)
        return why_not;
    if (!scheduler_is_in_use())
        return join_starpu();
    gpus_connect();
    return NULL;
}

static void *start(void *unused)
{
    int64_t began = profile_clock();
    trace_folder_open();
    starpu_get_version(&engine.starpu_version[0], &engine.starpu_version[1],
                       &engine.starpu_version[2]);
    if (!topology_discover(&engine.topology)) {
        why_not_started = "hwloc could not read the machine's topology";
    } else {
        topology_unbind_thread();
        why_not_started = starpu_is_initialized() ? join_starpu() : start_starpu();
    }
    tuning_load();
    profile_add_cost(STARTUP, began, 0);
    /* For an exit from another thread than main's. CUDA has registered its own by now. */
    atexit(engine_leave_gpu);

    pthread_mutex_lock(&order_lock);
    started = true;
    pthread_cond_broadcast(&start_ended);
    pthread_mutex_unlock(&order_lock);
    return unused;
}

const char *engine_start(void)
{
    if (process_is_forked())
        return "this process was forked after the engine had started";
    if (started)
        return why_not_started;
    settings_read_environment();
    process_watch();
    /* On a thread of Yoke's, since StarPU's workers inherit its signal mask and affinity. */
    pthread_mutex_lock(&order_lock);
    if (!starting)
        starting = thread_start("yoke-start", start, NULL);
    while (starting && !started)
        order_wait(&start_ended, FOREVER);
    pthread_mutex_unlock(&order_lock);
    return started ? why_not_started : "no thread could be started";
}

bool engine_has_started(void)
{
    return started && !why_not_started && !process_is_forked();
}

const char *engine_why_no_gpu(void)
{
    if (exiting)
        return "the process is exiting";
    return gpus_why_none() ? gpus_why_none() : gpus_fault();
}

void engine_leave_gpu(void)
{
    if (atomic_exchange(&exiting, true))
        return;
    operations_stop(false);
    if (!process_is_forked())
        gpus_flush_events();
    profile_print_at_exit();
}

bool engine_is_exiting(void)
{
    return exiting;
}
