/* Beside each of StarPU's streams runs one of high priority. A panel's dozens of short kernels take
 * the next free multiprocessor there, instead of each waiting behind every queued product. */
#include "parts.h"

static cudaStream_t urgent_streams[GPU_STREAMS];
static cudaEvent_t urgent_ends[GPU_STREAMS];
static int *infos; /* one for each worker, which has one task at a time */

cudaError_t lanes_open(void)
{
    int lowest, highest;
    cudaError_t error = cudaDeviceGetStreamPriorityRange(&lowest, &highest);
    for (int i = 0; i < GPU_STREAMS && error == cudaSuccess; i++) {
        error = cudaStreamCreateWithPriority(&urgent_streams[i], cudaStreamNonBlocking, highest);
        if (error == cudaSuccess)
            error = cudaEventCreateWithFlags(&urgent_ends[i], cudaEventDisableTiming);
    }
    if (error == cudaSuccess)
        error = cudaHostAlloc((void **)&infos, GPU_STREAMS * sizeof *infos, cudaHostAllocMapped);
    return error;
}

struct gpu_lane gpu_lane_enter(int worker, bool urgent, void *worker_stream)
{
    infos[worker] = 0;
    return (struct gpu_lane){2 * worker + urgent, urgent ? urgent_streams[worker] : worker_stream,
                             &infos[worker]};
}

void gpu_lane_leave(const struct gpu_lane *lane, void *worker_stream)
{
    if (lane->stream == worker_stream)
        return;
    cudaEvent_t end = urgent_ends[lane->index / 2];
    note_fault(cudaEventRecord(end, lane->stream));
    note_fault(cudaStreamWaitEvent(worker_stream, end, 0));
}
