/* What only CUDA has, as the rest of Yoke sees it. The files in cuda/ provide this; a build without
 * the toolkit has cuda_none.c instead. Streams are cudaStream_t. */
#pragma once

#include "runtime/machine/gpu.h"
#include "runtime/matrix/parameters.h"
#include "runtime/trace/event.h"
#include "staging.h"

#include <stddef.h>

/* NULL, or an error that this thread's calls into CUDA have left behind, which is cleared. */
const char *cuda_take_error(void);

/* ---- Memory ---- */

/* The most that tiles and workspace have ever taken together. */
int64_t cuda_memory_peak(const struct gpu *gpu);

/* Has that much ready for tiles, if it can. */
void cuda_grow_pool(const struct gpu *gpu, int64_t bytes);

/* Workspace for the work queued on a stream between the two calls. On a full GPU, tiles are evicted
 * for it if the stream's thread can wait; and `anywhere` lets it be in host memory. */
void *cuda_scratch_allocate(int stream_index, void *stream, size_t bytes, bool anywhere);
void cuda_scratch_free(void *scratch, void *stream);

/* Only while a CUDA device is in use. */
bool cuda_lock_pages(void *memory, size_t bytes);
void cuda_unlock_pages(void *memory);

/* For the locker's thread, which opens the context first. Unlocking waits for the piece's copies.
 */
struct lock_piece;
void cuda_open_lock_context(void);
bool cuda_lock_piece(const struct lock_piece *piece);
void cuda_unlock_piece(struct lock_piece *piece);

/* False unless a CUDA device is in use. */
bool cuda_is_page_locked(const void *address);

/* An array of that many, in host memory that kernels can write. NULL without memory. */
enum { GPU_INFOS = 1 << 16 };
struct kernel_info *cuda_infos_borrow(void);
void cuda_infos_give_back(struct kernel_info *borrowed);

/* ---- Work ---- */

/* Each copy is complete when the stream has reached this point; on return, if it is NULL. */
void cuda_transfer(const struct gpu *gpu, const struct transfer *transfer, void *stream);
void cuda_pass_on(const struct gpu *from, const void *source, const struct gpu *to, void *target,
                  int64_t bytes, void *stream);

/* Queues zeros for its memory. */
void cuda_clear(const struct gpu *gpu, void *memory, int64_t bytes, void *stream);

struct cuda_stream {
    const struct gpu *gpu;
    int index; /* below MAX_STREAMS_A_GPU */
    void *handle;
    struct kernel_info *info; /* zeroed, in host memory that kernels can write */
};

/* The stream's cublasHandle_t, made on first use by the thread that has it. NULL if that fails. */
void *cuda_blas_handle(int stream_index, void *stream);

/* For StarPU's workers. What is queued in between counts as work of the worker's own stream. */
struct cuda_stream cuda_stream_enter(const struct gpu *gpu, int worker, bool urgent,
                                     void *worker_stream);
void cuda_stream_leave(const struct cuda_stream *stream, void *worker_stream);

/* A stream for a host-driven task, of high priority unless it is bulk work. Its handle is NULL if
 * none could be made. Giving it back waits for its work. */
struct cuda_stream cuda_stream_borrow(const struct gpu *gpu, bool bulk);
void cuda_stream_give_back(const struct cuda_stream *stream, struct kernel_info *info);

/* In flop/s, of a small product in FP32 or FP64. 0 if it cannot be run within those seconds. */
double cuda_measure_rate(const struct gpu *gpu, bool single, double patience);

/* A point in a stream of the caller's. Each returns NULL, or why it failed. A point has no event if
 * the stream is idle. Waiting destroys the point. */
struct cuda_point {
    void *event;
    int device;
};
const char *cuda_point_in_stream(void *stream, struct cuda_point *point);
const char *cuda_point_in_default_stream(int device, struct cuda_point *point);
const char *cuda_await_point(struct cuda_point point);

/* Times the work queued in between, for the trace and the profile. The timer is NULL if both are
 * off. */
struct cuda_timer *cuda_timer_begin(const struct gpu *gpu, void *stream);
void cuda_timer_end(struct cuda_timer *timer, void *stream, struct event event);
