/* The cost model: the time of some work, from its flops and bytes and a machine's rates. It is
 * analytic, so that it is right on the first call. The engine and the drop-in both use it. */
#pragma once

#include <yoke.h>

enum processor { CPU, GPU, PROCESSOR_KINDS };
enum route { ON_CPU, ON_GPU, ON_BOTH, ROUTES };

/* Rates are in flop/s for FP64 and FP32, and in bytes/s; latencies are in seconds. */
struct rates {
    int cores;
    struct processor_rates {
        double double_rate, single_rate; /* of one core, or of the whole GPU */
        double memory_rate;
        double task_latency;
        double column_latency; /* of an LU panel */
    } of[PROCESSOR_KINDS];
    double bus_rate, bus_latency; /* with staging */
    double page_locked_rate;      /* of the bus, for a page-locked batch */
    double strided_rate;          /* of the bus, on the columns of a page-locked tile */
};

/* What one kind of processor would have to do. */
struct work {
    yoke_type type;
    double flops, bytes; /* that its kernels compute, and move in memory */
    double tasks;
    double processors;     /* that can work on it at once */
    double efficiency;     /* of its kernels, as a share of a product's rate */
    double serial_seconds; /* in steps that nothing overlaps */
    double copied_bytes;   /* over the bus */
};

double estimate_rate(const struct rates *rates, enum processor where, yoke_type type);
double estimate_kernels(const struct rates *rates, enum processor where, const struct work *work);
double estimate_copy(const struct rates *rates, double bytes);

/* The kernels and the copies, which overlap in all tasks but one. */
double estimate_seconds(const struct rates *rates, enum processor where, const struct work *work);
