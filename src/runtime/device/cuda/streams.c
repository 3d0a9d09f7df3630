/* Beside each of StarPU's streams runs one of high priority. A panel's dozens of short kernels take
 * the next free multiprocessor there, instead of each waiting behind every queued product. */
#include "parts.h"

#include <cublas_v2.h>
#include <pthread.h>

static struct lanes {
    cudaStream_t urgent_streams[GPU_STREAMS];
    cudaEvent_t urgent_ends[GPU_STREAMS];
    struct verdict *verdicts; /* one for each lane, which has one task at a time */
    int highest;              /* of the priorities */
    struct lent {
        atomic_bool taken;
        cudaStream_t stream; /* both made on first use */
        cudaEvent_t end;     /* waiting for it sleeps, which leaves the core to staging */
    } lent[MAX_CPU_WORKERS];
} all_lanes[MAX_GPUS];

static cudaError_t allocate_verdicts(void **memory, size_t count)
{
    return cudaHostAlloc(memory, count * sizeof(struct verdict),
                         cudaHostAllocMapped | cudaHostAllocPortable);
}

cudaError_t lanes_open(const struct gpu *gpu)
{
    struct lanes *lanes = &all_lanes[gpu->index];
    int lowest;
    cudaError_t error = cudaDeviceGetStreamPriorityRange(&lowest, &lanes->highest);
    for (int i = 0; i < GPU_STREAMS && error == cudaSuccess; i++) {
        error = cudaStreamCreateWithPriority(&lanes->urgent_streams[i], cudaStreamNonBlocking,
                                             lanes->highest);
        if (error == cudaSuccess)
            error = cudaEventCreateWithFlags(&lanes->urgent_ends[i], cudaEventDisableTiming);
    }
    return error ? error : allocate_verdicts((void **)&lanes->verdicts, GPU_LANES);
}

void *cuda_blas_handle(int lane, void *stream)
{
    static cublasHandle_t handles[ALL_LANES];
    cublasHandle_t made;
    if (handles[lane] || cublasCreate(&made) != CUBLAS_STATUS_SUCCESS)
        return handles[lane];
    if (cublasSetStream(made, stream) == CUBLAS_STATUS_SUCCESS)
        return handles[lane] = made;
    cublasDestroy(made);
    return NULL;
}

static struct cuda_lane lane_at(const struct gpu *gpu, int index, void *stream)
{
    struct verdict *verdict = &all_lanes[gpu->index].verdicts[index];
    *verdict = (struct verdict){0};
    return (struct cuda_lane){gpu, index, stream, verdict};
}

struct cuda_lane cuda_lane_enter(const struct gpu *gpu, int worker, bool urgent,
                                 void *worker_stream)
{
    return lane_at(gpu, 2 * worker + urgent,
                   urgent ? all_lanes[gpu->index].urgent_streams[worker] : worker_stream);
}

void cuda_lane_leave(const struct cuda_lane *lane, void *worker_stream)
{
    if (lane->stream == worker_stream)
        return;
    cudaEvent_t end = all_lanes[lane->gpu->index].urgent_ends[lane->index / 2];
    note_fault(cudaEventRecord(end, lane->stream));
    note_fault(cudaStreamWaitEvent(worker_stream, end, 0));
}

/* The first that is free, so that few ever need a stream and library handles. The GPU stays current
 * on the worker, which has no other use for CUDA. */
struct cuda_lane cuda_lane_borrow(const struct gpu *gpu)
{
    struct lanes *lanes = &all_lanes[gpu->index];
    device_enter(gpu);
    int i = 0;
    while (atomic_exchange(&lanes->lent[i].taken, true))
        i = (i + 1) % MAX_CPU_WORKERS;
    struct lent *lent = &lanes->lent[i];
    if (!lent->end &&
        cudaEventCreateWithFlags(&lent->end, cudaEventDisableTiming | cudaEventBlockingSync))
        lent->end = NULL;
    if (lent->end && !lent->stream &&
        cudaStreamCreateWithPriority(&lent->stream, cudaStreamNonBlocking, lanes->highest))
        lent->stream = NULL;
    return lane_at(gpu, FIRST_LENT_LANE + i, lent->stream);
}

void cuda_lane_give_back(const struct cuda_lane *lane, struct verdict *verdict)
{
    struct lent *lent = &all_lanes[lane->gpu->index].lent[lane->index - FIRST_LENT_LANE];
    if (lane->stream) {
        note_fault(cudaEventRecord(lent->end, lane->stream));
        note_fault(cudaEventSynchronize(lent->end));
    }
    *verdict = *lane->verdict;
    lent->taken = false;
}

/* Those that are not in use are linked through their first bytes. */
static pthread_mutex_t spare_lock = PTHREAD_MUTEX_INITIALIZER;
static void *spare_verdicts;

struct verdict *cuda_verdicts_borrow(void)
{
    pthread_mutex_lock(&spare_lock);
    void *memory = spare_verdicts;
    if (memory)
        spare_verdicts = *(void **)memory;
    pthread_mutex_unlock(&spare_lock);
    if (memory || allocate_verdicts(&memory, GPU_VERDICTS) == cudaSuccess)
        return memory;
    cudaGetLastError();
    return NULL;
}

void cuda_verdicts_give_back(struct verdict *borrowed)
{
    pthread_mutex_lock(&spare_lock);
    *(void **)borrowed = spare_verdicts;
    spare_verdicts = borrowed;
    pthread_mutex_unlock(&spare_lock);
}
