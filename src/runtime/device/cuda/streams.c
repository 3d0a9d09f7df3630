/* Beside each of StarPU's streams runs one of high priority. A panel's dozens of short kernels take
 * the next free multiprocessor there, instead of each waiting behind every queued product. */
#include "parts.h"

#include <cublas_v2.h>
#include <pthread.h>

static struct streams {
    cudaStream_t urgent_streams[GPU_STREAMS];
    cudaEvent_t urgent_ends[GPU_STREAMS];
    struct kernel_info *infos; /* one for each stream, which has one task at a time */
    int highest;               /* stream priority */
    struct lent {
        atomic_bool taken;
        cudaStream_t stream; /* both made on first use */
        cudaEvent_t end;     /* waiting for it sleeps, which leaves the core to staging */
    } lent[MAX_CPU_WORKERS];
} all_streams[MAX_GPUS];

static cudaError_t allocate_infos(void **memory, size_t count)
{
    return cudaHostAlloc(memory, count * sizeof(struct kernel_info),
                         cudaHostAllocMapped | cudaHostAllocPortable);
}

cudaError_t streams_open(const struct gpu *gpu)
{
    struct streams *streams = &all_streams[gpu->index];
    int lowest;
    cudaError_t error = cudaDeviceGetStreamPriorityRange(&lowest, &streams->highest);
    for (int i = 0; i < GPU_STREAMS && error == cudaSuccess; i++) {
        error = cudaStreamCreateWithPriority(&streams->urgent_streams[i], cudaStreamNonBlocking,
                                             streams->highest);
        if (error == cudaSuccess)
            error = cudaEventCreateWithFlags(&streams->urgent_ends[i], cudaEventDisableTiming);
    }
    return error ? error : allocate_infos((void **)&streams->infos, MAX_STREAMS_A_GPU);
}

void *cuda_blas_handle(int stream_index, void *stream)
{
    static cublasHandle_t handles[MAX_STREAMS];
    cublasHandle_t made;
    if (handles[stream_index] || cublasCreate(&made) != CUBLAS_STATUS_SUCCESS)
        return handles[stream_index];
    if (cublasSetStream(made, stream) == CUBLAS_STATUS_SUCCESS)
        return handles[stream_index] = made;
    cublasDestroy(made);
    return NULL;
}

static struct cuda_stream stream_at(const struct gpu *gpu, int index, void *stream)
{
    struct kernel_info *info = &all_streams[gpu->index].infos[index];
    *info = (struct kernel_info){0};
    return (struct cuda_stream){gpu, index, stream, info};
}

struct cuda_stream cuda_stream_enter(const struct gpu *gpu, int worker, bool urgent,
                                     void *worker_stream)
{
    return stream_at(gpu, 2 * worker + urgent,
                     urgent ? all_streams[gpu->index].urgent_streams[worker] : worker_stream);
}

void cuda_stream_leave(const struct cuda_stream *stream, void *worker_stream)
{
    if (stream->handle == worker_stream)
        return;
    cudaEvent_t end = all_streams[stream->gpu->index].urgent_ends[stream->index / 2];
    note_fault(cudaEventRecord(end, stream->handle));
    note_fault(cudaStreamWaitEvent(worker_stream, end, 0));
}

/* The first that is free, so that few ever need a stream and library handles. The GPU stays current
 * on the worker, which has no other use for CUDA. */
struct cuda_stream cuda_stream_borrow(const struct gpu *gpu, bool bulk)
{
    enum { FIRST_BULK = MAX_CPU_WORKERS - BULK_STREAMS }; /* the last have the usual priority */
    struct streams *streams = &all_streams[gpu->index];
    device_enter(gpu);
    int i = bulk ? FIRST_BULK : 0;
    while (atomic_exchange(&streams->lent[i].taken, true))
        i = (i + 1) % MAX_CPU_WORKERS;
    struct lent *lent = &streams->lent[i];
    if (!lent->end &&
        cudaEventCreateWithFlags(&lent->end, cudaEventDisableTiming | cudaEventBlockingSync))
        lent->end = NULL;
    if (lent->end && !lent->stream &&
        cudaStreamCreateWithPriority(&lent->stream, cudaStreamNonBlocking,
                                     i < FIRST_BULK ? streams->highest : 0))
        lent->stream = NULL;
    return stream_at(gpu, FIRST_LENT_STREAM + i, lent->stream);
}

void cuda_stream_give_back(const struct cuda_stream *stream, struct kernel_info *info)
{
    struct lent *lent = &all_streams[stream->gpu->index].lent[stream->index - FIRST_LENT_STREAM];
    if (stream->handle) {
        note_fault(cudaEventRecord(lent->end, stream->handle));
        note_fault(cudaEventSynchronize(lent->end));
    }
    *info = *stream->info;
    lent->taken = false;
}

/* Those that are not in use are linked through their first bytes. */
static pthread_mutex_t spare_lock = PTHREAD_MUTEX_INITIALIZER;
static void *spare_infos;

struct kernel_info *cuda_infos_borrow(void)
{
    pthread_mutex_lock(&spare_lock);
    void *memory = spare_infos;
    if (memory)
        spare_infos = *(void **)memory;
    pthread_mutex_unlock(&spare_lock);
    if (memory || allocate_infos(&memory, GPU_INFOS) == cudaSuccess)
        return memory;
    cudaGetLastError();
    return NULL;
}

void cuda_infos_give_back(struct kernel_info *borrowed)
{
    pthread_mutex_lock(&spare_lock);
    *(void **)borrowed = spare_infos;
    spare_infos = borrowed;
    pthread_mutex_unlock(&spare_lock);
}
