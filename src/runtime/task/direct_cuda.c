/* Three streams: uploads run ahead of the kernels, and each result leaves after its last writer. */
#include "direct.h"

#include "runtime/device/cuda/parts.h"
#include "runtime/device/tile_copies.h"
#include "runtime/machine/gpu_memory.h"
#include "runtime/operation/operation.h"
#include "scratch.h"
#include "task_tiles.h"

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

static struct express {
    struct cuda_lane lane; /* borrowed for good, like the verdicts */
    struct verdict *verdicts;
    cudaStream_t streams[DIRECTIONS];
    cudaEvent_t events[EVENTS];

    /* Each allocation takes as long as a small tile's copy, so the tiles share one if they fit. */
    char *block;
    int64_t block_bytes, block_used;

    TAILQ_HEAD(, copy) copies; /* the results in the order that they are complete */
    struct task *unpublished[MOST_UNPUBLISHED]; /* task i has verdict i */
    int unpublished_count;
    unsigned kernel_ends;
} expresses[MAX_GPUS];

/* What it has made before a refusal serves the next try. */
static bool equip(struct express *express, const struct gpu *gpu)
{
    if (!express->lane.stream && !(express->lane = cuda_lane_borrow(gpu)).stream) {
        cuda_lane_give_back(&express->lane, &(struct verdict){0});
        return false;
    }
    for (int i = 0; i < DIRECTIONS; i++) {
        cudaStream_t stream = express->streams[i];
        if (!stream && cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking) != cudaSuccess)
            return false;
        express->streams[i] = stream;
    }
    for (int i = 0; i < EVENTS; i++) {
        cudaEvent_t event = express->events[i];
        if (!event && cudaEventCreateWithFlags(&event, cudaEventDisableTiming) != cudaSuccess)
            return false;
        express->events[i] = event;
    }
    express->verdicts = cuda_verdicts_borrow();
    return express->verdicts;
}

/* The GPU stays current on the thread. */
struct express *express_open(const struct gpu *gpu, const struct request *request, int64_t bytes)
{
    struct express *express = &expresses[gpu->index];
    device_enter(gpu);
    if (!express->verdicts && !equip(express, gpu)) {
        cudaGetLastError();
        return NULL;
    }
    for (int i = 0; i < request->operand_count; i++)
        bus_expect(gpu, region_under(request->operands[i].view));
    TAILQ_INIT(&express->copies);
    bytes += bytes / 4; /* for padding and workspace */
    express->block = device_memory_allocate(gpu, bytes);
    express->block_bytes = express->block ? bytes : 0;
    express->block_used = 0;
    return express;
}

static cudaEvent_t mark_end_of_kernels(struct express *express)
{
    cudaEvent_t event = express->events[express->kernel_ends++ % KERNEL_ENDS];
    note_fault(cudaEventRecord(event, express->lane.stream));
    return event;
}

static void make_kernels_follow_uploads(struct express *express)
{
    note_fault(cudaEventRecord(express->events[UPLOADS_END], express->streams[UP]));
    note_fault(cudaStreamWaitEvent(express->lane.stream, express->events[UPLOADS_END], 0));
}

static void move(struct express *express, enum direction direction, struct copy *copy)
{
    if (copy->on_device.is_absent)
        return;
    struct transfer transfer = tile_transfer(direction, &copy->tile->on_host, &copy->on_device);
    transfer.is_brief = true;
    transfer.may_be_cached = false; /* the bus has been told to expect all of them */
    cuda_transfer(express->lane.gpu, &transfer, express->streams[direction]);
}

static struct copy *copy_of(struct express *express, const struct tile *tile)
{
    struct copy *copy = TAILQ_FIRST(&express->copies);
    while (copy && copy->tile != tile)
        copy = TAILQ_NEXT(copy, in_list);
    return copy;
}

/* On a GPU that has just been filled, it asks until overflow.c gives way, or there is no hope. */
static void *allocate(const struct gpu *gpu, int64_t bytes)
{
    void *memory;
    while (!(memory = gpu_memory_allocate(gpu, bytes)) && !gpu_memory_is_hopeless(gpu))
        nap(1000);
    return memory;
}

static void *take_from_block(struct express *express, int64_t bytes)
{
    enum { ALIGNMENT = 256 }; /* as CUDA's allocations have */
    int64_t start = round_up(express->block_used, ALIGNMENT);
    if (start + bytes > express->block_bytes)
        return NULL;
    express->block_used = start + bytes;
    return express->block + start;
}

/* NULL once it has failed the operation. */
static struct copy *copy_new(struct express *express, struct operation *op, const struct tile *tile)
{
    struct copy *copy = scratch_memory(op, sizeof *copy);
    if (!copy)
        return NULL;
    *copy = (struct copy){.tile = tile, .on_device = tile->on_host};
    copy->on_device.is_home = false;
    copy->on_device.ld = gpu_leading_dimension(copy->on_device.rows);
    int64_t bytes = tile_data_bytes(&copy->on_device);
    void *in_block = take_from_block(express, bytes);
    copy->on_device.data = in_block ? in_block : allocate(express->lane.gpu, bytes);
    copy->on_device.is_absent = !copy->on_device.data;
    copy->has_own_memory = !in_block && copy->on_device.data;
    TAILQ_INSERT_HEAD(&express->copies, copy, in_list);
    return copy;
}

/* As a kernel is given them, or NULL once the operation has failed. */
static void **bring_tiles(struct express *express, struct operation *op,
                          const struct buffers *buffers)
{
    void **tiles = scratch_memory(op, buffers->count * sizeof *tiles);
    bool uploads = false;
    for (int i = 0; tiles && i < buffers->count; i++) {
        const struct buffer *buffer = &buffers->of[i];
        struct copy *copy = copy_of(express, buffer->tile);
        bool is_due = !copy && (buffer->mode & STARPU_R);
        if (!copy && !(copy = copy_new(express, op, buffer->tile)))
            return NULL;
        if (is_due)
            move(express, UP, copy);
        uploads |= is_due;
        tiles[i] = &copy->on_device;
    }
    if (uploads)
        make_kernels_follow_uploads(express);
    return tiles;
}

static void note_results(struct express *express, const struct buffers *buffers)
{
    cudaEvent_t complete = NULL;
    for (const struct buffer *buffer = buffers->of; buffer < buffers->of + buffers->count;
         buffer++) {
        buffer->tile->writes += (buffer->mode & STARPU_W) != 0;
        if (!(buffer->mode & STARPU_W) || buffer->owned)
            continue;
        struct copy *copy = copy_of(express, buffer->tile);
        copy->complete = complete = complete ? complete : mark_end_of_kernels(express);
        TAILQ_REMOVE(&express->copies, copy, in_list);
        TAILQ_INSERT_TAIL(&express->copies, copy, in_list);
    }
}

static void publish_verdicts(struct express *express)
{
    if (express->unpublished_count > 0)
        note_fault(cudaStreamSynchronize(express->lane.stream));
    for (int i = 0; i < express->unpublished_count; i++) {
        task_publish(express->unpublished[i]);
        free(express->unpublished[i]);
    }
    express->unpublished_count = 0;
}

/* Only a task behind a gate waits for the verdicts. The others may work on a failed factor. */
void express_queue(struct express *express, struct task *task, const struct buffers *buffers)
{
    if (task->gated || express->unpublished_count == MOST_UNPUBLISHED)
        publish_verdicts(express);
    void **tiles = task_is_dropped(task) ? NULL : bring_tiles(express, task->op, buffers);
    struct cuda_lane lane = express->lane;
    bool has_verdict = tiles && task->codelet->explain;
    if (has_verdict) {
        lane.verdict = &express->verdicts[express->unpublished_count];
        *lane.verdict = (struct verdict){0};
        express->unpublished[express->unpublished_count++] = task;
    }
    if (tiles) {
        task_run_on_lent_lane(task, tiles, &lane);
        note_results(express, buffers);
    }
    if (!has_verdict)
        free(task);
}

/* A staged copy follows no stream, so this thread waits for each result itself. */
void express_close(struct express *express, struct operation *op)
{
    struct copy *copy;
    TAILQ_FOREACH (copy, &express->copies, in_list)
        if (copy->complete && !op->failed) {
            note_fault(cudaEventSynchronize(copy->complete));
            move(express, DOWN, copy);
        }
    future_announce(op->future);
    publish_verdicts(express);
    note_fault(cudaStreamSynchronize(express->lane.stream));
    for (int i = 0; i < DIRECTIONS; i++)
        note_fault(cudaStreamSynchronize(express->streams[i]));
    TAILQ_FOREACH (copy, &express->copies, in_list)
        if (copy->has_own_memory)
            device_memory_free(express->lane.gpu, copy->on_device.data);
    if (express->block)
        device_memory_free(express->lane.gpu, express->block);
}
