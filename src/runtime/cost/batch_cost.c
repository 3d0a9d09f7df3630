/* Estimates the routes of a batch. Small matrices reach no peak rate: memory, and a latency for
 * each column, set their pace. The figures were fitted on the machine of docs/performance.md. */
#include "batch_cost.h"

#include "runtime/base/types.h"
#include "runtime/device/cuda_api.h"
#include "runtime/machine/resources.h"
#include "runtime/matrix/storage.h"
#include "runtime/operation/operation.h"
#include "runtime/operation/plan.h"
#include "runtime/operation/request.h"

#include <math.h>

/* Past these orders, the GPU takes one item after another. */
enum { LARGEST_PANEL_IN_BATCH = 256, LARGEST_SVD_IN_BATCH = 32 };

static double bytes_in(const struct storage *storage, struct span items)
{
    const bool is_shared = is_repeated(storage) || storage->form == DENSE;
    struct items part = is_shared ? storage->items : items_in(storage->items, items);
    return (double)items_packed_bytes(&part);
}

/* On a core, by the critical path. */
static const struct item_pace {
    double efficiency, steps_a_column, seconds_an_entry;
} item_paces[] = {
    [NO_CRITICAL_PATH] = {1, 1.0 / 6, 0}, /* if it factors or solves */
    [LU_PANELS] = {0.5, 1.0 / 3, 0},        [QR_PANELS] = {0.4, 2, 0},
    [EIGENVALUES] = {0.3, 1.0 / 3, 120e-9}, [SINGULAR_VALUES] = {0.3, 1.0 / 3, 200e-9},
    [SCHUR_FORM] = {0.2, 1.0 / 3, 300e-9},
};

/* Only Yoke's product fetches the next item while it computes: see cpu/batch_gemm.c. */
static double seconds_for_item(const struct request *request, double order, double flops,
                               double bytes)
{
    const struct item_pace *pace = &item_paces[request->critical_path];
    const struct processor_rates *core = &cost_model.of[CPU];
    struct work work = {request->type, flops, .processors = 1, pace->efficiency,
                        request->mixture ? 1e-6 : 0};
    if (request->overlaps && cores_have_avx512()) {
        work.efficiency = 1.35;
        work.bytes = bytes / work.efficiency;
    } else {
        double steps = request->critical_path || request->factors || request->solves
                           ? pace->steps_a_column * order
                           : 0;
        work.serial_seconds += 0.1e-6 + bytes / core->memory_rate + steps * core->column_latency +
                               order * order * pace->seconds_an_entry;
    }
    return estimate_kernels(&cost_model, CPU, &work);
}

static double seconds_on_gpu(const struct request *request, double order, double count,
                             double flops)
{
    double runs = request->mixture ? count : 1, column = cost_model.of[GPU].column_latency;
    double launches = request->panelled.storage || request->factors ? 4 : 1;
    double seconds = estimate_kernels(
        &cost_model, GPU,
        &(struct work){request->type, flops, 0, runs * launches, 1, .efficiency = 0.5});
    if (request->critical_path == SINGULAR_VALUES && order > LARGEST_SVD_IN_BATCH)
        return seconds + count * (600 + 4 * order) * column;
    if (is_spectral(request))
        return seconds + runs * 40 * column + count * (0.4 + pow(order / 53, 3)) * column;
    if (request->critical_path)
        seconds += (order > LARGEST_PANEL_IN_BATCH ? count : runs) * order * column *
                   (request->critical_path == QR_PANELS ? 1 : 0.25);
    return seconds;
}

struct chunk_cost cost_of_chunk(const struct request *request, struct span items)
{
    double count = (double)length_of(items), largest = 0;
    struct chunk_cost cost = {.flops = request->flops * count / (double)item_count(request)};
    if (request->mixture) {
        const double *before = request->mixture->flops_before;
        cost.flops = before[items.end] - before[items.first];
        for (int64_t i = items.first; i < items.end; i++)
            largest = fmax(largest, before[i + 1] - before[i]);
    }
    for (int i = 0; i < request->operand_count; i++) {
        const struct operand *operand = &request->operands[i];
        double bytes = bytes_in(operand->view.storage, items);
        cost.bytes += bytes * (operand->reads + operand->writes) * (operand->partly ? 0.5 : 1);
        cost.bytes_down += operand->writes && !operand->view.storage->owned ? bytes : 0;
    }
    struct view first = request->operands[0].view;
    double order =
        first.storage->mixed
            ? sqrt(bytes_in(first.storage, items) / count / (double)element_bytes(request->type))
            : (double)shorter_side(first);
    double each = seconds_for_item(request, order, cost.flops / count, cost.bytes / count);
    cost.core_seconds = count * each;
    cost.longest_item = fmax(each, largest / cost_rate(CPU, request->type));
    cost.gpu_seconds = seconds_on_gpu(request, order, count, cost.flops);
    return cost;
}

bool batch_is_staged(const struct storage *storage)
{
    struct transfer all = transfer_of_items(UP, &storage->items, NULL);
    return all.scattered || all.wants_packing || !cuda_is_page_locked(all.host);
}

static struct chunk_cost cost_of_chunks(const struct operation *op)
{
    struct chunk_cost all = {0};
    for (int64_t i = 0; i < op->plan.chunks.count; i++) {
        struct chunk_cost chunk = cost_of_chunk(&op->request, span_at(op->plan.chunks, i));
        all.bytes += chunk.bytes;
        all.core_seconds += chunk.core_seconds;
        all.gpu_seconds += chunk.gpu_seconds;
        all.longest_item = fmax(all.longest_item, chunk.longest_item);
    }
    return all;
}

/* The GPU's time with its copies, if staging runs at that share of its full rate. */
static double seconds_with_copies(const struct chunk_cost *all, struct moved_bytes copies,
                                  double share)
{
    double direct = cost_of_transfer(fmax(copies.up, copies.down) * cost_model.bus_rate /
                                     cost_model.page_locked_rate);
    return fmax(fmax(all->gpu_seconds, direct), cost_of_transfer(copies.staged) / share);
}

/* Staging for the GPU takes cores, and slows the other cores through the memory. It gets at most
 * half of the cores: if it needs more, the GPU alone is better. */
static double seconds_on_both(const struct chunk_cost *all, struct moved_bytes copies, int *stagers)
{
    const double slowed_by_staging = 0.35;
    double needed = cost_of_transfer(copies.staged) / seconds_with_copies(all, copies, 1);
    *stagers = copies.staged == 0 ? 0
                                  : (int)fmin(resources.staging_threads * needed + 2,
                                              (resources.staging_threads + 2) / 2.0);
    double share = *stagers ? cost_share_of_staging(*stagers) : 1;
    double cores = fmin(cost_model.cores, cores_beside_staging(*stagers)) *
                   (*stagers ? 1 - slowed_by_staging * share : 1);
    double on_gpu = seconds_with_copies(all, copies, share);
    return all->longest_item > on_gpu ? INFINITY : 1 / (1 / on_gpu + cores / all->core_seconds);
}

/* The key for the timing history. Sizes count to within a factor of two. */
static uint64_t kind_of(const struct request *request, const struct chunk_cost *all,
                        struct moved_bytes copies)
{
    const double sizes[] = {all->bytes, request->flops, (double)item_count(request), copies.up,
                            copies.staged};
    uint64_t kind = (uintptr_t)request->for_each_item * 8 + request->type;
    for (int i = 0; i < COUNT_OF(sizes); i++)
        kind = kind * 131 + ilogb(1 + sizes[i]);
    return kind | UINT64_C(1) << 63;
}

void cost_of_batch(const struct operation *op, struct moved_bytes copies, double seconds[ROUTES],
                   struct estimate *estimate)
{
    const struct request *request = &op->request;
    struct chunk_cost all = cost_of_chunks(op);
    estimate->tasks = (double)op->plan.chunks.count;
    seconds[ON_CPU] = fmax(all.core_seconds / cost_model.cores, all.longest_item);
    /* An algorithm that branches takes one item at a time, which only the cores can do. */
    if (!op->plan.devices.members || request->waits)
        return;
    /* Each GPU has a bus of its own, but they share the cores that stage. */
    all.gpu_seconds /= op->plan.devices.relative_rate;
    copies.up /= __builtin_popcount(op->plan.devices.members);
    copies.down /= __builtin_popcount(op->plan.devices.members);
    const double latency = 15 * cost_model.bus_latency;
    seconds[ON_CPU] += cost_of_transfer(copies.home);
    if (seconds[ON_CPU] < 2 * latency && !is_bound_for_gpu(request))
        return;
    seconds[ON_GPU] = latency + seconds_with_copies(&all, copies, 1);
    if (is_bound_for_gpu(request) || request->settings.reproducible)
        return;
    estimate->kind = kind_of(request, &all, copies);
    if (!is_spectral(request)) /* a core must drive the GPU through each of those chunks */
        seconds[ON_BOTH] = latency + seconds_on_both(&all, copies, &estimate->stagers);
}
