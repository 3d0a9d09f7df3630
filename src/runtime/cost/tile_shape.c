/* Square tiles for products, and tall ones for the factorizations that work in panels. */
#include "tile_shape.h"

#include "rates.h"
#include "runtime/base/types.h"
#include "runtime/machine/gpu.h"
#include "runtime/matrix/storage.h"
#include "tuning.h"

#include <limits.h>
#include <math.h>

enum { MAX_TILES_A_SIDE = 256, MAX_THIN_TILES_ON_GPU = 32, FULL_RATE_ON_CORE = 1024 };

double memory_for_tiles(struct shape tile, yoke_type type)
{
    return TILES_FOR_STREAMS * (double)gpu_leading_dimension(tile.rows) * (double)tile.cols *
           (double)element_bytes(type);
}

int64_t memory_beside_tiles(struct shape tile, yoke_type type, int64_t available)
{
    double bytes = memory_for_tiles(tile, type);
    return available > 0 && bytes <= (double)available ? available - (int64_t)bytes : -1;
}

static int64_t power_of_two_within(int64_t wanted, int64_t least, int64_t most)
{
    int64_t power = least;
    while (2 * power <= smaller(wanted, most))
        power *= 2;
    return power;
}

/* It has no triangle, and its tasks are all alike. */
static bool is_general_product(const struct request *request)
{
    for (int i = 0; i < request->operand_count; i++)
        if (request->operands[i].partly)
            return false;
    return is_heavy_routine(request) && !request->factors;
}

/* Whether tiles of that order give each core the same share of the result. */
static bool divides_among_cores(const struct request *request, int64_t order)
{
    int64_t results = 0;
    for (int i = 0; i < request->operand_count; i++) {
        struct view view = request->operands[i].view;
        if (view.rows % order != 0 || view.cols % order != 0)
            return false;
        results += request->operands[i].writes ? view.rows / order * (view.cols / order) : 0;
    }
    return results % cost_model.cores == 0;
}

/* Enough tiles to keep every core busy to the end, and no more: each task packs its operands. */
static int64_t order_for_cores(const struct request *request, int64_t length)
{
    bool is_even = is_general_product(request) && divides_among_cores(request, FULL_RATE_ON_CORE);
    double tiles_a_side = sqrt(cost_model.cores) * (request->factors ? 4 : 2);
    int64_t parts = power_of_two_within(llround(1.45 * tiles_a_side), 2, MAX_TILES_A_SIDE);
    while (length / parts > 2048)
        parts *= 2;
    return larger(is_even ? FULL_RATE_ON_CORE : 128, round_up(divide_up(length, parts), 32));
}

/* The order of square tiles on a GPU, from that length of the matrix's longer side on, and that
 * breadth of all the operands. 2048 runs a strong GPU at full rate, and still lets the first kernel
 * start within two milliseconds. Powers of two keep the tiles of different matrices aligned. */
static const struct gpu_tiles {
    int64_t length, breadth, on_weak_gpu, on_strong_gpu, for_real_product;
} gpu_tiles[] = {
    {32768, 16384, 1024, 2048, 4096}, /* so that the GPU's thread may be late by milliseconds */
    {8192, 0, 1024, 2048, 2048},
    {2048, 0, 1024, 1024, 1024},
    {0, 0, 512, 512, 1024}, /* launch latency exceeds the copy time of a real tile of order 512 */
};

static int64_t order_for_gpu(int64_t length, int64_t breadth, yoke_type type, bool is_real_product)
{
    const struct gpu_tiles *row = gpu_tiles;
    while (length < row->length || breadth < row->breadth)
        row++;
    return is_real_product               ? row->for_real_product
           : cost_gpu_dwarfs_cores(type) ? row->on_strong_gpu
                                         : row->on_weak_gpu;
}

static int64_t shortest_side(const struct request *request)
{
    int64_t side = INT64_MAX;
    for (int i = 0; i < request->operand_count; i++)
        side = smaller(side, shorter_side(request->operands[i].view));
    return side;
}

static bool is_one_strong_gpu(struct device_set devices, yoke_type type)
{
    return __builtin_popcount(devices.members) == 1 && !devices.lacks_panels &&
           cost_gpu_dwarfs_cores(type);
}

static double bytes_of_operands(const struct request *request)
{
    double bytes = 0;
    for (int i = 0; i < request->operand_count; i++)
        bytes += element_count(request->operands[i].view) * (double)element_bytes(request->type);
    return bytes;
}

static bool is_out_of_core(const struct request *request, int64_t available)
{
    return bytes_of_operands(request) > (double)available;
}

/* A thin product is nearly all copies, and the bus moves long runs of a large matrix faster. A
 * triangle would take more of its other half along. */
static bool wants_long_runs(const struct request *request, struct device_set devices)
{
    enum { COPIES_OVER_KERNELS = 8 };
    return is_general_product(request) && is_one_strong_gpu(devices, request->type) &&
           !is_out_of_core(request, devices.available / 2) &&
           COPIES_OVER_KERNELS * request->flops / cost_rate(GPU, request->type) <
               bytes_of_operands(request) / fmax(cost_model.bus_rate, cost_model.strided_rate);
}

/* Not if four cores would finish before the copies do: then it keeps four tiles, one for each. */
static bool is_real_product_for_one_gpu(const struct request *request, struct device_set devices)
{
    yoke_type type = request->type;
    return !is_complex(type) && is_general_product(request) && !is_spectral(request) &&
           is_one_strong_gpu(devices, type) &&
           memory_beside_tiles((struct shape){1024, 1024}, type, devices.available / 4) >= 0 &&
           request->flops / (4 * cost_rate(CPU, type)) >
               cost_of_transfer(bytes_of_operands(request));
}

/* Out of core, an operation works in blocks of tiles, and a block should be several tiles wide. */
static int64_t within_memory(int64_t order, const struct request *request, yoke_type type,
                             int64_t available)
{
    enum { TILES_FOR_BLOCKS = 96 };
    while (order > 512 && order * order * element_bytes(type) > available / TILES_FOR_BLOCKS &&
           is_out_of_core(request, available))
        order /= 2;
    while (order > SMALLEST_TILE &&
           memory_beside_tiles((struct shape){order, order}, type, available) < 0)
        order /= 2;
    return order;
}

/* Lengthens a side of a long, thin matrix's tiles, until they have `weight` elements. */
static int64_t stretched(int64_t side, int64_t weight, int64_t length, int64_t breadth,
                         int64_t most_tiles)
{
    while (length / side > most_tiles && breadth <= weight / side / 2)
        side *= 2;
    return side;
}

/* Small tiles let copies overlap with kernels. Matrices that stay on the GPU have none to hide, and
 * the vendor's call is the fastest on all of a small one. */
static int64_t order_for_resident(const struct request *request, const struct storage *storage,
                                  struct device_set devices)
{
    enum { WHOLE = 4096, FULL_RATE = 1024 };
    if (request->user_task || !(storage->owned || storage->on_device) ||
        !is_one_strong_gpu(devices, storage->type))
        return 1;
    int64_t order = WHOLE;
    for (int i = 0; i < request->operand_count; i++) {
        const struct storage *other = request->operands[i].view.storage;
        // NOLINTNEXTLINE(clang-analyzer-core.NullDereference): every operand has storage
        order = other->on_device && larger(other->rows, other->cols) <= WHOLE ? order : FULL_RATE;
    }
    return memory_beside_tiles((struct shape){order, order}, storage->type, devices.available / 4) <
                   0
               ? 1
               : order;
}

static struct shape square_shape(const struct request *request, const struct storage *storage,
                                 struct device_set devices)
{
    int64_t rows = larger(1, storage->rows), cols = larger(1, storage->cols);
    int64_t length = larger(rows, cols), available = devices.available;
    int64_t order = tuning_tile(available > 0 ? GPU : CPU, storage->type, request->factors, length);
    if (!order)
        order = available > 0 ? order_for_gpu(length, shortest_side(request), storage->type,
                                              is_real_product_for_one_gpu(request, devices))
                              : order_for_cores(request, length);
    order = larger(order, order_for_resident(request, storage, devices));
    if (request->factors && devices.lacks_panels) /* one core factors each diagonal tile */
        order = smaller(order, 1024);
    if (available > 0)
        order = within_memory(order, request, storage->type, available);
    const int64_t shortest_to_cut = smaller(65536, order * order); /* a vector's steps are brief */
    if (smaller(rows, cols) == 1 && length <= shortest_to_cut && !is_heavy_routine(request) &&
        !request->user_task)
        return (struct shape){rows, cols};
    int64_t most = available > 0 ? MAX_THIN_TILES_ON_GPU : MAX_TILES_A_SIDE;
    struct shape tile = {stretched(order, order * order, rows, cols, most),
                         stretched(order, order * order, cols, rows, most)};
    const struct shape tall = {8192, 1024};
    bool is_gain = rows > 2 * order && tile.rows < tall.rows && wants_long_runs(request, devices);
    return is_gain && memory_beside_tiles(tall, storage->type, available / 4) >= 0 ? tall : tile;
}

/* On a strong GPU a small matrix's updates take less time than their launches. So there should be
 * few of them, and its tiles are whole columns. */
static bool wants_few_updates(const struct request *request, struct device_set devices,
                              struct shape tile)
{
    const double most_in_a_panel = 4096 * (double)tile.cols;
    struct view a = request->panelled;
    tile.cols = smaller(tile.cols, a.cols);
    return a.rows > 0 && (double)a.rows * (double)tile.cols <= most_in_a_panel &&
           is_one_strong_gpu(devices, a.storage->type) &&
           memory_beside_tiles(tile, a.storage->type, devices.available / 4) >= 0;
}

/* A panel is one task, so it is narrow: that keeps the critical path short, and the workspace
 * small. The tiles are tall instead, so that the updates stay heavy. */
static struct shape panel_shape(const struct request *request, struct device_set devices)
{
    enum { PANELS_THAT_FIT = 7, WIDEST_ON_CORES = 256 };
    struct view a = request->panelled;
    yoke_type type = a.storage->type;
    int64_t available = devices.available;
    struct shape tile = {a.rows, 1024};
    if (wants_few_updates(request, devices, tile))
        return tile;
    if (available > 0) {
        int64_t order = within_memory(order_for_gpu(larger(a.rows, a.cols), 0, type, false),
                                      request, type, available);
        int64_t width = larger(shorter_side(a) / 16, smaller(shorter_side(a) / 8, 1024));
        tile.cols = power_of_two_within(width, smaller(512, order), order);
        if (devices.lacks_panels)
            tile.cols = smaller(tile.cols, WIDEST_ON_CORES);
        while (tile.cols > SMALLEST_TILE && is_out_of_core(request, available) &&
               a.rows > available / PANELS_THAT_FIT / tile.cols / element_bytes(type))
            tile.cols /= 2;
        tile.rows = stretched(order, order * order, a.rows, a.cols, MAX_TILES_A_SIDE);
    } else {
        tile.cols =
            power_of_two_within(shorter_side(a) / (2L * cost_model.cores), 128, WIDEST_ON_CORES);
        tile.rows = 8 * tile.cols;
        while (a.rows / tile.rows > MAX_TILES_A_SIDE)
            tile.rows *= 2;
    }
    return tile;
}

/* Whether the algorithm sees the storage transposed. Its tiles must be tall as the algorithm sees
 * it. */
static bool is_seen_transposed(const struct request *request, const struct storage *storage)
{
    const struct arguments *all = &request->arguments;
    const struct view views[] = {request->panelled, all->a, all->b, all->c, all->d, all->e};
    for (int i = 0; i < COUNT_OF(views); i++)
        if (views[i].storage == storage)
            return views[i].transposed;
    return false;
}

/* As for a factorization that has two more matrices of its size beside it. */
static struct shape shape_for_any_request(const struct storage *storage, struct device_set devices)
{
    struct operand operand = {.view = whole((struct storage *)storage)};
    struct request typical = {.operands = {operand, operand, operand},
                              .operand_count = 3,
                              .type = storage->type,
                              .factors = true};
    return square_shape(&typical, storage, devices);
}

struct shape tile_shape_for(const struct request *request, const struct storage *storage,
                            struct device_set devices)
{
    struct shape tile = {request->settings.tile, request->settings.tile};
    if (storage->distribution.communicator) {
        tile = (struct shape){storage->distribution.rows.tile, storage->distribution.cols.tile};
    } else if (!request->settings.tile && request->settings.reproducible) {
        tile = shape_for_any_request(storage, devices);
    } else if (!request->settings.tile && request->panelled.storage) {
        tile = panel_shape(request, devices);
        bool transposed = is_seen_transposed(request, storage);
        tile.cols =
            stretched(tile.cols, tile.rows * tile.cols, transposed ? storage->rows : storage->cols,
                      transposed ? storage->cols : storage->rows, MAX_TILES_A_SIDE);
        if (transposed)
            tile = (struct shape){tile.cols, tile.rows};
    } else if (!request->settings.tile) {
        tile = square_shape(request, storage, devices);
    }
    /* The kernels take sizes and leading dimensions in 32 bits. A lone column needs none. */
    int64_t rows = larger(1, storage->rows), cols = storage->ld > INT_MAX ? 1 : storage->cols;
    return (struct shape){smaller(smaller(tile.rows, rows), INT_MAX / 2),
                          smaller(smaller(tile.cols, larger(1, cols)), INT_MAX / 2)};
}
