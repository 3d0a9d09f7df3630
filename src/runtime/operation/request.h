/* A request: what a call asks for, as the API has checked and described it. */
#pragma once

#include "plan.h"
#include "runtime/base/failure.h"
#include "runtime/base/label.h"
#include "runtime/base/parse.h"
#include "runtime/future/future.h"
#include "runtime/matrix/parameters.h"
#include "runtime/matrix/storage.h"
#include <signal.h>
#include <stddef.h>

enum { MAX_OPERANDS = 8 };

struct operand {
    const char *name; /* as in yoke.h */
    int position;     /* among the call's arguments */
    struct view view;
    bool reads, writes;
    bool partly;  /* only a triangle of it is used */
    bool is_view; /* of a distributed matrix: it is a part, even if it has all of this rank's share
                   */
    bool is_replicated; /* beside distributed matrices, every rank has all of it */
    bool entire;        /* each call of the user's function gets all of it, or each chunk's task */
    bool sums;          /* each call of the user's function adds to it */

    /* Of a batch that is seen as a column, whose `view` is then the 1 x 1 of each item. This is the
     * column as the arguments have it: its rows are items, and its stored_col is the operand's
     * number. */
    struct view column;
};

struct dag;
typedef void algorithm(struct dag *dag, const struct arguments *arguments);

/* The part of an operation that is a long chain of short steps. */
enum critical_path {
    NO_CRITICAL_PATH,
    LU_PANELS,
    QR_PANELS,
    EIGENVALUES,
    SINGULAR_VALUES,
    SCHUR_FORM
};

/* A call on batches whose items differ in size. Its arguments' sizes are those of any item. */
struct mixture {
    struct arguments arguments[2]; /* where the first operand is not wide, and where it is */
    int32_t checked[4096];         /* the API's own: items, by a hash of their sizes */
    double flops_before[];         /* each item, and the end */
};

/* What an operation takes with it. 0 stands for "auto". */
struct settings {
    int64_t tile;
    int64_t devices;
    int64_t device_memory;
    int64_t eigensolver, arithmetic;
    int64_t cores;     /* with auto, from OMP_NUM_THREADS if that is set */
    bool reproducible; /* then no choice may depend on timing, or on what ran before */
};

/* A task of the user's, from yoke_submit. */
struct user_task {
    const char *name; /* it lasts for ever, and needs no quoting */
    yoke_split split;
    yoke_task_function *on_cores;
    yoke_cuda_function *on_gpu;
    void *argument;
    sigset_t signals;   /* the caller's mask: programs that the function spawns inherit it */
    max_align_t copy[]; /* of the argument, if one was asked for */
};

struct request {
    const char *function;
    const struct needs *needs; /* NULL unless it is in the table of routines */
    algorithm *algorithm;      /* NULL for an operation that only sets or clears sticky errors */
    struct arguments arguments;
    struct operand operands[MAX_OPERANDS];
    int operand_count;
    yoke_type type;
    double flops;
    double traffic;           /* the bytes that its kernels move, if that is what takes the time */
    algorithm *for_each_item; /* if the operands are batches */
    algorithm *on_columns;    /* if any is a batch that is seen as a column */
    double scratch_bytes;     /* of scratch matrices that are as large as an operand */
    struct mixture *mixture;  /* owned */
    struct user_task *user_task;          /* owned; NULL unless it is the user's task */
    yoke_future *awaited;                 /* a reference; NULL unless it is a yoke_after */
    int64_t shapes_checked, item_checked; /* the API's own */

    /* With a communicator its algorithm runs even if it has failed, to tell the other ranks. */
    struct communicator *communicator;
    algorithm *across_ranks; /* with a communicator, if there is anything to compute */
    bool closes;             /* it is the last on its communicator */
    yoke_uplo uplo;          /* the triangle of the operands that are used partly */
    bool distributes;        /* it can take distributed matrices */

    enum critical_path critical_path;
    struct view panelled; /* the matrix that is taken in panels of columns, if there is one */
    bool overlaps;        /* in a batch, a core fetches its operands while it computes */
    bool factors;         /* the numbers can make it fail */
    bool solves;          /* it must not touch its output if a factorization before it fails */
    bool waits;     /* for results of its own tasks, so it begins once its inputs have committed */
    bool wants_gpu; /* whatever the costs */
    struct settings settings;
    struct label region;
    struct service services[BACK_ENDS];
    struct failure *refusal; /* owned; then the request only leaves an error on its outputs */
};

/* False for what only orders or sets errors, such as yoke_after and yoke_clear. */
static inline bool is_a_call(const struct request *request)
{
    return request->services[CPU_BACK_END].back_end;
}

static inline const char *without_prefix(const char *function)
{
    return function + sizeof "yoke_" - 1;
}

static inline bool is_spectral(const struct request *request)
{
    return request->critical_path == EIGENVALUES || request->critical_path == SINGULAR_VALUES ||
           request->critical_path == SCHUR_FORM;
}

/* One of Yoke's routines whose kernels are paced by their flops, unlike gemv or a copy. */
static inline bool is_heavy_routine(const struct request *request)
{
    return request->flops > 0 && request->traffic == 0 && !request->user_task;
}

static inline bool takes_device_memory(const struct request *request)
{
    for (int i = 0; i < request->operand_count; i++)
        if (request->operands[i].view.storage->on_device)
            return true;
    return false;
}

/* Whether it goes to the GPU if it can. */
static inline bool is_bound_for_gpu(const struct request *request)
{
    return request->wants_gpu || request->settings.devices == DEVICES_GPU ||
           takes_device_memory(request);
}

/* Of the matrices that the user's task adds to. */
static inline double bytes_summed(const struct request *request)
{
    double bytes = 0;
    for (const struct operand *each = request->operands;
         each < request->operands + request->operand_count; each++)
        if (each->sums)
            bytes += element_count(each->view) * (double)each->view.storage->items.element_bytes;
    return bytes;
}

/* The copies of those that its calls add to. */
static inline int64_t ways_to_sum(const struct request *request)
{
    return larger(1, smaller(64, (int64_t)((double)(64 * MIB) / (1 + bytes_summed(request)))));
}

static inline int64_t count_of(const struct operand *operand)
{
    return operand->column.storage ? 1 : operand->view.storage->count;
}

/* In Yoke's own routines, matrices among batches are shared by all the items. */
static inline int64_t item_count(const struct request *request)
{
    int64_t count = 1;
    for (int i = 0; i < request->operand_count && count == 1 && (i == 0 || request->needs); i++)
        count = count_of(&request->operands[i]);
    return count;
}
