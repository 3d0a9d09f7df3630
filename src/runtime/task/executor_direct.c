/* Direct dispatch, on three streams: uploads run ahead of the kernels, and each result leaves after
 * its last writer. */
#include "executors.h"

#include "runtime/device/cuda/parts.h"
#include "runtime/device/tile_copies.h"
#include "runtime/machine/gpu_memory.h"
#include "runtime/operation/operation.h"
#include "scratch.h"
#include "submit.h"
#include "task.h"

#include <stdlib.h>

/* The kernels' ends take the events in turn. All are on one stream, so to wait for one that has
 * been recorded again is only to wait longer. */
enum { KERNEL_ENDS = 64, UPLOADS_END = KERNEL_ENDS, EVENTS };
enum { MOST_UNPUBLISHED = 64 };

/* A tile on the device. */
struct copy {
    TAILQ_ENTRY(copy) in_list;
    const struct tile *tile;
    struct tile_data on_device;
    bool has_own_memory;
    cudaEvent_t complete; /* NULL unless it is due back on the host */
};

static struct direct {
    struct cuda_stream stream; /* borrowed for good, like the infos */
    struct kernel_info *infos;
    cudaStream_t copy_streams[DIRECTIONS];
    cudaEvent_t events[EVENTS];

    /* Each allocation takes as long as a small tile's copy, so the tiles share one if they fit. */
    char *block;
    int64_t block_bytes, block_used;

    TAILQ_HEAD(, copy) copies; /* the results in the order that they are complete */
    struct task *unpublished[MOST_UNPUBLISHED]; /* task i has info i */
    int unpublished_count;
    unsigned kernel_ends;
} directs[MAX_GPUS];

static struct direct *direct_of(const struct plan *plan)
{
    return &directs[gpus_next(plan->devices.members, NULL)->index];
}

/* What it has made before a refusal serves the next try. */
static bool equip(struct direct *direct, const struct gpu *gpu)
{
    if (!direct->stream.handle && !(direct->stream = cuda_stream_borrow(gpu, false)).handle) {
        cuda_stream_give_back(&direct->stream, &(struct kernel_info){0});
        return false;
    }
    for (int i = 0; i < DIRECTIONS; i++) {
        cudaStream_t stream = direct->copy_streams[i];
        if (!stream && cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking) != cudaSuccess)
            return false;
        direct->copy_streams[i] = stream;
    }
    for (int i = 0; i < EVENTS; i++) {
        cudaEvent_t event = direct->events[i];
        if (!event && cudaEventCreateWithFlags(&event, cudaEventDisableTiming) != cudaSuccess)
            return false;
        direct->events[i] = event;
    }
    direct->infos = cuda_infos_borrow();
    return direct->infos;
}

static cudaEvent_t record_end_of_kernels(struct direct *direct)
{
    cudaEvent_t event = direct->events[direct->kernel_ends++ % KERNEL_ENDS];
    note_fault(cudaEventRecord(event, direct->stream.handle));
    return event;
}

static void make_kernels_follow_uploads(struct direct *direct)
{
    note_fault(cudaEventRecord(direct->events[UPLOADS_END], direct->copy_streams[UP]));
    note_fault(cudaStreamWaitEvent(direct->stream.handle, direct->events[UPLOADS_END], 0));
}

static void move(struct direct *direct, enum direction direction, struct copy *copy)
{
    if (copy->on_device.is_absent)
        return;
    struct transfer transfer = tile_transfer(direction, &copy->tile->on_host, &copy->on_device);
    transfer.is_brief = true;
    transfer.may_be_cached = false; /* the bus has been told to expect all of them */
    cuda_transfer(direct->stream.gpu, &transfer, direct->copy_streams[direction]);
}

static struct copy *copy_of(struct direct *direct, const struct tile *tile)
{
    struct copy *copy = TAILQ_FIRST(&direct->copies);
    while (copy && copy->tile != tile)
        copy = TAILQ_NEXT(copy, in_list);
    return copy;
}

/* On a GPU that has just been filled, it asks until host_spill.c gives memory, or nothing will. */
static void *allocate(const struct gpu *gpu, int64_t bytes)
{
    void *memory;
    while (!(memory = gpu_memory_allocate(gpu, bytes)) && !gpu_memory_is_hopeless(gpu))
        nap(1000);
    return memory;
}

static void *take_from_block(struct direct *direct, int64_t bytes)
{
    enum { ALIGNMENT = 256 }; /* as CUDA's allocations have */
    int64_t start = round_up(direct->block_used, ALIGNMENT);
    if (start + bytes > direct->block_bytes)
        return NULL;
    direct->block_used = start + bytes;
    return direct->block + start;
}

/* NULL once it has failed the operation. */
static struct copy *copy_new(struct direct *direct, struct dag *dag, const struct tile *tile)
{
    struct copy *copy = scratch_memory(dag, sizeof *copy);
    if (!copy)
        return NULL;
    *copy = (struct copy){.tile = tile, .on_device = tile->on_host};
    TAILQ_INSERT_HEAD(&direct->copies, copy, in_list);
    copy->on_device.is_home = tile->at_home_on_gpu;
    if (tile->at_home_on_gpu) {
        copy->on_device.data = tile->on_host.on_device;
        return copy;
    }
    copy->on_device.ld = gpu_leading_dimension(copy->on_device.rows);
    int64_t bytes = tile_data_bytes(&copy->on_device);
    void *in_block = take_from_block(direct, bytes);
    copy->on_device.data = in_block ? in_block : allocate(direct->stream.gpu, bytes);
    copy->on_device.is_absent = !copy->on_device.data;
    copy->has_own_memory = !in_block && copy->on_device.data;
    return copy;
}

/* As a kernel is given them, or NULL once the operation has failed. */
static void **bring_tiles(struct direct *direct, struct dag *dag, const struct buffers *buffers)
{
    void **tiles = scratch_memory(dag, buffers->count * sizeof *tiles);
    bool uploads = false;
    for (int i = 0; tiles && i < buffers->count; i++) {
        const struct buffer *buffer = &buffers->of[i];
        struct copy *copy = copy_of(direct, buffer->tile);
        bool is_due = !copy && (buffer->mode & STARPU_R) && !buffer->tile->at_home_on_gpu;
        if (!copy && !(copy = copy_new(direct, dag, buffer->tile)))
            return NULL;
        if (is_due)
            move(direct, UP, copy);
        uploads |= is_due;
        tiles[i] = &copy->on_device;
    }
    if (uploads)
        make_kernels_follow_uploads(direct);
    return tiles;
}

static void note_results(struct direct *direct, const struct buffers *buffers)
{
    cudaEvent_t complete = NULL;
    for (const struct buffer *buffer = buffers->of; buffer < buffers->of + buffers->count;
         buffer++) {
        buffer->tile->writes += (buffer->mode & STARPU_W) != 0;
        if (!(buffer->mode & STARPU_W) || buffer->owned || buffer->tile->at_home_on_gpu)
            continue;
        struct copy *copy = copy_of(direct, buffer->tile);
        copy->complete = complete = complete ? complete : record_end_of_kernels(direct);
        TAILQ_REMOVE(&direct->copies, copy, in_list);
        TAILQ_INSERT_TAIL(&direct->copies, copy, in_list);
    }
}

static void publish_infos(struct direct *direct)
{
    if (direct->unpublished_count > 0)
        note_fault(cuda_await_stream(direct->stream.handle));
    for (int i = 0; i < direct->unpublished_count; i++) {
        task_publish(direct->unpublished[i]);
        free(direct->unpublished[i]);
    }
    direct->unpublished_count = 0;
}

/* Only a task behind a gate waits for the kernels' infos. The others may work on a failed
 * factor. */
static void queue(struct dag *dag, struct task *task, const struct buffers *buffers)
{
    struct direct *direct = direct_of(dag->plan);
    if (task->gated || direct->unpublished_count == MOST_UNPUBLISHED)
        publish_infos(direct);
    void **tiles = task_is_dropped(task) ? NULL : bring_tiles(direct, dag, buffers);
    struct cuda_stream stream = direct->stream;
    bool has_info = tiles && task->codelet->explain;
    if (has_info) {
        stream.info = &direct->infos[direct->unpublished_count];
        *stream.info = (struct kernel_info){0};
        direct->unpublished[direct->unpublished_count++] = task;
    }
    if (tiles) {
        task_run_on_lent_stream(task, tiles, &stream);
        note_results(direct, buffers);
    }
    if (!has_info)
        free(task);
}

static void submit(struct dag *dag, const struct task_spec *spec)
{
    struct buffers buffers;
    submit_lock();
    struct task *task = task_new(dag, spec, &buffers);
    submit_unlock();
    if (task)
        queue(dag, task, &buffers);
    free(buffers.of);
}

/* A staged copy follows no stream, so this thread waits for each result itself. */
static void finish(struct dag *dag)
{
    struct direct *direct = direct_of(dag->plan);
    struct operation *op = dag->op;
    struct copy *copy;
    TAILQ_FOREACH (copy, &direct->copies, in_list)
        if (copy->complete && !op->failed) {
            note_fault(cuda_await_event(copy->complete));
            move(direct, DOWN, copy);
        }
    future_announce(op->future);
    publish_infos(direct);
    note_fault(cuda_await_stream(direct->stream.handle));
    for (int i = 0; i < DIRECTIONS; i++)
        note_fault(cuda_await_stream(direct->copy_streams[i]));
    TAILQ_FOREACH (copy, &direct->copies, in_list)
        if (copy->has_own_memory)
            device_memory_free(direct->stream.gpu, copy->on_device.data);
    if (direct->block)
        device_memory_free(direct->stream.gpu, direct->block);
    fail_if_copies_did(op);
}

/* The GPU stays current on the thread. */
const struct executor *direct_open(const struct operation *op)
{
    static const struct executor executor = {submit, scratch_in_tiles, .finish = finish};
    const struct request *request = &op->request;
    const struct gpu *gpu = gpus_next(op->plan.devices.members, NULL);
    struct direct *direct = direct_of(&op->plan);
    device_enter(gpu);
    if (!direct->infos && !equip(direct, gpu)) {
        cudaGetLastError();
        return NULL;
    }
    bool copies = false;
    for (int i = 0; i < request->operand_count; i++)
        if (!request->operands[i].view.storage->on_device) {
            bus_expect(gpu, range_under(request->operands[i].view));
            copies = true;
        }
    TAILQ_INIT(&direct->copies);
    int64_t bytes = (int64_t)op->plan.estimate.bytes / 4 * 5; /* for padding and workspace */
    direct->block = copies ? device_memory_allocate(gpu, bytes) : NULL;
    direct->block_bytes = direct->block ? bytes : 0;
    direct->block_used = 0;
    return &executor;
}
