/* Codelets: what a task does, and how its kernel is called. */
#pragma once

#include "block.h"
#include "runtime/cost/rates.h"
#include "runtime/matrix/dirty.h"
#include "runtime/operation/request.h"

/* Some items of each of an operation's batches, where the task's processor has them. */
struct chunk {
    struct span span;
    struct items operands[MAX_OPERANDS];
    struct dirty *dirty[MAX_OPERANDS]; /* for the kernel to add to; NULL where it is at home */
    void *unfinished;                  /* the kernel's own, for its codelet's `conclude` */
};

/* Some rows of a sparse matrix. The starts are as the caller has them, and so count from `first`,
 * where `columns` and `values` begin. */
struct sparse_rows {
    yoke_type index_type;
    int base;
    int64_t first, nonzeros;
    const void *row_starts, *columns, *values;
};

struct kernel_call {
    struct block a, b, c, d, e;
    int64_t count;       /* of the items in each block, with an info each; 0 outside a batch */
    bool in_batch;       /* it is a step of a chunk's task, on however many items */
    struct chunk *chunk; /* in a chunk's task, instead of the blocks */
    const struct block *parts;        /* in the user's task, or a chunk's: the request's operands */
    const struct sparse_rows *sparse; /* the entries of a, if that is sparse */
    struct operation *op;
    struct parameters with;
    enum processor processor;
    const struct gpu *gpu; /* NULL on the cores */
    int cores;             /* that the kernel may use, with threads of its own or in a work group */
    int stream_index;      /* with CUDA: a number below MAX_STREAMS that always comes with the same
                              stream */
    void *stream;          /* or OpenCL's queue */
    struct kernel_info *info; /* zero at first, and writable from the processor */
};

/* A kernel returns NULL, this, or a library's own words for an error. It gets its memory before its
 * first write, so after this one its operands are intact. */
extern const char kernel_out_of_memory[];

/* Or this, if some results had been copied from workspace, so that the output may be half written.
 */
extern const char kernel_failed_midway[];

/* How a codelet is run. */
enum codelet_kind {
    ORDINARY,
    URGENT,      /* many short kernels, which must not queue behind long ones on a GPU */
    HOST_DRIVEN, /* so many, or with waits between, that a core's worker launches them */
    BULK,        /* host-driven, but long and on no critical path: a few run at once, unhurried */
    ALONE,       /* host-driven, and it takes the whole GPU or all the cores */
    ON_CORES,    /* it brings numbers to the host */
};

struct codelet {
    const char *name;
    const char *(*run)(struct kernel_call *call);
    enum codelet_kind kind;
    int workspace; /* for one whose blocks may span tiles: in copies of the largest */

    /* Turns a positive info into the operation's pending error. */
    struct failure *(*explain)(const struct request *request, const struct parameters *with,
                               struct kernel_info info);
    bool halts;         /* the rest of the operation is of no use after it */
    bool shares_work;   /* on a core, it may ask the others for help: see work_group.h */
    bool unbound;       /* it may start threads, which should have all the cores */
    bool persists;      /* it runs even once the operation has failed */
    bool swaps;         /* rows of c, by the pivots in a */
    bool finds_pivots;  /* of the panel c, and leaves them in d */
    bool triangular;    /* it writes only with.part of c */
    bool writes_only_c; /* and d and e are inputs */
    bool in_steps;      /* on a GPU it can fail with a part of c overwritten: see task_fallback.c */
    bool stacks; /* b is written too, and the kernel gets it as the first rows of c, in pieces */

    unsigned needs; /* kernels that a GPU may lack, and then it runs elsewhere: see kernels.h */

    /* For a core, if it can: call->count items at once. False, with nothing done, if it cannot. */
    bool (*run_many)(struct kernel_call *call);

    /* For a chunk: after its kernels have ended, and before any dependant is released. */
    void (*conclude)(struct operation *op, void *unfinished);
};
