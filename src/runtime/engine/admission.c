/* Admits an operation: its tiles, its route and its place among the others. */
#include "admission.h"

#include "residents.h"
#include "runtime/base/exit_state.h"
#include "runtime/base/fork.h"
#include "runtime/base/parse.h"
#include "runtime/base/types.h"
#include "runtime/cost/device_set.h"
#include "runtime/cost/gpu_rate.h"
#include "runtime/cost/memory_needs.h"
#include "runtime/cost/residue_cost.h"
#include "runtime/cost/route.h"
#include "runtime/cost/tile_shape.h"
#include "runtime/cost/tuning.h"
#include "runtime/device/staging.h"
#include "runtime/machine/gpu.h"
#include "runtime/machine/gpu_memory.h"
#include "runtime/machine/gpus.h"
#include "runtime/machine/resources.h"
#include "runtime/matrix/storage.h"
#include "runtime/matrix/tile_grid.h"
#include "runtime/model/history.h"
#include "runtime/operation/backlog.h"
#include "runtime/operation/operation.h"
#include "runtime/operation/verbose.h"
#include "runtime/sched/scheduler.h"
#include "runtime/task/chunks.h"
#include "runtime/task/executors.h"
#include "runtime/task/fusion.h"
#include "runtime/task/residue_room.h"
#include "runtime/trace/fxt_trace.h"
#include "runtime/trace/profile.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>

/* Changed under order_lock. */
static atomic_long admitted;
static long admitted_with_gpu, routed_to_gpu;
static double virtual_now, latest_deadline, latest_upload_deadline;

IN_FORKED_CHILD(forget_admissions)
{
    admitted = admitted_with_gpu = routed_to_gpu = 0;
}

/* The seconds so far in which several operations were admitted at once. */
static double overlap_until(int64_t now)
{
    static double seconds;
    static int64_t latest;
    seconds += admitted > 1 ? 1e-9 * (double)(now - latest) : 0;
    latest = now;
    return seconds;
}

static bool fail_for_memory(struct operation *op)
{
    operation_fail(op, failure_new(YOKE_OUT_OF_MEMORY, 0, op->request.function,
                                   "there is not enough host memory"));
    return false;
}

/* The one place where a call fails for want of a route. */
static bool fail_for_route(struct operation *op, struct obstacle obstacle)
{
    const struct request *request = &op->request;
    const struct service *service = &request->services[obstacle.back_end];
    operation_fail(op, failure_new(YOKE_NO_ROUTE, 0, request->function,
                                   "no route for %s on the devices allowed (%s): the %s back end "
                                   "would run it with %s, but %s",
                                   request->user_task ? "the task" : type_name(request->type),
                                   device_choices[request->settings.devices], service->back_end,
                                   service->library, obstacle.why));
    return false;
}

/* Whether a matrix still has an earlier operation's tiles is a matter of timing. So for results to
 * be reproducible, each is cut by itself, in the same way for every operation. */
static bool tile_operands(struct operation *op, struct device_set devices)
{
    const struct request *request = &op->request;
    bool each_alone = request->settings.reproducible;
    if (each_alone)
        devices = device_set_for_any_tiles(&request->settings);
    /* The user's task must fit, with up to eight tiles, beside those of all the streams. */
    int64_t available = devices.available =
        request->user_task || each_alone ? divide_up(devices.available, 2) : devices.available;
    if (request->for_each_item && !each_alone &&
        !(op->plan.chunks = chunks_for_batches(op, available)).at)
        return fail_for_memory(op);
    for (int i = 0; i < request->operand_count; i++) {
        const struct operand *operand = &request->operands[i];
        struct storage *storage = operand->view.storage;
        if (storage->form == BATCH && !storage->grid && !chunks_for_entire(op, operand, available))
            return fail_for_memory(op);
        if (storage->form == SPARSE) {
            if (!storage->grid && !chunks_for_sparse(request, storage, available))
                return fail_for_memory(op);
            op->plan.waits = !storage->grid->checked;
        }
        if (storage->grid)
            continue;
        struct shape tile = tile_shape_for(request, storage, devices);
        if (grid_tile_count(storage, tile) > MAX_TILES) {
            operation_fail(op, failure_new(YOKE_INVALID_ARGUMENT, 0, request->function,
                                           "tiles of %" PRId64 " x %" PRId64 " cut %s into more "
                                           "than %d, the limit; choose a larger tile setting",
                                           tile.rows, tile.cols, operand->name, MAX_TILES));
            return false;
        }
        storage->grid = grid_new(storage, tile);
        if (!storage->grid)
            return fail_for_memory(op);
    }
    if (request->for_each_item && each_alone &&
        !(op->plan.chunks = chunks_for_batches(op, available)).at)
        return fail_for_memory(op);
    return true;
}

/* StarPU would retry for ever if the tasks in flight could not all have their tiles. Returns the
 * device memory that is left beside those, which is negative if they do not fit. */
static int64_t spare_beside_tiles(const struct request *request, int64_t available)
{
    int64_t left = available;
    for (int i = 0; i < request->operand_count; i++) {
        const struct storage *storage = request->operands[i].view.storage;
        const struct distribution *layout = &storage->distribution;
        struct shape tile = storage->grid->tile;
        if (layout->communicator) /* other ranks' may be larger than all of this one's share */
            tile = (struct shape){layout->rows.tile, layout->cols.tile};
        left = smaller(left, memory_beside_tiles(tile, storage->type, available));
    }
    return left;
}

/* A short operation gets an early deadline and overtakes long ones, unless it depends on them. The
 * clock moves on as operations finish, so none is overtaken for ever. */
static void set_deadline(struct operation *op)
{
    struct plan *plan = &op->plan;
    double start = virtual_now;
    for (int i = 0; i < op->access_count; i++) {
        const struct grid *grid = op->accesses[i].storage->grid;
        start = fmax(start, op->accesses[i].writes ? grid->used_until : grid->written_until);
    }
    plan->deadline = start + plan->estimate.seconds;
    latest_deadline = fmax(latest_deadline, plan->deadline);
    for (int i = 0; i < op->access_count; i++) {
        struct grid *grid = op->accesses[i].storage->grid;
        grid->used_until = fmax(grid->used_until, plan->deadline);
        if (op->accesses[i].writes)
            grid->written_until = plan->deadline;
    }
}

static void note_whereabouts(struct operation *op)
{
    struct plan *plan = &op->plan;
    for (int i = 0; i < op->access_count; i++) {
        struct storage *storage = op->accesses[i].storage;
        struct grid *grid = storage->grid;
        grid->wants_packing = plan->estimate.packs;
        if (plan->route != ON_CPU && !storage->on_device)
            residents_add(grid);
        grid->has_met_gpu |= plan->route != ON_CPU || storage->on_device;
        plan->involves_gpu |= grid->has_met_gpu;
        if (plan->capacity || op->request.settings.reproducible) {
            grid->mostly_on_gpu = grid->mostly_not_on_host = false;
        } else if (op->accesses[i].writes) {
            grid->mostly_on_gpu = plan->route == ON_GPU;
            grid->mostly_not_on_host = plan->route == ON_GPU;
        } else {
            grid->mostly_on_gpu |= plan->route == ON_GPU;
            grid->mostly_not_on_host &= plan->route != ON_CPU;
        }
    }
}

/* A shared batch leaves cores free for its copies. */
static bool shares_tiles(const struct operation *op)
{
    return op->plan.route == ON_BOTH && !op->request.for_each_item;
}

static void admit(struct operation *op)
{
    struct plan *plan = &op->plan;
    pthread_mutex_lock(&order_lock);
    plan->admitted = true;
    plan->admitted_at = nanoseconds_now();
    plan->overlap_before = overlap_until(plan->admitted_at);
    admitted++;
    fusion_note_operation(plan, 1);
    routed_to_gpu += plan->route != ON_CPU;
    cores_note_shared_call(shares_tiles(op));
    set_deadline(op);
    if (op->blockers[FINISHED] == 0)
        profile_note_under_way(&op->profiled);
    /* StarPU serves uploads in order, so an operation that overtakes others fetches on demand
     * instead. */
    plan->uploads_ahead &= plan->deadline >= latest_upload_deadline;
    if (plan->uploads_ahead)
        latest_upload_deadline = plan->deadline;
    plan->uploads_ahead |= plans_evictions(plan);
    if (plan->involves_gpu) {
        int64_t cap = op->request.settings.device_memory;
        /* A lower cap waits until the tasks that were sized for the higher one are done. */
        FOR_EACH_GPU (gpu, plan->route == ON_CPU ? 0 : plan->devices.members)
            gpu_memory_set_limit(gpu,
                                 larger(plan->devices.available, gpu_memory_available(gpu, cap)),
                                 admitted_with_gpu == 0);
        admitted_with_gpu++;
        scheduler_need_gpu();
    }
    pthread_mutex_unlock(&order_lock);
}

static bool has_tiles_on_gpu(const struct operation *op)
{
    for (int i = 0; i < op->access_count; i++)
        if (op->accesses[i].storage->grid && op->accesses[i].storage->grid->has_met_gpu)
            return true;
    return false;
}

/* Even the cores need a matrix's GPU, for copies. The words last until this thread's next call. */
static const char *why_out_of_reach(const struct request *request)
{
    static _Thread_local char words[256];
    for (int i = 0; i < request->operand_count; i++) {
        const struct storage *storage = request->operands[i].view.storage;
        const char *why = storage->on_device ? why_cuda_gpu_is_unused(storage->device) : NULL;
        if (!why)
            continue;
        snprintf(words, sizeof words,
                 "a matrix is in the memory of cuda:%d, which is not in use: %s", storage->device,
                 why);
        return words;
    }
    return NULL;
}

/* Why the request cannot run at all, whatever its tiles; or no reason. */
static struct obstacle fatal_obstacle(const struct operation *op, struct obstacle for_gpus)
{
    const struct request *request = &op->request;
    struct obstacle for_cores = obstacle_for_cores(request);
    /* The cores take whatever of Yoke's own work a GPU cannot hold. */
    if (for_cores.why && (!request->user_task || request->settings.devices == DEVICES_CPU))
        return for_cores;
    const char *why = why_no_gpu() ? NULL : why_out_of_reach(request);
    if (why)
        return (struct obstacle){CUDA_BACK_END, why};
    if (for_gpus.why && (for_cores.why || request->settings.devices == DEVICES_GPU ||
                         (exit_state.has_begun && has_tiles_on_gpu(op))))
        return for_gpus;
    return (struct obstacle){CUDA_BACK_END, takes_device_memory(request) ? why_no_gpu() : NULL};
}

/* An operation near the limit counts as out of core, since the bytes are an estimate. */
static int64_t capacity_for(const struct plan *plan, double bytes)
{
    int64_t available = plan->devices.available;
    return plan->route != ON_CPU && bytes >= 0.9 * (double)available
               ? available - uncounted_bytes(available)
               : 0;
}

/* StarPU's own trace should show each task. */
static bool is_brief(const struct operation *op)
{
    const double most_seconds = 2e-3;
    const struct request *request = &op->request;
    const struct plan *plan = &op->plan;
    return plan->route == ON_GPU && !plan->devices.lacks_panels && !plan->capacity &&
           !plan->waits && !is_long(op) && plan->estimate.kernel_seconds < most_seconds &&
           !request->user_task && !request->for_each_item && !request->communicator &&
           !fxt_trace_is_on();
}

/* Residues are given up sooner than the operation. */
static bool claim_host_memory(struct operation *op)
{
    struct claim claim = host_needs_of(op);
    bool is_granted = reserve_claim(claim);
    if (!is_granted && op->plan.residues.panels) {
        op->plan.residues.panels = 0;
        is_granted = reserve_claim(claim = host_needs_of(op));
    }
    op->plan.claim = is_granted ? claim : (struct claim){0};
    return is_granted;
}

static bool tile_and_route(struct operation *op, bool has_new_tiles)
{
    const struct request *request = &op->request;
    struct plan *plan = &op->plan;
    struct obstacle for_gpus;
    plan->devices = device_set_for(request, &for_gpus);
    struct obstacle fatal = fatal_obstacle(op, for_gpus);
    if (fatal.why)
        return fail_for_route(op, fatal);
    if (!tile_operands(op, plan->devices))
        return false;
    plan->spare_bytes = spare_beside_tiles(request, plan->devices.available);
    if ((double)plan->spare_bytes < (request->user_task ? gpu_bytes_of_user_task(request) : 0))
        plan->devices = (struct device_set){0};
    /* An item is never cut, so one that does not fit is for the cores, like a panel. */
    bool needs_gpu =
        obstacle_for_cores(request).why || (request->settings.devices == DEVICES_GPU &&
                                            !request->for_each_item && !request->user_task);
    for_gpus.why = "the device memory that is free and allowed holds too few tiles";
    if (needs_gpu && !plan->devices.members)
        return fail_for_route(op, for_gpus);

    struct decision decision = cost_choose_route(op);
    plan->route = decision.route;
    plan->leaves = decision.leaves;
    plan->ways = decision.ways;
    plan->is_two_stage = decision.is_two_stage;
    plan->reduces_one_tile = decision.reduces_one_tile;
    plan->estimate = decision.estimate;
    plan->uploads_ahead = plan->route == ON_GPU;
    plan->capacity = capacity_for(plan, plan->estimate.bytes);
    plan->residues = residue_plan_for(op);
    if (!claim_host_memory(op))
        return fail_for_memory(op);
    if (plan->residues.panels) /* it needs a thread of its own, which may wait for room */
        plan->estimate.tasks = fmax(plan->estimate.tasks, SHORT_OPERATION + 1);
    plan->is_brief = is_brief(op);
    plan->executor = has_new_tiles && !plan->residues.panels ? direct_if_it_suits(op) : NULL;
    plan->is_direct = plan->executor;
    if (!plan->is_direct) {
        plan->executor = process_is_forked() ? &forked_executor : &starpu_executor;
        note_whereabouts(op);
    }
    verbose_note_planned(op);
    admit(op);
    return true;
}

/* Tasks read the cost model, so it changes only when there are none. Reproducible results must not
 * depend on another thread's limit, so their tiles are cut for all the cores. */
static void follow_settings(const struct settings *settings)
{
    if (!core_limit_equals(settings->cores)) {
        pthread_mutex_lock(&order_lock);
        if (core_limit_set(settings->cores, admitted == 0) && !process_is_forked()) {
            scheduler_wake_all();
            staging_allow_threads(allowed_staging_threads());
        }
        pthread_mutex_unlock(&order_lock);
    }
    int cores = settings->reproducible ? resources.cpu_workers : allowed_workers();
    if (tuning_is_applied(cores))
        return;
    pthread_mutex_lock(&order_lock);
    if (admitted == 0)
        tuning_apply(cores);
    pthread_mutex_unlock(&order_lock);
}

bool plan_make(struct operation *op)
{
    follow_settings(&op->request.settings);
    if (admitted == 0) /* and only this thread admits */
        gpu_rate_check(&op->request);
    op->plan.waits = op->request.waits;
    bool was_tiled[COUNT_OF(op->accesses)] = {0};
    bool any_was = false;
    for (int i = 0; i < op->access_count; i++)
        any_was |= was_tiled[i] = op->accesses[i].storage->grid;
    if (tile_and_route(op, !any_was))
        return true;
    /* A kept or owned matrix must not be left with the tiles that made this fail. */
    for (int i = 0; i < op->access_count; i++) {
        struct storage *storage = op->accesses[i].storage;
        if (!was_tiled[i] && storage->grid) {
            grid_free(storage->grid);
            storage->grid = NULL;
        }
    }
    return false;
}

/* If other operations overlapped, the measured time is only an upper bound. */
static void learn_from(const struct plan *plan, bool failed)
{
    int64_t now = nanoseconds_now();
    double seconds = 1e-9 * (double)(now - plan->admitted_at),
           ratio = seconds / plan->estimate.seconds;
    bool overlapped = overlap_until(now) - plan->overlap_before > seconds / 5;
    if (plan->estimate.kind && !failed)
        history_note(plan->estimate.kind, plan->route, overlapped ? fmin(ratio, 1) : ratio);
}

bool plan_gpus_are_idle(void)
{
    return routed_to_gpu == 0;
}

void plan_conclude(struct operation *op)
{
    struct plan *plan = &op->plan;
    if (!plan->admitted)
        return;
    learn_from(plan, op->failure);
    fusion_note_operation(plan, -1);
    residue_room_release(op);
    virtual_now += plan->estimate.seconds / (double)admitted;
    if (--admitted == 0)
        virtual_now = latest_deadline;
    if (backlog_length() == 1)
        reserve_relax();
    routed_to_gpu -= plan->route != ON_CPU;
    cores_note_shared_call(-shares_tiles(op));
    if (!plan->involves_gpu)
        return;
    scheduler_spare_gpu();
    if (--admitted_with_gpu == 0)
        latest_upload_deadline = 0;
}
