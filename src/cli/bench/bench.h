/* yoke bench: its options, contenders and results. */
#pragma once

#include "cli/command.h"
#include "job.h"

#include <stdio.h>

enum { MAX_REPEATS = 100000 };
enum { UNTIL_OPENMP_RESTS = 30000, UNTIL_OPENBLAS_RESTS = 150000 }; /* microseconds */

/* Yoke, then its baselines, then the copy limit, which is a bound rather than a run. */
enum contender {
    YOKE,
    CORES_ALONE, /* these two are Yoke with YOKE_DEVICES set: for a batch, or as "sides" */
    GPU_ALONE,
    TRACED, /* these three are Yoke with other settings too, and run only if they are named */
    REPRODUCIBLE,
    NATIVE,
    UNTUNED,
    ONE_BY_ONE,
    FP64,     /* Yoke without mixed precision */
    UNCAPPED, /* Yoke without the cap on device memory, if there is one */
    CLBLAST,  /* resident, and only if it is named */
    RESIDENT,
    COPY_COMPUTE_COPY,
    CUBLASXT,
    NVBLAS,
    OPENBLAS,
    LOOP, /* OpenMP over the items of a batch, with OpenBLAS on one thread */
    COPY_LIMIT,
    CONTENDERS
};

extern const char *const contender_names[], *const type_names[], *const memory_names[];

enum memory { MALLOC, PAGE_LOCKED, DEVICE };

/* All but a job have a main function of their own. */
enum command { SWEEP, SMALL_CHAIN, FIRST_CALL, CG, RESIDENT_CHAIN, ONE_JOB };

struct options {
    enum command command;
    struct job job;
    enum memory memory;
    bool row_major, json;
    bool through_dropin, batch, beside_loop;
    double slow_gpu; /* the GPU's rate over the cores', or 0 to leave it alone */
    int64_t count;   /* 0 for the default */
    int repeats;
    bool wanted[CONTENDERS], sides, all_baselines;
};

struct result {
    bool ran;
    double seconds;                 /* the best */
    double cpu_seconds, sweep_rate; /* of that run */
    double residual;                /* the worst */
    int tile;                       /* cuBLASXt's best */
    const char *error;
};

enum { COPY_UP, COPY_DOWN, COPY_BOTH, COPY_KINDS };

struct results {
    struct result of[CONTENDERS];
    double first_call, slowest_submit;      /* seconds */
    double median, slowest;                 /* of Yoke's timed runs */
    int64_t iterations;                     /* of a mixed solver */
    double gpu_share, uploaded, downloaded; /* in Yoke's last run */
    double copy_rates[COPY_KINDS];          /* bytes/s */

    /* With --slow-gpu, where Yoke's own result is its first call. */
    struct result later;
    struct gemm_rates {
        double cores, gpu, slowed; /* flop/s */
    } gemm_rates;

    /* With --beside-loop. */
    struct result beside;
    double sweep_rate_alone;
};

/* One run of the job, from its matrices in host memory to its results there. */
struct run {
    const struct job *job;
    int tile;
    double seconds, slowest_submit;
    double cpu_seconds; /* of all the process's threads, or 0 if the runner does not measure it */
    bool beside_loop;   /* compute until the future is ready, rather than wait */
    double sweep_rate;  /* of that loop, a second */
    int64_t iterations;
};

/* Each returns NULL, or why it failed. */
typedef const char *runner(struct run *run);
runner run_yoke, run_one_by_one, run_fp64, run_dropin, run_openblas, run_loop;
runner run_on_cores, run_on_gpu, run_traced, run_reproducible, run_native, run_untuned,
    run_uncapped;
runner run_clblast;
runner run_in_device_memory, run_resident, run_copy_compute_copy, run_cublasxt, run_nvblas;

/* Whether run_resident and run_copy_compute_copy can do it. */
bool cuda_has_job(const struct job *job);

/* For Yoke's runners. `await` releases the future, and returns NULL or its message. */
yoke_matrix *wrap_matrix(const struct job *job, int which);
const char *await(yoke_future *future);

/* Handles from dlopen, or NULL. */
void *open_openblas(void);
void *open_dropin(void);

/* Each raises the rates to the best that it measures with the buffer. */
const char *measure_yoke_copies(void *buffer, size_t bytes, double rates[COPY_KINDS]);
const char *measure_cuda_copies(void *buffer, size_t bytes, double rates[COPY_KINDS]);

/* Runs an FP64 job other than the one on the command line, `count` times, and verifies each run.
 * Returns NULL, or why it failed. */
const char *time_auxiliary(enum routine_id routine, int64_t order, enum contender who, runner *go,
                           int count, double seconds[]);

/* Measures the cores, slows the GPU for the rest of the process, and warms Yoke up on a tiny job.
 * Returns NULL, or why not. */
const char *slow_the_gpu(const struct options *options, struct gemm_rates *rates);

/* The program's own OpenMP loop, until the future is ready or for some time. In sweeps a second. */
double loop_until_ready(yoke_future *future);
double loop_alone(double seconds);

int first_call(const struct options *options);
int sweep(const struct options *options);
int small_chain(const struct options *options);
int iterations(const struct options *options);

/* Returns -1 to go on, or else the exit status. */
int parse_options(int argc, char **argv, struct options *options);

/* With --beside-loop, what each keeps of its rate alone. */
double kept_by_yoke(const struct results *results);
double kept_by_loop(const struct results *results);

/* False if it could not write. */
typedef bool printer(const struct options *options, const struct results *results);
printer print_table, print_json;

/* Prints the value on standard output, and frees it. False if it could not write. */
struct json_t;
bool write_json(struct json_t *value);

/* These two return the exit status. The second reads its jobs from standard input. */
int bench_job(struct options *options, printer *print);
int bench_list(void);

double seconds_now(void);
double cpu_seconds_now(void);

/* Those that the process may run on, as taskset leaves them. */
int core_count(void);

/* It sorts them. */
double median_of(double *values, int count);
