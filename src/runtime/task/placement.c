/* Chooses each task's processor. Tiles are uploaded ahead, so a task's GPU is chosen as it is
 * submitted. The first task that writes a tile goes where it would end soonest, counting the
 * copies, and the operation's others follow. */
#include "task.h"

#include "runtime/cost/tile_shape.h"
#include "runtime/machine/gpus.h"
#include "runtime/operation/plan.h"

#include <math.h>

/* As many as every stream can always have at once; see memory_beside_tiles. */
enum { FEW_TILES = 4 };

static _Atomic int64_t nanoseconds_booked[MAX_GPUS];

static unsigned able_gpus(const struct task *task, const struct buffers *buffers)
{
    unsigned able = 0;
    FOR_EACH_GPU (gpu, task->op->plan.devices.members) {
        unsigned kernels = task->op->request.services[gpu->back_end].kernels;
        if (!(task->codelet->needs & ~kernels) && !(buffers->has_fp64 && gpu->lacks_fp64))
            able |= bit_of(gpu);
    }
    return able;
}

static double seconds_on(const struct gpu *gpu, const struct sched_task *sched,
                         const struct buffers *buffers)
{
    double missing = 0;
    for (const struct buffer *buffer = buffers->of; buffer < buffers->of + buffers->count; buffer++)
        if ((buffer->mode & STARPU_R) && !(buffer->tile->expected_on & bit_of(gpu)))
            missing += (double)buffer->bytes;
    return cost_of_task(gpu, sched->type, sched->flops, buffers->bytes) + cost_of_transfer(missing);
}

static const struct gpu *soonest(const struct sched_task *sched, const struct buffers *buffers)
{
    const struct gpu *best = NULL;
    double best_end = INFINITY;
    FOR_EACH_GPU (gpu, sched->gpus) {
        double end =
            1e-9 * (double)nanoseconds_booked[gpu->index] + seconds_on(gpu, sched, buffers);
        if (!best || end < best_end) {
            best = gpu;
            best_end = end;
        }
    }
    return best;
}

static void book(struct task *task, const struct buffers *buffers)
{
    struct sched_task *sched = &task->sched;
    struct tile *output = buffers->first_output ? buffers->first_output->tile : NULL;
    bool follows =
        output && output->owned_for == task->op->order && (sched->gpus >> output->owner & 1);
    sched->gpu = follows ? gpus.used[output->owner] : soonest(sched, buffers);
    sched->booked = (int64_t)(1e9 * seconds_on(sched->gpu, sched, buffers));
    nanoseconds_booked[sched->gpu->index] += sched->booked;
    if (output) {
        output->owner = sched->gpu->index;
        output->owned_for = task->op->order;
    }
}

/* Scratch may have larger tiles than the operands, for which the streams' room is kept. */
static bool has_few_tiles(const struct plan *plan, const struct buffers *buffers)
{
    const double tile = (double)(plan->devices.available - plan->spare_bytes) / TILES_FOR_STREAMS;
    return buffers->count <= FEW_TILES && buffers->bytes <= FEW_TILES * tile;
}

/* A task that the device cannot hold goes to the cores, or StarPU would retry it for ever. */
void placement_choose(struct task *task, const struct buffers *buffers)
{
    const struct codelet *codelet = task->codelet;
    const struct plan *plan = &task->op->plan;
    struct sched_task *sched = &task->sched;
    bool host_driven =
        codelet->kind == HOST_DRIVEN || codelet->kind == BULK || codelet->kind == ALONE;
    if (!has_few_tiles(plan, buffers) || host_driven)
        sched->memory_share = (buffers->bytes + codelet->workspace * buffers->largest_operand) /
                              (double)larger(1, plan->spare_bytes);
    bool may_leave_cores =
        plan->route != ON_CPU && codelet->kind != ON_CORES && sched->memory_share <= 1;
    sched->gpus = may_leave_cores ? able_gpus(task, buffers) : 0;
    sched->alone = codelet->kind == ALONE;
    sched->host_driven = sched->gpus && host_driven;
    sched->bulk = sched->gpus && codelet->kind == BULK;
    sched->route = !sched->gpus ? ON_CPU : host_driven ? ON_GPU : plan->route;
    sched->offered = sched->route == ON_BOTH && length_of(task->items) > 0;
    if (sched->route == ON_GPU)
        book(task, buffers);
}

void placement_note_ended(const struct sched_task *sched)
{
    if (sched->booked)
        nanoseconds_booked[sched->gpu->index] -= sched->booked;
}
