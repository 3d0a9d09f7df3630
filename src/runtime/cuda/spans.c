/* Times kernels and copies on the GPU's own clock, and passes them on as events once they end. */
#include "parts.h"

#include <pthread.h>
#include <stdlib.h>

/* CUDA gives intervals as floats, so the clocks are compared again before precision is lost. */
static const int64_t ANCHOR_LIFE = 10000000000;

struct gpu_span {
    struct gpu_span *next;
    cudaEvent_t start, end;
    struct event event;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct gpu_span *first, *last;
static cudaStream_t anchor_stream;
static cudaEvent_t anchor;
static int64_t anchor_time;

static void renew_anchor(void)
{
    if (anchor && nanoseconds_now() - anchor_time < ANCHOR_LIFE)
        return;
    if (!anchor) {
        cudaStreamCreateWithFlags(&anchor_stream, cudaStreamNonBlocking);
        cudaEventCreate(&anchor);
    }
    cudaEventRecord(anchor, anchor_stream);
    cudaEventSynchronize(anchor);
    anchor_time = nanoseconds_now();
}

static void pass_on_first(void)
{
    struct gpu_span *span = first;
    first = span->next;
    float since_anchor, length;
    if (cudaEventElapsedTime(&since_anchor, anchor, span->start) == cudaSuccess &&
        cudaEventElapsedTime(&length, span->start, span->end) == cudaSuccess) {
        int64_t start = anchor_time + (int64_t)(1e6 * since_anchor);
        event_ended(&span->event, start, start + (int64_t)(1e6 * length));
    }
    cudaEventDestroy(span->start);
    cudaEventDestroy(span->end);
    free(span);
}

struct gpu_span *gpu_span_begin(void *stream)
{
    struct gpu_span *span = events_are_wanted() ? calloc(1, sizeof *span) : NULL;
    if (!span)
        return NULL;
    pthread_mutex_lock(&lock);
    while (first && cudaEventQuery(first->end) == cudaSuccess)
        pass_on_first();
    renew_anchor();
    pthread_mutex_unlock(&lock);
    cudaEventCreate(&span->start);
    cudaEventCreate(&span->end);
    cudaEventRecord(span->start, stream);
    return span;
}

void gpu_span_end(struct gpu_span *span, void *stream, struct event event)
{
    if (!span)
        return;
    cudaEventRecord(span->end, stream);
    span->event = event;
    pthread_mutex_lock(&lock);
    *(first ? &last->next : &first) = span;
    last = span;
    pthread_mutex_unlock(&lock);
}

void gpu_spans_flush(void)
{
    pthread_mutex_lock(&lock);
    while (first) {
        cudaEventSynchronize(first->end);
        pass_on_first();
    }
    pthread_mutex_unlock(&lock);
}
