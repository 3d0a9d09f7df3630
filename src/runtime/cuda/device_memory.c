/* Device memory comes from a CUDA pool of Yoke's own. Unlike cudaMalloc and cudaFree it never
 * stalls a stream, and it keeps what is freed for the next operation. */
#include "parts.h"

#include "runtime/profile.h"

static cudaMemPool_t pool;
static cudaStream_t pool_stream; /* nothing else is ever queued on it */
static _Atomic int64_t tile_bytes, tile_limit;
static atomic_bool trim_due;

cudaError_t device_memory_open(void)
{
    struct cudaMemPoolProps properties = {.allocType = cudaMemAllocationTypePinned,
                                          .location = {.type = cudaMemLocationTypeDevice}};
    uint64_t keep_everything = UINT64_MAX;
    int no = 0;
    cudaError_t error = cudaMemPoolCreate(&pool, &properties);
    if (error == cudaSuccess)
        error = cudaMemPoolSetAttribute(pool, cudaMemPoolAttrReleaseThreshold, &keep_everything);
    /* Or allocating a tile could wait for a kernel whose workspace it is to reuse. */
    if (error == cudaSuccess)
        error = cudaMemPoolSetAttribute(pool, cudaMemPoolReuseAllowInternalDependencies, &no);
    if (error == cudaSuccess)
        error = cudaStreamCreateWithFlags(&pool_stream, cudaStreamNonBlocking);
    return error;
}

int64_t gpu_memory_room(void)
{
    /* Asking takes as long as a small operation does, so an answer serves for a while. */
    static int64_t room, good_until;
    if (nanoseconds_now() < good_until)
        return room;
    size_t unused = 0, total;
    uint64_t reserved = 0;
    cudaMemGetInfo(&unused, &total);
    cudaMemPoolGetAttribute(pool, cudaMemPoolAttrReservedMemCurrent, &reserved);
    /* The rest is for kernels, their workspace and the pool's own waste. */
    room = larger(0, (int64_t)(unused + reserved) / 10 * 9 - 256 * MIB);
    good_until = nanoseconds_now() + 10000000;
    return room;
}

int64_t gpu_memory_peak(void)
{
    uint64_t peak = 0;
    cudaMemPoolGetAttribute(pool, cudaMemPoolAttrUsedMemHigh, &peak);
    return (int64_t)peak;
}

void gpu_memory_set_limit(int64_t bytes, bool may_lower)
{
    if (may_lower && bytes < tile_limit)
        trim_due = true;
    if (may_lower || bytes > tile_limit)
        tile_limit = bytes;
}

void *gpu_scratch_allocate(size_t bytes, void *stream)
{
    void *memory;
    int64_t start = profile_clock();
    if (cudaMallocFromPoolAsync(&memory, bytes, pool, stream) != cudaSuccess) {
        cudaGetLastError();
        return NULL;
    }
    profile_add_cost(ALLOCATION, start, (double)bytes);
    return memory;
}

void gpu_scratch_free(void *scratch, void *stream)
{
    cudaFreeAsync(scratch, stream);
}

void *gpu_tile_allocate(int64_t bytes)
{
    if (atomic_exchange(&trim_due, false))
        cudaMemPoolTrimTo(pool, tile_limit);
    void *tile = NULL;
    if (atomic_fetch_add(&tile_bytes, bytes) + bytes <= atomic_load(&tile_limit))
        tile = gpu_scratch_allocate(bytes, pool_stream);
    if (tile)
        note_fault(cudaStreamSynchronize(pool_stream)); /* now any stream may use it */
    else
        tile_bytes -= bytes;
    return tile;
}

/* StarPU frees a tile only when every kernel and copy on it has ended. */
void gpu_tile_free(void *tile, int64_t bytes)
{
    gpu_scratch_free(tile, pool_stream);
    tile_bytes -= bytes;
}
