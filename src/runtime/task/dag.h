/* An operation's task graph, while its algorithm submits it, and the executors that run tasks. */
#pragma once

#include "codelet.h"
#include "runtime/operation/operation.h"
#include "runtime/sched/sched_task.h"

/* A task, as an algorithm asks for it. It works on a to e, or else on the request's operands. */
struct task_spec {
    const struct codelet *codelet;
    const struct arguments *arguments; /* or NULL */
    double flops;
    bool replaces;            /* it writes all of c without reading it, as it always does d and e */
    const struct view *parts; /* of the operands, for the user's task */
    struct span items;        /* of the operands, if they are batches */
};

static inline bool is_on_operands(const struct task_spec *spec)
{
    return spec->parts || !spec->arguments;
}

/* Runs a graph's tasks, as if in the order that they are submitted. */
struct executor {
    void (*submit)(struct dag *dag, const struct task_spec *spec);

    /* A matrix for the graph's own use. If `like` has storage, it ends with columns cut like its.
     */
    struct view (*scratch)(struct dag *dag, yoke_type type, struct shape size, struct shape tile,
                           struct view like);

    /* These may be NULL. The first two are for an algorithm that branches on its numbers. */
    void (*wait)(struct dag *dag);
    bool (*drop_pending_error)(struct dag *dag);
    void (*finish)(struct dag *dag);

    bool outlasts_failure; /* the graph goes on, since other ranks may not have failed */
};

/* It lives on the stack of the thread that submits it. */
struct dag {
    const struct executor *executor;
    void *context; /* the executor's */
    struct operation *op;
    const struct request *request;
    const struct plan *plan;
    struct scratch *scratch;
    bool is_halted, is_out_of_memory;

    /* For the tasks that follow: see tiling.h. */
    struct priority priority;
    struct view gate;  /* a tile that they wait for */
    struct view token; /* the gate of checks */
    bool tf32;
    bool has_pinned;
    struct view *residues; /* see algorithms/residue_product.c */
    int64_t residue_blocks;

    /* StarPU's executor keeps these. */
    int64_t tasks_submitted;
    int64_t window; /* of a collective operation's tasks in flight */
    struct tile *first_written, *last_written;
    struct lease *lease;            /* on page locks, or NULL */
    struct eviction_plan *eviction; /* if it is out of core */
};

/* Runs the operation's algorithm, with its plan's executor. */
void dag_submit(struct operation *op);

/* For an executor that runs the algorithm again on proxies of its matrices. */
struct dag dag_on_proxies(struct operation *op, const struct executor *executor, void *context);

/* Then the algorithm's loops should end. */
static inline bool dag_stopped(const struct dag *dag)
{
    return dag->is_halted || dag->is_out_of_memory ||
           (!dag->executor->outlasts_failure && operation_stopped(dag->op));
}

/* Its uploads wait until their columns are page-locked. */
bool dag_waits_for_locks(const struct dag *dag);

/* It may come to lock them, and the kernels are expected to leave time for an order that suits
 * that. */
bool dag_may_lock_later(const struct dag *dag);

void dag_fail_for_memory(struct dag *dag);

/* Until the kernels submitted so far have ended. */
void dag_wait(struct dag *dag);

/* After that, for an algorithm that has another way to go. False if there was none. */
bool dag_drop_pending_error(struct dag *dag);

/* The arguments are as in task_spec. Without parts, the second takes the operands whole. */
void task_submit(struct dag *dag, const struct codelet *codelet, const struct arguments *arguments,
                 double flops, bool replaces);
void task_submit_parts(struct dag *dag, const struct codelet *codelet, const struct view parts[],
                       struct parameters with);

/* A task for each of the plan's chunks. */
void task_submit_chunks(struct dag *dag, const struct codelet *codelet);
