/* Only the engine's own requests come here, not those of StarPU, OpenBLAS or the tests. */
#include "faults.h"

#include "runtime/task/task.h"

#include <errno.h>
#include <starpu.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#ifdef YOKE_WITH_CUDA
#include <cusolverDn.h>
#include <cusparse.h>
#endif

enum { MAX_SITES = 512 };

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct site {
    const void *address;
    long uses, last_failed_use;
    bool has_failed;
} sites[MAX_SITES];
static atomic_bool armed;
static bool struck, lasts, spares_host;
static long countdown;

static void begin(bool lasting, long request)
{
    pthread_mutex_lock(&lock);
    for (int i = 0; i < MAX_SITES; i++)
        sites[i].uses = 0;
    struck = false;
    lasts = lasting;
    countdown = request;
    armed = true;
    pthread_mutex_unlock(&lock);
}

void faults_begin(bool lasting)
{
    begin(lasting, 0);
}

void faults_begin_at(long request)
{
    begin(false, request);
}

void faults_only_in_cuda(void)
{
    spares_host = true;
}

bool faults_end(void)
{
    pthread_mutex_lock(&lock);
    armed = false;
    bool result = struck;
    pthread_mutex_unlock(&lock);
    return result;
}

void faults_forget(void)
{
    pthread_mutex_lock(&lock);
    for (int i = 0; i < MAX_SITES; i++)
        sites[i].last_failed_use = 0;
    pthread_mutex_unlock(&lock);
}

int faults_site_count(void)
{
    int count = 0;
    pthread_mutex_lock(&lock);
    for (int i = 0; i < MAX_SITES; i++)
        count += sites[i].has_failed;
    pthread_mutex_unlock(&lock);
    return count;
}

static bool is_due(struct site *site, bool is_kernel)
{
    long last = site->last_failed_use;
    if (countdown)
        return !is_kernel && --countdown == 0;
    return ++site->uses == (last < 4 ? last + 1 : last + last / 2);
}

enum kind { ON_HOST, IN_CUDA, KERNEL };

static bool fails_at(const void *address, enum kind kind)
{
    bool is_kernel = kind == KERNEL;
    if (!armed || (spares_host && kind != IN_CUDA))
        return false;
    pthread_mutex_lock(&lock);
    struct site *site = sites;
    while (site->address && site->address != address && site < sites + MAX_SITES - 1)
        site++;
    site->address = address;
    bool fails = armed && (struck ? lasts && !is_kernel : is_due(site, is_kernel));
    if (fails && !struck) {
        site->last_failed_use = site->uses;
        site->has_failed = struck = true;
    }
    pthread_mutex_unlock(&lock);
    if (fails)
        errno = ENOMEM;
    return fails;
}

#define FAILS() fails_at(__builtin_return_address(0), ON_HOST)

void *faulty_malloc(size_t bytes)
{
    return FAILS() ? NULL : malloc(bytes);
}

void *faulty_calloc(size_t count, size_t bytes)
{
    return FAILS() ? NULL : calloc(count, bytes);
}

void *faulty_reallocarray(void *memory, size_t count, size_t bytes)
{
    return FAILS() ? NULL : reallocarray(memory, count, bytes);
}

void *faulty_aligned_alloc(size_t alignment, size_t bytes)
{
    return FAILS() ? NULL : aligned_alloc(alignment, bytes);
}

void *faulty_mmap(void *at, size_t bytes, int protection, int flags, int file, off_t offset)
{
    return FAILS() ? MAP_FAILED : mmap(at, bytes, protection, flags, file, offset);
}

int faulty_pthread_create(pthread_t *thread, const pthread_attr_t *attributes,
                          void *(*body)(void *), void *argument)
{
    return FAILS() ? EAGAIN : pthread_create(thread, attributes, body, argument);
}

#ifdef YOKE_WITH_CUDA
#define FAULTY(function, failure, parameters, ...)                                                 \
    __typeof__(failure) faulty_##function parameters                                               \
    {                                                                                              \
        return fails_at(__builtin_return_address(0), IN_CUDA) ? (failure) : function(__VA_ARGS__); \
    }

FAULTY(cudaGetDeviceCount, cudaErrorInitializationError, (int *count), count)
FAULTY(cudaFree, cudaErrorDevicesUnavailable, (void *memory), memory)
FAULTY(cudaHostRegister, cudaErrorMemoryAllocation, (void *memory, size_t bytes, unsigned flags),
       memory, bytes, flags)
FAULTY(cudaHostAlloc, cudaErrorMemoryAllocation, (void **memory, size_t bytes, unsigned flags),
       memory, bytes, flags)
FAULTY(cudaStreamCreateWithFlags, cudaErrorMemoryAllocation,
       (cudaStream_t * stream, unsigned flags), stream, flags)
FAULTY(cudaStreamCreateWithPriority, cudaErrorMemoryAllocation,
       (cudaStream_t * stream, unsigned flags, int priority), stream, flags, priority)
FAULTY(cublasCreate_v2, CUBLAS_STATUS_ALLOC_FAILED, (cublasHandle_t * handle), handle)
FAULTY(cusolverDnCreate, CUSOLVER_STATUS_ALLOC_FAILED, (cusolverDnHandle_t * handle), handle)
FAULTY(cusparseCreate, CUSPARSE_STATUS_ALLOC_FAILED, (cusparseHandle_t * handle), handle)

/* A host pool is the fallback when the GPU's pool is empty, so it never fails here. */
cudaError_t faulty_cudaMallocFromPoolAsync(void **memory, size_t bytes, cudaMemPool_t pool,
                                           cudaStream_t stream)
{
    static _Atomic(cudaMemPool_t) first_pool;
    atomic_compare_exchange_strong(&first_pool, &(cudaMemPool_t){NULL}, pool);
    return pool == first_pool && fails_at(__builtin_return_address(0), IN_CUDA)
               ? cudaErrorMemoryAllocation
               : cudaMallocFromPoolAsync(memory, bytes, pool, stream);
}
#endif

static const char *fail_as_kernel(struct kernel_call *call)
{
    (void)call;
    return "a fault that was planned";
}

static const struct codelet failing_codelet = {"kernel", fail_as_kernel};
static const char *task_without_dependency;

void faults_drop_dependency(const char *task_name)
{
    task_without_dependency = task_name;
}

int faulty_starpu_task_submit(struct starpu_task *job)
{
    static unsigned char all_but_first[STARPU_NMAXBUFS] = {0, [1 ... STARPU_NMAXBUFS - 1] = 1};
    struct task *task = job->cl && strcmp(job->cl->name, "yoke_kernel") == 0 ? job->cl_arg : NULL;
    if (task && task_without_dependency && strcmp(job->name, task_without_dependency) == 0 &&
        job->nbuffers <= STARPU_NMAXBUFS && job->modes[0] == STARPU_R)
        job->handles_sequential_consistency = all_but_first;
    if (task && fails_at(task->codelet, KERNEL))
        task->codelet = &failing_codelet;
    return starpu_task_submit(job);
}
