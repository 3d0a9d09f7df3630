/* Times OpenCL's kernels and copies. StarPU's queues keep no times, so the host's clock is read as
 * the queue reaches each end of the work. */
#include "parts.h"

#include <stdlib.h>

struct opencl_timer {
    struct edge {
        struct opencl_timer *timer;
        int64_t time;
    } start, end;
    atomic_int edges_missing;
    struct event event;
};

static atomic_long unfinished;

static void CL_CALLBACK reach(cl_event marker, cl_int status, void *argument)
{
    (void)marker, (void)status;
    struct edge *edge = argument;
    struct opencl_timer *timer = edge->timer;
    edge->time = nanoseconds_now();
    if (--timer->edges_missing > 0)
        return;
    event_ended(&timer->event, smaller(timer->start.time, timer->end.time), timer->end.time);
    free(timer);
    unfinished--;
}

static void mark(cl_command_queue queue, struct edge *edge)
{
    cl_event marker = NULL;
    if (clEnqueueMarkerWithWaitList(queue, 0, NULL, &marker) != CL_SUCCESS ||
        clSetEventCallback(marker, CL_COMPLETE, reach, edge) != CL_SUCCESS)
        reach(marker, CL_COMPLETE, edge);
    if (marker)
        clReleaseEvent(marker);
    clFlush(queue);
}

struct opencl_timer *opencl_timer_begin(cl_command_queue queue)
{
    struct opencl_timer *timer = events_are_wanted() ? malloc(sizeof *timer) : NULL;
    if (!timer)
        return NULL;
    *timer = (struct opencl_timer){{timer, 0}, {timer, 0}, .edges_missing = 2};
    mark(queue, &timer->start);
    return timer; // NOLINT(clang-analyzer-unix.Malloc): it is freed only after both edges
}

void opencl_timer_end(struct opencl_timer *timer, cl_command_queue queue, struct event event)
{
    if (!timer)
        return;
    timer->event = event;
    unfinished++;
    mark(queue, &timer->end);
}

/* Other threads may keep more coming. */
void opencl_timers_flush(void)
{
    const int64_t until = nanoseconds_now() + 1000000000;
    while (unfinished > 0 && nanoseconds_now() < until)
        nap(100);
}
