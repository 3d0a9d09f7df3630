/* The machine's GPUs: which there are, and which are in use. */
#pragma once

#include "gpu.h"
#include "local_ranks.h"

/* Further devices of a back end are not looked at. */
enum { MAX_FOUND_EACH = 16, MAX_GPUS_FOUND = MAX_FOUND_EACH * (BACK_ENDS - 1) };

/* Constant once engine_start has returned. */
extern struct gpus {
    struct gpu found[MAX_GPUS_FOUND], *used[MAX_GPUS];
    int found_count, count;
    int seen[BACK_ENDS];               /* the devices that StarPU will count */
    const char *why_unused[BACK_ENDS]; /* NULL if one of its devices is in use */
    enum back_end_id
        likeliest; /* the one whose absence a message should explain, if none is in use */
} gpus;

/* Walks through those of a set that are in use. */
#define FOR_EACH_GPU(name, set)                                                                    \
    for (struct gpu * (name) = gpus_next(set, NULL); name; (name) = gpus_next(set, name))
enum { ALL_GPUS = (1 << MAX_GPUS) - 1 };

static inline unsigned bit_of(const struct gpu *gpu)
{
    return 1U << gpu->index;
}

static inline struct gpu *gpus_next(unsigned set, const struct gpu *after)
{
    for (int i = after ? after->index + 1 : 0; i < gpus.count; i++)
        if (set >> i & 1)
            return gpus.used[i];
    return NULL;
}

const struct gpu_driver *driver_of(const struct gpu *gpu);

/* ---- For the engine's start, in this order ---- */

void gpus_open(const struct gpu_driver *const built[BACK_ENDS], int hardware_threads,
               struct local_ranks ranks);

/* On each thread that StarPU starts, before anything else. */
void gpus_adopt_thread(void);

void gpus_connect(void);

/* Instead of gpus_connect, or of both. */
void gpus_do_without(const char *why);

/* ---- From then on ---- */

/* NULL if any is in use. */
const char *gpus_why_none(void);

unsigned gpus_of(enum back_end_id back_end);
const struct gpu *gpu_numbered(enum back_end_id back_end, int number);
const struct gpu *gpu_at_node(unsigned node);
const struct gpu *gpu_of_worker(int worker);

/* By CUDA's number. One of these gives NULL. */
const struct gpu *gpu_for_callers_memory(int number);
const char *why_cuda_gpu_is_unused(int number);

/* NULL, or the error after which no GPU's copies can be trusted. */
const char *gpus_fault(void);
void gpus_note_fault(const char *error);

void gpus_flush_events(void);
