/* Device memory and streams, real and pretended. */
#include "device_support.h"

#include "runtime/machine/device_pointer.h"
#include "runtime/machine/gpu.h"

#include <stdlib.h>

#ifdef YOKE_WITH_CUDA
#include <cuda_runtime_api.h>
#define CUDA(call) ck_assert_int_eq(call, cudaSuccess)
#else
#define CUDA(call) ck_abort()
#pragma GCC diagnostic ignored "-Wunused-parameter"
#endif

void choose_device(int device)
{
    CUDA(cudaSetDevice(device));
}

int chosen_device(void)
{
    int device = 0;
    CUDA(cudaGetDevice(&device));
    return device;
}

void *device_bytes(size_t bytes)
{
    void *memory = NULL;
    CUDA(cudaMalloc(&memory, bytes));
    return memory;
}

void *managed_bytes(size_t bytes)
{
    void *memory = NULL;
    CUDA(cudaMallocManaged(&memory, bytes, cudaMemAttachGlobal));
    return memory;
}

size_t free_device_bytes(void)
{
    size_t bytes[2] = {0};
    CUDA(cudaMemGetInfo(&bytes[0], &bytes[1]));
    return bytes[0];
}

void take_all_device_memory(void)
{
#ifdef YOKE_WITH_CUDA
    void *memory;
    for (size_t bytes = (size_t)1 << 40; bytes >= MIB;)
        bytes /= cudaMalloc(&memory, bytes) == cudaSuccess ? 1 : 2;
#endif
}

void copy_bytes(void *to, const void *from, size_t bytes, void *stream)
{
    CUDA(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, stream));
    if (!stream)
        CUDA(cudaStreamSynchronize(stream));
}

void *new_stream(void)
{
    void *stream = NULL;
    CUDA(cudaStreamCreateWithFlags((cudaStream_t *)&stream, cudaStreamNonBlocking));
    return stream;
}

void *default_stream(void)
{
    return (void *)1; /* cudaStreamLegacy */
}

void begin_capture(void *stream)
{
    CUDA(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
}

void end_capture(void *stream)
{
    CUDA(cudaStreamEndCapture(stream, &(cudaGraph_t){NULL}));
}

__attribute__((unused)) static void doze(void *unused)
{
    (void)unused;
    nap(200000);
}

void stall(void *stream)
{
    CUDA(cudaLaunchHostFunc(stream, doze, NULL));
}

struct on_device place_on_device(yoke_type type, yoke_layout layout, struct plain values)
{
    struct placed host = place(type, layout, values);
    give_back(host);
    int64_t before = (char *)first_of(host) - (char *)host.memory;
    int64_t runs = (layout == YOKE_COL_MAJOR ? host.cols : host.rows) + 2L * FRAME;
    struct on_device p = {host, .bytes = runs * host.ld * element_bytes(type)};
    p.memory = device_bytes(p.bytes);
    p.first = p.memory + before;
    copy_bytes(p.memory, host.memory, p.bytes, NULL);
    p.matrix = yoke_wrap(type, layout, host.rows, host.cols, p.first, host.ld);
    return p;
}

struct placed fetched(struct on_device placed)
{
    copy_bytes(placed.host.memory, placed.memory, placed.bytes, NULL);
    return placed.host;
}

enum { ARENA_BYTES = 128 << 20 };
static char *arena;
static size_t arena_used;

void pose_as_device_memory(void)
{
    CUDA(cudaHostAlloc((void **)&arena, ARENA_BYTES, cudaHostAllocMapped));
}

void stop_posing(void)
{
    arena = NULL;
}

void *posing_bytes(size_t bytes)
{
    void *memory = arena + arena_used;
    arena_used += round_up((int64_t)bytes, 16);
    return memory;
}

void *lasting_for_matrix(size_t bytes)
{
    bool on_host = !arena || arena_used + bytes > ARENA_BYTES || random_below(5) == 0;
    return on_host ? lasting(bytes) : posing_bytes(bytes);
}

void forget_matrices(void)
{
    arena_used = 0;
}

// NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): the linker's names
__typeof__(device_holding) __real_device_holding, __wrap_device_holding;

int __wrap_device_holding(const void *address)
{
    bool posing = arena && (uintptr_t)address - (uintptr_t)arena < ARENA_BYTES;
    return posing ? 0 : __real_device_holding(address);
}
// NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)
