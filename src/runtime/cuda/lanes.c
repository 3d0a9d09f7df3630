/* Beside each of StarPU's streams runs one of high priority. A panel's dozens of short kernels take
 * the next free multiprocessor there, instead of each waiting behind every queued product. */
#include "parts.h"

#include <pthread.h>

static cudaStream_t urgent_streams[GPU_STREAMS];
static cudaEvent_t urgent_ends[GPU_STREAMS];
static struct verdict *verdicts; /* one for each lane, which has one task at a time */
static int highest;              /* of the priorities */

enum { FIRST_LENT = 2 * GPU_STREAMS };
static struct {
    atomic_bool taken;
    cudaStream_t stream; /* both made on first use */
    cudaEvent_t end;     /* waiting for it sleeps, which leaves the core to staging */
} lent[MAX_CPU_WORKERS];

cudaError_t lanes_open(void)
{
    int lowest;
    cudaError_t error = cudaDeviceGetStreamPriorityRange(&lowest, &highest);
    for (int i = 0; i < GPU_STREAMS && error == cudaSuccess; i++) {
        error = cudaStreamCreateWithPriority(&urgent_streams[i], cudaStreamNonBlocking, highest);
        if (error == cudaSuccess)
            error = cudaEventCreateWithFlags(&urgent_ends[i], cudaEventDisableTiming);
    }
    if (error == cudaSuccess)
        error =
            cudaHostAlloc((void **)&verdicts, GPU_LANES * sizeof *verdicts, cudaHostAllocMapped);
    return error;
}

static struct gpu_lane lane_at(int index, void *stream)
{
    verdicts[index] = (struct verdict){0};
    return (struct gpu_lane){index, stream, &verdicts[index]};
}

struct gpu_lane gpu_lane_enter(int worker, bool urgent, void *worker_stream)
{
    return lane_at(2 * worker + urgent, urgent ? urgent_streams[worker] : worker_stream);
}

void gpu_lane_leave(const struct gpu_lane *lane, void *worker_stream)
{
    if (lane->stream == worker_stream)
        return;
    cudaEvent_t end = urgent_ends[lane->index / 2];
    note_fault(cudaEventRecord(end, lane->stream));
    note_fault(cudaStreamWaitEvent(worker_stream, end, 0));
}

/* The first that is free, so that few ever need a stream and library handles. */
struct gpu_lane gpu_lane_borrow(void)
{
    int i = 0;
    while (atomic_exchange(&lent[i].taken, true))
        i = (i + 1) % MAX_CPU_WORKERS;
    if (!lent[i].end &&
        cudaEventCreateWithFlags(&lent[i].end, cudaEventDisableTiming | cudaEventBlockingSync))
        lent[i].end = NULL;
    if (lent[i].end && !lent[i].stream &&
        cudaStreamCreateWithPriority(&lent[i].stream, cudaStreamNonBlocking, highest))
        lent[i].stream = NULL;
    return lane_at(FIRST_LENT + i, lent[i].stream);
}

void gpu_lane_give_back(const struct gpu_lane *lane, struct verdict *verdict)
{
    cudaEvent_t end = lent[lane->index - FIRST_LENT].end;
    if (lane->stream) {
        note_fault(cudaEventRecord(end, lane->stream));
        note_fault(cudaEventSynchronize(end));
    }
    *verdict = *lane->verdict;
    lent[lane->index - FIRST_LENT].taken = false;
}

/* Those that are not in use are linked through their first bytes. */
static pthread_mutex_t spare_lock = PTHREAD_MUTEX_INITIALIZER;
static void *spare_verdicts;

struct verdict *gpu_verdicts_borrow(void)
{
    pthread_mutex_lock(&spare_lock);
    void *memory = spare_verdicts;
    if (memory)
        spare_verdicts = *(void **)memory;
    pthread_mutex_unlock(&spare_lock);
    if (memory || cudaHostAlloc(&memory, GPU_VERDICTS * sizeof *verdicts, cudaHostAllocMapped) == 0)
        return memory;
    cudaGetLastError();
    return NULL;
}

void gpu_verdicts_give_back(struct verdict *borrowed)
{
    pthread_mutex_lock(&spare_lock);
    *(void **)borrowed = spare_verdicts;
    spare_verdicts = borrowed;
    pthread_mutex_unlock(&spare_lock);
}
