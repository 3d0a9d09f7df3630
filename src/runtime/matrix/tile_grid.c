/* Cuts storage into tiles, and finds the tile under a view. */
#include "tile_grid.h"

#include "cyclic_tiles.h"
#include "runtime/base/fork.h"
#include "runtime/base/reserve.h"
#include "storage.h"

#include <starpu.h>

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
    grid->began_as_zeros = storage->is_zeros && !storage->distribution.communicator;
    storage->is_zeros = false;
    grid->tile = tile;
    grid->count =
        (struct shape){divide_up(storage->rows, tile.rows), divide_up(storage->cols, tile.cols)};
    return grid;
}

struct grid *retired_grids;
pthread_cond_t work_for_planner = PTHREAD_COND_INITIALIZER;

IN_FORKED_CHILD(forget_retired_grids)
{
    retired_grids = NULL;
    work_for_planner = (pthread_cond_t)PTHREAD_COND_INITIALIZER;
}

void grid_retire(struct grid *grid)
{
    grid->next_to_retire = retired_grids;
    retired_grids = grid;
    pthread_cond_signal(&work_for_planner);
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
