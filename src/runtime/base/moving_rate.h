/* A rate in bytes a second that follows the latest few hundred megabytes. */
#pragma once

#include <stdint.h>

struct moving_rate {
    double bytes, seconds;
};

/* The guess weighs as much as 100 MB. */
#define MOVING_RATE_FROM(guess)                                                                    \
    {                                                                                              \
        1e8, 1e8 / (guess)                                                                         \
    }

static inline void moving_rate_add(struct moving_rate *rate, int64_t bytes, int64_t nanoseconds)
{
    const double memory = 5e8; /* bytes */
    double kept = memory / (memory + (double)bytes);
    rate->bytes = kept * rate->bytes + (double)bytes;
    rate->seconds = kept * rate->seconds + 1e-9 * (double)nanoseconds;
}

static inline double moving_rate_of(struct moving_rate rate)
{
    return rate.bytes / rate.seconds;
}

/* The two differ if the thread shares its core. */
struct thread_rate {
    struct moving_rate by_clock, by_cpu_time;
};

static inline void thread_rate_add(struct thread_rate *rate, int64_t bytes, int64_t nanoseconds,
                                   int64_t cpu_nanoseconds)
{
    moving_rate_add(&rate->by_clock, bytes, nanoseconds);
    moving_rate_add(&rate->by_cpu_time, bytes, cpu_nanoseconds);
}
