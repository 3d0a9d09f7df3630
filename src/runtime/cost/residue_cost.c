/* A pass converts a panel of both factors, and keeps all of those on the GPU. */
#include "residue_cost.h"

#include "runtime/base/parse.h"

enum { DEEPEST = 16384, SHALLOWEST = 4096 };

/* Smaller blocks leave the INT8 units waiting for memory. */
int64_t residue_block(const struct request *request)
{
    return request->settings.tile ? smaller(2 * request->settings.tile, 4096) : 4096;
}

double residue_bytes(const struct request *request, int64_t depth)
{
    const struct view c = request->arguments.c;
    return (double)(c.rows + c.cols) * (double)smaller(depth, request->arguments.a.cols) *
           residue_planes(request->type);
}

int64_t residue_depth(const struct operation *op)
{
    const struct request *request = &op->request;
    const struct plan *plan = &op->plan;
    if (request->settings.arithmetic != ARITHMETIC_INT8 || !request->multiplies ||
        request->for_each_item || request->communicator)
        return 0;
    if (plan->route != ON_CPU && (plan->devices.lacks_panels || plan->capacity))
        return 0;
    if (plan->route == ON_CPU || request->settings.tile)
        return request->settings.tile ? smaller(4 * request->settings.tile, DEEPEST) : DEEPEST;
    const double room = 0.8 * (double)plan->spare_bytes - plan->estimate.bytes;
    int64_t depth = DEEPEST;
    while (depth >= SHALLOWEST && residue_bytes(request, depth) > room &&
           !request->settings.reproducible)
        depth /= 2;
    return depth >= SHALLOWEST ? depth : 0;
}
