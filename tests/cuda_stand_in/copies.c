/* Copies. As in CUDA, a pageable source is read before the call returns, and a copy to pageable
 * memory is complete by then. */
#include "parts.h"

#include <limits.h>

struct copy {
    char *to;
    size_t to_pitch;
    const char *from; /* NULL to set the bytes to `value` */
    size_t from_pitch, width, height;
    int value;
    bool to_is_known, from_is_known;
};

static size_t extent(const struct copy *copy, size_t pitch)
{
    return (copy->height - 1) * pitch + copy->width;
}

static void expect_whole(const char *function, const void *address, size_t bytes)
{
    const struct range *range = range_at(address, 1);
    if (!range || !range_holds(range, address, bytes))
        die("%s: the %zu bytes at %p %s", function, bytes, address,
            range ? "overrun their allocation" : "were freed or unlocked before the copy ran");
}

static void move(const struct copy *copy)
{
    for (size_t i = 0; i < copy->height; i++)
        if (copy->from)
            memmove(copy->to + i * copy->to_pitch, copy->from + i * copy->from_pitch, copy->width);
        else
            memset(copy->to + i * copy->to_pitch, copy->value, copy->width);
}

static void run(void *data)
{
    const struct copy *copy = data;
    pthread_mutex_lock(&lock);
    if (copy->to_is_known)
        expect_whole(running_for, copy->to, extent(copy, copy->to_pitch));
    if (copy->from_is_known)
        expect_whole(running_for, copy->from, extent(copy, copy->from_pitch));
    pthread_mutex_unlock(&lock);
    move(copy);
}

/* CUDA refuses host memory that is page-locked only in part. */
static cudaError_t look_up(const char *function, const void *address, size_t bytes, bool *is_known)
{
    const struct range *range = range_at(address, 1);
    *is_known = range;
    REFUSE_IF(range && range->kind == REGISTERED && !range_holds(range, address, bytes),
              cudaErrorInvalidValue);
    if (range)
        expect_whole(function, address, bytes);
    return cudaSuccess;
}

static cudaError_t start(const char *function, struct copy copy, cudaStream_t stream, bool waits)
{
    stream = stream_of(stream);
    if (copy.width == 0 || copy.height == 0)
        return cudaSuccess;
    TRY(look_up(function, copy.to, extent(&copy, copy.to_pitch), &copy.to_is_known));
    TRY(look_up(function, copy.from, extent(&copy, copy.from_pitch), &copy.from_is_known));
    REFUSE_IF(!copy.to || (!copy.from && !copy.to_is_known), cudaErrorInvalidValue);
    waits |= !copy.to_is_known;
    bool is_staged = copy.from && !copy.from_is_known && !waits;
    struct copy *queued = zeroed(sizeof copy + (is_staged ? copy.width * copy.height : 0));
    *queued = copy;
    if (is_staged) {
        queued->from = copy.to = (char *)(queued + 1);
        queued->from_pitch = copy.to_pitch = copy.width;
        move(&copy);
    }
    TRY(queue(stream, (struct job){.function = function, .run = run, .data = queued}));
    if (waits)
        wait_until(end_of(stream));
    return cudaSuccess;
}

static cudaError_t start_2d(const char *function, struct copy copy, enum cudaMemcpyKind kind,
                            cudaStream_t stream, bool waits)
{
    if (copy.width == 0 || copy.height == 0)
        return cudaSuccess;
    REFUSE_IF(!copy.from, cudaErrorInvalidValue);
    REFUSE_IF(copy.width > copy.to_pitch || copy.width > copy.from_pitch ||
                  (copy.height > 1 && (copy.to_pitch > INT_MAX || copy.from_pitch > INT_MAX)),
              cudaErrorInvalidPitchValue);
    bool to_device = kind == cudaMemcpyHostToDevice || kind == cudaMemcpyDeviceToDevice;
    bool from_device = kind == cudaMemcpyDeviceToHost || kind == cudaMemcpyDeviceToDevice;
    if ((to_device && !range_at(copy.to, 1)) || (from_device && !range_at(copy.from, 1)))
        die("%s: pageable or freed memory is given as the device's", function);
    return start(function, copy, stream, waits);
}

static struct copy in_one_run(void *to, const void *from, size_t bytes)
{
    return (struct copy){to, bytes, from, bytes, bytes, .height = 1};
}

cudaError_t cudaMemcpy(void *dst, const void *src, size_t count, enum cudaMemcpyKind kind)
{
    ENTER(CONTEXT);
    return start_2d(__func__, in_one_run(dst, src, count), kind, NULL, true);
}

cudaError_t cudaMemcpyAsync(void *dst, const void *src, size_t count, enum cudaMemcpyKind kind,
                            cudaStream_t stream)
{
    ENTER(CONTEXT);
    return start_2d(__func__, in_one_run(dst, src, count), kind, stream, false);
}

cudaError_t cudaMemcpy2D(void *dst, size_t dpitch, const void *src, size_t spitch, size_t width,
                         size_t height, enum cudaMemcpyKind kind)
{
    ENTER(CONTEXT);
    return start_2d(__func__, (struct copy){dst, dpitch, src, spitch, width, .height = height},
                    kind, NULL, true);
}

cudaError_t cudaMemcpy2DAsync(void *dst, size_t dpitch, const void *src, size_t spitch,
                              size_t width, size_t height, enum cudaMemcpyKind kind,
                              cudaStream_t stream)
{
    ENTER(CONTEXT);
    return start_2d(__func__, (struct copy){dst, dpitch, src, spitch, width, .height = height},
                    kind, stream, false);
}

static int device_holding(const void *address)
{
    const struct range *range = range_at(address, 1);
    return range && range->kind == ON_DEVICE ? range->device : HOST;
}

cudaError_t cudaMemcpyPeerAsync(void *dst, int dstDevice, const void *src, int srcDevice,
                                size_t count, cudaStream_t stream)
{
    ENTER(CONTEXT);
    expect_device(__func__, "the target", device_holding(dst), dstDevice);
    expect_device(__func__, "the source", device_holding(src), srcDevice);
    return start(__func__, in_one_run(dst, src, count), stream, false);
}

cudaError_t cudaMemset(void *devPtr, int value, size_t count)
{
    ENTER(CONTEXT);
    return start(__func__, (struct copy){devPtr, .width = count, 1, value}, NULL, false);
}

cudaError_t cudaMemsetAsync(void *devPtr, int value, size_t count, cudaStream_t stream)
{
    ENTER(CONTEXT);
    return start(__func__, (struct copy){devPtr, .width = count, 1, value}, stream, false);
}
