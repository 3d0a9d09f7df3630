/* The INT8 units' time is estimated from the card's peaks, as a ratio to its FP units'. So it holds
 * for a card that is throttled, and follows no timing. The constants are from an H200. */
#include "residue_cost.h"

#include "rates.h"
#include "runtime/base/parse.h"
#include "runtime/machine/gpu_memory.h"
#include "runtime/machine/gpus.h"

#include <math.h>

/* Smaller blocks leave the INT8 units waiting for memory. */
enum { BLOCK = 4096, DEEPEST = 16384, SHALLOWEST = 512, FEWEST_PANELS = 4 };

struct residue_trials residue_trials;

static bool ignores_cost(const struct request *request)
{
    return request->settings.arithmetic == ARITHMETIC_INT8 || residue_trials.always_pay;
}

static const struct gpu *gpu_of(const struct operation *op)
{
    return gpus.used[__builtin_ctz(op->plan.devices.members)];
}

static double panel_bytes(const struct request *request, struct residue_plan plan)
{
    return (double)plan.block * (double)plan.depth * residue_planes(plan, request->type);
}

double residue_bytes(const struct request *request, struct residue_plan plan)
{
    return (double)plan.panels * panel_bytes(request, plan);
}

static double ratio_under(const struct operation *op, struct residue_plan plan,
                          struct product_shape shape)
{
    const double task_seconds = 1e-4, share_of_int8_peak = 0.65, share_of_fp_peak = 0.8;
    const struct gpu *gpu = gpu_of(op);
    const double m = (double)shape.rows, n = (double)shape.cols, k = (double)shape.terms;
    const double planes = residue_planes(plan, shape.type), parts = is_complex(shape.type) ? 2 : 1;
    const double passes = ceil(k / (double)plan.depth), down = ceil(m / (double)plan.block),
                 across = ceil(n / (double)plan.block);
    /* Besides the products, each term is converted, and each entry is guarded and rebuilt. Their
     * instructions are counted as flops at the peak rates. */
    const double in_fp64 = 80 * parts / gpu->double_peak;
    const double in_integers = (500 + 65 * planes) / gpu->single_peak;
    const double an_entry = fmax(in_integers, 8 * planes / gpu->memory_peak) + in_fp64,
                 a_term = in_integers + in_fp64 +
                          2 * (double)element_bytes(shape.type) / gpu->memory_peak;
    const double seconds = 2 * m * n * k * planes / (share_of_int8_peak * gpu->int8_peak) +
                           passes * m * n * an_entry + (m + n) * k * a_term +
                           passes * (down * across + down + across) * task_seconds;
    const double rate =
        share_of_fp_peak * (is_single(shape.type) ? gpu->single_peak : gpu->double_peak);
    return seconds / (flops_of(shape.type, m * n * k) / (plan.rival * rate));
}

double residue_ratio(const struct operation *op, struct product_shape shape)
{
    return ignores_cost(&op->request) ? 0 : ratio_under(op, op->plan.residues, shape);
}

bool residue_ratio_pays(double ratio)
{
    return ratio < 0.92;
}

struct slabs {
    int64_t width;
    double ratio;
};

/* Wider slabs make longer products, but leave more to the FP units inside them. */
static struct slabs best_slabs(const struct operation *op, struct residue_plan plan,
                               struct product_shape triangle)
{
    struct slabs best = {0, 1};
    for (int64_t width = plan.depth; width >= SHALLOWEST; width /= 2) {
        const int64_t rest = (triangle.rows - width) * 2 / 3;
        const double inside = (double)width / (double)triangle.rows;
        const struct product_shape update = {triangle.type, rest, smaller(rest, triangle.cols),
                                             width};
        const double ratio =
            rest > 0 ? 1 - (1 - inside) * (1 - inside / 2) * (1 - ratio_under(op, plan, update))
                     : 1;
        best = ratio < best.ratio ? (struct slabs){width, ratio} : best;
    }
    return best;
}

int64_t residue_slab_width(const struct operation *op, yoke_type type, int64_t order, int64_t cols)
{
    if (ignores_cost(&op->request))
        return 2 * op->plan.residues.block;
    const struct slabs best =
        best_slabs(op, op->plan.residues, (struct product_shape){type, order, cols, order});
    return residue_ratio_pays(best.ratio) ? best.width : 0;
}

/* The largest output, and as many terms as account for the flops. */
static struct product_shape shape_of(const struct request *request)
{
    struct view c = {.rows = 1, .cols = 1};
    for (const struct operand *each = request->operands;
         each < request->operands + request->operand_count; each++)
        c = each->writes && element_count(each->view) > element_count(c) ? each->view : c;
    return (struct product_shape){
        request->type, c.rows, c.cols,
        (int64_t)ceil(request->flops / flops_of(request->type, element_count(c)))};
}

/* Out of core, b's panels stay while a's pass by, and c passes by once for each run of terms. */
static double bytes_moved(const struct operation *op, struct residue_plan plan)
{
    const struct estimate *estimate = &op->plan.estimate;
    const yoke_type type = op->request.type;
    const double size = (double)element_bytes(type),
                 once = fmax(estimate->bytes_up, estimate->bytes_down);
    if (op->plan.capacity)
        return fmax(once,
                    op->request.flops / flops_of(type, 1) * size *
                        (1 / (double)((plan.panels - 2) * plan.block) + 1 / (double)plan.depth));
    const bool has_several = __builtin_popcount(op->plan.devices.members) > 1;
    return once + (has_several ? estimate->bytes / size * residue_planes(plan, type) : 0);
}

static double seconds_under(const struct operation *op, struct residue_plan plan)
{
    const struct request *request = &op->request;
    /* For its thread, its memory and its waits; and in a short call the FP units are not yet
     * throttled. */
    const double set_up = 4e-3;
    const struct product_shape shape = shape_of(request);
    const bool is_in_slabs =
        request->factors && !is_spectral(request) && request->critical_path != QR_PANELS;
    const double ratio =
        is_in_slabs ? best_slabs(op, plan, shape).ratio : ratio_under(op, plan, shape);
    const double copies = cost_of_transfer(bytes_moved(op, plan));
    /* No kernel starts until two panels have arrived. */
    const double first = cost_of_transfer(2.0 * (double)smaller(plan.depth, shape.terms) *
                                          (double)(plan.block * element_bytes(request->type)));
    return fmax(ratio * op->plan.estimate.kernel_seconds / plan.rival, copies) +
           fmin(first, copies) + set_up;
}

static double seconds_without(const struct operation *op, struct residue_plan plan)
{
    const struct estimate *estimate = &op->plan.estimate;
    return fmax(
        estimate->kernel_seconds / plan.rival,
        cost_of_transfer(estimate->copied_bytes - fmin(estimate->bytes_up, estimate->bytes_down)));
}

static int64_t longest_side(const struct request *request)
{
    int64_t side = 1;
    for (const struct operand *each = request->operands;
         each < request->operands + request->operand_count; each++)
        side = larger(side, larger(each->view.rows, each->view.cols));
    return side;
}

/* For residues: what the operands leave, and the other matrices that are on the GPU. */
static double room_for(const struct operation *op)
{
    const struct plan *plan = &op->plan;
    if (plan->route == ON_CPU)
        return INFINITY;
    if (plan->capacity)
        return (double)smaller(plan->capacity, plan->spare_bytes);
    const double held = op->request.settings.reproducible ? 0 : (double)gpu_tile_bytes(gpu_of(op));
    return 0.9 * (double)plan->spare_bytes -
           fmax(plan->estimate.bytes, held + plan->estimate.bytes_up);
}

/* Out of core, each panel needs its numbers beside it, and a block of c. */
static int64_t panels_for(const struct operation *op, struct residue_plan plan)
{
    const struct request *request = &op->request;
    const double panel = panel_bytes(request, plan),
                 numbers = (double)(plan.block * (plan.depth + plan.block) *
                                    element_bytes(request->type));
    const double workspace =
        BULK_STREAMS * 2 * (double)(plan.block * plan.block) * residue_planes(plan, request->type);
    double fit = floor((plan.room - workspace) / (panel + (op->plan.capacity ? numbers : 0)));
    /* The bits must not follow the free memory, so StarPU is left to evict. */
    if (request->settings.reproducible && !op->plan.capacity &&
        FEWEST_PANELS * (panel + numbers) < (double)op->plan.spare_bytes)
        fit = fmax(fit, FEWEST_PANELS);
    const struct product_shape shape = shape_of(request);
    const int64_t useful = divide_up(shape.rows, plan.block) + divide_up(shape.cols, plan.block);
    return fit < FEWEST_PANELS ? 0 : (int64_t)fmin(fit, (double)larger(useful, FEWEST_PANELS));
}

static bool can_take_residues(const struct operation *op)
{
    const struct request *request = &op->request;
    const struct plan *plan = &op->plan;
    if (request->settings.arithmetic == ARITHMETIC_NATIVE || !is_heavy_routine(request) ||
        request->for_each_item || request->communicator)
        return false;
    if (plan->route == ON_CPU)
        return ignores_cost(request);
    if (plan->capacity && !plans_evictions(plan)) /* StarPU's own would copy the residues home */
        return false;
    return !plan->devices.lacks_panels &&
           (ignores_cost(request) || (gpu_of(op)->int8_peak > 0 && gpu_of(op)->memory_peak > 0));
}

/* The number of panels changes no bit of a result, but their depth does. */
struct residue_plan residue_plan_for(const struct operation *op)
{
    const struct request *request = &op->request;
    const struct estimate *estimate = &op->plan.estimate;
    struct residue_plan best = {0};
    if (!can_take_residues(op))
        return best;
    const bool is_shared = op->plan.route == ON_BOTH;
    const int64_t tile = request->settings.tile ? request->settings.tile : DEEPEST,
                  side = longest_side(request);
    struct residue_plan plan = {
        smaller(smaller(2 * tile, BLOCK), side), smaller(4 * tile, DEEPEST),
        /* Where FP64 is that slow, one refusal costs more than two moduli do in a hundred blocks.
         */
        .has_spare_moduli =
            residue_trials.spare_moduli ||
            (op->plan.route != ON_CPU && gpu_of(op)->int8_peak > 100 * gpu_of(op)->double_peak),
        .rival = is_shared ? fmax(1, estimate->kernel_seconds / estimate->seconds) : 1,
        .stake = is_shared ? 0 : request->flops / 200, .room = room_for(op)};
    /* A triangle's products have up to twice its mean number of terms. */
    while (plan.depth / 2 >= smaller(side, 2 * shape_of(request).terms))
        plan.depth /= 2;
    double least = ignores_cost(request) ? INFINITY : 0.95 * seconds_without(op, plan);
    const bool may_vary =
        !request->settings.reproducible || (op->plan.capacity && request->settings.device_memory);
    for (int halved = 0; plan.depth > 0 && halved <= (may_vary ? 3 : 0);
         halved++, plan.depth /= 2) {
        plan.panels = panels_for(op, plan);
        const double seconds = !plan.panels            ? INFINITY
                               : ignores_cost(request) ? 0
                                                       : seconds_under(op, plan);
        if (seconds < least)
            best = plan;
        least = fmin(least, seconds);
    }
    const struct product_shape typical = {request->type, 4 * best.block, 4 * best.block,
                                          best.depth};
    best.ratio =
        best.panels && !ignores_cost(request) ? fmin(1, ratio_under(op, best, typical)) : 0.7;
    return best;
}
