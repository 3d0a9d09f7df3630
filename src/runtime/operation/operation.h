/* An operation: a request, from its submission until its future is ready. */
#pragma once

#include "request.h"
#include "runtime/matrix/scratch_list.h"
#include "runtime/trace/profile.h"

#include <sys/queue.h>

/* What the engine does for an operation. Both are called under order_lock. */
struct operation_hooks {
    bool (*may_begin)(struct operation *op); /* false if it has failed the operation instead */
    void (*has_finished)(struct operation *op);
};

struct operation {
    const struct operation_hooks *hooks;
    union {
        const struct request request;
        struct request draft; /* for intake.c, until it has entered the operation */
    };
    uint64_t order;
    yoke_future *future;
    struct epoch *epoch; /* see submitted.h */

    /* Under order_lock. */
    struct access accesses[MAX_OPERANDS + 1]; /* the last is for a communicator's token */
    int access_count;
    int blockers[STAGE_COUNT];
    int stages_passed;
    bool handed_over; /* to the planner */
    struct dependency *dependency;
    bool was_kept; /* a yoke_after's matrix, at the call: a later yoke_keep does not count */
    bool gated;    /* it begins only once its inputs are known to be good */
    bool is_held;  /* among the held ones of an earlier writer, or of a dropped wrap */
    bool may_follow_dropped; /* until no dropped wrap is found to use its outputs' elements */
    struct operation *first_held, *next_held;
    bool has_read_errors, computed, drained, on_agenda;
    struct failure *failure;
    struct failure *pending_error;   /* numerical: it becomes the failure if there is no other */
    struct failure *item_failure;    /* the first item's, its own or an input's */
    struct item_errors *item_errors; /* for the future */
    bool skipped, failed_at_commit;
    LIST_ENTRY(operation) among_unfinished;
    struct operation *next_on_agenda, *next_in_queue;

    atomic_bool failed, is_out_of_memory, cancel_asked, has_pending_error, halted;
    atomic_bool has_written; /* a kernel has begun on one of the request's outputs */
    atomic_long computing;   /* kernel tasks not yet ended, plus one until the graph is submitted */
    atomic_long pending;     /* likewise, with copies and messages */

    /* Of its products on the INT8 units: see codelets/tile/residues.c. */
    atomic_long residue_balance;
    atomic_int residues_given_up; /* the verdict that made it, or 0 */
    bool holds_residues;

    struct plan plan;
    struct scratch *scratch;

    struct profiled_call profiled;
};

static inline bool is_long(const struct operation *op)
{
    return op->plan.estimate.tasks > SHORT_OPERATION;
}

/* Never NULL. */
yoke_future *operation_submit(const struct request *request, const struct operation_hooks *hooks);

/* Under order_lock, when something that it waited for has happened. */
void operation_advance(struct operation *op);

/* Takes over the failure. The first one stands, unless an input turns out to have failed. */
void operation_fail(struct operation *op, struct failure *failure);

/* Takes over a numerical error, and keeps the one with the lowest info. It drops the tasks behind a
 * gate, and with `halts` all the others too. */
void operation_add_pending_error(struct operation *op, struct failure *pending_error, bool halts);

/* Takes over the failure of one item of a batch, which stops nothing. */
void operation_fail_item(struct operation *op, struct failure *failure);

/* With no task in flight: a reference to its failure so far; and replacing that with another
 * rank's. */
struct failure *operation_outcome(struct operation *op);
void operation_adopt(struct operation *op, struct failure *failure);

/* For an algorithm with no task in flight that has another way to go. False if there was none. */
bool operation_drop_pending_error(struct operation *op);

/* Whether work that is about to begin must be dropped. Dropping some is what cancels `op`. */
bool operation_stopped(struct operation *op);

void operation_task_added(struct operation *op, bool computes);

/* While a collective one is being submitted: until its tasks, copies and messages so far have
 * ended. */
void operation_wait_for_everything(struct operation *op);

/* After either of these, `op` may be gone. */
void operation_task_ended(struct operation *op, bool computes);
void operation_graph_submitted(struct operation *op);

/* At exit, under order_lock: cancels the operations submitted so far, and waits for what has begun
 * of them. False if some had not ended by the deadline: nothing waits for those any more. With
 * `for_good`, later ones are cancelled too. */
bool operations_stop(bool for_good, int64_t deadline);

/* after.c, all under order_lock: sets op->dependency until the future of a yoke_after is ready.
 * False without memory. */
bool after_begin(struct operation *op);

/* Stops waiting for the future, and lets the operation proceed. */
void after_end(struct operation *op);

/* Any operation that is waiting so, or NULL. */
struct operation *after_any(void);
