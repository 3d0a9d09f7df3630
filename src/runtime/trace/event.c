/* Passes events on to whoever wants them. */
#include "event.h"

#include "profile.h"
#include "runtime/machine/resources.h"
#include "stretches.h"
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

int64_t event_clock(void)
{
    return events_are_wanted() ? nanoseconds_now() : 0;
}

/* Under a quota the threads roam over more cores than there are workers, and so than lanes. */
void event_fed(enum feeding kind, int64_t since, int64_t bytes)
{
    if (!since)
        return;
    const int64_t now = nanoseconds_now();
    if (trace_is_on())
        stretches_add(topology_current_core() % (int)larger(1, resources.cpu_workers), kind, since,
                      now, bytes);
    profile_add_span(STAGING + kind, since, now, (double)bytes);
}
