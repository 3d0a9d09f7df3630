/* A task between its submission and its end. */
#pragma once

#include "codelet.h"
#include "dag.h"
#include "runtime/operation/operation.h"
#include "runtime/operation/request.h"
#include "runtime/sched/scheduler.h"
#include <starpu.h>

enum { A, B, C, D, E, OPERANDS };

struct task {
    struct sched_task sched; /* first: the scheduler finds it behind cl_arg */
    struct operation *op;
    const struct codelet *codelet;
    struct parameters with;
    bool gated;
    bool on_operands;    /* the request's, rather than on a to e */
    bool writes_operand; /* rather than only scratch */
    struct task_operand {
        struct block block;      /* with no data yet, and the storage's ld */
        struct multi_tile multi; /* with no buffers yet; buffer_of is NULL if it is not used */
        int64_t tiles;
        bool in_chunks; /* a batch, or a sparse matrix */
        bool in_pieces; /* even on the host */
    } operands[MAX_OPERANDS];
    struct span items;       /* of a chunk's task, whose operands are the request's */
    int row, col;            /* of the first tile that it writes */
    char name[80];           /* in StarPU's trace */
    struct task *next_fused; /* owned; in the same job: see fusion.h */
    uint64_t job_number;     /* if tasks may be fused behind its job */
    void *unfinished;
    struct kernel_info *info, info_on_host;
    int numbers[]; /* for each buffer_of, and then for a host-driven task's nodes */
};

/* The tiles of a task that is being submitted. Operands that share a tile share a buffer. */
struct buffers {
    uint64_t task_number;
    int count;
    double bytes, largest_operand; /* the first counts what the user's task has to gather, too */
    bool has_fp64;
    int *nodes; /* room in the task for a number for each */
    struct buffer {
        struct tile *tile;
        const struct grid *grid;
        int64_t bytes;
        enum starpu_data_access_mode mode;
        bool owned;
        bool is_partial; /* no operand covers it */
        bool is_shared;  /* see tile_sharing.h */
    } * of, *first_output;
};

/* Under submit_lock. The caller frees the task and buffers->of. Without memory it fails the graph,
 * and both are NULL. */
struct task *task_new(struct dag *dag, const struct task_spec *spec, struct buffers *buffers);

/* Of operand i's tiles, column by column. */
static inline struct tile_data *task_buffer(const struct task *task, void *buffers[], int i,
                                            int64_t tile)
{
    return buffers[task->operands[i].multi.buffer_of[tile]];
}

static inline bool task_writes(const struct task *task, int i)
{
    return task->on_operands ? task->op->request.operands[i].writes
                             : i == C || (i > C && !task->codelet->writes_only_c);
}

/* NULL unless this task calls the user's function. */
static inline const struct user_task *user_task_of(const struct task *task)
{
    return task->on_operands ? task->op->request.user_task : NULL;
}

/* Runs its kernel with the processor, stream and info of `call`. NULL, or the error. */
const char *task_run_kernel(struct task *task, void *buffers[], struct kernel_call call);

/* What StarPU calls, with the task as the argument. */
void task_run_on_cpu(void *buffers[], void *argument);
void task_run_on_cuda(void *buffers[], void *argument);
void task_run_on_opencl(void *buffers[], void *argument);
void task_drive_cuda(void *buffers[], void *argument);

/* For direct dispatch. A task that is dropped must not be run. */
struct cuda_stream;
bool task_is_dropped(const struct task *task);
void task_run_on_lent_stream(struct task *task, void *buffers[], const struct cuda_stream *stream);

/* After the kernel has ended, and before any dependant is released. */
void task_publish(void *argument);

/* Adds to its tiles' dirty regions, once its kernel has been run or queued. A batch's own steps
 * note theirs: see struct chunk. */
void task_note_writes(const struct task *task, void *buffers[], enum processor where);

/* Queues the task on the call's GPU. If that fails, or there is a `why_not`, this thread computes
 * it on the host and puts the results on the GPU, so that StarPU's records stay true. Returns NULL
 * or the error, and says which side had the task last. */
const char *task_run_with_fallback(struct task *task, void *buffers[],
                                   const struct kernel_call *call, const char *why_not,
                                   enum processor *where);

/* For a task that does not run. StarPU uploads no tile that is only to be written, and would take
 * what the GPU's memory happens to hold for its value. */
void task_keep_outputs(const struct task *task, void *buffers[], const struct gpu *gpu);

/* Under submit_lock: completes the task's scheduling record. A task for the GPUs alone gets its GPU
 * now. */
void placement_choose(struct task *task, const struct buffers *buffers);

/* When it has ended, or will never be submitted. */
void placement_note_ended(const struct sched_task *sched);
