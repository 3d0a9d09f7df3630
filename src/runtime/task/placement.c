/* Chooses each task's processor. Tiles are uploaded ahead, so a task's GPU is chosen as it is
 * submitted. The first task that writes a tile goes where it would end soonest, counting the
 * copies, and the operation's others follow. */
#include "placement.h"

#include "runtime/machine/gpus.h"

#include <math.h>

/* As many as every stream can always have at once; see tile_shape_leaves. */
enum { FEW_TILES = 4 };

static _Atomic int64_t nanoseconds_booked[MAX_GPUS];

static unsigned able_gpus(const struct task *task, const struct buffers *buffers)
{
    unsigned able = 0;
    FOR_EACH_GPU (gpu, task->op->plan.fleet.members) {
        unsigned kernels = task->op->request.services[gpu->back_end].kernels;
        if (!(task->codelet->needs & ~kernels) && !(buffers->has_fp64 && gpu->lacks_fp64))
            able |= bit_of(gpu);
    }
    return able;
}

static double seconds_on(const struct gpu *gpu, const struct ticket *ticket,
                         const struct buffers *buffers)
{
    double missing = 0;
    for (const struct buffer *buffer = buffers->of; buffer < buffers->of + buffers->count; buffer++)
        if ((buffer->mode & STARPU_R) && !(buffer->tile->expected_on & bit_of(gpu)))
            missing += (double)buffer->bytes;
    return cost_on_gpu(gpu, ticket->type, ticket->flops, buffers->bytes) +
           cost_of_transfer(missing);
}

static const struct gpu *soonest(const struct ticket *ticket, const struct buffers *buffers)
{
    const struct gpu *best = NULL;
    double best_end = INFINITY;
    FOR_EACH_GPU (gpu, ticket->gpus) {
        double end =
            1e-9 * (double)nanoseconds_booked[gpu->index] + seconds_on(gpu, ticket, buffers);
        if (!best || end < best_end) {
            best = gpu;
            best_end = end;
        }
    }
    return best;
}

static void book(struct task *task, const struct buffers *buffers)
{
    struct ticket *ticket = &task->ticket;
    struct tile *output = buffers->first_output ? buffers->first_output->tile : NULL;
    bool follows =
        output && output->owned_for == task->op->order && (ticket->gpus >> output->owner & 1);
    ticket->gpu = follows ? gpus.used[output->owner] : soonest(ticket, buffers);
    ticket->booked = (int64_t)(1e9 * seconds_on(ticket->gpu, ticket, buffers));
    nanoseconds_booked[ticket->gpu->index] += ticket->booked;
    if (output) {
        output->owner = ticket->gpu->index;
        output->owned_for = task->op->order;
    }
}

/* A task that the device cannot hold goes to the cores, or StarPU would retry it for ever. */
void placement_choose(struct task *task, const struct buffers *buffers)
{
    const struct codelet *codelet = task->codelet;
    const struct plan *plan = &task->op->plan;
    struct ticket *ticket = &task->ticket;
    bool driven = codelet->manner == DRIVEN || codelet->manner == ALONE;
    if (buffers->count > FEW_TILES || driven)
        ticket->room_share = (buffers->bytes + codelet->workspace * buffers->largest_operand) /
                             (double)larger(1, plan->spare_room);
    bool may_leave_cores =
        plan->route != ON_CPU && codelet->manner != ON_CORES && ticket->room_share <= 1;
    ticket->gpus = may_leave_cores ? able_gpus(task, buffers) : 0;
    ticket->alone = codelet->manner == ALONE;
    ticket->driven = ticket->gpus && driven;
    ticket->route = !ticket->gpus ? ON_CPU : driven ? ON_GPU : plan->route;
    ticket->offered = ticket->route == ON_BOTH && length_of(task->items) > 0;
    if (ticket->route == ON_GPU)
        book(task, buffers);
}

void placement_note_ended(const struct ticket *ticket)
{
    if (ticket->booked)
        nanoseconds_booked[ticket->gpu->index] -= ticket->booked;
}
