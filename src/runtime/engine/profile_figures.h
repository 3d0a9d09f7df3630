/* The profile's totals, which yoke_profile_value gives by name, and what follows from them. */
#pragma once

#include "runtime/trace/forwarded_calls.h"
#include "runtime/trace/profile.h"

enum figure {
    SECONDS,
    BUSY_SECONDS,
    CALLS,
    FAILED_CALLS,
    NO_ROUTE_CALLS,
    FORWARDED_CALLS,
    FORWARDED_SECONDS,
    STARTUP_SECONDS,
    ALLOCATION_SECONDS,
    STAGING_SECONDS,
    LOCKING_SECONDS,
    UNLOCKING_SECONDS,
    UPLOAD_SECONDS,
    DOWNLOAD_SECONDS,
    COPY_SECONDS,
    HIDDEN_COPY_SECONDS,
    CPU_SECONDS,
    GPU_SECONDS,
    FIGURES
};

struct figures {
    struct profile *profile; /* a copy, to be freed; NULL without memory */
    struct forwarded_sum forwarded;
    double of[FIGURES];
};

struct figures profile_figures(void);

/* What took the most time, and what would help. The reason is NULL if a GPU is in
 * use. */
void print_bottleneck(const struct figures *figures, const char *reason_for_none, FILE *text);

/* If it is on, and anything was called. */
void profile_print_at_exit(void);
