/* Everything but a batch is tasks on tiles, paced by flops, by memory or by a chain of short steps.
 */
#include "route.h"

#include "batch_cost.h"
#include "rates.h"
#include "runtime/base/types.h"
#include "runtime/matrix/tile_grid.h"
#include "runtime/model/history.h"
#include "spectral_cost.h"

#include <math.h>

/* How an operation falls short of a product, by its critical path. */
static const struct pace {
    double efficiency[PROCESSOR_KINDS];
    double steps_a_column; /* each as long as one of LU's */
} paces[] =
    {
        [NO_CRITICAL_PATH] = {{1, 1}, 0},      [LU_PANELS] = {{1, 1}, 1},
        [QR_PANELS] = {{1, 1}, 1.5},           [EIGENVALUES] = {{0.25, 0.07}, 2},
        [SINGULAR_VALUES] = {{0.25, 0.07}, 6}, [SCHUR_FORM] = {{0.1, 0.03}, 30},
},
  two_stage_pace = {{0.55, 0.25}, 3};

static double tiles_of(const struct operand *operand)
{
    const struct storage *storage = operand->view.storage;
    return storage->form == DENSE
               ? (double)grid_tiles_under(operand->view) * (operand->partly ? 0.6 : 1)
               : (double)storage->grid->chunks.count;
}

static double elements_in(struct shape tile)
{
    return (double)tile.rows * (double)tile.cols;
}

static double bytes_of(const struct operand *operand)
{
    const struct storage *storage = operand->view.storage;
    double all = (double)items_packed_bytes(&storage->items);
    double in_tiles = fmax(1, tiles_of(operand)) * elements_in(storage->grid->tile) *
                      (double)element_bytes(storage->type);
    return storage->form == DENSE ? fmin(all, in_tiles) : all;
}

/* Memory-bound work never repays an upload by itself. But a matrix that stays on the GPU is
 * uploaded once for many calls, so each bears only a share. */
static struct moved_bytes copies_for(const struct request *request, int64_t available)
{
    const double expected_uses = 16;
    const bool is_light = request->traffic > 0 || request->for_each_item;
    struct moved_bytes copies = {0};
    for (int i = 0; i < request->operand_count; i++) {
        const struct operand *operand = &request->operands[i];
        const struct storage *storage = operand->view.storage;
        const bool belongs_on_gpu = storage->owned || storage->on_device;
        double bytes = bytes_of(operand), down = operand->writes && !belongs_on_gpu ? bytes : 0;
        double up =
            operand->reads && !storage->grid->mostly_on_gpu && !storage->on_device ? bytes : 0;
        if (is_light && (storage->kept || storage->owned) &&
            items_packed_bytes(&storage->items) < available)
            up /= expected_uses;
        copies.up += up;
        copies.down += down;
        copies.staged +=
            storage->form == BATCH && available > 0 && batch_is_staged(storage) ? up + down : 0;
        copies.home +=
            storage->grid->mostly_not_on_host && (storage->owned || operand->writes) ? bytes : 0;
        copies.home += operand->writes && belongs_on_gpu && !is_light
                           ? bytes
                           : 0; /* it would have to go back up */
    }
    return copies;
}

/* The work with no copies yet, and with as many processors as it has independent tasks. */
static struct work work_of(const struct request *request, double bytes)
{
    struct work work = {
        request->type,  request->flops, request->traffic > 0 ? request->traffic : bytes, 1, 1,
        .efficiency = 1};
    double task_volume = 1; /* multiply-adds */
    for (int i = 0; i < request->operand_count; i++) {
        const struct operand *operand = &request->operands[i];
        struct shape tile = operand->view.storage->grid->tile;
        int64_t depth = request->panelled.storage ? grid_tile_seen(request->panelled).cols
                                                  : larger(tile.rows, tile.cols);
        work.tasks = fmax(work.tasks, tiles_of(operand));
        if (operand->writes || request->flops == 0)
            work.processors = fmax(work.processors, tiles_of(operand));
        if (operand->writes)
            task_volume = fmax(task_volume, elements_in(tile) * (double)depth);
    }
    work.tasks = request->traffic > 0
                     ? fmax(1, work.tasks / 16) /* each takes many tiles */
                     : fmax(work.tasks, request->flops / flops_of(request->type, task_volume));
    return work;
}

/* A matrix this tall has too few panels to keep the processors busy with one after another. */
static int64_t leaves_for(const struct request *request, enum route route)
{
    enum { TALL = 8, GPU_TILES_EACH = 16, MOST_ON_GPU = 16 };
    struct view a = request->panelled;
    if (!a.storage || a.rows < TALL * a.cols)
        return 1;
    if (route == ON_CPU)
        return 2L * cost_model.cores;
    return larger(1, smaller(a.rows / grid_tile_seen(a).rows / GPU_TILES_EACH, MOST_ON_GPU));
}

/* Each panel has one core, or one for each leaf, and runs at about half its rate. */
static double panels_on_cores(const struct request *request)
{
    struct view a = request->panelled;
    if (!a.storage || !request->critical_path)
        return 0;
    double shorter = (double)shorter_side(a), width = fmin((double)grid_tile_seen(a).cols, shorter);
    double work = ((double)a.rows - shorter / 2) * shorter * width;
    int64_t leaves =
        smaller(leaves_for(request, ON_CPU), a.rows / grid_tile_seen(a).rows / LEAST_TILES_IN_LEAF);
    work /=
        request->critical_path == LU_PANELS ? 2 : fmax(1, fmin((double)leaves, cost_model.cores));
    return 2 * flops_of(request->type, work) / cost_rate(CPU, request->type);
}

static struct work work_on(enum processor where, const struct operation *op, struct work work)
{
    const struct request *request = &op->request;
    const struct pace *pace =
        takes_two_stages(op, where) ? &two_stage_pace : &paces[request->critical_path];
    work.efficiency = pace->efficiency[where];
    work.serial_seconds =
        pace->steps_a_column * order_of(request) * cost_model.of[where].column_latency;
    return work;
}

/* Light and spectral tasks share their work among the cores, as far as that pays. */
static double seconds_on_cores(const struct operation *op, struct work all, double copied)
{
    const struct request *request = &op->request;
    const double order_for_each = 300;
    struct work work = work_on(CPU, op, all);
    work.processors = request->traffic > 0   ? 1 + request->traffic / (double)MIB
                      : is_spectral(request) ? fmax(1, order_of(request) / order_for_each)
                      : request->user_task && request->user_task->split == YOKE_ONCE
                          ? 1
                          : work.processors;
    work.processors = fmin(work.processors, cost_model.cores);
    work.serial_seconds += panels_on_cores(request);
    work.copied_bytes = copied;
    return estimate_seconds(&cost_model, CPU, &work);
}

/* Out of core, with blocks of side b, each element is uploaded again for every b multiply-adds. */
static double bytes_uploaded_again(const struct request *request, double bytes, int64_t available)
{
    double size = (double)element_bytes(request->type), side = sqrt((double)available / size);
    double multiply_adds = request->flops / flops_of(request->type, 1);
    return bytes < (double)available ? 0 : multiply_adds / side * size;
}

/* A core's task on the critical path would hold up a strong GPU for longer than it saves. */
static bool can_be_shared(const struct operation *op)
{
    const struct request *request = &op->request;
    return is_heavy_routine(request) && !request->settings.reproducible &&
           (!is_spectral(request) || takes_two_stages(op, GPU)) &&
           !(request->critical_path && cost_gpu_dwarfs_cores(request->type));
}

static void cost_on_tiles(const struct operation *op, struct moved_bytes copies,
                          double seconds[ROUTES], struct estimate *estimate)
{
    const struct request *request = &op->request;
    const struct device_set *devices = &op->plan.devices;
    const struct work all = work_of(request, estimate->bytes);
    estimate->tasks = all.tasks;
    seconds[ON_CPU] = seconds_on_cores(op, all, devices->members ? copies.home : 0);
    if (!devices->members)
        return;
    double count = __builtin_popcount(devices->members);
    double again = bytes_uploaded_again(request, estimate->bytes, devices->available);
    struct work work = work_on(GPU, op, all);
    work.bytes /= request->traffic > 0 ? 4 : 1; /* those kernels stream at the memory's full rate */
    work.processors = fmin(count, all.processors);
    work.efficiency *= devices->relative_rate / count;
    work.serial_seconds = devices->lacks_panels ? panels_on_cores(request) : work.serial_seconds;
    work.serial_seconds += takes_two_stages(op, GPU) && devices->lacks_panels
                               ? two_stage_seconds_on_cores(request)
                               : 0;
    work.copied_bytes = (copies.up + copies.down + again) / sqrt(work.processors);
    seconds[ON_GPU] = estimate_seconds(&cost_model, GPU, &work);

    /* When the bus is the limit, the cores are needed for staging and have no time to share. */
    double kernels = estimate_kernels(&cost_model, GPU, &work),
           ratio = seconds[ON_CPU] / seconds[ON_GPU];
    if (all.processors > 1 && kernels > cost_of_transfer(work.copied_bytes) && can_be_shared(op) &&
        fmax(ratio, 1 / ratio) < NOT_WORTH_SHARING)
        seconds[ON_BOTH] = seconds[ON_CPU] / (1 + ratio);

    estimate->copied_bytes = copies.up + copies.down + again;
    estimate->bytes_up = copies.up;
    estimate->bytes_down = copies.down;
    estimate->kernel_seconds = kernels;

    const double least_to_pack =
        1e9; /* bytes: a smaller matrix's columns are close, and move fast */
    double unevenness = again > 0 ? 1.25 : 1; /* uploads bunch where one block follows another */
    estimate->packs = copies.up + again > least_to_pack &&
                      cost_model.bus_rate > cost_model.strided_rate &&
                      unevenness * (copies.up + again) / cost_model.strided_rate > kernels;
}

/* Nothing is known of its work, so a CUDA version is used unless its matrices are small and on the
 * host. */
static bool user_task_suits_gpu(const struct request *request)
{
    bool suits = !request->user_task->on_cores;
    for (int i = 0; i < request->operand_count; i++) {
        const struct storage *storage = request->operands[i].view.storage;
        suits |= items_packed_bytes(&storage->items) >= MIB || storage->grid->mostly_not_on_host;
    }
    return suits;
}

static enum route best_route(const struct request *request, const double seconds[ROUTES],
                             uint64_t kind)
{
    if (isinf(seconds[ON_GPU]))
        return ON_CPU;
    if (is_bound_for_gpu(request) || request->user_task)
        return is_bound_for_gpu(request) || user_task_suits_gpu(request) ? ON_GPU : ON_CPU;
    if (kind)
        return history_choose(kind, seconds);
    enum route alone = seconds[ON_GPU] < seconds[ON_CPU] ? ON_GPU : ON_CPU;
    return seconds[ON_BOTH] < seconds[alone] ? ON_BOTH : alone;
}

/* Their scratch takes room on the GPU, and their many small tasks a thread to submit them. Few
 * vectors make few columns of tiles, which then need several sums each to keep the cores busy. */
static void allow_for_two_stages(const struct operation *op, struct decision *decision)
{
    const struct request *request = &op->request;
    const int64_t columns =
        divide_up(vectors_wanted(request), grid_tile_seen(request->operands[0].view).cols);
    decision->estimate.bytes += two_stage_scratch(request, decision->route);
    decision->reduces_one_tile =
        decision->route == ON_GPU && has_room_for_one_tile(op, decision->estimate.bytes);
    decision->estimate.bytes += decision->reduces_one_tile ? bytes_of_square(request) : 0;
    decision->estimate.tasks = fmax(decision->estimate.tasks, SHORT_OPERATION + order_of(request));
    if (decision->route == ON_CPU && columns > 0)
        decision->ways = larger(decision->ways, cost_model.cores / columns);
}

struct decision cost_choose_route(const struct operation *op)
{
    const struct request *request = &op->request;
    struct estimate estimate = {.bytes = request->scratch_bytes};
    for (int i = 0; i < request->operand_count; i++)
        estimate.bytes += bytes_of(&request->operands[i]);
    double seconds[ROUTES] = {INFINITY, INFINITY, INFINITY};
    (request->for_each_item && !request->user_task ? cost_of_batch : cost_on_tiles)(
        op, copies_for(request, op->plan.devices.available), seconds, &estimate);
    enum route route = best_route(request, seconds, estimate.kind);
    estimate.seconds = seconds[route];
    estimate.packs &= route == ON_GPU;
    int64_t leaves = request->for_each_item ? 1 : leaves_for(request, route);
    /* Beside a GPU the cores have few columns, and one sum for each would leave most idle. */
    int64_t ways = route == ON_BOTH && !request->for_each_item ? divide_up(cost_model.cores, 4) : 1;
    struct decision decision = {route, leaves, larger(leaves, ways), estimate,
                                .is_two_stage = takes_two_stages(op, route == ON_CPU ? CPU : GPU)};
    if (decision.is_two_stage)
        allow_for_two_stages(op, &decision);
    return decision;
}
