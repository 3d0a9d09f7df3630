/* Cuts storage into tiles, and finds the tile under a view. */
#include "tile_grid.h"

#include "cyclic_tiles.h"
#include "runtime/base/fork.h"
#include "runtime/base/reserve.h"
#include "runtime/base/types.h"
#include "runtime/device/tile_data.h"
#include "runtime/engine/residents.h"
#include "runtime/machine/gpu.h"
#include "runtime/sched/scheduler.h"
#include "storage.h"

#include <starpu.h>
#include <stdlib.h>

int64_t grid_tile_count(const struct storage *storage, struct shape tile)
{
    return divide_up(storage->rows, tile.rows) * divide_up(storage->cols, tile.cols);
}

struct grid *grid_new(struct storage *storage, struct shape tile)
{
    struct grid *grid =
        reserve_calloc(1, sizeof *grid + grid_tile_count(storage, tile) * sizeof(struct tile));
    if (!grid)
        return NULL;
    grid->storage = storage_ref(storage);
    grid->generation = fork_generation();
    grid->tile = tile;
    grid->count =
        (struct shape){divide_up(storage->rows, tile.rows), divide_up(storage->cols, tile.cols)};
    return grid;
}

void grid_free(struct grid *grid)
{
    residents_remove(grid);
    /* A prefetch that StarPU has cancelled holds its tile until the GPU's thread discards it. */
    if (grid->has_met_gpu)
        scheduler_need_gpu();
    for (int64_t i = 0; i < grid->count.rows * grid->count.cols; i++)
        if (grid->tiles[i].handle)
            tile_data_unregister(&grid->tiles[i]);
    if (grid->has_met_gpu)
        scheduler_spare_gpu();
    storage_unref(grid->storage);
    free(grid);
}

/* StarPU's record is read without its locks. */
bool grid_is_on_host(const struct grid *grid)
{
    for (int64_t i = 0; i < grid->count.rows * grid->count.cols; i++) {
        const struct tile *tile = &grid->tiles[i];
        if (!is_clean(&tile->dirty) && tile->handle &&
            !starpu_data_is_on_node(tile->handle, STARPU_MAIN_RAM))
            return false;
    }
    return true;
}

static int64_t tiles_spanned(int64_t start, int64_t length, int64_t tile)
{
    return length ? divide_up(start + length, tile) - start / tile : 0;
}

struct shape grid_tile_seen(struct view view)
{
    struct shape tile = view.storage->grid->tile;
    return view.transposed ? (struct shape){tile.cols, tile.rows} : tile;
}

struct shape grid_extent(struct view view)
{
    struct shape tile = view.storage->grid->tile;
    view = as_stored(view);
    return (struct shape){tiles_spanned(view.stored_row, view.rows, tile.rows),
                          tiles_spanned(view.stored_col, view.cols, tile.cols)};
}

int64_t grid_tiles_under(struct view view)
{
    if (view.storage->form == BATCH)
        return view.storage->grid->chunks.count;
    struct shape extent = grid_extent(view);
    return extent.rows * extent.cols;
}

int64_t grid_rows_to_edge(struct view view, int64_t row)
{
    if (view.storage->grid->is_block_cyclic) {
        const struct distribution *layout = &view.storage->distribution;
        const struct axis *axis = view.transposed ? &layout->cols : &layout->rows;
        row += view.transposed ? view.stored_col : view.stored_row;
        return tile_span(axis, tile_holding(axis, row)).end - row;
    }
    struct shape tile = view.storage->grid->tile;
    return view.transposed ? tile.cols - (view.stored_col + row) % tile.cols
                           : tile.rows - (view.stored_row + row) % tile.rows;
}

/* The caller may just have written it. Of a larger one, the caches hold too little to matter. */
static bool may_be_cached(struct storage *storage)
{
    const double most_bytes = 256 * (double)MIB;
    return !storage->owned && !storage->on_device &&
           element_count(whole(storage)) * (double)element_bytes(storage->type) <= most_bytes;
}

struct placement grid_place(struct view view, int64_t down, int64_t across)
{
    struct storage *storage = view.storage;
    struct grid *grid = storage->grid;
    view = as_stored(view);
    int64_t i = view.stored_row / grid->tile.rows + down;
    int64_t j = view.stored_col / grid->tile.cols + across;
    int64_t top = i * grid->tile.rows, left = j * grid->tile.cols;
    struct tile_data home = {.rows = smaller(grid->tile.rows, storage->rows - top),
                             .cols = smaller(grid->tile.cols, storage->cols - left),
                             .element_bytes = element_bytes(storage->type),
                             .wants_packing = grid->wants_packing};
    struct tile *tile = &grid->tiles[i + j * grid->count.rows];
    if (!tile->storage) {
        home.data = storage->data + (top + left * storage->ld) * home.element_bytes;
        home.ld = home.cols == 1 ? home.rows : storage->ld;
        home.on_device = address_on_device(storage, home.data);
        home.may_be_cached = may_be_cached(storage);
        tile_data_register(tile, storage, &home, i, j);
    }
    bool covers_tile = view.stored_row <= top && view.stored_row + view.rows >= top + home.rows &&
                       view.stored_col <= left && view.stored_col + view.cols >= left + home.cols;
    return (struct placement){
        tile, gpu_leading_dimension(home.rows) * home.cols * home.element_bytes, covers_tile};
}
