/* An operation has a fixed number of panels of residues, which its products use in turn. */
#include "residue_cost.h"

#include "runtime/base/parse.h"

#include <math.h>

/* Smaller blocks and shorter passes leave the INT8 units waiting for memory. */
enum { BLOCK = 4096, DEEPEST = 16384, SHALLOWEST = 4096, FEWEST_PANELS = 4 };

double residue_bytes(const struct request *request, struct residue_plan plan)
{
    return (double)plan.panels * (double)plan.block * (double)plan.depth *
           residue_planes(request->type);
}

static int64_t longest_side(const struct request *request)
{
    int64_t side = 1;
    for (const struct operand *each = request->operands;
         each < request->operands + request->operand_count; each++)
        side = larger(side, larger(each->view.rows, each->view.cols));
    return side;
}

/* The number of panels changes no bit of a result, but their depth does. */
struct residue_plan residue_plan_for(const struct operation *op)
{
    const struct request *request = &op->request;
    const struct plan *plan = &op->plan;
    const bool has_gpu = plan->route != ON_CPU;
    if (request->settings.arithmetic != ARITHMETIC_INT8 || !is_heavy_routine(request) ||
        request->for_each_item || request->communicator ||
        (has_gpu && (plan->devices.lacks_panels || plan->capacity)))
        return (struct residue_plan){0};
    const int64_t tile = request->settings.tile ? request->settings.tile : DEEPEST,
                  side = longest_side(request);
    struct residue_plan chosen = {smaller(smaller(2 * tile, BLOCK), side),
                                  smaller(smaller(4 * tile, DEEPEST), side), FEWEST_PANELS};
    const double room = has_gpu ? 0.8 * (double)plan->spare_bytes - plan->estimate.bytes : 0;
    while (chosen.depth >= 2L * SHALLOWEST && residue_bytes(request, chosen) > room &&
           !request->settings.reproducible)
        chosen.depth /= 2;
    const double pairs = floor(room / residue_bytes(request, chosen) * FEWEST_PANELS / 2);
    if (has_gpu && 2 * pairs < FEWEST_PANELS)
        return (struct residue_plan){0};
    chosen.panels =
        2 * (int64_t)fmin((double)divide_up(side, chosen.block), fmax(pairs, FEWEST_PANELS / 2.0));
    return chosen;
}
