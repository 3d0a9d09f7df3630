/* The cost model. It is analytic, so that it is right on the first call. */
#ifndef YOKE_COST_H
#define YOKE_COST_H

#include "runtime/matrix/tile_grid.h"
#include "runtime/operation/operation.h"

/* Rates are in flop/s for FP64 and FP32, and in bytes/s; latencies are in seconds. */
struct cost_model {
    int cores;
    bool has_avx512;
    struct processor_costs {
        double double_rate, single_rate; /* of one core, or of the whole GPU */
        double memory_rate;
        double task_latency;
        double column_latency; /* of an LU panel */
        double spectral_share; /* of the rate, in an eigenvalue problem or an SVD */
    } of[PROCESSOR_KINDS];
    double bus_rate, bus_latency; /* with staging */
    double page_locked_rate;      /* for a page-locked batch */
    double strided_rate;          /* of the bus alone, on the columns of a page-locked tile */
    double most_direct_bytes;     /* more are better served by StarPU's streams; see direct.h */
};

/* Filled by cost_set_up and tuning.c, and constant while any operation is admitted. */
extern struct cost_model cost_model;

/* Its GPU is the first that is in use. */
void cost_set_up(int cores);

/* Its rate, as a multiple of that one's. */
double gpu_relative_rate(const struct gpu *gpu, yoke_type type);
double gpus_relative_rate(unsigned set, yoke_type type);

bool cost_gpu_dwarfs_cores(yoke_type type);

struct estimate {
    enum route route;
    double seconds, tasks;
    double bytes; /* of the operands' tiles */
    bool starved; /* direct copies of its inputs would leave the GPU waiting */
    int64_t ways; /* these three as in the plan */
    int stagers;
    uint64_t kind;
};

/* The operands have their tiles already. */
struct estimate cost_of_operation(const struct request *request, struct device_set devices);

double cost_rate(enum processor where, yoke_type type);

/* How much of the cost of its upload an operation that reads it should bear. */
double cost_share_of_upload(const struct storage *storage, int64_t available);

double cost_of_task(enum processor where, yoke_type type, double flops, double bytes);
double cost_on_gpu(const struct gpu *gpu, yoke_type type, double flops, double bytes);
double cost_of_transfer(double bytes);

#endif
