/* The SPMD executor: every rank submits every task, on proxies, and runs those that are its own. */
#pragma once

#include "proxy.h"
#include "runtime/task/dag.h"

/* One rank's part in an operation. */
struct run {
    struct dag global;                   /* what the algorithm is given */
    struct dag *local;                   /* this rank's tasks and messages */
    struct proxy *proxies[MAX_OPERANDS]; /* for each operand that is distributed */
    bool has_begun;                      /* the algorithm has submitted a task */

    struct view panel; /* scratch in which a rank gathers one */
    int64_t leaves;    /* of tall panels, so far */
    struct tournament {
        struct view candidates; /* a tile for each grid row, and one for spare rows */
        struct view pivots;     /* a column for each grid row, and one for the final round */
    } tournament;
};

extern const struct executor spmd_executor;

static inline struct run *run_of(const struct dag *global)
{
    return global->context;
}

/* Runs the task there. That rank owns c, unless c is scratch or a panel. */
void spmd_submit_on(struct run *run, int rank, const struct task_spec *spec);

/* Copies a view of an output, or of scratch, to a local matrix on that rank, or with `back` from
 * it. The local one has the same tiles on every rank, and is transposed if the other is. */
void spmd_gather(struct run *run, struct view view, int rank, struct view local, bool back);

/* Scratch that is distributed over the grid of `like`, in square tiles. Without memory it has no
 * storage, and this rank has failed: dag_wait must follow before it is used. */
struct view spmd_scratch(struct run *run, struct view like, struct shape size, int64_t side);

/* The side of tiles that suit such scratch, and are no larger than those of `like`. */
int64_t spmd_side_for(struct view like);

/* ---- tournament.c: LU's tall panels. */

void tournament_open(struct run *run, struct view a);

/* Carries out submit_getrf on proxies. False, with nothing done, if the panel is too short. */
bool tournament_factor(struct run *run, const struct arguments *args);

/* ---- The algorithms that differ on distributed matrices. */

algorithm distributed_lu_inverse, distributed_eigenvalues, distributed_generalized_eigenvalues;
