/* The bus's half of a copy. For pageable memory the stream itself waits on the cores' count and
 * raises its own (see staging.h), so the thread that drives the GPU queues a whole tile and goes
 * on. A stream only ever waits for work that was queued before it, so streams that share a hardware
 * channel cannot deadlock. */
#include "parts.h"

#include "runtime/counters.h"
#include "runtime/huge_pages.h"

#include <cuda.h>
#include <limits.h>
#include <pthread.h>

/* Below this, the driver's own staging ends before the cores have woken. */
enum { SMALLEST_STAGED = 128 << 10 };

/* Looked up at run time, so that the library loads where there is no driver. */
typedef CUresult stream_operation(CUstream, CUdeviceptr, cuuint32_t, unsigned);
static stream_operation *wait_value, *write_value;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER; /* keeps both halves in one order */
static struct ring *rings;                               /* NULL if there is no staging */
static char *rings_on_device;
static cudaStream_t ring_streams[DIRECTIONS], blocking_stream;

static bool find_operation(const char *name, stream_operation **operation)
{
    enum { CUDA_12 = 12000 };
#if CUDART_VERSION >= 12050
    return cudaGetDriverEntryPointByVersion(name, (void **)operation, CUDA_12, cudaEnableDefault,
                                            NULL) == cudaSuccess &&
           *operation;
#else
    return cudaGetDriverEntryPoint(name, (void **)operation, cudaEnableDefault, NULL) ==
               cudaSuccess &&
           *operation;
#endif
}

static CUdeviceptr address_of(const _Atomic uint32_t *count)
{
    return (CUdeviceptr)(rings_on_device + ((const char *)count - (const char *)rings));
}

static bool open_rings(int threads)
{
    const size_t bytes = DIRECTIONS * sizeof *rings;
    if (!find_operation("cuStreamWaitValue32", &wait_value) ||
        !find_operation("cuStreamWriteValue32", &write_value))
        return false;
    rings = huge_pages_map(bytes, threads);
    if (!rings)
        return false;
    if (gpu_lock_pages(rings, bytes)) {
        if (cudaHostGetDevicePointer((void **)&rings_on_device, rings, 0) == cudaSuccess &&
            wait_value(blocking_stream, address_of(&rings->cores_done), 0,
                       CU_STREAM_WAIT_VALUE_GEQ) == CUDA_SUCCESS &&
            cudaStreamSynchronize(blocking_stream) == cudaSuccess && staging_start(rings, threads))
            return true;
        gpu_unlock_pages(rings);
    }
    huge_pages_unmap(rings, bytes);
    rings = NULL;
    return false;
}

cudaError_t bus_open(int staging_threads, bool *stages)
{
    cudaError_t error = cudaStreamCreateWithFlags(&blocking_stream, cudaStreamNonBlocking);
    for (int i = 0; i < DIRECTIONS && error == cudaSuccess; i++)
        error = cudaStreamCreateWithFlags(&ring_streams[i], cudaStreamNonBlocking);
    *stages = error == cudaSuccess && open_rings(staging_threads);
    return error;
}

static void check(CUresult result)
{
    if (result != CUDA_SUCCESS)
        note_fault(cudaErrorUnknown);
}

static void wait_for_cores(cudaStream_t stream, const struct ring *ring, uint32_t count)
{
    if (!has_reached(ring->cores_done, count))
        check(wait_value(stream, address_of(&ring->cores_done), count, CU_STREAM_WAIT_VALUE_GEQ));
}

static cudaError_t copy_run(enum direction direction, char *host, char *device, int64_t bytes,
                            cudaStream_t stream)
{
    return direction == UP ? cudaMemcpyAsync(device, host, bytes, cudaMemcpyDefault, stream)
                           : cudaMemcpyAsync(host, device, bytes, cudaMemcpyDefault, stream);
}

static struct event event_for(const struct transfer *transfer, const char *how)
{
    return (struct event){.name = transfer->direction == UP ? "upload" : "download",
                          .category = how,
                          .lane = COPY_LANES + (int)transfer->direction,
                          .bytes = (double)(transfer->run_bytes * transfer->runs)};
}

/* The chunks go on the ring's own stream, so that the next tile's need not wait while the cores
 * drain this one's last. */
static bool copy_staged(const struct transfer *transfer, cudaStream_t stream)
{
    enum direction direction = transfer->direction;
    uint32_t chunk;
    if (!rings || transfer->has_gaps || !staging_add(transfer, &chunk))
        return false;
    struct ring *ring = &rings[direction];
    cudaStream_t ring_stream = ring_streams[direction];
    struct gpu_span *span = gpu_span_begin(ring_stream);
    int64_t bytes = transfer->device_pitch * transfer->runs;
    for (int64_t done = 0; done < bytes; done += SLOT_BYTES, chunk++) {
        wait_for_cores(ring_stream, ring, count_needed(direction == DOWN, chunk));
        note_fault(copy_run(direction, ring_slot(ring, chunk), transfer->device + done,
                            smaller(SLOT_BYTES, bytes - done), ring_stream));
        check(write_value(ring_stream, address_of(&ring->bus_done), chunk + 1,
                          CU_STREAM_WRITE_VALUE_DEFAULT));
    }
    gpu_span_end(span, ring_stream, event_for(transfer, "staged"));
    check(wait_value(stream, address_of(direction == UP ? &ring->bus_done : &ring->cores_done),
                     chunk, CU_STREAM_WAIT_VALUE_GEQ));
    counter_add(STAGED_BYTES, (double)(transfer->run_bytes * transfer->runs));
    return true;
}

struct queued {
    const struct transfer *transfer;
    cudaStream_t stream;
};

static void copy_stretch(char *host, int64_t packed_at, int64_t bytes, const void *argument)
{
    const struct queued *copy = argument;
    note_fault(copy_run(copy->transfer->direction, host, copy->transfer->device + packed_at, bytes,
                        copy->stream));
}

static cudaError_t copy_directly(const struct transfer *t, cudaStream_t stream)
{
    struct gpu_span *span = gpu_span_begin(stream);
    cudaError_t error = cudaSuccess;
    if (t->scattered)
        items_visit(t->scattered, (struct span){0, t->run_bytes}, copy_stretch,
                    &(struct queued){t, stream});
    else if (t->runs == 1 ||
             larger(t->host_pitch, t->device_pitch) > INT_MAX) /* a 2-D copy's limit */
        for (int64_t run = 0; run < t->runs && error == cudaSuccess; run++)
            error = copy_run(t->direction, t->host + run * t->host_pitch,
                             t->device + run * t->device_pitch, t->run_bytes, stream);
    else if (t->direction == UP)
        error = cudaMemcpy2DAsync(t->device, t->device_pitch, t->host, t->host_pitch, t->run_bytes,
                                  t->runs, cudaMemcpyDefault, stream);
    else
        error = cudaMemcpy2DAsync(t->host, t->host_pitch, t->device, t->device_pitch, t->run_bytes,
                                  t->runs, cudaMemcpyDefault, stream);
    gpu_span_end(span, stream, event_for(t, "direct"));
    return error;
}

bool gpu_is_page_locked(const void *address)
{
    struct cudaPointerAttributes attributes;
    return cudaPointerGetAttributes(&attributes, address) == cudaSuccess &&
           attributes.type == cudaMemoryTypeHost;
}

static bool is_worth_staging(const struct transfer *t)
{
    if (t->scattered)
        return t->run_bytes > 0;
    const char *last = t->host + (t->runs - 1) * t->host_pitch + t->run_bytes - 1;
    return t->run_bytes * t->runs >= SMALLEST_STAGED &&
           (t->wants_packing || !gpu_is_page_locked(t->host) || !gpu_is_page_locked(last));
}

static void copy(const struct transfer *transfer, cudaStream_t stream)
{
    bool staged_first = is_worth_staging(transfer);
    if (staged_first && copy_staged(transfer, stream))
        return;
    cudaError_t error = copy_directly(transfer, stream);
    if (error == cudaSuccess)
        return;
    /* CUDA refuses memory that is page-locked in part, or by several registrations. */
    cudaGetLastError();
    if (staged_first || !copy_staged(transfer, stream))
        note_fault(error);
}

void gpu_transfer(const struct transfer *transfer, void *stream)
{
    pthread_mutex_lock(&lock);
    copy(transfer, stream ? stream : blocking_stream);
    pthread_mutex_unlock(&lock);
    if (!stream)
        note_fault(cudaStreamSynchronize(blocking_stream));
    counter_add(transfer->direction == UP ? UPLOADED_BYTES : DOWNLOADED_BYTES,
                (double)(transfer->run_bytes * transfer->runs));
}
