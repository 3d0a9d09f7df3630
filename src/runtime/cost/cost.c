/* The choice between the cores, the GPU and both. */
#include "cost.h"

#include "runtime/base/types.h"
#include "runtime/machine/gpus.h"
#include "runtime/matrix/storage.h"

#include <math.h>

/* One side is left out when it is this many times slower: the cores then pay more by staging, and a
 * single task of theirs could hold up the end. */
enum { NOT_WORTH_SHARING = 8 };

struct cost_model cost_model;

static const double AVX512_RATE = 35e9;

static double core_rate(void)
{
#ifdef __x86_64__
    if (__builtin_cpu_supports("avx512f"))
        return AVX512_RATE;
    if (__builtin_cpu_supports("avx2"))
        return 25e9;
#endif
    return 12e9;
}

void cost_set_up(int cores)
{
    const struct gpu *gpu = gpus.count ? gpus.used[0] : &(struct gpu){0};
    const double share_of_peak = 0.85;
    cost_model = (struct cost_model){
        .cores = cores,
        .has_avx512 = core_rate() == AVX512_RATE,
        .of[CPU] = {core_rate(), 2 * core_rate(), .memory_rate = 6e9, .task_latency = 3e-6,
                    .column_latency = 0.3e-6, .spectral_share = 0.25},
        .of[GPU] = {share_of_peak * gpu->double_peak, share_of_peak * gpu->single_peak,
                    .memory_rate = 5e11, .task_latency = 20e-6, .column_latency = 2.5e-6,
                    .spectral_share = 0.07},
        .bus_rate = fmin(40e9, 3e9 * cores),
        .page_locked_rate = fmin(40e9, 3e9 * cores),
        .strided_rate = 31e9,
        .bus_latency = 20e-6,
        .most_direct_bytes = 128 * (double)MIB,
    };
}

double cost_rate(enum processor where, yoke_type type)
{
    return is_single(type) ? cost_model.of[where].single_rate : cost_model.of[where].double_rate;
}

double cost_of_task(enum processor where, yoke_type type, double flops, double bytes)
{
    const struct processor_costs *costs = &cost_model.of[where];
    return costs->task_latency + fmax(flops / cost_rate(where, type), bytes / costs->memory_rate);
}

double gpu_relative_rate(const struct gpu *gpu, yoke_type type)
{
    return is_single(type) ? gpu->single_peak / gpus.used[0]->single_peak
                           : gpu->double_peak / gpus.used[0]->double_peak;
}

double gpus_relative_rate(unsigned set, yoke_type type)
{
    double relative_rate = 0;
    FOR_EACH_GPU (gpu, set)
        relative_rate += gpu_relative_rate(gpu, type);
    return relative_rate;
}

double cost_on_gpu(const struct gpu *gpu, yoke_type type, double flops, double bytes)
{
    return cost_of_task(GPU, type, flops / gpu_relative_rate(gpu, type), bytes);
}

double cost_of_transfer(double bytes)
{
    return bytes > 0 ? cost_model.bus_latency + bytes / cost_model.bus_rate : 0;
}

bool cost_gpu_dwarfs_cores(yoke_type type)
{
    return cost_rate(GPU, type) >=
           NOT_WORTH_SHARING / 2.0 * cost_model.cores * cost_rate(CPU, type);
}

/* What stays on the GPU is uploaded once, for many operations. */
double cost_share_of_upload(const struct storage *storage, int64_t available)
{
    const double expected_uses = items_packed_bytes(&storage->items) < available ? 16 : 1;
    return storage->grid->mostly_on_gpu || storage->on_device ? 0
           : storage->kept || storage->owned                  ? 1 / expected_uses
                                                              : 1;
}

/* What an operation has to do, and to move for each side to do it. */
struct workload {
    double tasks, parallel_tasks, bytes, bytes_to_upload;
    double bytes_to_move[PROCESSOR_KINDS];
};

static struct workload workload_of(const struct request *request)
{
    struct workload work = {.tasks = 1, .parallel_tasks = 1};
    double task_volume = 1; /* multiply-adds */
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
            int64_t depth = request->panelled.storage ? grid_tile_seen(request->panelled).cols
                                                      : larger(grid->tile.rows, grid->tile.cols);
            task_volume = fmax(task_volume, elements * (double)depth);
        }

        if (operand->reads && !grid->mostly_on_gpu && !storage->on_device) {
            work.bytes_to_move[GPU] += bytes;
            work.bytes_to_upload += bytes;
        }
        if (grid->mostly_not_on_host && (storage->owned || operand->writes))
            work.bytes_to_move[CPU] += bytes;
        /* The caller's results are due in host memory; Yoke's own will be wanted on the GPU. */
        if (operand->writes)
            work.bytes_to_move[storage->owned || storage->on_device ? CPU : GPU] += bytes;
    }
    work.tasks = fmax(work.tasks, request->flops / flops_of(request->type, task_volume));
    return work;
}

/* A core's task on the critical path would hold up a strong GPU for longer than it saves. */
static bool can_be_shared(const struct request *request)
{
    return !request->settings.reproducible && !is_spectral(request) &&
           !(request->critical_path && cost_gpu_dwarfs_cores(request->type));
}

/* The time of the kernels, given what they would take if they were all products. */
static double with_backbone(const struct request *request, enum processor where, double seconds)
{
    static const double steps_a_column[] = {
        [LU_PANELS] = 1, [QR_PANELS] = 1.5, [EIGENVALUES] = 2, [SINGULAR_VALUES] = 6};
    const struct processor_costs *costs = &cost_model.of[where];
    return seconds / (is_spectral(request) ? costs->spectral_share : 1) +
           steps_a_column[request->critical_path] * costs->column_latency *
               (double)shorter_side(request->operands[0].view);
}

/* A matrix this tall has too few panels to keep the processors busy with one after another. */
static int64_t ways_for(const struct request *request, enum route route)
{
    enum { TALL = 8, GPU_TILES_EACH = 16, MOST_ON_GPU = 16 };
    struct view a = request->panelled;
    if (!a.storage || a.rows < TALL * a.cols)
        return 1;
    if (route == ON_CPU)
        return 2L * cost_model.cores;
    return larger(1, smaller(a.rows / grid_tile_seen(a).rows / GPU_TILES_EACH, MOST_ON_GPU));
}

/* Each panel has one core, or one for each way, and runs at about half its rate. */
static double panels_on_cores(const struct request *request)
{
    struct view a = request->panelled;
    if (!a.storage || !request->critical_path)
        return 0;
    double shorter = (double)shorter_side(a), width = fmin((double)grid_tile_seen(a).cols, shorter);
    double work = ((double)a.rows - shorter / 2) * shorter * width;
    int64_t leaves =
        smaller(ways_for(request, ON_CPU), a.rows / grid_tile_seen(a).rows / LEAST_TILES_IN_LEAF);
    work /=
        request->critical_path == LU_PANELS ? 2 : fmax(1, fmin((double)leaves, cost_model.cores));
    return 2 * flops_of(request->type, work) / cost_rate(CPU, request->type);
}

static double cores_for(const struct request *request, const struct workload *work)
{
    const double order_for_each = 300; /* of a spectral task, which gains little from more */
    double order = (double)shorter_side(request->operands[0].view);
    return fmin(cost_model.cores,
                is_spectral(request) ? fmax(1, order / order_for_each) : work->parallel_tasks);
}

static struct estimate estimate_for(const struct request *request, const struct workload *work,
                                    enum route route, double seconds)
{
    return (struct estimate){route, seconds, work->tasks, work->bytes,
                             .ways = ways_for(request, route)};
}

/* Its tasks take all of a side, and memory sets their pace: it runs where its data is. */
static struct estimate cost_of_traffic(const struct request *request, struct device_set devices)
{
    const double gpu_rate = 4 * cost_model.of[GPU].memory_rate;
    struct estimate estimate = {.tasks = 1, .ways = 1};
    double moving[PROCESSOR_KINDS] = {0};
    for (int i = 0; i < request->operand_count; i++) {
        const struct operand *operand = &request->operands[i];
        const struct storage *storage = operand->view.storage;
        const struct grid *grid = storage->grid;
        double bytes = storage->form == SPARSE
                           ? (double)items_packed_bytes(&storage->items)
                           : element_count(operand->view) * (double)element_bytes(storage->type);
        estimate.bytes += bytes;
        estimate.tasks = fmax(estimate.tasks, (double)(grid->count.rows * grid->count.cols) / 16);
        moving[GPU] +=
            operand->reads ? bytes * cost_share_of_upload(storage, devices.available) : 0;
        moving[GPU] += operand->writes && !storage->owned ? bytes : 0;
        moving[CPU] += grid->mostly_not_on_host ? bytes : 0;
    }
    double cores = fmin(cost_model.cores, 1 + request->traffic / (double)MIB);
    double on_cpu =
        cost_of_task(CPU, request->type, request->flops / cores, request->traffic / cores) +
        cost_of_transfer(moving[CPU]);
    double on_gpu = cost_of_task(GPU, request->type, request->flops, 0) +
                    request->traffic / gpu_rate + cost_of_transfer(moving[GPU]);
    bool to_gpu = devices.members && (is_bound_for_gpu(request) || on_gpu < on_cpu);
    estimate.route = to_gpu ? ON_GPU : ON_CPU;
    estimate.seconds = to_gpu ? on_gpu : on_cpu;
    return estimate;
}

/* With blocks of side b, which fill a GPU, an element goes up again for every b multiply-adds. */
static double bytes_uploaded_again(const struct request *request, double bytes, int64_t available)
{
    double size = (double)element_bytes(request->type), side = sqrt((double)available / size);
    double multiply_adds = request->flops / flops_of(request->type, 1);
    return bytes < (double)available ? 0 : multiply_adds / side * size;
}

struct estimate cost_of_operation(const struct request *request, struct device_set devices)
{
    if (request->traffic > 0)
        return cost_of_traffic(request, devices);
    struct workload work = workload_of(request);
    double flops_each = request->flops / work.tasks, bytes_each = work.bytes / work.tasks;
    double on_cpu = work.tasks * cost_of_task(CPU, request->type, flops_each, bytes_each) /
                    cores_for(request, &work);
    on_cpu = with_backbone(request, CPU, on_cpu) + panels_on_cores(request);
    if (!devices.members)
        return estimate_for(request, &work, ON_CPU, on_cpu);

    on_cpu += cost_of_transfer(work.bytes_to_move[CPU]);
    double count = __builtin_popcount(devices.members), busy = fmin(count, work.parallel_tasks);
    double each =
        cost_of_task(GPU, request->type, flops_each * count / devices.relative_rate, bytes_each);
    double kernels = devices.lacks_panels ? work.tasks * each / busy + panels_on_cores(request)
                                          : with_backbone(request, GPU, work.tasks * each / busy);
    double again = bytes_uploaded_again(request, work.bytes, devices.available);
    work.bytes_to_upload += again;
    double copies = cost_of_transfer(work.bytes_to_move[GPU] + again) / sqrt(busy);
    double on_gpu = fmax(kernels, copies) + fmin(kernels, copies) / work.tasks;
    /* When the bus is the limit, the cores are needed for staging and have no time to share. */
    bool shared = work.parallel_tasks > 1 && request->flops > 0 && kernels > copies &&
                  can_be_shared(request) &&
                  fmax(on_cpu, on_gpu) < NOT_WORTH_SHARING * fmin(on_cpu, on_gpu);
    bool forced = is_bound_for_gpu(request);
    if (shared && !forced)
        return estimate_for(request, &work, ON_BOTH, on_cpu * on_gpu / (on_cpu + on_gpu));
    if (on_cpu <= on_gpu && !forced)
        return estimate_for(request, &work, ON_CPU, on_cpu);
    struct estimate estimate = estimate_for(request, &work, ON_GPU, on_gpu);
    double unevenness = again > 0 ? 1.25 : 1; /* uploads bunch where one block follows another */
    const double least_to_pack =
        1e9; /* bytes: a smaller matrix's columns are close, and move fast */
    estimate.starved = work.bytes_to_upload > least_to_pack &&
                       cost_model.bus_rate > cost_model.strided_rate &&
                       unevenness * work.bytes_to_upload / cost_model.strided_rate > kernels;
    return estimate;
}
