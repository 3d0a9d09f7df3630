/* Tile sizes, and the choice between the cores, the GPU and both. */
#include "cost.h"

#include "gpu.h"
#include "storage.h"
#include "types.h"

#include <limits.h>
#include <math.h>

enum {
    /* One side is left out when it is this many times slower: the cores then pay more by staging,
     * and a single task of theirs could hold up the end. */
    NOT_WORTH_SHARING = 8,
    MAX_TILES_A_SIDE = 256,
};

struct cost_model cost_model;

static double core_rate(void)
{
#ifdef __x86_64__
    if (__builtin_cpu_supports("avx512f"))
        return 35e9;
    if (__builtin_cpu_supports("avx2"))
        return 25e9;
#endif
    return 12e9;
}

void cost_set_up(int cores, const struct gpu *gpu)
{
    const double share_of_peak = 0.85;
    cost_model = (struct cost_model){
        .cores = cores,
        .of[CPU] = {core_rate(), 2 * core_rate(), .memory_rate = 6e9, .task_latency = 3e-6},
        .of[GPU] = {share_of_peak * gpu->double_peak, share_of_peak * gpu->single_peak,
                    .memory_rate = 5e11, .task_latency = 20e-6},
        .bus_rate = fmin(40e9, 3e9 * cores),
        .strided_rate = 31e9,
        .bus_latency = 20e-6,
    };
}

static double rate_of(enum processor where, yoke_type type)
{
    return is_single(type) ? cost_model.of[where].single_rate : cost_model.of[where].double_rate;
}

double cost_of_task(enum processor where, yoke_type type, double flops, double bytes)
{
    const struct processor_costs *costs = &cost_model.of[where];
    return costs->task_latency + fmax(flops / rate_of(where, type), bytes / costs->memory_rate);
}

double cost_of_transfer(double bytes)
{
    return bytes > 0 ? cost_model.bus_latency + bytes / cost_model.bus_rate : 0;
}

bool cost_tile_fits(struct shape tile, yoke_type type, int64_t room)
{
    /* Each stream may hold three tiles while it waits for a fourth. */
    double bytes =
        (double)gpu_leading_dimension(tile.rows) * (double)tile.cols * (double)element_bytes(type);
    return room > 0 && bytes * (3 * GPU_STREAMS + 1) <= (double)room;
}

static int64_t power_of_two_within(int64_t wanted, int64_t least, int64_t most)
{
    int64_t power = least;
    while (2 * power <= smaller(wanted, most))
        power *= 2;
    return power;
}

/* Enough tiles to keep every core busy to the end, and no more: each task packs its operands. */
static int64_t order_for_cores(int64_t length, bool factors)
{
    double tiles_a_side = sqrt(cost_model.cores) * (factors ? 4 : 2);
    int64_t parts = power_of_two_within(llround(1.45 * tiles_a_side), 2, MAX_TILES_A_SIDE);
    while (length / parts > 2048)
        parts *= 2;
    return larger(128, round_up(divide_up(length, parts), 32));
}

/* 2048 runs a GPU at full rate, and still lets the first kernel start within two milliseconds.
 * Powers of two keep the tiles of different matrices aligned. */
static int64_t order_for_gpu(int64_t length, yoke_type type, int64_t room)
{
    bool cores_matter =
        rate_of(GPU, type) < NOT_WORTH_SHARING / 2.0 * cost_model.cores * rate_of(CPU, type);
    int64_t order = power_of_two_within(length / 4, 512, cores_matter ? 1024 : 2048);
    while (order > 128 && !cost_tile_fits((struct shape){order, order}, type, room))
        order /= 2;
    return order;
}

/* The tiles of a long, thin matrix are stretched until they are as heavy as square ones. */
static int64_t stretched(int64_t order, int64_t length, int64_t breadth)
{
    int64_t side = order;
    while (length / side > MAX_TILES_A_SIDE && 2 * side * breadth <= order * order)
        side *= 2;
    return side;
}

struct shape cost_tile_shape(const struct request *request, const struct storage *storage,
                             int64_t room)
{
    int64_t rows = larger(1, storage->rows), cols = larger(1, storage->cols);
    struct shape tile = {request->settings.tile, request->settings.tile};
    if (!request->settings.tile) {
        int64_t length = larger(rows, cols);
        int64_t order = room > 0 ? order_for_gpu(length, storage->type, room)
                                 : order_for_cores(length, request->factors);
        tile = (struct shape){stretched(order, rows, cols), stretched(order, cols, rows)};
    }
    /* The kernels take sizes and leading dimensions in 32 bits. A lone column needs none. */
    return (struct shape){smaller(smaller(tile.rows, rows), INT_MAX / 2),
                          storage->ld > INT_MAX ? 1
                                                : smaller(smaller(tile.cols, cols), INT_MAX / 2)};
}

/* What an operation has to do, and to move for each side to do it. */
struct workload {
    double tasks, parallel_tasks, bytes, bytes_to_upload;
    double bytes_to_move[PROCESSOR_KINDS];
};

static struct workload workload_of(const struct request *request)
{
    struct workload work = {.tasks = 1, .parallel_tasks = 1};
    for (int i = 0; i < request->operand_count; i++) {
        const struct operand *operand = &request->operands[i];
        const struct storage *storage = operand->view.storage;
        const struct grid *grid = storage->grid;
        double tiles = (double)grid_tiles_under(operand->view) * (operand->partly ? 0.6 : 1);
        double elements = (double)grid->tile.rows * (double)grid->tile.cols;
        double bytes =
            fmin(fmax(1, tiles) * elements, (double)storage->rows * (double)storage->cols) *
            (double)element_bytes(storage->type);
        work.bytes += bytes;
        work.tasks = fmax(work.tasks, tiles);
        if (operand->writes || request->flops == 0)
            work.parallel_tasks = fmax(work.parallel_tasks, tiles);
        if (operand->writes) {
            double depth = (double)larger(grid->tile.rows, grid->tile.cols);
            work.tasks =
                fmax(work.tasks, request->flops / flops_of(storage->type, elements * depth));
        }

        if (operand->reads && !grid->mostly_on_gpu) {
            work.bytes_to_move[GPU] += bytes;
            work.bytes_to_upload += bytes;
        }
        if (grid->mostly_not_on_host && (storage->owned || operand->writes))
            work.bytes_to_move[CPU] += bytes;
        /* The caller's results are due in host memory; Yoke's own will be wanted on the GPU. */
        if (operand->writes)
            work.bytes_to_move[storage->owned ? CPU : GPU] += bytes;
    }
    return work;
}

struct estimate cost_of_operation(const struct request *request, bool gpu_usable)
{
    struct workload work = workload_of(request);
    double flops_each = request->flops / work.tasks, bytes_each = work.bytes / work.tasks;
    double cores = fmin(cost_model.cores, work.parallel_tasks);
    double on_cpu = work.tasks * cost_of_task(CPU, request->type, flops_each, bytes_each) / cores;
    struct estimate estimate = {ON_CPU, on_cpu, work.tasks, work.bytes, false};
    if (!gpu_usable)
        return estimate;

    on_cpu += cost_of_transfer(work.bytes_to_move[CPU]);
    double kernels = work.tasks * cost_of_task(GPU, request->type, flops_each, bytes_each);
    double copies = cost_of_transfer(work.bytes_to_move[GPU]);
    double on_gpu = fmax(kernels, copies) + fmin(kernels, copies) / work.tasks;
    /* When the bus is the limit, the cores are needed for staging and have no time to share. */
    bool shared = work.parallel_tasks > 1 && request->flops > 0 && kernels > copies &&
                  fmax(on_cpu, on_gpu) < NOT_WORTH_SHARING * fmin(on_cpu, on_gpu);
    estimate.route = request->settings.devices == DEVICES_GPU ? ON_GPU
                     : shared                                 ? ON_BOTH
                     : on_gpu < on_cpu                        ? ON_GPU
                                                              : ON_CPU;
    estimate.seconds = estimate.route == ON_BOTH  ? on_cpu * on_gpu / (on_cpu + on_gpu)
                       : estimate.route == ON_GPU ? on_gpu
                                                  : on_cpu;
    estimate.starved = estimate.route == ON_GPU && cost_model.bus_rate > cost_model.strided_rate &&
                       work.bytes_to_upload / cost_model.strided_rate > kernels;
    return estimate;
}
