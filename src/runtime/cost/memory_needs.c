/* The bounds are generous, since what is claimed and not used costs only addresses. */
#include "memory_needs.h"

#include "residue_cost.h"
#include "runtime/base/types.h"
#include "runtime/machine/resources.h"
#include "runtime/matrix/tile_grid.h"
#include "spectral_cost.h"

#include <math.h>

/* StarPU's records of a tile take 17 allocations, each a page if malloc cannot grow its heap. */
enum { BYTES_A_TILE = 96 << 10, TILES_IN_PAGES = 256, HEAP_BYTES_A_TILE = 16 << 10 };

static double bytes_of(const struct storage *storage, double elements)
{
    return elements * (double)element_bytes(storage->type);
}

static double records_for(double tiles)
{
    return fmin(tiles, TILES_IN_PAGES) * BYTES_A_TILE + tiles * HEAP_BYTES_A_TILE;
}

/* Scratch matrices: the reflectors' T and sums, the leaves of a tall panel, and the blocks of an
 * inverse. Each takes a few rows or columns of tiles for each of the plan's ways. The mixed solvers
 * make their copies before their first write, so those need no claim. */
static double scratch_of(const struct operation *op, struct view view)
{
    const struct request *request = &op->request;
    struct shape tile = view.storage->grid->tile;
    double width = (double)smaller(tile.rows, tile.cols);
    if (request->critical_path == LU_PANELS && !request->waits)
        return 0;
    if (request->panelled.storage)
        return bytes_of(view.storage, 4 * (double)op->plan.ways * width *
                                          (double)(view.storage == request->panelled.storage
                                                       ? shorter_side(view)
                                                       : larger(view.rows, view.cols)));
    return request->solves ? bytes_of(view.storage, 2 * width * (double)view.rows) : 0;
}

/* Every rank has addresses for all of such scratch, with a sum for each grid row: see proxy.h. */
static double migrating_scratch_of(const struct request *request, const struct storage *storage)
{
    const struct axis *rows = &storage->distribution.rows, *cols = &storage->distribution.cols;
    const bool reflects =
        (request->panelled.storage || is_spectral(request)) && request->critical_path != LU_PANELS;
    return bytes_of(storage, (reflects ? rows->lines + 1 : request->solves) *
                                 (double)larger(rows->tile, cols->tile) *
                                 (double)smaller(rows->length, cols->length));
}

/* LAPACK's workspace and the gathered operands, in copies of the matrix. */
static double spectral_copies(const struct request *request)
{
    return request->critical_path == EIGENVALUES || request->critical_path == SCHUR_FORM ? 4
           : request->critical_path == SINGULAR_VALUES                                   ? 10
                                                                                         : 0;
}

/* Of one task on one core. It may copy operands that BLAS cannot take as they are. */
static double workspace_of(const struct request *request, struct view view)
{
    const struct storage *storage = view.storage;
    double tile = (double)storage->grid->tile.rows * (double)storage->grid->tile.cols;
    if (storage->form == BATCH)
        return bytes_of(storage, 2 * tile + spectral_copies(request) * element_count(view));
    bool is_copied = is_complex(storage->type) || view.transposed;
    return is_copied && !request->user_task ? bytes_of(storage, tile) : 0;
}

/* Of the tasks that take many tiles, of which few run at once. */
static double wide_workspace_of(const struct operation *op)
{
    const struct request *request = &op->request;
    struct view first = request->operands[0].view, panelled = request->panelled;
    double order = order_of(request), bytes = 0;
    if (first.storage->form == SPARSE)
        for (int i = 1; i < request->operand_count; i++)
            bytes += bytes_of(first.storage, element_count(request->operands[i].view));
    if (request->for_each_item)
        return 0;
    if (panelled.storage && request->critical_path)
        bytes += bytes_of(panelled.storage,
                          2 * (double)panelled.rows *
                              (double)smaller(panelled.cols, grid_tile_seen(panelled).cols));
    /* In two stages, each core takes a slice of the vectors, which Golub and Kahan's matrix
     * doubles. */
    double columns = op->plan.is_two_stage
                         ? fmin((double)vectors_wanted(request), 512.0 * allowed_workers()) + 1024
                         : spectral_copies(request) * order;
    return bytes + bytes_of(first.storage, columns * order);
}

struct claim host_needs_of(const struct operation *op)
{
    const struct request *request = &op->request;
    if (request->operand_count == 0)
        return (struct claim){0};
    double tiles = 0, scratch = request->scratch_bytes + residue_bytes(request, op->plan.residues),
           each = 0;
    for (int i = 0; i < request->operand_count; i++) {
        struct view view = request->operands[i].view;
        const struct storage *storage = view.storage;
        tiles +=
            (double)(storage->form == DENSE ? grid_tiles_under(view) : storage->grid->chunks.count);
        scratch += storage->form == DENSE ? scratch_of(op, view)
                                          : (double)storage->count * sizeof(struct item_error);
        scratch += migrating_scratch_of(request, storage);
        each += workspace_of(request, view);
    }
    if (op->plan.is_two_stage) {
        const struct view a = request->operands[0].view;
        const double bytes = two_stage_scratch(request, op->plan.route) +
                             (op->plan.reduces_one_tile ? bytes_of_square(request) : 0);
        scratch +=
            bytes +
            (request->panelled.storage ? bytes_of(a.storage, pow((double)shorter_side(a), 2)) : 0);
        tiles += 64 + bytes / bytes_of(a.storage, (double)a.storage->grid->tile.rows *
                                                      (double)a.storage->grid->tile.cols);
    }
    /* A GPU's task that falls back to the host takes one core. */
    double cores = op->plan.route == ON_GPU ? 1 : allowed_workers();
    cores = request->for_each_item ? cores : fmin(cores, op->plan.estimate.tasks);
    double wide = wide_workspace_of(op);
    bool fits_on_gpu = op->plan.route == ON_GPU && !op->plan.is_two_stage &&
                       2 * wide < (double)op->plan.spare_bytes;
    const double most = 0x1p56;
    return (struct claim){
        (int64_t)fmin(most, records_for(tiles) + scratch),
        (int64_t)fmin(most, cores * each + (fits_on_gpu && is_spectral(request) ? 0 : wide))};
}

double bytes_gathered(struct view view)
{
    return element_count(view) * (double)view.storage->count *
           (double)element_bytes(view.storage->type);
}

double gpu_bytes_of_user_task(const struct request *request)
{
    double bytes = 0;
    for (int i = 0; i < request->operand_count; i++) {
        struct view view = request->operands[i].view;
        struct shape tile = view.storage->grid->tile;
        bool whole = request->operands[i].entire ||
                     (request->user_task->split == YOKE_EACH_CHUNK && !request->for_each_item);
        int64_t tiles = whole ? grid_tiles_under(view) : 1;
        bytes += (double)tiles * (double)gpu_leading_dimension(tile.rows) * (double)tile.cols *
                 (double)element_bytes(view.storage->type);
        bytes += tiles > 1 ? bytes_gathered(view) : 0;
    }
    return bytes;
}
