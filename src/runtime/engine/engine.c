/* Starts the engine: finds the cores and GPUs, and starts or joins StarPU. */
#include "engine.h"

#include "residents.h"
#include "runtime/base/environment.h"
#include "runtime/base/fork.h"
#include "runtime/base/reserve.h"
#include "runtime/cost/tuning.h"
#include "runtime/machine/gpu_memory.h"
#include "runtime/machine/interpose.h"
#include "runtime/machine/openblas_buffers.h"
#include "runtime/machine/threads.h"
#include "runtime/sched/gpu_polling.h"
#include "runtime/sched/scheduler.h"
#include "runtime/task/executors.h"
#include "runtime/trace/profile.h"
#include "runtime/trace/trace_folder.h"
#include "settings.h"

#include <starpu.h>

const char NO_ROOM[] = "the limits on memory or threads leave no room for a worker";
const char NO_THREAD[] = "no thread could be started";

static const char START_THREAD[] = "yoke-start";
static struct wakeup start_ended;
static bool starting;
static uint64_t attempts_ended;
static atomic_bool started, has_environment;
static const char *why_not_started;

IN_FORKED_CHILD(forget_start)
{
    started = starting = false;
    has_environment = false;
}

static const char *join_starpu(void)
{
    gpus_do_without("the program started StarPU itself, and then Yoke uses only its CPU workers");
    resources.joined = resources.joined || starpu_setup_join(&resources);
    if (!resources.joined)
        return "starpu_init failed";
    resources.cpu_workers = (int)starpu_cpu_worker_get_count();
    if (starpu_memory_nodes_get_numa_count() > 1)
        return "the program started StarPU itself, with several NUMA memory nodes";
    return resources.cpu_workers ? NULL : "the program started StarPU itself, with no CPU worker";
}

extern const struct gpu_driver cuda_driver, opencl_driver;
static const struct gpu_driver *const drivers[BACK_ENDS] = {
#ifdef YOKE_WITH_CUDA
    [CUDA_BACK_END] = &cuda_driver,
#else
    NULL,
#endif
#ifdef YOKE_WITH_OPENCL
    [OPENCL_BACK_END] = &opencl_driver,
#endif
};

static void open_gpus(void)
{
    gpu_memory_evict = residents_evict;
    gpus_open(drivers, resources.topology.hardware_threads, resources.topology.ranks);
    FOR_EACH_GPU (gpu, ALL_GPUS)
        resources.staging_threads += gpu->staging_threads;
    resources.staging_threads = (int)larger(1, resources.staging_threads);
}

static int workers_that_fit(void)
{
    int wanted = (int)smaller(resources.topology.cores, smaller(MAX_CPU_WORKERS, STARPU_MAXCPUS));
    return (int)larger(1, threads_available(wanted, OPENBLAS_THREAD_BYTES));
}

static const char *start_starpu(void)
{
    if (!resources.staging_threads)
        open_gpus();
    resources.cpu_workers = workers_that_fit();
    if (threads_available(1 + gpus.count, 1) <= gpus.count) /* StarPU would abort */
        return NO_ROOM;
    /* The program goes on meanwhile, and may get there first. */
    const char *why_not = starpu_is_initialized() ? NULL : starpu_setup_and_start(&resources);
    if (why_not)
        return why_not;
    if (!scheduler_is_in_use())
        return join_starpu();
    gpus_connect();
    if (gpus.count > 0)
        gpu_polling_install();
    interpose_on_libraries(); /* on those that the drivers have loaded */
    return NULL;
}

static const char *start_in_full(void)
{
    static bool has_topology;
    interpose_on_libraries();
    if (attempts_ended == 0)
        trace_folder_open();
    has_topology = has_topology || topology_discover(&resources.topology, interpose_on_libraries);
    if (!has_topology)
        return "hwloc could not read the machine's topology";
    topology_unbind_thread();
    return starpu_is_initialized() ? join_starpu() : start_starpu();
}

static const char *start_in_child(void)
{
    gpus_do_without("this process was forked after the engine had started");
    topology_inherit(&resources.topology);
    resources.joined = false;
    resources.staging_threads = 1;
    resources.cpu_workers = forked_workers_start(workers_that_fit());
    return resources.cpu_workers ? NULL : NO_ROOM;
}

/* Memory, a thread or a directory may be lacking only for now, so the next call tries again. */
static void *start(void *unused)
{
    const struct claim for_starpu = {.submission = 32 * MIB};
    int64_t began = profile_clock();
    starpu_get_version(&resources.version_of_starpu[0], &resources.version_of_starpu[1],
                       &resources.version_of_starpu[2]);
    const char *why_not = NO_ROOM;
    pthread_rwlock_wrlock(&environ_lock);
    pthread_setname_np(pthread_self(), DRIVER_THREAD);
    if (has_environment && reserve_claim(for_starpu)) {
        if (openblas_buffers_ensure(1) > 0)
            why_not = process_is_forked() ? start_in_child() : start_in_full();
        reserve_note_submitted(for_starpu);
        reserve_relax();
    }
    tuning_load();
    pthread_setname_np(pthread_self(), START_THREAD);
    pthread_rwlock_unlock(&environ_lock);
    profile_add_cost(STARTUP, began, 0);

    pthread_mutex_lock(&order_lock);
    why_not_started = why_not;
    started = !why_not;
    starting = false;
    attempts_ended++;
    wake_all(&start_ended);
    pthread_mutex_unlock(&order_lock);
    return unused;
}

void engine_prepare(void)
{
    if (started)
        return;
    settings_read_environment();
    fork_note_engine();
    exit_watch();
    interpose_on_program();
    pthread_mutex_lock(&order_lock);
    if (!starting && !started)
        has_environment = environment_copy() || has_environment;
    pthread_mutex_unlock(&order_lock);
}

const char *engine_start(void)
{
    engine_prepare();
    return engine_start_as_prepared();
}

const char *engine_start_as_prepared(void)
{
    if (started)
        return NULL;

    /* On a thread of Yoke's, since StarPU's workers inherit its signal mask and affinity. */
    pthread_mutex_lock(&order_lock);
    uint64_t before = attempts_ended;
    if (!starting && !started)
        starting = thread_start(START_THREAD, start, NULL);
    while (starting && attempts_ended == before)
        order_wait_for(&start_ended, FOREVER);
    const char *why_not = started ? NULL : attempts_ended == before ? NO_THREAD : why_not_started;
    pthread_mutex_unlock(&order_lock);
    return why_not;
}

bool engine_await_start(int64_t deadline)
{
    while (starting && order_wait_for(&start_ended, deadline))
        continue;
    return !starting;
}

bool engine_has_started(void)
{
    return started;
}
