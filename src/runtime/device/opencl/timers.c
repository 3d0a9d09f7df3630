/* Times OpenCL's kernels and copies. StarPU's queues keep no times, so the host's clock is read as
 * each end of a span is reached. */
#include "parts.h"

#include <stdlib.h>

struct opencl_span {
    struct edge {
        struct opencl_span *span;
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
    struct opencl_span *span = edge->span;
    edge->time = nanoseconds_now();
    if (--span->edges_missing > 0)
        return;
    event_ended(&span->event, smaller(span->start.time, span->end.time), span->end.time);
    free(span);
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

struct opencl_span *opencl_span_begin(cl_command_queue queue)
{
    struct opencl_span *span = events_are_wanted() ? malloc(sizeof *span) : NULL;
    if (!span)
        return NULL;
    *span = (struct opencl_span){{span, 0}, {span, 0}, .edges_missing = 2};
    mark(queue, &span->start);
    return span; // NOLINT(clang-analyzer-unix.Malloc): it is freed only after both edges
}

void opencl_span_end(struct opencl_span *span, cl_command_queue queue, struct event event)
{
    if (!span)
        return;
    span->event = event;
    unfinished++;
    mark(queue, &span->end);
}

/* Other threads may keep more coming. */
void opencl_spans_flush(void)
{
    const int64_t until = nanoseconds_now() + 1000000000;
    while (unfinished > 0 && nanoseconds_now() < until)
        nap(100);
}
