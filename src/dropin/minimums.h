/* The settings that the drop-in acts on. */
#pragma once

#include "runtime/base/parse.h"

/* A product of this m * n * k takes microseconds: too short for any GPU, but long enough to hide
 * the cost of deciding. */
enum { NEVER_WORTH_A_TRIP = 1 << 21 };

struct minimums {
    int64_t m, n, k; /* all 0 if the cost model decides */
    int64_t devices;
    int64_t cores;                    /* 0 for auto */
    int64_t profile, verbose, tuning; /* switches; as wide, so that memcmp meets no padding */
};

/* read_settings.c. A source gives a variable's text, or NULL. */
typedef const char *setting_source(const char *variable);
struct minimums minimums_read(setting_source *get);
struct minimums minimums_from_environment(void);

/* The calling thread's. */
struct minimums minimums_now(void);

/* No thread hands the engine a call whose m * n * k is below this. 0 until the settings are read,
 * and while every call is to be counted or logged. */
extern __attribute__((visibility("hidden"))) _Atomic uint64_t always_forwarded_below;

/* For each call that has been looked at, and for one that has an array in device memory. */
void minimums_note_call(void);
void minimums_note_device_memory(void);
