/* Copies, on a queue for each direction. Staging pageable memory is left to the driver. */
#include "parts.h"

#include <string.h>

enum { PLACING = DIRECTIONS, QUEUES };

static cl_command_queue queues[MAX_GPUS][QUEUES];

cl_int opencl_bus_open(const struct gpu *gpu, cl_device_id device)
{
    cl_int status = CL_SUCCESS;
    for (int i = 0; i < QUEUES && status == CL_SUCCESS; i++)
        queues[gpu->index][i] = clCreateCommandQueue(opencl_context(gpu), device, 0, &status);
    return status;
}

bool opencl_bus_place(const struct gpu *gpu, cl_mem buffer)
{
    cl_command_queue queue = queues[gpu->index][PLACING];
    return clEnqueueMigrateMemObjects(queue, 1, &buffer, CL_MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED, 0,
                                      NULL, NULL) == CL_SUCCESS &&
           clFinish(queue) == CL_SUCCESS;
}

static cl_int copy_runs(cl_command_queue queue, const struct transfer *transfer, cl_event *end)
{
    const struct transfer all = transfer_rectangle(transfer), *t = &all;
    struct opencl_place place = opencl_place_of(t->device);
    cl_mem tile = place.buffer;
    const size_t corner[3] = {place.offset % t->device_pitch, place.offset / t->device_pitch};
    const size_t start[3] = {0}, size[3] = {t->run_bytes, t->runs, 1};
    size_t host_pitch = t->runs > 1 ? t->host_pitch : t->run_bytes;
    return t->direction == UP
               ? clEnqueueWriteBufferRect(queue, tile, CL_FALSE, corner, start, size,
                                          t->device_pitch, 0, host_pitch, 0, t->host, 0, NULL, end)
               : clEnqueueReadBufferRect(queue, tile, CL_FALSE, corner, start, size,
                                         t->device_pitch, 0, host_pitch, 0, t->host, 0, NULL, end);
}

static void pack(char *memory, int64_t packed_at, int64_t bytes, const void *image)
{
    memcpy((char *)image + packed_at, memory, bytes);
}

static void unpack(char *memory, int64_t packed_at, int64_t bytes, const void *image)
{
    memcpy(memory, (const char *)image + packed_at, bytes);
}

static cl_int copy_ragged(cl_command_queue queue, const struct transfer *t, cl_event *end)
{
    cl_mem tile = opencl_place_of(t->device).buffer;
    bool up = t->direction == UP;
    cl_int status;
    void *image =
        clEnqueueMapBuffer(queue, tile, CL_TRUE, up ? CL_MAP_WRITE_INVALIDATE_REGION : CL_MAP_READ,
                           0, transfer_image_bytes(t), 0, NULL, NULL, &status);
    if (status != CL_SUCCESS)
        return status;
    transfer_visit(t, (struct span){0, transfer_image_bytes(t)}, up ? pack : unpack, image);
    return clEnqueueUnmapMemObject(queue, tile, image, 0, NULL, end);
}

bool opencl_transfer(const struct gpu *gpu, const struct transfer *transfer, cl_event *end)
{
    if (transfer->run_bytes == 0)
        return false;
    cl_command_queue queue = queues[gpu->index][transfer->direction];
    struct opencl_timer *timer = opencl_timer_begin(queue);
    cl_int status = (transfer_is_ragged(transfer) ? copy_ragged : copy_runs)(queue, transfer, end);
    opencl_timer_end(
        timer, queue,
        event_of_copy(gpu, transfer->direction, transfer->run_bytes * transfer->runs, "direct"));
    if (status != CL_SUCCESS || (end ? clFlush(queue) : clFinish(queue)) != CL_SUCCESS)
        gpus_note_fault("OpenCL's driver refused it");
    return end && status == CL_SUCCESS;
}
