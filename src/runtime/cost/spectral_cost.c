/* Which eigenvalue and SVD calls take two stages, and the time and memory that those need. */
#include "spectral_cost.h"

#include "rates.h"
#include "runtime/base/types.h"
#include "runtime/matrix/tile_grid.h"

#include <math.h>

static bool is_svd(const struct request *request)
{
    return request->critical_path == SINGULAR_VALUES;
}

static double bytes_of(const struct request *request, double elements)
{
    return elements * (double)element_bytes(request->type);
}

int64_t vectors_wanted(const struct request *request)
{
    const struct arguments *all = &request->arguments;
    return !is_svd(request)                   ? all->e.cols
           : all->d.storage || all->e.storage ? shorter_side(all->a)
                                              : 0;
}

/* cuSOLVER's task holds its operands, and its workspace: see library.c. */
static bool library_fits_on_gpu(const struct operation *op)
{
    const struct request *request = &op->request;
    const double order = order_of(request), copies = is_svd(request) ? 13 : 8;
    return !op->plan.devices.lacks_panels &&
           bytes_of(request, copies * order * order) <= (double)op->plan.spare_bytes;
}

/* From which two stages beat LAPACK on the cores: for few vectors, for most eigenvectors, and for
 * singular vectors. */
static const double smallest_orders[] = {512, 1536, 3072};

bool takes_two_stages(const struct operation *op, enum processor where)
{
    const struct request *request = &op->request;
    if (!is_spectral(request) || request->critical_path == SCHUR_FORM || request->for_each_item)
        return false;
    const double order = order_of(request);
    if (order > (is_svd(request) ? MOST_FOR_LIBRARY_SVD : MOST_FOR_LIBRARY_EIGENVALUES))
        return true;
    if (request->settings.eigensolver != EIGENSOLVER_AUTO)
        return request->settings.eigensolver == EIGENSOLVER_TILED;
    if (where == GPU)
        return order >= smallest_orders[0] && !library_fits_on_gpu(op);
    const double vectors = (double)vectors_wanted(request);
    return order >= smallest_orders[vectors <= order / 2 ? 0 : is_svd(request) ? 2 : 1];
}

/* For each side, the first stage's reflectors have a square and the chase's a triangle. A GPU needs
 * two more copies of the tridiagonal matrix's vectors. The rest is a few columns of tiles. */
double two_stage_scratch(const struct request *request, enum route route)
{
    const double order = order_of(request), vectors = (double)vectors_wanted(request);
    const double side = fmin(order, (double)grid_tile_seen(request->operands[0].view).cols);
    const double copies = route == ON_CPU ? 0 : 2, narrow = order * (1024 + 3 * fmin(side, 512));
    if (vectors == 0)
        return bytes_of(request, narrow);
    const double for_a_side = order * (1.5 * order + 8 * side);
    return bytes_of(request,
                    narrow + (is_svd(request) ? 2 * for_a_side + (6 + 2 * copies) * order * vectors
                                              : for_a_side + copies * order * vectors));
}

double two_stage_seconds_on_cores(const struct request *request)
{
    /* For each entry of the matrix, as flops at the rate of a product. */
    const double work = is_svd(request) ? 4000 : 1500, order = order_of(request);
    return flops_of(request->type, work / 2 * order * order) / cost_rate(CPU, request->type) /
           cost_model.cores;
}
