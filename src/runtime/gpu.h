/* The GPU, as the rest of the runtime sees it. The files in cuda/ provide this; a build without the
 * toolkit has gpu_none.c instead. Streams are cudaStream_t. */
#ifndef YOKE_GPU_H
#define YOKE_GPU_H

#include "base.h"
#include "event.h"
#include "parameters.h"
#include "staging.h"

#include <stddef.h>

/* Several streams fill the gaps between kernels. Each has an ordinary lane and an urgent one. */
enum { GPU_STREAMS = 6 };

/* OpenBLAS, as Debian builds it, has buffers for no more. Each may drive a lane too. */
enum { MAX_CPU_WORKERS = 128, GPU_LANES = 2 * GPU_STREAMS + MAX_CPU_WORKERS };

struct gpu {
    bool usable;
    const char *why_not;
    int visible; /* GPUs that CUDA shows; the first is the one used */
    char name[256];
    int64_t memory;
    double double_peak, single_peak; /* flop/s */
    int runtime_version, driver_version, blas_version;
    bool stages; /* the cores carry pageable memory through page-locked rings */
};

/* Tries the GPU out before StarPU does, which would exit on an error. */
void gpu_open(struct gpu *gpu, int staging_threads);

/* NULL, or the error after which the GPU's copies cannot be trusted. */
const char *gpu_fault(void);

/* NULL, or an error that this thread's calls into CUDA have left behind, which is cleared. */
const char *gpu_take_error(void);

/* ---- Device memory ---- */

/* Aligned columns let cuBLAS use its fastest kernels. */
static inline int64_t gpu_leading_dimension(int64_t rows)
{
    return rows > 64 ? round_up(rows, 16) : rows;
}

/* What tiles could take, counting what they have already. */
int64_t gpu_memory_room(void);
void gpu_memory_set_limit(int64_t bytes, bool may_lower);

/* NULL past the limit, which makes StarPU evict. */
void *gpu_tile_allocate(int64_t bytes);
void gpu_tile_free(void *tile, int64_t bytes);

/* The most that tiles and workspace have ever taken together. */
int64_t gpu_memory_peak(void);

/* Workspace for the work queued on a stream between the two calls. */
void *gpu_scratch_allocate(size_t bytes, void *stream);
void gpu_scratch_free(void *scratch, void *stream);

bool gpu_lock_pages(void *memory, size_t bytes);
void gpu_unlock_pages(void *memory);
bool gpu_is_page_locked(const void *address);

/* Room for that many verdicts, in host memory that kernels can write. NULL if there is none. */
enum { GPU_VERDICTS = 1 << 16 };
struct verdict *gpu_verdicts_borrow(void);
void gpu_verdicts_give_back(struct verdict *borrowed);

/* ---- Work ---- */

/* The copy is complete when the stream has reached this point; on return, if it is NULL. */
void gpu_transfer(const struct transfer *transfer, void *stream);

struct gpu_lane {
    int index;
    void *stream;
    struct verdict *verdict; /* zeroed, in host memory that kernels can write */
};

/* What is queued on the lane in between counts as work of the worker's own stream. */
struct gpu_lane gpu_lane_enter(int worker, bool urgent, void *worker_stream);
void gpu_lane_leave(const struct gpu_lane *lane, void *worker_stream);

/* An urgent lane for a core's worker to drive; its stream is NULL if none could be made. Giving it
 * back waits for its work. */
struct gpu_lane gpu_lane_borrow(void);
void gpu_lane_give_back(const struct gpu_lane *lane, struct verdict *verdict);

/* A point in a stream of the caller's. Each returns NULL, or why it failed. There is no mark if
 * the stream is idle. The default stream is that of Yoke's GPU. Waiting uses the mark up. */
struct gpu_mark;
const char *gpu_mark_stream(void *stream, struct gpu_mark **mark);
const char *gpu_mark_default_stream(struct gpu_mark **mark);
const char *gpu_await_mark(struct gpu_mark *mark);

/* Times the work queued in between, as an event. The span is NULL when none is wanted. */
struct gpu_span *gpu_span_begin(void *stream);
void gpu_span_end(struct gpu_span *span, void *stream, struct event event);
void gpu_spans_flush(void);

#endif
