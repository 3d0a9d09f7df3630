/* Where and how urgently an operation runs, and what its unrolling has to remember. */
#ifndef YOKE_PLAN_H
#define YOKE_PLAN_H

#include "runtime/base/reserve.h"
#include "runtime/machine/gpu.h"
#include "runtime/matrix/view.h"

struct operation;

enum processor { CPU, GPU, PROCESSOR_KINDS };

/* What a back end has for an operation. */
struct service {
    const char *back_end, *library; /* that it has, or would need */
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

enum route { ON_CPU, ON_GPU, ON_BOTH, ROUTES };

/* Lower goes first among an operation's ready tasks. */
struct priority {
    int64_t step;   /* how early the task comes on the critical path */
    int64_t result; /* how early the result that it works on can be complete */
    bool critical;  /* the next panel waits for it */
};

struct arguments;
struct codelet;

/* An algorithm may be run on stand-ins for its operation and its matrices: on many items at once
 * within a chunk's task, or on many ranks at once. Its requests then go here. */
struct lockstep {
    void (*run_step)(struct operation *op, const struct codelet *codelet,
                     const struct arguments *arguments, double flops, bool replaces);
    struct view (*scratch)(struct operation *op, yoke_type type, struct shape size,
                           struct shape tile);
    bool (*drop_finding)(struct operation *op);

    /* Where tiles are uneven; else NULL. */
    struct view (*scratch_beside)(struct operation *op, yoke_type type, struct view like,
                                  int64_t height, int64_t count);
};

/* A tall panel is cut into no more leaves than get this many tiles each. */
enum { LEAST_TILES_IN_LEAF = 2 };

/* In tasks. A longer one is unrolled by a thread of its own. */
enum { SHORT_OPERATION = 64 };

struct plan {
    enum route route;
    struct device_set devices;
    int64_t capacity; /* the bytes of tiles that a GPU may hold, if the operands take more; or 0 */
    struct claim claim;
    double seconds, tasks_expected, bytes; /* estimates */
    double deadline;                       /* on a virtual clock; tasks of the earliest go first */
    bool admitted;
    bool involves_gpu; /* for arithmetic, or to give tiles back */
    bool uploads_ahead;
    int64_t spare_bytes; /* device memory for the tasks that hold many tiles, or much workspace */
    int64_t ways;        /* parts in which to take a tall matrix's rows side by side */
    struct cuts chunks;  /* of a batch's items */
    int stagers;         /* threads that feed the GPU while it shares those with the cores */
    uint64_t kind;       /* for history.h; 0 if its route was not open to choice */
    int64_t admitted_at;
    double crowding_before; /* see admission.c */
    const struct lockstep *lockstep;
    struct direct *direct; /* NULL if its tasks are StarPU's */

    /* The submitter's own. */
    int64_t tasks_submitted;
    int64_t *tags;  /* for each other rank: the messages so far, either way */
    int64_t window; /* of a collective one's tasks in flight */
    struct priority priority;
    struct view gate;  /* a tile that every further task waits for */
    struct view token; /* the gate of checks */
    bool tf32;
    const struct codelet *user_codelet;
    struct tile *first_written, *last_written;
    struct scratch_block *scratch;
    struct eviction_plan *eviction; /* for ON_GPU, with a capacity */
};

#endif
