/* Settings: from the environment, yoke_set and yoke_set_local. */
#ifndef YOKE_SETTINGS_H
#define YOKE_SETTINGS_H

#include "runtime/base/failure.h"
#include "runtime/base/parse.h"

#include <stdio.h>

/* What an operation takes with it. 0 stands for "auto". */
struct settings {
    int64_t tile;
    int64_t devices;
    int64_t device_memory;
    int64_t cores;     /* with auto, from OMP_NUM_THREADS if that is set */
    bool reproducible; /* then no choice may depend on timing, or on what ran before */
};

/* The calling thread's settings. Returns the failure of `function` if an environment variable that
 * it would use is bad, else NULL. */
struct failure *settings_take(struct settings *settings, const char *function);

/* For those that act on the process, if no call has had it read yet. */
void settings_read_environment(void);

void settings_describe(FILE *text);

#endif
