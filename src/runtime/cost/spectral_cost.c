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

double bytes_of_square(const struct request *request)
{
    return bytes_of(request, order_of(request) * order_of(request));
}

/* cuSOLVER's task holds its operands, and its workspace: see library.c. */
static bool library_fits_on_gpu(const struct operation *op)
{
    const double copies = is_svd(&op->request) ? 13 : 8;
    return !op->plan.devices.lacks_panels &&
           copies * bytes_of_square(&op->request) <= (double)op->plan.spare_bytes;
}

/* Reproducible results must not depend on how much memory is free. */
bool has_room_for_one_tile(const struct operation *op, double bytes)
{
    const struct device_set *devices = &op->plan.devices;
    const double square = bytes_of_square(&op->request), spare = (double)op->plan.spare_bytes;
    return __builtin_popcount(devices->members) == 1 && !devices->lacks_panels &&
           !op->request.settings.reproducible && !op->request.communicator && 4 * square < spare &&
           bytes + square < 0.85 * spare;
}

/* The orders from which two stages beat a library, for eigenvalues and for the SVD. A GPU that is
 * weak in FP64 would lose more by the extra flops for many vectors than it gains. */
static const struct crossover {
    double few_vectors, many_vectors;
} for_cores[] = {{512, 1536}, {512, 3072}}, for_strong_gpu[] = {{3500, 4300}, {1600, 4000}},
  for_weak_gpu[] = {{3500, INFINITY}, {1600, INFINITY}};

bool takes_two_stages(const struct operation *op, enum processor where)
{
    const struct request *request = &op->request;
    if (!is_spectral(request) || request->critical_path == SCHUR_FORM || request->for_each_item)
        return false;
    const double order = order_of(request);
    if (request->communicator ||
        order > (is_svd(request) ? MOST_FOR_LIBRARY_SVD : MOST_FOR_LIBRARY_EIGENVALUES))
        return true;
    if (request->settings.eigensolver != EIGENSOLVER_AUTO)
        return request->settings.eigensolver == EIGENSOLVER_TILED;
    if (where == GPU && !library_fits_on_gpu(op))
        return order >= for_cores->few_vectors;
    /* In FP32 a GPU has no kernel of Yoke's for the chase's reflectors. */
    const double later = where == GPU && is_single(request->type) ? 1.5 : 1;
    const struct crossover from =
        (where == CPU                      ? for_cores
         : cost_gpu_dwarfs_cores(YOKE_F64) ? for_strong_gpu
                                           : for_weak_gpu)[is_svd(request)];
    return order >= (2 * (double)vectors_wanted(request) <= order ? from.few_vectors
                                                                  : from.many_vectors * later);
}

/* For each side, the first stage's reflectors have a square and the chase's a triangle. A GPU needs
 * two more copies of the tridiagonal matrix's vectors. The rest is a few columns of tiles. */
double two_stage_scratch(const struct request *request, enum route route)
{
    const double order = order_of(request), vectors = (double)vectors_wanted(request);
    const double side = fmin(order, (double)grid_tile_seen(request->operands[0].view).cols);
    const double copies = route == ON_CPU ? 0 : 2, narrow = order * (1024 + 3 * fmin(side, 512));
    if (request->communicator) /* a working copy, and the vectors by columns too */
        return bytes_of(request,
                        3 * narrow +
                            order * ((vectors > 0 ? 1.5 : 1) * order + (1 + copies) * vectors) /
                                request->communicator->size);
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
