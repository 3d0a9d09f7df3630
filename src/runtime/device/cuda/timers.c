/* Times kernels and copies on the GPU's own clock, and passes them on as events once they end. */
#include "parts.h"

#include "runtime/machine/threads.h"

#include <pthread.h>
#include <stdlib.h>

/* CUDA gives intervals as floats, so the clocks are compared again before precision is lost. */
static const int64_t ANCHOR_LIFE = 10000000000;

struct cuda_span {
    struct cuda_span *next;
    struct line *line;
    cudaEvent_t start, end;
    struct event event;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct line {
    struct cuda_span *first, *last;
    cudaStream_t anchor_stream;
    cudaEvent_t anchor;
    int64_t anchor_time;
} lines[MAX_GPUS];

static void renew_anchor(struct line *line)
{
    if (line->anchor && nanoseconds_now() - line->anchor_time < ANCHOR_LIFE)
        return;
    if (!line->anchor) {
        cudaStreamCreateWithFlags(&line->anchor_stream, cudaStreamNonBlocking);
        cudaEventCreate(&line->anchor);
    }
    cudaEventRecord(line->anchor, line->anchor_stream);
    cudaEventSynchronize(line->anchor);
    line->anchor_time = nanoseconds_now();
}

static void pass_on_first(struct line *line)
{
    struct cuda_span *span = line->first;
    line->first = span->next;
    float since_anchor, length;
    if (cudaEventElapsedTime(&since_anchor, line->anchor, span->start) == cudaSuccess &&
        cudaEventElapsedTime(&length, span->start, span->end) == cudaSuccess) {
        int64_t start = line->anchor_time + (int64_t)(1e6 * since_anchor);
        event_ended(&span->event, start, start + (int64_t)(1e6 * length));
    }
    cudaEventDestroy(span->start);
    cudaEventDestroy(span->end);
    free(span);
}

struct cuda_span *cuda_span_begin(const struct gpu *gpu, void *stream)
{
    struct cuda_span *span = events_are_wanted() ? calloc(1, sizeof *span) : NULL;
    if (!span)
        return NULL;
    struct line *line = span->line = &lines[gpu->index];
    pthread_mutex_lock(&lock);
    while (line->first && cudaEventQuery(line->first->end) == cudaSuccess)
        pass_on_first(line);
    renew_anchor(line);
    pthread_mutex_unlock(&lock);
    cudaEventCreate(&span->start);
    cudaEventCreate(&span->end);
    cudaEventRecord(span->start, stream);
    return span;
}

void cuda_span_end(struct cuda_span *span, void *stream, struct event event)
{
    if (!span)
        return;
    struct line *line = span->line;
    cudaEventRecord(span->end, stream);
    span->event = event;
    pthread_mutex_lock(&lock);
    *(line->first ? &line->last->next : &line->first) = span;
    line->last = span;
    pthread_mutex_unlock(&lock);
}

static void *flush_lines(void *unused)
{
    pthread_mutex_lock(&lock);
    FOR_EACH_GPU (gpu, gpus_of(CUDA_BACK_END)) {
        struct line *line = &lines[gpu->index];
        int previous = device_enter(gpu);
        while (line->first) {
            cudaEventSynchronize(line->first->end);
            pass_on_first(line);
        }
        device_leave(gpu, previous);
    }
    pthread_mutex_unlock(&lock);
    return unused;
}

void spans_flush(void)
{
    bool has_any = false;
    pthread_mutex_lock(&lock);
    for (const struct line *line = lines; line < lines + MAX_GPUS; line++)
        has_any |= line->first != NULL;
    pthread_mutex_unlock(&lock);
    if (has_any)
        thread_run("yoke-spans", flush_lines, NULL);
}
