/* Starting the engine, and living in someone else's process. */
#ifndef YOKE_ENGINE_H
#define YOKE_ENGINE_H

#include "gpu.h"
#include "topology.h"

/* Constant once engine_start has returned. */
extern struct engine {
    struct topology topology;
    int cpu_workers, staging_threads;
    struct gpu gpu;
    int gpu_node; /* StarPU's number for its memory */
    int starpu_version[3];
    bool joined; /* the program had started StarPU itself */
} engine;

/* Starts it if need be, and waits for that. Returns NULL, or why it cannot start. */
const char *engine_start(void);

/* NULL if there is a GPU to use. */
const char *engine_why_no_gpu(void);

/* Arranges for exit and fork. It is called before Yoke starts any thread. */
void engine_watch_process(void);

#endif
