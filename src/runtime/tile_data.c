/* Yoke's StarPU data interface. StarPU decides when a tile moves or is evicted; this decides how,
 * so that staging is a detail of a copy and no algorithm sees it. */
#include "tile_data.h"

#include "gpu.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

static struct tile_data *on_node(starpu_data_handle_t handle, unsigned node)
{
    return starpu_data_get_interface_on_node(handle, node);
}

static void describe_copies(starpu_data_handle_t handle, int home_node, void *home)
{
    for (int node = 0; node < STARPU_MAXNODES; node++) {
        struct tile_data *copy = on_node(handle, node);
        *copy = *(struct tile_data *)home;
        if (node != home_node) {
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

/* There is one host node, the home, so these are only ever called for the GPU. */
static starpu_ssize_t allocate(void *interface, unsigned node)
{
    (void)node;
    struct tile_data *copy = interface;
    copy->data = gpu_tile_allocate(allocated_bytes(copy));
    return copy->data ? allocated_bytes(copy) : -ENOMEM;
}

static void release(void *interface, unsigned node)
{
    (void)node;
    struct tile_data *copy = interface;
    gpu_tile_free(copy->data, allocated_bytes(copy));
    copy->data = NULL;
}

#ifdef YOKE_WITH_CUDA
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
    gpu_transfer(&transfer, stream);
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

starpu_data_handle_t tile_data_register(const struct tile_data *home, int64_t row, int64_t col)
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
    starpu_data_handle_t handle;
    starpu_data_register(&handle, STARPU_MAIN_RAM, (void *)home, &interface);
    starpu_data_set_sequential_consistency_flag(handle, 1);
    starpu_data_set_coordinates(handle, 2, (int)row, (int)col);
    return handle;
}
