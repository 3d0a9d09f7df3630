/* How fast staging has been lately. Hosts of one kind differ twofold, and so does one host with its
 * neighbours' load. */
#ifndef YOKE_STAGING_PACE_H
#define YOKE_STAGING_PACE_H

#include <stdint.h>

struct pace {
    double bytes_a_second; /* in both directions together, while there was anything to stage */
    double busy_threads;   /* on average, meanwhile */
};

/* `usual` stands in for what has not been measured, or not for a while. */
struct pace staging_pace(struct pace usual);

/* These two under the lock of staging.c. The first is for when it had nothing to do. */
void staging_pace_resume(void);
void staging_pace_note(int64_t bytes, int64_t thread_nanoseconds);

#endif
