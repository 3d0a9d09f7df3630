/* The bus's half of a copy. For pageable memory the stream itself waits on the cores' count and
 * raises its own (see staging.h), so the thread that drives the GPU queues a whole tile and goes
 * on. A stream only ever waits for work that was queued before it, so streams that share a hardware
 * channel cannot deadlock. */
#include "parts.h"

#include "runtime/device/locks/table.h"
#include "runtime/machine/huge_pages.h"
#include "runtime/machine/topology.h"
#include "runtime/trace/counters.h"

#include <cuda.h>
#include <limits.h>
#include <pthread.h>
#include <sys/mman.h>

/* Below this, the driver's own staging ends before the cores have woken. */
enum { SMALLEST_STAGED = 128 << 10 };

typedef CUresult stream_operation(CUstream, CUdeviceptr, cuuint32_t, unsigned);
static stream_operation *wait_value, *write_value;
static CUresult (*pointer_attributes)(unsigned, CUpointer_attribute *, void **, CUdeviceptr);

static struct bus {
    const struct gpu *gpu;
    pthread_mutex_t lock;    /* keeps both halves in one order */
    struct staging *staging; /* NULL if there is none */
    struct ring *rings;
    char *rings_on_device;
    cudaStream_t ring_streams[DIRECTIONS], in_place_streams[DIRECTIONS], blocking_stream;
    cudaEvent_t copy_end; /* recorded and waited for under the lock */
} buses[MAX_GPUS];

static CUdeviceptr address_of(const struct bus *bus, const _Atomic uint32_t *count)
{
    return (CUdeviceptr)(bus->rings_on_device + ((const char *)count - (const char *)bus->rings));
}

static bool try_rings(struct bus *bus)
{
    return cudaHostGetDevicePointer((void **)&bus->rings_on_device, bus->rings, 0) == cudaSuccess &&
           wait_value(bus->blocking_stream, address_of(bus, &bus->rings->cores_done), 0,
                      CU_STREAM_WAIT_VALUE_GEQ) == CUDA_SUCCESS &&
           cudaStreamSynchronize(bus->blocking_stream) == cudaSuccess;
}

static void open_rings(struct bus *bus, int threads, const char *near)
{
    const size_t bytes = DIRECTIONS * sizeof *bus->rings;
    if (!driver_function("cuStreamWaitValue32", (void **)&wait_value) ||
        !driver_function("cuStreamWriteValue32", (void **)&write_value))
        return;
    bus->rings = huge_pages_map(bytes, near ? 1 : threads);
    if (!bus->rings)
        return;
    madvise(bus->rings, bytes, MADV_DONTFORK); /* or each fork would copy these locked pages */
    if (cudaHostRegister(bus->rings, bytes, cudaHostRegisterPortable) == cudaSuccess) {
        if (try_rings(bus) && (bus->staging = staging_start(bus->rings, threads, near)))
            return;
        cudaHostUnregister(bus->rings);
    }
    huge_pages_unmap(bus->rings, bytes);
}

/* With `near_it`, this thread touches the rings first, so that their pages are near the GPU too. */
cudaError_t bus_open(struct gpu *gpu, int staging_threads, bool near_it)
{
    struct bus *bus = &buses[gpu->index];
    *bus = (struct bus){gpu, .lock = PTHREAD_MUTEX_INITIALIZER};
    char place[PCI_ADDRESS_BYTES] = "";
    near_it = near_it && cudaDeviceGetPCIBusId(place, sizeof place, gpu->number) == cudaSuccess;
    cudaError_t error = cudaStreamCreateWithFlags(&bus->blocking_stream, cudaStreamNonBlocking);
    for (int i = 0; i < DIRECTIONS && error == cudaSuccess; i++)
        error = cudaStreamCreateWithFlags(&bus->ring_streams[i], cudaStreamNonBlocking);
    for (int i = 0; i < DIRECTIONS && error == cudaSuccess; i++)
        error = cudaStreamCreateWithFlags(&bus->in_place_streams[i], cudaStreamNonBlocking);
    if (error == cudaSuccess)
        error = cudaEventCreateWithFlags(&bus->copy_end, cudaEventDisableTiming);
    if (error != cudaSuccess)
        return error;
    driver_function("cuPointerGetAttributes", (void **)&pointer_attributes);
    if (near_it)
        topology_bind_thread_near(place);
    open_rings(bus, staging_threads, near_it ? place : NULL);
    topology_unbind_thread();
    gpu->staging_threads = bus->staging ? staging_threads : 0;
    return cudaSuccess;
}

static void check(CUresult result)
{
    if (result != CUDA_SUCCESS)
        note_fault(cudaErrorUnknown);
}

static void wait_for_cores(const struct bus *bus, cudaStream_t stream, const struct ring *ring,
                           uint32_t count)
{
    if (!has_reached(ring->cores_done, count))
        check(wait_value(stream, address_of(bus, &ring->cores_done), count,
                         CU_STREAM_WAIT_VALUE_GEQ));
}

static cudaError_t copy_run(enum direction direction, char *host, char *device, int64_t bytes,
                            cudaStream_t stream)
{
    return direction == UP ? cudaMemcpyAsync(device, host, bytes, cudaMemcpyDefault, stream)
                           : cudaMemcpyAsync(host, device, bytes, cudaMemcpyDefault, stream);
}

/* The chunks go on the ring's own stream, so that the next tile's need not wait while the cores
 * drain this one's last. */
static bool copy_staged(struct bus *bus, const struct transfer *transfer, cudaStream_t stream)
{
    enum direction direction = transfer->direction;
    uint32_t chunk;
    if (!bus->staging || transfer->has_gaps || !staging_add(bus->staging, transfer, &chunk))
        return false;
    struct ring *ring = &bus->rings[direction];
    cudaStream_t ring_stream = bus->ring_streams[direction];
    struct cuda_timer *timer = cuda_timer_begin(bus->gpu, ring_stream);
    int64_t bytes = transfer_image_bytes(transfer);
    for (int64_t done = 0; done < bytes; done += SLOT_BYTES, chunk++) {
        wait_for_cores(bus, ring_stream, ring, count_needed(direction == DOWN, chunk));
        note_fault(copy_run(direction, ring_slot(ring, chunk), transfer->device + done,
                            smaller(SLOT_BYTES, bytes - done), ring_stream));
        check(write_value(ring_stream, address_of(bus, &ring->bus_done), chunk + 1,
                          CU_STREAM_WRITE_VALUE_DEFAULT));
    }
    cuda_timer_end(timer, ring_stream,
                   event_of_copy(bus->gpu, transfer->direction,
                                 transfer->run_bytes * transfer->runs, "staged"));
    /* CUDA cannot see an order that only a count imposes, so cuda.h asks for an event too. */
    note_fault(cudaEventRecord(bus->copy_end, ring_stream));
    note_fault(cudaStreamWaitEvent(stream, bus->copy_end, 0));
    if (direction == DOWN)
        wait_for_cores(bus, stream, ring, chunk);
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

static cudaError_t copy_rectangle(const struct transfer *t, cudaStream_t stream)
{
    cudaError_t error = cudaSuccess;
    if (t->runs == 1 || larger(t->host_pitch, t->device_pitch) > INT_MAX) /* a 2-D copy's limit */
        for (int64_t run = 0; run < t->runs && error == cudaSuccess; run++)
            error = copy_run(t->direction, t->host + run * t->host_pitch,
                             t->device + run * t->device_pitch, t->run_bytes, stream);
    else if (t->direction == UP)
        error = cudaMemcpy2DAsync(t->device, t->device_pitch, t->host, t->host_pitch, t->run_bytes,
                                  t->runs, cudaMemcpyDefault, stream);
    else
        error = cudaMemcpy2DAsync(t->host, t->host_pitch, t->device, t->device_pitch, t->run_bytes,
                                  t->runs, cudaMemcpyDefault, stream);
    return error;
}

static cudaError_t copy_directly(struct bus *bus, const struct transfer *transfer,
                                 cudaStream_t stream)
{
    bool is_ragged = transfer_is_ragged(transfer);
    const struct transfer all = is_ragged ? *transfer : transfer_rectangle(transfer), *t = &all;
    struct cuda_timer *timer = cuda_timer_begin(bus->gpu, stream);
    cudaError_t error = cudaSuccess;
    if (is_ragged)
        transfer_visit(t, (struct span){0, transfer_image_bytes(t)}, copy_stretch,
                       &(struct queued){t, stream});
    else
        error = copy_rectangle(t, stream);
    cuda_timer_end(timer, stream,
                   event_of_copy(bus->gpu, t->direction, t->run_bytes * t->runs, "direct"));
    return error;
}

static bool is_page_locked(const void *address)
{
    struct cudaPointerAttributes attributes;
    return cudaPointerGetAttributes(&attributes, address) == cudaSuccess &&
           attributes.type == cudaMemoryTypeHost;
}

bool cuda_is_page_locked(const void *address)
{
    const struct gpu *gpu = gpus_next(gpus_of(CUDA_BACK_END), NULL);
    if (!gpu)
        return false;
    int previous = device_enter(gpu);
    bool locked = is_page_locked(address);
    device_leave(gpu, previous);
    return locked;
}

static bool is_worth_waking_cores(const struct transfer *t)
{
    return t->run_bytes * t->runs >= SMALLEST_STAGED;
}

static bool is_worth_staging(const struct transfer *t)
{
    if (transfer_is_ragged(t))
        return t->run_bytes > 0;
    const char *last = t->host + transfer_host_extent(t) - 1;
    return is_worth_waking_cores(t) &&
           (t->wants_packing || !is_page_locked(t->host) || !is_page_locked(last));
}

static void flush(const struct bus *bus, const struct transfer *transfer)
{
    if (bus->staging && is_worth_waking_cores(transfer))
        staging_flush(bus->staging, transfer);
}

void bus_expect(const struct gpu *gpu, struct address_range range)
{
    const struct transfer all = {.host = range_run(&range, 0),
                                 .host_pitch = range.pitch,
                                 .device_pitch = range.run_bytes,
                                 .run_bytes = range.run_bytes,
                                 .runs = range.runs};
    if (!is_worth_staging(&all))
        flush(&buses[gpu->index], &all);
}

/* Staging would add a quarter to a small call. A large call's kernels would hold this one up. A
 * kernel that meets a page that is not locked ends the context, so one lock must cover all. */
static bool copy_by_kernel(const struct bus *bus, const struct transfer *t, cudaStream_t stream)
{
    CUpointer_attribute asked[] = {CU_POINTER_ATTRIBUTE_DEVICE_POINTER,
                                   CU_POINTER_ATTRIBUTE_RANGE_START_ADDR,
                                   CU_POINTER_ATTRIBUTE_RANGE_SIZE};
    uintptr_t host = (uintptr_t)t->host, mapped = 0, start = 0, size = 0;
    if (!t->is_brief || t->direction != DOWN || t->scattered || !transfer_is_ragged(t) ||
        !pointer_attributes || host % 4 != 0 ||
        pointer_attributes(3, asked, (void *[]){&mapped, &start, &size}, host) != CUDA_SUCCESS ||
        mapped != host || host + transfer_host_extent(t) > start + size)
        return false;
    struct triangle_copy copy = {(uint32_t *)t->host, (uint32_t *)t->device, t->host_pitch / 4,
                                 t->device_pitch / 4, t->element_bytes / 4,  t->part.rows,
                                 t->part.cols,        t->part.diagonals};
    struct cuda_timer *timer = cuda_timer_begin(bus->gpu, stream);
    cudaError_t error = launch_triangle_copy(copy, stream);
    cuda_timer_end(timer, stream, event_of_copy(bus->gpu, DOWN, t->run_bytes * t->runs, "direct"));
    return error == cudaSuccess;
}

/* It leaves an event on the piece, which is not unlocked before that. */
static bool copy_locked_part(const struct bus *bus, const struct transfer *part,
                             struct lock_piece *piece)
{
    cudaStream_t stream = bus->in_place_streams[part->direction];
    cudaEvent_t *end = (cudaEvent_t *)&piece->last_copy[bus->gpu->index][part->direction], made;
    if (!*end && cudaEventCreateWithFlags(&made, cudaEventDisableTiming) == cudaSuccess)
        *end = made;
    bool is_queued = *end && copy_rectangle(part, stream) == cudaSuccess;
    if (*end)
        note_fault(cudaEventRecord(*end, stream));
    if (!is_queued)
        cudaGetLastError();
    return is_queued;
}

/* For memory that the locker may lock or unlock at any moment. So what it has not locked is staged,
 * however small. A copy cannot cross from one lock into the next. */
static void copy_in_parts(struct bus *bus, const struct transfer *all, cudaStream_t stream)
{
    cudaStream_t in_place = bus->in_place_streams[all->direction];
    struct cuda_timer *timer = NULL;
    int64_t bytes_in_place = 0;
    for (int64_t done = 0; done < all->runs * all->run_bytes;) {
        struct transfer part = *all;
        struct lock_piece *piece = NULL;
        if (!all->is_partial) {
            int64_t extent;
            piece = lock_table_find(transfer_part(all, done, 1).host, &extent);
            part = transfer_part(all, done, extent);
        }
        done += part.runs * part.run_bytes;
        if (piece && !timer)
            timer = cuda_timer_begin(bus->gpu, in_place);
        if (piece && copy_locked_part(bus, &part, piece))
            bytes_in_place += part.runs * part.run_bytes;
        else if (!copy_staged(bus, &part, stream))
            note_fault(cudaErrorMemoryAllocation);
    }
    cuda_timer_end(timer, in_place,
                   event_of_copy(bus->gpu, all->direction, bytes_in_place, "in place"));
    if (bytes_in_place == 0)
        return;
    note_fault(cudaEventRecord(bus->copy_end, in_place));
    note_fault(cudaStreamWaitEvent(stream, bus->copy_end, 0));
}

static void copy(struct bus *bus, const struct transfer *transfer, cudaStream_t stream)
{
    if (!transfer->scattered && lock_table_meets(transfer->host, transfer_host_extent(transfer))) {
        copy_in_parts(bus, transfer, stream);
        return;
    }
    if (copy_by_kernel(bus, transfer, stream))
        return;
    bool staged_first = is_worth_staging(transfer);
    if (staged_first && copy_staged(bus, transfer, stream))
        return;
    if (!staged_first && transfer->may_be_cached)
        flush(bus, transfer);
    cudaError_t error = copy_directly(bus, transfer, stream);
    if (error == cudaSuccess)
        return;
    /* CUDA refuses memory that is page-locked in part, or by several registrations. */
    cudaGetLastError();
    if (staged_first || !copy_staged(bus, transfer, stream))
        note_fault(error);
}

void cuda_transfer(const struct gpu *gpu, const struct transfer *transfer, void *stream)
{
    struct bus *bus = &buses[gpu->index];
    int previous = device_enter(gpu);
    pthread_mutex_lock(&bus->lock);
    pthread_rwlock_rdlock(&lock_table_lock);
    copy(bus, transfer, stream ? stream : bus->blocking_stream);
    pthread_rwlock_unlock(&lock_table_lock);
    pthread_mutex_unlock(&bus->lock);
    if (!stream)
        note_fault(cuda_await_stream(bus->blocking_stream));
    device_leave(gpu, previous);
}

void cuda_clear(const struct gpu *gpu, void *memory, int64_t bytes, void *stream)
{
    int previous = device_enter(gpu);
    note_fault(cudaMemsetAsync(memory, 0, bytes, stream));
    device_leave(gpu, previous);
}

/* The stream is the target's, since StarPU lets that side serve the copy whenever it can. */
void cuda_pass_on(const struct gpu *from, const void *source, const struct gpu *to, void *target,
                  int64_t bytes, void *stream)
{
    cudaStream_t used = stream ? stream : buses[to->index].blocking_stream;
    int previous = device_enter(to);
    struct cuda_timer *timer = cuda_timer_begin(to, used);
    bool has_overflowed = is_page_locked(source) || is_page_locked(target);
    note_fault(has_overflowed
                   ? cudaMemcpyAsync(target, source, bytes, cudaMemcpyDefault, used)
                   : cudaMemcpyPeerAsync(target, to->number, source, from->number, bytes, used));
    cuda_timer_end(timer, used, event_of_copy(to, UP, bytes, "peer"));
    if (!stream)
        note_fault(cuda_await_stream(used));
    device_leave(to, previous);
}
