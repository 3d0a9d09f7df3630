/* Passes events on to whoever wants them. */
#include "event.h"

#include "profile.h"
#include "trace.h"

struct event event_of_copy(const struct gpu *gpu, enum direction direction, int64_t bytes,
                           const char *how)
{
    return (struct event){.name = direction == UP ? "upload" : "download",
                          .category = how,
                          .lane = gpu->index * LANES_A_GPU + COPY_LANES + (int)direction,
                          .bytes = (double)bytes};
}

bool events_are_wanted(void)
{
    return trace_is_on() || profile_is_on();
}

void event_ended(const struct event *event, int64_t start, int64_t end)
{
    if (trace_is_on())
        trace_add(event, start, end);
    if (profile_is_on())
        profile_add_event(event, start, end);
}
