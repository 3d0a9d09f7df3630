/* Times kernels and copies on the GPU's own clock, and passes them on as events once they end. */
#include "parts.h"

#include "runtime/machine/threads.h"

#include <pthread.h>
#include <stdlib.h>

/* CUDA gives intervals as floats, so the clocks are compared again before precision is lost. */
static const int64_t ANCHOR_LIFE = 10000000000;

struct cuda_timer {
    struct cuda_timer *next;
    struct line *line;
    cudaEvent_t start, end;
    struct event event;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct line {
    struct cuda_timer *first, *last;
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
    struct cuda_timer *timer = line->first;
    line->first = timer->next;
    float since_anchor, length;
    if (cudaEventElapsedTime(&since_anchor, line->anchor, timer->start) == cudaSuccess &&
        cudaEventElapsedTime(&length, timer->start, timer->end) == cudaSuccess) {
        int64_t start = line->anchor_time + (int64_t)(1e6 * since_anchor);
        event_ended(&timer->event, start, start + (int64_t)(1e6 * length));
    }
    cudaEventDestroy(timer->start);
    cudaEventDestroy(timer->end);
    free(timer);
}

struct cuda_timer *cuda_timer_begin(const struct gpu *gpu, void *stream)
{
    struct cuda_timer *timer = events_are_wanted() ? calloc(1, sizeof *timer) : NULL;
    if (!timer)
        return NULL;
    struct line *line = timer->line = &lines[gpu->index];
    pthread_mutex_lock(&lock);
    while (line->first && cudaEventQuery(line->first->end) == cudaSuccess)
        pass_on_first(line);
    renew_anchor(line);
    pthread_mutex_unlock(&lock);
    cudaEventCreate(&timer->start);
    cudaEventCreate(&timer->end);
    cudaEventRecord(timer->start, stream);
    return timer;
}

void cuda_timer_end(struct cuda_timer *timer, void *stream, struct event event)
{
    if (!timer)
        return;
    struct line *line = timer->line;
    cudaEventRecord(timer->end, stream);
    timer->event = event;
    pthread_mutex_lock(&lock);
    *(line->first ? &line->last->next : &line->first) = timer;
    line->last = timer;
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

void timers_flush(void)
{
    bool has_any = false;
    pthread_mutex_lock(&lock);
    for (const struct line *line = lines; line < lines + MAX_GPUS; line++)
        has_any |= line->first != NULL;
    pthread_mutex_unlock(&lock);
    if (has_any)
        thread_run("yoke-spans", flush_lines, NULL);
}
