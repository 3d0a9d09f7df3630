/* A GPU, whichever back end drives it. The folders cuda and opencl each provide a driver. */
#pragma once

#include "runtime/base/base.h"

#include <stdbool.h>

enum back_end_id { CPU_BACK_END, CUDA_BACK_END, OPENCL_BACK_END, BACK_ENDS };
extern const char *const back_end_names[BACK_ENDS];

/* In use at once. A set of them is an unsigned, with a bit at each one's index. */
enum { MAX_GPUS = 8 };

/* Several streams fill the gaps between kernels. Each has a twin of high priority. */
enum { GPU_STREAMS = 6 };

/* Tasks of the kind BULK at once. A few fill each other's waits. With more, each result would leave
 * later. */
enum { BULK_STREAMS = 3 };

/* OpenBLAS, as Debian builds it, has buffers for no more workers. Each may borrow a stream too. */
enum { MAX_CPU_WORKERS = 128, MAX_STREAMS_A_GPU = 2 * GPU_STREAMS + MAX_CPU_WORKERS };
enum { MAX_STREAMS = MAX_GPUS * MAX_STREAMS_A_GPU };

struct gpu {
    enum back_end_id back_end;
    int number;     /* among its back end's devices */
    char label[24]; /* such as cuda:0 */
    char name[256], versions[128];
    unsigned char uuid[16]; /* zeros if it has none */
    int64_t memory;
    double double_peak, single_peak; /* flop/s */
    double int8_peak, memory_peak;   /* operations and bytes a second; 0 if unknown */
    bool lacks_fp64, is_processor;
    const char *why_unused; /* NULL if it is in use */

    /* Of one that is in use. */
    int index;
    int sharers;                     /* the ranks on this machine that take it, with this one */
    int node, first_worker, streams; /* StarPU's */
    int staging_threads;             /* 0 if its driver is left to copy pageable memory */
    unsigned peers;                  /* that can read its memory */
};

struct gpu_driver {
    /* Describes up to `most` devices, and returns how many there are. With none, it says why. */
    int (*find)(struct gpu *found, int most, const char **why_none);

    /* Tries it out before StarPU does, which would exit on an error. NULL, or why it failed. */
    const char *(*open)(struct gpu *gpu, int staging_threads, bool among_several);

    /* Readies a new thread of StarPU's for it. NULL if none needs that. */
    void (*adopt_thread)(const struct gpu *gpu);
    /* Once StarPU has started. The same, and NULL if there is nothing to do. */
    const char *(*connect)(struct gpu *gpu);

    /* The memory available for tiles, counting what they have already. */
    int64_t (*available)(const struct gpu *gpu);

    /* The freed memory that it keeps for them. NULL if it keeps none, like `trim`. */
    int64_t (*spare)(const struct gpu *gpu);

    /* For tiles. Any stream may use the memory, and none does when it is freed. */
    void *(*allocate)(const struct gpu *gpu, int64_t bytes);
    void (*free)(const struct gpu *gpu, void *memory);

    /* Gives back freed memory, down to that many bytes. */
    void (*trim)(const struct gpu *gpu, int64_t bytes);

    /* Waits for a stream or queue, and forgets the errors of what could not be queued on it. */
    void (*drain)(void *stream);
    /* Passes the timings that it still has to the trace and the profile. */
    void (*flush_events)(void);
};

/* Of a copy: to the GPU, or from it. */
enum direction { UP, DOWN, DIRECTIONS };

/* Of a GPU's free memory, what is left for memory that no limit counts, such as a product's
 * workspace. */
static inline int64_t uncounted_bytes(int64_t available)
{
    return available / 64;
}

/* Aligned columns let cuBLAS use its fastest kernels. */
static inline int64_t gpu_leading_dimension(int64_t rows)
{
    return rows > 64 ? round_up(rows, 16) : rows;
}
