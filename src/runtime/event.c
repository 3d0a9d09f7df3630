/* Passes events on to whoever wants them. */
#include "event.h"

#include "profile.h"
#include "trace.h"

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
