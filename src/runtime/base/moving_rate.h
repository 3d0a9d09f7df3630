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
