/* What the files of this folder share. */
#pragma once

#include "copy_kernel.h"
#include "runtime/device/cuda_api.h"
#include "runtime/machine/gpus.h"
#include "runtime/matrix/address_range.h"
#include "waits.h"

/* StarPU's thread for the GPU feeds the streams below this index. The others are lent to
 * workers. */
enum { FIRST_LENT_STREAM = 2 * GPU_STREAMS };

/* These three with the GPU current. */
cudaError_t device_memory_open(const struct gpu *gpu);
cudaError_t streams_open(const struct gpu *gpu);
cudaError_t bus_open(struct gpu *gpu, int staging_threads, bool near_it);

/* Host memory that is about to be copied, either way. It must outlast staging_end_flushes. */
void bus_expect(const struct gpu *gpu, struct address_range range);

/* The driver's entries. */
int64_t device_memory_available(const struct gpu *gpu);
int64_t device_memory_spare(const struct gpu *gpu);
void *device_memory_allocate(const struct gpu *gpu, int64_t bytes);
void device_memory_free(const struct gpu *gpu, void *memory);
void device_memory_trim(const struct gpu *gpu, int64_t bytes);
void timers_flush(void);

/* For work that is queued on that stream, with the GPU current. NULL if the pool has none. */
void *device_memory_on_stream(const struct gpu *gpu, size_t bytes, void *stream);

/* False if that peer cannot be given direct access. */
bool device_memory_share(const struct gpu *gpu, const struct gpu *peer);

bool pool_share(cudaMemPool_t pool, const struct gpu *user);
int64_t pool_figure(cudaMemPool_t pool, enum cudaMemPoolAttr which);

/* For a tile that the GPU has no memory for: host memory, or NULL while eviction may still free
 * some. */
void *host_spill_allocate(const struct gpu *gpu, int64_t bytes, cudaStream_t stream);
void *host_spill_allocate_now(const struct gpu *gpu, int64_t bytes, cudaStream_t stream);
void host_spill_note_allocation(const struct gpu *gpu);

/* On a thread of Yoke's or StarPU's: the GPU is current in between. */
int device_enter(const struct gpu *gpu);
void device_leave(const struct gpu *gpu, int previous);

/* With a device current that is in use. It does nothing on a thread of the program's. */
void ignore_captures(void);

/* Looks up a function of the driver's, as CUDA 12.0 has it, so that the library loads where there
 * is no driver. */
bool driver_function(const char *name, void **function);

/* Records an error for gpus_fault. */
void note_fault(cudaError_t error);
