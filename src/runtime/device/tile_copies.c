/* Turns StarPU's requests into each back end's copies. */
#include "tile_copies.h"

#include "cuda_api.h"
#include "runtime/base/types.h"
#include "runtime/machine/gpus.h"
#include "runtime/matrix/storage.h"
#include "runtime/matrix/tile_grid.h"
#include "runtime/trace/counters.h"

#ifdef YOKE_WITH_OPENCL
#include "opencl_api.h"
#endif

#include <errno.h>

enum { UNDER_WAY = -EAGAIN }; /* as StarPU says it */

/* A copy to the tile's home needs only the dirty region. */
static void keep_to_dirty(struct transfer *transfer, const struct tile_data *host)
{
    const struct dirty *dirty = &host->tile->dirty;
    const struct items *items = host->items.count > 0 ? &host->items : NULL;
    if (is_clean(dirty)) {
        *transfer = (struct transfer){transfer->direction, .runs = 1};
        return;
    }
    const struct storage *storage = host->tile->storage;
    if (dirty_covers(dirty, items ? storage->rows : host->rows, items ? storage->cols : host->cols))
        return;
    if (items) {
        int64_t bytes = items_packed_bytes(items);
        *transfer =
            (struct transfer){transfer->direction, NULL, transfer->device, bytes, bytes, bytes, 1,
                              .scattered = items};
    }
    transfer->is_partial = true;
    transfer->part = *dirty;
    transfer->element_bytes = element_bytes(storage->type);
}

struct transfer tile_transfer(enum direction direction, const struct tile_data *host,
                              const struct tile_data *device)
{
    struct transfer transfer = {.direction = direction,
                                .host = host->data,
                                .host_pitch = host->ld * host->element_bytes,
                                .device = device->data,
                                .device_pitch = device->ld * host->element_bytes,
                                .run_bytes = host->rows * host->element_bytes,
                                .runs = host->cols,
                                .wants_packing = host->wants_packing && host->ld > host->rows,
                                .may_be_cached = host->may_be_cached && direction == UP};
    if (host->items.count > 0)
        transfer = transfer_of_items(direction, &host->items, device->data);
    if (direction == UP ? device->is_home : host->is_home)
        keep_to_dirty(&transfer, host);
    counter_add(direction == UP ? UPLOADED_BYTES : DOWNLOADED_BYTES,
                (double)(transfer.run_bytes * transfer.runs));
    return transfer;
}

#ifdef YOKE_WITH_CUDA
static void copy_in_place(const struct gpu *gpu, struct transfer transfer, char *device,
                          void *stream)
{
    transfer.device = device;
    transfer.device_pitch = transfer.host_pitch;
    transfer.has_gaps = true;
    cuda_transfer(gpu, &transfer, stream);
}

static void copy_items_in_place(const struct gpu *gpu, struct transfer all,
                                const struct items *device, void *stream)
{
    if (!all.scattered) {
        copy_in_place(gpu, all, device->first.data, stream);
        return;
    }
    for (int64_t i = 0; i < device->count; i++) {
        struct item item = item_at(all.scattered, i);
        struct transfer one = all;
        one.scattered = NULL;
        one.host = item.data;
        one.host_pitch = item.ld * device->element_bytes;
        one.run_bytes = item.rows * device->element_bytes;
        one.runs = item.cols;
        copy_in_place(gpu, one, item_at(device, i).data, stream);
    }
}

static void copy_with_cuda(enum direction direction, const struct gpu *gpu,
                           const struct tile_data *device, void *stream)
{
    if (device->is_absent)
        return;
    const struct tile_data *host = &device->tile->on_host;
    struct transfer transfer = tile_transfer(direction, host, device);
    if (transfer.run_bytes == 0)
        return;
    if (!host->on_device)
        cuda_transfer(gpu, &transfer, stream);
    else if (host->items.count > 0)
        copy_items_in_place(gpu, transfer, &device->items, stream);
    else
        copy_in_place(gpu, transfer, device->data, stream);
}

/* A new matrix that is written only in part would otherwise send its zeros over the bus. */
static bool is_still_zeros(const struct tile_data *device)
{
    return !device->is_absent && device->tile->is_zeros_at_home && is_clean(&device->tile->dirty);
}

static int with_cuda(void *from, unsigned from_node, void *to, unsigned to_node,
                     cudaStream_t stream)
{
    const struct gpu *source = gpu_at_node(from_node), *target = gpu_at_node(to_node);
    const struct tile_data *original = from, *copy = to;
    if (!source && stream && is_still_zeros(copy)) {
        cuda_clear(target, copy->data, tile_data_bytes(copy), stream);
    } else if (!source || !target) {
        copy_with_cuda(target ? UP : DOWN, target ? target : source, target ? copy : original,
                       stream);
    } else if (original->is_absent || copy->is_absent) {
        copy_with_cuda(DOWN, source, original, NULL);
        copy_with_cuda(UP, target, copy, stream);
    } else {
        cuda_pass_on(source, original->data, target, copy->data, tile_data_bytes(copy), stream);
        counter_add(PEER_BYTES, (double)tile_data_bytes(copy));
    }
    return UNDER_WAY;
}

static int with_cuda_now(void *from, unsigned from_node, void *to, unsigned to_node)
{
    with_cuda(from, from_node, to, to_node, NULL);
    return 0;
}
#endif

#ifdef YOKE_WITH_OPENCL
static bool copy_with_opencl(enum direction direction, const struct gpu *gpu,
                             const struct tile_data *device, cl_event *end)
{
    if (device->is_absent)
        return false;
    struct transfer transfer = tile_transfer(direction, &device->tile->on_host, device);
    return opencl_transfer(gpu, &transfer, end);
}

static int with_opencl(void *from, unsigned from_node, void *to, unsigned to_node, cl_event *end)
{
    const struct gpu *target = gpu_at_node(to_node);
    bool is_under_way = target ? copy_with_opencl(UP, target, to, end)
                               : copy_with_opencl(DOWN, gpu_at_node(from_node), from, end);
    return is_under_way ? UNDER_WAY : 0;
}

static int with_opencl_now(void *from, unsigned from_node, void *to, unsigned to_node)
{
    return with_opencl(from, from_node, to, to_node, NULL);
}
#endif

void tile_copy_now(enum direction direction, const struct gpu *gpu, const struct tile_data *device)
{
#ifdef YOKE_WITH_CUDA
    if (gpu->back_end == CUDA_BACK_END)
        copy_with_cuda(direction, gpu, device, NULL);
#endif
#ifdef YOKE_WITH_OPENCL
    if (gpu->back_end == OPENCL_BACK_END)
        copy_with_opencl(direction, gpu, device, NULL);
#endif
    (void)direction, (void)gpu, (void)device;
}

/* StarPU passes a tile through the host unless both GPUs are CUDA's. Between those that are not
 * peers, CUDA does. */
const struct starpu_data_copy_methods tile_copy_methods = {
    .can_copy = NULL, /* StarPU aborts if it refuses a pair, even for the way through the host */
#ifdef YOKE_WITH_CUDA
    .ram_to_cuda_async = with_cuda,
    .cuda_to_ram_async = with_cuda,
    .cuda_to_cuda_async = with_cuda,
    .ram_to_cuda = with_cuda_now,
    .cuda_to_ram = with_cuda_now,
    .cuda_to_cuda = with_cuda_now,
#endif
#ifdef YOKE_WITH_OPENCL
    .ram_to_opencl_async = with_opencl,
    .opencl_to_ram_async = with_opencl,
    .ram_to_opencl = with_opencl_now,
    .opencl_to_ram = with_opencl_now,
#endif
};
