/* Sums that fade, both with further copies and with time: what has lost by its figure is not
 * measured again until that has faded. */
#include "staging_pace.h"

#include "base.h"

#include <math.h>

static const double MEMORY_BYTES = 2e9, MEMORY_SECONDS = 5, USUAL_WEIGHT_BYTES = 1e8;

/* Read without a lock, since a reading that is a piece behind is as good. */
static _Atomic double bytes_sum, seconds_sum, thread_seconds_sum;
static _Atomic int64_t latest;

static double faded_by(int64_t now)
{
    return exp(-1e-9 * (double)larger(0, now - latest) / MEMORY_SECONDS);
}

static void add(int64_t now, double kept, double bytes, double seconds, double thread_seconds)
{
    bytes_sum = kept * bytes_sum + bytes;
    seconds_sum = kept * seconds_sum + seconds;
    thread_seconds_sum = kept * thread_seconds_sum + thread_seconds;
    latest = now;
}

void staging_pace_resume(void)
{
    int64_t now = nanoseconds_now();
    add(now, faded_by(now), 0, 0, 0);
}

void staging_pace_note(int64_t bytes, int64_t thread_nanoseconds)
{
    const int64_t longest_step = 1000000; /* anything longer was a stall of some other kind */
    int64_t now = nanoseconds_now();
    add(now, 1 - (double)bytes / MEMORY_BYTES, (double)bytes,
        1e-9 * (double)smaller(now - latest, longest_step),
        1e-9 * (double)smaller(thread_nanoseconds, longest_step));
}

struct pace staging_pace(struct pace usual)
{
    double kept = faded_by(nanoseconds_now()),
           usual_seconds = USUAL_WEIGHT_BYTES / usual.bytes_a_second;
    double seconds = kept * seconds_sum + usual_seconds;
    return (struct pace){(kept * bytes_sum + USUAL_WEIGHT_BYTES) / seconds,
                         (kept * thread_seconds_sum + usual_seconds * usual.busy_threads) /
                             seconds};
}
