/* Which side would answer a call sooner. Estimates lean towards the program's own BLAS, and give
 * way to the times that calls of the same kind and size have taken. */
#pragma once

#include "call.h"
#include "runtime/trace/forwarded_calls.h"

enum side { OWN, ENGINE, SIDES };

struct circumstances {
    double own_rate; /* flop/s of its FP64 products, or more */
    double bus_rate;
    double gpu_rate;   /* in the call's precision; these two are 0 unless yoke tune measured them */
    int64_t crossover; /* the order from which the engine beat OpenBLAS */
    int own_threads, engine_cores; /* 0 for all, which the rates above are for */
    double seconds_running;        /* of the program */
    bool engine_started, start_is_free;
};

/* The most that so many cores do: flop/s of FP64 products, and bytes/s staged for the GPU. */
double costs_rate_of_cores(int cores);
double costs_rate_of_bus(int cores);

/* Whether any BLAS could be slow enough for the trip to pay. If not, nothing need be timed. */
bool costs_could_matter(const struct call *call, const struct circumstances *now);

/* A call that is kept from the engine only by its start counts towards paying for that. The
 * reason is that for OWN. */
enum side costs_choose(const struct call *call, const struct circumstances *now,
                       enum reason *reason);

void costs_note(const struct call *call, const struct circumstances *now, enum side side,
                double seconds);
