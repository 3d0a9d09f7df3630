/* Runs a GPU's task on the host's copies of its tiles, which need no new memory.
 *
 * That takes the task's inputs as they were. A kernel gets its workspace and handles first, but
 * CUDA loads each function at its first launch, which can fail on a full GPU after earlier launches
 * have overwritten the output. So until a task like it has succeeded, one that works in steps has
 * its outputs saved on the host beforehand. */

#include "runtime/device/tile_copies.h"
#include "runtime/machine/gpu_memory.h"
#include "runtime/machine/gpus.h"
#include "runtime/matrix/storage.h"
#include "runtime/matrix/tile_grid.h"
#include "runtime/operation/request.h"
#include "runtime/operation/verbose.h"
#include "task.h"

enum { REMEMBERED = 1 << 12 };

static _Atomic uint64_t succeeded[REMEMBERED];

#define FOR_EACH_BUFFER(task, i, k)                                                                \
    for (int i = 0; (i) < MAX_OPERANDS; (i)++) /* NOLINT(bugprone-macro-parentheses) */            \
        for (int64_t k = 0; (k) < (task)->operands[i].tiles; (k)++)

static uint64_t mixed(uint64_t hash, uint64_t value)
{
    hash = (hash ^ value) * UINT64_C(0x9e3779b97f4a7c15);
    return hash ^ hash >> 32;
}

/* The same for tasks that launch the same functions. For chunks, the stream's handles count too. */
static uint64_t signature_of(const struct task *task, const struct kernel_call *call)
{
    const struct request *request = &task->op->request;
    bool is_chunk = length_of(task->items) > 0;
    const struct parameters *with = is_chunk ? &request->arguments.with : &task->with;
    uint64_t hash = is_chunk ? mixed((uintptr_t)request->for_each_item, call->stream_index)
                             : (uintptr_t)task->codelet;
    const uint64_t traits[] = {call->gpu->index, (uint64_t)task->sched.flops,
                               with->part,       with->unit,
                               with->hermitian,  with->right,
                               with->backward,   with->tf32,
                               with->vectors,    with->beta == 0};
    for (int i = 0; i < COUNT_OF(traits); i++)
        hash = mixed(hash, traits[i]);
    for (int i = 0; i < MAX_OPERANDS && (is_chunk || i <= C); i++) {
        const struct block *block = &task->operands[i].block;
        hash = mixed(mixed(hash, block->rows), block->cols);
        hash = mixed(hash, block->type * 4 + block->transposed * 2 + block->conjugated);
    }
    return hash | 1;
}

static bool has_absent_tile(const struct task *task, void *buffers[])
{
    FOR_EACH_BUFFER (task, i, k)
        if (task_buffer(task, buffers, i, k)->is_absent)
            return true;
    return false;
}

static void drain(const struct kernel_call *call)
{
    if (call->stream)
        driver_of(call->gpu)->drain(call->stream);
}

static bool is_nearly_full(const struct gpu *gpu)
{
    const struct gpu_driver *driver = driver_of(gpu);
    int64_t held = gpu_tile_bytes(gpu) + (driver->spare ? driver->spare(gpu) : 0);
    return driver->available(gpu) - held < 1024 * MIB;
}

/* Marks the outputs whose values the host has, and says whether that is all of them. */
static bool save_outputs(const struct task *task, void *buffers[], const struct kernel_call *call,
                         bool may_copy)
{
    bool has_all = true;
    FOR_EACH_BUFFER (task, i, k) {
        const struct tile_data *copy = task_buffer(task, buffers, i, k);
        if (!task_writes(task, i) || copy->tile->is_saved)
            continue;
        bool is_there = !copy->is_home && is_clean(&copy->tile->dirty);
        /* A matrix in device memory takes no host memory without need. Nor does the scratch of an
         * operation that has its whole matrix in one tile. */
        const bool is_cheap =
            !copy->is_home && !(task->op->plan.reduces_one_tile && copy->tile->storage->is_scratch);
        if (!is_there && may_copy && (is_cheap || is_nearly_full(call->gpu))) {
            drain(call);
            tile_copy_now(DOWN, call->gpu, copy);
            is_there = true;
        }
        has_all &= copy->tile->is_saved = is_there;
    }
    return has_all;
}

static const char *run_on_host(struct task *task, void *buffers[], const struct kernel_call *call)
{
    drain(call);
    FOR_EACH_BUFFER (task, i, k)
        if (!task_buffer(task, buffers, i, k)->tile->is_saved)
            tile_copy_now(DOWN, call->gpu, task_buffer(task, buffers, i, k));
    struct kernel_info *info = call->info ? call->info : &task->info_on_host;
    *info = (struct kernel_info){0};
    const char *error =
        task_run_kernel(task, buffers, (struct kernel_call){.processor = CPU, .info = info});
    task_note_writes(task, buffers, CPU);
    FOR_EACH_BUFFER (task, i, k)
        if (task_writes(task, i))
            tile_copy_now(UP, call->gpu, task_buffer(task, buffers, i, k));
    return error;
}

void task_keep_outputs(const struct task *task, void *buffers[], const struct gpu *gpu)
{
    FOR_EACH_BUFFER (task, i, k) {
        const struct tile_data *copy = task_buffer(task, buffers, i, k);
        if (task_writes(task, i) && !copy->is_home && is_clean(&copy->tile->dirty))
            tile_copy_now(UP, gpu, copy);
    }
}

/* The user's function must not be called twice. */
static bool may_run_again(const struct task *task, const char *error, bool is_saved)
{
    const struct user_task *user_task = user_task_of(task);
    if (user_task)
        return error == kernel_out_of_memory;
    bool is_chunk = length_of(task->items) > 0;
    return (!task->codelet->in_steps && error != kernel_failed_midway) || is_saved ||
           (error == kernel_out_of_memory && !is_chunk);
}

const char *task_run_with_fallback(struct task *task, void *buffers[],
                                   const struct kernel_call *call, const char *why_not,
                                   enum processor *where)
{
    const char *error = has_absent_tile(task, buffers) ? kernel_out_of_memory : why_not;
    bool is_intact = true;
    if (!error) {
        uint64_t signature = task->codelet->in_steps ? signature_of(task, call) : 0;
        _Atomic uint64_t *record = &succeeded[signature / 2 % REMEMBERED];
        bool is_saved = signature && save_outputs(task, buffers, call, *record != signature);
        error = task_run_kernel(task, buffers, *call);
        if (!error && signature)
            *record = signature;
        is_intact = may_run_again(task, error, is_saved);
    }
    const struct user_task *user_task = user_task_of(task);
    *where = error && is_intact && (!user_task || user_task->on_cores) ? CPU : GPU;
    if (*where == CPU) {
        verbose_note_fallback(task->op, error);
        error = run_on_host(task, buffers, call);
    } else if (user_task && error == kernel_out_of_memory) {
        task_keep_outputs(task, buffers, call->gpu);
    } else {
        task_note_writes(task, buffers, GPU);
    }
    FOR_EACH_BUFFER (task, i, k)
        if (task_writes(task, i))
            task_buffer(task, buffers, i, k)->tile->is_saved = false;
    return error;
}
