/* The decisions on an operation: where it runs, and how urgently. */
#pragma once

#include "runtime/base/reserve.h"
#include "runtime/machine/gpu.h"
#include "runtime/matrix/view.h"
#include "runtime/model/estimate.h"

/* What a back end has for an operation. */
struct service {
    const char *back_end, *library; /* their names, for messages */
    bool has_kernels;
    unsigned kernels; /* all that it has, as in a codelet's `needs` */
};

/* The GPUs that an operation may use. */
struct device_set {
    unsigned members;
    int64_t available;    /* for tiles, on the one that has least */
    double relative_rate; /* their rate, as a multiple of the cost model's GPU */
    bool lacks_panels;    /* some leave those to the cores */
};

/* A tall panel is cut into no more leaves than get this many tiles each. */
enum { LEAST_TILES_IN_LEAF = 2 };

/* In tasks. A longer one is submitted by a thread of its own. */
enum { SHORT_OPERATION = 64 };

/* What the cost model expects of an operation, on the route that it has chosen. */
struct estimate {
    double seconds, tasks;
    double bytes;                        /* of the operands' tiles */
    double copied_bytes, kernel_seconds; /* if it is tiled and goes to the GPU */
    double bytes_up, bytes_down;         /* of those copies, counting each tile once */
    bool packs;    /* page-locked inputs are staged too, or the GPU would wait for them */
    int stagers;   /* threads that feed the GPU while it shares a batch with the cores */
    uint64_t kind; /* for history.h; 0 if its route was not open to choice */
};

/* For products on the INT8 units. */
struct residue_plan {
    int64_t block, depth; /* the most vectors in a panel of residues, and terms in each */
    int64_t panels;       /* 0 if the operation takes the FP units */
    bool has_spare_moduli;
    double ratio; /* a block's time on the INT8 units, over its time the other way */
    double rival; /* the rate of the other way, as a multiple of the GPU's FP units' */
    double stake; /* the flops' worth of time that refused blocks may waste before it gives up */
    double room;  /* the bytes that all operations' panels may take together */
};

/* Only admission.c writes it, and only before the task graph is submitted. */
struct plan {
    enum route route;
    struct estimate estimate;
    const struct executor *executor;
    bool is_direct;        /* that is the one that skips StarPU */
    bool is_brief;         /* a few short kernels on one CUDA GPU: see fusion.h */
    bool waits;            /* for results of its own tasks */
    bool is_two_stage;     /* eigenvalues or an SVD by tasks on tiles, rather than by a library */
    bool reduces_one_tile; /* their first stage works on a copy in a single tile */
    struct residue_plan residues;
    int64_t leaves;     /* into which QR cuts a tall panel */
    int64_t ways;       /* partial sums of a product over a matrix's rows */
    struct cuts chunks; /* of a batch's items */

    struct device_set devices;
    int64_t capacity;    /* the bytes of tiles that a GPU may hold, if it is out of core; or 0 */
    int64_t spare_bytes; /* device memory for the tasks that hold many tiles, or much workspace */
    struct claim claim;  /* on host memory */

    bool admitted;
    bool involves_gpu; /* for arithmetic, or to give tiles back */
    bool uploads_ahead;
    double deadline; /* on a virtual clock; tasks of the earliest go first */
    int64_t admitted_at;
    double overlap_before; /* see admission.c */
};

static inline bool plans_evictions(const struct plan *plan)
{
    return plan->capacity && plan->route == ON_GPU;
}
