/* Configures and starts StarPU. StarPU measures the bus unless it finds figures on disk, and
 * measuring resets the GPU under the program. So it gets a private directory with figures that
 * match the machine, for the moment that it takes to start. They only steer its choice of a copy's
 * source. */
#include "engine.h"

#include "runtime/base/environment.h"
#include "runtime/machine/gpu.h"
#include "runtime/machine/gpus.h"
#include "runtime/machine/resources.h"
#include "runtime/sched/scheduler.h"
#include "runtime/trace/fxt_trace.h"

#include <ftw.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

#define HOST_NAME "yoke"

enum { DIRECTORY_BYTES = 200 }; /* StarPU cuts longer paths short */

/* The file formats are those of StarPU 1.4's src/core/perfmodel/perfmodel_bus.c. */

static int numa_nodes(const struct resources *planned)
{
    return (int)smaller(planned->topology.all_numa_nodes, STARPU_MAXNUMANODES);
}

static int devices_of(enum starpu_node_kind kind)
{
    if (kind == STARPU_OPENCL_RAM && !gpus_of(OPENCL_BACK_END))
        return 0;
    return (int)(kind == STARPU_CUDA_RAM ? smaller(gpus.seen[CUDA_BACK_END], STARPU_MAXCUDADEVS)
                 : kind == STARPU_OPENCL_RAM
                     ? smaller(gpus.seen[OPENCL_BACK_END], STARPU_MAXOPENCLDEVS)
                     : 0);
}

static void write_config(FILE *file, const struct resources *planned)
{
    fprintf(file, "%d\n", planned->topology.all_cores);
    for (int kind = STARPU_CPU_RAM; kind < STARPU_NRAM; kind++)
        fprintf(file, "%d\n", kind == STARPU_CPU_RAM ? numa_nodes(planned) : devices_of(kind));
}

static void write_affinity(FILE *file, const struct resources *planned)
{
    fputs("# GPU\tNUMA0\n", file);
    for (int kind = STARPU_CUDA_RAM; kind < STARPU_NRAM; kind++)
        for (int gpu = 0; gpu < devices_of(kind); gpu++) {
            fprintf(file, "%d\t", gpu);
            for (int node = 0; node < numa_nodes(planned); node++)
                fprintf(file, "%d\t", node);
            fputc('\n', file);
        }
}

static void write_table(FILE *file, int hosts, int value, int between_gpus)
{
    for (int from = 0; from < STARPU_MAXNODES; from++) {
        for (int to = 0; to < STARPU_MAXNODES; to++)
            fprintf(file, "%d\t",
                    from == to                     ? 0
                    : from >= hosts && to >= hosts ? between_gpus
                                                   : value);
        fputc('\n', file);
    }
}

static bool all_are_peers(void)
{
    FOR_EACH_GPU (gpu, gpus_of(CUDA_BACK_END))
        if ((gpu->peers | bit_of(gpu)) != gpus_of(CUDA_BACK_END))
            return false;
    return true;
}

static bool write_bus_files(const char *directory, const struct resources *planned)
{
    enum { CONFIG, AFFINITY, LATENCY, BANDWIDTH, MICROSECONDS = 10, MEGABYTES_A_SECOND = 25000 };
    static const char *const kinds[] = {"config",    "affinity",     "latency",
                                        "bandwidth", "platform.xml", "platform.v4.xml"};
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/bus", directory);
    bool written = mkdir(path, S_IRWXU) == 0;
    for (int kind = 0; kind < COUNT_OF(kinds) && written; kind++) {
        snprintf(path, sizeof path, "%s/bus/" HOST_NAME ".%s", directory, kinds[kind]);
        FILE *file = fopen(path, "we");
        if (!file)
            return false;
        if (kind == CONFIG)
            write_config(file, planned);
        else if (kind == AFFINITY)
            write_affinity(file, planned);
        else if (kind == LATENCY)
            write_table(file, numa_nodes(planned), MICROSECONDS, MICROSECONDS);
        else if (kind == BANDWIDTH) /* so that a peer is preferred to the host */
            write_table(file, numa_nodes(planned), MEGABYTES_A_SECOND,
                        all_are_peers() ? 2 * MEGABYTES_A_SECOND : MEGABYTES_A_SECOND / 2);
        written = fclose(file) == 0;
    }
    return written;
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *walk)
{
    (void)status, (void)kind, (void)walk;
    return remove(path);
}

static void remove_directory(const char *directory)
{
    nftw(directory, remove_entry, 4, FTW_DEPTH | FTW_PHYS);
}

static bool make_directory(char directory[DIRECTORY_BYTES], const struct resources *planned)
{
    const char *parents[] = {environment_get("TMPDIR"), "/tmp", "/dev/shm",
                             environment_get("XDG_RUNTIME_DIR"), environment_get("HOME")};
    for (int i = 0; i < COUNT_OF(parents); i++) {
        if (!parents[i] || !*parents[i] ||
            snprintf(directory, DIRECTORY_BYTES, "%s/yoke-XXXXXX", parents[i]) >= DIRECTORY_BYTES ||
            !mkdtemp(directory))
            continue;
        if (write_bus_files(directory, planned))
            return true;
        remove_directory(directory);
    }
    return false;
}

static int start_with(const struct resources *planned)
{
    struct starpu_conf conf;
    starpu_conf_init(&conf);
    starpu_conf_noworker(&conf);
    conf.precedence_over_environment_variables = 1;
    conf.sched_policy = &scheduler_policy;
    conf.ncpus = planned->cpu_workers;
    conf.reserve_ncpus = 0;
    FOR_EACH_GPU (gpu, gpus_of(CUDA_BACK_END))
        conf.workers_cuda_gpuid[conf.ncuda++] = gpu->number;
    FOR_EACH_GPU (gpu, gpus_of(OPENCL_BACK_END))
        conf.workers_opencl_gpuid[conf.nopencl++] = gpu->number;
    conf.use_explicit_workers_cuda_gpuid = conf.use_explicit_workers_opencl_gpuid = 1;
    conf.catch_signals = 0;
    conf.calibrate = conf.bus_calibrate = conf.enable_map = 0;
    conf.trace_buffer_size = 16 * MIB;
    int error = starpu_init(&conf);
    if (!error)
        fxt_trace_begin();
    return error;
}

/* The settings count only if the program is just shutting it down. */
bool starpu_setup_join(const struct resources *planned)
{
    struct starpu_conf conf;
    starpu_conf_init(&conf);
    starpu_conf_noworker(&conf);
    conf.ncpus = planned->topology.cores;
    conf.catch_signals = 0;
    return starpu_init(&conf) == 0;
}

static char directory[DIRECTORY_BYTES], streams[16], traces[2];

static const struct variable variables[] = {
    {"STARPU_SILENT", "1"},
    {"STARPU_PERF_MODEL_DIR", directory},
    {"STARPU_HOSTNAME", HOST_NAME},
    {"STARPU_NWORKER_PER_CUDA", streams},
    {"STARPU_CUDA_PIPELINE", "1"},  /* or tasks queue on a busy stream beside an idle one */
    {"STARPU_OPENCL_ON_CPUS", "1"}, /* so that it numbers the devices as Yoke does */
    {"STARPU_WORKERS_NOBIND", "1"}, /* topology.c does it, and knows of quotas */
    {"STARPU_WORKERS_GETBIND", "0"},
    {"STARPU_MINIMUM_CLEAN_BUFFERS", "0"}, /* or it copies unfinished tiles back */
    {"STARPU_TARGET_CLEAN_BUFFERS", "0"},
    {"STARPU_FXT_TRACE", traces},
    {"STARPU_FXT_PREFIX", directory}, /* until fxt_trace_begin names the file */
    {"STARPU_MPI_NOBIND", "1"},
    {"STARPU_MPI_THREAD_CPUID", "0"},
    {"STARPU_MPI_GPUDIRECT", "0"},
    /* Meant for other StarPU programs, these would break what is set up here. */
    {"STARPU_SCHED", NULL},
    {"STARPU_USE_NUMA", NULL},
    {"STARPU_HWLOC_INPUT", NULL},
    {"STARPU_WORKERS_CUDAID", NULL},
    {"STARPU_WORKERS_OPENCLID", NULL},
    {"STARPU_OPENCL_ONLY_ON_CPUS", NULL},
    {"STARPU_MAIN_THREAD_BIND", NULL},
    {"STARPU_CUDA_THREAD_PER_WORKER", NULL},
    {"STARPU_CUDA_THREAD_PER_DEV", NULL},
    {"STARPU_DISPLAY_BINDINGS", NULL},
    {"STARPU_COMM_STATS", NULL},
    {"STARPU_MPI_HOSTNAMES", NULL},
    {"STARPU_MPI_THREAD_COREID", NULL},
    {"STARPU_MPI_STATS", NULL},
    {"STARPU_MPI_FAKE_SIZE", NULL},
    {"STARPU_MPI_FAKE_RANK", NULL},
    {0},
};

const char *starpu_setup_and_start(const struct resources *planned)
{
    if (!make_directory(directory, planned))
        return "StarPU needs a directory for a moment, and none of TMPDIR, /tmp, /dev/shm, "
               "XDG_RUNTIME_DIR and HOME can be written";
    snprintf(streams, sizeof streams, "%d", GPU_STREAMS);
    snprintf(traces, sizeof traces, "%d", fxt_trace_is_wanted());
    environment_override(variables);
    int error = start_with(planned);
    remove_directory(directory);
    snprintf(directory, sizeof directory, "/"); /* StarPU-MPI would create it again */
    return error ? "starpu_init failed" : NULL;
}
