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
static uint64_t attempts_ended;
static atomic_bool started, exiting;
static const char *why_not_started;

static const char *join_starpu(void)
{
    gpus_do_without("the program started StarPU itself, and then Yoke uses only its CPU workers");
    engine.joined = engine.joined || starpu_setup_join(&engine);
    if (!engine.joined)
        return "starpu_init failed";
    engine.cpu_workers = (int)starpu_cpu_worker_get_count();
    if (starpu_memory_nodes_get_numa_count() > 1)
        return "the program started StarPU itself, with several NUMA memory nodes";
    return engine.cpu_workers ? NULL : "the program started StarPU itself, with no CPU worker";
}

static void open_gpus(void)
{
    gpus_open(engine.topology.hardware_threads, engine.topology.neighbours);
    FOR_EACH_GPU (gpu, ALL_GPUS)
        engine.staging_threads += gpu->staging_threads;
    engine.staging_threads = (int)larger(1, engine.staging_threads);
}

static const char *start_starpu(void)
{
    if (!engine.staging_threads)
        open_gpus();
    int wanted = (int)smaller(engine.topology.cores, smaller(MAX_CPU_WORKERS, STARPU_MAXCPUS));
    /* OpenBLAS would wait for ever for its buffer, under a limit on the address space. */
    engine.cpu_workers = threads_available(wanted, OPENBLAS_THREAD_BYTES);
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

/* Memory, a thread or a directory may be lacking only for now, so the next call tries again. */
static void *start(void *unused)
{
    static bool has_topology;
    int64_t began = profile_clock();
    if (attempts_ended == 0)
        trace_folder_open();
    starpu_get_version(&engine.version_of_starpu[0], &engine.version_of_starpu[1],
                       &engine.version_of_starpu[2]);
    const char *why_not = "hwloc could not read the machine's topology";
    has_topology = has_topology || topology_discover(&engine.topology);
    if (has_topology) {
        topology_unbind_thread();
        why_not = starpu_is_initialized() ? join_starpu() : start_starpu();
    }
    tuning_load();
    profile_add_cost(STARTUP, began, 0);
    /* For an exit from another thread than main's. CUDA has registered its own by now. */
    if (attempts_ended == 0)
        atexit(engine_leave_gpu);

    pthread_mutex_lock(&order_lock);
    why_not_started = why_not;
    started = !why_not;
    starting = false;
    attempts_ended++;
    pthread_cond_broadcast(&start_ended);
    pthread_mutex_unlock(&order_lock);
    return unused;
}

const char *engine_start(void)
{
    if (process_is_forked())
        return "this process was forked after the engine had started";
    if (started)
        return NULL;
    settings_read_environment();
    process_watch();
    /* On a thread of Yoke's, since StarPU's workers inherit its signal mask and affinity. */
    pthread_mutex_lock(&order_lock);
    uint64_t before = attempts_ended;
    if (!starting && !started)
        starting = thread_start("yoke-start", start, NULL);
    while (starting && attempts_ended == before)
        order_wait(&start_ended, FOREVER);
    const char *why_not = started                    ? NULL
                          : attempts_ended == before ? "no thread could be started"
                                                     : why_not_started;
    pthread_mutex_unlock(&order_lock);
    return why_not;
}

bool engine_has_started(void)
{
    return started && !process_is_forked();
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
