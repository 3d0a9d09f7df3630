/* Turns StarPU's requests into each back end's copies. */
#include "tile_copies.h"

#include "counters.h"
#include "cuda_api.h"
#include "gpus.h"

#ifdef YOKE_WITH_OPENCL
#include "opencl/api.h"
#endif

#include <errno.h>

enum { UNDER_WAY = -EAGAIN }; /* as StarPU says it */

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
        struct items one = items_in(*all.scattered, (struct span){i, i + 1});
        copy_in_place(gpu, transfer_of_items(all.direction, &one, NULL), item_at(device, i).data,
                      stream);
    }
}

static int with_cuda(void *from, unsigned from_node, void *to, unsigned to_node,
                     cudaStream_t stream)
{
    const struct gpu *source = gpu_at_node(from_node), *target = gpu_at_node(to_node);
    const struct gpu *gpu = target ? target : source;
    const struct tile_data *host = target ? from : to, *device = target ? to : from;
    if (source && target) {
        cuda_pass_on(source, ((struct tile_data *)from)->data, target, device->data,
                     tile_data_bytes(device), stream);
        counter_add(PEER_BYTES, (double)tile_data_bytes(device));
        return UNDER_WAY;
    }
    struct transfer transfer = tile_transfer(target ? UP : DOWN, host, device);
    if (!host->on_device)
        cuda_transfer(gpu, &transfer, stream);
    else if (host->items.count > 0)
        copy_items_in_place(gpu, transfer, &device->items, stream);
    else
        copy_in_place(gpu, transfer, device->data, stream);
    return UNDER_WAY;
}

static int with_cuda_now(void *from, unsigned from_node, void *to, unsigned to_node)
{
    with_cuda(from, from_node, to, to_node, NULL);
    return 0;
}
#endif

#ifdef YOKE_WITH_OPENCL
static int with_opencl(void *from, unsigned from_node, void *to, unsigned to_node, cl_event *end)
{
    const struct gpu *target = gpu_at_node(to_node);
    struct transfer transfer = target ? tile_transfer(UP, from, to) : tile_transfer(DOWN, to, from);
    return opencl_transfer(target ? target : gpu_at_node(from_node), &transfer, end) ? UNDER_WAY
                                                                                     : 0;
}

static int with_opencl_now(void *from, unsigned from_node, void *to, unsigned to_node)
{
    return with_opencl(from, from_node, to, to_node, NULL);
}
#endif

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
