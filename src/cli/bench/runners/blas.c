/* The contenders that are a BLAS: the system's OpenBLAS with its own threads, NVBLAS, and Yoke's
 * drop-in. Each is loaded only when it is needed, so that its threads are not there before. */
#include "cli/bench/bench.h"
#include "cli/preload.h"
#include "fortran_call.h"

#include <dlfcn.h>
#include <omp.h>
#include <stdlib.h>
#include <sys/mman.h>

#define OPENBLAS_NAME "libopenblas.so.0"

void *open_openblas(void)
{
    return dlopen(OPENBLAS_NAME, RTLD_NOW | RTLD_LOCAL);
}

void *open_dropin(void)
{
    return dlopen(dropin_path(), RTLD_NOW | RTLD_LOCAL);
}

static const char *run_in(void *library, struct run *run)
{
    const char *error = NULL;
    run->seconds = run->cpu_seconds = 0;
    for (int i = 0; i < run->job->step_count && !error; i++) {
        struct fortran_call call;
        error = fortran_call_prepare(&call, library, run->job, run->job->steps[i]);
        if (error)
            break;
        double cpu_start = cpu_seconds_now(), start = seconds_now();
        if (run->job->routine == LANGE)
            fortran_call_lange(&call);
        else
            fortran_call_with(&call, &call.arguments);
        run->seconds += seconds_now() - start;
        run->cpu_seconds += cpu_seconds_now() - cpu_start;
        error = fortran_call_end(&call);
    }
    return error;
}

const char *run_openblas(struct run *run)
{
    return run_in(open_openblas(), run);
}

static const char *run_items(void *library, const struct job *job, int64_t first, int64_t count)
{
    const char *error = NULL;
    struct job item = job_item(job, first);
    for (int i = 0; i < item.step_count && !error; i++) {
        struct fortran_call call;
        error = fortran_call_prepare(&call, library, &item, item.steps[i]);
        if (error)
            break;
        fortran_call_each(&call, count);
        error = fortran_call_end(&call);
    }
    return error;
}

/* Items of one size are split evenly among the threads. Mixed ones are taken one at a time. */
const char *run_loop(struct run *run)
{
    const struct job *job = run->job;
    void *library = open_openblas();
    void (*set_threads)(int) = library ? dlsym(library, "openblas_set_num_threads") : NULL;
    int (*get_threads)(void) = library ? dlsym(library, "openblas_get_num_threads") : NULL;
    const int threads = get_threads ? get_threads() : 1;
    const char *_Atomic error = NULL;
    int64_t parts =
        job->offsets || job->count < omp_get_max_threads() ? job->count : omp_get_max_threads();
    if (set_threads)
        set_threads(1);
    double start = seconds_now();
#pragma omp parallel for schedule(dynamic)
    for (int64_t part = 0; part < parts; part++) {
        int64_t first = part * job->count / parts;
        const char *failed =
            run_items(library, job, first, (part + 1) * job->count / parts - first);
        if (failed)
            error = failed;
    }
    run->seconds = seconds_now() - start;
    if (set_threads)
        set_threads(threads);
    return error;
}

const char *run_dropin(struct run *run)
{
    return run_in(open_dropin(), run);
}

#ifdef YOKE_WITH_CUDA
#include <cuda_runtime_api.h>

/* It reads its configuration at its first call, so that file stays open. */
static void *open_nvblas(int tile)
{
    char path[32], name[32];
    int file = memfd_create("nvblas.conf", MFD_CLOEXEC);
    if (file < 0)
        return NULL;
    dprintf(file,
            "NVBLAS_LOGFILE /dev/null\nNVBLAS_CPU_BLAS_LIB " OPENBLAS_NAME "\nNVBLAS_GPU_LIST 0\n"
            "NVBLAS_TILE_DIM %d\nNVBLAS_AUTOPIN_MEM_ENABLED\n",
            tile);
    snprintf(path, sizeof path, "/proc/self/fd/%d", file);
    setenv("NVBLAS_CONFIG_FILE", path, 1);
    snprintf(name, sizeof name, "libnvblas.so.%d", CUDART_VERSION / 1000);
    return dlopen(name, RTLD_NOW | RTLD_LOCAL);
}

const char *run_nvblas(struct run *run)
{
    static void *library;
    if (!library)
        library = open_nvblas(run->tile);
    return run_in(library, run);
}
#endif
