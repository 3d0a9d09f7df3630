/* Yoke's StarPU data interface. StarPU decides when a tile moves or is evicted; this decides how,
 * so that staging is a detail of a copy and no algorithm sees it. */
#include "tile_data.h"

#include "engine.h"
#include "gpu.h"
#include "grid.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

static struct tile_data *on_node(starpu_data_handle_t handle, unsigned node)
{
    return starpu_data_get_interface_on_node(handle, node);
}

static void describe_copies(starpu_data_handle_t handle, int home_node, void *on_host)
{
    for (int node = 0; node < STARPU_MAXNODES; node++) {
        struct tile_data *copy = on_node(handle, node);
        *copy = *(struct tile_data *)on_host;
        if (copy->on_device && node == home_node) {
            copy->data = copy->items.first.data = copy->on_device;
        } else if (!copy->on_device && node != home_node) {
            copy->data = NULL;
            copy->ld = gpu_leading_dimension(copy->rows);
        }
    }
}

static int64_t allocated_bytes(const struct tile_data *copy)
{
    return gpu_leading_dimension(copy->rows) * copy->cols * copy->element_bytes;
}

static size_t size_of(starpu_data_handle_t handle)
{
    return allocated_bytes(on_node(handle, STARPU_MAIN_RAM));
}

static uint32_t footprint_of(starpu_data_handle_t handle)
{
    return (uint32_t)size_of(handle);
}

/* For StarPU's trace, whose converter has room for eight of about 30 characters. */
static starpu_ssize_t describe(void *interface, char *text, size_t capacity)
{
    const struct tile_data *copy = interface;
    return snprintf(text, capacity, "%" PRId64 "x%" PRId64, copy->rows, copy->cols);
}

/* These are called for the node that is not the home. A shadow is there already. */
static starpu_ssize_t allocate(void *interface, unsigned node)
{
    (void)node;
    struct tile_data *copy = interface;
    if (copy->on_device)
        return allocated_bytes(copy);
    copy->data = gpu_tile_allocate(allocated_bytes(copy));
    return copy->data ? allocated_bytes(copy) : -ENOMEM;
}

static void release(void *interface, unsigned node)
{
    (void)node;
    struct tile_data *copy = interface;
    if (copy->on_device)
        return;
    gpu_tile_free(copy->data, allocated_bytes(copy));
    copy->data = NULL;
}

#ifdef YOKE_WITH_CUDA
static void copy_in_place(struct transfer transfer, char *device, void *stream)
{
    transfer.device = device;
    transfer.device_pitch = transfer.host_pitch;
    transfer.has_gaps = true;
    gpu_transfer(&transfer, stream);
}

static void copy_items_in_place(struct transfer all, const struct items *device, void *stream)
{
    if (!all.scattered) {
        copy_in_place(all, device->first.data, stream);
        return;
    }
    for (int64_t i = 0; i < device->count; i++) {
        struct items one = items_in(*all.scattered, (struct span){i, i + 1});
        copy_in_place(transfer_of_items(all.direction, &one, NULL), item_at(device, i).data,
                      stream);
    }
}

static int copy_tile(enum direction direction, const struct tile_data *host,
                     const struct tile_data *device, void *stream)
{
    struct transfer transfer = {.direction = direction,
                                .host = host->data,
                                .host_pitch = host->ld * host->element_bytes,
                                .device = device->data,
                                .device_pitch = device->ld * host->element_bytes,
                                .run_bytes = host->rows * host->element_bytes,
                                .runs = host->cols,
                                .wants_packing = host->wants_packing && host->ld > host->rows};
    if (host->items.count > 0)
        transfer = transfer_of_items(direction, &host->items, device->data);
    if (!host->on_device)
        gpu_transfer(&transfer, stream);
    else if (host->items.count > 0)
        copy_items_in_place(transfer, &device->items, stream);
    else
        copy_in_place(transfer, device->data, stream);
    return -EAGAIN; /* StarPU's word for "under way on the stream" */
}

static int upload(void *from, unsigned from_node, void *to, unsigned to_node, cudaStream_t stream)
{
    (void)from_node, (void)to_node;
    return copy_tile(UP, from, to, stream);
}

static int download(void *from, unsigned from_node, void *to, unsigned to_node, cudaStream_t stream)
{
    (void)from_node, (void)to_node;
    return copy_tile(DOWN, to, from, stream);
}

static int upload_now(void *from, unsigned from_node, void *to, unsigned to_node)
{
    upload(from, from_node, to, to_node, NULL);
    return 0;
}

static int download_now(void *from, unsigned from_node, void *to, unsigned to_node)
{
    download(from, from_node, to, to_node, NULL);
    return 0;
}

static const struct starpu_data_copy_methods copy_methods = {
    .ram_to_cuda_async = upload,
    .cuda_to_ram_async = download,
    .ram_to_cuda = upload_now,
    .cuda_to_ram = download_now,
};
#else
static const struct starpu_data_copy_methods copy_methods = {0};
#endif

void tile_data_register(struct tile *tile, const struct tile_data *on_host, int64_t row,
                        int64_t col)
{
    static struct starpu_data_interface_ops interface = {
        .register_data_handle = describe_copies,
        .allocate_data_on_node = allocate,
        .free_data_on_node = release,
        .copy_methods = &copy_methods,
        .get_size = size_of,
        .footprint = footprint_of,
        .describe = describe,
        .interfaceid = STARPU_UNKNOWN_INTERFACE_ID,
        .interface_size = sizeof(struct tile_data),
        .dontcache = 1, /* the GPU's pool reuses memory across shapes, which StarPU's cannot */
        .name = "yoke_tile",
    };
    tile->at_home_on_gpu = tile->expected_on_gpu = on_host->on_device;
    starpu_data_register(&tile->handle, on_host->on_device ? engine.gpu_node : STARPU_MAIN_RAM,
                         (void *)on_host, &interface);
    starpu_data_set_sequential_consistency_flag(tile->handle, 1);
    starpu_data_set_name(tile->handle, "tile"); /* pj_dump fails on the copy of a nameless one */
    starpu_data_set_coordinates(tile->handle, 2, (int)row, (int)col);
}
