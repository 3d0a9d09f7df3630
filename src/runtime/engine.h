/* Starting the engine, and what it found. */
#ifndef YOKE_ENGINE_H
#define YOKE_ENGINE_H

#include "gpus.h"
#include "topology.h"

/* Constant once engine_start has returned. */
extern struct engine {
    struct topology topology;
    int cpu_workers, staging_threads;
    int version_of_starpu[3];
    bool joined; /* the program had started StarPU itself */
} engine;

/* Starts it if need be, and waits for that. Returns NULL, or why it cannot start now. */
const char *engine_start(void);

bool engine_has_started(void);

/* NULL if there is a GPU to use. */
const char *engine_why_no_gpu(void);

/* At exit: cancels what is in flight, and prints any profile. Operations from then on have only the
 * cores. */
void engine_leave_gpu(void);
bool engine_is_exiting(void);

#endif
