/* Operations: what a call asks for, from its submission until its future is ready. */
#ifndef YOKE_OPERATION_H
#define YOKE_OPERATION_H

#include "future.h"
#include "parameters.h"
#include "plan.h"
#include "settings.h"
#include "turns.h"

enum { MAX_OPERANDS = 3 };

struct operand {
    const char *name; /* as in yoke.h */
    int position;     /* among the call's arguments */
    struct view view;
    bool reads, writes;
    bool partly; /* only a triangle of it is used */
};

typedef void algorithm(struct operation *op, const struct arguments *arguments);

struct request {
    const char *function;
    algorithm *unroll; /* NULL for an operation that only sets or clears marks */
    struct arguments arguments;
    struct operand operands[MAX_OPERANDS];
    int operand_count;
    yoke_type type;
    double flops;
    bool factors; /* the numbers can make it fail */
    bool solves;  /* it must not touch its output if a factorization before it fails */
    struct settings settings;
    struct failure *refusal; /* owned; then the request only marks its outputs */
};

struct operation {
    struct request request;
    uint64_t order;
    yoke_future *future;

    /* Under order_lock. */
    struct access accesses[MAX_OPERANDS];
    int access_count;
    int turns_missing[STAGE_COUNT];
    int stages_passed;
    bool handed_over; /* to a submitter */
    bool gated;       /* it begins only once its inputs are known to be good */
    bool inputs_judged, computed, drained, on_agenda;
    struct failure *failure;
    bool skipped, failed_when_settled;
    struct operation *next_on_agenda, *next_to_unroll;

    atomic_bool failed, cancel_asked;
    atomic_long computing; /* kernel tasks not yet ended, and one for the submitter */
    atomic_long pending;   /* tasks of any kind not yet ended, and one for the submitter */

    struct plan plan;
};

/* Never NULL. */
yoke_future *operation_submit(const struct request *request);

/* Takes over the failure. The first one stands, unless an input turns out to have failed. */
void operation_fail(struct operation *op, struct failure *failure);

/* Whether work that is about to begin must be dropped. Dropping some is what cancels `op`. */
bool operation_stopped(struct operation *op);

void operation_task_added(struct operation *op, bool computes);

/* After either of these, `op` may be gone. */
void operation_task_ended(struct operation *op, bool computes);
void operation_unrolled(struct operation *op);

/* At exit: cancels the operations submitted so far, and waits for what has begun of them. With
 * `for_good`, later ones are cancelled too. */
void operations_stop(bool for_good);

#endif
