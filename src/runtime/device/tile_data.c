/* Yoke's StarPU data interface. StarPU decides when a tile moves, and tile_copies.c how,
 * so that staging is a detail of a copy and no algorithm sees it. */
#include "tile_data.h"

#include "runtime/base/fork.h"
#include "runtime/base/types.h"
#include "runtime/machine/gpu_memory.h"
#include "runtime/machine/gpus.h"
#include "runtime/matrix/storage.h"
#include "runtime/matrix/tile_grid.h"
#include "runtime/trace/counters.h"
#include "tile_copies.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>

static _Thread_local bool unregistering;

static struct tile_data *on_node(starpu_data_handle_t handle, unsigned node)
{
    return starpu_data_get_interface_on_node(handle, node);
}

static void describe_copies(starpu_data_handle_t handle, int home_node, void *on_host)
{
    for (int node = 0; node < STARPU_MAXNODES; node++) {
        struct tile_data *copy = on_node(handle, node);
        *copy = *(struct tile_data *)on_host;
        copy->is_home = node == home_node;
        if (copy->on_device && node == home_node) {
            copy->data = copy->items.first.data = copy->on_device;
        } else if (!copy->on_device && node != home_node) {
            copy->data = NULL;
            copy->ld = gpu_leading_dimension(copy->rows);
        }
    }
}

static size_t size_of(starpu_data_handle_t handle)
{
    return tile_data_bytes(on_node(handle, STARPU_MAIN_RAM));
}

static uint32_t size_as_footprint(starpu_data_handle_t handle)
{
    return (uint32_t)size_of(handle);
}

/* For StarPU's trace, whose converter has room for eight of about 30 characters. */
static starpu_ssize_t describe(void *interface, char *text, size_t capacity)
{
    const struct tile_data *copy = interface;
    return snprintf(text, capacity, "%" PRId64 "x%" PRId64, copy->rows, copy->cols);
}

/* These are called for the node that is not the home. A device matrix's host shadow exists
 * already. */
static starpu_ssize_t allocate(void *interface, unsigned node)
{
    struct tile_data *copy = interface;
    if (copy->on_device)
        return tile_data_bytes(copy);
    copy->data = gpu_tile_allocate(gpu_at_node(node), tile_data_bytes(copy));
    copy->is_absent = !copy->data && gpu_memory_is_hopeless(gpu_at_node(node));
    return copy->data || copy->is_absent ? tile_data_bytes(copy) : -ENOMEM;
}

static void release(void *interface, unsigned node)
{
    struct tile_data *copy = interface;
    if (copy->on_device || copy->is_absent)
        return;
    gpu_tile_free(gpu_at_node(node), copy->data, tile_data_bytes(copy));
    counter_add(EVICTED_BYTES, unregistering ? 0 : (double)tile_data_bytes(copy));
    copy->data = NULL;
}

void tile_data_register(struct tile *tile, const struct storage *storage,
                        const struct tile_data *on_host, int64_t row, int64_t col)
{
    static struct starpu_data_interface_ops interface = {
        .register_data_handle = describe_copies,
        .allocate_data_on_node = allocate,
        .free_data_on_node = release,
        .copy_methods = &tile_copy_methods,
        .get_size = size_of,
        .footprint = size_as_footprint,
        .describe = describe,
        .interfaceid = STARPU_UNKNOWN_INTERFACE_ID,
        .interface_size = sizeof(struct tile_data),
        .dontcache = 1, /* the GPU's pool reuses memory across shapes, which StarPU's cannot */
        .name = "yoke_tile",
    };
    const struct gpu *home = on_host->on_device ? gpu_for_callers_memory(storage->device) : NULL;
    tile->at_home_on_gpu = home;
    tile->expected_on = home ? bit_of(home) : 0;
    tile->storage = storage;
    tile->on_host = *on_host;
    tile->on_host.tile = tile;
    tile->on_host.is_home = !home;
    if (process_is_forked())
        return;
    starpu_data_register(&tile->handle, home ? home->node : STARPU_MAIN_RAM, &tile->on_host,
                         &interface);
    starpu_data_set_sequential_consistency_flag(tile->handle, 1);
    starpu_data_set_name(tile->handle, "tile"); /* pj_dump fails on the copy of a nameless one */
    starpu_data_set_coordinates(tile->handle, 2, (int)row, (int)col);
}

void tile_data_unregister(struct tile *tile)
{
    unregistering = true;
    starpu_data_unregister_no_coherency(tile->handle);
    unregistering = false;
}

void tile_data_leave(struct tile *tile, const struct gpu *gpu)
{
    if (!gpu->why_unused)
        starpu_data_evict_from_node(tile->handle, gpu->node);
}

/* Whether the caller may just have written it. The caches hold too little of a large one to
 * matter. */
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
        tile->is_zeros_at_home = grid->began_as_zeros;
        tile_data_register(tile, storage, &home, i, j);
    }
    bool covers_tile = view.stored_row <= top && view.stored_row + view.rows >= top + home.rows &&
                       view.stored_col <= left && view.stored_col + view.cols >= left + home.cols;
    return (struct placement){
        tile, gpu_leading_dimension(home.rows) * home.cols * home.element_bytes, covers_tile};
}
