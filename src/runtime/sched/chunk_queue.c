/* Shares chunks between the cores and the GPUs. The offers lie in two heaps, by where their data
 * is. A side prefers its own. */
#include "chunk_queue.h"

#include "runtime/device/staging.h"
#include "runtime/machine/gpus.h"
#include "runtime/machine/resources.h"

#include <limits.h>
#include <math.h>
#include <sched.h>
#include <starpu.h>

static struct side {
    struct sched_task *offers;
    atomic_int under_way;
    double busy;    /* seconds, for those under way */
    double waiting; /* seconds that all the offers would take here */
} sides[PROCESSOR_KINDS];
static struct load {
    atomic_int under_way;
    _Atomic int64_t bytes; /* of their tiles */
} loads[MAX_GPUS];
enum { NOWHERE = -2 }; /* sched_getcpu fails with -1 */
static atomic_int feeders[FEEDERS] = {NOWHERE, NOWHERE};
static atomic_long offer_count;
static int stagers; /* as the GPU's latest chunk wants */

static bool is_on_any(starpu_data_handle_t handle, unsigned set)
{
    FOR_EACH_GPU (gpu, set)
        if (starpu_data_is_on_node(handle, gpu->node))
            return true;
    return false;
}

void chunk_queue_appraise(struct sched_task *task)
{
    const struct starpu_task *job = task->job;
    double read = 0, up = 0, back = 0, down = task->cost.bytes_down;
    for (int i = 0; i < job->nbuffers; i++) {
        starpu_data_handle_t handle = STARPU_TASK_GET_HANDLE(job, i);
        double bytes =
            STARPU_TASK_GET_MODE(job, i) & STARPU_R ? (double)starpu_data_get_size(handle) : 0;
        task->bytes += (int64_t)starpu_data_get_size(handle);
        read += bytes;
        up += is_on_any(handle, task->gpus) ? 0 : bytes;
        back += starpu_data_is_on_node(handle, STARPU_MAIN_RAM) ? 0 : bytes;
    }
    double buses = __builtin_popcount(task->gpus);
    double relative_rate = gpus_relative_rate(task->gpus, task->type);
    double copies = task->stagers
                        ? cost_of_transfer(up + down) / cost_share_of_staging(task->stagers)
                        : cost_of_transfer(fmax(up, down)) / buses;
    double cores = (double)smaller(cost_model.cores, cores_beside_staging(task->stagers));
    task->seconds[GPU] = fmax(task->cost.gpu_seconds / relative_rate, copies);
    task->seconds[CPU] = task->cost.core_seconds / cores + cost_of_transfer(back);
    task->cost.longest_item += cost_of_transfer(back);
    task->processor = up < read / 2 ? GPU : CPU;
}

static void limit_staging(void)
{
    static int limit = INT_MAX;
    int wanted =
        stagers > 0 && sides[GPU].under_way > 0 && sides[CPU].under_way > 0 ? stagers : INT_MAX;
    if (wanted != limit)
        staging_limit_threads(limit = wanted);
}

static void count_offer(const struct sched_task *task, int change)
{
    offer_count += change;
    for (int side = 0; side < PROCESSOR_KINDS; side++)
        sides[side].waiting = offer_count ? sides[side].waiting + change * task->seconds[side] : 0;
}

void chunk_queue_offer(struct sched_task *task)
{
    struct side *home = &sides[task->processor];
    home->offers = heap_with(home->offers, task);
    count_offer(task, 1);
}

/* When it would end on that side, if the chunks under way there are half done. */
static double end_on(enum processor side, const struct sched_task *task)
{
    double end = sides[side].busy / 2 + task->seconds[side];
    return side == CPU ? fmax(end, task->cost.longest_item) : end;
}

static double end_of_all_on(enum processor side)
{
    return sides[side].busy / 2 + sides[side].waiting;
}

/* For every chunk, this is true of at least one side. */
static bool is_worthwhile(enum processor side, const struct sched_task *task)
{
    bool on_cores = end_on(CPU, task) <= end_of_all_on(GPU);
    return side == CPU ? on_cores : !on_cores || end_on(GPU, task) <= end_of_all_on(CPU);
}

/* Enough that the next is ready whenever one ends. More would only lengthen the tail. */
static bool has_enough(const struct gpu *gpu)
{
    if (!gpu)
        return sides[CPU].under_way >= 3;
    const struct load *load = &loads[gpu->index];
    return load->under_way >= 3 && (load->under_way >= 12 || load->bytes >= 96 * MIB);
}

static void count_load(const struct sched_task *task, int change)
{
    sides[task->processor].under_way += change;
    if (!task->gpu)
        return;
    loads[task->gpu->index].under_way += change;
    loads[task->gpu->index].bytes += change * task->bytes;
}

struct sched_task *chunk_queue_take(const struct gpu *gpu, const struct sched_task *rival,
                                    bool idle)
{
    enum processor side = gpu ? GPU : CPU;
    if (!idle && has_enough(gpu))
        return NULL;
    struct side *from = NULL;
    for (int i = 0; i < PROCESSOR_KINDS; i++) {
        struct side *home = &sides[(side + i) % PROCESSOR_KINDS];
        const struct sched_task *top = home->offers;
        if (top && (!gpu || (top->gpus & bit_of(gpu))) &&
            (!rival || top->deadline < rival->deadline) && is_worthwhile(side, top)) {
            from = home;
            rival = top;
        }
    }
    if (!from)
        return NULL;
    struct sched_task *task = from->offers;
    from->offers = heap_without_top(task);
    count_offer(task, -1);
    task->processor = side;
    task->gpu = gpu;
    count_load(task, 1);
    sides[side].busy += task->seconds[side];
    stagers = side == GPU ? task->stagers : stagers;
    limit_staging();
    return task;
}

void chunk_queue_ended(const struct sched_task *task)
{
    struct side *side = &sides[task->processor];
    count_load(task, -1);
    side->busy = side->under_way ? side->busy - task->seconds[task->processor] : 0;
    limit_staging();
}

int chunk_queue_computing_cores(void)
{
    return sides[GPU].under_way > 0 && stagers > 0 ? cores_beside_staging(stagers) : INT_MAX;
}

/* Workers are bound. One that woke on a feeder's processor would keep it waiting for milliseconds,
 * until the system moved it. */
bool chunk_queue_leaves_free(int worker)
{
    int here = sched_getcpu();
    bool feeds =
        (sides[GPU].under_way > 0 && here == feeders[DRIVER]) || here == feeders[SUBMITTER];
    return worker < chunk_queue_computing_cores() && (!feeds || allowed_workers() <= 2 * FEEDERS);
}

void chunk_queue_note_feeder(enum feeder feeder, bool at_work)
{
    feeders[feeder] = at_work ? sched_getcpu() : NOWHERE;
}

bool chunk_queue_has_offer_for(const struct gpu *gpu)
{
    return offer_count > 0 && !has_enough(gpu);
}

bool chunk_queue_gpu_is_done(void)
{
    return sides[GPU].under_way == 0;
}
