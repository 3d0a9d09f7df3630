/* Operations: what a call asks for, from its submission until its future is ready. */
#ifndef YOKE_OPERATION_H
#define YOKE_OPERATION_H

#include "future.h"
#include "label.h"
#include "own_work.h"
#include "parameters.h"
#include "plan.h"
#include "settings.h"
#include "storage.h"

enum { MAX_OPERANDS = 8 };

struct operand {
    const char *name; /* as in yoke.h */
    int position;     /* among the call's arguments */
    struct view view;
    bool reads, writes;
    bool partly;  /* only a triangle of it is used */
    bool is_view; /* of a distributed matrix, even if it has all of this rank's share */
    bool entire;  /* each call of the user's function gets all of it */
};

typedef void algorithm(struct operation *op, const struct arguments *arguments);

/* The part of an operation that is a long chain of short steps. */
enum backbone { NO_BACKBONE, LU_PANELS, QR_PANELS, EIGENVALUES, SINGULAR_VALUES };

/* A call on batches whose items differ in size. Its arguments' sizes are those of any item. */
struct mixture {
    struct arguments arguments[2]; /* where the first operand is not wide, and where it is */
    int32_t checked[4096];         /* the API's own: items, by a hash of their sizes */
    double flops_before[];         /* each item, and the end */
};

struct request {
    const char *function;
    algorithm *unroll; /* NULL for an operation that only sets or clears marks */
    struct arguments arguments;
    struct operand operands[MAX_OPERANDS];
    int operand_count;
    yoke_type type;
    double flops;
    double traffic;           /* the bytes that its kernels move, if that is what takes the time */
    algorithm *for_each_item; /* if the operands are batches */
    struct mixture *mixture;  /* owned */
    struct own_work *own;     /* owned; NULL unless it is the user's task */
    yoke_future *awaited;     /* held; NULL unless it is a yoke_after */
    int64_t shapes_checked, item_checked; /* the API's own */
    struct communicator
        *communicator;       /* then it is unrolled even if it fails, to tell the others */
    algorithm *across_ranks; /* with a communicator, if there is anything to compute */
    bool closes;             /* it is the last on its communicator */
    bool distributes;        /* it can take distributed matrices */
    enum backbone backbone;
    struct view panelled; /* the matrix that is taken in panels of columns, if there is one */
    bool overlaps;        /* in a batch, a core fetches its operands while it computes */
    bool factors;         /* the numbers can make it fail */
    bool solves;          /* it must not touch its output if a factorization before it fails */
    bool waits;           /* for results of its own tasks, so it begins with its inputs settled */
    bool wants_gpu;       /* whatever the costs */
    struct settings settings;
    struct label region;
    struct service services[BACK_ENDS];
    struct failure *refusal; /* owned; then the request only marks its outputs */
};

struct operation {
    struct request request;
    uint64_t order;
    yoke_future *future;

    /* Under order_lock. */
    struct access accesses[MAX_OPERANDS + 1]; /* the last for a communicator's baton */
    int access_count;
    int turns_missing[STAGE_COUNT];
    int stages_passed;
    bool handed_over; /* to a submitter */
    struct hold *hold;
    bool was_kept; /* a yoke_after's matrix, at the call: a later yoke_keep does not count */
    bool gated;    /* it begins only once its inputs are known to be good */
    bool inputs_judged, computed, drained, on_agenda;
    struct failure *failure;
    struct failure *finding;       /* about the numbers: it is the failure if there is no other */
    struct failure *item_failure;  /* the first item's, its own or an input's */
    struct item_marks *item_marks; /* for the future */
    bool skipped, failed_when_settled;
    struct operation *next_on_agenda, *next_to_unroll;

    atomic_bool failed, cancel_asked, has_finding, halted;
    atomic_long computing; /* kernel tasks not yet ended, and one for the submitter */
    atomic_long pending;   /* tasks of any kind not yet ended, and one for the submitter */

    struct plan plan;

    struct {            /* the profile's own */
        unsigned round; /* 0 if it was off */
        atomic_bool under_way;
        struct profile_row *rows[2]; /* its operation's, and any region's */
    } profiled;
};

/* Rather than yoke_clear. */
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
    return request->backbone == EIGENVALUES || request->backbone == SINGULAR_VALUES;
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

static inline int64_t item_count(const struct request *request)
{
    return request->operand_count > 0 ? request->operands[0].view.storage->count : 1;
}

/* Never NULL. */
yoke_future *operation_submit(const struct request *request);

/* Under order_lock, when something that it waited for has happened. */
void operation_advance(struct operation *op);

/* Takes over the failure. The first one stands, unless an input turns out to have failed. */
void operation_fail(struct operation *op, struct failure *failure);

/* Takes over a finding, and keeps the one with the lowest info. It drops the tasks behind a gate,
 * and with `halts` all the others too. */
void operation_add_finding(struct operation *op, struct failure *finding, bool halts);

/* Takes over the failure of one item of a batch, which stops nothing. */
void operation_fail_item(struct operation *op, struct failure *failure);

/* With no task in flight: the outcome so far, held; and another rank's, which takes its place. */
struct failure *operation_outcome(struct operation *op);
void operation_adopt(struct operation *op, struct failure *failure);

/* For an algorithm with no task in flight that has another way to go. False if there was none. */
bool operation_drop_finding(struct operation *op);

/* Whether work that is about to begin must be dropped. Dropping some is what cancels `op`. */
bool operation_stopped(struct operation *op);

void operation_task_added(struct operation *op, bool computes);

/* While a collective one is unrolled: until its tasks, copies and messages so far have ended. */
void operation_wait_for_everything(struct operation *op);

/* After either of these, `op` may be gone. */
void operation_task_ended(struct operation *op, bool computes);
void operation_unrolled(struct operation *op);

/* At exit: cancels the operations submitted so far, and waits for what has begun of them. With
 * `for_good`, later ones are cancelled too. */
void operations_stop(bool for_good);

#endif
